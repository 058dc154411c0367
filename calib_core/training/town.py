"""A simulated mailing with two features, in which h is known, so that both regrets can be computed."""

from dataclasses import dataclass, fields

import numpy as np

from calib_core.arrays import Array
from calib_core.costs.model import CostModel
from calib_core.costs.noise import noise, uniforms
from calib_core.costs.noise_families import family_called
from calib_core.errors import InputError
from calib_core.threads import cached_property

BOUNDARIES = ("straight", "curved")
# Regrets are exact for a population on the middles of this many cells a side.
CELLS = 60
AXIS = (2 * np.arange(CELLS) + 1) / CELLS - 1
GRID = np.column_stack([coordinate.ravel() for coordinate in np.meshgrid(AXIS, AXIS)])
_LARGEST_H = 4.2


@dataclass(frozen=True)
class Town:
    """People spread evenly over [−1, 1]²."""

    boundary: str = "straight"
    family: str = "gaussian"
    sigma: float = 1.0
    gamma: float = 2.0
    shape: tuple[tuple[str, float], ...] = ()

    def __getstate__(self) -> dict[str, object]:
        """Without the cached `model`, which is large and quick to rebuild."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def h(self, x: Array) -> Array:
        if self.boundary not in BOUNDARIES:
            raise InputError(f"The boundary is one of: {', '.join(BOUNDARIES)}.")
        first, second = x.T
        if self.boundary == "straight":
            mean = 2.3 + 1.1 * first + 0.7 * second
        else:
            mean = 0.6 + 3.4 * np.exp(-1.6 * ((first - 0.15) ** 2 + (second - 0.1) ** 2))
        return np.asarray(mean / _LARGEST_H if family_called(self.family).is_binary else mean)

    def _people(self, x: Array) -> CostModel:
        return CostModel(self.h(x), noise(self.family, self.sigma, **dict(self.shape)), self.gamma)

    @cached_property
    def model(self) -> CostModel:
        """The population on `GRID`."""
        return self._people(GRID)

    def draw(self, n: int, seed: int = 0) -> tuple[Array, Array]:
        """Features and gifts. A larger n extends a smaller one's sample, and σ stretches it."""
        uniform = uniforms(n, seed, 3)
        x = 2 * uniform[:, :2] - 1
        people = self._people(x)
        return x, people.law.outcomes(people.noise.variates(uniform[:, 2]))
