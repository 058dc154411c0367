"""The biconjugate of sampled values, and its inverse."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Index, checked, finite
from calib_core._util.errors import InputError
from calib_core._util.special import isotonic_regression


def lower_vertices(x: Array, y: Array) -> Index:
    """Indices of the lower convex hull's vertices, for strictly increasing x.

    The hull's slopes are the isotonic regression of the points' slopes. Unlike Qhull, this is
    untroubled by collinear points.
    """
    if x.size < 3:
        return np.arange(x.size)
    widths = np.diff(x)
    return np.asarray(isotonic_regression(np.diff(y) / widths, weights=widths).blocks, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Hull:
    """A convex, piecewise linear function, by its vertices."""

    x: Array
    y: Array

    @classmethod
    def of(cls, x: Array, y: Array) -> "Hull":
        """The lower hull of points in any order. Of several at one x, the lowest counts."""
        order = np.lexsort((y, x))
        x, y = x[order], y[order]
        distinct = np.concatenate([[True], np.diff(x) > 0])
        x, y = x[distinct], y[distinct]
        vertices = lower_vertices(x, y)
        return cls(x[vertices], y[vertices])

    def __call__(self, x: ArrayLike) -> Array:
        return np.asarray(np.interp(np.asarray(x, dtype=np.float64), self.x, self.y))

    def inverse(self, level: Array) -> Array:
        """The largest x with hull(x) ≤ level, for a hull that does not decrease."""
        start = max(int(np.searchsorted(self.y, self.y[0], side="right")) - 1, 0)
        return np.asarray(np.interp(level, self.y[start:], self.x[start:]))


def biconjugate(x: ArrayLike, y: ArrayLike) -> Array:
    """The values at x of the largest convex function below the points (x, y).

    Parameters
    ----------
    x : array_like of shape (n,)
        Finite, in any order, with n ≥ 1. Of several points at one x, the lowest counts.
    y : array_like of shape (n,)
        A y of +∞ binds nothing. A NaN, a −∞, or no finite value at all raises `InputError`.

    Returns
    -------
    ndarray of shape (n,)
        In the order of `x`. It is +∞ outside the span of the points with a finite y.

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.biconjugate([0, 1, 2], [0, 5, 2]).tolist()
    [0.0, 1.0, 2.0]
    """
    xs, ys = finite(x, "x"), checked(y, "y")
    if xs.ndim != 1 or xs.shape != ys.shape or not xs.size:
        raise InputError("x and y must be lists of the same length, with at least one point.")
    binding = np.isfinite(ys)
    if (ys == -np.inf).any() or not binding.any():
        raise InputError("y needs at least one finite value, and none of −∞.")
    hull = Hull.of(xs[binding], ys[binding])
    return np.where((xs < hull.x[0]) | (xs > hull.x[-1]), np.inf, hull(xs))
