"""One side of a loss on one half-line, as a function of the distance u = |t| that is safe at any u."""

import math
from dataclasses import dataclass, replace

import numpy as np

from calib_core.arrays import EPS, Array, Mask, runs
from calib_core.engine.sides import Side
from calib_core.engine.tail import Tail, fit_tail
from calib_core.errors import InputError

# Two points a decade, off the round numbers where kinks sit.
COARSE = 10.0 ** (np.arange(-600, 600) / 2 + 0.0437)
TRUSTED_ERROR = 1e-11


@dataclass(frozen=True)
class Branch:
    """Rounding spoils some formulas below `floor` or past the tail's reach; there the trend is continued.

    Values within `wobble` of the limit are rounding noise on a plateau, and count as the limit.
    """

    side: Side
    direction: float
    floor: float
    tail: Tail
    wobble: float = 0.0

    def __call__(self, u: Array) -> Array:
        tail = self.tail
        bounded = math.isfinite(tail.limit)
        inside = np.minimum(u, tail.reach) if bounded else u
        if self.floor:
            inside = np.where(u > 0, np.maximum(inside, self.floor), 0.0)
        values = self.side(self.direction * inside)
        if self.wobble:
            values = np.where(np.abs(values - tail.limit) <= self.wobble, tail.limit, values)
        beyond = u > tail.reach
        if not beyond.any():
            return values
        rising = np.where(np.isnan(values) | np.isinf(u), np.inf, np.maximum(values, tail.start))
        return np.where(beyond, tail(u) if bounded else rising, values)


def survey(side: Side, direction: float, magnitude: float) -> Branch:
    """Find where the side's values can be trusted, and its limit. Refuse it if it falls without end."""

    def sample(u: Array) -> tuple[Array, Array, Mask]:
        values, error = side(direction * u), side.rounding_error(direction * u)
        with np.errstate(all="ignore"):
            return values, error, (error <= TRUSTED_ERROR * np.maximum(np.abs(values), magnitude)) | (values == np.inf)

    values, error, trusted = sample(COARSE)
    undefined = np.flatnonzero(np.isnan(values))
    if undefined.size and not out_of_range(side, direction * COARSE[undefined[0]]):
        refuse_undefined(side, direction * COARSE[undefined])
    first, last = _main_run(trusted)
    floor, reach = float(COARSE[first]) if first else 0.0, float(COARSE[last])
    if last < COARSE.size - 1:
        # The first of these points lets a callable's side see where it began to move.
        finer = np.append(COARSE[: last + 1], reach * 10 ** (np.arange(1, 24) / 48))
        reach = float(finer[last + np.cumprod(sample(finer)[2][last + 1 :]).sum()])
    run = slice(first, last + 1)
    if plateau := _noisy_plateau(values[run], error[run], magnitude):
        level, wobble = plateau
        return Branch(side, direction, floor, Tail(reach, level, level), wobble)

    tail = fit_tail(lambda u: side(direction * u), reach, 10 * TRUSTED_ERROR * magnitude)
    if tail.limit != tail.start and last == COARSE.size - 1:
        at_infinity = float(side(np.array([direction * np.inf]))[0])
        if (at_infinity - tail.start) * np.sign(tail.limit - tail.start) > 0:
            tail = replace(tail, limit=at_infinity, doubt=0.0)
    if tail.limit == -math.inf and (tail.start == -math.inf or _keeps_falling(values[run])):
        end = "+∞" if direction > 0 else "−∞"
        raise InputError(
            f"The loss is unbounded below: for y = {side.label:+g} it falls without limit as the score goes to "
            f"{end}, so no score is best. Cut it off, as in max(0, …)."
        )
    return Branch(side, direction, floor, tail if tail.limit > -math.inf else Tail(reach, tail.start, tail.start))


def _noisy_plateau(values: Array, error: Array, magnitude: float) -> tuple[float, float] | None:
    """The level at which the last values stay, up to their rounding, and the size of that rounding."""
    if not np.isfinite(values[-3:]).all():
        return None
    slack = error + 2 * EPS * magnitude
    with np.errstate(invalid="ignore"):
        low, high = np.maximum.accumulate((values - slack)[::-1]), np.minimum.accumulate((values + slack)[::-1])
        length = int(np.cumprod(low <= high).sum())
    if length < 4:
        return None
    stay, errors = values[-length:], error[-length:]
    steps = np.diff(stay)
    if errors.max() <= 8 * EPS * magnitude and ((steps <= 0).all() or (steps >= 0).all()):
        return None
    return float(stay[np.argmin(errors[1:]) + 1]), float(4 * slack[-length:].max())


def _keeps_falling(values: Array) -> bool:
    """Three samples of an oscillation can fall by chance; the last decades together do not."""
    return bool(np.all(np.diff(values[-8:]) < 0) or values[-1] < values[:-4].min(initial=np.inf))


def _main_run(trusted: Mask) -> tuple[int, int]:
    """The first and last index of the trusted stretch around u = 1, or failing that of the longest."""
    starts, stops = runs(trusted)
    if not starts.size:
        raise InputError("The loss has no finite, reliable value on one side of 0: it overflows or cancels.")
    # Length alone would favour a run far out, where a formula may have collapsed to a constant.
    middle = (starts <= COARSE.size // 2) & (stops >= COARSE.size // 2)
    best = np.argmax(middle) if middle.any() else np.argmax(stops - starts)
    return int(starts[best]), int(stops[best])


def out_of_range(side: Side, score: float) -> bool:
    """Whether the value at this score suffers from the range of floats, as opposed to the formula's domain."""
    if 0 < abs(score) < 1e-100:
        return False
    try:
        with np.errstate(all="ignore", over="raise", under="raise", divide="raise" if abs(score) > 10 else "ignore"):
            side.raw(np.array([score]))
    except FloatingPointError:
        return True
    return False


def refuse_undefined(side: Side, scores: Array) -> None:
    """Name the roundest of the scores at which the side is undefined."""
    with np.errstate(divide="ignore"):
        score = float(scores[np.argmin(np.abs(np.log(np.abs(scores))))])
    rounded = float(f"{score:.0e}")
    if np.isnan(side(np.array([rounded]))[0]):
        score = rounded
    raise InputError(
        f"The loss is undefined at the margin {side.label * score + 0.0:.6g} (y = {side.label:+g}, "
        f"t = {score + 0.0:.6g}): look for the logarithm, root or fractional power of a negative number, "
        "or 0/0. A loss needs a value at every score."
    )
