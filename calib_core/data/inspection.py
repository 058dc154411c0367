"""What a workbook will be in memory, found before the library unfolds it: a few bytes can stand for gigabytes."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np
import xlrd

from calib_core._util.errors import InputError
from calib_core.data import limits
from calib_core.data.cells import plural

# The library holds every place up to a sheet's last cell, filled or not, in 32 bytes, and each cell's text anew.
_MAX_PLACES = 2 * limits.MAX_CELLS
_EXCEL_CELL = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,10})["'][^>/]*>""")
_SHARED_TEXT, _SHARED_USE = (
    re.compile(rb"<(?:\w+:)?si\b"),
    re.compile(rb""" t=["']s["'][^>]*>\s*<[\w:]+>\s*(\d{1,9})"""),
)
_OPEN_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|) ?([^>]*)>|\Z")
_REPEATS, _SPACES = (re.compile(rb"""%b=["'](\d{1,12})""" % name) for name in (b"-repeated", b"text:c"))
# The bytes of tags around a cell's text, which are not held.
_EXCEL_MARKUP, _OPEN_MARKUP = 13, 200
_OPEN_MERGE = re.compile(rb'number-rows-spanned="(?!1")')
_NO_VALUE = re.compile(rb' t="e"|value-type="error"|</f>(?:<v ?/>|<v></v>)?</c>')


class _Sheet(NamedTuple):
    """The last row and column that hold anything, and the bytes of text."""

    rows: int
    columns: int
    text: int


def inspect(book: ZipFile | bytes, notes: list[str]) -> None:
    """Refuses a workbook whose sheets together are past the limits. An .xls file is given as its bytes."""
    places = text = 0
    for sheet in _old_sheets(book) if isinstance(book, bytes) else _packed_sheets(book, notes):
        places, text = places + sheet.rows * sheet.columns, text + sheet.text
        if places > _MAX_PLACES:
            raise InputError(
                f"A sheet has cells as far as row {sheet.rows:,} and column {sheet.columns:,}, and the limit for all "
                f"sheets is {limits.MAX_CELLS:,} cells. Clear any stray cell far from a table, or keep fewer sheets."
            )
        if text > limits.MAX_BYTES:
            raise InputError(
                f"The workbook's cells hold over {limits.MAX_BYTES / 1e6:g} MB of text, the limit. "
                "Delete the columns of long text, or keep fewer sheets."
            )


def _packed_sheets(archive: ZipFile, notes: list[str]) -> Iterator[_Sheet]:
    names = archive.namelist()
    if "xl/workbook.bin" in names:
        raise InputError("This is a binary Excel workbook (.xlsb). Save it as .xlsx or as CSV.")
    if (size := sum(part.file_size for part in archive.infolist())) > limits.MAX_BYTES:
        raise InputError(
            f"The workbook unpacks to {size / 1e6:,.0f} MB, and the limit is {limits.MAX_BYTES / 1e6:g} MB. "
            "Save the sheet as CSV, which is smaller, or keep fewer rows or columns."
        )
    shared = b"".join(archive.read(name) for name in names if name.lower().endswith("sharedstrings.xml"))
    lengths = np.diff([*(tag.start() for tag in _SHARED_TEXT.finditer(shared)), len(shared), len(shared)])
    lacking = 0
    for name in names:
        xml = archive.read(name)
        if name == "content.xml":
            yield from _open_sheets(xml)
        elif b"sheetData" in xml:
            uses = np.minimum(np.array(_SHARED_USE.findall(xml), dtype=np.intp), len(lengths) - 1)
            yield _Sheet(*_excel_extent(xml), int(np.maximum(lengths[uses] - _EXCEL_MARKUP, 0).sum()))
        else:
            continue
        if _OPEN_MERGE.search(xml):
            notes.append("In an .ods file, cells that are merged downwards give their value to the top row alone.")
        lacking += len(_NO_VALUE.findall(xml))
    if lacking:
        notes.append(
            f"The workbook has {plural(lacking, 'formula')} with an error or with no saved value. "
            "Such a cell counts as missing."
        )


def _excel_extent(xml: bytes) -> tuple[int, int]:
    rows, letters = set(), set()
    for cell in _EXCEL_CELL.finditer(xml):
        letters.add(cell[1])
        rows.add(cell[2])
    numbers = (sum((code - ord("@")) * 26**power for power, code in enumerate(reversed(each))) for each in letters)
    return max(map(int, rows), default=0), max(numbers, default=0)


def _open_sheets(xml: bytes) -> Iterator[_Sheet]:
    row = column = rows = columns = text = repeats = 0
    for tag, following in pairwise(_OPEN_TAG.finditer(xml)):
        times = int(found[1]) if (found := _REPEATS.search(tag[2])) else 1
        if tag[1] == b"-cell":
            column += times
            if b"value-type" in tag[2] or b"string-value" in tag[2]:
                span = tag.start(), following.start()
                length = max(span[1] - span[0] - _OPEN_MARKUP, 0) + sum(map(int, _SPACES.findall(xml, *span)))
                rows, columns, text = row, max(columns, column), text + repeats * times * length
        elif tag[1]:
            row, column, repeats = row + times, 0, times
        elif not tag[2].startswith(b"-"):
            yield _Sheet(rows, columns, text)
            row = rows = columns = text = 0
    yield _Sheet(rows, columns, text)


def _old_sheets(data: bytes) -> Iterator[_Sheet]:
    """xlrd reads one sheet at a time, and holds a shared text only once."""
    try:
        book = xlrd.open_workbook(file_contents=data, on_demand=True, ragged_rows=True, logfile=io.StringIO())
        for sheet in book:
            cells = (cell for row in range(sheet.nrows) for cell in sheet.row_values(row))
            yield _Sheet(sheet.nrows, sheet.ncols, sum(len(cell) for cell in cells if isinstance(cell, str)))
            book.unload_sheet(sheet.number)
    except Exception as error:  # It reports damage by whatever goes wrong first.
        if not re.search("encrypted|find workbook", str(error)):  # A password is told by the other library.
            raise ValueError from error
