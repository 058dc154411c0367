"""Both regrets of a classifier on a finite distribution, with plain or example-dependent costs."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from calib_core.arrays import Array, Mask, Values, checked, unwrap, weighted_sum
from calib_core.engine.infimum import Infima, LossCurve
from calib_core.errors import InputError
from calib_core.hull import Hull
from calib_core.loss import Loss
from calib_core.threads import cached_property


class Bound(Protocol):
    """What a `Calibration` and a `CostBound` have in common."""

    @property
    def loss(self) -> Loss: ...
    @property
    def curve(self) -> LossCurve: ...
    @property
    def max_eps(self) -> float: ...
    def nu(self, eps: ArrayLike) -> Values: ...
    def psi(self, eps: ArrayLike) -> Values: ...
    def regret_bound(self, r: ArrayLike) -> Values: ...


class Regrets(NamedTuple):
    regret: Values
    surrogate: Values


class Risks(NamedTuple):
    """R(f), R*, R_L(f) and R*_L."""

    risk: Values
    best_risk: float
    surrogate_risk: Values
    best_surrogate_risk: float


class Chain(NamedTuple):
    """The proof of Theorem 1. No term exceeds the next; e is the stake |2η − 1| and W marks a wrong prediction."""

    psi_of_regret: Values
    mean_psi: Values
    mean_nu: Values
    mean_gap: Values
    surrogate: Values


@dataclass(frozen=True, eq=False)
class Problem:
    """Finitely many x under a loss. A classifier is one score per x, along the last axis of an array.

    At each x the surrogate weighs L(+1, t) by `w_pos` and L(−1, t) by `w_neg`. Predicting −1 costs `stake`
    more than predicting +1, and the better of the two costs `unavoidable`.
    """

    bound: Bound
    mass: Array
    w_pos: Array
    w_neg: Array
    stake: Array
    unavoidable: Array
    gap: Array

    @cached_property
    def infima(self) -> Infima:
        return self.bound.curve.infima(self.w_pos, self.w_neg)

    @cached_property
    def minimizers(self) -> Array:
        """The surrogate's best score at each x, or ±∞ where it is only approached.

        For `calibrate("exponential").problem([0.5, 1])` they are 0 and +∞.
        """
        return self.bound.curve.minimizer(self.w_pos, self.w_neg)

    @cached_property
    def best_scores(self) -> Array:
        """The surrogate's minimiser. Where it is only approached, a finite score that does as well."""
        return self._usable(self.minimizers.copy(), np.zeros(self.mass.size, dtype=bool))

    @cached_property
    def wrong_scores(self) -> Array:
        """The best scores that predict wrongly. Where that would be 0 but 0 predicts rightly, one just above."""
        scores = self.bound.curve.minimizer(self.w_pos, self.w_neg, half=-np.sign(self.stake))
        return self._usable(scores, (scores == 0) & (self.stake < 0))

    def _usable(self, scores: Array, must_be_positive: Mask) -> Array:
        curve = self.bound.curve
        for at in np.flatnonzero(np.isinf(scores) | must_be_positive):
            scores[at] = curve.stand_in(self.w_pos[at], self.w_neg[at], scores[at])
        return scores

    def _checked(self, scores: ArrayLike) -> Array:
        array = np.atleast_1d(checked(scores, "A score"))
        if array.shape[-1] != self.mass.size:
            raise InputError(f"There must be one score for each of the {self.mass.size} points.")
        return array

    def mean(self, values: ArrayLike) -> Values:
        """The expectation over X, in which a point without mass counts for nothing even if infinite."""
        return unwrap(np.where(self.mass > 0, values, 0.0) @ self.mass)

    def wrong(self, scores: ArrayLike) -> Mask:
        """Where the prediction differs from the best rule's. A score of 0 predicts −1."""
        return np.not_equal(self._checked(scores) > 0, self.stake > 0)

    def excess(self, scores: ArrayLike) -> Array:
        """C(x, score) − C*(x) at each x."""
        array, loss = self._checked(scores), self.bound.loss
        risks = weighted_sum(self.w_pos, loss(1, array), self.w_neg, loss(-1, array))
        return np.where(risks > self.infima.best + self.infima.noise, risks - self.infima.best, 0.0)

    def regrets(self, scores: ArrayLike) -> Regrets:
        return Regrets(self.mean(np.abs(self.stake) * self.wrong(scores)), self.mean(self.excess(scores)))

    def risks(self, scores: ArrayLike) -> Risks:
        regret, surrogate = self.regrets(scores)
        best, best_surrogate = self.mean(self.unavoidable), self.mean(self.infima.best)
        return Risks(best + regret, best, best_surrogate + surrogate, best_surrogate)

    @cached_property
    def _bounds_at_stakes(self) -> tuple[Array, Array, Array]:
        eps = np.minimum(np.abs(self.stake), self.bound.max_eps)
        return self.bound.psi(eps), self.bound.nu(eps), self.gap

    def chain(self, scores: ArrayLike) -> Chain:
        wrong, (regret, surrogate) = self.wrong(scores), self.regrets(scores)
        psi, nu, gap = (self.mean(values * wrong) for values in self._bounds_at_stakes)
        return Chain(self.bound.psi(np.minimum(regret, self.bound.max_eps)), psi, nu, gap, surrogate)

    @cached_property
    def frontier(self) -> Hull:
        """A lower bound on the surrogate regret at each regret: the cheapest mistakes are made first."""
        counts = (self.stake != 0) & (self.mass > 0)
        mass, stake, gap = self.mass[counts], np.abs(self.stake[counts]), self.gap[counts]
        order = np.argsort(gap / stake, kind="stable")
        return Hull(*(np.append(0.0, np.cumsum((mass * part)[order])) for part in (stake, gap)))
