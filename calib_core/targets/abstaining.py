"""`abstain`: a loss whose scores near 0 decline to answer, with its risks, its bound and its verdict."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import EPS, Array, Values, checked, finite, number, unwrap
from calib_core._util.display import Showable
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core._util.values import Value, remembered, wording_of
from calib_core.engine.hull import Hull
from calib_core.engine.ranges import ScoreRange, least_in_each
from calib_core.losses import catalog
from calib_core.losses.loss import Loss, LossLike, as_loss
from calib_core.theory.calibration import calibrate
from calib_core.theory.conditional import checked_eta
from calib_core.theory.links.link import link
from calib_core.theory.transform import most_regret, sampled_hull
from calib_core.theory.verdict import Counterexample, Verdict, unresolved

Band: TypeAlias = float | tuple[float, float]
# What a score does, and the name of that action, in the order of the scores.
DOES, ACTIONS = ("predicts −1", "abstains", "predicts +1"), ("predicting −1", "abstaining", "predicting +1")
# The catalogue's loss whose parameter d is the cost.
MADE_FOR_THE_COST = "double hinge"
USUAL_COST, USUAL_BAND = 0.2, 0.5
# Nearer to 0 or ½ than this, floats no longer tell 1 − d from its neighbours.
COST_LIMITS = (1e-9, 0.5 - 1e-9)
# The share of the loss's scale to which the two ways of finding H must agree, and where they are compared.
_SAME_GAP, _COMPARED_AT = 1e-6, np.linspace(0.013, 0.987, 14)


@dataclass(frozen=True, eq=False)
class Abstention(Showable, Value):
    """What `abstain` returns. A mistake costs 1, so it is best to abstain where d < η < 1 − d.

    Functions of η, ε or r take a scalar or an array. A result for each action has a last axis of three: predict −1,
    abstain, predict +1.

    Attributes
    ----------
    loss : Loss
    cost : float
        d, the cost of abstaining.
    band : float or (float, float)
        δ, or the two cuts.
    is_makeshift : bool
        Whether the band was left open, and none works.

    Examples
    --------
    >>> import calib_core as cc
    >>> found = cc.abstain("squared", cost=0.25)
    >>> round(found.band, 9), round(found.nu(0.1), 9)  # 1 − 2d, and 4ε²
    (0.5, 0.04)
    """

    loss: Loss
    cost: float
    band: Band
    is_makeshift: bool = field(default=False, repr=False)

    def _meaning(self) -> Hashable:
        return self.loss, self.cost, self.band

    def _wording(self) -> Hashable:
        return wording_of(self.loss), self.is_makeshift

    def __reduce__(self) -> tuple[Any, ...]:
        return _abstain, (self.loss, self.cost, self.band, self.is_makeshift)

    @property
    def cuts(self) -> tuple[float, float]:
        """The lowest and the highest score that abstain."""
        return self.band if isinstance(self.band, tuple) else (0.0 - self.band, self.band)

    @property
    def working_band(self) -> Band | None:
        """The band that suits this loss and cost, or None if there is none. It need not be `band`."""
        return working_band(self.loss, self.cost)

    @cached_property
    def _ranges(self) -> list[ScoreRange]:
        ends = (-np.inf, *self.cuts, np.inf)
        return [ScoreRange.of(self.loss.curve, *ends[at : at + 2]) for at in range(3)]

    @property
    def _is_symmetric(self) -> bool:
        return sum(self.cuts) == 0 and self.loss.is_margin

    def action_regrets(self, eta: ArrayLike) -> Array:
        """Each action's cost, which is η, d or 1 − η, less the least of the three.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.abstain("logistic", cost=0.25).action_regrets(0.5).tolist()
        [0.25, 0.0, 0.25]
        """
        etas = checked_eta(eta)
        costs = np.stack(np.broadcast_arrays(etas, self.cost, 1 - etas), axis=-1)
        regrets = costs - costs.min(axis=-1, keepdims=True)
        # At η = 0.8, floats make 1 − η a little less than 0.2.
        return np.where(regrets > 2 * EPS, regrets, 0.0)

    def action_risks(self, eta: ArrayLike) -> Array:
        """C_k(η) for each action k: the infimum of the conditional risk over its scores, ends included.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.abstain("hinge", cost=0.2, band=0.5).action_risks(0.7).round(9).tolist()
        [1.2, 0.8, 0.6]
        """
        etas = checked_eta(eta)
        return least_in_each(self._ranges, etas, 1 - etas)

    def action_minimizers(self, eta: ArrayLike) -> Array:
        """For each action, a score that attains its risk, or ±∞.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.abstain("hinge", cost=0.2, band=0.5).action_minimizers(0.7).round(9).tolist()
        [-0.5, 0.5, 1.0]
        """
        etas = checked_eta(eta)
        return np.stack([each.minimizer(etas, 1 - etas) for each in self._ranges], axis=-1)

    def _excess(self, w_pos: Array, w_neg: Array) -> Array:
        """H_k, or 0 where rounding can explain it."""
        risks = least_in_each(self._ranges, w_pos, w_neg)
        best = risks.min(axis=-1, keepdims=True)
        return np.where(risks - best > 8 * EPS * np.abs(best) + 4 * self.loss.curve.rounding, risks - best, 0.0)

    def action_gaps(self, eta: ArrayLike) -> Array:
        """H_k = C_k − C* for each action."""
        etas = checked_eta(eta)
        return self._excess(etas, 1 - etas)

    def wrong_action_gaps(self, eta: ArrayLike) -> Array:
        """The same, with ∞ for an action that is best."""
        return np.where(self.action_regrets(eta) > 0, self.action_gaps(eta), np.inf)

    def gap(self, eta: ArrayLike) -> Values:
        """H(η): the least that an action which is not best costs the surrogate.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.abstain("hinge", cost=0.2, band=0.5).gap([0.7, 0.9]).round(9).tolist()
        [0.0, 0.4]
        """
        return unwrap(self.wrong_action_gaps(eta).min(axis=-1))

    def nu(self, eps: ArrayLike) -> Values:
        """ν(ε): the least that an action with the regret ε can cost the surrogate, for ε from 0 to 1.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.abstain("double hinge", cost=0.2).nu(0.1), 9)  # ε/(2d)
        0.25
        """
        given, d = checked(eps, "ε", 0, 1), self.cost
        flat = given.ravel()
        is_near = flat <= d
        # The chance of the label −1 at which predicting +1 has this regret, and then at which abstaining has.
        against = np.append(np.where(flat <= 1 - 2 * d, d + flat, (1 + flat) / 2), d - flat[is_near])
        actions, rows = np.repeat([2, 1], [flat.size, is_near.sum()]), np.arange(against.size)
        gaps = self._excess(1 - against, against)[rows, actions]
        if not self._is_symmetric:
            gaps = np.minimum(gaps, self._excess(against, 1 - against)[rows, 2 - actions])
        nu = gaps[: flat.size]
        nu[is_near] = np.minimum(nu[is_near], gaps[flat.size :])
        # A whole range of η has no regret, and a bound must not charge for being right.
        return unwrap(np.where(flat == 0, 0.0, nu).reshape(given.shape))

    @property
    def corners(self) -> Array:
        """The ε at which ν may jump or kink."""
        return np.append(self.action_regrets(self.loss.curve.ties[:8]), [self.cost, 1 - 2 * self.cost])

    @cached_property
    def _hull(self) -> Hull:
        return sampled_hull(self.nu, 1.0, self.corners, self.loss.curve)

    def psi(self, eps: ArrayLike) -> Values:
        """ψ = ν**, for which ψ(regret) ≤ surrogate regret.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.abstain("squared", cost=0.25).psi(0.1), 9)
        0.04
        """
        return unwrap(np.minimum(self.nu(eps), self._hull(eps)))

    def regret_bound(self, r: ArrayLike) -> Values:
        """The most regret that a surrogate regret of r allows: the largest ε with ψ(ε) ≤ r.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.abstain("double hinge", cost=0.2).regret_bound(0.1), 9)  # 2d·r
        0.04
        """
        levels = checked(r, "The surrogate regret r", 0)
        bound = most_regret(self.psi, self._hull, levels.ravel()).reshape(levels.shape)
        # Rounding hides a tiny ψ, and only the verdict knows that it is there.
        return unwrap(np.where(levels == 0, 0.0, bound) if (levels == 0).any() and self.verdict.calibrated else bound)

    @cached_property
    def verdict(self) -> Verdict:
        """Whether H(η) > 0 at every η. A witness is an η, and a score of a wrong action that does as well as any.

        That is so exactly if the loss is calibrated at d with its lower cut, and at 1 − d with its upper one.

        Examples
        --------
        >>> import calib_core as cc
        >>> [cc.abstain("logistic", cost=0.2, band=band).verdict.calibrated for band in (None, 0.5)]
        [True, False]
        """
        if doubt := unresolved(self.loss) or next((each.fault for each in self._ranges if each.fault), None):
            return Verdict(None, "undecided", doubt)
        thresholds = (self.cost,) if self._is_symmetric else (self.cost, 1 - self.cost)
        try:
            moved = [calibrate(self.loss.with_cut(cut), at) for cut, at in zip(self.cuts, thresholds, strict=False)]
        except InputError:
            return Verdict(None, "undecided", "The loss has no reliable values around a cut that is so far out.")
        gaps = np.min([each.gap(_COMPARED_AT) for each in moved], axis=0)
        gaps = np.minimum(gaps, gaps[::-1]) if self._is_symmetric else gaps
        allowed = _SAME_GAP * self.loss.curve.scale + 64 * max(each.curve.rounding for each in moved)
        verdicts = [each.verdict for each in moved]
        if not np.allclose(self.gap(_COMPARED_AT), gaps, rtol=_SAME_GAP, atol=allowed):
            return Verdict(None, "undecided", "A check failed: two ways of finding H do not agree.")
        if failed := [(it, cut) for it, cut in zip(verdicts, self.cuts, strict=False) if it.calibrated is False]:
            return self._failure(failed)
        if undecided := [each for each in verdicts if each.calibrated is None]:
            return undecided[0]
        crossing = "the best score enters the band at η = d, and leaves it at 1 − d"
        if all(each.basis == "proved" for each in verdicts):
            return Verdict(True, "proved", f"By the loss's formula, {crossing} (Theorem 3 at each cut).")
        return Verdict(True, "numerical", f"On a fine grid of η, and by the slopes at the cuts, {crossing}.")

    def _failure(self, failed: list[tuple[Verdict, float]]) -> Verdict:
        """From the verdicts of the cuts that fail, each with its cut."""
        spans = [span for verdict, _ in failed for span in verdict.failing]
        spans += [(1 - high, 1 - low) for low, high in spans] if self._is_symmetric else []
        verdict, cut = max(failed, key=lambda each: each[0].basis == "proved")
        assert verdict.witness is not None
        eta, score = verdict.witness.eta, verdict.witness.score + cut
        eta, score = (1 - eta, -score) if self._is_symmetric else (eta, score)
        action, best = int(self.wrong_action_gaps(eta).argmin()), int(self.action_regrets(eta).argmin())
        # Adding the cut rounds a score, which can matter at a jump.
        score = own if np.isfinite(own := float(self.action_minimizers(eta)[action])) else score
        reason = f"At η = {eta:.10g} a score that {DOES[action]} does as well as any, but {ACTIONS[best]} is best."
        reason += " No band works at this cost." * self.is_makeshift
        return replace(verdict, reason=reason, witness=Counterexample(eta, score), failing=_joined(spans))


def _joined(spans: list[tuple[float, float]]) -> tuple[tuple[float, float], ...]:
    """In order, and with those that overlap made one."""
    joined: list[tuple[float, float]] = []
    for low, high in sorted(spans):
        if joined and low <= joined[-1][1] + 4 * EPS:
            low, high = joined[-1][0], max(high, joined.pop()[1])
        joined.append((low, high))
    return tuple(joined)


@remembered(128)
def working_band(loss: Loss, cost: float) -> Band | None:
    """δ for a margin loss and two cuts for another, or None if no band works. Its own verdict says if it does."""
    found, thresholds = link(loss), [cost] if loss.is_margin else [cost, 1 - cost]
    cuts = [cut for at in thresholds if (cut := found.cut(at)) is not None]
    if len(cuts) < len(thresholds):
        # A link may rise by less than floats can show. That is no evidence against a band.
        if (found.recoverable is False and not found.recovery.within) or not found.increasing:
            return None
        cuts = found.score(thresholds).tolist()
    if not np.isfinite(cuts).all() or cuts[0] > (0 if loss.is_margin else cuts[1]):
        return None
    return 0.0 - cuts[0] if loss.is_margin else (cuts[0], cuts[1])


def abstain(loss: LossLike, cost: float = USUAL_COST, band: ArrayLike | None = None) -> Abstention:
    """A loss used with the option to abstain: scores within the band decline to answer, at a cost.

    Parameters
    ----------
    loss : Loss or str
        The name "double hinge" means the one that is made for this cost.
    cost : float, default 0.2
        d, strictly between 0 and ½. A mistake costs 1.
    band : float or (float, float), optional
        δ, so that scores from −δ to δ abstain; or a lower and an upper cut. By default it is one that works. If none
        does it is ½, and the verdict says so.

    Returns
    -------
    Abstention

    Examples
    --------
    >>> import calib_core as cc
    >>> found = cc.abstain("logistic", cost=0.2)
    >>> round(found.band, 6), found.verdict.calibrated  # ln((1 − d)/d)
    (1.386294, True)
    >>> cc.abstain("hinge", cost=0.2).verdict.calibrated
    False
    """
    d = checked_cost(cost)
    entry = catalog.find(loss) if isinstance(loss, str) else None
    chosen = Loss.parse(entry.name, {"d": d}) if entry and entry.name == MADE_FOR_THE_COST else as_loss(loss)
    if band is None:
        if (found := working_band(chosen, d)) is not None:
            return _abstain(chosen, d, found, False)
        try:
            return _abstain(chosen, d, USUAL_BAND, True)
        except InputError:  # A steep loss overflows long before ½.
            return _abstain(chosen, d, chosen.curve.score_scale, True)
    cuts = finite(band, "The band", -1e100, 1e100)
    if cuts.shape == () and cuts >= 0:
        return _abstain(chosen, d, float(cuts), False)
    if cuts.shape == (2,) and cuts[0] <= cuts[1]:
        return _abstain(chosen, d, (float(cuts[0]), float(cuts[1])), False)
    raise InputError("The band must be one number δ of at least 0, or two cuts with the lower one first.")


def checked_cost(cost: float) -> float:
    """d as a float. One that is not strictly between 0 and ½ raises InputError."""
    d = number(cost, "The cost d")
    if not 0 < d < 0.5:
        why = "From ½ on, guessing is never worse." if d > 0 else "At no cost, abstaining is always best."
        raise InputError(f"The cost d must lie strictly between 0 and ½, not {d:g}. {why}")
    if not COST_LIMITS[0] <= d <= COST_LIMITS[1]:
        raise InputError(f"The cost d must be at least {COST_LIMITS[0]:g} away from 0 and from ½.")
    return d


@remembered(128)
def _abstain(loss: Loss, cost: float, band: Band, is_makeshift: bool) -> Abstention:
    found = Abstention(loss, cost, band, is_makeshift)
    _ = found._ranges
    return found
