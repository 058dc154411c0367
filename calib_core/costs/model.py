"""A finite population: at each x, the mean h of the outcome Z, its noise, and the cost γ of acting."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core.arrays import Array, Index, Values, finite, normalised_mass, number, unwrap
from calib_core.costs.laws import Law
from calib_core.costs.noise import MAX_MONEY, Noise, ranks
from calib_core.errors import InputError
from calib_core.threads import cached_property
from calib_core.values import Value


class Sample(NamedTuple):
    """Each draw's point, as an index into the model's h, and its outcome."""

    point: Index
    z: Array


@dataclass(frozen=True, eq=False, init=False)
class CostModel(Value):
    h: Array
    noise: Noise
    gamma: float
    mass: Array
    law: Law

    def __init__(self, h: ArrayLike, noise: Noise, gamma: float, mass: ArrayLike | None = None) -> None:
        means = np.atleast_1d(finite(h, "h", -MAX_MONEY, MAX_MONEY))
        if means.ndim != 1:
            raise InputError("h must be a flat list, with one mean outcome for each x.")
        if not means.size:
            raise InputError("The model is empty: h must be a list of at least one mean outcome.")
        if not isinstance(noise, Noise):
            raise InputError('The noise must be made by noise(), as in noise("gaussian", sigma=1).')
        cost = number(gamma, "The cost γ", -MAX_MONEY, MAX_MONEY)
        checked = {"h": means, "noise": noise, "gamma": cost, "mass": normalised_mass(mass, means.size)}
        vars(self).update(checked, law=noise.law(means, cost))

    def _meaning(self) -> Hashable:
        return tuple(self.h.tolist()), self.noise, self.gamma, tuple(self.mass.tolist())

    def __getstate__(self) -> dict[str, Any]:
        return {"h": self.h, "noise": self.noise, "gamma": self.gamma, "mass": self.mass}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Not through the constructor: dividing the masses by their sum once more could change their last digits."""
        vars(self).update(state, law=state["noise"].law(state["h"], state["gamma"]))

    @cached_property
    def stake(self) -> Array:
        """h − γ: the expected profit of acting, and so the regret of the wrong decision."""
        return self.h - self.gamma

    @cached_property
    def lesser_cost(self) -> Array:
        """Δ = min(η₁, η₋₁), the expected cost of even the right decision."""
        return self.law.lesser_cost()

    @cached_property
    def eta_pos(self) -> Array:
        """η₁ = E[(Z − γ)₊ | x], the expected cost of not acting."""
        return self.lesser_cost + np.maximum(self.stake, 0.0)

    @cached_property
    def eta_neg(self) -> Array:
        """η₋₁ = E[(γ − Z)₊ | x], the expected cost of acting."""
        return self.lesser_cost + np.maximum(-self.stake, 0.0)

    def sample(self, n: int, seed: int = 0) -> Sample:
        """Seeded draws of (X, Z). With the same seed, another σ stretches the same draws."""
        for_x, for_z = ranks(n, seed)
        point = np.minimum(np.searchsorted(np.cumsum(self.mass), for_x), np.flatnonzero(self.mass)[-1])
        law = self.noise.at(point).law(self.h[point], self.gamma)
        return Sample(point, law.outcomes(self.noise.variates(for_z)))


def to_label_and_cost(z: ArrayLike, gamma: float) -> tuple[Values, Values]:
    """Y = sign(Z − γ), with sign(0) = −1, and the cost |Z − γ| of getting it wrong."""
    profit = finite(z, "An outcome") - number(gamma, "The cost γ")
    return unwrap(np.where(profit > 0, 1.0, -1.0)), unwrap(np.abs(profit))


def to_outcome(y: ArrayLike, cost: ArrayLike, gamma: float = 0.0) -> Values:
    """Z = γ + Y·cost."""
    labels, costs = finite(y, "A label"), finite(cost, "A cost", low=0.0)
    if (np.abs(labels) != 1).any():
        raise InputError("A label must be −1 or +1.")
    if labels.ndim and costs.ndim and labels.shape != costs.shape:
        raise InputError("There must be one cost for each label.")
    return unwrap(number(gamma, "The cost γ") + labels * costs)
