"""Learners trained in a simulated town, and judged against its known best rule."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.values import remembered
from calib_core.costs.bound import CostBound, cost_bound
from calib_core.costs.model import to_label_and_cost
from calib_core.losses.loss import Loss
from calib_core.theory.regret import Regrets
from calib_core.training.rows import expired
from calib_core.training.town import GRID, Town

SIZES = (50, 100, 200, 500, 1000, 2000, 5000)
SEEDS = 5
Progress = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Trial:
    """A model that was trained on a town's sample, and judged on the town's grid.

    Attributes
    ----------
    scores : ndarray
        A score for each row of `GRID`. For boosting, a row of these for the start and for each round.
    regrets : Regrets
        Their exact `regret` and `surrogate` regret: two floats, or for boosting one value for each row of `scores`.
    note : str or None
        The fit's caveat.

    Examples
    --------
    >>> import calib_core as cc
    >>> from calib_core.training.town import Town
    >>> from calib_core.training.trials import linear_trial
    >>> trial = linear_trial(Town(), cc.Loss.parse("hinge"), n=200, seed=0, lam=0.01)
    >>> trial.scores.shape, trial.regrets.regret <= trial.regrets.surrogate
    ((3600,), True)
    """

    scores: Array
    regrets: Regrets
    note: str | None


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """How a linear model's regret changes as its sample grows, as `learning_curves` returns it.

    Rows are the `SEEDS` samples, and columns the `SIZES`. A fit that did not start in time is NaN.

    Attributes
    ----------
    regret : ndarray
        Each fit's regret.
    bound : ndarray
        The bound on it that follows from the fit's surrogate regret.
    doubtful_fits : int
        How many fits have a caveat, such as being local or not having converged.

    Examples
    --------
    >>> import numpy as np
    >>> import calib_core as cc
    >>> from calib_core.training.town import Town
    >>> from calib_core.training.trials import learning_curves
    >>> (late,) = learning_curves([(Town(), cc.Loss.parse("squared"))], seed=0, lam=0.01, deadline=-np.inf)
    >>> late.regret.shape, bool(np.isnan(late.regret).all())
    ((5, 7), True)
    """

    regret: Array
    bound: Array
    doubtful_fits: int


@remembered(32)
def town_bound(town: Town, loss: Loss) -> CostBound:
    """The `cost_bound` of a loss on a town's grid. Recent results are remembered.

    >>> import calib_core as cc
    >>> from calib_core.training.town import Town
    >>> from calib_core.training.trials import town_bound
    >>> round(town_bound(Town(), cc.Loss.parse("hinge")).regret_bound(0.1), 6)  # the hinge has ψ_φ**(ε) = ε
    0.1
    """
    return cost_bound(loss, town.model)


def _judged(town: Town, loss: Loss, scores: Array, note: str | None) -> Trial:
    return Trial(scores, town_bound(town, loss).problem.regrets(scores), note)


def linear_trial(
    town: Town, loss: Loss, n: int, seed: int, lam: float, ignore_costs: bool = False, deadline: float | None = None
) -> Trial:
    """Train a linear classifier on a sample of a town, and find its regrets, which count the true costs either way.

    Under skewed noise the median gift is below the mean, so a fit that ignores costs mails too few.

    >>> import calib_core as cc
    >>> from calib_core.training.town import Town
    >>> from calib_core.training.trials import linear_trial
    >>> town, loss = Town(family="lognormal", sigma=2), cc.Loss.parse("squared")
    >>> heeding, ignoring = (linear_trial(town, loss, 2000, 0, 0.01, ignore_costs=flag) for flag in (False, True))
    >>> heeding.regrets.regret < ignoring.regrets.regret
    True
    """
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
    """Train boosted trees on a sample of a town, and find their regrets after every round.

    >>> import calib_core as cc
    >>> from calib_core.training.town import Town
    >>> from calib_core.training.trials import boosting_trial
    >>> trial = boosting_trial(Town("curved"), cc.Loss.parse("squared"), n=200, seed=0, rounds=5)
    >>> trial.scores.shape, bool(trial.regrets.regret[-1] < trial.regrets.regret[0])
    ((6, 3600), True)
    """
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
    """The linear model's regret, and the bound from its surrogate regret, as the sample grows.

    Each case is fitted to `SEEDS` samples at each of the `SIZES`.

    Parameters
    ----------
    cases : sequence of (Town, Loss)
        The populations, each with the loss to train on.
    seed : int
        At least 0. Row k of every curve draws its samples with the seed ``seed * SEEDS + k``.
    lam : float
        The penalty λ, as for `fit_linear`.
    progress : callable, optional
        Called after each fit with the share of fits done.
    deadline : float, optional
        A value of `time.monotonic()`, after which no fit starts.

    Returns
    -------
    list of LearningCurve
        One for each case.

    Examples
    --------
    >>> import calib_core as cc
    >>> from calib_core.training.town import Town
    >>> from calib_core.training.trials import learning_curves
    >>> (curve,) = learning_curves([(Town(), cc.Loss.parse("squared"))], seed=0, lam=0.01)
    >>> bool((curve.regret <= curve.bound).all()), bool(curve.regret[:, -1].mean() < curve.regret[:, 0].mean())
    (True, True)
    """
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
        if trial.note is not None:
            doubtful[case] += 1
        if progress:
            progress((done + 1) / len(runs))
    return [LearningCurve(regret, bound, count) for regret, bound, count in zip(*results, doubtful, strict=True)]
