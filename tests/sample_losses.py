"""Losses for property tests, and a brute-force oracle that shares no code with the engine."""

import json
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

import calib_core as cc


def reference(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text("utf-8"))["cases"]


def rounded(low, high):
    return st.floats(low, high).map(lambda value: round(value, 3))


@st.composite
def margin_formulas(draw):
    """A base shape, perhaps capped and perhaps with a well, written in `{a}`."""
    k, m, w = draw(rounded(0.3, 3)), draw(rounded(0.2, 2)), draw(rounded(0.05, 0.6))
    text = draw(
        st.sampled_from(
            [
                f"max(0, {m} - {k}*{{a}})",
                f"max(0, {m} - {{a}})^{1 + k}",
                f"abs({m} - {{a}})^{1 + k}",
                f"exp(-{k}*{{a}})",
                f"log(1 + exp({m} - {k}*{{a}}))",
                f"1 - tanh({k}*{{a}} - {w})",
                f"1/(1 + exp({{a}}))^{k}",
                f"max(1 - {1 + k}*{{a}}, 1 - {{a}}, 0)",
                f"sqrt({m} + {{a}}^2) - {{a}}",
                f"where({{a}} <= {w}, 1, 0)",
            ]
        )
    )
    if draw(st.booleans()):
        text = f"min({draw(rounded(1, 4))}, {text})"
    if draw(st.booleans()):
        text = f"{text} + {w}*(1 - exp(-{draw(rounded(1, 30))}*({{a}} - ({draw(rounded(-3, 3))}))^2))"
    return text


margin_losses = st.one_of(
    st.sampled_from([entry.name for entry in cc.CATALOG]),
    margin_formulas().map(lambda text: text.format(a="a")),
)
two_sided_losses = st.tuples(margin_formulas(), margin_formulas()).map(
    lambda sides: f"where(y > 0, {sides[0].format(a='t')}, {sides[1].format(a='(-t)')})"
)
summed_losses = st.tuples(margin_formulas(), rounded(0.1, 2), margin_formulas()).map(
    lambda parts: "{} + {}*({})".format(*parts).format(a="a")
)
losses = st.one_of(margin_losses, two_sided_losses, summed_losses)
thresholds = st.one_of(st.just(0.5), rounded(0.05, 0.95))


def brute_force(risk, sign):
    """The least of `risk` on a half-line: a dense grid, then SciPy around its best few dips."""
    t = sign * np.concatenate([np.linspace(0, 12, 24001), np.geomspace(12.001, 1e5, 2000)])
    values = risk(t)
    padded = np.concatenate([[np.inf], values, [np.inf]])
    dips = np.flatnonzero((values <= padded[:-2]) & (values < padded[2:]))
    best = values.min()
    for row in dips[np.argsort(values[dips])[:3]]:
        low, high = sorted(t[np.clip([row - 1, row + 1], 0, t.size - 1)])
        found = minimize_scalar(
            lambda shift, at=t[row]: risk(at + shift),
            bounds=(low - t[row], high - t[row]),
            options={"xatol": 1e-13},
        )
        best = min(best, found.fun)
    return best
