"""Simulated estimates of H_φ, and simulated classifiers, to lay over the exact curves."""

from typing import NamedTuple

import numpy as np

from calib_core.arrays import Array
from calib_core.engine.infimum import LossCurve
from calib_core.regret import Problem, Regrets

# Two intervals at this many standard errors hold together 95% of the time.
_STANDARD_ERRORS = 2.241
_STRENGTHS = np.linspace(0.04, 1, 16)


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


def spoilt_classifiers(problem: Problem, x: Array, seed: int) -> dict[str, Regrets]:
    """The exact regrets of the best score moved along x, with noise added, and shrunk toward 0."""
    unit = 2 * problem.bound.curve.score_scale
    best = np.clip(problem.best_scores, -10 * unit, 10 * unit)
    shifts = 0.6 * _STRENGTHS * np.resize([1, -1], _STRENGTHS.size)
    jitter = np.random.default_rng(seed).standard_normal((_STRENGTHS.size, 64))
    # The noise belongs to stretches of x, so that it stays put when the model's points move with γ.
    stretch = np.minimum((x * 64).astype(int), 63)
    scores = {
        "shifted": np.interp(x + shifts[:, None], x, best),
        "noisy": best + 1.5 * unit * _STRENGTHS[:, None] * jitter[:, stretch],
        "shrunken": best * (1.02 - _STRENGTHS[:, None]),
    }
    return {name: problem.regrets(rows) for name, rows in scores.items()}
