"""The population on the cost page: X is uniform on [0, 1], and the mean gift h rises in a straight line."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from calib_core.arrays import Array
from calib_core.costs.model import CostModel
from calib_core.costs.noise import Noise, noise, ranks
from calib_core.costs.noise_families import family_called
from calib_core.threads import cached_property

SPREADS = ("constant", "rising", "boundary")
# ψ_φ** is linear below the least |h − γ|, so the points crowd toward the boundary.
NEAREST = 2e-3
_DISTANCES = np.geomspace(NEAREST, 3, 60)


@dataclass(frozen=True)
class Mailing:
    """σ(x) is σ for a constant `spread`, 2xσ for a rising one, and σ·|h − γ|^(−power) at the boundary."""

    family: str
    sigma: float
    gamma: float
    shape: tuple[tuple[str, float], ...] = ()
    spread: str = "constant"
    power: float = 1.0

    @property
    def h_range(self) -> tuple[float, float]:
        return family_called(self.family).scale.h

    @property
    def description(self) -> str:
        shape = "".join(f", {name} = {value:g}" for name, value in self.shape)
        spread = {"rising": "; σ(x) = 2xσ", "boundary": f"; σ(x) = σ·|h − γ|^(−{self.power:g})"}.get(self.spread, "")
        return f"{family_called(self.family).label} noise{shape}{spread}"

    def h(self, x: Array) -> Array:
        low, high = self.h_range
        return low + (high - low) * x

    @property
    def least_stake(self) -> float:
        """The least |h − γ|: above 0 if γ is outside the range of h."""
        low, high = self.h_range
        return max(low - self.gamma, self.gamma - high, 0.0)

    def _noise(self, x: Array) -> Noise:
        sigma = self.sigma * (2 * x if self.spread == "rising" else np.ones(()))
        power = self.power if self.spread == "boundary" else 0.0
        if self.least_stake > NEAREST:  # With nobody near the boundary, the variance is bounded after all.
            sigma, power = sigma * np.abs(self.h(x) - self.gamma) ** -power, 0.0
        return noise(self.family, sigma, power=power, **dict(self.shape))

    def people(self, x: Array, mass: Array | None = None) -> CostModel:
        h = self.h(x)
        return CostModel(np.where(np.abs(h - self.gamma) < 1e-12, self.gamma, h), self._noise(x), self.gamma, mass)

    @cached_property
    def x(self) -> Array:
        low, high = self.h_range
        near = (self.gamma + np.concatenate([-_DISTANCES, _DISTANCES]) - low) / (high - low)
        even = np.linspace(0, 1, 41)
        apart = (np.abs(self.h(even) - self.gamma) > NEAREST) | (even == 0) | (even == 1)
        return np.union1d(near[(near > 0) & (near < 1)], even[apart])

    @cached_property
    def model(self) -> CostModel:
        """Each point has the mass of the stretch of x that is nearest to it."""
        return self.people(self.x, np.diff(np.concatenate([[0], (self.x[1:] + self.x[:-1]) / 2, [1]])))

    def draw(self, n: int, seed: int) -> tuple[Array, Array]:
        """Simulated people and their gifts."""
        x, variates = _draws(self.family, self.shape, n, seed)
        return x, self.people(x).law.outcomes(variates)

    def draw_at(self, x: Array, n: int, seed: int) -> Array:
        """n gifts for each x, in columns."""
        return self.people(x).law.outcomes(_draws(self.family, self.shape, n * x.size, seed)[1].reshape(n, x.size))

    def quantile(self, x: Array, rank: float) -> Array:
        people = self.people(x)
        return people.law.outcomes(people.noise.variates(np.array([rank])))


@lru_cache(maxsize=16)
def _draws(family: str, shape: tuple[tuple[str, float], ...], n: int, seed: int) -> tuple[Array, Array]:
    x, for_z = ranks(n, seed)
    return x, noise(family, 1.0, **dict(shape)).variates(for_z)
