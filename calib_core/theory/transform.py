"""From a ν to its hull ψ, and from a surrogate regret back to the most regret. Any target's ν will do."""

from collections.abc import Callable

import numpy as np

from calib_core._util.arrays import Array, Values
from calib_core.engine.hull import Hull
from calib_core.engine.infimum import LossCurve
from calib_core.engine.search import narrowed

HULL_POINTS = 2049
_DRAFT_HULL_POINTS = 401
_MAX_BRIDGE_ENDS = 48


def sampled_hull(nu_at: Callable[[Array], Values], max_eps: float, corners: Array, curve: LossCurve) -> Hull:
    """The hull of ν, with samples at its `corners`, and more around the ends of each straight piece."""
    exact = not curve.is_draft
    even = np.linspace(0, max_eps, HULL_POINTS if exact else _DRAFT_HULL_POINTS)
    eps = np.union1d(np.append(even, even[1] * 0.5 ** np.arange(1, 11)), corners)
    nu = nu_at(eps)
    for _ in range(6 if exact else 1):
        new = _around_bridge_ends(eps, nu, tolerance=1e-13 * curve.scale + 8 * curve.rounding)
        if not new.size:
            break
        eps, kept = np.unique(np.append(eps, new), return_index=True)
        nu = np.append(nu, nu_at(new))[kept]
    return Hull.of(eps, nu)


def _around_bridge_ends(eps: Array, nu: Array, tolerance: float) -> Array:
    """New samples beside each place where the hull leaves ν, and where ν leaves 0."""
    excess = nu - Hull.of(eps, nu)(eps)
    leaves = np.flatnonzero(np.diff(excess > tolerance))
    leaves = leaves[np.argsort(-(excess[leaves] + excess[leaves + 1]))[:_MAX_BRIDGE_ENDS]]
    last_zero = np.flatnonzero(nu[:-1] == 0)[-1:]
    ends = np.append(leaves, last_zero[last_zero > 0])
    low, high = eps[np.maximum(ends - 1, 0)], eps[np.minimum(ends + 2, eps.size - 1)]
    return np.linspace(low, high, 49)[1:-1].ravel()


def most_regret(psi: Callable[[Array], Values], hull: Hull, levels: Array, digits: int = 4) -> Array:
    """The largest ε with ψ(ε) ≤ each of a flat array of levels. ψ may lie under the sampled `hull`."""
    low = hull.inverse(levels)
    high = hull.x[np.minimum(np.searchsorted(hull.x, low, side="right"), hull.x.size - 1)]
    low, high = narrowed(lambda eps: psi(eps) <= levels[:, None], low, high, digits)
    at_low, at_high = psi(np.stack([low, high]))
    rise = np.where(at_high > at_low, at_high - at_low, 1.0)
    return np.asarray(low + (high - low) * np.clip(np.minimum(levels - at_low, rise) / rise, 0, 1))
