"""A finite population: at each x, the mean h of the outcome Z, its noise, and the cost γ of acting."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Index, Values, finite, normalised_mass, number, read_only, unwrap
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core._util.values import Value
from calib_core.costs.laws import Law
from calib_core.costs.noise import MAX_MONEY, Noise, ranks


class Sample(NamedTuple):
    """Each draw's point, as an index into the model's h, and its outcome.

    Examples
    --------
    >>> import calib_core as cc
    >>> sample = cc.CostModel([3], cc.noise("gaussian", sigma=0), gamma=1).sample(2)
    >>> sample.point.tolist(), sample.z.tolist()
    ([0, 0], [3.0, 3.0])
    """

    point: Index
    z: Array


@dataclass(frozen=True, eq=False, init=False)
class CostModel(Value):
    """A finite population in which acting on an example earns its outcome Z minus the cost γ.

    A point x is an index into `h`, and the best rule acts where h > γ. Z, h, σ and γ share one unit, such as dollars.
    Expectations are exact, not simulated. Bad input raises InputError. Models compare and hash by value.

    Parameters
    ----------
    h : array_like of shape (k,)
        The mean outcome E[Z | x] at each of at least one point, within ±1e100.
    noise : Noise
        How Z varies about h, as made by `noise`.
    gamma : float
        The cost γ of acting, within ±1e100.
    mass : array_like of shape (k,), optional
        The points' masses: none negative, and not all 0. By default they are equal.

    Attributes
    ----------
    h, noise, gamma
        As given, with `h` as an array.
    mass : ndarray of shape (k,)
        The points' probabilities, which are the masses over their sum.
    law : Law
        The law of Z at each point, as `Noise.law` gives it.

    Examples
    --------
    Z is 1 or 9 with equal chances. Not acting forgoes 7 half the time, and acting loses 1 half the time.

    >>> import calib_core as cc
    >>> model = cc.CostModel(h=[5], noise=cc.noise("two_point", sigma=4), gamma=2)
    >>> model.eta_pos.tolist(), model.eta_neg.tolist(), model.stake.tolist()
    ([3.5], [0.5], [3.0])
    """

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
        means, masses = read_only(means), read_only(normalised_mass(mass, means.size))
        vars(self).update(h=means, noise=noise, gamma=cost, mass=masses, law=noise.law(means, cost))

    def _meaning(self) -> Hashable:
        return tuple(self.h.tolist()), self.noise, self.gamma, tuple(self.mass.tolist())

    def __getstate__(self) -> dict[str, Any]:
        return {"h": self.h, "noise": self.noise, "gamma": self.gamma, "mass": self.mass}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Not through the constructor: dividing the masses by their sum once more could change their last digits."""
        vars(self).update(state, law=state["noise"].law(state["h"], state["gamma"]))

    @cached_property
    def stake(self) -> Array:
        """h − γ at each x: the expected profit of acting. Its size is the regret of the wrong decision."""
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
        """Seeded draws of (X, Z).

        Parameters
        ----------
        n : int
            The number of draws, from 1 to 2,000,000.
        seed : int, default 0
            From 0 to 2⁵³. With the same seed, a larger n extends the sample, and another σ stretches the same draws.

        Returns
        -------
        point, z : ndarray of shape (n,)
            A named pair: each draw's index into `h`, and its outcome.

        Examples
        --------
        >>> import calib_core as cc
        >>> point, z = cc.CostModel([1, 5], cc.noise("two_point", 4), gamma=2).sample(100)
        >>> sorted(set(z[point == 1].tolist()))  # 5 ± 4
        [1.0, 9.0]
        """
        for_x, for_z = ranks(n, seed)
        point = np.minimum(np.searchsorted(np.cumsum(self.mass), for_x), np.flatnonzero(self.mass)[-1])
        law = self.noise.at(point).law(self.h[point], self.gamma)
        return Sample(point, law.outcomes(self.noise.variates(for_z)))


def to_label_and_cost(z: ArrayLike, gamma: float) -> tuple[Values, Values]:
    """Turn outcomes into labels, and the costs of getting them wrong. `to_outcome` is the inverse.

    Parameters
    ----------
    z : float or array_like
        Outcomes. One that is not finite raises InputError.
    gamma : float
        The cost γ of acting.

    Returns
    -------
    y, cost : float or ndarray
        sign(z − γ), with sign(0) = −1, and |z − γ|, both in the shape of `z`.

    Examples
    --------
    >>> import calib_core as cc
    >>> y, cost = cc.to_label_and_cost([0, 2, 7], gamma=2)
    >>> y.tolist(), cost.tolist()
    ([-1.0, -1.0, 1.0], [2.0, 0.0, 5.0])
    """
    profit = finite(z, "An outcome") - number(gamma, "The cost γ")
    return unwrap(np.where(profit > 0, 1.0, -1.0)), unwrap(np.abs(profit))


def to_outcome(y: ArrayLike, cost: ArrayLike, gamma: float = 0.0) -> Values:
    """Turn labels and their costs into outcomes, Z = γ + Y·cost. Bad input raises InputError.

    Parameters
    ----------
    y : float or array_like
        Labels, each −1 or +1.
    cost : float or array_like
        The cost of getting each wrong, finite and at least 0. If both are arrays, they must have one shape.
    gamma : float, default 0
        The cost γ of acting.

    Returns
    -------
    float or ndarray
        The outcomes.

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.to_outcome([-1, 1], cost=[2, 5], gamma=2).tolist()
    [0.0, 7.0]
    """
    labels, costs = finite(y, "A label"), finite(cost, "A cost", low=0.0)
    if (np.abs(labels) != 1).any():
        raise InputError("A label must be −1 or +1.")
    if labels.ndim and costs.ndim and labels.shape != costs.shape:
        raise InputError("There must be one cost for each label.")
    return unwrap(number(gamma, "The cost γ") + labels * costs)
