"""Rows that sum up other rows. One that stands out is skipped if it adds up, and otherwise the user is asked."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array, Index, Mask
from calib_core.costs.noise import MAX_MONEY
from calib_core.data.cells import SUMMARY_WORD, TOTAL
from calib_core.data.columns import Column

# The most rows of summary that close a table, and the most levels of totals.
_CLOSING, _LEVELS = 10, 3
# So many terms make a sum no coincidence: in a row with gaps, and in one without.
_FEW_TERMS, _MANY_TERMS = 3, 5
_MANY_ROWS = 10
# A sum of rounded terms may miss by a last digit times the root of their number, but by no more than this share.
_ROUNDED_TERMS = 0.005


class Totals(NamedTuple):
    sure: Mask
    doubtful: Mask


def find_totals(columns: list[Column], kept: Mask) -> Totals:
    """`kept` marks the rows that are known to be data."""
    counted = [column for column in columns if column.has_numbers]
    free = ~kept & np.any([column.is_number for column in counted], axis=0)
    gaps = np.column_stack([column.gaps & (column.gaps.mean() <= 0.5) for column in columns])
    ends = np.zeros_like(kept)
    ends[[0, *range(len(kept))[-_CLOSING:]]] = True
    words = np.cumsum([column.words for column in columns], axis=0, dtype=np.uint8)
    labels = [_labels(column, gaps, ends, count == 1) for column, count in zip(columns, words, strict=True)]
    (labelled, suspect), has_text = free & np.any(labels, axis=0), words[-1] > 0
    sure = _fit(counted, labelled).adds_up if labelled.any() else labelled
    doubtful = suspect & ~sure
    for members in _alike(gaps, ends & free & ~labelled, free & ~labelled):
        adds_up, terms = _fit(counted, members | sure | doubtful)
        members, has_gaps = members & ~sure, gaps[members].any()
        if adds_up[members].all() and members.any():
            values = np.unique([column.numbers[members] for column in counted])
            fractions = np.count_nonzero(values % 1 > 0)
            if (
                terms[members].max() >= (_FEW_TERMS if has_gaps else _MANY_TERMS)
                or min(fractions, members.sum()) >= _FEW_TERMS
            ):
                sure = sure | members | (doubtful & adds_up)
            elif has_gaps and fractions and (members.sum() > 1 or members[-1] > has_text[-1]):
                doubtful |= members
        elif has_gaps and (
            (tall := _towering(counted, members, sure | doubtful)).sum() > 1 or (tall & ~has_text).any()
        ):
            doubtful |= members if 2 * tall.sum() >= members.sum() else tall
    # A doubt also covers the rows with the same two or more gaps, and those with gaps that follow it at the end.
    for pattern in np.unique(gaps[doubtful & (gaps.sum(axis=1) > 1)], axis=0):
        doubtful |= free & (gaps == pattern).all(axis=1)
    last = _closing(gaps.sum(axis=1) > 0)
    doubtful |= free & last & (np.cumsum((sure | doubtful) & last) > 0)
    return Totals(sure, doubtful & ~sure)


def _labels(column: Column, gaps: Mask, ends: Mask, is_first: Mask) -> tuple[Mask, Mask]:
    """The rows whose label here could be a total's, and those of them that cannot pass for data."""
    has_gaps = gaps.any(axis=1)
    if not column.words.any():
        return column.words, column.words
    codes, levels = np.where(column.words, column.text.codes, -1), (*column.text.levels, "")
    uses = np.bincount(codes + 1)[codes + 1]
    # A label is an ordinary category if it fills two rows running, or recurs but not at the table's end.
    running = np.isin(codes, codes[1:][codes[1:] == codes[:-1]])
    own = column.words & ~running & ((uses == 1) | np.isin(codes, codes[ends]))
    above = np.roll(codes[np.maximum.accumulate(np.arange(len(codes)) * column.words)], 1)
    pairs = zip(codes[own].tolist(), above[own].tolist(), strict=True)
    traits = np.zeros((4, len(codes)), dtype=bool)
    traits[:, own] = np.reshape([_traits(levels[code], levels[before]) for code, before in pairs], (-1, 4)).T
    is_total, is_summary, has_a_word, extends = traits
    has_a_word &= np.isin(codes, codes[ends]) | is_summary | extends
    unlike = (has_a_word | extends) & has_gaps & ~np.isin(codes, codes[~has_gaps])
    shapes = np.array([any(map(str.isdigit, level)) + 2 * (" " in level) for level in levels])[codes]
    for kinds in (column.words * 1,) if column.has_numbers else (codes + 1, (shapes + 1) * column.words):
        unlike |= own & is_first & _only_with_a_gap(kinds, gaps)
    # Among names, a last row is told only by gaps that no other has.
    is_alone = gaps[-1].sum() > 1 and (gaps == gaps[-1]).all(axis=1).sum() == 1
    unlike[-1] |= is_alone and uses[-1] == 1 and own[-1] and is_first[-1] and shapes[-1] % 2 == 0
    # Statistics close a table without gaps too, but "average" is also a rating.
    is_statistic = is_summary & (uses == 1) & ends & (np.arange(len(codes)) > 0)
    closes = is_statistic[-1] and (levels[codes[-1]].casefold() != "average" or is_statistic.sum() > 1)
    suspect = unlike | is_total | (has_a_word & extends) | (closes & (np.cumsum(is_statistic) > 0))
    return suspect | (((has_a_word & _closing(has_a_word)) | extends) & (uses == 1)), suspect


def _traits(label: str, above: str) -> tuple[bool, bool, bool, bool]:
    """Whether it is a word for a total, is one for any summary, has one, or is the label above with more."""
    extends = label.startswith(f"{above} ") or label.endswith(f" {above}")
    return bool(TOTAL.fullmatch(label)), bool(SUMMARY_WORD.fullmatch(label)), bool(SUMMARY_WORD.search(label)), extends


def _only_with_a_gap(kinds: Index, gaps: Mask) -> Mask:
    """The rows of a kind that never has some column filled, where a new kind is a surprise: all other kinds recur, in
    a table of some length, or most do and the row closes the table."""
    found = np.zeros(len(kinds), dtype=bool)
    for missing in gaps.T[gaps.any(axis=0)]:
        filled = np.bincount(kinds[~missing], minlength=kinds.max() + 1)
        single = np.count_nonzero(filled[1:] == 1)
        is_surprise = (not single and filled.sum() >= _MANY_ROWS) | (
            _closing(missing) & (4 * single <= filled[1:].sum())
        )
        found |= is_surprise & (filled[kinds] == 0)
    return found


def _closing(rows: Mask) -> Mask:
    """Those of the rows that no other row follows."""
    return np.asarray(np.logical_and.accumulate(rows[::-1])[::-1])


def _alike(gaps: Mask, seeds: Mask, free: Mask) -> Iterator[Mask]:
    """The sets of rows with the same gaps as one of the `seeds`, and then the last row alone."""
    for pattern in np.unique(gaps[seeds & gaps.any(axis=1)], axis=0)[::-1]:
        yield free & (gaps == pattern).all(axis=1)
    yield free & (np.arange(len(free)) == len(free) - 1)


def _towering(counted: list[Column], members: Mask, totals: Mask) -> Mask:
    """The members whose every number is over twice that of any other row, as in totals that are out of date."""
    tall = members.copy()
    for size in (np.abs(column.numbers) for column in counted):
        rest = size[~members & ~totals & (size > 0)]
        tall &= np.isnan(size) | (size > (2 * rest.max() if rest.size >= _MANY_TERMS else np.inf))
    return tall


class _Fit(NamedTuple):
    """For each row: whether it adds up, and how many terms other than 0 its longest sum has."""

    adds_up: Mask
    terms: Index


def _fit(counted: list[Column], members: Mask) -> _Fit:
    """Whether each number of a member is a statistic of the other rows in a group that it closes or opens."""
    places, found = np.flatnonzero(members), _Fit(np.zeros_like(members), np.zeros(len(members), dtype=np.intp))
    groups = [*_groups(places), *((len(members) - end, len(members) - start) for start, end in _mirrored(members))]
    start, end = (np.array(part) for part in zip(*groups, strict=True))
    fits, terms = np.ones(start.shape, dtype=bool), np.zeros_like(start)
    rows = _between(~members, start, end)
    for column in counted:
        numbers = np.clip(column.numbers, -MAX_MONEY, MAX_MONEY)
        own, step, data = numbers[places], column.steps(places), np.where(members, np.nan, numbers)
        total, count, nonzero = (_between(each, start, end) for each in (data, ~np.isnan(data), np.abs(data) > 0))
        exact = step / 2 + 1e-9 * np.abs(own)
        loose = np.maximum(exact, np.minimum(step * np.sqrt(count), _ROUNDED_TERMS * np.abs(own)))
        is_sum = np.abs(own - total) <= loose
        others = [total / np.maximum(count, 1), count, rows]
        fits &= np.isnan(own) | ((rows > 0) & (is_sum | (np.abs(own - np.array(others)) <= exact).any(axis=0)))
        terms = np.maximum(terms, is_sum * nonzero.astype(np.intp))
    found.adds_up[places], found.terms[places] = fits.any(axis=0), (terms * fits).max(axis=0)
    return found


def _between(values: Array | Mask, start: Index, end: Index) -> Array:
    running = np.append(0.0, np.nancumsum(values))
    return np.asarray(running[end] - running[start])


def _groups(places: Index) -> Iterator[tuple[Index, Index]]:
    """For totals at these places, the rows that each may close: all above it, or those since the last 1, 2 or 3
    totals in a row. The end is left out."""
    yield 0 * places, places
    first = places[np.maximum.accumulate(np.arange(len(places)) * (np.diff(places, prepend=-2) > 1))]
    for level in range(_LEVELS):
        closers = np.append(-1, places[places - first >= level])
        yield closers[np.searchsorted(closers, first) - 1] + 1, places


def _mirrored(members: Mask) -> Iterator[tuple[Index, Index]]:
    """The same from below, for a table that opens with a total, as a pivot table does."""
    for start, end in _groups(np.flatnonzero(members[::-1])) if members[0] else ():
        yield start[::-1], end[::-1]
