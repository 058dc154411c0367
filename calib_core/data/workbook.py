"""From an Excel or OpenDocument workbook to the rows of one of its sheets, as a text file would have them."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError
from python_calamine import SheetTypeEnum as Kind
from python_calamine import SheetVisibleEnum as Visibility

from calib_core._util.errors import InputError
from calib_core.data.cells import folded, is_number, listed, shown
from calib_core.data.header import Record, Rows
from calib_core.data.inspection import inspect

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MERGED_NUMBER = "A number in cells that are merged downwards counts for the top row alone."


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


class Workbook:
    """`sheets` names the sheets of cells, the hidden ones last."""

    def __init__(self, data: bytes, notes: list[str]) -> None:
        with _refusing():
            archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(_ZIP) else None
            inspect(archive or data, notes)
            self._has_merges = not archive or "content.xml" not in archive.namelist()
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        listing = sorted(self._book.sheets_metadata, key=lambda sheet: sheet.visible != Visibility.Visible)
        self.sheets = tuple(sheet.name for sheet in listing if sheet.typ == Kind.WorkSheet)
        if not self.sheets:
            raise InputError("The workbook has no sheet of cells.")

    def find(self, name: str) -> str:
        for sheet in (name, *self.sheets):
            if sheet in self.sheets and folded(sheet) == folded(name):
                return sheet
        raise InputError(f"There is no sheet {shown(name)}. The sheets are {listed(self.sheets, 25)}.")

    def rows(self, name: str, notes: list[str]) -> Rows:
        with _refusing():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._has_merges)
            return Rows(_records(sheet, sheet.merged_cell_ranges if self._has_merges else [], notes))


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from None
    except BaseException as error:
        # The library reports some damage as a Rust panic, which is no Exception.
        damage = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError
        if isinstance(error, InputError) or not (isinstance(error, damage) or type(error).__name__ == "PanicException"):
            raise
        raise InputError(
            "This file is a damaged workbook, or an archive or document of another kind. "
            "Save the table as CSV, or as an .xlsx, .xls or .ods workbook."
        ) from None


def _records(
    sheet: CalamineSheet, merges: list[tuple[tuple[int, int], tuple[int, int]]], notes: list[str]
) -> Iterator[Record]:
    """Text that is merged downwards holds for each of its rows. An amount must not be counted more than once."""
    left = sheet.start[1] if sheet.start else 0
    merged = {(top, column - left): bottom for (top, column), (bottom, _) in merges}
    tops = {top for top, _ in merged}
    carried: dict[int, tuple[int, str]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        cells = list(map(_written, values))
        if not any(cells):
            continue
        for place, (bottom, text) in carried.items():
            if row <= bottom:
                cells[place] = text
        for place, text in enumerate(cells) if row in tops else ():
            if merged.get((row, place), row) == row:
                continue
            if not is_number(text):
                carried[place] = merged[row, place], text
            elif _MERGED_NUMBER not in notes:
                notes.append(_MERGED_NUMBER)
        yield Record(row + 1, cells)


def _written(value: object) -> str:
    if not isinstance(value, float):
        return str(value).replace("\0", "").strip()
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps 1.234 from being taken for a thousand and more.
    return f"{text}0" if text[-4:-3] == "." else text
