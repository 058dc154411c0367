"""The comparison of methods on a real data set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core.app.runtime.pools import TRAINING
from calib_core.app.runtime.progress import budget_for
from calib_core.figures.chart import shown
from calib_core.figures.scene import Scene, ShownTable
from calib_core.figures.training import Profits, profit_chart
from calib_core.losses.loss import Loss

if TYPE_CHECKING:
    from calib_core.data.dataset import Dataset
    from calib_core.data.table import Table
    from calib_core.training.comparison import Comparison


@dataclass(frozen=True)
class Settings:
    """`losses` are texts with their parameters written in, since the results name each method by its text."""

    losses: tuple[str, ...]
    lam: float
    splits: int
    seed: int
    boosting: bool


@dataclass(frozen=True, eq=False)
class Outcome:
    """For an upload this lives in its visitor's session alone. Only `methods` goes into shared caches."""

    dataset: Dataset = field(repr=False)
    comparison: Comparison = field(repr=False)
    table: Table | None = field(default=None, repr=False)

    @property
    def methods(self) -> tuple[Profits, ...]:
        ranked = sorted(self.comparison.methods, key=lambda each: -each.mean)
        return tuple(
            Profits(each.name, tuple(map(float, each.profits)), each.mean, each.spread, bool(each.tied_with_best))
            for each in ranked
        )

    def _earned(self, scores: Array) -> float:
        from calib_core.training.comparison import profit

        return profit(self.dataset.z, self.dataset.gamma, scores, self.dataset.weight)

    @property
    def warnings(self) -> list[str]:
        """Reasons to distrust the profits."""
        best = max(map(self._earned, self.comparison.scores.values()), default=0.0)
        if best < 0.999 * self._earned(self.dataset.z - self.dataset.gamma):
            return []
        return [
            "A model predicts these rows almost perfectly. Does a feature, such as a weight, give the outcome away?"
        ]

    @property
    def notes(self) -> list[str]:
        from calib_core.training.comparison import HELD_OUT_SHARE, LEVEL

        data = self.dataset
        everyone = self._earned(np.ones_like(data.z))
        method = (
            f"Each split holds out {HELD_OUT_SHARE:.0%} of the rows, and its profit is scaled up to all of them. "
            f"On all rows, acting on everyone earns {_money(everyone, abs(everyone))}. "
            f"Tied means that a paired t-test at {LEVEL:.0%} finds no difference from the best. "
            f"Features: {', '.join(data.features)}."
        )
        notes = [*data.notes, *self.comparison.notes, method]
        return notes + [f"{each.name}: {note}" for each in self.comparison.methods for note in each.notes]

    def scores_file(self) -> bytes:
        from calib_core.data.scores import scores_csv

        return scores_csv(self.dataset, self.comparison.all_scores, self.table)


def compare(dataset: Dataset, settings: Settings) -> Outcome:
    return Outcome(dataset, _comparison(dataset, settings))


@TRAINING.runs()
def _comparison(dataset: Dataset, settings: Settings) -> Comparison:
    from calib_core.training.comparison import compare_methods

    budget = budget_for("Training on each split")
    comparison = compare_methods(
        dataset,
        [replace(loss, name=loss.short_name) for loss in map(Loss.parse, settings.losses)],
        settings.lam,
        settings.splits,
        settings.seed,
        settings.boosting,
        progress=budget.progress,
        deadline=budget.deadline,
    )
    if not comparison.methods:
        raise InputError("Not one split finished within the time limit. Choose fewer losses, features or rows.")
    return comparison


@TRAINING.runs(remember=4)
def compare_on_rand(gamma: float, features: tuple[str, ...], settings: Settings) -> Outcome:
    from calib_core.data import rand
    from calib_core.data.dataset import make_dataset

    return compare(
        make_dataset(rand.rand_table(), gamma=gamma, outcome=rand.OUTCOME, features=features or None), settings
    )


def _money(value: float, size: float) -> str:
    return f"{value:,.0f}" if size >= 1000 and value == value else shown(value)


def profit_scene(methods: tuple[Profits, ...], names: Sequence[str]) -> Scene:
    best, size = methods[0], max(abs(each.mean) for each in methods)
    tied = [each.name for each in methods if each.tied_with_best]
    lead = "tied for best" if len(tied) > 1 else "best"
    rows = tuple(
        (each.name, _money(each.mean, size), _money(each.spread, size), lead if each.tied_with_best else "worse")
        for each in methods
    )
    table = ShownTable(("method", "mean held-out profit", "spread (standard deviation)", "against the best"), rows)
    headline = (
        f"Highest held-out profit, on average: {_money(best.mean, size)}. {lead.capitalize()}: {'; '.join(tied)}."
    )
    return Scene(dict.fromkeys(names, profit_chart(methods)), headline, table=table)
