"""From rows of cells to named columns, without the titles, comments and footnotes around them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Index
from calib_core._util.errors import InputError
from calib_core.data import limits
from calib_core.data.cells import END, MISSING, SUMMARY_WORD, is_number, plural, shown
from calib_core.data.header import SAMPLE, Record, Rows, column_names, extra_headers, find_header, has_row_names

_FOOTER = 50
_BATCH = 2_000
_LONGEST_QUOTE = 120
_BESIDE = "Cells to the right of the last named column were left out. Name their column in the header to use it."
_REMARK = re.compile(r"(sources?|notes?)\s*:|(generated|exported|printed)\b|[*†©#]+ |©", re.IGNORECASE)


class Skipped(NamedTuple):
    r"""A line of a file that is no row of its table.

    Attributes
    ----------
    line : int
        Its place in the file, or its row in a sheet, from 1.
    reason : str
        What it was taken for.
    text : str
        The start of its cells, joined by " | ".
    can_keep : bool
        Whether `read_table` can be told to read it as data.

    Examples
    --------
    >>> from calib_core.data.table import read_table
    >>> read_table(b"Gifts\nage,gift\n34,12\n").skipped
    (Skipped(line=1, reason='above the header', text='Gifts', can_keep=False),)
    """

    line: int
    reason: str
    text: str
    can_keep: bool


def skipped_as(reason: str, record: Record, can_keep: bool = True) -> Skipped:
    return Skipped(record.line, reason, " | ".join(record.filled)[:_LONGEST_QUOTE], can_keep)


class Grid(NamedTuple):
    """A column is its cells joined by END: millions of separate strings take four times the memory."""

    names: list[str]
    columns: list[bytes]
    lines: Index
    skipped: list[Skipped]


def read_grid(rows: Rows, keep: Collection[int], skip: Collection[int], notes: list[str]) -> Grid:
    skipped: list[Skipped] = []

    def wanted() -> Iterator[Record]:
        for record in rows.records:
            if record.line in skip:
                skipped.append(skipped_as("on request", record))
            elif record.is_remark:
                skipped.append(skipped_as("as a comment", record, False))
            else:
                yield record

    records = wanted()
    if not (sample := list(islice(records, SAMPLE))):
        raise InputError("There is nothing to read. A table needs a header of column names, then its rows.")
    header = find_header(sample)
    names = column_names(header, sample, notes)
    skipped += [skipped_as("above the header", record, False) for record in sample if record.line < header.line]
    below = [record for record in sample if record.line > header.line]
    extra = {record.line for record in extra_headers(below)}
    if has_row_names(len(names), below, rows):
        names.insert(0, "")

    parts: list[list[bytes]] = [[] for _ in names]
    lines: list[int] = []
    held: list[Record] = []

    def store(batch: list[Record]) -> None:
        lines.extend(record.line for record in batch)
        if len(lines) > limits.MAX_ROWS:
            raise limits.too_many_rows()
        if len(lines) * len(names) > limits.MAX_CELLS:
            raise limits.TooLargeError(
                f"The file has more than {limits.MAX_CELLS:,} cells, the limit. Keep fewer rows or columns."
            )
        if not rows.separator and _BESIDE not in notes and any(any(each.cells[len(names) :]) for each in batch):
            notes.append(_BESIDE)
        fitted = [_fitted(record, len(names), rows.separator) for record in batch]
        for part, cells in zip(parts, zip(*fitted, strict=True), strict=True):
            part.append(END.decode().join(cells).encode())

    spanning = [
        each.line for each in sample if each.line <= header.line and _spans_lines(each, len(names), rows.separator)
    ]
    for record in chain(below, records):
        if record.spanned and _spans_lines(record, len(names), rows.separator):
            spanning.append(record.line)
        if not any(record.cells):  # A quoted line break is as blank as any row that the reader has left out.
            continue
        if record.line not in keep and (reason := _not_data(record, header, extra)):
            skipped.append(skipped_as(reason, record))
            continue
        held.append(record)
        if len(held) == _BATCH + _FOOTER:
            store(held[:_BATCH])
            del held[:_BATCH]
    skipped += _footnotes(held, len(names), keep)
    if not held:
        raise InputError(f"The file has a header on line {header.line}, but no rows of data under it.")
    store(held)
    if spanning:
        notes.append(
            f"A quoted cell runs over several lines in {plural(len(spanning), 'row')}, from line {spanning[0]}."
        )
    return Grid(names, [END.join(parts.pop(0)) for _ in names], np.array(lines, dtype=np.intp), skipped)


def _spans_lines(record: Record, width: int, separator: str) -> bool:
    """Whether a quoted cell runs over several lines. It is refused if one of them looks like a row of the table."""
    first, *rest = [text.split(separator) for text in record.spanned] or [[]]
    # The line on which the cell closes is the rest of its own row, unless a lone mark opened it.
    closes_its_row = '"' not in map(str.strip, first) and "".join(record.spanned[-1:]).count('"') % 2
    if any(len(cells) >= width and any(map(is_number, cells)) for cells in rest[: -1 if closes_its_row else None]):
        raise InputError(
            f'Line {record.line} opens a quotation mark (") that swallows the rows after it. Close or delete it. '
            "If it means “the same as above”, write that value."
        )
    return bool(rest)


def _not_data(record: Record, header: Record, extra: set[int]) -> str | None:
    if record.line in extra:
        return "as a further header"
    if record.cells == header.cells:
        return "as a repeat of the header"
    if record.cells[0].startswith("# ") and not any(map(is_number, record.filled)):
        return "as a comment"
    return None


def _fitted(record: Record, width: int, separator: str) -> list[str]:
    line, cells, _ = record
    if not separator:  # In a sheet, what stands beside the table has a place of its own, and shifts nothing.
        return cells[:width]
    whole = separator.join(cells)
    if len(cells) >= width and not any(cells[width:]):
        return cells[:width]
    fix = (
        f"Name every column, also one of row names, and put quotation marks around any value with {separator!r} in it."
        if len(cells) > width
        else "Delete the line, or give it a cell for each column, empty where the value is missing."
    )
    raise InputError(f"Line {line} has {plural(len(cells), 'cell')}, but the header has {width}: {shown(whole)}. {fix}")


def _footnotes(records: list[Record], width: int, keep: Collection[int]) -> list[Skipped]:
    """Takes the closing remarks off `records`. A word that recurs in its column is a category."""
    seen = Counter(pair for record in records for pair in enumerate(record.cells))
    taken: list[Skipped] = []
    while records and len(taken) < _FOOTER - 1 and records[-1].line not in keep:
        record = records[-1]
        first, *rest = record.filled
        words, short = (
            not any(map(is_number, record.filled)) and first.casefold() not in MISSING,
            len(record.cells) < width,
        )
        remark = (words and (short or not rest)) or (short and SUMMARY_WORD.match(first))
        noted = _REMARK.match(first) and (words or len(record.filled) < width)
        if seen[record.cells.index(first), first] > 1 or not (remark or noted):
            break
        taken.append(skipped_as("as a footnote", records.pop(), can_keep=len(record.cells) == width))
    return taken
