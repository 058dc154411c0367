"""Held-out profit of each loss and of the plain alternatives, over repeated splits."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Index, checked, count, finite, number
from calib_core._util.errors import InputError
from calib_core._util.special import stdtrit
from calib_core.costs.noise import seeded
from calib_core.data.dataset import Dataset
from calib_core.losses.loss import Loss, LossLike
from calib_core.training.linear import checked_penalty, fit_linear
from calib_core.training.methods import Method, Split, methods_for, named_losses
from calib_core.training.rows import expired, one_per_row, row_shares

HELD_OUT_SHARE = 0.25
LEVEL = 0.05
MAX_SPLITS = 100


@dataclass(frozen=True, eq=False)
class MethodResult:
    """One method's held-out profits in a `Comparison`.

    Attributes
    ----------
    name : str
        The name of a loss, "boosting, " and that name, or that of a plain alternative, such as "acting on everyone".
    profits : ndarray of shape (splits,)
        One held-out profit a split, scaled to the whole data set's weight.
    tied_with_best : bool
        Whether `tied` cannot tell it from the method with the highest mean.
    notes : tuple of str
        The caveats of its fits.

    Examples
    --------
    >>> import numpy as np
    >>> from calib_core.training.comparison import MethodResult
    >>> result = MethodResult("hinge", np.array([8.0, 10.0, 12.0]), tied_with_best=True, notes=())
    >>> result.mean, result.spread
    (10.0, 2.0)
    """

    name: str
    profits: Array
    tied_with_best: bool
    notes: tuple[str, ...]

    @property
    def mean(self) -> float:
        """The mean profit over splits."""
        return float(self.profits.mean())

    @property
    def spread(self) -> float:
        """The standard deviation over splits; NaN after a single one."""
        return float(self.profits.std(ddof=1)) if self.profits.size > 1 else math.nan


@dataclass(frozen=True, eq=False)
class Comparison:
    r"""Several methods on the same splits, as `compare_methods` returns them.

    Attributes
    ----------
    methods : tuple of MethodResult
        Each loss, boosting if it was asked for, and then the four plain alternatives. Empty if no split finished.
    scores : dict of str to ndarray
        By the name of each loss, every row's score under its linear fit on all rows. These are not held out.
    splits : int
        The number of splits that finished.
    notes : tuple of str
        Caveats: that time ran out, that one split tells nothing apart, or that a fit on all rows has not converged.
    all_scores : dict of str to ndarray
        As `scores`, but for every method, in the order of their mean held-out profit with the highest first.

    Examples
    --------
    >>> from calib_core.data.dataset import make_dataset
    >>> from calib_core.data.table import read_table
    >>> from calib_core.training.comparison import compare_methods
    >>> data = make_dataset(read_table(b"x,z\n" + b"0,0\n1,3\n" * 4), gamma=1, outcome="z")
    >>> comparison = compare_methods(data, ["hinge"], splits=2)
    >>> comparison.splits, comparison.scores["hinge"][:2].round(2).tolist()
    (2, [-1.0, 1.0])
    """

    methods: tuple[MethodResult, ...]
    scores: dict[str, Array]
    splits: int
    notes: tuple[str, ...]
    all_scores: dict[str, Array] = field(default_factory=dict)


def profit(z: ArrayLike, gamma: float, scores: ArrayLike, weight: ArrayLike | None = None) -> float:
    """Σ weight·(z − γ) over the rows acted on, which are those with a score above 0.

    Parameters
    ----------
    z : array_like of shape (n,)
        Outcomes, all finite.
    gamma : float
        The cost γ of acting.
    scores : array_like of shape (n,)
        A score for each row. Another shape, or a NaN, raises InputError.
    weight : array_like of shape (n,), optional
        Row weights, at least 0 and 1 by default. They are not divided by their sum.

    Returns
    -------
    float
        In the units of `z`.

    Examples
    --------
    >>> from calib_core.training.comparison import profit
    >>> profit(z=[10, 0, 5], gamma=2, scores=[1, 1, 0])  # (10 − 2) + (0 − 2)
    6.0
    """
    gain = np.ravel(finite(z, "An outcome")) - number(gamma, "The cost γ")
    if weight is not None:
        gain = gain * one_per_row(finite(weight, "A row weight", low=0.0), "weight", gain.size)
    return float(gain[one_per_row(checked(scores, "A score"), "score", gain.size) > 0].sum())


def compare_methods(
    dataset: Dataset,
    losses: Sequence[LossLike],
    lam: float = 0.01,
    splits: int = 10,
    seed: int = 0,
    boosting: bool = False,
    progress: Callable[[float], None] | None = None,
    deadline: float | None = None,
) -> Comparison:
    r"""The held-out profit of each loss and of the plain alternatives, all on the same random splits.

    A split holds out a quarter of each label, and prepares the features from the other rows alone. The alternatives
    are acting on everyone, acting on no one, ignoring costs, and ridge regression of Z. Bad input raises InputError.

    Parameters
    ----------
    dataset : Dataset
        Among its rows of positive weight, at least two must be above γ, and two not.
    losses : sequence of Loss or str
        At least one. Each distinct loss gets a linear classifier. Boosting and ignoring costs use the first.
    lam : float, default 0.01
        The penalty λ of the linear classifiers and of the regression, from 1e-12 to 1e100.
    splits : int, default 10
        From 2 to `MAX_SPLITS`.
    seed : int, default 0
        From 0 to 2⁵³. It chooses the splits, and the rows that boosting's trees see.
    boosting : bool, default False
        Whether to add 60 rounds of boosting as a method.
    progress : callable, optional
        Called after each fit with the share of fits done.
    deadline : float, optional
        A value of `time.monotonic()`. A split that it interrupts is left out whole, so that the methods stay paired.

    Returns
    -------
    Comparison

    Examples
    --------
    Four rows earn 2 each and four lose 1 each, and x tells them apart.

    >>> from calib_core.data.dataset import make_dataset
    >>> from calib_core.data.table import read_table
    >>> from calib_core.training.comparison import compare_methods
    >>> data = make_dataset(read_table(b"x,z\n" + b"0,0\n1,3\n" * 4), gamma=1, outcome="z")
    >>> for method in compare_methods(data, ["hinge"], splits=2).methods:
    ...     print(method.name, round(method.mean, 6), method.tied_with_best)
    hinge 8.0 True
    acting on everyone 4.0 False
    acting on no one 0.0 False
    ignoring costs 8.0 True
    regressing Z, then thresholding 8.0 True
    """
    named, lam = named_losses(losses), checked_penalty(lam)
    splits = count(splits, "The number of splits", 2, MAX_SPLITS)
    random = seeded(seed)
    methods = methods_for(named, boosting)
    z, gamma, weight = dataset.z, dataset.gamma, dataset.weight
    shares = row_shares(weight, z.size)
    strata = [np.flatnonzero((shares > 0) & side) for side in (z > gamma, z <= gamma)]
    if min(stratum.size for stratum in strata) < 2:
        raise InputError("Holding rows out needs at least two rows above γ and two that are not.")
    tick = _ticker(progress, (splits + 1) * len(methods))
    everyone = np.arange(z.size)
    whole = _prepare(dataset, everyone, everyone, lam, int(seeded(seed).integers(2**31)), deadline)
    scores, notes = _fits_on_all_rows(whole, named, methods, tick)
    del whole

    finished: list[list[tuple[float, str | None]]] = []
    overlap = 0.0
    while len(finished) < splits and not expired(deadline):
        train, test = _draw(strata, z.size, random)
        overlap = test.size / (sum(stratum.size for stratum in strata) - test.size)
        split = _prepare(dataset, train, test, lam, int(random.integers(2**31)), deadline)
        scaled = weight[test] * (1 / shares[test].sum())
        earnings = []
        for method in methods.values():
            held_out, note = method(split)
            if expired(deadline):
                break
            earnings.append((profit(z[test], gamma, held_out, scaled), note))
            tick()
        else:
            finished.append(earnings)

    if len(finished) < splits:
        notes.append(f"The comparison ran out of time after {len(finished)} of {splits} splits.")
    if len(finished) == 1:
        notes.append("One split has no spread, and cannot tell the methods apart.")
    results = _summary(list(methods), finished, overlap)
    means = {each.name: each.mean for each in results}
    ranked = {name: scores[name] for name in sorted(scores, key=lambda name: -means.get(name, 0.0))}
    return Comparison(results, {name: scores[name] for name in named}, len(finished), tuple(notes), ranked)


def tied(profits: Array, best: Array, overlap: float) -> bool:
    """Whether Nadeau and Bengio's corrected paired t-test finds no difference at `LEVEL`, two-sided.

    Splits share rows, so more of them cannot shrink the variance of the mean below `overlap` times the variance
    over splits. It is the held-out rows over the training rows.

    >>> import numpy as np
    >>> from calib_core.training.comparison import tied
    >>> best = np.array([10.0, 20.0, 30.0])
    >>> tied(best - 1, best, overlap=1 / 3), tied(best - [9, -6, 3], best, overlap=1 / 3)  # steadily, and erratically
    (False, True)
    """
    behind = best - profits
    if behind.size < 2:
        return True
    error = behind.std(ddof=1) * math.sqrt(1 / behind.size + overlap)
    rounding = 1e-12 * np.abs(best).max()
    return bool(abs(behind.mean()) <= stdtrit(behind.size - 1, 1 - LEVEL / 2) * error + rounding)


def _fits_on_all_rows(
    whole: Split, named: dict[str, Loss], methods: dict[str, Method], tick: Callable[[], None]
) -> tuple[dict[str, Array], list[str]]:
    scores, notes = {}, []
    for name, method in methods.items():
        if name in named:
            fit = fit_linear(whole.x, whole.z, whole.gamma, named[name], whole.lam, whole.weight, whole.deadline)
            scores[name] = fit.score(whole.held_out)
            if not fit.converged:
                notes.append(f"Scores for {name}, on all rows: {fit.note}")
        elif not expired(whole.deadline):
            scores[name], _ = method(whole)
        tick()
    return scores, notes


def _draw(strata: list[Index], size: int, random: np.random.Generator) -> tuple[Index, Index]:
    """The same share of each label is held out, so that a rare one is on both sides of every split."""
    held = np.zeros(size, dtype=bool)
    for stratum in strata:
        held[random.choice(stratum, max(1, round(HELD_OUT_SHARE * stratum.size)), replace=False)] = True
    return np.flatnonzero(~held), np.flatnonzero(held)


def _prepare(dataset: Dataset, train: Index, test: Index, lam: float, seed: int, deadline: float | None) -> Split:
    x = dataset.matrix(train)
    train = train[dataset.weight[train] > 0]
    learned, scored = (x if len(rows) == len(x) else x[rows] for rows in (train, test))
    return Split(learned, dataset.z[train], dataset.weight[train], dataset.gamma, scored, lam, seed, deadline)


def _summary(
    names: list[str], finished: list[list[tuple[float, str | None]]], overlap: float
) -> tuple[MethodResult, ...]:
    if not finished:
        return ()
    profits = np.array([[earned for earned, _ in results] for results in finished]).T
    best = profits[profits.mean(axis=1).argmax()]
    return tuple(
        MethodResult(name, row, tied(row, best, overlap), _counted([results[at][1] for results in finished]))
        for at, (name, row) in enumerate(zip(names, profits, strict=True))
    )


def _counted(notes: list[str | None]) -> tuple[str, ...]:
    return tuple(
        note if times == len(notes) else f"In {times} of {len(notes)} splits: {note}"
        for note, times in Counter(notes).items()
        if note
    )


def _ticker(progress: Callable[[float], None] | None, total: int) -> Callable[[], None]:
    done = iter(range(1, total + 1))
    return (lambda: progress(next(done) / total)) if progress else lambda: None
