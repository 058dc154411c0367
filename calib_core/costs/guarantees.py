"""Lower bounds on H_φ that need only the size of the noise: (A), (B) and the variance envelope."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util import special
from calib_core._util.arrays import Array, Values, finite, unwrap
from calib_core._util.errors import InputError
from calib_core._util.values import remembered
from calib_core.costs.bound import CostBound
from calib_core.costs.noise_families import FAMILIES
from calib_core.engine.hull import Hull
from calib_core.losses.loss import Loss, LossLike, as_loss
from calib_core.theory.calibration import Calibration, calibrate

Kind = Literal["envelope", "A", "B"]
# A value of ν this many times its rounding error is good enough to extrapolate from.
_CLEAR_OF_ROUNDING = 1e6
# The c that is needed has settled once halving ε raises it by no more than this share.
_SETTLED = 1e-6
# Rises that shrink by at least this ratio are summed as a geometric series.
_SHRINKING = 0.9


class Zhang(NamedTuple):
    """|η − ½|^s ≤ c^s·H(η) for all η.

    Examples
    --------
    >>> from calib_core.costs.guarantees import zhang_condition
    >>> zhang_condition("squared")  # H = (2η − 1)²
    Zhang(s=2, c=0.5)
    """

    s: float
    c: float


def zhang_condition(loss: LossLike) -> Zhang | None:
    """The constants s and c of Zhang's condition, |η − ½|^s ≤ c^s·H(η) for all η.

    They are known for the classic losses, and otherwise computed: s is the order of ψ at 0, and c the least that
    works, down to ε = 0.

    Parameters
    ----------
    loss : Loss or str
        A loss, or its name or formula.

    Returns
    -------
    Zhang or None
        The named pair (s, c). None if the loss has no such constants, or if the order of ψ is not established.

    Examples
    --------
    >>> import calib_core as cc
    >>> s, c = cc.zhang_condition("logistic")
    >>> float(s), round(c, 4)  # c = 1/√2
    (2.0, 0.7071)
    """
    return _zhang(as_loss(loss))


def zhang_is_known(loss: Loss) -> bool:
    """Whether the catalogue gives this loss's constants, which it does for the unweighted form alone."""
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
    halving = halving[cal.nu(halving) > _CLEAR_OF_ROUNDING * noise][-3:]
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
        if later <= _SETTLED * needed[-1]:
            return Zhang(s, needed[-1] + max(later, 0.0))
        if later < _SHRINKING * earlier:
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
    """M·ψ(ε/M) with M² = σ² + ε²: no noise of variance σ² or less makes H_φ smaller.

    It holds for every loss. This is its value before the hull, which `guarantee` takes.

    Parameters
    ----------
    loss : Loss or str
        A loss, or its name or formula.
    sigma, eps : float or array_like
        The largest standard deviation of the noise, and ε = |h − γ|. They must be finite, at least 0, and broadcast
        together, or InputError is raised.

    Returns
    -------
    float or ndarray
        A lower bound on H_φ, in the broadcast shape.

    Examples
    --------
    >>> import calib_core as cc
    >>> round(cc.variance_envelope("exponential", sigma=4, eps=3), 4)  # √(σ² + ε²) − σ
    1.0
    """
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
    """Guarantee (A): a lower bound on H_φ for noise of variance at most σ².

    Zhang's condition gives H_φ ≥ ε^s / ((2c)^s (ε + 2Δ)^(s − 1)) with Δ = min(η₁, η₋₁), and Chebyshev gives Δ ≤ σ²/ε.
    This is the value before the hull, which `guarantee` takes.

    Parameters
    ----------
    loss : Loss or str
        A loss, or its name or formula. One for which `zhang_condition` is None raises InputError.
    sigma, eps : float or array_like
        The largest standard deviation of the noise, and ε = |h − γ|. They must be finite, at least 0, and broadcast
        together, or InputError is raised.

    Returns
    -------
    float or ndarray
        In the broadcast shape.

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.guarantee_a("squared", sigma=1, eps=[1, 2]).round(4).tolist()  # ε³ / (ε² + 2σ²)
    [0.3333, 1.3333]
    """
    spread, at = _checked(sigma, eps)
    with np.errstate(all="ignore"):
        return _from_zhang(loss, at, spread**2 / at)


def guarantee_b(loss: LossLike, sigma: ArrayLike, eps: ArrayLike) -> Values:
    """Guarantee (B): a lower bound on H_φ for sub-Gaussian noise with parameter σ.

    It is `guarantee_a` with Δ ≤ σ√(2π)·Φ(−ε/σ) in place of Chebyshev's bound. This is the value before the hull,
    which `guarantee` takes.

    Parameters
    ----------
    loss : Loss or str
        A loss, or its name or formula. One for which `zhang_condition` is None raises InputError.
    sigma, eps : float or array_like
        The sub-Gaussian parameter, and ε = |h − γ|. They must be finite, at least 0, and broadcast together, or
        InputError is raised. For Gaussian, uniform and two-point noise, σ is the standard deviation.

    Returns
    -------
    float or ndarray
        In the broadcast shape.

    Examples
    --------
    >>> import calib_core as cc
    >>> round(cc.guarantee_b("squared", sigma=1, eps=1), 3)  # 1 / (1 + 2Δ), with Δ = 0.3977
    0.557
    """
    spread, at = _checked(sigma, eps)
    with np.errstate(all="ignore"):
        return _from_zhang(loss, at, spread * math.sqrt(2 * math.pi) * special.ndtr(-at / spread))


def objection(bound: CostBound, kind: Kind) -> str | None:
    """Why a guarantee's assumption fails for this loss and model, or None if it holds."""
    noise = bound.model.noise
    if kind not in ("envelope", "A", "B"):
        raise InputError('A guarantee is one of "envelope", "A" and "B".')
    if noise.power and not noise.traits.is_binary and noise.sigma.any():
        return "the variance is unbounded near the boundary"
    if kind == "B" and not noise.traits.sub_gaussian:
        covered = ", ".join(family.label for family in FAMILIES.values() if family.sub_gaussian)
        return f"{noise.traits.label} noise is not among the sub-Gaussian families: {covered}"
    if kind != "envelope" and zhang_condition(bound.loss) is None:
        return "Zhang's condition is not established for the loss"
    return None


@dataclass(frozen=True, eq=False)
class Guarantee:
    """A guarantee after its hull over [0, max ε]. Where it is convex it lies under the sampled hull.

    Examples
    --------
    >>> import calib_core as cc
    >>> from calib_core.costs.guarantees import guarantee
    >>> bound = cc.cost_bound("squared", cc.CostModel([1, 5], cc.noise("two_point", 4), gamma=2))
    >>> bool(guarantee(bound, "A").hull(2.0) <= bound.psi(2.0) + 1e-9)
    True
    """

    before_hull: Callable[[Array], Array]
    hull: Hull
    bound: CostBound

    def __call__(self, eps: ArrayLike) -> Values:
        at = self.bound.checked_eps(eps)
        return unwrap(np.minimum(self.before_hull(at), self.hull(at)))


def guarantee(bound: CostBound, kind: Kind) -> Guarantee:
    """A convex lower bound on a model's ψ_φ**, from the size of its noise alone.

    It uses the largest σ among the points that have mass, and takes the hull over ε from 0 to `bound.max_eps`.

    Parameters
    ----------
    bound : CostBound
        The loss and the model.
    kind : {"envelope", "A", "B"}
        Which of `variance_envelope`, `guarantee_a` and `guarantee_b` to use.

    Returns
    -------
    Guarantee
        A function of ε, which takes a number or an array as `bound.psi` does.

    Raises
    ------
    InputError
        If the guarantee's assumption fails. All three need a variance that stays bounded near h = γ. (A) and (B)
        need Zhang's condition, and (B) also needs Gaussian, uniform or two-point noise.

    Examples
    --------
    >>> import calib_core as cc
    >>> bound = cc.cost_bound("squared", cc.CostModel([1, 5], cc.noise("two_point", 4), gamma=2))
    >>> [round(f(3), 4) for f in (cc.guarantee(bound, "A"), cc.guarantee(bound, "envelope"), bound.psi)]
    [0.6585, 1.8, 2.25]
    """
    if reason := objection(bound, kind):
        raise InputError(f"This guarantee does not apply: {reason}.")
    sigma = float(bound.model.law.sigma[bound.model.mass > 0].max())

    def before_hull(eps: Array) -> Array:
        if kind == "envelope":
            return _envelope(calibrate(bound.loss, draft=bound.curve.is_draft), sigma, eps)
        return np.asarray((guarantee_a if kind == "A" else guarantee_b)(bound.loss, sigma, eps))

    eps = np.union1d(np.linspace(0, bound.max_eps, 201 if bound.curve.is_draft else 2001), bound.hull.x)
    return Guarantee(before_hull, Hull.of(eps, before_hull(eps)), bound)
