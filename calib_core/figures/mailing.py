"""Charts of the people in a mailing: simulated gifts, and one person's law."""

import numpy as np

from calib_core._util.arrays import Array
from calib_core.costs.bound import CostBound
from calib_core.costs.mailing import Mailing
from calib_core.costs.model import CostModel, to_label_and_cost
from calib_core.figures import theme
from calib_core.figures.calibration import gap_curve
from calib_core.figures.chart import (
    Axis,
    Chart,
    Readout,
    Span,
    Trace,
    answers,
    between,
    dots,
    label,
    line,
    markers,
    segments,
    shown,
)
from calib_core.figures.handles import along_x, along_y, draggable
from calib_core.figures.key import key_entries
from calib_core.theory.calibration import Calibration

_X = np.linspace(0, 1, 61)
_BAND = (0.1, 0.9)


def cost_dots(x: Array, y: Array, z: Array, gamma: float, unit: float) -> list[Trace]:
    """Points coloured by their label, with an area that grows with their cost |z − γ|."""
    labels, cost = to_label_and_cost(z, gamma)
    size = 3 + 6 * np.sqrt(np.minimum(cost / unit, 8))
    look = {"opacity": 0.6, "line": {"width": 0}}
    up, down = labels > 0, labels < 0
    return [
        dots(x[up], y[up], theme.POSITIVE, "worth mailing", True, size[up], **look),
        dots(x[down], y[down], theme.NEGATIVE, "not worth it", True, size[down], symbol="diamond", **look),
    ]


def points_chart(mailing: Mailing, x: float, draws: tuple[Array, Array], span: Span) -> Chart:
    person = mailing.people(np.array([x]))
    low, high = (mailing.quantile(_X, rank) for rank in _BAND)
    cost = line([0, 1], [mailing.gamma] * 2, theme.Style(theme.WRONG.colour, "dash"), "cost of a letter γ")
    return Chart(
        "Simulated people and their gifts",
        "Each point is a person. Its size is the cost |z − γ| of deciding wrongly, and its colour the right decision.",
        Axis("person x", (0.0, 1.0)),
        Axis("gift z", span),
        [
            between(_X, low, high, theme.GUIDE, "middle 80%", 0.14),
            *cost_dots(*draws, draws[1], mailing.gamma, (span[1] - span[0]) / 12),
            line([0, 1], mailing.h_range, theme.RISK, "mean gift h(x)"),
            draggable(cost, along_y("gamma", "line")),
            *markers(
                draggable(line([x, x], span, theme.GUIDE), along_x("x", "line")),
                label(x, span[1], "x", theme.GUIDE, "bottom left" if x > 0.9 else "bottom right"),
            ),
        ],
        (
            Readout("stake", "at x: h − γ", shown(person.stake[0])),
            Readout("mean_cost", "mean cost E|Z − γ|", shown(person.eta_pos[0] + person.eta_neg[0])),
        ),
    )


def law_chart(person: CostModel, span: Span) -> Chart:
    """The law of Z at one x. The area under each tail probability is that side's expected cost."""
    law, gamma = person.law, person.gamma
    values, chances = (part.ravel() for part in law.atoms())
    values, chances = values[chances > 0], chances[chances > 0]
    edges = np.linspace(*span, 181)
    continuous = law.cdf(edges) - (edges[:, None] >= values) @ chances
    density = np.diff(continuous) / np.diff(edges)
    has_density = slice(None if chances.sum() < 1 - 1e-9 else 0)
    z = np.union1d(np.append(edges[::2], gamma), np.append(values, values - 1e-9 * (span[1] - span[0])))
    below, above = z[z <= gamma], z[z >= gamma]
    return Chart(
        "What this person might give",
        "The law of Z at x. The shaded areas under its two tail probabilities are the two expected costs.",
        Axis("gift z", span),
        Axis("probability, density", (0.0, 1.0)),
        [
            between(above, 0 * above, 1 - law.cdf(above), theme.POSITIVE, "P(Z > z): area η₁", 0.35),
            between(below, 0 * below, law.cdf(below), theme.NEGATIVE, "P(Z ≤ z): area η₋₁", 0.35),
            line(((edges[1:] + edges[:-1]) / 2)[has_density], density[has_density], theme.Style(theme.INK), "density"),
            segments(values, 0 * chances, chances, theme.Style(theme.INK, width=4), "probability"),
            line([gamma] * 2, [0, 1], theme.Style(theme.WRONG.colour, "dash", 1.5)),
            label(gamma, 1, "γ", theme.WRONG, "bottom right"),
        ],
        (
            Readout("eta_pos", "cost of skipping η₁", shown(person.eta_pos[0])),
            Readout("eta_neg", "of mailing η₋₁", shown(person.eta_neg[0])),
        ),
    )


def scaling_chart(bounds: list[CostBound], cals: list[Calibration], top: float) -> Chart:
    """The scaling lemma for one person: H_φ = m·H(η₁/m), for each loss."""
    person = bounds[0].model
    size = float(person.eta_pos[0] + person.eta_neg[0])
    share = float(person.eta_pos[0]) / size if size else 0.5
    traces = []
    for bound, cal, (style, name) in zip(bounds, cals, key_entries([cal.loss for cal in cals]), strict=True):
        eta, gap = gap_curve(cal)
        traces += answers(line(eta, size * gap, style, name), *markers(dots(share, bound.gap, style)))
    return Chart(
        "Their gap under each loss",
        "Noise raises the mean cost m and moves η₁/m toward ½. If H is a V the two cancel; if a parabola, it sinks.",
        Axis("η = η₁/m, with m = η₁ + η₋₁", (0.0, 1.0)),
        Axis("cost of the wrong sign, m·H(η)", (0.0, top)),
        [*markers(line([share] * 2, [0, top], theme.GUIDE)), *traces],
        tuple(Readout(f"gap {at}", each.loss.short_name, shown(each.gap[0], 3)) for at, each in enumerate(bounds)),
    )
