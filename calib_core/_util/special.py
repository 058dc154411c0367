"""The one door to the SciPy functions that the mathematics uses."""

import scipy.special
from scipy.optimize import isotonic_regression, minimize, minimize_scalar
from scipy.special import erf, erfc, erfcx, erfinv, expit, gamma, log_ndtr, logit, ndtr, ndtri, poch, stdtr, stdtrit

__all__ = [
    "erf",
    "erfc",
    "erfcx",
    "erfinv",
    "expit",
    "gamma",
    "isotonic_regression",
    "log_ndtr",
    "logit",
    "minimize",
    "minimize_scalar",
    "ndtr",
    "ndtri",
    "poch",
    "stdtr",
    "stdtrit",
]
# A formula that calls one of these names means a function, even if Calib does not have it.
NAMES = frozenset(dir(scipy.special))
