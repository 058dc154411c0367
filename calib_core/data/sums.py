"""Whether some rows hold the sums, means or counts of the rows above them, and how likely that is by chance."""

from collections.abc import Iterator

import numpy as np

from calib_core.arrays import Array, Index
from calib_core.costs.noise import MAX_MONEY
from calib_core.data.columns import Column

# A sum of rounded terms may miss by a last digit times the root of their number, but by no more than this share.
_ROUNDED_TERMS = 0.005
_FLOATING_POINT = 1e-9
# What multiplies a chance: a further column that fits, a number that fits nothing, and a fit that is no sum.
_FURTHER_FIT, _STRAY_NUMBER, _NO_SUM = 0.3, 10.0, 2.0
_MOST_SEEDS = 8


class Sums:
    """Running sums of the `columns` over the `rows`, in their order. Places below are indices into `rows`."""

    def __init__(self, columns: list[Column], rows: Index) -> None:
        self.columns, self.rows = columns, rows
        self.sums, self.counts = np.zeros((len(rows) + 1, len(columns))), np.zeros((len(rows) + 1, len(columns)), "i4")
        for at, values in enumerate(self._by_column()):
            self.sums[1:, at], self.counts[1:, at] = np.nancumsum(values), np.cumsum(~np.isnan(values))

    def _by_column(self) -> Iterator[Array]:
        return (np.clip(column.numbers[self.rows], -MAX_MONEY, MAX_MONEY) for column in self.columns)

    def _values(self, places: Index) -> Array:
        return np.clip(
            np.column_stack([each.numbers[self.rows[places]] for each in self.columns]), -MAX_MONEY, MAX_MONEY
        )

    def likely_sums(self, resumed: int) -> list[int]:
        """The first few places where a number is the sum of two or more since the start, or since `resumed`."""
        found: set[int] = set()
        for at, values in enumerate(self._by_column()):
            for start in {0, resumed}:
                above, own = self.sums[start + 2 : -1, at] - self.sums[start, at], values[start + 2 :]
                close = (own != 0) & (np.abs(own - above) <= _ROUNDED_TERMS * np.abs(own))
                found.update((np.flatnonzero(close)[:_MOST_SEEDS] + start + 2).tolist())
        return sorted(found)[: 3 * _MOST_SEEDS]

    def closes_with_sum_of(self, terms: int) -> bool:
        filled = [values for values in self._by_column() if not np.isnan(values[-1])]
        adds_up = all(np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4, atol=0) for values in filled)
        return adds_up and any(np.count_nonzero(np.nan_to_num(values[:-1])) >= terms for values in filled)

    def chances(self, members: Index, resumed: int, rough: bool = False) -> Array:
        """For each member, the chance that a row of data fits as well, or infinity if it does not fit.

        A run of adjoining members is set against the rows since the run before, since the last longer run, and
        since the start, members excepted. With `rough`, each fit counts as rare, which saves sorting the columns.
        """
        values = self._values(members)
        opens = np.append(True, np.diff(members) > 1)
        run, firsts = np.cumsum(opens) - 1, np.flatnonzero(opens)
        ends = members[firsts][run]
        starts = np.append(resumed if resumed < members[0] else 0, members[firsts[1:] - 1] + 1)[run]
        own_sums, own_counts = (
            (np.cumsum(each, axis=0) - each)[firsts][run] for each in (np.nan_to_num(values), 1 * ~np.isnan(values))
        )
        so_far = self.sums[ends] - own_sums, self.counts[ends] - own_counts
        # The second of a run closes a larger group, which began after the last such member.
        outer = np.flatnonzero(~opens)
        before = np.searchsorted(outer, firsts[run]) - 1
        has_outer = (~opens & (before >= 0))[:, None]
        earlier = outer[before] if outer.size else run
        spans = [
            (self.sums[ends] - self.sums[starts], self.counts[ends] - self.counts[starts]),
            so_far,
            (so_far[0] - has_outer * so_far[0][earlier], so_far[1] - has_outer * so_far[1][earlier]),
        ]
        steps = np.column_stack([column.steps(self.rows[members]) for column in self.columns])
        chances = np.min([self._fit(members, values, steps, *span, rough) for span in spans], axis=0)
        return np.asarray(np.maximum(chances, _repetition(values)))

    def _fit(self, members: Index, values: Array, steps: Array, sums: Array, counts: Array, rough: bool) -> Array:
        exact = steps / 2 + _FLOATING_POINT * np.abs(values)
        loose = np.maximum(exact, np.minimum(steps * np.sqrt(counts), _ROUNDED_TERMS * np.abs(values)))
        is_sum = (np.abs(values - sums) <= loose) & (counts.max(axis=1, keepdims=True) > 0)
        is_mean = (np.abs(values - sums / np.maximum(counts, 1)) <= exact) & (counts > 0)
        is_count = ((values == counts) | (values == counts.max(axis=1, keepdims=True))) & (values > 0)
        fits = is_sum | is_mean | is_count
        # A copy of the row above, or the next of a series, fits for a reason of its own and proves nothing.
        above, before = (self._values(np.maximum(members - back, 0)) for back in (1, 2))
        telling = fits & ~(np.abs(values - above) <= exact) & ~(np.abs(values - 2 * above + before) <= exact)
        telling |= fits & np.append(False, np.diff(members) == 1)[:, None] & (np.abs(values) > np.abs(above))
        chances = np.where(telling, 1e-6, 1.0)
        widths = np.maximum(2 * np.maximum(exact, np.where(is_sum, np.abs(values - sums), 0)), _roundness(values))
        for at in () if rough else np.flatnonzero(telling.any(axis=0)):
            data = np.delete(self.columns[at].numbers[self.rows], members)
            found = telling[:, at]
            share = _share_near(np.sort(data[np.isfinite(data)]), values[found, at], widths[found, at])
            chances[found, at] = np.minimum(1.0, share * np.where(is_sum[found, at], 1.0, _NO_SUM))
        # Columns are seldom independent, so the further ones count for less than their own chance.
        ordered = np.sort(chances, axis=1)
        chance = ordered[:, 0] * np.maximum(ordered[:, 1:], _FURTHER_FIT).prod(axis=1)
        strays = (~np.isnan(values) & ~fits).sum(axis=1)
        chance = chance * _STRAY_NUMBER**strays
        return np.where(fits.any(axis=1) & ((strays == 0) | (chance < 0.1)), np.maximum(chance, 1e-300), np.inf)


def _repetition(values: Array) -> Array:
    """The least chance of each row. In a table that repeats itself, one coincidence recurs, and is no more telling."""
    _, firsts, counts = np.unique(np.nan_to_num(values), axis=0, return_index=True, return_counts=True)
    least = np.ones(len(values))
    least[firsts] = (counts - 1) / len(values)
    return least


def _roundness(values: Array) -> Array:
    """The coarsest step that each value lies on. 15.00 is met by chance as often as 15, whatever its zeros."""
    steps = np.zeros_like(values)
    for step in (0.01, 0.1, 0.5, 1.0, 5.0):
        steps[np.abs(values / step - np.round(values / step)) < _FLOATING_POINT] = step
    return steps


def _share_near(data: Array, values: Array, widths: Array) -> Array:
    """The share of the sorted `data` within each width around a value, estimated from two neighbours on each side."""
    if not data.size:
        return np.ones_like(values)
    low, high = np.searchsorted(data, values - widths / 2), np.searchsorted(data, values + widths / 2, "right")
    left, right = np.maximum(low - 2, 0), np.minimum(high + 1, data.size - 1)
    reach = np.maximum(data[right], values) - np.minimum(data[left], values) + widths
    return np.asarray(np.maximum(high - low, (right - left + 1) * widths / np.maximum(reach, 1e-300)) / data.size)
