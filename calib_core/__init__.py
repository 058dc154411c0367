"""Surrogate losses, their calibration and their regret bounds."""

from calib_core.calibration import Calibration, calibrate
from calib_core.catalog import CATALOG
from calib_core.errors import InputError
from calib_core.hull import biconjugate
from calib_core.loss import Loss
from calib_core.verdict import Verdict, calibrated_threshold

__all__ = [
    "CATALOG",
    "Calibration",
    "InputError",
    "Loss",
    "Verdict",
    "biconjugate",
    "calibrate",
    "calibrated_threshold",
]
