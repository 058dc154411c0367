"""One side of a loss on one half-line, as a function of the distance u = |t| that is safe at any u."""

import math
from dataclasses import dataclass

import numpy as np

from calib_core.arrays import Array
from calib_core.engine.sides import Side
from calib_core.errors import InputError

# Two points a decade, off the round numbers where kinks sit.
COARSE = 10.0 ** (np.arange(-600, 600) / 2 + 0.0437)
TRUSTED_ERROR = 1e-11


@dataclass(frozen=True)
class Branch:
    """Rounding spoils some formulas outside [floor, reach]. There the trend at the edge is continued."""

    side: Side
    direction: float
    floor: float = 0.0
    reach: float = math.inf
    at_reach: float = math.nan
    limit: float = math.nan
    decay: float = 0.0

    def __call__(self, u: Array) -> Array:
        inside = np.minimum(u, self.reach) if math.isfinite(self.limit) else u
        if self.floor:
            inside = np.where(u > 0, np.maximum(inside, self.floor), 0.0)
        values = self.side(self.direction * inside)
        beyond = u > self.reach
        if not beyond.any():
            return values
        if math.isfinite(self.limit):
            with np.errstate(all="ignore"):
                tail = self.limit + (self.at_reach - self.limit) * (self.reach / u) ** self.decay
        else:
            tail = np.where(np.isnan(values) | np.isinf(u), np.inf, np.maximum(values, self.at_reach))
        return np.where(beyond, tail, values)


def survey(side: Side, direction: float, magnitude: float) -> Branch:
    """Find where the side's values can be trusted, and its limit. Refuse it if it falls without end."""
    scores = direction * COARSE
    values = side(scores)
    with np.errstate(all="ignore"):
        trusted = side.rounding_error(scores) <= TRUSTED_ERROR * np.maximum(np.abs(values), magnitude)
    undefined = np.flatnonzero(np.isnan(values))
    if undefined.size and not _overflows(side, scores[undefined[0]]):
        refuse_undefined(side, scores[undefined])
    first, last = _longest_run(trusted | (values == np.inf))
    floor = float(COARSE[first]) if first else 0.0
    reach = float(COARSE[last])
    with np.errstate(all="ignore"):
        far, near, at_reach, at_infinity = side(direction * np.array([reach / 4, reach / 2, reach, np.inf]))
        step, ratio = at_reach - near, (at_reach - near) / (near - far)
    limit, decay = float(at_reach), 1.0
    if at_reach == -np.inf:
        limit = -math.inf
    elif abs(step) > 10 * TRUSTED_ERROR * max(magnitude, abs(at_reach)) and ratio > 0:
        if last == COARSE.size - 1 and (at_infinity - at_reach) * np.sign(step) > 0:
            limit, decay = float(at_infinity), 1e-3
        elif ratio < 0.98:  # Steps that shrink by a fixed ratio sum as a geometric series.
            limit, decay = float(at_reach + step * ratio / (1 - ratio)), -math.log2(ratio)
        elif step > 0 or _keeps_falling(values[: last + 1]):
            limit = math.copysign(math.inf, step)
    if limit == -math.inf:
        end = "+∞" if direction > 0 else "−∞"
        raise InputError(
            f"The loss is unbounded below: it falls without limit as the score goes to {end}, "
            "so no score is best. Cut it off, as in max(0, …)."
        )
    return Branch(side, direction, floor, reach, float(at_reach), limit, decay)


def _keeps_falling(values: Array) -> bool:
    """Three samples of an oscillation can fall by chance; the last decades together do not."""
    return bool(np.all(np.diff(values[-8:]) < 0) or values[-1] < values[:-4].min(initial=np.inf))


def _longest_run(flags: Array) -> tuple[int, int]:
    edges = np.flatnonzero(np.diff(np.concatenate([[0], flags.astype(int), [0]])))
    if not edges.size:
        raise InputError("The loss has no finite, reliable value on one side of 0: it overflows or cancels.")
    starts, stops = edges[::2], edges[1::2]
    # The run around u = 1 wins over a longer one far out, where a formula may have collapsed to a constant.
    middle = (starts <= COARSE.size // 2) & (stops > COARSE.size // 2)
    best = np.argmax(middle) if middle.any() else np.argmax(stops - starts)
    return int(starts[best]), int(stops[best]) - 1


def _overflows(side: Side, score: float) -> bool:
    """Whether a NaN at this score comes from the range of floats, not from the formula's domain."""
    if abs(score) < 1e-100:
        return False
    try:
        with np.errstate(all="ignore", over="raise", under="raise"):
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
        f"The loss is undefined at the score {score + 0.0:.6g}: look for the logarithm, root or fractional "
        "power of a negative number, or 0/0. A loss needs a value at every score."
    )
