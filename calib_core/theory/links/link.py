"""A loss's link t*(η), its inverse and its weight function."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Values, checked, unwrap
from calib_core._util.display import Showable
from calib_core._util.errors import InputError
from calib_core._util.special import expit
from calib_core._util.threads import cached_property
from calib_core._util.values import Value, remembered, wording_of
from calib_core.engine.search import SAME_PLACE
from calib_core.losses.loss import Loss, LossLike, as_loss, checked_threshold
from calib_core.losses.sides import is_single_precision
from calib_core.losses.slopes import best_scores, is_best, slopes, stationary_chances
from calib_core.theory.calibration import calibrate
from calib_core.theory.conditional import checked_eta
from calib_core.theory.links import findings, strength
from calib_core.theory.links.findings import ETAS, Finding
from calib_core.theory.links.naming import named_link
from calib_core.theory.verdict import Basis

_WEAKEST_FIRST: tuple[Basis, ...] = ("undecided", "numerical", "proved")
# The relative distances to both sides of a score at which its η is read, for a formula and for a callable.
_BESIDE_FORMULA, _BESIDE_CALLABLE = 1e-11, 2e-5
_BAND_PROBE = 0.01
_SAME_ETA, _SAME_RISK = 1e-4, 1e-9
# Relative steps in η for the slope of C*′. Across the shorter one only a spike still shows in full.
_STEPS_FORMULA, _STEPS_CALLABLE = (1e-4, 1e-7), (2e-3, 1e-5)
_MOST_CUTS_IN_A_JUMP = 10
_MOST_JUMPS, _SECTIONS = 6, np.linspace(0, 1, 33)


@dataclass(frozen=True, eq=False)
class Link(Showable, Value):
    """What a loss's best score says about η. Make one with `link`.

    Functions of η or t take a scalar or an array, and return a float or an array of that shape.

    Attributes
    ----------
    loss : Loss

    Examples
    --------
    >>> import calib_core as cc
    >>> focal = cc.link("focal")
    >>> focal.recoverable, focal.proper, round(focal.probability(focal.score(0.9)), 9)
    (True, False, 0.9)
    """

    loss: Loss

    def _meaning(self) -> Hashable:
        return self.loss

    def _wording(self) -> Hashable:
        return wording_of(self.loss)

    def __reduce__(self) -> tuple[Any, ...]:
        return _link, (self.loss,)

    @cached_property
    def _grid_scores(self) -> Array:
        return best_scores(self.loss, ETAS)

    @cached_property
    def recovery(self) -> Finding:
        """The answer `recoverable`, with its own basis and reason."""
        return findings.recovery(self.loss, self._grid_scores)

    @cached_property
    def properness(self) -> Finding:
        """The answer `proper`, with its own basis and reason."""
        return findings.properness(self.loss, self._grid_scores, self.recovery)

    @property
    def recoverable(self) -> bool | None:
        """Whether the best score gives η back: no score is best for two values of η in (0, 1). None if undecided."""
        return self.recovery.holds

    @property
    def proper(self) -> bool | None:
        """Whether σ(t*) is η itself: strictly proper, with the sigmoid as link. None if undecided."""
        return self.properness.holds

    @cached_property
    def formula(self) -> str | None:
        """The link as an equation, such as "η = σ(2t)", if it gives η back and fits one of the usual families."""
        rows = np.abs(ETAS - 0.5) < 0.495
        tolerance = findings.score_tolerance(self.loss)
        return named_link(ETAS[rows], self._grid_scores[rows], tolerance) if self.recoverable else None

    @cached_property
    def strong_properness(self) -> float | None:
        """The λ with C(η, t*(q)) − C*(η) ≥ λ(η − q)²/2: the infimum of `weight`, computed to five digits.

        It is 0 for a loss that does not give η back, and None if undecided.

        Examples
        --------
        >>> import calib_core as cc
        >>> [cc.link(name).strong_properness for name in ("logistic", "squared", "spherical", "hinge")]
        [4.0, 8.0, 1.0, 0.0]
        """
        if not self.recoverable:
            return None if self.recoverable is None else 0.0
        least = strength.least_weight(self.loss, self.weight)
        return least if strength.holds_with(least, self.loss, self.score) else None

    @property
    def increasing(self) -> bool:
        """Whether t* was never seen to fall as η rises. A recoverable loss then ranks the cases."""
        scores = np.clip(self._grid_scores, -1e300, 1e300)
        return bool((np.diff(scores) >= -1e-7 * (np.abs(scores[1:]) + self.loss.curve.score_scale)).all())

    @property
    def basis(self) -> Basis:
        """What `recoverable` and `proper` rest on: the weaker of the two bases."""
        return min(self.recovery.basis, self.properness.basis, key=_WEAKEST_FIRST.index)

    @property
    def reason(self) -> str:
        """The grounds for both, fit to show to a student."""
        return " ".join(dict.fromkeys([self.recovery.reason, self.properness.reason]))

    def score(self, eta: ArrayLike) -> Values:
        """The link t*(η): the best score nearest 0, or ±∞ where none is best.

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
        >>> round(cc.link("squared").score(0.8), 12)  # 2η − 1
        0.6
        """
        etas = checked_eta(eta)
        flat = etas.ravel()
        at = np.minimum(np.searchsorted(ETAS, flat), ETAS.size - 1)
        scores, is_new = self._grid_scores[at], ETAS[at] != flat
        if is_new.any():
            scores[is_new] = best_scores(self.loss, flat[is_new])
        return unwrap(scores.reshape(etas.shape))

    def reported(self, eta: ArrayLike) -> Values:
        """σ(t*(η)): the probability that a perfectly trained model reports. Against η it is the reliability curve.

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
        >>> round(cc.link("label smoothing").reported(0.9), 9)  # (1 − s)η + s/2, with s = 0.1
        0.86
        """
        return unwrap(expit(self.score(eta)))

    def probability(self, t: ArrayLike) -> Values:
        """The inverse link: the η for which the score t is best.

        Parameters
        ----------
        t : array_like
            Scores. For a model that outputs a probability p, the score is ln(p/(1 − p)).

        Returns
        -------
        float or ndarray
            NaN where t is best for no η, or for more than one.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.link("squared").probability([0.5, 2.0]).round(9).tolist()
        [0.75, nan]
        """
        scores, loss = checked(t, "The score t"), self.loss
        flat = scores.ravel()
        finite = np.where(np.isinf(flat), 0.0, flat)
        step = (_BESIDE_FORMULA if loss.tree else _BESIDE_CALLABLE) * np.maximum(np.abs(finite), loss.curve.score_scale)
        left, right = (stationary_chances(loss, finite + sign * step)[0] for sign in (-1, 1))
        with np.errstate(invalid="ignore"):
            eta = np.where(np.abs(right - left) <= _SAME_ETA, (left + right) / 2, np.nan)
        eta = np.where((eta > -1e-9) & (eta < 1 + 1e-9) & np.isfinite(flat), np.clip(eta, 0, 1), np.nan)
        # Slopes that have died away, as at ±∞, leave only a sure label to try.
        is_silent = np.isinf(flat) | (np.isnan(left) & np.isnan(right))
        if is_silent.any() and self.recoverable:
            lowest, highest = self._grid_scores[[0, -1]]
            way = 1 if highest > lowest else -1
            eta[is_silent & (way * flat >= way * highest)] = 1.0
            eta[is_silent & (way * flat <= way * lowest)] = 0.0
        known = ~np.isnan(eta)
        eta[known] = np.where(is_best(loss, eta[known], flat[known], _SAME_RISK), eta[known], np.nan)
        if self.recoverable is False and not self.recovery.within:
            # Where both slopes vanish, those beside a score do not show that it is best for a whole band.
            inward = eta[known] + _BAND_PROBE * np.where(eta[known] > 0.5, -1, 1)
            is_shared = is_best(loss, np.nan_to_num(inward), flat[known], _SAME_RISK)
            eta[known] = np.where(is_shared, np.nan, eta[known])
        return unwrap(eta.reshape(scores.shape))

    def weight(self, eta: ArrayLike) -> Values:
        """The weight function w(η) = −C*″(η): how much the loss cares about the threshold η.

        Parameters
        ----------
        eta : array_like
            In [0, 1].

        Returns
        -------
        float or ndarray
            To about six digits. It is ∞ at a spike, where C* has a corner, and NaN at 0 and 1. For a callable in single
            precision it is NaN.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.link("logistic").weight(0.2), 5)  # 1/(η(1 − η))
        6.25
        >>> cc.link("hinge").weight([0.3, 0.5]).tolist()
        [0.0, inf]
        """
        etas = checked_eta(eta)
        if is_single_precision(self.loss.sides):
            return unwrap(np.full(etas.shape, np.nan))
        shares = _STEPS_FORMULA if self.loss.tree else _STEPS_CALLABLE
        step = np.multiply.outer(shares, np.minimum(etas, 1 - etas))
        low, high = etas - step, etas + step
        change = self._change(*self.score(np.array([low, high])))
        with np.errstate(invalid="ignore", divide="ignore"):
            wide, narrow = change / (high - low)
        is_large = change > 1e-6 * self.loss.curve.scale
        is_spike = is_large[1] & (change[1] > 0.5 * change[0])
        # A spike within the wide step, but not at η itself, is no part of the weight there.
        return unwrap(np.where(is_spike, np.inf, np.where(is_large[0] & (narrow < 0.5 * wide), narrow, wide)))

    def _change(self, before: Array, after: Array) -> Array:
        """The rise of `_drop` between two best scores. Slopes give one that is too small for a difference of values."""
        rounding, unit = self.loss.curve.rounding, self.loss.curve.score_scale
        with np.errstate(invalid="ignore"):
            change, way = self._drop(after) - self._drop(before), after - before
            is_faint = (change < 1e8 * rounding) & (np.abs(way) < 1e-3 * np.maximum(np.abs(before), unit))
        change = np.where(change > 64 * rounding, change, 0.0)
        if self.loss.tree and self.recoverable and is_faint.any():
            pos, neg = slopes(self.loss, (before + way / 2)[is_faint])
            change[is_faint] = np.fmax((neg - pos) * way[is_faint], 0.0)
        return change

    def _drop(self, t: Array) -> Array:
        """−C*′ at the η where t is best, which by the envelope theorem is L(−1, t) − L(+1, t)."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.loss(-1, t) - self.loss(1, t))

    @cached_property
    def spikes(self) -> Array:
        """The η at which the best score jumps and the weight function has a spike: the six largest, in order."""
        rise = np.nan_to_num(np.diff(self._drop(self._grid_scores)), posinf=0.0)
        rate = np.pad(rise / np.diff(ETAS), 2, constant_values=np.inf)
        # A spike on a point of the grid is shared by two cells, so each is compared with those two places away.
        stands_out = (rate[2:-2] > 1.2 * np.maximum(rate[:-4], rate[4:])) & (rise > 1e-6 * self.loss.curve.scale)
        cells = np.flatnonzero(stands_out)[np.argsort(-rise[stands_out])][: 2 * _MOST_JUMPS]
        low, high, rows = ETAS[cells], ETAS[cells + 1], np.arange(cells.size)
        for _ in range(5 if cells.size else 0):
            points = low[:, None] + (high - low)[:, None] * _SECTIONS
            steepest = np.diff(self._drop(self.loss.curve.minimizer(points, 1 - points))).argmax(axis=1)
            low, high = points[rows, steepest], points[rows, steepest + 1]
        found = np.unique(np.round((low + high) / 2, 9))
        return np.asarray(found[np.isinf(self.weight(found))][:_MOST_JUMPS]) if found.size else found

    def cut(self, threshold: float) -> float | None:
        """The c for which predicting +1 where t > c is calibrated at this threshold, with no retraining.

        Parameters
        ----------
        threshold : float
            γ, strictly between 0 and 1.

        Returns
        -------
        float or None
            t*(γ), or a score within the jump if the link has one there. None if no cut helps.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.link("squared").cut(0.3), 9), cc.link("hinge").cut(0.3)
        (-0.4, None)
        """
        gamma, unit = checked_threshold(threshold), self.loss.curve.score_scale
        near = gamma + min(gamma, 1 - gamma) * np.array([-1e-3, -1e-8, 0, 1e-8, 1e-3])
        far_below, below, at, above, far_above = best_scores(self.loss, near)
        # A kink is placed only to rounding, which must not pass for a rise.
        if not far_below < far_above or np.isclose(far_below, far_above, rtol=SAME_PLACE, atol=0):
            return None
        with np.errstate(invalid="ignore"):
            is_a_jump = not above - below < 0.9 * (far_above - far_below)
        for _ in range(_MOST_CUTS_IN_A_JUMP if is_a_jump else 1):
            if is_a_jump:
                ends, stand_ins = np.array([below, above]), 2 * np.array([min(above, 0) - unit, max(below, 0) + unit])
                ends = np.where(np.abs(ends) > 1e9 * np.abs(stand_ins), stand_ins, ends)
                at = 0.0 if below < 0 < above else _round_middle(*ends.tolist())
            if not np.isfinite(at):
                return None
            try:
                verdict = calibrate(self.loss.with_cut(at), gamma).verdict
            except InputError:  # So far out, the loss has no reliable values.
                return None
            if verdict.calibrated is not False:
                return float(at)
            # Other best scores may lie within the jump. A cut that fails only below γ is too low.
            sides = {low + high < 2 * gamma for low, high in verdict.failing}
            if len(sides) != 1:
                return None
            below, above = (at, above) if True in sides else (below, at)
        return None


def _round_middle(low: float, high: float) -> float:
    """A short number that is very near the middle."""
    short = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return next((it for it in short if abs(2 * it - low - high) <= 0.01 * (high - low)), (low + high) / 2)


def link(loss: LossLike) -> Link:
    """The link of a loss: whether its best score gives η back, and how.

    Parameters
    ----------
    loss : Loss or str
        A loss, a catalogue name or a formula.

    Returns
    -------
    Link

    Examples
    --------
    >>> import calib_core as cc
    >>> [(cc.link(name).recoverable, cc.link(name).proper) for name in ("hinge", "exponential", "logistic")]
    [(False, False), (True, False), (True, True)]
    """
    return _link(as_loss(loss))


@remembered(64)
def _link(loss: Loss) -> Link:
    return Link(loss)
