"""The figures for abstaining: the three ranges of scores, what is done at each η, the gap and the bound."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array, Index, runs, weighted_sum
from calib_core._util.values import remembered
from calib_core.engine.hull import biconjugate
from calib_core.figures import theme
from calib_core.figures.calibration import ETA_AXIS, ETA_GRID, Ranges, failing_bands, hull_traces
from calib_core.figures.chart import (
    Axis,
    Chart,
    Readout,
    Span,
    Trace,
    answers,
    bands,
    dots,
    label,
    line,
    markers,
    pinned,
    round_up,
    shown,
)
from calib_core.figures.handles import Handle, along_x, draggable
from calib_core.figures.score_axis import ScoreAxis, sides_along
from calib_core.targets.abstaining import Abstention

NAMES = ("predict −1", "abstain", "predict +1")
_STYLES = (theme.NEGATIVE, theme.STEP, theme.POSITIVE)
_BEST_ROW, _OWN_ROW = (0.58, 0.86), (0.14, 0.42)


class AbstainRanges(NamedTuple):
    score: float
    risk: Span
    gap: float

    @classmethod
    def fitting(cls, found: Abstention) -> "AbstainRanges":
        plain = Ranges.fitting([found.loss], 0.5)
        reach = max(plain.score, round_up(1.25 * max(map(abs, found.cuts))))
        return cls(reach, plain.risk, 1.5 * float(_gap_curve(found)[1].max()) or found.loss.curve.scale)


def _named(actions: Array) -> str:
    return " or ".join(NAMES[at] for at in np.flatnonzero(actions))


def risk_chart(found: Abstention, eta: float, ranges: AbstainRanges) -> Chart:
    """C(η, ·) over its three ranges of scores, with the least risk in each. The cuts can be dragged."""
    (floor, top), (low, high) = ranges.risk, found.cuts
    t, pos, neg = sides_along(found.loss, ScoreAxis(ranges.score))
    risks, scores, gaps = found.action_risks(eta), found.action_minimizers(eta), found.wrong_action_gaps(eta)
    is_best, at, best = found.action_regrets(eta) == 0, scores[gaps.argmin()], risks.min()
    height = (2 * floor - top, 2 * top - floor)
    spans = pairwise([min(-2 * ranges.score, low), low, high, max(2 * ranges.score, high)])
    cuts = (
        draggable(line([cut, cut], height, theme.GUIDE), Handle({"band": (way, 0, -way * (low + high) / 2)}, "line"))
        for cut, way in ((low, -1), (high, 1))
    )
    return Chart(
        "Conditional risk",
        "The expected loss of each score. The two cuts divide the scores among three actions, and a mark shows the "
        "least risk of each. The gap H is the height of the lowest wrong one above the lowest of all.",
        Axis("score t", (-ranges.score, ranges.score)),
        Axis("expected loss", ranges.risk),
        [
            *(bands([span], height, _STYLES[action], NAMES[action], 0.14) for action, span in enumerate(spans)),
            *cuts,
            line(t, weighted_sum(eta, pos, 1 - eta, neg), theme.RISK, "C(η, t)", keyed=False),
            *answers(
                *pinned(
                    line([at, at], [best, best + gaps.min()], theme.Style(theme.GAP.colour, width=5), "gap H"),
                    dots(scores[is_best], risks[is_best], theme.BEST, "right action", True, 12),
                    dots(scores[~is_best], risks[~is_best], theme.WRONG, "wrong action", True, 11, symbol="diamond"),
                )
            ),
        ],
        (Readout("optimal_risk", "C*", shown(best)), Readout("gap", "H(η)", shown(gaps.min()))),
    )


def _actions_taken(found: Abstention, eta: Array) -> Index:
    """The action of the best score. Where a wrong one does as well, it is that."""
    gaps, verdict = found.wrong_action_gaps(eta), found.verdict
    # The verdict tells a gap that is 0 from one that is too small to see.
    fails = np.any([(low <= eta) & (eta <= high) for low, high in verdict.failing], axis=0) & (gaps.min(axis=1) == 0)
    fails = gaps.min(axis=1) == 0 if verdict.calibrated is None else fails
    return np.asarray(np.where(fails, gaps.argmin(axis=1), found.action_regrets(eta).argmin(axis=1)))


def _marks(found: Abstention) -> Array:
    """The η at which something changes."""
    return np.concatenate([[found.cost, 1 - found.cost], np.ravel(found.verdict.failing), found.loss.curve.ties[:8]])


@remembered(64)
def _strips(found: Abstention) -> list[Trace]:
    edges = np.union1d(np.linspace(0, 1, 201), _marks(found))
    middles, traces = (edges[1:] + edges[:-1]) / 2, []
    for row, actions in (
        (_BEST_ROW, found.action_regrets(middles).argmin(axis=1)),
        (_OWN_ROW, _actions_taken(found, middles)),
    ):
        for action, (style, name) in enumerate(zip(_STYLES, NAMES, strict=True)):
            first, last = runs(actions == action)
            spans = list(zip(edges[first].tolist(), edges[last + 1].tolist(), strict=True))
            middle = [(low + high) / 2 for low, high in spans if high - low > 0.13]
            words = label(
                middle, [sum(row) / 2] * len(middle), name.removeprefix("predict "), theme.RISK, "middle center"
            )
            # A region is not exported as numbers, so its ends are marked.
            who, ends = "best" if row is _BEST_ROW else "the loss", np.ravel(spans)
            marks = dots(ends, 0 * ends + row[0], style, f"{who}: {name}, from and to", size=4)
            drawn = [bands(spans, row, style, name * (row is _BEST_ROW), 0.5), words, marks]
            traces += drawn if row is _BEST_ROW else answers(*drawn)
    return [
        *traces,
        *answers(failing_bands(found.verdict, (_OWN_ROW[0] - 0.07, _OWN_ROW[0] - 0.02), "wrong action", 0.75)),
        label(0, _BEST_ROW[1], "what is best", theme.RISK, "top right"),
        label(0, _OWN_ROW[1], "what the loss does", theme.RISK, "top right"),
    ]


def strip_chart(found: Abstention, eta: float) -> Chart:
    """Along η, the best action above the action of the best score."""
    is_best, done = found.action_regrets(eta) == 0, int(_actions_taken(found, np.array([eta]))[0])
    cursor = draggable(line([eta, eta], [0, _BEST_ROW[1]], theme.RISK.thin()), along_x("eta", "line"))
    # At d and at 1 − d two actions are right, and the best scores may take either or both.
    right = is_best & (found.action_gaps(eta) == 0)
    does = _named(right if is_best[done] and right.any() else np.arange(3) == done)
    return Chart(
        "What is done at each η",
        "The upper strip has the best action, and the lower one the action of the loss's best score. Where they "
        "differ, the loss is not calibrated for abstaining.",
        ETA_AXIS,
        Axis("", (0.0, 1.0), ticks=False),
        [*_strips(found), *markers(cursor)],
        (Readout("best", "best", _named(is_best)), Readout("does", "the loss", does)),
    )


@remembered(64)
def _gap_curve(found: Abstention) -> tuple[Array, Array]:
    # At d and at 1 − d themselves two actions are right, so H is that of the third. A curve leaves those points out.
    ties = np.array([found.cost, 1 - found.cost])
    eta = np.union1d(np.append(ETA_GRID, _marks(found)), np.clip(ties[:, None] + [-1e-9, 1e-9], 0, 1))
    eta = eta[np.abs(eta[:, None] - ties).min(axis=1) > 1e-12]
    return eta, found.gap(eta)


def gap_chart(found: Abstention, eta: float, ranges: AbstainRanges) -> Chart:
    """H against η."""
    span, gap, ties = (0.0, ranges.gap), found.gap(eta), np.array([found.cost, 1 - found.cost])
    return Chart(
        "The gap H",
        "What a wrong action costs at least, for each η. The loss is calibrated for abstaining if H is never 0.",
        ETA_AXIS,
        Axis("H(η)", span),
        [
            *answers(
                line(*_gap_curve(found), theme.GAP, "H(η)"),
                failing_bands(found.verdict, span),
            ),
            *(line([at, at], span, theme.GUIDE) for at in ties),
            label(ties[0], span[1], "d", theme.GUIDE, "bottom left"),
            label(ties[1], span[1], "1 − d", theme.GUIDE, "bottom right"),
            *answers(*markers(draggable(pinned(dots(eta, gap, theme.GAP, "H at this η"))[0], along_x("eta")))),
        ],
        (Readout("gap here", "H(η)", shown(gap)),),
    )


@remembered(64)
def psi_curve(found: Abstention) -> tuple[Array, Array, Array]:
    """ε, ν and ψ, at enough points to draw them."""
    eps = np.union1d(np.linspace(0, 1, 201), np.clip(found.corners[:, None] + [0, 1e-9], 0, 1))
    nu = found.nu(eps)
    return eps, nu, biconjugate(eps, nu)


def psi_chart(found: Abstention, eta: float, top: float) -> Chart:
    """ν and its hull ψ, with the wrong actions at η."""
    regrets = found.action_regrets(eta)
    is_wrong = regrets > 0
    here = dots(
        regrets[is_wrong],
        found.wrong_action_gaps(eta)[is_wrong],
        theme.WRONG,
        "wrong actions at η",
        True,
        symbol="diamond",
    )
    return Chart(
        "The bound ψ",
        "ν is the least gap among all wrong actions with the regret ε, and ψ its hull: ψ(regret) ≤ surrogate regret.",
        Axis("regret ε of a wrong action", (0.0, 1.0)),
        Axis("surrogate regret", (0.0, top)),
        answers(
            *hull_traces(*psi_curve(found), top),
            *markers(*pinned(here)),
        ),
    )


def highest_nu(found: Abstention) -> float:
    """The top of an axis that holds ν and ψ."""
    return round_up(float(psi_curve(found)[1].max()) or found.loss.curve.scale)
