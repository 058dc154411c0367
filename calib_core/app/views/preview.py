"""What was understood of a visitor's file, to be shown before anything is trained."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from calib_core._util.errors import InputError
from calib_core.data.cells import Text, plural, shown

if TYPE_CHECKING:
    from calib_core.data.table import Table

ROWS_SHOWN = 5
_LINES_NAMED = 8
_LONGEST_CELL = 40


def first_rows(table: Table) -> list[list[str]]:
    """The names, the kinds, and then the first rows as they were read, each after its line."""
    columns = [["line", "", *map(str, table.lines[:ROWS_SHOWN])]]
    for name, column in table.values.items():
        if isinstance(column, Text):
            kind = "cannot be read" if name in table.faults else f"text, {plural(len(column.levels), 'value')}"
            cells = [column.levels[code] if code >= 0 else "" for code in column.codes[:ROWS_SHOWN]]
        else:
            kind, cells = "number", ["" if np.isnan(value) else f"{value:.12g}" for value in column[:ROWS_SHOWN]]
        if not _is_filled(table, name).any():
            kind = "empty"
        columns.append([name, kind, *(_short(cell) for cell in cells)])
    return [list(row) for row in zip(*columns, strict=True)]


def _short(cell: str) -> str:
    return cell if len(cell) <= _LONGEST_CELL else f"{cell[: _LONGEST_CELL - 1]}…"


def _is_filled(table: Table, name: str) -> Any:
    column = table.values[name]
    return column.codes >= 0 if isinstance(column, Text) else ~np.isnan(column)


def lines_meant(text: str, table: Table) -> set[int]:
    """The table's lines that a text such as "7, 12-15" names."""
    found: set[int] = set()
    for part in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").replace(";", " ").split():
        if not (span := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)):
            raise InputError(f"{shown(part)} is not a line's number, or a range such as 12-15.")
        lines = table.lines[(table.lines >= int(span[1])) & (table.lines <= int(span[2] or span[1]))]
        if not lines.size:
            raise InputError(f"The table has no row on line {part}.")
        found.update(lines.tolist())
    return found


def empty_outcomes(table: Table, outcome: str) -> str:
    """The lines on which a column of numbers is empty, in words, or "" if there are none."""
    lines = table.lines[~_is_filled(table, outcome)] if outcome in table.numeric_columns else table.lines[:0]
    if not lines.size:
        return ""
    named = ", ".join(map(str, lines[:_LINES_NAMED])) + (", …" if lines.size > _LINES_NAMED else "")
    return f"{plural(lines.size, 'empty outcome')} (line{'s' if lines.size > 1 else ''} {named})"


def starting_gamma(table: Table, outcome: str | None, empty_is_zero: bool) -> float:
    from calib_core.data.outcomes import working_gamma

    column = table.values.get(outcome or "")
    if column is None or isinstance(column, Text):
        return 0.0
    return working_gamma(np.nan_to_num(column) if empty_is_zero else column) or 0.0


class Plan(NamedTuple):
    """What training with some roles would do, or the `refusal` that it would meet."""

    summary: str = ""
    notes: tuple[str, ...] = ()
    refusal: str = ""


def plan(table: Table, roles: dict[str, Any]) -> Plan:
    from calib_core.data.dataset import make_dataset

    try:
        data = make_dataset(table, **roles)
    except InputError as error:
        return Plan(refusal=str(error))
    summary = (
        f"Ready: {plural(data.z.size, 'row')} and {plural(len(data.features), 'feature')}. "
        f"Acting pays on {int((data.z[data.weight > 0] > data.gamma).sum()):,} of the rows."
    )
    return Plan(summary, data.notes)
