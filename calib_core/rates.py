"""Rates of convergence."""

import math
from collections.abc import Callable

import numpy as np

from calib_core.arrays import Array


def measured_slope(curve: Callable[[Array], Array], low: float, high: float) -> float:
    """The slope on log-log axes between two points, or NaN where the curve is 0."""
    first, last = curve(np.array([low, high]))
    return math.log(last / first) / math.log(high / low) if min(first, last) > 0 else math.nan
