"""C, C*, C⁻, t* and H: the risks of one loss at one threshold, η by η."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from calib_core.arrays import EPS, Array, Values, checked, unwrap, weighted_sum
from calib_core.engine.infimum import Infima, LossCurve
from calib_core.loss import Loss


class ConditionalRisks:
    """The methods of a `Calibration` that look at each η on its own, and so need no hull and no verdict."""

    loss: Loss
    threshold: float
    curve: LossCurve

    def conditional_risk(self, eta: ArrayLike, t: ArrayLike) -> Values:
        """C(η, t) = η·L(+1, t) + (1 − η)·L(−1, t)."""
        eta = checked_eta(eta)
        return unwrap(weighted_sum(eta, self.loss(1, t), 1 - eta, self.loss(-1, t)))

    def optimal_risk(self, eta: ArrayLike) -> Values:
        """C*(η), the infimum of C(η, ·)."""
        return unwrap(self._infima(eta)[0].best)

    def wrong_sign_risk(self, eta: ArrayLike) -> Values:
        """C⁻(η), the infimum of C(η, t) over t(η − γ) ≤ 0."""
        infima, sign = self._infima(eta)
        return unwrap(infima.wrong(sign))

    def gap(self, eta: ArrayLike) -> Values:
        """H(η) = C⁻(η) − C*(η)."""
        infima, sign = self._infima(eta)
        return unwrap(infima.gap(sign))

    def minimizer(self, eta: ArrayLike) -> Values:
        """t*(η): the best score nearest 0, the negative one in a tie, or ±∞ where none is best."""
        eta = checked_eta(eta)
        return unwrap(self.curve.minimizer(eta, 1 - eta))

    def wrong_sign_minimizer(self, eta: ArrayLike) -> Values:
        """The score at which C⁻(η) is attained or approached."""
        eta = checked_eta(eta)
        return unwrap(self.curve.minimizer(eta, 1 - eta, half=np.sign(self.threshold - eta)))

    def eps(self, eta: ArrayLike) -> Values:
        """ε = 2|η − γ|, the regret of a wrong prediction at η."""
        return unwrap(2 * np.abs(checked_eta(eta) - self.threshold))

    def gaps_at(self, eps: Array) -> tuple[Array, Array]:
        """The rows η = γ + ε/2 and η = γ − ε/2, and H there; H is ∞ where η leaves [0, 1]."""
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
