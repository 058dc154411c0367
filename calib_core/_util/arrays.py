"""Array types, the checks that turn a caller's numbers into arrays, and operations that several layers share."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calib_core._util.errors import InputError

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Index: TypeAlias = NDArray[np.intp]
# A float for a scalar argument, else an array of the argument's shape.
Values: TypeAlias = Any

EPS = float(np.finfo(np.float64).eps)


def checked(values: ArrayLike, name: str, low: float = -math.inf, high: float = math.inf) -> Array:
    """`values` as an array within [low, high]. An excess of rounding size is clipped, not refused."""
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a number.") from None
    if np.isnan(array).any():
        raise InputError(f"{name} must be a number, not NaN.")
    slack = 8 * EPS * min(high - low, 1.0) if math.isfinite(high - low) else 0.0
    outside = (array < low - slack) | (array > high + slack * max(1.0, abs(high)))
    if outside.any():
        wanted = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise InputError(f"{name} must be {wanted}, not {array[outside].flat[0]:.10g}.")
    return np.asarray(np.clip(array, low, high))


def finite(values: ArrayLike, name: str, low: float = -math.inf, high: float = math.inf) -> Array:
    array = checked(values, name, low, high)
    if np.isinf(array).any():
        raise InputError(f"{name} must be finite.")
    return array


def read_only(values: ArrayLike) -> Array:
    """A copy that cannot be changed, as befits a part of something that is hashed."""
    array = np.array(values, dtype=np.float64)
    array.setflags(write=False)
    return array


def number(value: ArrayLike, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """One finite number within [low, high]."""
    array = finite(value, name, low, high)
    if array.ndim:
        raise InputError(f"{name} must be a single number.")
    return float(array)


def count(value: ArrayLike, name: str, low: int, high: int) -> int:
    """One whole number within [low, high]."""
    whole = number(value, name)
    if not (whole.is_integer() and low <= whole <= high):
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {whole:.12g}.")
    return int(whole)


def normalised_mass(mass: ArrayLike | None, size: int) -> Array:
    """Probabilities of `size` points: equal ones, or the given masses over their sum."""
    weights = np.ones(size) if mass is None else np.atleast_1d(finite(mass, "A mass", low=0.0))
    if weights.shape != (size,):
        raise InputError(f"There must be one mass for each of the {size} points, not {weights.size}.")
    if not weights.any():
        raise InputError("At least one mass must be positive.")
    weights = weights / weights.max()
    return np.asarray(weights / weights.sum())


def unwrap(array: ArrayLike) -> Values:
    result = np.asarray(array, dtype=np.float64)
    return float(result) if result.ndim == 0 else result


def runs(mask: Mask) -> tuple[Index, Index]:
    """The first and the last index of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2] - 1


def weighted_sum(w_pos: ArrayLike, pos: ArrayLike, w_neg: ArrayLike, neg: ArrayLike) -> Array:
    """w₊·pos + w₋·neg, where 0·∞ = 0."""
    with np.errstate(all="ignore"):
        total = np.multiply(w_pos, pos) + np.multiply(w_neg, neg)
        if np.isnan(total).any():
            total = np.where(np.equal(w_pos, 0), 0.0, np.multiply(w_pos, pos))
            total = total + np.where(np.equal(w_neg, 0), 0.0, np.multiply(w_neg, neg))
    return np.asarray(total, dtype=np.float64)
