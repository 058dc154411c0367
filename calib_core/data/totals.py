"""Rows that sum up other rows.

A total equals the sum, mean or count of the rows above it, and looks unlike them: it has a label or gaps. So rows
that look alike are tried as a set, each against the rows since the one before. A set's `doubt` estimates how many sets
would fit as well by chance. The least doubtful is taken out, and the search repeats, which finds nested totals.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from calib_core.arrays import Array, Index, Mask
from calib_core.data.columns import Column
from calib_core.data.sums import Sums

# Under the first doubt a set is skipped, and under the second the user is asked.
_SURE, _WORTH_ASKING = 0.005, 0.02
# What multiplies a doubt: a member that does not add up; one with a total's label; data that go on after the set.
_MISFIT, _LABELLED, _MID_FILE = 30.0, 0.1, 10.0
# The most rows of summary that may close a table, and the members on which a set is tried before all are.
_CLOSING, _TRIAL = 6, 50
# A last row that is the sum of this many terms is a total whatever it looks like.
_MANY_TERMS = 5
# How many times the largest ordinary value a number must be to raise a question without adding up.
_TOWERING = 2.0
# A grand total towers over subtotals, which tower over the data.
_LEVELS = 3
_MOST_SEARCHES, _MOST_CELLS_SEARCHED = 300, 20_000_000


class Totals(NamedTuple):
    sure: Mask
    doubtful: Mask


class _Set(NamedTuple):
    """`fitting` are the members that add up, and `unexplained` those that only look like them."""

    doubt: float
    fitting: Index
    unexplained: Index


def find_totals(columns: list[Column], kept: Mask) -> Totals:
    """`kept` marks the rows that are known to be data."""
    sure, doubtful = np.zeros_like(kept), np.zeros_like(kept)
    counted = [column for column in columns if column.has_numbers]
    if not counted:
        return Totals(sure, doubtful)
    gaps = np.column_stack([column.gaps for column in columns])
    called_total, called_mean = (_opens_with(columns, gaps, word) for word in ("total", "mean"))
    looks = [called_total | _extends_label(columns), *_looks(columns, gaps)]
    rows = np.flatnonzero(np.any([column.is_number for column in counted], axis=0))
    search = _Search(counted, looks, gaps.sum(axis=1), kept, Totals(sure, doubtful))
    search.run(rows)
    # Pivot tables put a total above its rows.
    search.run(rows[~sure[rows]][::-1], on_top=True)

    # A label proves nothing if the data use it too. Otherwise "Total" over odd gaps closes a table, added up or not.
    data = ~(sure | called_total | called_mean)
    closing = np.arange(len(kept)) > np.flatnonzero(data).max(initial=0)
    odd_gap = (gaps & ~gaps[data].any(axis=0)).any(axis=1)
    is_total_data, is_mean_data = ((called & ~closing & ~sure).any() for called in (called_total, called_mean))
    sure |= called_total & closing & odd_gap & ~kept & (not is_total_data)
    doubtful |= called_total & (odd_gap | (called_total.sum() <= 2)) | called_mean & odd_gap & (not is_mean_data)
    traits = [look for look in looks if look.dtype == bool]
    for _ in range(_LEVELS):
        if not (towering := _towering(counted, traits, gaps, ~(sure | doubtful | kept))).any():
            break
        doubtful |= towering
    doubtful |= _closing_block(traits, ~sure)
    return Totals(sure, doubtful & ~sure & ~kept)


def _towering(counted: list[Column], traits: list[Index | Mask], gaps: Mask, rows: Mask) -> Mask:
    """Rows that look unlike the rest and tower over them, as totals do that are out of date or are sorted apart.

    Even in a heavy tail, the largest value is r times the next with a chance of only about 1/r.
    """
    found = np.zeros_like(rows)
    tops = [int(np.argmax(rows * np.abs(np.nan_to_num(column.numbers)))) for column in counted]
    for column, top in zip(counted, tops, strict=True):
        # A total without gaps is the largest in every column.
        if not gaps[top].any() and len(set(tops)) > 1:
            continue
        sizes = rows * np.abs(np.nan_to_num(column.numbers))
        odd = min((rows & (trait == trait[top]) for trait in traits), key=np.count_nonzero)
        rest = sizes[~odd].max(initial=0.0)
        tall = sizes > _TOWERING * rest
        if np.count_nonzero(sizes[~odd]) < _MANY_TERMS or not tall.any() or 4 * odd.sum() > rows.sum():
            continue
        chance = np.prod(odd.sum() / rows.sum() * rest / sizes[tall])
        if len(counted) * chance < _SURE:
            found |= odd if 2 * tall.sum() >= odd.sum() else tall
    return found


def _closing_block(traits: list[Index | Mask], rows: Mask) -> Mask:
    """A few last rows with gaps or labels that no other has, such as a minimum, a median and a maximum."""
    found, places = np.zeros_like(rows), np.flatnonzero(rows)
    for trait in traits:
        count = int(trait[places].sum())
        if 2 <= count <= min(_CLOSING, len(places) // _MANY_TERMS) and trait[places[-count:]].all():
            found[places[-count:]] = True
    return found


def _opens_with(columns: list[Column], gaps: Mask, word: str) -> Mask:
    first = (~gaps).argmax(axis=1)
    return np.asarray(np.any([column.where(word) & (first == at) for at, column in enumerate(columns)], axis=0))


def _extends_label(columns: list[Column]) -> Mask:
    """The rows whose label is the one above with a word added, as "Bern Total" is in any language."""
    found = np.zeros_like(columns[0].gaps)
    for text in (column.text for column in columns if not column.has_numbers):
        labels, changes = (*text.levels, ""), np.flatnonzero(np.diff(text.codes)) + 1
        for row, above, own in zip(changes.tolist(), *text.codes[[changes - 1, changes]].tolist(), strict=True):
            if labels[own].startswith(f"{labels[above]} ") or labels[own].endswith(f" {labels[above]}"):
                found[row] = True
    return found


def _looks(columns: list[Column], gaps: Mask) -> Iterator[Index | Mask]:
    """Ways to sort the rows into sets. Those with the same code look alike."""
    yield np.arange(len(gaps))
    if gaps.any():
        packed = np.ascontiguousarray(np.packbits(gaps, axis=1))
        yield np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    for column in columns:
        yield column.gaps
        if column.has_numbers:
            yield column.words
        else:
            codes = column.text.codes + 1
            yield from (codes, np.bincount(codes)[codes] == 1, column.where("digit"))


class _Search:
    """Marks what it finds in `found`. The first of the `looks` is that of a total's label."""

    def __init__(
        self, counted: list[Column], looks: list[Index | Mask], gap_counts: Index, kept: Mask, found: Totals
    ) -> None:
        self.counted, self.gap_counts, self.kept = counted, gap_counts, kept
        self.sure, self.doubtful = found
        self.labelled, self.looks = looks[0], [look for look in looks if look.min() < look.max()]

    def run(self, rows: Index, on_top: bool = False) -> None:
        taken: list[_Set] = []
        place = np.zeros(len(self.kept), dtype=np.intp)
        place[rows] = np.arange(len(rows))
        live, last = rows, 0
        for _ in range(min(_MOST_SEARCHES, 3 + _MOST_CELLS_SEARCHED // (len(self.kept) * len(self.counted)))):
            if len(live) < 3:
                break
            best = self._best(live, int(np.searchsorted(place[live], last)))
            if best is None or best.doubt >= (_SURE / _MID_FILE if on_top else _WORTH_ASKING):
                break
            taken.append(best)
            last = place[best.fitting].max()
            live = live[~np.isin(live, [*best.fitting, *best.unexplained])]
        # A sure total vouches for the weak ones above it, since it adds up only without them.
        vouched = max((place[each.fitting].max() for each in taken if each.doubt < _SURE), default=-1)
        for each in taken:
            (self.sure if place[each.fitting].max() <= vouched else self.doubtful)[each.fitting] = True
            self.doubtful[each.unexplained] = True
        # What follows the only total, or a grand total, is most likely more summary.
        if 0 <= vouched >= len(rows) - _CLOSING and (self.sure[rows].sum() == 1 or self.sure[rows[vouched - 1]]):
            self.doubtful[rows[vouched:]] = True

    def _best(self, live: Index, resumed: int) -> _Set | None:
        """`resumed` is the first of the `live` rows after the last total that was taken out."""
        sums, free = Sums(self.counted, live), ~self.kept[live]
        seeds = [*range(max(1, len(live) - _CLOSING), len(live)), *sums.likely_sums(resumed)]
        found: list[_Set] = []
        for look in self.looks:
            codes = look[live].astype(np.intp)
            sizes = np.bincount(codes)
            for code in {*codes[seeds].tolist(), *([1] if look is self.labelled and len(sizes) > 1 else [])}:
                members = np.flatnonzero((codes == code) & free)
                if 0 < len(members) <= 0.6 * len(live):
                    rivals = sizes[sizes <= len(members)].sum() / len(members)
                    found.extend(self._tried(sums, live, members, max(rivals, 1.0), resumed))
        return min(found, key=lambda each: each.doubt, default=None)

    def _tried(self, sums: Sums, live: Index, members: Index, rivals: float, resumed: int) -> Iterator[_Set]:
        """`rivals` is the number of sets that look as unusual as this one."""
        share_fitting = np.isfinite(sums.chances(members[:_TRIAL], resumed, rough=True)).mean()
        if share_fitting < 1 / 3 and members[0] < len(live) - _CLOSING:
            return
        # A grand total need not look like the subtotals, so the few rows after them are tried too.
        after = np.arange(members[-1] + 1, len(live))
        guests = after[~self.kept[live[after]]] if len(after) <= 2 else after[:0]
        tried = np.append(members, guests)
        chances: Array = sums.chances(tried, resumed)
        fits = np.isfinite(chances)
        if not fits[: len(members)].any():
            return
        chances = chances * np.where(self.labelled[live[tried]], _LABELLED, 1.0)
        last = tried[fits][-1]
        # Members that go on from a total to the end of the table are its companions, such as a maximum.
        later = members[members > last]
        companions = later if len(live) - 1 - last == len(later) <= _CLOSING else later[:0]
        misfits = np.setdiff1d(members[~fits[: len(members)]], companions)
        following = len(live) - 1 - last - len(companions)
        position = _MID_FILE if following >= _CLOSING else min(1.0, len(members) * (following + 1) / len(live))
        evidence = np.log(chances[fits]).sum() + len(misfits) * np.log(_MISFIT)
        doubt = rivals * position * np.exp(evidence) if evidence < 0 else np.inf
        if members[0] == len(live) - 1 and sums.closes_with_sum_of(_MANY_TERMS):
            doubt = min(doubt, _SURE / 2)
        # A row of data can share a gap with the totals and fit by luck, so a fuller row needs evidence of its own.
        gap_counts = self.gap_counts[live[tried]]
        lucky = fits & (gap_counts < np.median(gap_counts) - 1) & (chances > _SURE**2)
        yield _Set(
            float(doubt), live[np.append(tried[fits & ~lucky], companions)], live[np.append(misfits, tried[lucky])]
        )
