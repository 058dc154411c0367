"""What every learner checks and derives from its training rows."""

import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Index, finite, normalised_mass, number
from calib_core._util.errors import InputError

# Squares and sums of larger numbers overflow.
LARGEST = 1e100


@dataclass(frozen=True, eq=False)
class RowCosts:
    """The rows that cost something, the positive ones first, and each one's |z − γ| times its share of the weight."""

    rows: Index
    cost: Array
    positives: int

    @classmethod
    def of(cls, z: ArrayLike, gamma: float, weight: ArrayLike | None, size: int) -> "RowCosts":
        outcome = one_per_row(finite(z, "An outcome", -LARGEST, LARGEST), "outcome", size)
        if not size:
            raise InputError("There are no rows to learn from.")
        gain = (outcome - number(gamma, "The cost γ", -LARGEST, LARGEST)) * row_shares(weight, size)
        positive, negative = np.flatnonzero(gain > 0), np.flatnonzero(gain < 0)
        rows = np.concatenate([positive, negative])
        return cls(rows, np.abs(gain[rows]), positive.size)

    @property
    def blocks(self) -> tuple[slice, slice]:
        """Where the labels are +1 and −1."""
        return slice(0, self.positives), slice(self.positives, None)


def row_shares(weight: ArrayLike | None, size: int) -> Array:
    if weight is None:
        return np.full(size, 1 / size)
    weights = one_per_row(finite(weight, "A row weight", low=0.0), "weight", size)
    if not weights.any():
        raise InputError("At least one row weight must be positive.")
    return normalised_mass(weights, size)


def feature_matrix(x: ArrayLike, columns: int | None = None) -> Array:
    """`x` as finite numbers, a row for each example. An array of floats is not copied."""
    try:
        matrix = np.asarray(x, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("The features must be numbers.") from None
    if matrix.ndim != 2:
        raise InputError("The features must be a table, with a row for each example and a column for each feature.")
    if columns is not None and matrix.shape[1] != columns:
        raise InputError(f"The model was fitted to {columns} features, not {matrix.shape[1]}.")
    if not -LARGEST <= matrix.min(initial=0.0) <= matrix.max(initial=0.0) <= LARGEST:
        raise InputError(f"The features must be numbers within ±{LARGEST:g}, with none missing.")
    return matrix


def dot(a: Array, b: Array) -> float:
    """Not `a @ b`: BLAS hands long vectors to its threads, and on a busy machine waits milliseconds for them."""
    return float(np.einsum("i,i", a, b))


def expired(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() >= deadline


def one_per_row(values: Array, name: str, size: int) -> Array:
    if values.shape != (size,):
        raise InputError(f"There must be one {name} for each of the {size:,} rows, not the shape {values.shape}.")
    return values
