"""H_φ, ψ_φ, its hull and the regret bound, for one loss on one cost model."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core.arrays import EPS, Array, Values, checked, unwrap, weighted_sum
from calib_core.calibration import calibrate
from calib_core.costs.model import CostModel
from calib_core.engine.infimum import LossCurve
from calib_core.errors import InputError
from calib_core.hull import Hull
from calib_core.loss import Loss, LossLike, as_loss
from calib_core.order import gap_law
from calib_core.regret import Problem
from calib_core.threads import cached_property
from calib_core.values import Value, remembered, wording_of

# A gap this many times its rounding error has seven good digits.
_CLEAR = 1e7
_SAME_ORDER = 0.02


@dataclass(frozen=True, eq=False)
class CostBound(Value):
    """`curve` is the loss's own, or a draft of it."""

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
        """H_φ at each x.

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
        """C_φ(x, t), with one row for each x."""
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
        return float(self.steps[0][-1])

    @cached_property
    def hull(self) -> Hull:
        eps, gap = self.steps
        return Hull.of(np.append(eps, 0.0), np.append(gap, 0.0))

    def nu(self, eps: ArrayLike) -> Values:
        """ψ_φ(ε), the least H_φ among the x with |h − γ| ≥ ε."""
        at, (edges, heights) = self.checked_eps(eps), self.steps
        step = np.searchsorted(edges, at - self._rounding)
        return unwrap(np.where(at > 0, heights[np.minimum(step, edges.size - 1)], 0.0))

    def psi(self, eps: ArrayLike) -> Values:
        """ψ_φ**(ε)."""
        return unwrap(self.hull(self.checked_eps(eps)))

    def regret_bound(self, r: ArrayLike) -> Values:
        """The largest ε with ψ_φ**(ε) ≤ r."""
        return unwrap(self.hull.inverse(checked(r, "The surrogate regret", low=0.0)))

    @cached_property
    def _rounding(self) -> float:
        """0.7 − 0.68 is not 0.02 in floats, yet ε = 0.02 means that step."""
        return 4 * EPS * max(abs(self.model.gamma), float(np.abs(self.model.h).max()))

    def checked_eps(self, eps: ArrayLike) -> Array:
        return np.minimum(checked(eps, "ε", 0.0, self.max_eps + self._rounding), self.max_eps)


def _restored(loss: Loss, model: CostModel, draft: bool) -> CostBound:
    return CostBound(loss, model, loss.curve.draft if draft else loss.curve)


class _PowerLaw(NamedTuple):
    eps: float
    gap: float
    order: float


@remembered(64)
def _power_law(loss: Loss, sign: int) -> _PowerLaw | None:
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
    return _PowerLaw(eps[clear[0]], gap[clear[0]], law.order)


def cost_bound(loss: LossLike, model: CostModel) -> CostBound:
    if not isinstance(model, CostModel):
        raise InputError("The second argument must be a CostModel.")
    chosen = as_loss(loss)
    return CostBound(chosen, model, chosen.curve)
