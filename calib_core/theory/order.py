"""The power law that H follows beside the threshold: from the formula where it has one, and otherwise measured."""

import math
from typing import Literal, NamedTuple

import numpy as np

from calib_core._util.values import remembered
from calib_core.formula.numerics.many_digits import Real
from calib_core.formula.proofs.series import PowerSeries
from calib_core.losses.loss import Loss
from calib_core.theory.near_zero import LENGTHS, change_from_zero, exact_risk

# A gap this many times its rounding error gives a slope with about five digits.
_CLEAR = 1e5
# A measured slope has settled if the changes still to come add up to less than this.
_SETTLED = 0.02


class PowerLaw(NamedTuple):
    """H ≈ constant·ε^order as ε → 0. The constant is NaN where it is not known.

    For the logistic loss this is `PowerLaw(2, 0.5, "formula")`.
    """

    order: float
    constant: float
    basis: Literal["formula", "measured"]


def nu_law(loss: Loss, threshold: float) -> PowerLaw | None:
    """The law of ν, the smaller of the two gaps, for a loss that is calibrated at this threshold."""
    above = gap_law(loss, threshold, 1)
    below = above if threshold == 0.5 and loss.curve.is_symmetric else gap_law(loss, threshold, -1)
    if above is None or below is None:
        return None
    return min(above, below, key=lambda law: (-law.order, np.nan_to_num(law.constant)))


@remembered(256)
def gap_law(loss: Loss, threshold: float, sign: int) -> PowerLaw | None:
    """The law of H at η = γ + sign·ε/2, or None if the formula gives none and no measured slope has settled."""
    return _from_formula(loss, threshold, sign) or _measured(loss, threshold, sign)


def _from_formula(loss: Loss, threshold: float, sign: int) -> PowerLaw | None:
    """Moving the score from 0 by h costs G(h) at the threshold, and gains ε·D(h) beside it.

    If 0 is the only best score at the threshold, the best h goes to 0 with ε, and the first terms of G and D decide.
    If G is flat, some h of fixed size gains in proportion to ε.
    """
    for length in LENGTHS:
        costs, gains = (
            [change_from_zero(loss, weights, direction, length) for direction in (sign, -sign)]
            for weights in ((threshold, 1 - threshold), (-sign / 2, sign / 2))
        )
        (right_cost, wrong_cost), (right_gain, wrong_gain) = costs, gains
        if right_cost is None or wrong_cost is None or right_gain is None or wrong_gain is None:
            return None
        if right_cost == PowerSeries(()) and right_gain.terms and right_gain.terms[0][1] > 0:
            return PowerLaw(1.0, math.nan, "formula") if _zero_is_best(loss, threshold, alone=False) else None
        if right_cost.terms and wrong_cost.terms and right_gain.terms:
            break
    else:
        return None
    if min(right_cost.terms[0][1], wrong_cost.terms[0][1]) < 0 or not _zero_is_best(loss, threshold, alone=True):
        return None
    order, constant = _best_move(right_cost, right_gain)
    wrong_order, wrong_constant = _best_move(wrong_cost, wrong_gain)
    if wrong_order == order:
        constant -= wrong_constant
    return PowerLaw(order, float(constant), "formula") if order <= wrong_order and constant > 0 else None


def _best_move(cost: PowerSeries, gain: PowerSeries) -> tuple[float, Real]:
    """The greatest ε·k·h^q − c·h^p over h, as the order and the constant of a power of ε."""
    (p, c), (q, k) = cost.terms[0], gain.terms[0] if gain.terms else (math.inf, 0)
    if k <= 0 or q >= p:
        return math.inf, 0
    return round(p / (p - q), 10), (1 - q / p) * k * (q * k / (p * c)) ** (q / (p - q))


def _zero_is_best(loss: Loss, threshold: float, alone: bool) -> bool:
    """Whether no score beats 0 at the threshold; with `alone`, whether none ties with it either."""
    if loss.proved_convex:
        return True
    curve = loss.curve
    weights, slack = np.multiply([threshold, 1 - threshold], curve.factors), 16 * curve.rounding
    for direction, half in zip((-1, 1), curve.halves, strict=True):
        risks = half.table.risk(weights[:1], weights[1:], np.arange(half.table.u.size))
        if (risks < risks[0] - slack).any():
            return False
        tied = np.flatnonzero(risks <= risks[0] + slack)
        if not alone or tied.size == 1:
            continue
        # Rounding leaves a stretch around 0 level. Another tie, further out or at ∞, is a second best score.
        last = tied[-1]
        if last == risks.size - 1 or (risks[:last] > risks[0] + 4 * slack).any():
            return False
        at_zero, *beside = (
            exact_risk(loss, threshold, float(f"{direction * share * half.table.u[last]:.3g}")) for share in (0, 0.3, 1)
        )
        if at_zero is None or any(risk is None or risk <= at_zero for risk in beside):
            return False
    return True


def _measured(loss: Loss, threshold: float, sign: int) -> PowerLaw | None:
    """The slope of H on log-log axes, as near the threshold as rounding allows, if it has stopped changing there.

    A slope that drifts ever faster is on its way to another order: softplus(20·(1 − a))/20 looks linear at first.
    """
    eta = threshold + sign * min(threshold, 1 - threshold) * 0.5 ** np.arange(36.0, -1, -1)
    infima = loss.curve.infima(eta, 1 - eta)
    eps, gap, noise = 2 * np.abs(eta - threshold), infima.gap(sign), np.maximum(infima.noise, loss.curve.rounding)
    first = int(np.flatnonzero(np.append(True, gap <= _CLEAR * noise))[-1])
    stride = min(3, (eps.size - first) // 4)
    if stride == 0:
        return None
    rows = first + stride * np.arange(4)
    slopes = np.diff(np.log(gap[rows])) / np.diff(np.log(eps[rows]))
    last_change, change_before = -np.diff(slopes)
    to_come = 0.0
    if abs(last_change) > 2 / _CLEAR / stride:
        ratio = last_change / change_before if change_before else math.inf
        to_come = last_change * ratio / (1 - ratio) if abs(ratio) < 0.9 else math.inf
    return PowerLaw(round(float(slopes[0] + to_come), 2), math.nan, "measured") if abs(to_come) < _SETTLED else None
