"""Simulated estimates of H_φ, to lay over the exact curves."""

from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array
from calib_core.engine.infimum import LossCurve

# Two intervals at this many standard errors hold together 95% of the time.
_STANDARD_ERRORS = 2.241


class Estimate(NamedTuple):
    value: Array
    low: Array
    high: Array


def estimate_gap(curve: LossCurve, profit: Array) -> Estimate:
    """H_φ from draws of Z − γ, one column for each x, with an approximate 95% interval.

    H_φ is a function of the mean and the mean size of Z − γ. The interval is its range over their two
    intervals; one built on its slope would fail near h = γ, where it is flat.
    """
    moments = np.stack([profit, np.abs(profit)])
    stake, size = moments.mean(axis=1)
    stake_error, size_error = _STANDARD_ERRORS * moments.std(axis=1, ddof=1) / np.sqrt(len(profit))
    stakes = stake + stake_error * np.array([0, -1, -1, 1, 1])[:, None]
    sizes = np.maximum(size + size_error * np.array([0, -1, 1, -1, 1])[:, None], np.abs(stakes))
    gaps = curve.infima((sizes + stakes) / 2, (sizes - stakes) / 2).gap(np.sign(stakes))
    return Estimate(gaps[0], np.where(np.abs(stake) <= stake_error, 0.0, gaps.min(axis=0)), gaps.max(axis=0))
