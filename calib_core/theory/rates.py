"""Rates of convergence."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Values, finite, number, unwrap
from calib_core.theory.regret import RegretBound

_SPLITS = np.geomspace(1e-9, 1, 901)


def measured_slope(curve: Callable[[Array], Array], low: float, high: float) -> float:
    """The slope on log-log axes between two points, or NaN where the curve is 0."""
    first, last = curve(np.array([low, high]))
    return math.log(last / first) / math.log(high / low) if min(first, last) > 0 else math.nan


def low_noise_bound(bound: RegretBound, r: ArrayLike, beta: float, k: float = 1.0) -> Values:
    """The most regret at surrogate regret r, if P(0 < |stake| ≤ u) ≤ k·u^β for all u.

    It is the least of k·u^(1+β) + r·u/ψ(u) over a grid of u, each a valid bound, and of the plain bound. An argument
    out of range raises `InputError`.

    Parameters
    ----------
    bound : Calibration or CostBound
    r : array_like
        Surrogate regrets, finite and at least 0.
    beta : float
        β, from 0 to 100.
    k : float, default 1
        Finite and at least 0.

    Returns
    -------
    float or ndarray
        Of the shape of `r`.

    Examples
    --------
    >>> import calib_core as cc
    >>> cal = cc.calibrate("squared")  # u² + r/u is least at u = 0.01, and the plain bound is √r
    >>> round(cc.low_noise_bound(cal, 2e-6, beta=1), 6), round(cal.regret_bound(2e-6), 6)
    (0.0003, 0.001414)
    """
    levels = finite(r, "The surrogate regret", low=0.0)
    beta, k = number(beta, "The exponent β", 0.0, 100.0), number(k, "The constant K", low=0.0)
    u = bound.max_eps * _SPLITS
    psi = bound.psi(u)
    u, psi = u[psi > 0], psi[psi > 0]
    split = (k * u ** (1 + beta) + levels[..., None] * (u / psi)).min(axis=-1, initial=np.inf)
    return unwrap(np.minimum(split, bound.regret_bound(levels)))


def low_noise_exponent(order: float, beta: float) -> float:
    """With ψ of order ε^s, the regret is O(r^this)."""
    return (1 + beta) / (order + beta)
