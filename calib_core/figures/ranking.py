"""The figures for ranking: the best scores of three items, what each pair wants and gets, and the two bounds."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array, Mask
from calib_core._util.values import remembered
from calib_core.figures import theme
from calib_core.figures.calibration import psi_curve
from calib_core.figures.chart import (
    Axis,
    Chart,
    Readout,
    Trace,
    answers,
    area,
    dots,
    finite_max,
    label,
    line,
    markers,
    pinned,
    round_up,
    segments,
    shown,
)
from calib_core.figures.handles import along_y, draggable
from calib_core.targets.orders import Populations
from calib_core.targets.ranking import Ranking
from calib_core.theory.calibration import calibrate
from calib_core.three_classes.search import searched_digits

USUAL_CHANCES = (0.4, 0.45, 0.55)
PAIRS = np.array([[0, 1], [1, 2], [0, 2]])
_PAIR_AXIS = Axis("pair of items", (-0.5, 2.5), names=tuple(f"{one + 1} and {other + 1}" for one, other in PAIRS))


class Ranked(NamedTuple):
    """One population of three items, with best scores and the AUC that they lose.

    `wanted` is each pair's best difference. `orders` has each order's surrogate regret, and then its AUC regret.
    The `gap` is NaN where it is positive, but too small to compute.
    """

    eta: Array
    mass: Array
    scores: Array
    lost: float
    gap: float
    wanted: Array
    orders: Array

    @property
    def ways(self) -> Array:
        """For each pair, the sign that makes a difference the lead of its likelier item."""
        return np.where(self.eta[PAIRS[:, 0]] > self.eta[PAIRS[:, 1]], 1.0, -1.0)

    @property
    def leads(self) -> Array:
        return np.asarray(self.ways * (self.scores[PAIRS[:, 0]] - self.scores[PAIRS[:, 1]]) + 0.0)

    @property
    def is_present(self) -> Mask:
        """For each pair, whether both of its items have mass."""
        return np.asarray((self.mass[PAIRS] > 0).all(axis=1))

    @property
    def is_wrong(self) -> Mask:
        """For each pair, whether its scores cost AUC."""
        return np.asarray(self.is_present & (self.leads <= 0) & (np.ptp(self.eta[PAIRS], axis=1) > 0) & (self.lost > 0))


def ranked(pairs: Ranking, eta: Array, mass: tuple[float, ...]) -> list[Ranked]:
    """For each row of `eta`. Where a loss that is not consistent has several best scores, these are the worst."""
    populations = Populations.of(eta, mass)[0]
    found, curve = pairs.orders.solve(populations), pairs.loss.curve
    scores = (
        found.best_scores(rather_wrong=True)
        if pairs.verdict.consistent is False
        else pairs.best_scores(populations, found)
    )
    excess = searched_digits(found.risks - found.risks.min(axis=1, keepdims=True), curve.scale)
    lost, gaps = populations.auc_regret(scores[:, None])[:, 0], searched_digits(found.gap, curve.scale)
    if pairs.verdict.consistent:  # Then a tie, or a gap of 0 between unequal chances, is only beyond the search.
        lost, gaps = 0 * lost, np.where((gaps == 0) & found.regrets.any(axis=1), np.nan, gaps)
    wanted = pairs.best_differences(eta)[:, PAIRS[:, 0], PAIRS[:, 1]]
    return list(map(Ranked, *populations, scores, lost, gaps, wanted, np.stack([excess, found.regrets], axis=1)))


class RankRanges(NamedTuple):
    """How far the axes go: that of the scores, of each surrogate regret, and of the AUC regret."""

    score: float
    pairwise: float
    classifier: float
    auc: float

    @classmethod
    def fitting(cls, pairs: Ranking, point: Ranked) -> "RankRanges":
        """With room for chances that are further apart."""
        unit, scale = pairs.loss.curve.score_scale, pairs.loss.curve.scale
        sizes = np.abs([*point.leads, *point.wanted, *calibrate(pairs.loss).minimizer([0.7, 0.9])])
        score = round_up(1.15 * sizes[sizes < 16 * max(unit, 0.5)].max(initial=3 * unit))
        pairwise, classifier = (
            round_up(1.2 * max(0.1 * scale, finite_max(each[0]))) for each in (point.orders, _swaps(pairs, point))
        )
        return cls(score, pairwise, classifier, min(round_up(max(0.4, 2 * point.orders[1].max())), 1.0))


def scores_chart(point: Ranked, reach: float) -> Chart:
    """Each item hangs at the height of its chance above its score on the line, and can be dragged up and down."""
    scores, eta = np.clip(point.scores, -reach, reach), np.where(point.mass > 0, point.eta, np.nan)
    is_wrong, tie = np.isin(range(3), PAIRS[point.is_wrong]), PAIRS[point.is_wrong & (point.leads == 0), 0][:1]
    items = dots(point.scores, eta, theme.RISK, "items", size=15, line={"color": "white", "width": 2})
    is_far, beside = np.abs(point.scores) > reach, np.clip(scores, -0.9 * reach, 0.9 * reach)
    sides = ("middle left", "middle right", "top center")
    return Chart(
        "The best scores",
        "Each item stands above its best score, at the height of its chance. The right order rises to the right.",
        Axis("score", (-reach, reach)),
        Axis("chance η of the item", (0.0, 1.0)),
        answers(
            segments(scores, 0 * eta, eta, theme.GUIDE),
            segments(scores[is_wrong], 0 * eta[is_wrong], eta[is_wrong], theme.WRONG, "in a pair that costs AUC"),
            dots(scores, 0 * eta, theme.RISK, "score on the line", True, 11, symbol="diamond"),
            label(scores[tie], 0.0 * tie, "a tie", theme.WRONG, "top right"),
            label(0.9 * scores[is_far], 0 * eta[is_far], "far off", theme.STEP),
            draggable(pinned(items)[0], *(along_y(f"eta{at + 1}") for at in range(3))),
            *(label(beside[at], eta[at], f" {at + 1} ", theme.RISK, side) for at, side in enumerate(sides)),
        ),
        (
            Readout("lost", "AUC lost", shown(point.lost, 3)),
            Readout("gap", "gap H", "too small to see" if np.isnan(point.gap) else shown(point.gap)),
        ),
    )


def pairs_chart(point: Ranked, reach: float) -> Chart:
    """For each pair, the likelier item's lead: the best one for that pair alone, and the one that it gets."""
    places, wanted, leads = np.arange(3.0), point.ways * point.wanted + 0.0, point.leads
    span = (-0.15 * reach, reach)

    def bars(shift: float, heights: Array, style: theme.Style, name: str) -> list[Trace]:
        x = places[point.is_present, None] + shift + np.array([-0.15, -0.15, 0.15, 0.15, np.nan])
        y = np.clip(heights[point.is_present, None], -reach, 2 * reach) * [0, 1, 1, 0, np.nan]
        # A bar is not exported as numbers, so its top is marked.
        tops = dots(places[point.is_present] + shift, heights[point.is_present], style, name, size=5)
        return [area(x.ravel(), y.ravel(), style, name, 0.55), *pinned(tops)]

    def words(wish: float, lead: float) -> str:
        # The search stands in for an infinite lead with a large one.
        return f"{shown(lead, 3) if abs(lead) < reach or np.isfinite(wish) else 'large'} (wants {shown(wish, 3)})"

    return Chart(
        "What each pair wants, and gets",
        "Alone, each pair would have its own best difference of scores. The three differences must add up.",
        _PAIR_AXIS,
        Axis("lead of the likelier item", span),
        [
            *bars(-0.17, wanted, theme.STEP, "wants"),
            *answers(
                *bars(0.17, leads, theme.BEST, "gets"),
                *pinned(
                    dots(
                        places[point.is_wrong] + 0.17,
                        leads[point.is_wrong],
                        theme.WRONG,
                        "costs AUC",
                        True,
                        14,
                        symbol="diamond",
                    )
                ),
            ),
        ],
        tuple(
            Readout(f"pair {at}", f"pair {name}", words(wanted[at], leads[at]) if point.is_present[at] else "–")
            for at, name in enumerate(_PAIR_AXIS.names)
        ),
    )


def _bound_chart(title: str, x: Axis, top: float, curve: Array, tried: Array, name: str) -> Chart:
    """`curve` and `tried` have a row of surrogate regrets, and one of AUC regrets. The curve is empty if unknown."""
    middle = np.array([[x.span[1] / 2], [0.9 * top]])[:, : 0 if curve.size else 1]
    return Chart(
        title,
        "The most AUC that a surrogate regret can lose, where that is known. Each dot is a scoring of the three items.",
        x,
        Axis("AUC regret", (0.0, top)),
        answers(
            line(curve[0], curve[1], theme.PSI, "the bound"),
            label(middle[0], middle[1], "This bound is not available for this loss.", theme.STEP),
            *markers(dots(tried[0], tried[1], theme.GAP, name, True, 9)),
        ),
    )


def pairwise_chart(pairs: Ranking, point: Ranked, ranges: RankRanges) -> Chart:
    """Theorem 1 for pairs, where it holds, over the least surrogate regret of each order."""
    curve = np.array(psi_curve(calibrate(pairs.loss))[::-2] if pairs.adds_up else [[], []])
    axis = Axis("pairwise surrogate regret r", (0.0, ranges.pairwise))
    return _bound_chart("Trained on pairs", axis, ranges.auc, curve, point.orders, "each order, at its best")


def classifier_chart(pairs: Ranking, point: Ranked, ranges: RankRanges) -> Chart:
    """The bound from strong properness, where it holds, over the ways of dealing out the items' best scores."""
    r = ranges.classifier * np.linspace(0, 1, 101) ** 2
    curve = np.array([[], []] if pairs.classifier_obstacle else [r, pairs.classifier_bound(r, point.eta @ point.mass)])
    axis = Axis("surrogate regret r of the classifier", (0.0, ranges.classifier))
    name = "its best scores, in each order"
    return _bound_chart("Trained as a classifier", axis, ranges.auc, curve, _swaps(pairs, point), name)


def _swaps(pairs: Ranking, point: Ranked) -> Array:
    """The two regrets of a classifier that gives the items' best scores to them in each order."""
    cal, is_there = calibrate(pairs.loss), point.mass > 0
    scores = np.array(list(permutations(_best_score(pairs, each) for each in point.eta.tolist())))
    risks = np.where(is_there, cal.conditional_risk(point.eta, scores), 0) @ point.mass
    lost = Populations(point.eta[None], point.mass[None]).auc_regret(scores[None])[0]
    return np.array([np.maximum(risks - risks[0], 0), lost])


@remembered(256)
def _best_score(pairs: Ranking, eta: float) -> float:
    return float(calibrate(pairs.loss).minimizer(eta))
