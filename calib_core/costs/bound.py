"""H_φ, ψ_φ, its hull and the regret bound, for one loss on one cost model."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import EPS, Array, Values, checked, unwrap, weighted_sum
from calib_core._util.display import Showable
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core._util.values import Value, remembered, wording_of
from calib_core.costs.model import CostModel
from calib_core.engine.hull import Hull
from calib_core.engine.infimum import LossCurve
from calib_core.losses.loss import Loss, LossLike, as_loss
from calib_core.theory.calibration import calibrate
from calib_core.theory.order import gap_law
from calib_core.theory.regret import Problem

# A gap this many times its rounding error has seven good digits.
_CLEAR = 1e7
# A measured order this near the final one counts as having reached it.
_SAME_ORDER = 0.02


@dataclass(frozen=True, eq=False)
class CostBound(Showable, Value):
    """How small a surrogate regret makes the regret, for one loss on one cost model. Make one with `cost_bound`.

    A classifier gives each x a score t, and acts where t > 0. A wrong decision at x has the regret ε = |h − γ|, and
    adds at least the gap H_φ(x) to the expected surrogate loss |Z − γ|·L(sign(Z − γ), t). The bound has three steps:

    1. `gap` is H_φ at each x.
    2. `nu` is ψ_φ(ε), the least gap among the x that have mass and |h − γ| ≥ ε.
    3. `psi` is its convex hull ψ_φ**. Every classifier has ψ_φ**(regret) ≤ surrogate regret.

    `regret_bound` solves that inequality for the regret. Regrets are in the units of Z, and are measured against the
    best of all classifiers, not the best of a class such as the linear ones. Bounds compare and hash by value.

    Attributes
    ----------
    loss : Loss
        The surrogate L.
    model : CostModel
        The population.
    curve : LossCurve
        What minimises the loss's risks: the loss's own curve, or a draft of it, which is quicker and good to about
        6 digits.

    Examples
    --------
    The outcome is h ± 4 and acting costs 2, so ε is 1 and 3, and m = E|Z − γ| is 4 at both points.
    The squared loss has the gap ε²/m.

    >>> import calib_core as cc
    >>> bound = cc.cost_bound("squared", cc.CostModel([1, 5], cc.noise("two_point", 4), gamma=2))
    >>> bound.gap.round(6).tolist()
    [0.25, 2.25]

    The score 0 never acts, so it is wrong at the second point, which has half the mass.

    >>> regret, surrogate = bound.problem.regrets([0, 0])
    >>> round(regret, 6), round(surrogate, 6), round(bound.regret_bound(surrogate), 6)
    (1.5, 1.25, 2.0)
    """

    loss: Loss
    model: CostModel
    curve: LossCurve = field(repr=False)

    def _meaning(self) -> Hashable:
        return self.loss, self.model, self.curve.is_draft

    def _wording(self) -> Hashable:
        return wording_of(self.loss)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.loss, self.model, self.curve.is_draft)

    @cached_property
    def problem(self) -> Problem:
        """The model under this loss: the regrets of any classifier, and the frontier."""
        model = self.model
        return Problem(self, model.mass, model.eta_pos, model.eta_neg, model.stake, model.lesser_cost, self.gap)

    @cached_property
    def gap(self) -> Array:
        """H_φ at each x: the least conditional risk among scores with t·(h − γ) ≤ 0, minus the least among all.

        Where the noise dwarfs the stake, H_φ is a tiny difference of large risks. There it is taken from
        the scaling lemma, m·H(η₁/m), with the power law that H follows near ½.
        """
        model = self.model
        infima = self.curve.infima(model.eta_pos, model.eta_neg)
        gap, size = infima.gap(np.sign(model.stake)), model.eta_pos + model.eta_neg
        for sign in (-1, 1):
            blurred = (gap < _CLEAR * infima.noise) & (sign * model.stake > 0)
            if blurred.any() and (law := _power_law(self.loss, sign)):
                blurred &= np.abs(model.stake) < law.eps * size
                share = np.abs(model.stake[blurred]) / size[blurred]
                gap[blurred] = size[blurred] * law.gap * (share / law.eps) ** law.order
        return gap

    def conditional_risk(self, t: ArrayLike) -> Array:
        """C_φ(x, t) = η₁·L(+1, t) + η₋₁·L(−1, t), the expected surrogate loss of the score t at each x.

        Parameters
        ----------
        t : float or array_like
            Scores, each of which is tried at every x.

        Returns
        -------
        ndarray
            One row for each x. Its further axes are those of `t`.

        Examples
        --------
        >>> import calib_core as cc
        >>> model = cc.CostModel([5], cc.noise("two_point", 4), gamma=2)  # η₁ = 3.5 and η₋₁ = 0.5
        >>> cc.cost_bound("hinge", model).conditional_risk([-1, 0, 1]).tolist()
        [[7.0, 4.0, 1.0]]
        """
        pos, neg = self.loss(1, t), self.loss(-1, t)
        rows = (-1, *[1] * np.ndim(pos))
        return weighted_sum(self.model.eta_pos.reshape(rows), pos, self.model.eta_neg.reshape(rows), neg)

    @cached_property
    def steps(self) -> tuple[Array, Array]:
        """The staircase ψ_φ: each |h − γ| that has mass, in order, and the least H_φ from there on."""
        present = self.model.mass > 0
        eps = np.abs(self.model.stake[present])
        order = np.argsort(eps)
        return eps[order], np.minimum.accumulate(self.gap[present][order][::-1])[::-1]

    @property
    def max_eps(self) -> float:
        """The largest |h − γ| that has mass, where the domain of `nu` and `psi` ends."""
        return float(self.steps[0][-1])

    @cached_property
    def hull(self) -> Hull:
        """ψ_φ** by its vertices: the lower convex hull of `steps` and the origin."""
        eps, gap = self.steps
        return Hull.of(np.append(eps, 0.0), np.append(gap, 0.0))

    def nu(self, eps: ArrayLike) -> Values:
        """ψ_φ(ε), the least H_φ among the x that have mass and |h − γ| ≥ ε.

        It is 0 at ε = 0, and then a staircase that takes the lower value at each step.

        Parameters
        ----------
        eps : float or array_like
            From 0 to `max_eps`. Any other value raises InputError.

        Returns
        -------
        float or ndarray
            In the shape of `eps`.

        Examples
        --------
        >>> import calib_core as cc
        >>> bound = cc.cost_bound("squared", cc.CostModel([1, 5], cc.noise("two_point", 4), gamma=2))
        >>> bound.nu([0, 0.5, 1, 2, 3]).round(6).tolist()  # the gaps are 0.25 at ε = 1 and 2.25 at ε = 3
        [0.0, 0.25, 0.25, 2.25, 2.25]
        """
        at, (edges, heights) = self.checked_eps(eps), self.steps
        step = np.searchsorted(edges, at - self._rounding)
        return unwrap(np.where(at > 0, heights[np.minimum(step, edges.size - 1)], 0.0))

    def psi(self, eps: ArrayLike) -> Values:
        """ψ_φ**(ε), the convex hull of `nu`: a classifier with regret ε has at least this surrogate regret.

        Parameters
        ----------
        eps : float or array_like
            From 0 to `max_eps`. Any other value raises InputError.

        Returns
        -------
        float or ndarray
            In the shape of `eps`.

        Examples
        --------
        >>> import calib_core as cc
        >>> bound = cc.cost_bound("squared", cc.CostModel([1, 5], cc.noise("two_point", 4), gamma=2))
        >>> bound.psi([0, 0.5, 1, 2, 3]).round(6).tolist()  # straight from 0 to (1, 0.25), and on to (3, 2.25)
        [0.0, 0.125, 0.25, 1.25, 2.25]
        """
        return unwrap(self.hull(self.checked_eps(eps)))

    def regret_bound(self, r: ArrayLike) -> Values:
        """The largest ε with ψ_φ**(ε) ≤ r: a classifier with surrogate regret r has at most this regret.

        Parameters
        ----------
        r : float or array_like
            Surrogate regrets. A negative one raises InputError.

        Returns
        -------
        float or ndarray
            In the shape of `r`, and never above `max_eps`.

        Examples
        --------
        >>> import calib_core as cc
        >>> bound = cc.cost_bound("squared", cc.CostModel([1, 5], cc.noise("two_point", 4), gamma=2))
        >>> bound.regret_bound([0.25, 1.25, 100]).round(6).tolist()
        [1.0, 2.0, 3.0]
        """
        return unwrap(self.hull.inverse(checked(r, "The surrogate regret", low=0.0)))

    @cached_property
    def _rounding(self) -> float:
        """0.7 − 0.68 is not 0.02 in floats, yet ε = 0.02 means that step."""
        return 4 * EPS * max(abs(self.model.gamma), float(np.abs(self.model.h).max()))

    def checked_eps(self, eps: ArrayLike) -> Array:
        """ε as an array within the bound's domain.

        >>> import calib_core as cc
        >>> bound = cc.cost_bound("hinge", cc.CostModel([0.3], cc.noise("gaussian"), gamma=0.1))
        >>> bound.max_eps < 0.2, float(bound.checked_eps(0.2)) == bound.max_eps  # 0.3 − 0.1 rounds down
        (True, True)
        """
        return np.minimum(checked(eps, "ε", 0.0, self.max_eps + self._rounding), self.max_eps)


def _restored(loss: Loss, model: CostModel, draft: bool) -> CostBound:
    return CostBound(loss, model, loss.curve.draft if draft else loss.curve)


class _Continuation(NamedTuple):
    eps: float
    gap: float
    order: float


@remembered(64)
def _power_law(loss: Loss, sign: int) -> _Continuation | None:
    """H on one side of ½, at the least ε = |2η − 1| where it stands well clear of rounding.

    None unless it already has its final order there, as only then can it be continued toward 0.
    """
    cal = calibrate(loss)
    if not cal.verdict.calibrated or (law := gap_law(loss, 0.5, sign)) is None:
        return None
    eps = 0.5 ** np.arange(30.0, 3, -1)
    gap = cal.gap((1 + sign * eps) / 2)
    clear = np.flatnonzero(gap[:-1] > 10 * _CLEAR * max(float(cal.curve.infima(0.5, 0.5).noise), cal.curve.rounding))
    if not clear.size or abs(np.log2(gap[clear[0] + 1] / gap[clear[0]]) - law.order) > _SAME_ORDER:
        return None
    return _Continuation(eps[clear[0]], gap[clear[0]], law.order)


def cost_bound(loss: LossLike, model: CostModel) -> CostBound:
    """The regret bound of a loss where the cost of a mistake depends on the example.

    Acting on an example earns Z − γ, so its label is sign(Z − γ) and a mistake costs |Z − γ|. The surrogate weighs
    the loss by that cost. Unlike the bound of `calibrate`, this one depends on the population, noise included.

    Parameters
    ----------
    loss : Loss or str
        A loss, or its name or formula. Pass it unweighted, as the costs come from the model.
    model : CostModel
        The population. Anything else raises InputError.

    Returns
    -------
    CostBound
        Its `psi` satisfies ψ_φ**(regret) ≤ surrogate regret, and its `regret_bound` inverts that.

    See Also
    --------
    guarantee : A weaker bound that needs only the size of the noise.

    Examples
    --------
    For the hinge, the regret is at most the surrogate regret under any noise. The squared loss's bound weakens as
    the noise grows.

    >>> import calib_core as cc
    >>> for sigma in (1, 2, 4):
    ...     model = cc.CostModel(h=[1, 3], noise=cc.noise("two_point", sigma), gamma=2)
    ...     print(sigma, [round(cc.cost_bound(loss, model).regret_bound(0.1), 6) for loss in ("hinge", "squared")])
    1 [0.1, 0.1]
    2 [0.1, 0.2]
    4 [0.1, 0.4]
    """
    if not isinstance(model, CostModel):
        raise InputError("The second argument must be a CostModel.")
    chosen = as_loss(loss)
    return CostBound(chosen, model, chosen.curve)
