"""From an Excel or OpenDocument workbook to the rows of one of its sheets, as a text file would have them."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError
from python_calamine import SheetTypeEnum as Kind
from python_calamine import SheetVisibleEnum as Visibility

from calib_core.data import limits
from calib_core.data.cells import folded, is_number, listed, plural, shown
from calib_core.data.header import Record, Rows
from calib_core.errors import InputError

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# The library holds every place up to a sheet's last cell, filled or not, in 32 bytes.
_MAX_PLACES = 2 * limits.MAX_CELLS
_EXCEL_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')
_OPEN_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|) ?([^>]*)>")
_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')
_OPEN_MERGE = re.compile(rb'number-rows-spanned="(?!1")')
_NO_VALUE = re.compile(rb' t="e"|value-type="error"|</f>(?:<v ?/>|<v></v>)?</c>')
_MERGED_NUMBER = "A number in cells that are merged downwards counts for the top row alone."


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


class Workbook:
    """`sheets` names the sheets of cells, the hidden ones last."""

    def __init__(self, data: bytes, notes: list[str]) -> None:
        with _refusing():
            if data.startswith(_ZIP):
                _inspect(zipfile.ZipFile(io.BytesIO(data)), notes)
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
            return Rows(_records(self._book.get_sheet_by_name(name), notes))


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


def _inspect(archive: zipfile.ZipFile, notes: list[str]) -> None:
    """Refuses what would take too much memory, before the library is given it."""
    if "xl/workbook.bin" in archive.namelist():
        raise InputError("This is a binary Excel workbook (.xlsb). Save it as .xlsx or as CSV.")
    if (size := sum(part.file_size for part in archive.infolist())) > limits.MAX_BYTES:
        raise InputError(
            f"The workbook unpacks to {size / 1e6:,.0f} MB, and the limit is {limits.MAX_BYTES / 1e6:g} MB. "
            "Save the sheet as CSV, which is smaller, or keep fewer rows or columns."
        )
    lacking = 0
    for name in archive.namelist():
        if name == "content.xml" or re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            xml = archive.read(name)
            rows, columns = (_open_extent if name == "content.xml" else _excel_extent)(xml)
            if rows * columns > _MAX_PLACES:
                raise InputError(
                    f"A sheet has cells as far as row {rows:,} and column {columns:,}, and the limit is "
                    f"{limits.MAX_CELLS:,} cells. Clear any stray cell far from the table, or keep fewer rows."
                )
            if _OPEN_MERGE.search(xml):
                notes.append("In an .ods file, cells that are merged downwards give their value to the top row alone.")
            lacking += len(_NO_VALUE.findall(xml))
    if lacking:
        notes.append(
            f"The workbook has {plural(lacking, 'formula')} with an error or with no saved value. "
            "Such a cell counts as missing."
        )


def _excel_extent(xml: bytes) -> tuple[int, int]:
    last, letters = b"0", set()
    for cell in _EXCEL_CELL.finditer(xml):
        letters.add(cell[1])
        last = cell[2]
    numbers = (sum((code - ord("@")) * 26**power for power, code in enumerate(reversed(each))) for each in letters)
    return int(last), max(numbers, default=0)


def _open_extent(xml: bytes) -> tuple[int, int]:
    """The rows of all sheets together, since the library loads them at once, and the columns of the widest."""
    row = column = earlier = rows = columns = 0
    for tag in _OPEN_TAG.finditer(xml):
        times = int(found[1]) if (found := _REPEATS.search(tag[2])) else 1
        if tag[1] == b"-cell":
            column += times
            if b"value-type" in tag[2]:
                rows, columns = earlier + row, max(columns, column)
        elif tag[1]:
            row, column = row + times, 0
        elif not tag[2].startswith(b"-"):
            earlier, row = rows, 0
    return rows, columns


def _records(sheet: CalamineSheet, notes: list[str]) -> Iterator[Record]:
    """Text that is merged downwards holds for each of its rows. An amount must not be counted more than once."""
    left = sheet.start[1] if sheet.start else 0
    merged = {(top, column - left): bottom for (top, column), (bottom, _) in sheet.merged_cell_ranges or ()}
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
