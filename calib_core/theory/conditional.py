"""C, C*, C⁻, t* and H: the risks of one loss at one threshold, η by η."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import EPS, Array, Values, checked, unwrap, weighted_sum
from calib_core.engine.infimum import Infima, LossCurve
from calib_core.losses.loss import Loss
from calib_core.losses.slopes import best_scores


class ConditionalRisks:
    """The methods of a `Calibration` that look at each η on its own, and so need no hull and no verdict."""

    loss: Loss
    threshold: float
    curve: LossCurve

    def conditional_risk(self, eta: ArrayLike, t: ArrayLike) -> Values:
        """C(η, t) = η·L(+1, t) + (1 − η)·L(−1, t), where 0·∞ = 0.

        Parameters
        ----------
        eta : array_like
            P(Y = +1 | x), in [0, 1].
        t : array_like
            Scores, broadcast against `eta`. ±∞ gives the limit.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.calibrate("hinge").conditional_risk(0.8, 0.5), 6)  # 0.8·0.5 + 0.2·1.5
        0.7
        """
        eta = checked_eta(eta)
        return unwrap(weighted_sum(eta, self.loss(1, t), 1 - eta, self.loss(-1, t)))

    def optimal_risk(self, eta: ArrayLike) -> Values:
        """C*(η), the infimum of C(η, ·).

        Parameters
        ----------
        eta : array_like
            P(Y = +1 | x), in [0, 1].

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.calibrate("exponential").optimal_risk(0.8), 6)  # 2√(η(1 − η))
        0.8
        """
        return unwrap(self._infima(eta)[0].best)

    def wrong_sign_risk(self, eta: ArrayLike) -> Values:
        """C⁻(η), the infimum of C(η, t) over t(η − γ) ≤ 0.

        The score 0 counts as wrong on both sides of γ, and at η = γ every score does.

        Parameters
        ----------
        eta : array_like
            P(Y = +1 | x), in [0, 1].

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.calibrate("hinge").wrong_sign_risk(0.8), 6)  # φ(0)
        1.0
        """
        infima, sign = self._infima(eta)
        return unwrap(infima.wrong(sign))

    def gap(self, eta: ArrayLike) -> Values:
        """H(η) = C⁻(η) − C*(η): the least that a score of the wrong sign costs.

        Parameters
        ----------
        eta : array_like
            P(Y = +1 | x), in [0, 1].

        Returns
        -------
        float or ndarray
            Never negative. A gap that rounding can explain is reported as 0.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.calibrate("hinge").gap(0.8), 6)  # |2η − 1|
        0.6
        """
        infima, sign = self._infima(eta)
        return unwrap(infima.gap(sign))

    def minimizer(self, eta: ArrayLike) -> Values:
        """t*(η): the best score nearest 0, the negative one in a tie, or ±∞ where none is best.

        Parameters
        ----------
        eta : array_like
            P(Y = +1 | x), in [0, 1].

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.calibrate("squared").minimizer(0.8), 6)  # 2η − 1
        0.6
        >>> cc.calibrate("exponential").minimizer(1.0)
        inf
        """
        eta = checked_eta(eta)
        if self.curve.is_draft:
            return unwrap(self.curve.minimizer(eta, 1 - eta))
        return unwrap(best_scores(self.loss, eta.ravel()).reshape(eta.shape))

    def wrong_sign_minimizer(self, eta: ArrayLike) -> Values:
        """The score at which C⁻(η) is attained or approached.

        Parameters
        ----------
        eta : array_like
            P(Y = +1 | x), in [0, 1].

        Returns
        -------
        float or ndarray
            At most 0 where η > γ, and at least 0 where η < γ. It may be infinite.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.calibrate("squared", threshold=0.9).wrong_sign_minimizer(0.8), 6)  # 2η − 1, although η < γ
        0.6
        """
        eta = checked_eta(eta)
        return unwrap(self.curve.minimizer(eta, 1 - eta, half=np.sign(self.threshold - eta)))

    def eps(self, eta: ArrayLike) -> Values:
        """ε = 2|η − γ|, the regret of a wrong prediction at η.

        Parameters
        ----------
        eta : array_like
            P(Y = +1 | x), in [0, 1].

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.calibrate("hinge", threshold=0.25).eps(0.75)
        1.0
        """
        return unwrap(2 * np.abs(checked_eta(eta) - self.threshold))

    def gaps_at(self, eps: Array) -> tuple[Array, Array]:
        """The rows η = γ + ε/2 and η = γ − ε/2, clipped to [0, 1], and H there; or ∞ where η had left [0, 1].

        >>> import calib_core as cc
        >>> import numpy as np
        >>> eta, gap = cc.calibrate("squared").gaps_at(np.array([0.5]))
        >>> eta.tolist(), gap.round(6).tolist()  # H = (2η − 1)²
        ([[0.75], [0.25]], [[0.25], [0.25]])
        """
        shift = np.stack([eps / 2, -eps / 2])
        w_pos, w_neg = self.threshold + shift, (1 - self.threshold) - shift
        inside = np.minimum(w_pos, w_neg) > -2 * EPS
        # H can rise like a square root at η = 0 and 1, so rounding there must not leave a remainder.
        w_pos, w_neg = (np.where(w < 2 * EPS, 0.0, w) for w in (w_pos, w_neg))
        gaps = np.full(shift.shape, np.inf)
        mirrored = self.threshold == 0.5 and self.curve.is_symmetric
        inside[1] &= not mirrored
        gaps[inside] = self.curve.infima(w_pos[inside], w_neg[inside]).gap(np.sign(shift[inside]))
        if mirrored:
            gaps[1] = gaps[0]
        return np.where(w_neg == 0, 1.0, np.minimum(w_pos, 1.0)), gaps

    def _infima(self, eta: ArrayLike) -> tuple[Infima, Array]:
        eta = checked_eta(eta)
        return self.curve.infima(eta, 1 - eta), np.sign(eta - self.threshold)


def checked_eta(eta: ArrayLike) -> Array:
    return checked(eta, "η", 0.0, 1.0)
