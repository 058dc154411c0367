"""The figures for three classes: the triangle of distributions, what happens at one of them, and the bound."""

import math
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array, Mask
from calib_core._util.values import remembered
from calib_core.figures import theme
from calib_core.figures.calibration import hull_traces, psi_curve
from calib_core.figures.chart import (
    Axis,
    Chart,
    Readout,
    Span,
    Trace,
    answers,
    area,
    dots,
    label,
    line,
    markers,
    pinned,
    shown,
)
from calib_core.figures.handles import Handle, draggable
from calib_core.theory.calibration import calibrate
from calib_core.three_classes.analysis import ThreeClasses, gap_of, is_wrong
from calib_core.three_classes.regions import regions_of

STEP = 0.025
_HEIGHT = math.sqrt(3) / 2
_CORNERS = np.array([[0.5, _HEIGHT], [0.0, 0.0], [1.0, 0.0]])
_POINT = Handle(
    {"p1": (0, 1 / _HEIGHT, 0), "p2": (-1, -0.5 / _HEIGHT, 1)}, "chart", most=1, nudge=(STEP, STEP * _HEIGHT)
)
_PLACES = np.arange(3.0)
_CLASS_AXIS = Axis("class", (-0.5, 2.5), names=("1", "2", "3"))


class Point(NamedTuple):
    """A distribution, with its class risks and its best scores."""

    p: Array
    risks: Array
    scores: Array

    @property
    def gap(self) -> float:
        return float(gap_of(self.p, self.risks))

    @property
    def predicted(self) -> Mask:
        """The classes that some best scores have on top."""
        return np.asarray(self.risks == self.risks.min())


def _placed(p: Array) -> tuple[Array, Array]:
    return p @ _CORNERS[:, 0], p @ _CORNERS[:, 1]


def _classes(chosen: Mask) -> str:
    *most, last = (str(at + 1) for at in np.flatnonzero(chosen))
    return f"{', '.join(most)} or {last}" if most else last


@remembered(32)
def _map(three: ThreeClasses) -> list[Trace]:
    regions, corners, gap = regions_of(three), np.eye(3), np.full((1, 3), np.nan)
    borders = np.vstack([np.vstack([np.full(3, 1 / 3), (1 - corner) / 2, gap]) for corner in corners])
    # The layers add up. The last is strong enough for its own tint in the key to stand for their sum.
    last = len(regions.above) - 1
    layers = [
        area(
            *_placed(outline),
            theme.GAP,
            f"H > {shown(level, 2)}" if at in (0, last) else "",
            0.1 if at < last else 0.45,
        )
        for at, (outline, level) in enumerate(zip(regions.above, regions.levels, strict=True))
    ]
    witness, area_and_edge = three.verdict.witness, np.vstack([regions.failing, regions.failing_edge])
    is_tiny = witness and np.ptp(np.append(area_and_edge[np.isfinite(area_and_edge)], witness.p)) < 0.1
    return [
        *answers(
            *layers,
            dots(*_placed(np.array([witness.p]) if witness and is_tiny else corners[:0]), theme.WRONG, size=12),
            area(*_placed(regions.failing), theme.WRONG, "H = 0: not calibrated", 0.55),
            line(*_placed(regions.failing_edge), theme.Style(theme.WRONG.colour, width=7)),
        ),
        line(*_placed(corners[[0, 1, 2, 0]]), theme.RISK.thin()),
        line(*_placed(borders), theme.RISK.thin("dash"), "two classes tie"),
        *(
            label(*_placed(corners[at]), f"class {at + 1}", theme.RISK, position)
            for at, position in enumerate(("top center", "bottom right", "bottom left"))
        ),
    ]


def triangle_chart(three: ThreeClasses, point: Point | None, title: str = "The gap H over all distributions") -> Chart:
    """With a `point`, that distribution is marked, and can be dragged."""
    marks, readouts = [], tuple[Readout, ...]()
    if point:
        edge = {"color": "white", "width": 2}
        marks = markers(draggable(dots(*_placed(point.p), theme.RISK, "p", True, 15, line=edge), _POINT))
        readouts = tuple(Readout(f"p{at + 1}", f"p{'₁₂₃'[at]}", shown(point.p[at])) for at in range(3))
    return Chart(
        title,
        "Each point is a distribution over three classes; near a corner, that class is likely. Where H is 0, scores "
        "that predict a wrong class do as well as any.",
        Axis("", (0.0, 1.0), ticks=False),
        Axis("", (-0.09, _HEIGHT + 0.09), ticks=False),
        [*_map(three), *marks],
        readouts,
        is_square=True,
    )


def risks_chart(point: Point, span: Span) -> Chart:
    risks, wrong, best = point.risks, is_wrong(point.p), point.risks.min()

    def bars(chosen: Mask, style: theme.Style, name: str) -> Trace:
        x = _PLACES[chosen, None] + [-0.3, -0.3, 0.3, 0.3, np.nan]
        y = np.column_stack(np.broadcast_arrays(span[0], risks[chosen], risks[chosen], span[0], np.nan))
        return area(x.ravel(), y.ravel(), style, name, 0.5)

    rival = float((wrong & np.isclose(risks, best + point.gap, rtol=1e-12, atol=0)).argmax())
    return Chart(
        "The least risk with each class on top",
        "The three class risks. The gap H is the height of the lowest wrong class above the least risk C*.",
        _CLASS_AXIS,
        Axis("class risk", span),
        answers(
            bars(~wrong, theme.BEST, "most likely"),
            bars(wrong, theme.STEP, "wrong"),
            line(_CLASS_AXIS.span, [best, best], theme.RISK.thin("dash"), "C*"),
            line([rival, rival], [best, best + point.gap], theme.Style(theme.GAP.colour, width=6), "gap H"),
        ),
        (Readout("best", "C*", shown(best)), Readout("gap", "H(p)", shown(point.gap))),
    )


def scores_chart(point: Point, reach: float) -> Chart:
    is_at_fault = point.predicted & is_wrong(point.p)

    def marks(chosen: Mask, style: theme.Style, name: str, symbol: str) -> Trace:
        return dots(_PLACES[chosen], point.scores[chosen], style, name, True, 15, symbol=symbol)

    return Chart(
        "The best scores",
        "Scores that attain the least risk. The loss predicts whichever class such scores can have on top.",
        _CLASS_AXIS,
        Axis("score", (-reach, reach)),
        answers(
            *pinned(
                marks(point.predicted & ~is_at_fault, theme.BEST, "on top, and right", "circle"),
                marks(is_at_fault, theme.WRONG, "can be on top, and wrong", "diamond"),
                marks(~point.predicted, theme.STEP, "lower", "circle-open"),
            )
        ),
        (
            Readout("predicts", "the loss predicts", _classes(point.predicted)),
            Readout("likeliest", "best", _classes(~is_wrong(point.p))),
        ),
    )


def highest_gap(three: ThreeClasses) -> float:
    """The top of an axis that holds ν and ψ."""
    return float(1.04 * max(three.curves[1].max(), three.loss.curve.scale))


def bound_chart(three: ThreeClasses, point: Point | None, top: float) -> Chart:
    """With a `point`, its wrong classes are marked."""
    marks, readouts = list[Trace](), tuple[Readout, ...]()
    if point:
        wrong = is_wrong(point.p)
        regrets, costs = (point.p.max() - point.p)[wrong], (point.risks - point.risks.min())[wrong]
        marks += markers(*pinned(dots(regrets, costs, theme.GAP, "the wrong classes at p", True, 9)))
        readouts = (Readout("gap here", "H(p)", shown(point.gap)),)
    return Chart(
        "The bound ψ",
        "ν is the least gap among all wrong predictions with the regret ε, and ψ its convex hull.",
        Axis("regret ε of a wrong class", (0.0, 1.0)),
        Axis("surrogate regret", (0.0, top)),
        answers(
            *hull_traces(*three.curves, top),
            line(*psi_curve(calibrate(three.loss))[::2], theme.FRONTIER, "ψ for two classes"),
            *marks,
        ),
        readouts,
    )
