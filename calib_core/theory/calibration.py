"""ν, ψ and the regret bound of one loss at one threshold, built on its conditional risks."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Values, checked, normalised_mass, number, unwrap
from calib_core._util.display import Showable
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core._util.values import Value, remembered, wording_of
from calib_core.engine.hull import Hull
from calib_core.engine.infimum import LossCurve
from calib_core.losses.loss import Loss, LossLike, as_loss, checked_threshold
from calib_core.theory.conditional import ConditionalRisks, checked_eta
from calib_core.theory.order import PowerLaw, nu_law
from calib_core.theory.regret import Problem
from calib_core.theory.transform import most_regret, sampled_hull
from calib_core.theory.verdict import Verdict, judge


@dataclass(frozen=True, eq=False)
class Witness:
    """A distribution on one or two points and a classifier that meet the bound.

    Attributes
    ----------
    mass, eta, score : ndarray
        Each point's probability, its η, and its score.
    slack : float
        Their surrogate regret minus ψ(ε).

    Examples
    --------
    >>> import calib_core as cc
    >>> witness = cc.calibrate("squared").witness(0.5)
    >>> witness.mass.tolist(), abs(witness.slack) < 1e-6
    ([1.0], True)
    """

    mass: Array
    eta: Array
    score: Array
    slack: float


@dataclass(frozen=True, eq=False)
class Calibration(ConditionalRisks, Showable, Value):
    """The risks, the regret bound and the verdict of one loss at one threshold. Make one with `calibrate`.

    Functions of η, t, ε or r take a scalar or an array, and return a float or an array of that shape. A NaN or a value
    out of range raises `InputError`. The prediction is the sign of the score, and 0 predicts −1.

    Attributes
    ----------
    loss : Loss
    threshold : float
        γ: the best prediction is +1 where η > γ. A false positive costs 2γ, and a false negative 2(1 − γ).
    curve : LossCurve
        The loss's own scan, or a draft of it.

    Examples
    --------
    >>> import calib_core as cc
    >>> cal = cc.calibrate("squared")
    >>> cal.verdict.calibrated, round(cal.psi(0.5), 6)  # ψ(ε) = ε²
    (True, 0.25)
    """

    loss: Loss
    threshold: float
    curve: LossCurve = field(repr=False)

    def _meaning(self) -> Hashable:
        return self.loss, self.threshold, self.curve.is_draft

    def _wording(self) -> Hashable:
        return wording_of(self.loss)

    def __reduce__(self) -> tuple[Any, ...]:
        return _calibrate, (self.loss, self.threshold, self.curve.is_draft)

    @property
    def max_eps(self) -> float:
        """The largest ε = 2|η − γ|, and so the largest regret."""
        return 2 * max(self.threshold, 1 - self.threshold)

    @cached_property
    def verdict(self) -> Verdict:
        """Whether the loss is calibrated at this threshold, and why."""
        return judge(self.loss, self.threshold, self.curve)

    def nu(self, eps: ArrayLike) -> Values:
        """ν(ε), the smaller H at γ ± ε/2 among those inside [0, 1].

        Parameters
        ----------
        eps : array_like
            From 0 to `max_eps`.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.calibrate("truncated hinge").nu(0.5), 6)  # min(3ε/2, (1 + 3ε)/4)
        0.625
        """
        return unwrap(self.gaps_at(self._checked_eps(eps))[1].min(axis=0))

    def psi(self, eps: ArrayLike) -> Values:
        """ψ(ε) = ν**(ε), the largest convex function below ν. Every classifier has ψ(regret) ≤ surrogate regret.

        Where ν is its own hull it lies under the sampled one, so the smaller of the two is exact.

        Parameters
        ----------
        eps : array_like
            From 0 to `max_eps`.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.calibrate("exponential").psi(0.6), 6)  # 1 − √(1 − ε²)
        0.2
        """
        return self.nu_and_psi(eps)[1]

    def nu_and_psi(self, eps: ArrayLike) -> tuple[Values, Values]:
        """`nu(eps)` and `psi(eps)`, for the cost of one.

        >>> import calib_core as cc
        >>> [round(value, 6) for value in cc.calibrate("truncated hinge").nu_and_psi(0.5)]
        [0.625, 0.5]
        """
        nu = self.nu(eps)
        return nu, unwrap(np.minimum(nu, self.hull(self._checked_eps(eps))))

    def regret_bound(self, r: ArrayLike) -> Values:
        """The largest ε with ψ(ε) ≤ r: the most regret that a surrogate regret of r allows.

        Parameters
        ----------
        r : array_like
            Surrogate regrets, at least 0.

        Returns
        -------
        float or ndarray
            From 0 to `max_eps`. At r = 0 it is 0 for a calibrated loss.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.calibrate("squared").regret_bound(0.09), 6)  # √r
        0.3
        """
        levels = checked(r, "The surrogate regret", low=0.0)
        flat = levels.ravel()
        bound = most_regret(self.psi, self.hull, flat, 2 if self.curve.is_draft else 4)
        if (flat == 0).any():
            # Rounding hides a tiny ψ and a narrow band of zeros alike; the verdict tells them apart.
            ends = np.ravel(self.verdict.failing)
            if self.verdict.calibrated or ends.size:
                bound[flat == 0] = np.max(self.eps(ends), initial=0.0)
        return unwrap(bound.reshape(levels.shape))

    def problem(self, eta: ArrayLike, mass: ArrayLike | None = None) -> Problem:
        """A finite distribution under this loss.

        Parameters
        ----------
        eta : array_like of shape (n,)
            P(Y = +1 | x) at each of n ≥ 1 points, in [0, 1].
        mass : array_like of shape (n,), optional
            Finite, not negative, and not all 0. Masses are normalised, and equal if left out.

        Returns
        -------
        Problem

        Examples
        --------
        >>> import calib_core as cc
        >>> problem = cc.calibrate("hinge").problem([0.25, 1.0], mass=[3, 1])
        >>> problem.mass.round(6).tolist(), problem.stake.tolist()  # the stake is 2η − 1
        ([0.75, 0.25], [-0.5, 1.0])
        """
        etas, gamma = np.atleast_1d(checked_eta(eta)), self.threshold
        if etas.ndim != 1 or not etas.size:
            raise InputError("η must be a list with at least one value.")
        unavoidable = 2 * np.minimum((1 - gamma) * etas, gamma * (1 - etas))
        masses = normalised_mass(mass, etas.size)
        return Problem(self, masses, etas, 1 - etas, 2 * (etas - gamma), unavoidable, self.gap(etas))

    def witness(self, eps: float) -> Witness:
        """At most two points, and scores on them, with regret ε and surrogate regret ψ(ε).

        A best wrong score that is infinite, or is 0 where 0 predicts rightly, is replaced by one that can be used. What
        that costs shows in `slack`.

        Parameters
        ----------
        eps : float
            The regret, from 0 to `max_eps`.

        Returns
        -------
        Witness

        Examples
        --------
        >>> import calib_core as cc
        >>> witness = cc.calibrate("squared").witness(0.5)
        >>> witness.eta.tolist(), witness.score.tolist()  # η = (1 + ε)/2, and 0 predicts −1
        ([0.75], [0.0])
        """
        target, hull = number(eps, "ε", 0.0, self.max_eps), self.hull
        rounding = 1e-11 * self.curve.scale + 8 * self.curve.rounding
        parts, mass = np.array([target]), np.ones(1)
        if self.nu(target) > hull(target) + rounding:
            right = int(np.clip(np.searchsorted(hull.x, target), 1, hull.x.size - 1))
            parts = hull.x[right - 1 : right + 1]
            mass = np.array([parts[1] - target, target - parts[0]]) / (parts[1] - parts[0])
        etas, gaps = self.gaps_at(parts)
        # In a tie the upper side is better: there the score 0 really is wrong.
        problem = self.problem(np.where(gaps[0] <= gaps[1] + rounding, etas[0], etas[1]), mass)
        slack = problem.regrets(problem.wrong_scores).surrogate - self.psi(target)
        return Witness(problem.mass, problem.w_pos, problem.wrong_scores, slack)

    @cached_property
    def corners(self) -> Array:
        """The ε at which ν may jump or kink: where one side leaves [0, 1], and where basins tie."""
        return np.append(self.eps(self.curve.ties), 2 * min(self.threshold, 1 - self.threshold))

    @property
    def main_corners(self) -> Array:
        """Few enough for a figure's grid: the eight longest jumps between basins, and the end of one side."""
        return np.append(self.corners[:8], self.corners[-1])

    @cached_property
    def hull(self) -> Hull:
        """The hull of sampled ν."""
        return sampled_hull(self.nu, self.max_eps, self.corners, self.curve)

    @cached_property
    def power_law(self) -> PowerLaw | None:
        """How ν and ψ start from 0, and whether that comes from the formula or was measured."""
        return nu_law(self.loss, self.threshold) if self.verdict.calibrated else None

    @property
    def order(self) -> float | None:
        """The s with ψ(ε) ≈ const·ε^s near 0. None if ψ is 0 there, or if no measured slope has settled."""
        return self.power_law.order if self.power_law else None

    def _checked_eps(self, eps: ArrayLike) -> Array:
        return checked(eps, "ε", 0.0, self.max_eps)


def calibrate(loss: LossLike, threshold: float = 0.5, *, draft: bool = False) -> Calibration:
    """The calibration of a loss at a threshold. A bad loss or threshold raises `InputError`.

    Parameters
    ----------
    loss : Loss or str
        A loss, a catalogue name or a formula.
    threshold : float, default 0.5
        γ, strictly between 0 and 1. The loss is not reweighted for it; `Loss.cost_weighted` does that.
    draft : bool, default False
        A draft answers by table look-up, to about six digits: fast enough for the frames of a slider.

    Returns
    -------
    Calibration

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.calibrate("hinge").verdict.calibrated, cc.calibrate("hinge", threshold=0.3).verdict.calibrated
    (True, False)
    """
    return _calibrate(as_loss(loss), checked_threshold(threshold), draft)


@remembered(256)
def _calibrate(loss: Loss, threshold: float, draft: bool) -> Calibration:
    return Calibration(loss, threshold, loss.curve.draft if draft else loss.curve)
