"""The noise of Z | X: a family with its σ, and seeded draws from it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, count, finite, number, read_only
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core._util.values import Value
from calib_core.costs import shapes
from calib_core.costs.laws import Additive, Law
from calib_core.costs.noise_families import FAMILIES, OWN, key_of
from calib_core.costs.noise_families import Family as Family
from calib_core.costs.own_noise import Atoms, OwnNoise, own_noise

MAX_SAMPLE = 2_000_000
MAX_SEED = 2**53
MAX_MONEY = 1e100


@dataclass(frozen=True, eq=False)
class Noise(Value):
    """How the outcome Z varies about its mean h. Make one with `noise`, which checks its arguments.

    At x the standard deviation is sigma·|h − γ|^(−power). Noises compare and hash by value.

    Attributes
    ----------
    family : str
        The family's own name, never an alias. A user's own noise is a "sample" or a "distribution".
    sigma : ndarray
        One number, or one for each x, in the units of Z.
    shape : mapping of str to float
        The family's parameters, defaults included.
    power : float
        How fast the noise grows toward h = γ. At 0 it does not.
    own : optional
        The centred and scaled law of a user's own noise.

    Examples
    --------
    >>> import calib_core as cc
    >>> heavy = cc.noise("t", sigma=2)
    >>> heavy.family, float(heavy.sigma), heavy.shape
    ('student_t', 2.0, {'df': 3.0})
    """

    family: str
    sigma: Array
    shape: Mapping[str, float]
    power: float = 0.0
    own: OwnNoise | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        vars(self).update(sigma=read_only(self.sigma))

    def _meaning(self) -> Hashable:
        sigma = self.sigma.shape, tuple(self.sigma.ravel().tolist())
        return self.family, sigma, tuple(sorted(self.shape.items())), self.power, self.own

    def __reduce__(self) -> tuple[Any, ...]:
        return Noise, (self.family, self.sigma, dict(self.shape), self.power, self.own)

    @property
    def traits(self) -> Family:
        """The family's row."""
        return OWN if self.own else FAMILIES[self.family]

    @cached_property
    def _standard(self) -> shapes.Shape | None:
        if not (make := self.traits.shape):
            return None
        return make(self.own) if self.own else make(**self.shape)

    def law(self, h: Array, gamma: float) -> Law:
        """The law of Z at points with the given means.

        Raises InputError if σ is neither one number nor one for each point, or if the family allows no such mean.

        >>> import numpy as np
        >>> import calib_core as cc
        >>> cc.noise("gaussian", sigma=1, power=1).law(np.array([2.5, 4.0]), gamma=2).sigma.tolist()  # 1 / |h − γ|
        [2.0, 0.5]
        """
        if self.sigma.shape not in ((), h.shape):
            raise InputError(f"σ must be one number, or one for each of the {h.size} values of h.")
        sigma = np.broadcast_to(self.sigma, h.shape)
        if self.power:
            # The point h = γ, where σ would be infinite and nothing is at stake, is left out: Z = γ there.
            with np.errstate(over="ignore"):
                growth = np.where(h == gamma, np.inf, np.abs(h - gamma)) ** -self.power
            sigma = sigma * np.minimum(growth, MAX_MONEY)
        if law := self.traits.law:
            return law(h, sigma, gamma, **self.shape)
        assert self._standard
        return Additive(h, sigma, gamma, self._standard)

    def at(self, rows: ArrayLike) -> "Noise":
        """The noise at some of a model's points.

        >>> import calib_core as cc
        >>> cc.noise("gaussian", sigma=[1, 2, 3]).at([2, 0]).sigma.tolist()
        [3.0, 1.0]
        """
        return replace(self, sigma=self.sigma[np.asarray(rows)]) if self.sigma.ndim else self

    def variates(self, ranks: Array) -> Array:
        """What a law's `outcomes` turns into the outcomes of these ranks. They do not depend on σ, h or γ.

        >>> import numpy as np
        >>> import calib_core as cc
        >>> cc.noise("gaussian", sigma=5).variates(np.array([0.5, 0.975])).round(2).tolist()
        [0.0, 1.96]
        """
        return self._standard.quantile(ranks) if self._standard else ranks

    def sample(self, n: int, seed: int = 0) -> Array:
        """Seeded draws of Z − h.

        Raises InputError if their law depends on the point: with a σ for each x, with a `power`, and for the families
        "worst_case", "donation" and "zero_one". `CostModel.sample` draws from those.

        Parameters
        ----------
        n : int
            The number of draws, from 1 to 2,000,000.
        seed : int, default 0
            From 0 to 2⁵³.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> import calib_core as cc
        >>> sorted(set(cc.noise("two_point", sigma=3).sample(100).tolist()))
        [-3.0, 3.0]
        """
        if not (self._standard or self.traits.is_shift) or self.sigma.ndim or self.power:
            raise InputError("This noise depends on h. Sample it through CostModel.sample.")
        return self.law(np.zeros(1), 0.0).outcomes(self.variates(ranks(n, seed)[1]))


def seeded(seed: int) -> np.random.Generator:
    """A random generator for a seed from 0 to `MAX_SEED`. Any other raises InputError."""
    return np.random.default_rng(count(seed, "The seed", 0, MAX_SEED))


def uniforms(n: int, seed: int, columns: int) -> Array:
    """n rows of seeded numbers strictly inside (0, 1). A larger n extends a smaller one's."""
    size = count(n, "The sample size", 1, MAX_SAMPLE)
    return np.maximum(seeded(seed).random((size, columns)), 2.0**-53)


def ranks(n: int, seed: int) -> Array:
    """Two rows of n `uniforms`: one for X, and one for Z."""
    return uniforms(n, seed, 2).T


def noise(family: Any, sigma: ArrayLike = 1.0, *, power: float = 0.0, **shape: float) -> Noise:
    """Noise of mean 0 and standard deviation `sigma`, for a `CostModel`. Bad input raises InputError.

    Parameters
    ----------
    family : str, SciPy distribution or array_like
        A distribution, such as ``scipy.stats.gumbel_r()``, or a sample of residuals gives U in Z = h + σ·U, once it
        has been centred and scaled. It must have a finite variance above 0. A name is one of these, in any letter
        case and spacing:

        - "gaussian", "uniform", "laplace", "student_t", "lognormal": Z = h + σ·U, with U centred and scaled.
        - "two_point": Z = h ± σ.
        - "worst_case": Z = γ ± √(σ² + (h − γ)²), which makes E|Z − γ| as large as the variance allows.
        - "donation": Z is 0 or a log-normal gift. It needs h ≥ 0.
        - "zero_one": Z is 1 with probability h, else 0. It needs h in [0, 1], and ignores σ.
    sigma : float or array_like, default 1
        One number or one for each x, from 0 to 1e100, in the units of Z.
    power : float, default 0
        From 0 to 10. Above 0, σ is multiplied by |h − γ|^(−power), but is 0 at a point with h = γ.
    **shape : float
        "student_t" takes `df`, above 2 and 3 by default. "lognormal" and "donation" take `s`, the standard deviation
        of the logarithm, from 1e-6 to 10. Its defaults are 1 and 0.6.

    Returns
    -------
    Noise

    Examples
    --------
    >>> import calib_core as cc
    >>> model = cc.CostModel([0], cc.noise("gaussian", sigma=1), gamma=0)
    >>> model.eta_pos.round(4).tolist()  # E[Z₊] = 1/√(2π)
    [0.3989]
    >>> sorted(set(cc.noise([10, 14], sigma=3).sample(100).tolist()))
    [-3.0, 3.0]
    """
    own = None if isinstance(family, str) else family if isinstance(family, Atoms) else own_noise(family)
    name = key_of(family) if own is None else "sample" if isinstance(own, Atoms) else "distribution"
    traits = OWN if own else FAMILIES[name]
    parameters, values = traits.parameters, traits.defaults
    for key, value in shape.items():
        if key not in values:
            raise InputError(f"The {name} noise has no parameter {key}. It has: {', '.join(['sigma', *values])}.")
        values[key] = parameters[key].checked(value)
    spread = finite(sigma, "The standard deviation σ (sigma)", low=0.0)
    if (spread > MAX_MONEY).any():
        raise InputError(f"The standard deviation σ (sigma) must be at most {MAX_MONEY:g}.")
    return Noise(name, spread, values, number(power, "The power p", 0.0, 10.0), own)
