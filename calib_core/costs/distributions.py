"""Distributions that show the bound at work."""

import numpy as np

from calib_core._util.arrays import number
from calib_core.costs.bound import CostBound
from calib_core.costs.model import CostModel
from calib_core.costs.noise import noise
from calib_core.losses.loss import LossLike, as_loss
from calib_core.theory.calibration import Calibration, calibrate
from calib_core.theory.regret import Problem

_STAKES = np.geomspace(1e-6, 1, 301)
_WITNESS_MASS = 0.3


def even_spread(cal: Calibration) -> Problem:
    """η spread evenly over [0, 1], at the middles of 60 equal stretches.

    If the verdict has a witness, its η is added as a last point with 0.3 of the mass, so that the failure shows.

    Parameters
    ----------
    cal : Calibration

    Returns
    -------
    Problem

    Examples
    --------
    >>> import calib_core as cc
    >>> problem = cc.even_spread(cc.calibrate("hinge"))
    >>> problem.mass.size, round(problem.mean(problem.unavoidable), 6)  # the mean of min(η, 1 − η)
    (60, 0.25)
    """
    eta = (np.arange(60) + 0.5) / 60
    if witness := cal.verdict.witness:
        return cal.problem(np.append(eta, witness.eta), np.append(np.full(60, (1 - _WITNESS_MASS) / 60), _WITNESS_MASS))
    return cal.problem(eta)


def low_noise(loss: LossLike, beta: float, sigma: float | None = None, draft: bool = False) -> Problem:
    """A distribution whose stakes have P(|stake| ≤ u) ≤ u^β, half of them of each sign.

    Each stretch of stakes has its mass at its upper end, so the condition holds exactly, with K = 1.

    Parameters
    ----------
    loss : Loss or str
    beta : float
        β ≥ 0. The larger it is, the less mass lies near the threshold.
    sigma : float, optional
        Without it, the stake is 2η − 1. With it, the stake is h − γ with γ = 0, under Gaussian noise of this standard
        deviation.
    draft : bool, default False
        As for `calibrate`.

    Returns
    -------
    Problem
        602 points, with stakes of size 1e-6 to 1 in geometric steps.

    Examples
    --------
    >>> import calib_core as cc
    >>> problem = cc.low_noise("hinge", beta=2)
    >>> round(problem.mean(abs(problem.stake) < 0.101), 6)  # 0.1²
    0.01
    """
    loss, beta = as_loss(loss), number(beta, "The exponent β", low=0.0)
    stake, mass = np.concatenate([-_STAKES, _STAKES]), np.tile(np.diff(_STAKES**beta, prepend=0.0), 2)
    if sigma is None:
        return calibrate(loss, draft=draft).problem((1 + stake) / 2, mass)
    model = CostModel(stake, noise("gaussian", sigma), 0.0, mass)
    return CostBound(loss, model, loss.curve.draft if draft else loss.curve).problem
