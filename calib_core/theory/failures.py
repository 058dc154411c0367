"""The numerical search for η at which a wrong-sign score does as well as any."""

import math
from dataclasses import dataclass

import numpy as np

from calib_core._util.arrays import Array, Mask, runs, weighted_sum
from calib_core.engine.branch import NEGLIGIBLE
from calib_core.engine.infimum import LossCurve
from calib_core.engine.search import boundary, descend
from calib_core.formula.numerics.many_digits import real
from calib_core.losses.loss import Loss
from calib_core.losses.slopes import slopes_at_zero
from calib_core.theory.near_zero import LENGTHS, change_from_zero, exact_risk

EVEN_POINTS = 400
NEAREST = 1e-9
# Risks that agree to this share are equal, given the digits of `exact_risk`.
_SAME_RISK = 1e-300
# How far a `Departure`'s slope may be off: if it comes from the formula, and at least if it comes from secants.
_EXACT_SLOPE_ERROR, _MEASURED_SLOPE_ERROR = 1e-13, 1e-6
# Shares of the loss's scale: an advantage that rounding can always explain, and how finely a dip in it is searched.
_LEAST_ADVANTAGE, _DIP_RESOLUTION = 1e-15, 1e-16
# Up to this share of the way from the threshold to 0 or 1, this many more η are spaced geometrically.
_CROWDED_WITHIN, _CROWDED_POINTS = 1e-3, 13
_MOST_DIPS = 16
# The digits to which a range's end is found, as a share of the space between two samples.
_END_DIGITS, _DRAFT_END_DIGITS = 6, 2
# An end this near the one that exact slopes give is taken to be that one.
_SAME_END, _DRAFT_SAME_END = 1e-6, 1e-4
_ALWAYS_BLIND_WITHIN = 1e-5


@dataclass(frozen=True)
class Departure:
    """How the two sides change as the score leaves 0 in one direction, scaled to |pos| + |neg| = 1.

    With `faint`, only the series shows the change: it is lost in the loss's values.
    """

    pos: float
    neg: float
    tolerance: float
    faint: bool = False

    def risk_slope(self, eta: float) -> float:
        """The slope of the conditional risk: positive where leaving 0 this way costs more."""
        return eta * self.pos + (1 - eta) * self.neg

    @property
    def level_at(self) -> float:
        """The η at which `risk_slope` is 0, or NaN if the slope is the same at every η."""
        return self.neg / (self.neg - self.pos) if self.neg != self.pos else np.nan


def departure(loss: Loss, direction: int) -> Departure | None:
    """From the formula's slopes or series where it gives them, else from secants. None at a jump or on a plateau."""
    slopes = direction * slopes_at_zero(loss)[:, int(direction > 0)]
    size = np.abs(slopes).sum()
    if 0 < size < np.inf:
        return Departure(slopes[0] / size, slopes[1] / size, _EXACT_SLOPE_ERROR)
    return _by_series(loss, direction) or _by_secants(loss, direction)


def _by_series(loss: Loss, direction: int) -> Departure | None:
    """The first terms decide where the slopes are 0, infinite, or too faint for floats."""
    pos, neg = (change_from_zero(loss, weights, direction, LENGTHS[0]) for weights in ((1.0, 0.0), (0.0, 1.0)))
    if pos is None or neg is None:
        return None
    power = min(pos.lowest_power, neg.lowest_power)
    if power >= min(pos.unknown, neg.unknown):
        return None
    firsts = [dict(side.terms).get(power, 0) for side in (pos, neg)]
    size = sum(map(abs, firsts))
    faint = size * real(loss.curve.score_scale) ** power < NEGLIGIBLE * loss.curve.scale
    return Departure(float(firsts[0] / size), float(firsts[1] / size), _EXACT_SLOPE_ERROR, bool(faint))


def _by_secants(loss: Loss, direction: int) -> Departure | None:
    factors, line = np.array(loss.curve.factors), loss.curve.halves[direction > 0]
    table = line.table
    # Over a change of this size, rounding and curvature spoil a secant about equally.
    rounding = loss.curve.rounding / factors.max()
    change = math.sqrt(rounding) * math.sqrt(loss.curve.scale / factors.max())
    with np.errstate(invalid="ignore", over="ignore"):
        moved = np.abs(table.pos - table.pos[0]) + np.abs(table.neg - table.neg[0]) > change
    first = int(np.argmax(moved))
    if first <= 1 or not np.isfinite(table.u[first]):
        return None
    u = table.u[first] * np.array([1.0, 10.0, 100.0])
    changes = factors[:, None] * np.array([line.pos(u) - table.pos[0], line.neg(u) - table.neg[0]])
    with np.errstate(all="ignore"):
        shares = changes / np.abs(changes).sum(axis=0)
        # A term of higher order fades geometrically as u shrinks; sum what is left of it.
        near, far = shares[:, 0] - shares[:, 1], shares[:, 1] - shares[:, 2]
        ratio = near / far
        rest = np.where((ratio > 0) & (ratio < 0.9), near * ratio / (1 - ratio), 0.0)
    pos, neg = shares[:, 0] + rest
    tolerance = max(_MEASURED_SLOPE_ERROR, 50 * rounding / change) + 0.1 * np.abs(rest).max()
    return Departure(pos, neg, tolerance) if np.isfinite(pos + neg) else None


def failing_ranges(loss: Loss, curve: LossCurve, threshold: float) -> list[tuple[float, float]]:
    """The ranges of η on which H is 0, in increasing order."""
    if threshold == 0.5 and curve.is_symmetric:
        above = _ranges_on_side(loss, curve, threshold, 1)
        return sorted([*above, *((1 - high, 1 - low) for low, high in above)])
    return sorted(found for sign in (-1, 1) for found in _ranges_on_side(loss, curve, threshold, sign))


def _ranges_on_side(loss: Loss, curve: LossCurve, threshold: float, sign: int) -> list[tuple[float, float]]:
    """The ranges of η on which H is 0, above the threshold for a `sign` of +1 and below it for −1.

    The search is in the distance |η − γ|. It samples the advantage of the right sign, which unlike H goes on falling
    below 0, so that a dip toward a failure can be followed. Beside the threshold every H is tiny, and there the slopes
    at t = 0 tell a true 0 from rounding.
    """
    room = 1 - threshold if sign > 0 else threshold

    def eta_at(distance: Array) -> Array:
        return np.where(distance >= room, float(sign > 0), threshold + sign * distance)

    def advantage(distance: Array) -> Array:
        """How much better the right sign does, beyond what rounding explains."""
        eta = eta_at(distance)
        infima = curve.infima(eta, 1 - eta)
        return sign * (infima.left - infima.right) - infima.noise - _LEAST_ADVANTAGE * curve.scale

    def fails(distance: Array) -> Mask:
        return advantage(distance) <= 0

    leaving = departure(loss, sign)
    uphill = leaving is not None and leaving.risk_slope(threshold) > leaving.tolerance
    # A kink at 0 makes H vanish on a band beside the threshold that may be too narrow for any grid.
    band = sign * (leaving.level_at - threshold) if leaving and uphill else np.nan
    # H has its kinks where basins tie, so it may touch 0 there and nowhere nearby.
    special = np.append(sign * (curve.ties - threshold), band / 2)
    crowded = np.geomspace(NEAREST, _CROWDED_WITHIN, _CROWDED_POINTS) * room
    distance = np.union1d(
        np.concatenate([crowded, np.linspace(0, room, EVEN_POINTS // 2 + 1)[1:]]),
        special[(special > 0) & (special < room) & ((special > NEAREST) | (special == band / 2))],
    )
    margin = advantage(distance)

    # A failure may also lie between two samples. Dips that are shallow, or within rounding, are not worth a search.
    dips = np.flatnonzero((margin[1:-1] > 0) & (margin[1:-1] < np.minimum(margin[:-2], margin[2:]))) + 1
    dips = dips[(margin[dips] < np.maximum(margin[dips - 1], margin[dips + 1]) / 2) & (distance[dips] > _blind(curve))]
    dips = dips[:_MOST_DIPS]
    around = dips[:, None] + np.arange(-1, 2)
    distance[dips], margin[dips] = descend(
        lambda points, _: advantage(points), distance[around], margin[around], _DIP_RESOLUTION * curve.scale
    )

    starts, stops = runs(margin <= 0)
    # A run that starts at the threshold may be a positive H lost in rounding, unless leaving 0 is known to cost more.
    if starts.size and starts[0] == 0 and not uphill:
        block = slice(0, stops[0] + 1)
        if _only_rounding(loss, curve, leaving, eta_at(distance[block]), distance[block], sign):
            starts, stops = starts[1:], stops[1:]

    # Each end lies between a failing sample and its outer neighbour. The padding shifts the indices by one.
    padded = np.concatenate([[0.0], distance, [room]])
    digits = _DRAFT_END_DIGITS if curve.is_draft else _END_DIGITS
    ends = boundary(fails, distance[np.append(starts, stops)], padded[np.append(starts, stops + 2)], digits)
    near, far = np.where(starts == 0, 0.0, ends[: starts.size]), ends[starts.size :]
    # H leaves 0 so slowly at the end of a kink's band that the search overshoots. Exact slopes give the true end.
    if leaving and uphill and leaving.tolerance == _EXACT_SLOPE_ERROR:
        far = np.where(np.abs(far - band) < (_DRAFT_SAME_END if curve.is_draft else _SAME_END), band, far)
    return [(min(a, b), max(a, b)) for a, b in zip(eta_at(near).tolist(), eta_at(far).tolist(), strict=True)]


def _blind(curve: LossCurve) -> float:
    """Within this distance of the threshold, a gap of second order is lost in rounding."""
    return max(_ALWAYS_BLIND_WITHIN, 4 * math.sqrt(curve.rounding / curve.scale))


def _only_rounding(
    loss: Loss, curve: LossCurve, leaving: Departure | None, eta: Array, distance: Array, sign: int
) -> bool:
    """Whether a gap that seems to vanish beside the threshold is in truth positive but tiny."""
    infima = curve.infima(eta, 1 - eta)
    slack = infima.noise + _LEAST_ADVANTAGE * curve.scale
    if (sign * (infima.left - infima.right) < -slack).any():
        return False
    at_zero = weighted_sum(eta, loss(1, 0.0), 1 - eta, loss(-1, 0.0))
    zero_is_best_wrong = bool((at_zero - infima.wrong(sign) <= 2 * slack).all())
    downhill = leaving is not None and not leaving.faint and leaving.risk_slope(float(sign > 0)) < -leaving.tolerance
    return (downhill and zero_is_best_wrong) or bool(distance[-1] < _blind(curve))


def is_false_tie(loss: Loss, curve: LossCurve, threshold: float, eta: float) -> bool:
    """Whether the wrong sign only seems to do as well at this η, while the formula shows that the right one is better.

    The scores that tie for best are valued again with many more digits. Each is tried with both signs, so that the
    way in which a search happened to end favours neither. A callable has no more digits, so its tie is doubted if H is
    still hardly above rounding further out.
    """
    sign = 1 if eta > threshold else -1
    leaving = departure(loss, sign)
    infima = curve.infima(eta, 1 - eta)
    slack = float(infima.noise) + _LEAST_ADVANTAGE * curve.scale
    if sign * (infima.left - infima.right) < -slack:
        return False
    distances = {0.0}
    for half in curve.halves:
        table, weights = half.table, np.multiply([[eta], [1 - eta]], np.array(curve.factors)[:, None])
        tied = table.u[:-1][table.risk(weights[0], weights[1], np.arange(table.u.size - 1)) <= infima.best + slack]
        distances |= set(tied[np.linspace(0, tied.size - 1, 4).astype(int)].tolist() if tied.size else ())
    distances |= set(np.abs([curve.minimizer(eta, 1 - eta, half) for half in (-1, 1)]).tolist()) - {math.inf}
    right, wrong = ([exact_risk(loss, eta, way * u) for u in sorted(distances)] for way in (sign, -sign))
    if None in (*right, *wrong):
        further = min(max(threshold + 4 * (eta - threshold), 0.0), 1.0)
        uphill = leaving is not None and leaving.risk_slope(eta) > leaving.tolerance
        return not uphill and bool(0 < curve.infima(further, 1 - further).gap(sign) < 100 * slack)
    best_right, best_wrong = (min(risk for risk in risks if risk is not None) for risks in (right, wrong))
    if abs(best_right - best_wrong) > 4 * slack:  # The scores are floats, and one of them has missed an edge.
        return False
    downhill = leaving is not None and leaving.risk_slope(eta) < -leaving.tolerance
    return bool(best_right < best_wrong - _SAME_RISK * abs(best_wrong) or (downhill and wrong[0] == best_wrong))
