"""Whether a pairwise loss is consistent for the AUC, and which regret bounds hold for it."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.special import expit, logit
from calib_core.engine.sides import FormulaSide
from calib_core.formula.proofs.shape import convex_pieces
from calib_core.losses.loss import Loss
from calib_core.losses.slopes import corners, kinks, stationary_chances
from calib_core.targets.orders import ByOrder, Orders, Populations
from calib_core.theory.calibration import calibrate
from calib_core.theory.confirmation import witnesses
from calib_core.theory.convexity import convexity
from calib_core.theory.links.findings import ETAS, is_smooth_and_convex, score_tolerance
from calib_core.theory.links.link import link
from calib_core.theory.verdict import Basis, unresolved
from calib_core.three_classes.search import AUDIT_TOLERANCE, VISIBLE

# Steps from a witness, in the loss's own unit. Moving one item keeps the other two on any kink that they share.
_STEPS = np.vstack([size * np.eye(3) for size in np.outer([1e-8, 1e-4, 0.03], [-1, 1]).ravel()])
_MOST_WITNESSES, _MOST_KINKS = 3, 12
_KNOWN_TO_FAIL = ("hinge", "abs(1 - a)")


class RankingWitness(NamedTuple):
    """For items with the chances `eta` and the relative `mass`, these `scores` are as good as any, and lose AUC.

    Examples
    --------
    >>> import calib_core as cc
    >>> pairs = cc.ranking("hinge")
    >>> eta, mass, scores = pairs.verdict.witness
    >>> lost, surrogate = pairs.regrets(eta, scores, mass)
    >>> lost > 0, round(surrogate, 9)
    (True, 0.0)
    """

    eta: tuple[float, ...]
    mass: tuple[float, ...]
    scores: tuple[float, ...]


@dataclass(frozen=True)
class RankingVerdict:
    """Whether the least pairwise risk always puts the items in the right order, however many there are.

    Attributes
    ----------
    consistent : bool or None
        A "yes" needs a theorem. None if there is neither one nor a failure among three items.
    basis : {"proved", "numerical", "undecided"}
        A "yes" is "numerical" if its theorem's conditions were checked on the loss's values.
    reason : str
    witness : RankingWitness or None
        If it is not consistent.

    Examples
    --------
    >>> import calib_core as cc
    >>> [cc.ranking(name).verdict.consistent for name in ("hinge", "logistic", "sigmoid")]
    [False, True, None]
    """

    consistent: bool | None
    basis: Basis
    reason: str
    witness: RankingWitness | None = None


def _trials(loss: Loss) -> tuple[Array, Array]:
    """Chances and masses. Swapping the labels and the order changes nothing, so one of each such pair is enough."""
    even = [each for each in combinations([0.1, 0.25, 0.4, 0.45, 0.55, 0.6, 0.75, 0.9], 3) if each[1] < 0.5]
    # Beside a heavy item, two light ones each take their own best difference. So a flat or falling link shows.
    rising = np.union1d(np.arange(11, 20) / 20, expit(np.arange(3.5, 8, 0.75)).round(4))
    light = [(0.5, *rising[at : at + 2]) for at in range(rising.size - 1)]
    # A kink is best for a band of η, which may lie between those chances.
    t = np.unique(np.abs(corners(loss)))[1:_MOST_KINKS]
    low, high = np.clip(stationary_chances(loss, np.outer([1 - 1e-9, 1 + 1e-9], t))[0], 0.5, 1)
    inside = (low + np.outer([0.3, 0.7], np.nan_to_num(high, nan=1.0) - low)).round(5).T
    light += [(0.5, first, second) for first, second in inside if 0.5 < first < second < 1]
    uneven = (
        ([1, 1, 1], even),
        ([1, 6, 1], even[::2]),
        ([1, 1, 6], even[1::2]),
        ([8, 1, 1], light),
        ([200, 1, 1], light),
    )
    return np.vstack([eta for _, eta in uneven]), np.vstack([[mass] * len(eta) for mass, eta in uneven]) * 1.0


def judge(orders: Orders) -> RankingVerdict:
    loss = orders.loss
    if doubt := unresolved(loss):
        return RankingVerdict(None, "undecided", doubt)
    if (two := calibrate(loss).verdict).witness:
        # Against an item with the chance ½, a pair's own chance is that of the other item.
        witness = RankingWitness((two.witness.eta, 0.5), (1.0, 1.0), (two.witness.score, 0.0))
        return RankingVerdict(False, two.basis, "It is not calibrated, so it fails even for two items.", witness)
    eta, mass = _trials(loss)
    populations = Populations.of(eta, mass)[0]
    found = orders.solve(populations)
    if not _passes_audit(loss, populations, found):
        reason = "A check against the loss itself failed: some scores do better than the least risk that was found."
        return RankingVerdict(None, "undecided", reason)
    theorem, failure = _by_a_theorem(orders) if two.calibrated else None, _failure(loss, eta, mass, found)
    if theorem and failure:
        return RankingVerdict(None, "undecided", "Theory says that H is positive, but it cannot be told from 0.")
    tried = f"No failure was confirmed among {len(eta)} populations of three items, which proves nothing about others."
    return theorem or failure or RankingVerdict(None, "undecided", f"{tried} No theorem here covers this loss.")


def _by_a_theorem(orders: Orders) -> RankingVerdict | None:
    """For a calibrated loss."""
    loss, side, found = orders.loss, orders.loss.sides[0], link(orders.loss)
    pieces = convex_pieces(side.tree) if isinstance(side, FormulaSide) else []
    if (
        convexity(loss) != "no"
        and orders.search.margin.never_rises
        and not kinks(loss, 1)[0].size
        and found.recoverable
    ):
        is_proved = is_smooth_and_convex(loss) and all(each.falling for each in pieces)
        reason = "φ is convex and differentiable, it never rises, and φ′(0) < 0 (Gao and Zhou, 2015)."
        return RankingVerdict(True, "proved" if is_proved else "numerical", reason)
    if _is_a_parabola(loss):
        reason = "Up to its scale, it is the squared loss (Gao, Jin, Zhu and Zhou, 2013)."
        return RankingVerdict(True, "proved" if len(pieces) == 1 and pieces[0].quadratic else "numerical", reason)
    if differences_add_up(loss):
        reason = "The best differences add up, as log-odds do, so every pair can have its own at once."
        return RankingVerdict(True, found.basis if found.proper else "numerical", reason)
    return None


def _is_a_parabola(loss: Loss) -> bool:
    sizes = np.geomspace(1e-2, 1e6, 400)
    t, unit = np.append(-sizes, sizes), loss.curve.score_scale
    left, middle, right = loss(1, [-unit, 0.0, unit]).tolist()
    rise = (right - left) / 2 * t + (left + right - 2 * middle) / 2 * t**2
    return bool(np.allclose(loss(1, unit * t) - middle, rise, rtol=1e-8, atol=1e-8 * loss.curve.scale))


def _failure(loss: Loss, eta: Array, mass: Array, found: ByOrder) -> RankingVerdict | None:
    rows = np.flatnonzero(found.gap == 0)
    populations, referee = Populations.of(eta[rows], mass[rows])[0], witnesses(loss)
    wrong, best = (found.best_scores(rather_wrong)[rows] for rather_wrong in (True, False))
    weights, lost = populations.weights, populations.auc_regret(wrong[:, None])[:, 0]
    pos, neg = weights[:, [1, 2], [0, 1]], weights[:, [0, 1], [1, 2]]
    # Where even two items have a gap too small to see, finding none shows nothing.
    is_visible = calibrate(loss).gap(pos / (pos + neg)).min(axis=1, initial=np.inf) > VISIBLE * loss.curve.scale
    plainest_first = np.lexsort((-lost, mass[rows].sum(axis=1)))
    for at in plainest_first[is_visible[plainest_first]][:_MOST_WITNESSES]:
        w, steps = weights[at].reshape(-1, 1), wrong[at] + loss.curve.score_scale * _STEPS
        if referee is None or referee.scores_are_best(
            lambda phi, v, w=w: w * phi((v[:, None] - v).reshape(w.size, -1)),  # type: ignore[misc]
            wrong[at],
            best[at],
            steps,
        ):
            witness = RankingWitness(*(tuple(each.tolist()) for each in (eta[rows[at]], mass[rows[at]], wrong[at])))
            chances, masses = (", ".join(f"{it:g}" for it in each) for each in witness[:2])
            where = f"η = ({chances})" + (f" and masses in the ratio ({masses})" if np.ptp(witness.mass) else "")
            reason = f"For three items with {where}, scores that lose {lost[at]:.3g} of AUC do as well as any."
            if any(loss == Loss.parse(text) for text in _KNOWN_TO_FAIL):
                return RankingVerdict(False, "proved", f"{reason} See Gao and Zhou (2015).", witness)
            return RankingVerdict(False, "numerical", reason, witness)
    return None


def _passes_audit(loss: Loss, populations: Populations, found: ByOrder) -> bool:
    """Holds the search against the risk's definition, at scores that owe nothing to the scan."""
    curve, rng = loss.curve, np.random.default_rng(0)
    sizes = np.geomspace(0.1, 30, 12)[:, None, None] * curve.score_scale
    scores = (sizes * rng.normal(size=(sizes.size, 100, 3))).reshape(-1, 3)
    scores[::3, 1] = scores[::3, 0]
    some = Populations(*(each[::5] for each in populations))
    risks = some.risk(lambda a: loss(1, a), scores[None]).min(axis=1)
    return bool((risks >= found.risks[::5].min(axis=1) - AUDIT_TOLERANCE * curve.scale - 8 * curve.rounding).all())


def differences_add_up(loss: Loss) -> bool:
    """Whether the best score is a positive multiple of the log-odds, at every η that the link was checked at."""
    # Toward 0 and 1 a callable's values no longer fix its best score.
    eta = ETAS if loss.tree else ETAS[np.abs(ETAS - 0.5) < 0.495]
    # Most losses fail at once, with the odds 2 and 4.
    near, far = loss.curve.minimizer([2, 4], 1).tolist()
    if not (0 < far < np.inf and abs(2 * near - far) < 1e-3 * far and (found := link(loss)).recoverable):
        return False
    factor, tolerance = found.score(0.75) / np.log(3), score_tolerance(loss)
    return bool(np.allclose(found.score(eta) / factor, logit(eta), rtol=tolerance, atol=tolerance))


def classifier_obstacle(loss: Loss) -> str | None:
    """Why ranking by an ordinary classifier's scores has no bound from strong properness, or None if it has."""
    found = link(loss)
    if found.recoverable is False:
        return "its best score does not give η back"
    if not found.strong_properness:
        return "its strong properness λ is " + ("undecided" if found.strong_properness is None else "0")
    if not found.increasing:
        return "its best score does not rise with η"
    if convexity(loss) == "no":
        low, high = found.score(ETAS[[0, -1]] if loss.tree else [0.01, 0.99])
        between = np.linspace(low, high, 200) if np.isfinite(high - low) else found.score(ETAS)
        if np.isfinite(found.score([0, 1])).any() or found.spikes.size or np.isnan(found.probability(between)).any():
            return "it is not convex, and some scores are best for no η"
    return None
