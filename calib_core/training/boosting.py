"""Gradient boosting of small regression trees, on any loss with a slope."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from sklearn.tree import DecisionTreeRegressor

from calib_core._util.arrays import Array, count
from calib_core.costs.noise import seeded
from calib_core.losses.loss import LossLike, as_loss
from calib_core.theory.convexity import convexity
from calib_core.training.pieces import Pieces, pieces
from calib_core.training.rows import RowCosts, dot, expired, feature_matrix

MAX_ROUNDS = 2000
_DEPTH = 3
_SHRINKAGE = 0.1
# A few large costs would otherwise get leaves of their own.
_LEAST_LEAF_ROWS = 5
_LEAST_LEAF_SHARE = 0.05
_MOST_ROWS_PER_TREE = 20_000
# In units of the loss's score scale. A bounded loss would otherwise ask for an endless step.
_LONGEST_STEP = 8.0
# Half the width of the difference that gives a slope, in the same units.
_KINKED_SLOPE_WIDTH = 0.05
_SMOOTH_SLOPE_WIDTH = 1e-4
# A standardised feature is clipped to this, so that it stays finite in 32 bits.
_LARGEST_FEATURE = 1e30


@dataclass(frozen=True, eq=False)
class _Standardiser:
    """Trees work in 32-bit floats, which would merge values that are tiny or far from 0."""

    centre: Array
    spread: Array

    def __call__(self, x: ArrayLike) -> NDArray[np.float32]:
        values = feature_matrix(x, self.centre.size) - self.centre
        values /= self.spread
        return np.ascontiguousarray(np.clip(values, -_LARGEST_FEATURE, _LARGEST_FEATURE, out=values), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class BoostedFit:
    """A sum of small trees, as `fit_boosting` returns it.

    A round that could not lower the objective, or that the deadline cut off, leaves the scores as they were.

    Attributes
    ----------
    objectives : ndarray of shape (rounds + 1,)
        The training objective at the start and after each round. It never rises.
    rounds_done : int
        The number of rounds before the deadline.
    note : str or None
        A caveat, if time ran out, no tree lowered the loss, or the loss is not convex.

    Examples
    --------
    >>> from calib_core.training.boosting import fit_boosting
    >>> fit = fit_boosting([[0], [1]] * 10, z=[0, 2] * 10, gamma=1, loss="squared", rounds=3)
    >>> fit.objectives.round(1).tolist(), fit.rounds_done, fit.note
    ([1.0, 0.8, 0.7, 0.5], 3, None)
    """

    objectives: Array
    rounds_done: int
    note: str | None
    _standardise: _Standardiser = field(repr=False)
    _steps: tuple[tuple[DecisionTreeRegressor, float] | None, ...] = field(repr=False)

    def score(self, x: ArrayLike) -> Array:
        """Each row's score after the last round. Act on the rows whose score is above 0.

        Parameters
        ----------
        x : array_like of shape (n, d)
            Features, prepared as those of the fit were. Another number of columns raises InputError.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> from calib_core.training.boosting import fit_boosting
        >>> fit = fit_boosting([[0], [1]] * 10, z=[0, 2] * 10, gamma=1, loss="squared", rounds=3)
        >>> (fit.score([[0], [1]]) > 0).tolist()
        [False, True]
        """
        *_, last = self._running_scores(x)
        return last

    def staged_scores(self, x: ArrayLike) -> Array:
        """The scores after every round.

        Parameters
        ----------
        x : array_like of shape (n, d)
            Features, as for `score`.

        Returns
        -------
        ndarray of shape (rounds + 1, n)
            Row k holds the scores after k rounds, so row 0 is all zeros.

        Examples
        --------
        Each round goes a tenth of the way to the best scores, −1 and 1.

        >>> from calib_core.training.boosting import fit_boosting
        >>> fit = fit_boosting([[0], [1]] * 10, z=[0, 2] * 10, gamma=1, loss="squared", rounds=2)
        >>> fit.staged_scores([[0], [1]]).round(1).tolist()
        [[0.0, 0.0], [-0.1, 0.1], [-0.2, 0.2]]
        """
        return np.array([scores.copy() for scores in self._running_scores(x)])

    def _running_scores(self, x: ArrayLike) -> Iterator[Array]:
        """One array, updated in place."""
        features = self._standardise(x)
        scores = np.zeros(len(features))
        yield scores
        for step in self._steps:
            if step is not None:
                scores += step[1] * step[0].predict(features, check_input=False)
            yield scores


@dataclass(frozen=True, eq=False)
class _Objective:
    costs: RowCosts
    sides: tuple[Pieces, Pieces]

    def __call__(self, t: Array) -> float:
        total = dot(self.costs.cost, self._losses(t))
        return total if np.isfinite(total) else np.inf

    def _losses(self, t: Array) -> Array:
        return np.concatenate([side.value(t[rows]) for rows, side in zip(self.costs.blocks, self.sides, strict=True)])

    def descent(self, t: Array) -> Array:
        """Minus each row's slope, up to a factor. A wide difference keeps rows at a kink from blocking the step."""
        side = self.sides[0]
        h = side.scale * (_KINKED_SLOPE_WIDTH if any(side.kinks.size for side in self.sides) else _SMOOTH_SLOPE_WIDTH)
        fall = np.nan_to_num(self._losses(t - h) - self._losses(t + h), nan=0.0, posinf=0.0, neginf=0.0)
        return np.asarray(fall / (np.abs(fall).max() or 1.0))

    def step(self, t: Array, direction: Array, now: float) -> tuple[float, float]:
        """A shrunken best step along `direction` and the objective there, or no step if none lowers it."""
        if not direction.any():
            return 0.0, now
        longest = _LONGEST_STEP * self.sides[0].scale / np.abs(direction).max()
        # On a log scale, the search is as precise for short steps as for long ones.
        best = minimize_scalar(
            lambda power: self(t + longest * 2.0**power * direction),
            bounds=(-16.0, 0.0),
            method="bounded",
            options={"xatol": 0.2},
        )
        for shrinkage in _SHRINKAGE / 4.0 ** np.arange(4):
            step = float(shrinkage * longest * 2.0**best.x)
            if (value := self(t + step * direction)) < now:
                return step, value
        return 0.0, now


def fit_boosting(
    x: ArrayLike,
    z: ArrayLike,
    gamma: float,
    loss: LossLike,
    rounds: int = 60,
    weight: ArrayLike | None = None,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
    deadline: float | None = None,
) -> BoostedFit:
    """Fit boosted trees to examples on which acting earns z − γ.

    From the score 0, it lowers the weighted mean of |z − γ|·L(sign(z − γ), f(x)) by one tree of depth at most 3 a
    round. There is no penalty: the number of rounds is the regulariser. Bad input raises InputError.

    Parameters
    ----------
    x : array_like of shape (n, d)
        Features, with none missing. They need not be standardised.
    z : array_like of shape (n,)
        Outcomes.
    gamma : float
        The cost γ of acting, in the units of `z`.
    loss : Loss or str
        A loss, or its name or formula. It must have a slope, which 0/1 lacks, and be finite at the score 0.
    rounds : int, default 60
        From 0 to `MAX_ROUNDS`.
    weight : array_like of shape (n,), optional
        Row weights: none negative, and not all 0. Only their ratios matter, and by default they are equal.
    seed : int, default 0
        From 0 to 2⁵³. It chooses the rows that each tree sees.
    progress : callable, optional
        Called after each round with the share of rounds done.
    deadline : float, optional
        A value of `time.monotonic()`, after which no round starts.

    Returns
    -------
    BoostedFit

    Examples
    --------
    Acting pays only in the middle, which no linear rule can pick out.

    >>> from calib_core.training.boosting import fit_boosting
    >>> fit = fit_boosting([[0], [1], [2]] * 10, z=[0, 5, 0] * 10, gamma=1, loss="logistic", rounds=5)
    >>> (fit.score([[0], [1], [2]]) > 0).tolist()
    [False, True, False]
    """
    chosen, matrix = as_loss(loss), feature_matrix(x)
    rounds = count(rounds, "The number of rounds", 0, MAX_ROUNDS)
    random = seeded(seed)
    costs = RowCosts.of(z, gamma, weight, len(matrix))
    objective = _Objective(costs, pieces(chosen))
    spread = matrix.std(axis=0)
    standardise = _Standardiser(matrix.mean(axis=0), np.where(spread > 0, spread, 1.0))
    features, scores = standardise(matrix)[costs.rows], np.zeros(costs.rows.size)
    objectives = [objective(scores)]
    steps: list[tuple[DecisionTreeRegressor, float] | None] = []
    while len(steps) < rounds and not expired(deadline):
        step, value = 0.0, objectives[-1]
        if features.size:
            with np.errstate(all="ignore"):
                tree = _tree(features, objective.descent(scores), costs.cost, random)
                direction = tree.predict(features, check_input=False)
                step, value = objective.step(scores, direction, value)
            scores += step * direction
        steps.append((tree, step) if step else None)
        objectives.append(value)
        if progress:
            progress(len(steps) / rounds)

    notes, missing = [], rounds - len(steps)
    if missing:
        notes.append(f"Boosting ran out of time after {len(steps)} of {rounds} rounds.")
    if steps and not any(steps):
        notes.append("No tree could lower the loss from the score 0, so the model acts on no one.")
    if convexity(chosen) == "no":
        notes.append("The loss is not convex, so boosting may head for a local optimum.")
    padded = np.pad(objectives, (0, missing), mode="edge")
    return BoostedFit(padded, len(steps), " ".join(notes) or None, standardise, (*steps, *[None] * missing))


def _tree(
    features: NDArray[np.float32], target: Array, cost: Array, random: np.random.Generator
) -> DecisionTreeRegressor:
    """Fitted to a random half of the rows, so that successive trees do not chase the same noise."""
    size = min(max(cost.size // 2, min(cost.size, 8 * _LEAST_LEAF_ROWS)), _MOST_ROWS_PER_TREE)
    rows = random.choice(cost.size, size, replace=False, shuffle=False)
    tree = DecisionTreeRegressor(
        max_depth=_DEPTH,
        min_samples_leaf=max(_LEAST_LEAF_ROWS, int(_LEAST_LEAF_SHARE * size)),
        random_state=int(random.integers(2**31)),
    )
    return tree.fit(features[rows], target[rows], sample_weight=cost[rows] / cost[rows].mean(), check_input=False)
