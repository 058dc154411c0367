"""A CSV or TSV file as people save it, read into columns of numbers or text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from calib_core.arrays import Array, Index
from calib_core.data.cells import END, Survey, Text, folded, listed, shown, text_bytes
from calib_core.data.records import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, read_grid
from calib_core.errors import InputError

__all__ = ["MAX_BYTES", "MAX_CELLS", "MAX_COLUMNS", "MAX_ROWS", "Table", "read_table"]

MAX_BYTES = 110_000_000
# A total may differ from the sum of its rows by this share, as a spreadsheet saves rounded numbers.
_TOTAL_ROUNDING = 1e-4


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
        A column of numbers with a few text cells is held as text. By its name, this says why it cannot be used.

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
        texts = (*self.columns, *self.notes, *self.faults.values())
        return sum(part.nbytes for part in (self.lines, *self.values.values())) + text_bytes(texts)

    def usable(self, column: str) -> Array | Text:
        r"""A column's values, to learn from. One with a fault raises InputError.

        Parameters
        ----------
        column : str
            The exact name, as `find` returns it. Any other raises KeyError.

        Returns
        -------
        ndarray or Text
            The column's entry in `values`.

        Examples
        --------
        >>> from calib_core.data.table import read_table
        >>> read_table(b"age,gift\n34,$12\n51,$0\n").usable("gift").tolist()
        [12.0, 0.0]
        """
        if column in self.faults:
            raise InputError(self.faults[column])
        return self.values[column]

    def find(self, name: str) -> str:
        r"""The column that `name` means, whatever its letter case and spacing.

        Parameters
        ----------
        name : str
            An exact match comes first. A name that fits no column, or several, raises InputError with a hint.

        Returns
        -------
        str
            The name as it is in `columns`.

        Examples
        --------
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


def read_table(source: bytes | str | Path) -> Table:
    r"""Read a CSV or TSV file that has a header of column names, and a row for each example.

    The encoding, separator and decimal mark are found from the contents. Titles, closing totals and footnotes are
    skipped with a note. Amounts such as ``$1,200`` are numbers, and ``5%`` is 0.05.

    Parameters
    ----------
    source : bytes, str or Path
        The file's contents as bytes, or its path. A str is always a path.

    Returns
    -------
    Table

    Raises
    ------
    InputError
        If the file cannot be read, is not such a table, is ambiguous, or exceeds `MAX_BYTES`, `MAX_ROWS`,
        `MAX_COLUMNS` or `MAX_CELLS`.

    Examples
    --------
    >>> from calib_core.data.table import read_table
    >>> table = read_table("Age;Gift\n34;12,50 €\n51;0\n".encode())
    >>> table.columns, table.values["Gift"].tolist()
    (('Age', 'Gift'), [12.5, 0.0])
    """
    notes: list[str] = []
    names, columns, lines, separator = read_grid(_contents(source), notes)
    surveys = []
    for place, name in enumerate(names, start=1):
        joined = columns.pop(0)
        if name:
            surveys.append(Survey(name, joined, lines))
        elif joined.strip(END):
            # Most often a saved row index, which gives away the outcome of a sorted file.
            notes.append(f"Column {place} has no name and was left out. Name it to use it.")

    marks = set().union(*(survey.marks for survey in surveys))
    if separator == ",":
        file_mark = "," if marks == {","} else None if len(marks) == 2 else "."
    else:
        file_mark = next(iter(marks)) if len(marks) == 1 else None
    values = {survey.name: survey.read(file_mark, notes) for survey in surveys}

    if _ends_in_sums(list(values.values())):
        notes.append(f"Skipped line {lines[-1]} as a total: it holds the sums of the rows above it.")
        lines = lines[:-1]
        values = {name: column[:-1] for name, column in values.items()}
    for column in values.values():
        (column.codes if isinstance(column, Text) else column).setflags(write=False)
    return Table(values, lines, tuple(notes), {survey.name: fault for survey in surveys if (fault := survey.fault)})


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


def _ends_in_sums(columns: list[Array | Text]) -> bool:
    """Whether the last row is a total with no label, or with one that is not recognised."""
    numbers = [column for column in columns if not isinstance(column, Text) and not np.isnan(column[-1])]
    sums = all(np.isclose(np.nansum(column[:-1]), column[-1], rtol=_TOTAL_ROUNDING, atol=0) for column in numbers)
    # With fewer terms, a row of data can be the sum by chance.
    return sums and any(np.count_nonzero(np.nan_to_num(column[:-1])) >= 5 for column in numbers)
