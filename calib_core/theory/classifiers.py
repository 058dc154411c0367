"""Families of classifiers on a finite distribution, in either setting."""

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, checked
from calib_core.theory.regret import Problem, Regrets

LAST_STEP = 50
_STRENGTHS = np.linspace(0.04, 1, 16)


def _unit(problem: Problem) -> float:
    """The size of an ordinary score: 1 for the hinge."""
    return 2 * problem.bound.curve.score_scale


def random_classifiers(problem: Problem, count: int, seed: int = 0) -> Array:
    """Scores scattered, at every distance, around the best and the best wrong ones."""
    rng, shape = np.random.default_rng(seed), (count, problem.mass.size)
    wrong = rng.random(shape) < rng.random((count, 1))
    spread = _unit(problem) * rng.random((count, 1)) ** 2
    return np.where(wrong, problem.wrong_scores, problem.best_scores) + spread * rng.standard_normal(shape)


def spoilt_classifiers(problem: Problem, x: Array, seed: int) -> dict[str, Regrets]:
    """The regrets of the best score moved along x in [0, 1], with noise added, and shrunk toward 0."""
    unit = _unit(problem)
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


def stubborn_sequence(problem: Problem, allowances: ArrayLike | None = None) -> Array:
    """One classifier for each allowance: at every x, the most wrong score whose excess risk is within it.

    Its surrogate regret is at most the allowance. It stays wrong for good exactly where H is 0. The scores are chosen
    from a grid, the best scores and the best wrong ones.

    Parameters
    ----------
    problem : Problem
    allowances : array_like of shape (m,), optional
        By default 51 of them, which start at 0.7 of the loss's scale and shrink by 12% a step.

    Returns
    -------
    ndarray of shape (m, n)
        One row of scores for each allowance.

    Examples
    --------
    >>> import calib_core as cc
    >>> problem = cc.calibrate("hinge").problem([0.75])  # a wrong score costs at least H = 0.5
    >>> problem.wrong(cc.stubborn_sequence(problem, [0.6, 0.4])).tolist()
    [[True], [False]]
    """
    if allowances is None:
        allowances = 0.7 * problem.bound.curve.scale * 0.88 ** np.arange(LAST_STEP + 1)
    steps = _unit(problem) * np.union1d(np.geomspace(1e-4, 0.1, 30), np.linspace(0.1, 4, 157))
    grid = np.repeat(np.concatenate([-steps, steps])[:, None], problem.mass.size, axis=1)
    candidates = np.vstack([problem.best_scores, problem.wrong_scores, grid])
    allowed = problem.excess(candidates) <= checked(allowances, "An allowance").reshape(-1, 1, 1)
    allowed[:, 0] = True
    rightness = np.where(problem.stake > 0, candidates, -candidates)
    return np.take_along_axis(candidates, np.where(allowed, rightness, np.inf).argmin(axis=1), axis=0)
