"""A text file or workbook as people save it, read into columns of numbers or text."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array, Index, Mask
from calib_core._util.errors import InputError
from calib_core.data import limits, marks
from calib_core.data.cells import END, Text, folded, listed, shown, text_bytes
from calib_core.data.columns import Column
from calib_core.data.grid import Skipped, read_grid, skipped_as
from calib_core.data.header import Record, Rows
from calib_core.data.identifiers import identifier_cells
from calib_core.data.limits import MAX_BYTES
from calib_core.data.records import text_rows
from calib_core.data.totals import find_totals
from calib_core.data.workbook import Workbook, is_workbook

_LINES_NAMED = 3
_TOTAL, _POSSIBLE_TOTAL = "as a total or summary", "for now, as a possible total"


@dataclass(frozen=True, eq=False)
class Table:
    r"""A file's columns, each of numbers or of text. Make one with `read_table`.

    Attributes
    ----------
    values : mapping of str to ndarray or Text
        Each column by its name, read-only. A missing number is NaN. Text has `levels`, and `codes` that index them,
        with −1 where a cell is missing.
    lines : ndarray of int
        Each row's line in the file, from 1.
    notes : tuple of str
        What was skipped or assumed in reading.
    faults : mapping of str to str
        A column of numbers that cannot be read is held as text. By its name, this says why it cannot be used.
    skipped : tuple of Skipped
        The lines that hold something, and are not rows.
    doubtful : tuple of Skipped
        Those of them that may be totals or data. `make_dataset` refuses a table that has any.
    ambiguous : tuple of str
        The columns whose reading rests on the file's decimal mark, since their own cells do not show it.
    sheets : tuple of str
        A workbook's sheets, starting with the one that was read.

    Examples
    --------
    >>> from calib_core.data.table import read_table
    >>> table = read_table(b"age,town\n34,Bern\nNA,Chur\n")
    >>> table.values["age"].tolist(), table.values["town"].levels, table.lines.tolist()
    ([34.0, nan], ('Bern', 'Chur'), [2, 3])
    """

    values: Mapping[str, Array | Text] = field(repr=False)
    lines: Index = field(repr=False)
    notes: tuple[str, ...]
    faults: Mapping[str, str] = field(default_factory=dict)
    skipped: tuple[Skipped, ...] = field(default=(), repr=False)
    doubtful: tuple[Skipped, ...] = ()
    ambiguous: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    _identifiers: Mapping[str, bytes] = field(default_factory=dict, repr=False)

    @property
    def identifiers(self) -> dict[str, list[str]]:
        """The cells, as the file has them, of each column that tells rows apart or is named like a key."""
        return {name: [cell.decode() for cell in cells.split(END)] for name, cells in self._identifiers.items()}

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns, in the file's order."""
        return tuple(self.values)

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        """The names of the columns that hold numbers, without those that have a fault."""
        return tuple(name for name, column in self.values.items() if not isinstance(column, Text))

    @property
    def row_count(self) -> int:
        """The number of rows of data, without the header and whatever was skipped."""
        return len(self.lines)

    @property
    def nbytes(self) -> int:
        """An estimate of the memory held, strings included."""
        texts = (*self.columns, *self.notes, *self.faults.values(), *(each.text for each in self.skipped))
        arrays = sum(part.nbytes for part in (self.lines, *self.values.values()))
        return arrays + text_bytes(texts) + sum(map(len, self._identifiers.values()))

    def usable(self, column: str) -> Array | Text:
        r"""A column's values, to learn from. One with a fault raises InputError.

        >>> from calib_core.data.table import read_table
        >>> read_table(b"age,gift\n34,$12\n51,$0\n").usable("gift").tolist()
        [12.0, 0.0]
        """
        if column in self.faults:
            raise InputError(self.faults[column])
        return self.values[column]

    def find(self, name: str) -> str:
        r"""The column that `name` means, whatever its letter case and spacing.

        >>> from calib_core.data.table import read_table
        >>> read_table(b"Age,Last Gift\n34,12\n").find(" last  gift")
        'Last Gift'
        """
        if name.strip() in self.values:
            return name.strip()
        matches = [column for column in self.columns if folded(column) == folded(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"{shown(name)} could be any of the columns {listed(matches)}. Match the letter case.")
        known = {folded(column): column for column in self.columns}
        close = get_close_matches(folded(name), known, n=1)
        hint = f"Did you mean {shown(known[close[0]])}?" if close else f"The columns are {listed(self.columns, 25)}."
        raise InputError(f"There is no column {shown(name)}. {hint}")


def read_table(
    source: bytes | str | Path,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    keep: Collection[int] = (),
    skip: Collection[int] = (),
) -> Table:
    r"""Read a CSV or TSV file, or a workbook, that has a header of column names and a row for each example.

    The encoding, separator and decimal mark are found from the contents. Titles, totals and footnotes are skipped
    with a note. Amounts such as ``$1,200`` are numbers, and ``5%`` is 0.05.

    Parameters
    ----------
    source : bytes, str or Path
        The file's contents as bytes, or its path. A str is always a path. A workbook is .xlsx, .xls or .ods.
    sheet : str, optional
        The name of a workbook's sheet. By default, the first that holds a table with numbers.
    decimal : {".", ","}, optional
        The decimal mark of the columns whose own cells do not show it.
    keep, skip : collection of int, optional
        Lines to read as data although they look like totals or footnotes, and lines to leave out.

    Returns
    -------
    Table

    Raises
    ------
    InputError
        If the file cannot be read, is not such a table, is ambiguous, or is too large.

    Examples
    --------
    >>> from calib_core.data.table import read_table
    >>> table = read_table("Age;Gift\n34;12,50 €\n51;0\n".encode())
    >>> table.columns, table.values["Gift"].tolist()
    (('Age', 'Gift'), [12.5, 0.0])
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark is “.” or “,”, not {shown(str(decimal))}.")
    keep, skip = frozenset(keep), frozenset(skip)
    if both := keep & skip:
        raise InputError(f"Line {min(both)} cannot be both kept and skipped.")
    data, choices = _contents(source), _Choices(decimal, keep, skip)
    if keep or skip:
        # Keeping or skipping a row spoils the sums, so what they showed beforehand must be carried over.
        with suppress(InputError):
            choices = choices._replace(found=_read(data, sheet, _Choices(decimal)).skipped)
    return _read(data, sheet, choices)


class _Choices(NamedTuple):
    decimal: str | None
    keep: frozenset[int] = frozenset()
    skip: frozenset[int] = frozenset()
    found: tuple[Skipped, ...] = ()

    def found_as(self, reason: str, lines: Index) -> Mask:
        return np.isin(
            lines, [each.line for each in self.found if each.reason == reason and each.line not in self.keep]
        )


def _read(data: bytes, sheet: str | None, choices: _Choices) -> Table:
    notes: list[str] = []
    if not is_workbook(data):
        if sheet is not None:
            raise InputError("Only a workbook has sheets, and this is a text file.")
        return _table(text_rows(data), choices, notes)

    book, refusals = Workbook(data, notes), []
    for name in book.sheets if sheet is None else [book.find(sheet)]:
        others = tuple(other for other in book.sheets if other != name)
        said = [f"Read the sheet {shown(name)}. The workbook also has {listed(others)}."] if others else []
        said += notes
        try:
            table = _table(book.rows(name, said), choices, said)
            if sheet is None and others and not (table.numeric_columns or table.faults):
                raise InputError("It has no column of numbers.")
            return replace(table, sheets=(name, *others))
        except limits.TooLargeError:
            raise
        except InputError as error:
            refusals.append(f"Sheet {shown(name)}: {error}")
    raise InputError(" ".join(refusals[:_LINES_NAMED]))


def _table(rows: Rows, choices: _Choices, notes: list[str]) -> Table:
    decimal, keep, skip, _ = choices
    names, cells, lines, skipped = read_grid(rows, keep, skip, notes)
    if unknown := (keep | skip) - {*lines.tolist(), *(each.line for each in skipped)}:
        raise InputError(f"Line {min(unknown)} is no row of the table, so it cannot be kept or skipped.")
    columns = [Column(name, cells.pop(0), lines) for name in names]
    named = [column for column in columns if column.name]
    ambiguous = marks.settle(named, rows.separator, decimal)
    sure, unsure = find_totals(columns, np.isin(lines, list(keep)))
    sure |= choices.found_as(_TOTAL, lines)
    unsure = (unsure | choices.found_as(_POSSIBLE_TOTAL, lines)) & ~sure
    doubtful = _quoted(columns, unsure, _POSSIBLE_TOTAL)
    skipped = sorted([*skipped, *_quoted(columns, sure, _TOTAL), *doubtful])
    notes.extend(_skipping_notes(skipped))
    if not (data := ~(sure | unsure)).any():
        raise InputError("The file has no rows of data, only totals.")

    values, faults, identifiers = {}, {}, {}
    for place in range(1, len(columns) + 1):
        column = columns.pop(0)
        if found := identifier_cells(column, data, is_first=place == 1):
            identifiers[column.name or f"column {place}"] = found
        if not column.name:
            if not column.gaps[data].all():
                # Most often a saved row index, which gives away the outcome of a sorted file.
                notes.append(f"Column {place} has no name and was left out. Name it to use it.")
            continue
        try:
            values[column.name] = column.read(data, notes)
        except InputError as fault:
            values[column.name], faults[column.name] = column.read_text(data), str(fault)
            notes.append(str(fault))
    for each in values.values():
        (each.codes if isinstance(each, Text) else each).setflags(write=False)
    return Table(values, lines[data], tuple(notes), faults, tuple(skipped), tuple(doubtful), ambiguous, (), identifiers)


def _quoted(columns: list[Column], rows: Mask, reason: str) -> list[Skipped]:
    if not rows.any():
        return []
    cells = zip(*(column.cells(rows) for column in columns), strict=True)
    lines = columns[0].lines[rows].tolist()
    return [skipped_as(reason, Record(line, list(row))) for line, row in zip(lines, cells, strict=True)]


def _skipping_notes(skipped: list[Skipped]) -> list[str]:
    reasons = dict.fromkeys(each.reason for each in skipped)
    return [f"Skipped {lines_named([each for each in skipped if each.reason == why])} {why}." for why in reasons]


def lines_named(skipped: Sequence[Skipped]) -> str:
    """Some skipped lines as a message names them, such as: lines 4 (“Total”), 9 (“Mean”)."""
    named = ", ".join(f"{each.line} ({shown(each.text.partition(' | ')[0])})" for each in skipped[:_LINES_NAMED])
    more = f" and {len(skipped) - _LINES_NAMED:,} more" if len(skipped) > _LINES_NAMED else ""
    return f"line{'s' if len(skipped) > 1 else ''} {named}{more}"


def _contents(source: bytes | str | Path) -> bytes:
    if isinstance(source, str | Path):
        try:
            with Path(source).expanduser().open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except (OSError, ValueError, RuntimeError) as error:
            reason = getattr(error, "strerror", None) or "Not a valid path"
            raise InputError(f"Cannot read the file {str(source)[:300]!r}. {reason}.") from None
    if len(source) > MAX_BYTES:
        raise InputError(f"The file is larger than {MAX_BYTES / 1e6:g} MB, the limit. Keep fewer rows or columns.")
    return source
