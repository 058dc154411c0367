"""Both regrets of a classifier on a finite distribution, with plain or example-dependent costs."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Mask, Values, checked, unwrap, weighted_sum
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core.engine.hull import Hull
from calib_core.engine.infimum import Infima, LossCurve
from calib_core.losses.loss import Loss


class RegretBound(Protocol):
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
    """How far a classifier is from the best of all. For several classifiers, each field is an array.

    Attributes
    ----------
    regret : float or ndarray
        R(f) − R*, in the cost of wrong predictions.
    surrogate : float or ndarray
        R_L(f) − R*_L, in the loss.

    Examples
    --------
    >>> import calib_core as cc
    >>> problem = cc.calibrate("hinge").problem([0.25, 0.75])
    >>> round(problem.regrets([1, 1]).regret, 6)
    0.25
    """

    regret: Values
    surrogate: Values


class Risks(NamedTuple):
    """The risks whose differences are the two regrets.

    Attributes
    ----------
    risk : float or ndarray
        R(f), the expected cost of wrong predictions, for each classifier.
    best_risk : float
        R*, its infimum over all classifiers.
    surrogate_risk : float or ndarray
        R_L(f), the expected loss, for each classifier.
    best_surrogate_risk : float
        R*_L, its infimum over all classifiers.

    Examples
    --------
    >>> import calib_core as cc
    >>> problem = cc.calibrate("hinge").problem([0.25, 0.75])
    >>> round(problem.risks([1, 1]).best_risk, 6)
    0.25
    """

    risk: Values
    best_risk: float
    surrogate_risk: Values
    best_surrogate_risk: float


class Chain(NamedTuple):
    """The proof of Theorem 1. No term exceeds the next.

    Below, e is the size of the stake, |2η − 1| with plain costs, and W marks a wrong prediction.

    Attributes
    ----------
    psi_of_regret : float or ndarray
        ψ(E[e·W]).
    mean_psi : float or ndarray
        E[ψ(e)·W].
    mean_nu : float or ndarray
        E[ν(e)·W].
    mean_gap : float or ndarray
        E[H·W].
    surrogate : float or ndarray
        The surrogate regret, E[C − C*].

    Examples
    --------
    >>> import calib_core as cc
    >>> problem = cc.calibrate("hinge").problem([0.25, 0.75])
    >>> chain = problem.chain([0.5, 0.5])
    >>> bool(chain.psi_of_regret <= chain.surrogate + 1e-9)
    True
    """

    psi_of_regret: Values
    mean_psi: Values
    mean_nu: Values
    mean_gap: Values
    surrogate: Values


@dataclass(frozen=True, eq=False)
class Problem:
    """Finitely many x under a loss. Get one from `Calibration.problem` or `CostBound.problem`.

    A classifier is one score per x, along the last axis of an array, so many go in one call. A score of 0 predicts −1,
    and ±∞ is allowed. A NaN, or a last axis of the wrong length, raises `InputError`.

    Attributes
    ----------
    bound : Calibration or CostBound
        The loss, with its ν and ψ.
    mass : ndarray of shape (n,)
        The probability of each x.
    w_pos, w_neg : ndarray of shape (n,)
        The weights of L(+1, t) and L(−1, t) in the surrogate: η and 1 − η, or the expected costs η₁ and η₋₁.
    stake : ndarray of shape (n,)
        How much more predicting −1 costs than predicting +1: 2(η − γ), or h − γ.
    unavoidable : ndarray of shape (n,)
        What the better of the two predictions costs.
    gap : ndarray of shape (n,)
        H at each x.

    Examples
    --------
    >>> import calib_core as cc
    >>> problem = cc.calibrate("hinge").problem([0.25, 0.75])
    >>> problem.regrets([[-1, 1], [1, 1], [1, -1]]).regret.tolist()  # each mistake adds ½·|2η − 1|
    [0.0, 0.25, 0.5]
    """

    bound: RegretBound
    mass: Array
    w_pos: Array
    w_neg: Array
    stake: Array
    unavoidable: Array
    gap: Array

    @cached_property
    def infima(self) -> Infima:
        """The least surrogate risk at each x, on t ≤ 0 and on t ≥ 0."""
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
        """The expectation over X, in which a point without mass counts for nothing even if infinite.

        >>> import calib_core as cc
        >>> cc.calibrate("hinge").problem([0.1, 0.5, 0.9], mass=[1, 1, 0]).mean([2, 4, float("inf")])
        3.0
        """
        return unwrap(np.where(self.mass > 0, values, 0.0) @ self.mass)

    def wrong(self, scores: ArrayLike) -> Mask:
        """Where the prediction differs from the best rule's. A score of 0 predicts −1, as that rule does at stake 0.

        >>> import calib_core as cc
        >>> problem = cc.calibrate("hinge").problem([0.25, 0.75])
        >>> problem.wrong([0, 0]).tolist()
        [False, True]
        """
        return np.not_equal(self._checked(scores) > 0, self.stake > 0)

    def excess(self, scores: ArrayLike) -> Array:
        """C(x, score) − C*(x) at each x.

        >>> import calib_core as cc
        >>> problem = cc.calibrate("hinge").problem([0.25, 0.75])
        >>> problem.excess([-1, 0]).round(6).tolist()  # C* = 2·min(η, 1 − η), and C = 1 at the score 0
        [0.0, 0.5]
        """
        array, loss = self._checked(scores), self.bound.loss
        risks = weighted_sum(self.w_pos, loss(1, array), self.w_neg, loss(-1, array))
        return np.where(risks > self.infima.best + self.infima.noise, risks - self.infima.best, 0.0)

    def regrets(self, scores: ArrayLike) -> Regrets:
        """The regret and the surrogate regret of each classifier.

        Parameters
        ----------
        scores : array_like of shape (..., n)
            One score for each point, along the last axis.

        Returns
        -------
        Regrets

        Examples
        --------
        >>> import calib_core as cc
        >>> problem = cc.calibrate("hinge").problem([0.25, 0.75])
        >>> [round(each, 6) for each in problem.regrets([1, 1])]  # ½·|2η − 1| and ½·(1.5 − 0.5), both at η = ¼
        [0.25, 0.5]
        """
        return Regrets(self.mean(np.abs(self.stake) * self.wrong(scores)), self.mean(self.excess(scores)))

    def risks(self, scores: ArrayLike) -> Risks:
        """The risk and the surrogate risk of each classifier, and the least that each can be.

        Parameters
        ----------
        scores : array_like of shape (..., n)
            One score for each point, along the last axis.

        Returns
        -------
        Risks

        Examples
        --------
        >>> import calib_core as cc
        >>> problem = cc.calibrate("hinge").problem([0.25, 0.75])
        >>> [round(each, 6) for each in problem.risks([1, 1])]  # half of the labels are −1, and each of them loses 2
        [0.5, 0.25, 1.0, 0.5]
        """
        regret, surrogate = self.regrets(scores)
        best, best_surrogate = self.mean(self.unavoidable), self.mean(self.infima.best)
        return Risks(best + regret, best, best_surrogate + surrogate, best_surrogate)

    @cached_property
    def _bounds_at_stakes(self) -> tuple[Array, Array, Array]:
        eps = np.minimum(np.abs(self.stake), self.bound.max_eps)
        return self.bound.psi(eps), self.bound.nu(eps), self.gap

    def chain(self, scores: ArrayLike) -> Chain:
        """Each step from ψ(regret) up to the surrogate regret, as a number.

        Parameters
        ----------
        scores : array_like of shape (..., n)
            One score for each point, along the last axis.

        Returns
        -------
        Chain

        Examples
        --------
        >>> import calib_core as cc
        >>> problem = cc.calibrate("squared").problem([0.25, 0.75])  # ψ = ν = ε², and the excess is (t − t*)²
        >>> [round(each, 6) for each in problem.chain([0.5, 0.5])]
        [0.0625, 0.125, 0.125, 0.125, 0.5]
        """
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
