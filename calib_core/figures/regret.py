"""Charts of classifiers against the bound."""

from collections.abc import Callable

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.values import remembered
from calib_core.figures import theme
from calib_core.figures.calibration import ETA_AXIS
from calib_core.figures.chart import (
    Axis,
    Chart,
    Readout,
    Trace,
    answers,
    area,
    between,
    dots,
    label,
    line,
    markers,
    pinned,
    shown,
)
from calib_core.figures.handles import along_y, draggable
from calib_core.theory.classifiers import random_classifiers
from calib_core.theory.rates import measured_slope
from calib_core.theory.regret import Chain, Problem, Regrets

CLOUD_SIZE = 200
LINKS = ("ψ(regret)", "E[ψ(e)·W]", "E[ν(e)·W]", "E[H(η)·W]", "surrogate regret")
_STEPS = ("", " (Jensen)", " (the hull)", " (the smaller side)", " (the definition of H)")
# In units of the loss's scale.
SLOPE_WINDOW = (1e-8, 1e-6)


@remembered(32)
def _plane_background(problem: Problem, reach: float) -> list[Trace]:
    eps = np.linspace(0, min(reach * 1.02, problem.bound.max_eps), 61)
    psi, frontier = problem.bound.psi(eps), problem.frontier
    cloud = problem.regrets(random_classifiers(problem, CLOUD_SIZE))
    return [
        between(eps, 0 * eps, psi, theme.WRONG, "forbidden", 0.14),
        line(eps, psi, theme.PSI, "ψ"),
        line(frontier.x, frontier.y, theme.FRONTIER, "frontier"),
        dots(*cloud, theme.STEP, "random classifiers", True, 4, opacity=0.55),
    ]


def plane_chart(problem: Problem, scores: Array, reach: float, top: float) -> Chart:
    regret, surrogate = problem.regrets(scores)
    risks = problem.risks(scores)._asdict().items()
    names = ("R", "R*", "surrogate R", "surrogate R*")
    return Chart(
        "No classifier gets under ψ",
        "Regret against surrogate regret. The frontier is a lower bound for this distribution, and ψ one for all.",
        Axis("regret", (0.0, reach)),
        Axis("surrogate regret", (0.0, top)),
        [
            *_plane_background(problem, reach),
            *pinned(dots(regret, surrogate, theme.GAP, "your classifier", True, 15)),
            label(regret, top, "↑ off the chart" if surrogate > top else "", theme.GAP, "bottom center"),
        ],
        tuple(Readout(key, name, shown(value)) for (key, value), name in zip(risks, names, strict=True)),
    )


def scores_chart(problem: Problem, scores: Array, threshold: float, reach: float, numbered: bool = True) -> Chart:
    """Each point's score against its η. The two shaded corners predict wrongly."""
    eta, wrong = problem.w_pos, problem.wrong(scores) & (problem.stake != 0)
    size = 5 + 24 * np.sqrt(problem.mass)
    corners = [0, threshold, threshold, 1, 1, 0], [reach, reach, -reach, -reach, 0, 0]
    names = [
        label(x, y, f"  x{at + 1}  ", theme.RISK, "middle left" if x > 0.9 else "middle right")
        for at, (x, y) in enumerate(zip(eta, scores, strict=True))
    ]
    marks = pinned(
        dots(eta, problem.minimizers, theme.BEST, "best score", True, 7, symbol="circle-open"),
        # Hiding points by NaN, not by leaving them out, keeps both traces alive through a drag.
        dots(eta, np.where(wrong, np.nan, scores), theme.POSITIVE, "right", True, size, opacity=0.75),
        dots(eta, np.where(wrong, scores, np.nan), theme.WRONG, "wrong", True, size, symbol="diamond", opacity=0.75),
        *(names if numbered else []),
    )
    if numbered:
        handles = [along_y(f"f.{at + 1}") for at in range(eta.size)]
        marks[1:3] = (draggable(trace, *handles) for trace in marks[1:3])
    return Chart(
        "The classifier's scores",
        "The score at each point against its η. A point's size shows its mass.",
        ETA_AXIS,
        Axis("score f(x)", (-reach, reach)),
        [area(*corners, theme.WRONG, "wrong prediction", 0.1), *marks],
    )


def chain_chart(chain: Chain, top: float) -> Chart:
    """The five terms as bars. Each adds to the one before it what that step of the proof gives away."""
    values = np.minimum(np.array(chain, dtype=np.float64), 2 * top)
    before, rows = np.append(values[0], values[:-1]), -np.arange(5.0)

    def bars(low: Array, high: Array, style: theme.Style, name: str) -> Trace:
        x = np.column_stack([low, high, high, low, low * np.nan])
        return area(x.ravel(), (rows[:, None] + [-0.3, -0.3, 0.1, 0.1, np.nan]).ravel(), style, name, 0.6)

    return Chart(
        "Where the slack goes",
        "The five terms of the proof. None is shorter than the one above it.",
        Axis("value; e = 2|η − γ|, and W is 1 if wrong", (0.0, top)),
        Axis("", (-4.4, 0.6), ticks=False),
        answers(
            bars(0 * values, before, theme.STEP, "the term above"),
            bars(before, values, theme.GAP, "given away by this step"),
            *(
                label(0, 0.3 - at, f"{name} = {shown(chain[at])}{_STEPS[at]}", theme.RISK, "middle right")
                for at, name in enumerate(LINKS)
            ),
        ),
    )


def sequence_chart(regrets: Regrets, step: int, top: float) -> Chart:
    steps = np.arange(regrets.regret.size)
    return Chart(
        "Does the regret follow?",
        "Both regrets along a sequence of classifiers whose surrogate regret goes to 0.",
        Axis("step", (0.0, float(steps[-1]))),
        Axis("regret", (0.0, top)),
        [
            line(steps, regrets.surrogate, theme.Style(theme.GAP.colour, "dash"), "surrogate regret"),
            *answers(line(steps, regrets.regret, theme.WRONG, "regret")),
            *markers(dots(step, regrets.surrogate[step], theme.GAP)),
            *answers(*markers(dots(step, regrets.regret[step], theme.WRONG, symbol="diamond"))),
        ],
        (
            Readout("surrogate", "surrogate regret", shown(regrets.surrogate[step], 3)),
            Readout("regret", "regret", shown(regrets.regret[step], 3)),
        ),
    )


def stakes_chart(problem: Problem, stake_name: str) -> Chart:
    """The distribution function of the stakes."""
    order = np.argsort(np.abs(problem.stake))
    stake, share = np.abs(problem.stake)[order][1::2], np.cumsum(problem.mass[order])[1::2]
    return Chart(
        "How many cases are close calls",
        "The share of cases whose stake is at most u. A larger β leaves fewer of them near the boundary.",
        Axis("u", (0.0, 1.0)),
        Axis(f"P({stake_name} ≤ u)", (0.0, 1.0)),
        [
            between(stake, 0 * stake, share, theme.POSITIVE),
            line(stake, share, theme.Style(theme.POSITIVE.colour), "u^β"),
        ],
    )


def rate_slopes(curves: dict[str, Callable[[Array], Array]], scale: float) -> dict[str, float]:
    """Each curve's log-log slope in `SLOPE_WINDOW`, for a loss of this scale: 0.5 for `{"root": np.sqrt}`."""
    return {name: measured_slope(curve, *(scale * end for end in SLOPE_WINDOW)) for name, curve in curves.items()}


def rates_chart(
    curves: dict[str, Callable[[Array], Array]], measured: dict[str, float], predicted: float, scale: float
) -> Chart:
    """The plain bound, the low-noise bound and the frontier, as regret against surrogate regret."""
    r = scale * np.geomspace(1e-9, 0.1, 33)
    styles = (theme.PSI, theme.Style(theme.GAP.colour, "dashdot", 3), theme.FRONTIER)
    slopes = [
        Readout(f"slope {name}", name if at else f"slopes: {name}", shown(slope, 3))
        for at, (name, slope) in enumerate(measured.items())
    ]
    return Chart(
        "Steeper is faster",
        "The most regret that each surrogate regret allows, on log-log axes. The slope is the rate's exponent.",
        Axis("surrogate regret r", (float(r[0]), float(r[-1])), log=True),
        Axis("regret", (1e-9, 1.0), log=True),
        answers(*(line(r, curve(r), style, name) for (name, curve), style in zip(curves.items(), styles, strict=True))),
        (*slopes, Readout("predicted", "(1 + β)/(s + β)", shown(predicted, 3))),
    )
