"""Distributions that show the bound at work."""

import numpy as np

from calib_core.calibration import Calibration, calibrate
from calib_core.costs.bound import CostBound
from calib_core.costs.model import CostModel
from calib_core.costs.noise import noise
from calib_core.loss import Loss
from calib_core.regret import Problem

_STAKES = np.geomspace(1e-6, 1, 301)
_WITNESS_MASS = 0.3


def even_spread(cal: Calibration) -> Problem:
    """η spread evenly over [0, 1]. If the loss fails at some η, that η gets a good share of the mass."""
    eta = (np.arange(60) + 0.5) / 60
    if witness := cal.verdict.witness:
        return cal.problem(np.append(eta, witness.eta), np.append(np.full(60, (1 - _WITNESS_MASS) / 60), _WITNESS_MASS))
    return cal.problem(eta)


def low_noise(loss: Loss, beta: float, sigma: float | None = None, draft: bool = False) -> Problem:
    """Stakes with P(stake ≤ u) ≤ u^β: |2η − 1|, or with `sigma` |h − γ| under Gaussian noise.

    Each stretch of stakes has its mass at its upper end, so the condition holds exactly, with K = 1.
    """
    stake, mass = np.concatenate([-_STAKES, _STAKES]), np.tile(np.diff(_STAKES**beta, prepend=0.0), 2)
    if sigma is None:
        return calibrate(loss, draft=draft).problem((1 + stake) / 2, mass)
    model = CostModel(stake, noise("gaussian", sigma), 0.0, mass)
    return CostBound(loss, model, loss.curve.draft if draft else loss.curve).problem
