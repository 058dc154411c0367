"""The population on the cost page: X is uniform on [0, 1], and the mean gift h rises in a straight line."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from calib_core._util.arrays import Array, number
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core.costs.model import CostModel
from calib_core.costs.noise import Noise, noise, ranks
from calib_core.costs.noise_families import OWN, Family, family_called
from calib_core.costs.own_noise import Atoms, of_sample

SPREADS = ("constant", "rising", "boundary")
# ψ_φ** is linear below the least |h − γ|, so the points crowd toward the boundary.
NEAREST = 2e-3
_DISTANCES = np.geomspace(NEAREST, 3, 60)
# A mean gift that misses γ by less than this does so by rounding alone.
_ON_BOUNDARY = 1e-12


@dataclass(frozen=True)
class Mailing:
    """The population of the cost page: X is uniform on [0, 1], and the mean gift h(x) rises in a straight line.

    An unknown spread raises InputError at once, and an unknown family or a number out of range when it is used.

    Attributes
    ----------
    family : str or tuple of float
        A family that `noise` knows, or a sample of residuals.
    sigma : float
        The size σ of the noise.
    gamma : float
        The cost γ of a letter.
    shape : tuple of (str, float)
        The family's parameters, such as ``(("df", 5),)``.
    spread : {"constant", "rising", "boundary"}
        Whether the standard deviation at x is σ, 2xσ or σ·|h − γ|^(−power).
    power : float
        From 0 to 10. Only the "boundary" spread uses it.

    Examples
    --------
    >>> import calib_core as cc
    >>> mailing = cc.Mailing("gaussian", sigma=1, gamma=2)
    >>> mailing.h_range, cc.cost_bound("hinge", mailing.model).max_eps
    ((0.5, 3.5), 1.5)
    """

    family: str | tuple[float, ...]
    sigma: float
    gamma: float
    shape: tuple[tuple[str, float], ...] = ()
    spread: str = "constant"
    power: float = 1.0

    def __post_init__(self) -> None:
        if self.spread not in SPREADS:
            raise InputError(f"The spread is one of: {', '.join(SPREADS)}.")

    @property
    def traits(self) -> Family:
        """The family's row."""
        return family_called(self.family) if isinstance(self.family, str) else OWN

    @property
    def h_range(self) -> tuple[float, float]:
        """h(0) and h(1): 0.5 and 3.5, or 0.05 and 0.95 for a 0/1 outcome."""
        return self.traits.scale.h

    @property
    def description(self) -> str:
        """The noise in words, for a caption: its family, parameters and spread."""
        shape = "".join(f", {name} = {value:g}" for name, value in self.shape)
        spread = {"rising": "; σ(x) = 2xσ", "boundary": f"; σ(x) = σ·|h − γ|^(−{self.power:g})"}.get(self.spread, "")
        origin = "" if isinstance(self.family, str) else f", from {len(self.family):,} residuals"
        return f"{self.traits.label} noise{origin}{shape}{spread}"

    def h(self, x: Array) -> Array:
        """The mean gift E[Z | x].

        >>> import numpy as np
        >>> import calib_core as cc
        >>> cc.Mailing("gaussian", sigma=1, gamma=2).h(np.array([0, 0.5, 1])).tolist()
        [0.5, 2.0, 3.5]
        """
        low, high = self.h_range
        return low + (high - low) * np.asarray(x)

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
        return noise(_ready(self.family), sigma, power=power, **dict(self.shape))

    def people(self, x: Array, mass: Array | None = None) -> CostModel:
        """The cost model of some chosen people.

        Parameters
        ----------
        x : ndarray of shape (k,)
            People, in [0, 1].
        mass : ndarray of shape (k,), optional
            Their masses, which are divided by their sum. By default they are equal.

        Returns
        -------
        CostModel
            With a point for each x. A mean gift within 1e-12 of γ is set to γ.

        Examples
        --------
        >>> import numpy as np
        >>> import calib_core as cc
        >>> cc.Mailing("gaussian", sigma=1, gamma=2).people(np.array([0, 0.5, 1])).stake.tolist()
        [-1.5, 0.0, 1.5]
        """
        h = self.h(x)
        h = np.where(np.abs(h - self.gamma) < _ON_BOUNDARY, self.gamma, h)
        return CostModel(h, self._noise(x), self.gamma, mass)

    @cached_property
    def x(self) -> Array:
        """The points of `model`, in order: an even grid on [0, 1], and more that crowd toward h = γ."""
        low, high = self.h_range
        near = (self.gamma + np.concatenate([-_DISTANCES, _DISTANCES]) - low) / (high - low)
        even = np.linspace(0, 1, 41)
        apart = (np.abs(self.h(even) - self.gamma) > NEAREST) | (even == 0) | (even == 1)
        return np.union1d(near[(near > 0) & (near < 1)], even[apart])

    @cached_property
    def model(self) -> CostModel:
        """The whole population as a cost model on `x`. Each point has the mass of the stretch that is nearest to it."""
        return self.people(self.x, np.diff(np.concatenate([[0], (self.x[1:] + self.x[:-1]) / 2, [1]])))

    def draw(self, n: int, seed: int) -> tuple[Array, Array]:
        """Simulated people and their gifts.

        Parameters
        ----------
        n : int
            The number of people, from 1 to 2,000,000.
        seed : int
            From 0 to 2⁵³. With the same seed, a larger n extends the sample.

        Returns
        -------
        x, z : ndarray of shape (n,)
            The people and their gifts.

        Examples
        --------
        >>> import calib_core as cc
        >>> mailing = cc.Mailing("two_point", sigma=1, gamma=2)
        >>> x, z = mailing.draw(3, seed=0)
        >>> abs(z - mailing.h(x)).round(6).tolist()  # each gift is h ± σ
        [1.0, 1.0, 1.0]
        """
        x, variates = _draws(self.family, self.shape, n, seed)
        return x.copy(), self.people(x).law.outcomes(variates)

    def draw_at(self, x: Array, n: int, seed: int) -> Array:
        """Simulated gifts of some chosen people.

        >>> import numpy as np
        >>> import calib_core as cc
        >>> gifts = cc.Mailing("gaussian", sigma=1, gamma=2).draw_at(np.array([0, 1]), 10_000, seed=0)
        >>> gifts.shape, gifts.mean(axis=0).round(1).tolist()
        ((10000, 2), [0.5, 3.5])
        """
        return self.people(x).law.outcomes(_draws(self.family, self.shape, n * x.size, seed)[1].reshape(n, x.size))

    def quantile(self, x: Array, rank: float) -> Array:
        """A quantile of the gift Z at each x.

        >>> import numpy as np
        >>> import calib_core as cc
        >>> cc.Mailing("gaussian", sigma=1, gamma=2).quantile(np.array([0, 1]), 0.975).round(2).tolist()  # h + 1.96σ
        [2.46, 5.46]
        """
        people = self.people(x)
        return people.law.outcomes(people.noise.variates(np.array([number(rank, "The rank", 0.0, 1.0)])))


@lru_cache(maxsize=16)
def _draws(
    family: str | tuple[float, ...], shape: tuple[tuple[str, float], ...], n: int, seed: int
) -> tuple[Array, Array]:
    x, for_z = ranks(n, seed)
    return x, noise(_ready(family), 1.0, **dict(shape)).variates(for_z)


@lru_cache(maxsize=8)
def _ready(family: str | tuple[float, ...]) -> str | Atoms:
    """A sample is sorted and scaled once, not for each of a slider's frames."""
    return family if isinstance(family, str) else of_sample(family)
