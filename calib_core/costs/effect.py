"""What the noise does to a loss's bound, against the same people with a sure outcome."""

from typing import Literal

import numpy as np

from calib_core._util.values import remembered
from calib_core.costs.bound import CostBound
from calib_core.engine.hull import Hull
from calib_core.engine.infimum import LossCurve

Effect = Literal["lowers", "raises", "bends", "spares"]
# A smaller change shows in no read-out, and a draft's error can reach it.
_NOTICEABLE = 1e-4


def noise_effect(bound: CostBound) -> Effect:
    """Whether the noise lowers this bound's ψ_φ**, raises it, bends it both ways, or spares it.

    For a model with a single x, that is its effect on the gap there. Given the model of a
    `Mailing("gaussian", 1.0, 2.0)`, it "lowers" the logistic's bound and "spares" the ramp's.
    """
    stake = bound.model.stake[bound.model.mass > 0]
    # Without noise one cost is 0, and the gap is the stake times H(0) or H(1): a ray for each side of γ.
    ends = np.array([0.0, max(-stake.min(), 0.0), max(stake.max(), 0.0)])
    eps = np.abs(stake)
    quiet = Hull.of(ends, ends * (0.0, *_sure_gaps(bound.curve)))(eps)
    change = bound.hull(eps) - quiet
    noticeable = _NOTICEABLE * np.maximum(quiet, _NOTICEABLE * eps * bound.curve.scale)
    lower, higher = (change < -noticeable).any(), (change > noticeable).any()
    if lower:
        return "bends" if higher else "lowers"
    return "raises" if higher else "spares"


@remembered(16)
def _sure_gaps(curve: LossCurve) -> tuple[float, ...]:
    return tuple(curve.infima([0.0, 1.0], [1.0, 0.0]).gap([-1, 1]).tolist())
