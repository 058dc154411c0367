"""Lower bounds on H_φ that need only the size of the noise: (A), (B) and the variance envelope."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from calib_core.arrays import Array, Values, finite, unwrap
from calib_core.calibration import Calibration, calibrate
from calib_core.costs.bound import CostBound
from calib_core.costs.noise_families import FAMILIES
from calib_core.errors import InputError
from calib_core.hull import Hull
from calib_core.loss import Loss, LossLike, as_loss
from calib_core.values import remembered

Kind = Literal["envelope", "A", "B"]


class Zhang(NamedTuple):
    """|η − ½|^s ≤ c^s·H(η) for all η."""

    s: float
    c: float


def zhang_condition(loss: LossLike) -> Zhang | None:
    """Zhang's s and c for a loss, a name or a formula: known ones for a classic loss, and otherwise computed.

    s is the order of ψ at 0 and c the least that works, down to ε = 0. None if the loss has no such constants, or if
    that order is not established. For "logistic" it gives s = 2 and c = 1/√2.
    """
    return _zhang(as_loss(loss))


def zhang_is_known(loss: Loss) -> bool:
    return bool(loss.entry and loss.entry.zhang and loss.curve.factors == (1.0, 1.0))


@remembered(64)
def _zhang(loss: Loss) -> Zhang | None:
    if loss.entry and loss.entry.zhang and zhang_is_known(loss):
        return Zhang(*loss.entry.zhang)
    cal = calibrate(loss)
    if (law := cal.power_law) is None:
        return None
    noise = max(float(cal.curve.infima(0.5, 0.5).noise), cal.curve.rounding)
    halving = 0.5 ** np.arange(24.0)
    halving = halving[cal.nu(halving) > 1e6 * noise][-3:]
    if halving.size < 3:
        return None
    if math.isnan(law.constant):
        near_zero = _extrapolated(halving, cal.nu(halving), law.order)
    else:
        near_zero = Zhang(law.order, law.constant ** (-1 / law.order) / 2) if law.constant > 0 else None
    eps = np.union1d(np.geomspace(halving[-1], 1, 200), np.append(np.linspace(0, 1, 2001), cal.corners))
    eps = eps[eps >= halving[-1]]
    nu = cal.nu(eps)
    if near_zero is None or not nu.all():
        return None
    return near_zero._replace(c=float(max(near_zero.c, (eps / 2 / nu ** (1 / near_zero.s)).max())))


def _extrapolated(halving: Array, nu: Array, order: float) -> Zhang | None:
    """The constants that are needed as ε → 0, from ν at three halving values of ε."""
    # A measured order is rounded, and with too small an s the needed c grows without limit toward ε = 0.
    for s in (max(order, 1.0) + 0.01 * np.arange(6)).round(2).tolist():
        needed = halving / 2 / nu ** (1 / s)
        earlier, later = np.diff(needed)
        if later <= 1e-6 * needed[-1]:
            return Zhang(s, needed[-1] + max(later, 0.0))
        if later < 0.9 * earlier:
            return Zhang(s, needed[-1] + later**2 / (earlier - later))
    return None


def _checked(sigma: ArrayLike, eps: ArrayLike) -> tuple[Array, Array]:
    spread, at = finite(sigma, "The standard deviation σ", low=0.0), finite(eps, "ε", low=0.0)
    try:
        np.broadcast_shapes(spread.shape, at.shape)
    except ValueError:
        raise InputError("σ must be one number, or one for each ε.") from None
    return spread, at


def _envelope(cal: Calibration, sigma: Array | float, eps: Array) -> Array:
    reach = np.hypot(sigma, eps)
    return np.asarray(reach * cal.psi(eps / np.where(reach > 0, reach, 1.0)))


def variance_envelope(loss: LossLike, sigma: ArrayLike, eps: ArrayLike) -> Values:
    """M·ψ(ε/M) with M² = σ² + ε², before its hull: no noise of variance σ² or less makes H_φ smaller."""
    return unwrap(_envelope(calibrate(loss), *_checked(sigma, eps)))


def _from_zhang(loss: LossLike, eps: Array, lesser_cost: Array) -> Values:
    """ε^s / ((2c)^s (ε + 2Δ)^(s − 1)), for any upper bound Δ on min(η₁, η₋₁)."""
    constants = zhang_condition(loss)
    if constants is None:
        raise InputError("No s and c of Zhang's condition are established for this loss, so (A) and (B) do not apply.")
    with np.errstate(invalid="ignore"):
        share = np.where(eps > 0, eps / (eps + 2 * lesser_cost), 0.0)
    return unwrap(eps * share ** (constants.s - 1) / (2 * constants.c) ** constants.s)


def guarantee_a(loss: LossLike, sigma: ArrayLike, eps: ArrayLike) -> Values:
    """(A), before its hull: for variance at most σ², Chebyshev gives Δ ≤ σ²/ε."""
    spread, at = _checked(sigma, eps)
    with np.errstate(all="ignore"):
        return _from_zhang(loss, at, spread**2 / at)


def guarantee_b(loss: LossLike, sigma: ArrayLike, eps: ArrayLike) -> Values:
    """(B), before its hull: for sub-Gaussian noise with parameter σ, Δ ≤ σ√(2π)·Φ(−ε/σ)."""
    spread, at = _checked(sigma, eps)
    with np.errstate(all="ignore"):
        return _from_zhang(loss, at, spread * math.sqrt(2 * math.pi) * special.ndtr(-at / spread))


def objection(bound: CostBound, kind: Kind) -> str | None:
    """Why a guarantee's assumption fails for this loss and model, or None if it holds."""
    noise = bound.model.noise
    if kind not in ("envelope", "A", "B"):
        raise InputError('A guarantee is one of "envelope", "A" and "B".')
    if noise.power and not FAMILIES[noise.family].is_binary and noise.sigma.any():
        return "the variance is unbounded near the boundary"
    if kind == "B" and not FAMILIES[noise.family].sub_gaussian:
        covered = ", ".join(family.label for family in FAMILIES.values() if family.sub_gaussian)
        return f"{FAMILIES[noise.family].label} noise is not among the sub-Gaussian families: {covered}"
    if kind != "envelope" and zhang_condition(bound.loss) is None:
        return "Zhang's condition is not established for the loss"
    return None


@dataclass(frozen=True, eq=False)
class Guarantee:
    """A guarantee after its hull over [0, max ε]. Where it is convex it lies under the sampled hull."""

    before_hull: Callable[[Array], Array]
    hull: Hull
    bound: CostBound

    def __call__(self, eps: ArrayLike) -> Values:
        at = self.bound.checked_eps(eps)
        return unwrap(np.minimum(self.before_hull(at), self.hull(at)))


def guarantee(bound: CostBound, kind: Kind) -> Guarantee:
    """A guarantee for this model, at its largest σ. Raises InputError if its assumption fails."""
    if reason := objection(bound, kind):
        raise InputError(f"This guarantee does not apply: {reason}.")
    sigma = float(bound.model.law.sigma[bound.model.mass > 0].max())

    def before_hull(eps: Array) -> Array:
        if kind == "envelope":
            return _envelope(calibrate(bound.loss, draft=bound.curve.is_draft), sigma, eps)
        return np.asarray((guarantee_a if kind == "A" else guarantee_b)(bound.loss, sigma, eps))

    eps = np.union1d(np.linspace(0, bound.max_eps, 201 if bound.curve.is_draft else 2001), bound.hull.x)
    return Guarantee(before_hull, Hull.of(eps, before_hull(eps)), bound)
