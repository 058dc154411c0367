"""Whether a loss gives η back, and whether it is proper, with what each answer rests on."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import EPS, Array, weighted_sum
from calib_core._util.special import expit, logit
from calib_core.engine.branch import out_of_range
from calib_core.engine.sides import FormulaSide
from calib_core.formula.numerics.derivative import LEAST_SLOPE
from calib_core.formula.numerics.many_digits import numbers, real
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import Call, Node, Number
from calib_core.losses.catalog_rows import LOG_ODDS
from calib_core.losses.loss import Loss
from calib_core.losses.sides import is_single_precision
from calib_core.losses.slopes import corners, exact_slopes, is_best, slope_table, slopes, stationary_chances
from calib_core.theory.confirmation import witnesses
from calib_core.theory.verdict import Basis, unresolved

# Steps of 0.005, so that they include a slider's stops, and then even steps in the log-odds out to 1e-4.
_TAIL = 1 / (1 + np.geomspace(9999, 249, 12))
ETAS = np.concatenate([_TAIL, np.arange(1, 200) / 200, 1 - _TAIL[::-1]])
_FEW, _MOST_WITNESSES = slice(None, None, 6), 4
# Pairs of relative distances from a score. The η that is stationary jumps at a kink by the same amount across both.
# The second pair is for a kink that floats place less well, such as where σ(t) meets 1 − 1e-7.
_BESIDE = np.array([1e-12, 1e-10]), np.array([1e-8, 1e-7])
_FAR = np.array([60.0, 120.0])
_SAME_JUMP, _LEAST_JUMP = 0.999, 1e-7
_SAME_SCORE, _SAME_RISK = 1e-9, 1e-12
# How far t* may be from the log-odds in a loss that counts as proper. A callable's slopes are only differences.
_PROPER_FORMULA, _PROPER_CALLABLE = 1e-7, 1e-4
# A slope that is last seen above this size has stopped, not faded out of sight.
_FADED_FORMULA, _FADED_CALLABLE = 1e-30, 1e-4
# A failure this small, in η, is told as an exception to a "yes".
_SLIGHT = 1e-4
# One this large shows even in single precision.
_ROUGH = 0.02
# Operations that have a slope everywhere.
_SMOOTH = {"add", "sub", "mul", "neg", "exp", "expm1", "cosh"} | {
    name for name, operation in OPERATIONS.items() if operation.monotone
}


@dataclass(frozen=True)
class Finding:
    """The answer to one question about a loss.

    Attributes
    ----------
    holds : bool or None
        None if undecided.
    basis : {"proved", "numerical", "undecided"}
    reason : str
        The grounds, fit to show to a student.
    within : float or None
        For a "no" that fails by at most 0.0001 in η, as a guard against log(0) makes it: by how much.

    Examples
    --------
    >>> import calib_core as cc
    >>> finding = cc.link("hinge").recovery
    >>> finding.holds, finding.basis
    (False, 'proved')
    """

    holds: bool | None
    basis: Basis
    reason: str
    within: float | None = None

    @property
    def nearly_holds(self) -> bool:
        """Whether it holds, or fails only by `within`."""
        return bool(self.holds or self.within)


class Band(NamedTuple):
    """One score that is best for every η from `low` to `high`."""

    score: float
    low: float
    high: float


def recovery(loss: Loss, scores: Array) -> Finding:
    """Whether no score is best for two values of η. `scores` is t* at `ETAS`."""
    if doubt := unresolved(loss):
        return Finding(None, "undecided", doubt)
    if is_single_precision(loss.sides):
        return _rough_recovery(loss, scores)
    is_known = _is_known_proper(loss)
    bands = [] if is_known else [*_corners(loss, _BESIDE[0]), *_corners(loss, _BESIDE[1]), *_standstills(loss, scores)]
    # Where σ(t) rounds to 1, floats see a corner for a band of their last digit.
    bands = [band for band in bands if band.high - band.low > 8 * EPS or _is_witness(loss, band)]
    bands += [band for band in ([] if is_known or bands else _far_bands(loss)) if _is_witness(loss, band)]
    if bands:
        widest_first = sorted(bands, key=lambda each: (round(each.high - each.low, 6), each.low), reverse=True)
        if not (band := next((each for each in widest_first[:_MOST_WITNESSES] if _is_witness(loss, each)), None)):
            return _unconfirmed("One score seems best for two values of η, but that does not hold to 300 digits.")
        if 0 < (within := max(min(each.high, 1 - each.low) for each in bands)) <= _SLIGHT:
            reason = f"One score is best for all η within {within:.2g} of 0 or 1. Elsewhere no score is best twice."
            return Finding(False, "numerical", reason, within)
        reason = f"{_score_text(loss, band)} is best for every η between {_chance(band.low)} and {_chance(band.high)}."
        return Finding(False, "proved" if _is_proved(loss, band) else "numerical", reason)
    if not _each_needs_its_own(loss, scores):
        return _unconfirmed("No score was found to be best twice, but the risks do not tell the best scores apart.")
    if is_known:
        return Finding(True, "proved", "Its best score is known in closed form, and rises strictly with η.")
    if is_smooth_and_convex(loss):
        reason = "Both sides are convex and smooth, and pull in opposite ways, so each η has best scores of its own."
        return Finding(True, "proved", reason)
    places = "or at any corner of the formula" if loss.tree else "which is all that a callable allows"
    return Finding(
        True, "numerical", f"No score is best twice among {ETAS.size} values of η from 0.0001 to 0.9999, {places}."
    )


def properness(loss: Loss, scores: Array, recovered: Finding) -> Finding:
    """Whether σ(t*) is η. `scores` is t* at `ETAS`."""
    error = float(np.abs(expit(scores) - ETAS).max())
    if recovered.holds is None and not unresolved(loss) and is_single_precision(loss.sides) and error > _ROUGH:
        return Finding(False, "numerical", f"σ(t*) is as far as {error:.2g} from η.")
    if recovered.within and error <= _SLIGHT:
        within = max(error, recovered.within)
        return Finding(False, "numerical", f"σ(t*) is within {within:.2g} of η at all values tried.", within)
    if not recovered.holds:
        reason = "A loss that does not give η back cannot be proper." if recovered.holds is False else recovered.reason
        return Finding(recovered.holds, recovered.basis, reason)
    tolerance = score_tolerance(loss)
    is_off = np.abs(scores - logit(ETAS)) > tolerance * (1 + np.abs(logit(ETAS)))
    if not loss.tree:  # Toward 0 and 1 a callable's values no longer fix its best score.
        is_off &= np.abs(ETAS - 0.5) < 0.495
    if not is_off.any():
        if not is_best(loss, ETAS[_FEW], logit(ETAS[_FEW]), _SAME_RISK + 100 * tolerance**2).all():
            return _unconfirmed("The slopes put t* at the log-odds of η, but another score has a lower risk.")
        if _is_known_proper(loss):
            return Finding(True, "proved", "Its best score is known to be ln(η/(1 − η)), so σ(t*) = η.")
        return Finding(True, "numerical", f"t* is the log-odds of η at all values tried, to within {tolerance:g}.")
    at = int(np.argmax(np.where(is_off, np.abs(expit(scores) - ETAS), -1)))
    eta, reported = float(ETAS[at]), float(expit(scores[at]))
    referee = witnesses(loss)
    if referee and not referee.beats(eta, float(scores[at]), numbers().log(real(eta) / (1 - real(eta)))):
        return _unconfirmed("t* seems to differ from the log-odds of η, but does no better to 300 digits.")
    digits = next(digits for digits in range(3, 18) if f"{eta:.{digits}g}" != f"{reported:.{digits}g}" or digits == 17)
    reason = f"At η = {eta:.{max(digits, 4)}g} its best score reports σ(t*) = {reported:.{digits}g}."
    if error <= _SLIGHT:
        return Finding(False, "numerical", reason, error)
    return Finding(False, "proved" if _slopes_away(loss, eta, float(logit(eta))) else "numerical", reason)


def _rough_recovery(loss: Loss, scores: Array) -> Finding:
    """Rounding shows a best score only roughly, so only a wide band of η with one best score is evidence."""
    low = ETAS < 0.8
    wide = is_best(loss, ETAS[low] + 0.15, scores[low], 10 * loss.curve.rounding / loss.curve.scale)
    if not (wide := wide & np.isfinite(scores[low])).any():
        return _unconfirmed("The function computes in single precision, which cannot tell nearby best scores apart.")
    eta = ETAS[low][wide].max()
    return Finding(
        False, "numerical", f"One score is best at η = {eta:.3g} and at {eta + 0.15:.3g}, to single precision."
    )


def score_tolerance(loss: Loss) -> float:
    """How far t* may be from a link's formula and still count as on it."""
    return _PROPER_FORMULA if loss.tree else _PROPER_CALLABLE


def _unconfirmed(reason: str) -> Finding:
    return Finding(None, "undecided", reason)


def _is_witness(loss: Loss, band: Band) -> bool:
    """Whether many digits show the band's score to be best at two η inside it."""
    eta = band.low + (band.high - band.low) * np.array([0.3, 0.7])
    referee, rivals = witnesses(loss), loss.curve.minimizer(eta, 1 - eta).tolist()
    is_best_twice = referee is None or all(referee.is_best(each, band.score, rivals) for each in eta.tolist())
    return is_best_twice and bool(eta[0] < eta[1] < 1)


def _each_needs_its_own(loss: Loss, scores: Array) -> bool:
    """Whether each η does worse with its neighbour's best score, unless floats cannot tell the two scores apart."""
    eta, t = ETAS[_FEW][:-1], scores[_FEW]
    own, others = (weighted_sum(eta, loss(1, at), 1 - eta, loss(-1, at)) for at in (t[:-1], t[1:]))
    is_apart = ~np.isclose(t[:-1], t[1:], rtol=_SAME_SCORE, atol=0) & np.isfinite(t[1:])
    unclear = np.flatnonzero(is_apart & ~(others > own + 64 * loss.curve.rounding))
    referee = witnesses(loss) if unclear.size else None
    return referee is None or all(referee.beats(float(eta[at]), float(t[at]), float(t[at + 1])) for at in unclear)


def _is_known_proper(loss: Loss) -> bool:
    pos, neg = loss.curve.factors
    return bool(loss.entry and loss.entry.closed_forms.get("minimizer") == LOG_ODDS and pos == neg)


def is_smooth_and_convex(loss: Loss) -> bool:
    """Then a finite score that is best for two η has both slopes 0, and so is best for all: the grid would show it."""
    return loss.proved_convex and all(isinstance(side, FormulaSide) and _is_smooth(side.tree) for side in loss.sides)


def _is_smooth(node: Node) -> bool:
    match node:
        case Call("pow", (base, Number(exponent))) if exponent > 1:
            match base:  # Such a power flattens the corner that these have at 0.
                case Call("abs", (inner,)) | Call("max", (Number(0.0), inner)):
                    return _is_smooth(inner)
            return _is_smooth(base)
        case Call("div", (top, Number())):
            return _is_smooth(top)
        case Call(op, args):
            return op in _SMOOTH and all(map(_is_smooth, args))
    return True


def _exact_tilts(loss: Loss, eta: float, t: float) -> Array:
    """The left and right slope of C(η, ·), from the formula. NaN where it gives none."""
    return np.asarray(np.array([eta, 1 - eta]) @ exact_slopes(loss, t))


def _is_proved(loss: Loss, band: Band) -> bool:
    """A convex risk is least wherever its slope changes sign."""
    if not loss.proved_convex or math.isinf(band.score):
        return False
    tilts = (_exact_tilts(loss, band.low + share * (band.high - band.low), band.score) for share in (0.25, 0.75))
    return all(left <= 0 <= right for left, right in tilts)


def _slopes_away(loss: Loss, eta: float, t: float) -> bool:
    """Whether the formula shows the risk to fall on one side of t, so that t is not best."""
    left, right = _exact_tilts(loss, eta, t)
    clearly = 1e-9 * loss.curve.scale / loss.curve.score_scale
    return bool(left > clearly or right < -clearly)


def _jumps(loss: Loss, t: Array, distances: Array) -> tuple[Array, Array]:
    """The stationary η just left and right of each t, and the size of its jump at each of two distances."""
    step = np.maximum(np.abs(t), loss.curve.score_scale) * distances[:, None]
    left, right = (stationary_chances(loss, t + sign * step) for sign in (-1, 1))
    # Where both sides have stopped moving, η is held only by what lies on the other side of t.
    left = np.where(np.isnan(left), np.array([0.0, 1.0])[:, None, None], left)
    right = np.where(np.isnan(right), np.array([1.0, 0.0])[:, None, None], right)
    left, right = np.clip(left, 0, 1), np.clip(right, 0, 1)
    near_one = (left[0] + right[0])[0] > 1
    before, after = (np.where(near_one, chances[1], chances[0]) for chances in (left, right))
    size = np.abs(after - before)
    return np.array([left[0, 0], right[0, 0]]), np.where(size > _LEAST_JUMP * np.maximum(before, after), size, 0.0)


def _corners(loss: Loss, distances: Array) -> list[Band]:
    """The bands of the formula's kinks, however narrow."""
    if loss.tree is None:
        return []
    t = corners(loss)
    ends, sizes = _jumps(loss, t, distances)
    rows = (sizes[0] > 0) & (sizes[0] > _SAME_JUMP * sizes[1])
    t, (low, high) = t[rows], np.sort(ends[:, rows], axis=0)
    inside = low + np.array([[0.01], [0.99]]) * (high - low)
    holds = is_best(loss, inside, t + np.zeros(inside.shape), _SAME_RISK).all(axis=0)
    bands = zip(t[holds].tolist(), low[holds].tolist(), high[holds].tolist(), strict=True)
    return [Band(_roundest(loss, score), *ends) for score, *ends in bands]


def _far_bands(loss: Loss) -> list[Band]:
    """Where the stationary η stops short of 0 or 1, as under a guard in log(p + ε), ±∞ is best for all η beyond."""
    bands = []
    for score in (-math.inf, math.inf) if loss.tree else ():
        chances = stationary_chances(loss, np.copysign(_FAR * loss.curve.score_scale, score))
        for (near, far), end in zip(chances.tolist(), (0.0, 1.0), strict=True):
            if EPS < far < ETAS[0] and math.isclose(near, far, rel_tol=1e-6):
                bands.append(Band(score, *sorted((end, abs(end - far)))))
    return bands


def _roundest(loss: Loss, score: float) -> float:
    """A kink is found only to rounding, and a proof needs its very place."""
    return 0.0 if abs(score) < 1e-11 * loss.curve.score_scale else float(f"{score:.11g}")


def _standstills(loss: Loss, scores: Array) -> list[Band]:
    """The runs of `ETAS` with one best score, but for those where it only moves too little for floats to show."""
    is_same = np.isclose(scores[1:], scores[:-1], rtol=_SAME_SCORE, atol=_SAME_SCORE * loss.curve.score_scale)
    with np.errstate(invalid="ignore"):  # Two scores a hair apart may lie on the two sides of a jump.
        is_same &= ~(np.abs(np.diff([loss(1, scores), loss(-1, scores)])) > 1e-6 * loss.curve.scale).any(axis=0)
    edges = np.flatnonzero(np.diff(is_same, prepend=False, append=False)).reshape(-1, 2)
    etas = np.concatenate([[0.0], ETAS[1:-1], [1.0]])
    bands = [Band(_roundest(loss, scores[first]), float(etas[first]), float(etas[last])) for first, last in edges]
    return [band for band in bands if not _still_moves(loss, band)]


def _still_moves(loss: Loss, band: Band) -> bool:
    if math.isinf(band.score) or any(out_of_range(side, 2 * band.score) for side in loss.sides):
        return _moves_beyond_floats(loss, band)
    if loss.tree is None or _is_a_cusp(loss, band.score):
        return False
    nearer, further = _jumps(loss, np.array([band.score]), _BESIDE[0])[1][:, 0]
    return bool(0 < nearer < _SAME_JUMP * further)


def _is_a_cusp(loss: Loss, t: float) -> bool:
    """Whether a slope grows without limit toward t. The stationary η then closes in too, but t holds every η."""
    steps = max(abs(t), loss.curve.score_scale) * _BESIDE[0]
    sizes = (np.nan_to_num(np.abs(slopes(loss, t + step * np.array([-1.0, 1.0])))) for step in steps)
    nearer, further = (size.max(axis=1) for size in sizes)
    return bool((_SAME_JUMP * nearer > further).any())


def _moves_beyond_floats(loss: Loss, band: Band) -> bool:
    """Whether the stationary η is still on its way into the band where the slopes leave the range of floats."""
    t, pos, neg = slope_table(loss)
    with np.errstate(all="ignore"):
        odds, sizes = np.log(-neg / pos), np.abs([pos, neg])
    rows = np.flatnonzero(np.isfinite(odds) & (sizes.min(axis=0) > LEAST_SLOPE) & (np.sign(t) == np.sign(band.score)))
    rows = rows[:: int(np.sign(band.score))]
    if rows.size < 4:
        return False
    last_sizes = sizes[:, rows[-1]] * loss.curve.score_scale / loss.curve.scale
    faded = _FADED_FORMULA if loss.tree else _FADED_CALLABLE
    is_at_the_edge = rows[-1] in (0, t.size - 1) or last_sizes.min() < faded or last_sizes.max() > 1 / faded
    toward_band = 1 if band.low + band.high > 1 else -1
    return bool(is_at_the_edge and toward_band * (odds[rows[-1]] - odds[rows[-4]]) > 0.1)


def _score_text(loss: Loss, band: Band) -> str:
    if math.isinf(band.score):
        return f"The score {'+' if band.score > 0 else '−'}∞"
    if band.score == 0 and not is_best(loss, np.array((band.low + band.high) / 2), np.array(0.0), 1e-9):
        return "One score just beside 0"
    return f"The score {band.score:.4g}"


def _chance(eta: float) -> str:
    """With digits enough to tell it from 0, ½ and 1."""
    nearest = min(abs(eta - mark) for mark in (0.5, 1.0))
    digits = 4 if nearest < 1e-14 else max(4, 2 - math.floor(math.log10(nearest)))
    return f"{eta:.{digits}g}"
