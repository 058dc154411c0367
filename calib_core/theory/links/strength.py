"""The strong properness of a loss: the infimum of its weight function."""

import math
from collections.abc import Callable

import numpy as np

from calib_core._util.arrays import Array, weighted_sum
from calib_core.engine.search import descend
from calib_core.losses.loss import Loss

_INNER = np.arange(1, 100) / 100
# How near to 0 and 1 the weight is followed, and how many of its digits hold, for a formula and for a callable.
_FORMULA, _CALLABLE = (1e-6, 5), (3e-4, 3)
_MOST_DIPS = 4
# A smaller fall over a decade may be the noise of the weights.
_LEAST_FALL = 0.01


def least_weight(loss: Loss, weight: Callable[[Array], Array]) -> float:
    """The infimum of `weight` over 0 < η < 1, for a loss that gives η back."""
    nearest, digits = _FORMULA if loss.tree else _CALLABLE
    tail, noise = nearest * np.array([1, 10, 100]), 10.0**-digits
    eta = np.unique(np.concatenate([tail, [1e-3, 3e-3], _INNER, [0.997, 0.999], 1 - tail]))
    weights, zero = weight(eta), noise**1.2 * loss.curve.scale
    least = min(weights.min(), _limit(weights[:3], noise), _limit(weights[:-4:-1], noise))
    if least > zero:
        dips = np.flatnonzero((weights[1:-1] <= weights[:-2]) & (weights[1:-1] <= weights[2:])) + 1
        around = dips[np.argsort(weights[dips])[:_MOST_DIPS], None] + np.arange(-1, 2)
        bottoms = descend(lambda at, _: weight(at), eta[around], weights[around], zero + noise * least / 10)[1]
        least = bottoms.min(initial=least)
    return float(f"{least:.{digits}g}") if least > zero else 0.0


def _limit(weights: Array, noise: float) -> float:
    """Where weights are heading that were taken a decade apart, with the one nearest to 0 or 1 first."""
    last, before, first = map(float, weights)
    if not 0 < last * (1 + noise) < before < first < math.inf:
        return last
    # A power of η, however slow, goes on falling by the same factor.
    if math.log(before / last) > max(0.9 * math.log(first / before), _LEAST_FALL):
        return 0.0
    ratio = (before - last) / (first - before)
    return last - (before - last) * ratio / (1 - ratio) if ratio < 0.9 else first


def holds_with(strength: float, loss: Loss, score: Callable[[Array], Array]) -> bool:
    """Whether the risks bear out C(η, t*(q)) − C*(η) ≥ λ(η − q)²/2, with `strength` for λ."""
    q = np.linspace(0.02, 0.98, 25)
    eta, t, curve = q[:, None], score(q), loss.curve
    excess = weighted_sum(eta, loss(1, t), 1 - eta, loss(-1, t)) - curve.infima(eta, 1 - eta).best
    return bool((excess >= 0.99 * strength * (eta - q) ** 2 / 2 - 1e-9 * curve.scale - 16 * curve.rounding).all())
