"""Learners trained in a simulated town, and judged against its known best rule."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from calib_core.arrays import Array
from calib_core.costs.bound import CostBound, cost_bound
from calib_core.costs.model import to_label_and_cost
from calib_core.loss import Loss
from calib_core.regret import Regrets
from calib_core.training.rows import expired
from calib_core.training.town import GRID, Town
from calib_core.values import remembered

SIZES = (50, 100, 200, 500, 1000, 2000, 5000)
SEEDS = 5
Progress = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Trial:
    """A model's scores on the town's grid and their regrets; for boosting, one row for each round."""

    scores: Array
    regrets: Regrets
    note: str | None


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """Rows are seeds, and columns the `SIZES`. A fit that did not run in time is NaN."""

    regret: Array
    bound: Array
    doubtful_fits: int


@remembered(32)
def town_bound(town: Town, loss: Loss) -> CostBound:
    return cost_bound(loss, town.model)


def _judged(town: Town, loss: Loss, scores: Array, note: str | None) -> Trial:
    return Trial(scores, town_bound(town, loss).problem.regrets(scores), note)


def linear_trial(
    town: Town, loss: Loss, n: int, seed: int, lam: float, ignore_costs: bool = False, deadline: float | None = None
) -> Trial:
    from calib_core.training.linear import fit_linear  # scikit-learn takes a second to load.

    x, z = town.draw(n, seed)
    if ignore_costs:
        z = town.gamma + to_label_and_cost(z, town.gamma)[0]
    fit = fit_linear(x, z, town.gamma, loss, lam, deadline=deadline)
    return _judged(town, loss, fit.score(GRID), fit.note)


def boosting_trial(
    town: Town,
    loss: Loss,
    n: int,
    seed: int,
    rounds: int,
    progress: Progress | None = None,
    deadline: float | None = None,
) -> Trial:
    from calib_core.training.boosting import fit_boosting

    fit = fit_boosting(*town.draw(n, seed), town.gamma, loss, rounds, seed=seed, progress=progress, deadline=deadline)
    return _judged(town, loss, fit.staged_scores(GRID), fit.note)


def learning_curves(
    cases: Sequence[tuple[Town, Loss]],
    seed: int,
    lam: float,
    progress: Progress | None = None,
    deadline: float = math.inf,
) -> list[LearningCurve]:
    """The linear model's regret, and the bound from its surrogate regret, as the sample grows."""
    results = np.full((2, len(cases), SEEDS, len(SIZES)), np.nan)
    doubtful = [0] * len(cases)
    # Seeds are the outer loop, so that a deadline thins every curve alike.
    runs = list(np.ndindex(SEEDS, len(cases), len(SIZES)))
    for done, (repeat, case, size) in enumerate(runs):
        if expired(deadline):
            break
        town, loss = cases[case]
        trial = linear_trial(town, loss, SIZES[size], seed * SEEDS + repeat, lam, deadline=deadline)
        results[:, case, repeat, size] = (
            trial.regrets.regret,
            town_bound(town, loss).regret_bound(trial.regrets.surrogate),
        )
        doubtful[case] += trial.note is not None
        if progress:
            progress((done + 1) / len(runs))
    return [LearningCurve(regret, bound, count) for regret, bound, count in zip(*results, doubtful, strict=True)]
