"""The numerical search for η at which a wrong-sign score does as well as any."""

from dataclasses import dataclass

import numpy as np

from calib_core.arrays import Array, Mask, runs, weighted_sum
from calib_core.engine.infimum import LossCurve
from calib_core.engine.search import boundary, descend
from calib_core.loss import Loss

EVEN_POINTS = 400
NEAREST = 1e-9
# Within this distance of the threshold, a gap of second order is lost in rounding.
_BLIND = 1e-5
_EXACT_TILT, _MEASURED_TILT = 1e-13, 1e-6


@dataclass(frozen=True)
class Departure:
    """How the two sides change as the score leaves 0 in one direction, scaled to |pos| + |neg| = 1."""

    pos: float
    neg: float
    tolerance: float

    def tilt(self, eta: float) -> float:
        """The slope of the conditional risk: positive where leaving 0 this way costs more."""
        return eta * self.pos + (1 - eta) * self.neg

    @property
    def level_at(self) -> float:
        return self.neg / (self.neg - self.pos) if self.neg != self.pos else np.nan


def departure(loss: Loss, direction: int) -> Departure | None:
    """From exact slopes where the formula gives them, else from secants. None at a jump or on a plateau."""
    factors = np.array(loss.curve.factors)
    slopes = direction * loss.slopes_at_zero[:, int(direction > 0)]
    size = np.abs(slopes).sum()
    if 0 < size < np.inf:
        return Departure(slopes[0] / size, slopes[1] / size, _EXACT_TILT)
    line = loss.curve.halves[direction > 0]
    table = line.table
    with np.errstate(invalid="ignore", over="ignore"):
        moved = np.abs(table.pos - table.pos[0]) + np.abs(table.neg - table.neg[0]) > 1e-8 * table.magnitude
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
    return Departure(pos, neg, _MEASURED_TILT + 0.1 * np.abs(rest).max()) if np.isfinite(pos + neg) else None


def failing_ranges(loss: Loss, curve: LossCurve, threshold: float) -> list[tuple[float, float]]:
    """The ranges of η on which H is 0, in increasing order."""
    if threshold == 0.5 and curve.is_symmetric:
        above = _ranges_on_side(loss, curve, threshold, 1)
        return sorted([*above, *((1 - high, 1 - low) for low, high in above)])
    return sorted(found for sign in (-1, 1) for found in _ranges_on_side(loss, curve, threshold, sign))


def _ranges_on_side(loss: Loss, curve: LossCurve, threshold: float, sign: int) -> list[tuple[float, float]]:
    room = 1 - threshold if sign > 0 else threshold

    def eta_at(distance: Array) -> Array:
        return np.where(distance >= room, float(sign > 0), threshold + sign * distance)

    def advantage(distance: Array) -> Array:
        """How much better the right sign does, beyond what rounding explains."""
        eta = eta_at(distance)
        infima = curve.infima(eta, 1 - eta)
        return sign * (infima.left - infima.right) - infima.noise - 1e-15 * curve.scale

    def fails(distance: Array) -> Mask:
        return advantage(distance) <= 0

    leaving = departure(loss, sign)
    uphill = leaving is not None and leaving.tilt(threshold) > leaving.tolerance
    # A kink at 0 makes H vanish on a band beside the threshold that may be too narrow for any grid.
    band = sign * (leaving.level_at - threshold) if leaving and uphill else np.nan
    special = np.append(sign * (curve.ties - threshold), band / 2)
    distance = np.union1d(
        np.concatenate([np.geomspace(NEAREST, 1e-3, 13) * room, np.linspace(0, room, EVEN_POINTS // 2 + 1)[1:]]),
        special[(special > 0) & (special < room) & ((special > NEAREST) | (special == band / 2))],
    )
    margin = advantage(distance)
    dips = np.flatnonzero((margin[1:-1] > 0) & (margin[1:-1] < np.minimum(margin[:-2], margin[2:]))) + 1
    dips = dips[(margin[dips] < np.maximum(margin[dips - 1], margin[dips + 1]) / 2) & (distance[dips] > _BLIND)]
    around = dips[:16, None] + np.arange(-1, 2)
    distance[dips[:16]], margin[dips[:16]] = descend(
        lambda points, _: advantage(points), distance[around], margin[around], 1e-16 * curve.scale
    )
    starts, stops = runs(margin <= 0)
    if starts.size and starts[0] == 0 and not uphill:
        block = slice(0, stops[0] + 1)
        if _only_rounding(loss, curve, leaving, eta_at(distance[block]), distance[block], sign):
            starts, stops = starts[1:], stops[1:]
    padded = np.concatenate([[0.0], distance, [room]])
    ends = boundary(
        fails, distance[np.append(starts, stops)], padded[np.append(starts, stops + 2)], 2 if curve.is_draft else 6
    )
    near, far = np.where(starts == 0, 0.0, ends[: starts.size]), ends[starts.size :]
    if leaving and uphill and leaving.tolerance == _EXACT_TILT:
        far = np.where(np.abs(far - band) < (1e-4 if curve.is_draft else 1e-6), band, far)
    return [(min(a, b), max(a, b)) for a, b in zip(eta_at(near).tolist(), eta_at(far).tolist(), strict=True)]


def _only_rounding(
    loss: Loss, curve: LossCurve, leaving: Departure | None, eta: Array, distance: Array, sign: int
) -> bool:
    """Whether a gap that seems to vanish beside the threshold is in truth positive but tiny."""
    infima = curve.infima(eta, 1 - eta)
    slack = infima.noise + 1e-15 * curve.scale
    if (sign * (infima.left - infima.right) < -slack).any():
        return False
    at_zero = weighted_sum(eta, loss(1, 0.0), 1 - eta, loss(-1, 0.0))
    zero_is_best_wrong = bool((at_zero - infima.wrong(sign) <= 2 * slack).all())
    downhill = leaving is not None and leaving.tilt(float(sign > 0)) < -leaving.tolerance
    return (downhill and zero_is_best_wrong) or bool(distance[-1] < _BLIND)
