"""Calibrated or not, and why."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from calib_core._util.arrays import EPS, Array, Mask, weighted_sum
from calib_core._util.values import remembered
from calib_core.engine.branch import out_of_range
from calib_core.engine.infimum import LossCurve
from calib_core.engine.search import boundary
from calib_core.losses.loss import Loss, LossLike, as_loss
from calib_core.losses.slopes import slopes_at_zero
from calib_core.theory.confirmation import witnesses
from calib_core.theory.failures import EVEN_POINTS, NEAREST, departure, failing_ranges, is_false_tie
from calib_core.theory.near_zero import is_smooth_at_zero

Basis = Literal["proved", "numerical", "undecided"]
_SAME_SLOPE = 1e-13
# Curves that may be off by more than this share of the loss's scale are not vouched for.
_MOST_ERROR = 1e-6
# A "yes" is held against H at these shares of the way from the threshold to 0 and to 1.
_SHARES = np.array([0.1, 0.5, 0.97])
# A range of η this narrow is a point, at which floats can place a tie only to the second share of the loss's scale.
_ONE_POINT, _TIE_AT_A_POINT = 1e-9, 1e-12
_TOO_SMALL = "H is so small in places that double precision cannot tell it from 0."


class Counterexample(NamedTuple):
    """At this η, this wrong-sign score does as well as any score.

    Examples
    --------
    >>> import calib_core as cc
    >>> cal = cc.calibrate("perceptron")
    >>> round(cal.gap(cal.verdict.witness.eta), 6)
    0.0
    """

    eta: float
    score: float


@dataclass(frozen=True)
class Verdict:
    """Whether H(η) > 0 at every η but the threshold, and what that answer rests on.

    Attributes
    ----------
    calibrated : bool or None
        None if undecided.
    basis : {"proved", "numerical", "undecided"}
        "proved" rests on a known result, or on convexity shown by the formula's structure.
    reason : str
        The grounds, fit to show to a student.
    witness : Counterexample or None
        An `eta`, and a wrong-sign `score` that does as well as any there. None if `failing` is empty.
    failing : tuple of (float, float)
        The ranges of η where H was found to be 0, in increasing order.
    at_jump : bool
        Whether only the score 0 itself closes the gap.

    Examples
    --------
    >>> import calib_core as cc
    >>> verdict = cc.calibrate("hinge", threshold=0.3).verdict  # the best score changes sign at ½
    >>> verdict.calibrated, verdict.basis, [round(end, 4) for end in verdict.failing[0]]
    (False, 'proved', [0.3, 0.5])
    """

    calibrated: bool | None
    basis: Basis
    reason: str
    witness: Counterexample | None = None
    failing: tuple[tuple[float, float], ...] = ()
    at_jump: bool = False


def judge(loss: Loss, threshold: float, curve: LossCurve) -> Verdict:
    """The verdict at a threshold, with any search done on `curve`: the loss's own, or a draft of it."""
    proof = _by_convexity(loss, threshold) or _by_known_result(loss, threshold)
    # Even a proof must not vouch for curves that may be wrong.
    if doubt := unresolved(loss):
        by_formula = f" By its formula alone it is calibrated: {proof.reason}" if proof and proof.calibrated else ""
        return Verdict(None, "undecided", doubt + by_formula)
    verdict = proof if proof and proof.calibrated else _by_search(loss, threshold, curve, proof)
    if verdict.calibrated and _gap_closes(loss, threshold, curve):
        return Verdict(None, "undecided", _TOO_SMALL)
    if verdict.calibrated is False and not _is_witnessed(loss, threshold, curve, verdict):
        return Verdict(None, "undecided", "H seems to be 0 in places, but no witness of that holds to 300 digits.")
    return verdict


def _gap_closes(loss: Loss, threshold: float, curve: LossCurve) -> bool:
    """Whether the curves show an H of 0 that many digits bear out, against a "yes"."""
    eta = np.append(threshold + _SHARES * (1 - threshold), threshold * (1 - _SHARES))
    eta = eta[: _SHARES.size] if threshold == 0.5 and curve.is_symmetric else eta
    closed = eta[curve.infima(eta, 1 - eta).gap(np.sign(eta - threshold)) == 0] if loss.tree else eta[:0]
    return any(_holds(loss, threshold, curve, _counterexample(curve, threshold, [(at, at)])) for at in closed.tolist())


def _is_witnessed(loss: Loss, threshold: float, curve: LossCurve, verdict: Verdict) -> bool:
    is_a_point = all(high - low < _ONE_POINT for low, high in verdict.failing) and verdict.basis != "proved"
    slack = _TIE_AT_A_POINT * curve.scale if is_a_point else 0.0
    return verdict.witness is not None and _holds(loss, threshold, curve, verdict.witness, slack)


def _holds(loss: Loss, threshold: float, curve: LossCurve, witness: Counterexample, slack: float = 0.0) -> bool:
    (eta, score), sign = witness, 1 if witness.eta > threshold else -1
    referee, rival = witnesses(loss), float(curve.minimizer(eta, 1 - eta, sign))
    return referee is None or referee.wrong_sign_is_best(eta, score, sign, [rival], slack)


def _by_search(loss: Loss, threshold: float, curve: LossCurve, proof: Verdict | None) -> Verdict:
    """A `proof` that the loss is not calibrated still needs the search, for its witness."""
    failing = failing_ranges(loss, curve, threshold)
    if failing and proof is None:
        failing = [span for span in failing if not is_false_tie(loss, curve, threshold, sum(span) / 2)]
        if not failing:
            return Verdict(None, "undecided", _TOO_SMALL)
    if not failing:
        return proof or Verdict(
            True,
            "numerical",
            f"H is positive on a grid of {EVEN_POINTS} values of η, refined to within {NEAREST:g} of the "
            "threshold, and the slopes at t = 0 hide no band where it vanishes.",
        )
    witness = _counterexample(curve, threshold, failing)
    at_jump = all(_closes_at_jump(loss, curve, threshold, span) for span in failing)
    if at_jump:
        reason = (
            "The gap closes only at the jump at t = 0, which C⁻ counts as a wrong score for both labels. "
            "The bound is lost, but this alone shows no failure of consistency."
        )
    else:
        reason = f"At η = {witness.eta:.10g} the wrong-sign score {_score_text(loss, witness)} does as well as any."
    verdict = proof or Verdict(False, "numerical", reason)
    return replace(verdict, witness=witness, failing=tuple(failing), at_jump=at_jump)


def _score_text(loss: Loss, witness: Counterexample) -> str:
    """The witness's score in as few digits as keep its risk. Beside a jump, that can take them all."""
    texts = [f"{witness.score:.{digits}g}" for digits in range(4, 18)]
    scores = np.array([float(text) for text in texts])
    risks = weighted_sum(witness.eta, loss(1, scores), 1 - witness.eta, loss(-1, scores))
    return texts[int(np.argmax(risks <= risks[-1] + _MOST_ERROR * loss.curve.scale))]


@remembered(256)
def unresolved(loss: Loss) -> str | None:
    """Why the engine's curves for this loss cannot be trusted, or None if they can, as for every named loss."""
    curve = loss.curve
    if curve.fault:
        return curve.fault
    if EPS * curve.right.table.magnitude * max(curve.factors) > _MOST_ERROR * curve.scale or _falls_unseen(loss):
        return "The loss varies too little against its size to survive rounding. Subtract a constant from it."
    if curve.rounding > _MOST_ERROR * curve.scale:
        return "The loss's terms cancel so far that rounding decides its values. Write it without the cancellation."
    if curve.doubt > _MOST_ERROR * curve.scale:
        return "Rounding hides the loss at large scores, and no clear trend shows where it is heading."
    if all(loss(side.label, 0.0) == 0 and out_of_range(side, 0.0) for side in loss.sides):
        return "The loss is too small at t = 0 for double precision to show whether it falls there."
    return None


def _falls_unseen(loss: Loss) -> bool:
    """Whether the formula falls from its value at 0, although none of its floats is visibly lower."""
    with np.errstate(invalid="ignore"):
        drops = loss([1, -1], 0.0) - np.array(loss.curve.lowest)
    if not np.max(drops) <= 4 * loss.curve.rounding or (referee := witnesses(loss)) is None:
        return False
    marks = np.concatenate([half.landmarks[:8] for half in loss.curve.halves])
    return referee.falls_from_zero(np.outer(marks, [1, 2]).ravel().tolist())


def _by_convexity(loss: Loss, threshold: float) -> Verdict | None:
    """Theorem 3, for two convex sides at any threshold.

    C(η, ·) is convex, so H(η) > 0 exactly when it slopes down from 0 toward the right sign. For
    that to hold on both sides of γ, each side must be smooth at 0 and the slopes must cancel at γ.
    """
    if not loss.proved_convex:
        return None
    pos, neg = slopes_at_zero(loss).tolist()
    if not all(map(math.isfinite, (*pos, *neg))):
        return None
    classic = threshold == 0.5 and loss.is_margin
    for label, (left, right) in (("L(+1, ·)", pos), ("L(−1, ·)", neg)):
        if not math.isclose(left, right, rel_tol=_SAME_SLOPE):
            digits = 10 if f"{left:.10g}" != f"{right:.10g}" else 15
            return Verdict(
                False,
                "proved",
                f"{'φ' if loss.is_margin else label} is convex with a kink at 0 (slopes {left:.{digits}g} and "
                f"{right:.{digits}g}), so the score 0 stays best on a band of η.",
            )
    if any(
        left != right and not is_smooth_at_zero(side)
        for side, (left, right) in zip(loss.sides, (pos, neg), strict=True)
    ):
        return None  # A kink this faint cannot be told from rounding.
    falls, rises = pos[0], neg[0]
    if classic:
        sign = "< 0" if falls < 0 else "is not negative"
        return Verdict(falls < 0, "proved", f"φ is convex and φ′(0) = {falls:.6g} {sign} (Theorem 3).")
    slopes = f"Both sides are convex, with slopes {falls:.6g} and {rises:.6g} at 0"
    if not falls < 0 < rises:
        return Verdict(False, "proved", f"{slopes}; L(+1, ·) must fall there and L(−1, ·) rise.")
    balance = rises / (rises - falls)
    if _same_threshold(balance, threshold):
        return Verdict(True, "proved", f"{slopes}, which cancel exactly at η = γ (Theorem 3 at a threshold).")
    return Verdict(False, "proved", f"{slopes}, so the best score changes sign at η = {balance:.10g}, not at γ.")


def _by_known_result(loss: Loss, threshold: float) -> Verdict | None:
    if loss.entry is None or not loss.entry.proof:
        return None
    pos, neg = loss.curve.factors
    home = neg / (pos + neg)
    if _same_threshold(home, threshold):
        moved = "" if pos == neg else " The weights move that threshold to γ."
        return Verdict(True, "proved", f"The {loss.entry.name} loss is calibrated at ½: {loss.entry.proof}.{moved}")
    return Verdict(False, "proved", f"Its best score changes sign at η = {home:.10g}, not at γ.")


def _same_threshold(eta: float, threshold: float) -> bool:
    return math.isclose(eta, threshold, rel_tol=10 * _SAME_SLOPE, abs_tol=4 * EPS)


def _counterexample(curve: LossCurve, threshold: float, failing: list[tuple[float, float]]) -> Counterexample:
    low, high = max(failing, key=lambda span: (round(span[1] - span[0], 6), span[0]))
    eta = (low + high) / 2
    score = float(curve.minimizer(eta, 1 - eta, half=np.sign(threshold - eta)))
    return Counterexample(eta, curve.stand_in(eta, 1 - eta, score) if math.isinf(score) else score)


def _closes_at_jump(loss: Loss, curve: LossCurve, threshold: float, span: tuple[float, float]) -> bool:
    """Whether every wrong score other than 0 itself does worse, across a failing range."""
    eta = span[0] + (span[1] - span[0]) * np.array([0.01, 0.5, 0.99])
    table = curve.halves[int(eta[1] < threshold)].table
    w_pos, w_neg = eta[:, None] * curve.factors[0], (1 - eta[:, None]) * curve.factors[1]
    at_zero, beside = weighted_sum(w_pos, table.pos[:2], w_neg, table.neg[:2]).T
    if not (beside > at_zero + 1e-9 * curve.scale).all():
        return False
    others = weighted_sum(w_pos, table.pos[1:], w_neg, table.neg[1:]).min(axis=1)
    return bool((others - curve.infima(eta, 1 - eta).best > 1e-9 * curve.scale).all())


def calibrated_threshold(loss: LossLike) -> float | None:
    """The threshold at which the loss is calibrated. There is at most one.

    Parameters
    ----------
    loss : Loss or str
        A loss, a catalogue name or a formula.

    Returns
    -------
    float or None
        γ, strictly between 0 and 1. None if there is none, or if the verdict there is undecided.

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.calibrated_threshold(cc.Loss.from_sides("3*exp(-t)", "exp(t)"))  # 3η = 1 − η
    0.25
    """
    return _calibrated_threshold(as_loss(loss))


@remembered(64)
def _calibrated_threshold(loss: Loss) -> float | None:
    curve = loss.curve

    def prefers(sign: int, eta: Array) -> Mask:
        return curve.infima(eta, 1 - eta).gap(sign) > 0

    ends = np.array([0.0]), np.array([1.0])
    last_negative = boundary(lambda eta: prefers(-1, eta), *ends, digits=14)[0]
    first_positive = boundary(lambda eta: prefers(1, eta), *ends[::-1], digits=14)[0]
    crossing = float(last_negative + first_positive) / 2
    simple = float(Fraction(crossing).limit_denominator(1000))
    leaving = departure(loss, 1)
    exact = [float(leaving.level_at)] if leaving else []
    candidates = [*([simple] if abs(simple - crossing) < 1e-7 else []), *exact, crossing]
    return next((gamma for gamma in candidates if 0 < gamma < 1 and judge(loss, gamma, curve).calibrated), None)
