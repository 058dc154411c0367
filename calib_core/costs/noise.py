"""The noise of Z | X: a family with its σ, and seeded draws from it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calib_core.arrays import Array, count, finite, number
from calib_core.costs import shapes
from calib_core.costs.laws import Additive, Law
from calib_core.costs.noise_families import FAMILIES, key_of
from calib_core.errors import InputError
from calib_core.threads import cached_property
from calib_core.values import Value

MAX_SAMPLE = 2_000_000
MAX_SEED = 2**53
MAX_MONEY = 1e100


@dataclass(frozen=True, eq=False)
class Noise(Value):
    """Make one with `noise`. At x the standard deviation is sigma·|h − γ|^(−power)."""

    family: str
    sigma: Array
    shape: Mapping[str, float]
    power: float = 0.0

    def _meaning(self) -> Hashable:
        sigma = self.sigma.shape, tuple(self.sigma.ravel().tolist())
        return self.family, sigma, tuple(sorted(self.shape.items())), self.power

    def __reduce__(self) -> tuple[Any, ...]:
        return Noise, (self.family, self.sigma, dict(self.shape), self.power)

    @cached_property
    def _standard(self) -> shapes.Shape | None:
        make = FAMILIES[self.family].shape
        return make(**self.shape) if make else None

    def law(self, h: Array, gamma: float) -> Law:
        if self.sigma.shape not in ((), h.shape):
            raise InputError(f"σ must be one number, or one for each of the {h.size} values of h.")
        sigma = np.broadcast_to(self.sigma, h.shape)
        if self.power:
            # The point h = γ, where σ would be infinite and nothing is at stake, is left out: Z = γ there.
            with np.errstate(over="ignore"):
                growth = np.where(h == gamma, np.inf, np.abs(h - gamma)) ** -self.power
            sigma = sigma * np.minimum(growth, MAX_MONEY)
        if law := FAMILIES[self.family].law:
            return law(h, sigma, gamma, **self.shape)
        assert self._standard
        return Additive(h, sigma, gamma, self._standard)

    def at(self, rows: ArrayLike) -> "Noise":
        """The noise at some of a model's points."""
        return replace(self, sigma=self.sigma[np.asarray(rows)]) if self.sigma.ndim else self

    def variates(self, ranks: Array) -> Array:
        """What a law turns into the outcomes of these ranks in (0, 1). They do not depend on σ, h or γ."""
        return self._standard.quantile(ranks) if self._standard else ranks

    def sample(self, n: int, seed: int = 0) -> Array:
        """Draws of Z − h, for a family in which their law does not depend on h."""
        if not (self._standard or FAMILIES[self.family].is_shift) or self.sigma.ndim or self.power:
            raise InputError("This noise depends on h. Sample it through CostModel.sample.")
        return self.law(np.zeros(1), 0.0).outcomes(self.variates(ranks(n, seed)[1]))


def seeded(seed: int) -> np.random.Generator:
    return np.random.default_rng(count(seed, "The seed", 0, MAX_SEED))


def uniforms(n: int, seed: int, columns: int) -> Array:
    """n rows of seeded numbers strictly inside (0, 1). A larger n extends a smaller one's."""
    size = count(n, "The sample size", 1, MAX_SAMPLE)
    return np.maximum(seeded(seed).random((size, columns)), 2.0**-53)


def ranks(n: int, seed: int) -> Array:
    """Two rows of n `uniforms`: one for X, and one for Z."""
    return uniforms(n, seed, 2).T


def noise(family: str, sigma: ArrayLike = 1.0, *, power: float = 0.0, **shape: float) -> Noise:
    """Noise of mean 0 and standard deviation `sigma`, which is one number or one for each x."""
    name = key_of(str(family))
    parameters = FAMILIES[name].parameters
    values = {key: parameter.default for key, parameter in parameters.items()}
    for key, value in shape.items():
        if key not in values:
            raise InputError(f"The {name} noise has no parameter {key}. It has: {', '.join(['sigma', *values])}.")
        values[key] = parameters[key].checked(value)
    spread = finite(sigma, "The standard deviation σ (sigma)", low=0.0)
    if (spread > MAX_MONEY).any():
        raise InputError(f"The standard deviation σ (sigma) must be at most {MAX_MONEY:g}.")
    return Noise(name, spread, values, number(power, "The power p", 0.0, 10.0))
