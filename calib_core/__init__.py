"""Surrogate losses, their calibration and their regret bounds."""

from calib_core.calibration import Calibration, calibrate
from calib_core.catalog import CATALOG
from calib_core.convexity import convexity
from calib_core.costs.bound import CostBound, cost_bound
from calib_core.costs.guarantees import guarantee, guarantee_a, guarantee_b, variance_envelope, zhang_condition
from calib_core.costs.model import CostModel, to_label_and_cost, to_outcome
from calib_core.costs.noise import Noise, noise
from calib_core.errors import InputError
from calib_core.hull import biconjugate
from calib_core.loss import Loss
from calib_core.rates import low_noise_bound
from calib_core.regret import Problem
from calib_core.verdict import Verdict, calibrated_threshold

__all__ = [
    "CATALOG",
    "Calibration",
    "CostBound",
    "CostModel",
    "InputError",
    "Loss",
    "Noise",
    "Problem",
    "Verdict",
    "biconjugate",
    "calibrate",
    "calibrated_threshold",
    "convexity",
    "cost_bound",
    "guarantee",
    "guarantee_a",
    "guarantee_b",
    "low_noise_bound",
    "noise",
    "to_label_and_cost",
    "to_outcome",
    "variance_envelope",
    "zhang_condition",
]
