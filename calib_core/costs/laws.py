"""The law of Z at each of several x, given its mean h, its standard deviation and the cost γ."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from calib_core._util import special
from calib_core._util.arrays import Array
from calib_core._util.threads import cached_property
from calib_core.costs.shapes import Shape, lognormal_cdf, lognormal_tail

# Standard deviations; no tail is left beyond, and squares of it do not overflow.
_FAR = 1e100
# Floors that keep a divisor above 0, and a rank where the normal quantile is finite.
_LEAST_MEAN = 1e-100
_LEAST_DIVISOR = 1e-300
_LEAST_RANK = 1e-16


class Law(Protocol):
    @property
    def sigma(self) -> Array: ...

    def lesser_cost(self) -> Array:
        """Δ = min(η₁, η₋₁). Taken from the far tail, it loses no digits to a difference."""

    def cdf(self, z: Array) -> Array: ...

    def atoms(self) -> tuple[Array, Array]:
        """Rows of values that have a probability of their own, and those probabilities."""

    def outcomes(self, variates: Array) -> Array:
        """Z from the noise's variates, of which it is an increasing function."""


@dataclass(frozen=True, eq=False)
class Additive:
    """Z = h + σ·U."""

    h: Array
    sigma: Array
    gamma: float
    shape: Shape

    def _standardised(self, z: Array | float) -> Array:
        with np.errstate(all="ignore"):
            return np.clip(np.nan_to_num((z - self.h) / self.sigma, nan=_FAR), -_FAR, _FAR)

    def lesser_cost(self) -> Array:
        k = self._standardised(self.gamma)
        tail = np.where(k >= 0, self.shape.upper(np.abs(k)), self.shape.lower(np.abs(k)))
        return np.asarray(self.sigma * np.maximum(tail, 0.0))

    def cdf(self, z: Array) -> Array:
        return np.asarray(self.shape.cdf(self._standardised(z)))

    def atoms(self) -> tuple[Array, Array]:
        if self.shape.atoms:
            values, chances = (part[:, None] for part in self.shape.atoms)
            return self.h + self.sigma * values, chances + np.zeros(self.h.shape)
        return self.h[None], (self.sigma == 0)[None].astype(np.float64)

    def outcomes(self, variates: Array) -> Array:
        return self.h + self.sigma * variates


@dataclass(frozen=True, eq=False)
class TwoValued:
    """Z is `high` with probability `p_high`, else `low`."""

    low: Array
    high: Array
    p_low: Array
    p_high: Array
    gamma: float

    @classmethod
    def symmetric(cls, h: Array, sigma: Array, gamma: float) -> "TwoValued":
        half = np.full(h.shape, 0.5)
        return cls(h - sigma, h + sigma, half, half, gamma)

    @classmethod
    def worst_case(cls, h: Array, sigma: Array, gamma: float) -> "TwoValued":
        """γ ± M with M² = σ² + (h − γ)², which makes E|Z − γ| as large as the variance allows."""
        reach = np.hypot(sigma, h - gamma)
        with np.errstate(invalid="ignore"):
            rare = np.where(reach > 0, sigma / reach * sigma / (reach + np.abs(h - gamma)) / 2, 0.5)
        p_low, p_high = np.where(h > gamma, [rare, 1 - rare], [1 - rare, rare])
        return cls(gamma - reach, gamma + reach, p_low, p_high, gamma)

    @classmethod
    def zero_one(cls, h: Array, gamma: float) -> "TwoValued":
        return cls(np.zeros_like(h), np.ones_like(h), 1 - h, h, gamma)

    @property
    def sigma(self) -> Array:
        return np.asarray((self.high - self.low) * np.sqrt(self.p_low * self.p_high))

    def lesser_cost(self) -> Array:
        values, chances = self.atoms()
        above, below = ((chances * np.maximum(sign * (values - self.gamma), 0)).sum(axis=0) for sign in (1, -1))
        return np.asarray(np.minimum(above, below))

    def cdf(self, z: Array) -> Array:
        return np.asarray(self.p_low * (z >= self.low) + self.p_high * (z >= self.high))

    def atoms(self) -> tuple[Array, Array]:
        return np.stack([self.low, self.high]), np.stack([self.p_low, self.p_high])

    def outcomes(self, variates: Array) -> Array:
        return np.where(variates < self.p_low, self.low, self.high)


@dataclass(frozen=True, eq=False)
class Donation:
    """Z is 0, or with some chance a log-normal gift. That chance gives Z the standard deviation asked for.

    Where even a sure gift would vary too much, everyone gives and the gifts vary less.
    """

    h: Array
    wanted_sigma: Array
    gamma: float
    gift_spread: float

    @property
    def sigma(self) -> Array:
        return np.where(self.h > 0, self.wanted_sigma, 0.0)

    @cached_property
    def _gifts(self) -> tuple[Array, Array, Array]:
        """The chance of a gift, its mean, and the standard deviation of its logarithm."""
        h = np.maximum(self.h, _LEAST_MEAN)
        second_moment = np.log1p(np.minimum(self.sigma / h, _FAR) ** 2)
        spread = np.minimum(np.sqrt(second_moment), self.gift_spread)
        chance = np.minimum(np.exp(spread**2 - second_moment), 1.0)
        return np.where(self.h > 0, chance, 0.0), h / chance, np.maximum(spread, _LEAST_DIVISOR)

    def lesser_cost(self) -> Array:
        chance, mean, spread = self._gifts
        sign = np.where(self.h > self.gamma, -1.0, 1.0)
        of_gifts = chance * mean * lognormal_tail(self.gamma / mean, spread, sign)
        return np.asarray(np.maximum(of_gifts + (1 - chance) * np.maximum(-sign * self.gamma, 0), 0))

    def cdf(self, z: Array) -> Array:
        chance, mean, spread = self._gifts
        of_gifts = np.where(self.sigma > 0, lognormal_cdf(z / mean, spread), z >= self.h)
        return np.asarray((1 - chance) * (z >= 0) + chance * of_gifts)

    def atoms(self) -> tuple[Array, Array]:
        chance = self._gifts[0]
        return np.stack([np.zeros_like(self.h), self.h]), np.stack([1 - chance, chance * (self.sigma == 0)])

    def outcomes(self, variates: Array) -> Array:
        chance, mean, spread = self._gifts
        rank = np.clip((1 - variates) / np.maximum(chance, _LEAST_DIVISOR), _LEAST_RANK, 1 - _LEAST_RANK)
        return np.where(1 - variates < chance, mean * np.exp(-spread * special.ndtri(rank) - spread**2 / 2), 0.0)
