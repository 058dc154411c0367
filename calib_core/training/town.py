"""A simulated mailing with two features, in which h is known, so that both regrets can be computed."""

from dataclasses import dataclass, fields

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core.costs.model import CostModel
from calib_core.costs.noise import noise, uniforms
from calib_core.costs.noise_families import family_called

BOUNDARIES = ("straight", "curved")
# Regrets are exact for a population on the middles of this many cells a side.
CELLS = 60
AXIS = (2 * np.arange(CELLS) + 1) / CELLS - 1
GRID = np.column_stack([coordinate.ravel() for coordinate in np.meshgrid(AXIS, AXIS)])
_LARGEST_H = 4.2


@dataclass(frozen=True)
class Town:
    """A simulated mailing to people spread evenly over [−1, 1]², whose mean gift h is known.

    Nothing is checked on construction. A bad field raises InputError when it is first used.

    Attributes
    ----------
    boundary : {"straight", "curved"}
        Whether h is a plane or a round bump, so that h = γ is a line or a circle.
    family : str
        A family that `noise` knows.
    sigma : float
        The standard deviation σ of a gift.
    gamma : float
        The cost γ of a letter.
    shape : tuple of (str, float)
        The family's parameters, such as ``(("df", 5),)``.

    Examples
    --------
    >>> from calib_core.training.town import Town
    >>> model = Town("straight", gamma=2).model
    >>> model.h.size, round(float(model.stake.mean()), 6)  # the mean gift is 2.3
    (3600, 0.3)
    """

    boundary: str = "straight"
    family: str = "gaussian"
    sigma: float = 1.0
    gamma: float = 2.0
    shape: tuple[tuple[str, float], ...] = ()

    def __getstate__(self) -> dict[str, object]:
        """Without the cached `model`, which is large and quick to rebuild."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def h(self, x: Array) -> Array:
        """The mean gift E[Z | x]. For a 0/1 outcome it is divided by 4.2, to make it a probability.

        >>> import numpy as np
        >>> from calib_core.training.town import Town
        >>> Town("straight").h(np.array([[0, 0], [1, 1]])).round(6).tolist()  # 2.3 + 1.1·x₁ + 0.7·x₂
        [2.3, 4.1]
        """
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
        """The population as a cost model, with equal masses on the rows of `GRID`."""
        return self._people(GRID)

    def draw(self, n: int, seed: int = 0) -> tuple[Array, Array]:
        """Simulated people and their gifts.

        Parameters
        ----------
        n : int
            The number of people, from 1 to 2,000,000.
        seed : int, default 0
            From 0 to 2⁵³. With the same seed, a larger n extends the sample, and σ stretches it.

        Returns
        -------
        x : ndarray of shape (n, 2)
            Features, from the whole square and not only from `GRID`.
        z : ndarray of shape (n,)
            Gifts.

        Examples
        --------
        >>> from calib_core.training.town import Town
        >>> town = Town(family="two_point", sigma=1)
        >>> x, z = town.draw(3)
        >>> abs(z - town.h(x)).round(6).tolist()  # each gift is h ± σ
        [1.0, 1.0, 1.0]
        """
        uniform = uniforms(n, seed, 3)
        x = 2 * uniform[:, :2] - 1
        people = self._people(x)
        return x, people.law.outcomes(people.noise.variates(uniform[:, 2]))
