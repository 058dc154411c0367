"""From a file's bytes to its cells: the encoding, the separator, the header, and the rows that are not data."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from calib_core.arrays import Index
from calib_core.data.cells import END, MISSING, is_number, listed, plural, shown
from calib_core.errors import InputError

MAX_ROWS = 250_000
MAX_COLUMNS = 200
MAX_CELLS = 5_000_000
MAX_LINES = 4 * MAX_ROWS
MAX_ROW_LENGTH = 100_000

# A tie goes to the earlier one, since commas also occur inside numbers.
_SEPARATORS = "\t;|,"
_SAMPLE = 100
_FOOTER = 50
_BATCH = 2_000
_SAVE_AS = "Save the table as CSV (in Excel: File, Save As, CSV UTF-8)."
_SIGNATURES = {
    b"PK\x03\x04": "an Excel or OpenDocument workbook, or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF-": "a PDF document",
}
_MARKUP = re.compile(rb'\s*(<(\?xml|!doctype|html|table)|\[?\s*\{\s*"|\{\\rtf)', re.IGNORECASE)
_TOTAL = re.compile(
    r"((grand |sub-? ?)?totals?|sum|summe|gesamt(summe|ergebnis)?|totale|totaal|total général|average|mean)"
    r"\s*(\(.*\))?\s*:?",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(r"(?:^|\0)(sub-? ?total|grand total|total):?(?=\0|$)", re.IGNORECASE)
_REMARK = re.compile(r"(sources?|notes?)\s*:|(generated|exported|printed)\b|[*†©#]+ |©", re.IGNORECASE)


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Grid(NamedTuple):
    """A column is one string of cells joined by END: millions of separate strings take four times the memory."""

    names: list[str]
    columns: list[str]
    lines: Index
    separator: str


def read_grid(data: bytes, notes: list[str]) -> Grid:
    data = _as_utf8(data, notes)
    if _plainly_too_long(data):
        raise _too_many_rows()
    separator, sample = _separator(data)
    header = _header(sample)
    names = _names(header)
    if above := [record for record in sample if record.line < header.line]:
        notes.append(f"Skipped {plural(len(above), 'line')} above the header, from {shown(above[0].filled[0])}.")

    parts: list[list[str]] = [[] for _ in names]
    lines: list[int] = []
    held: list[Record] = []

    def store(records: list[Record]) -> None:
        lines.extend(record.line for record in records)
        if len(lines) > MAX_ROWS:
            raise _too_many_rows()
        if len(lines) * len(names) > MAX_CELLS:
            raise InputError(f"The file has more than {MAX_CELLS:,} cells, the limit. Keep fewer rows or columns.")
        rows = [_fitted(record, len(names), separator) for record in records]
        for part, cells in zip(parts, zip(*rows, strict=True), strict=True):
            part.append(END.join(cells))

    for record in _records(data, separator):
        if record.line <= header.line:
            continue
        if record.cells == header.cells:
            if (repeated := "Skipped repeats of the header.") not in notes:
                notes.append(repeated)
            continue
        held.append(record)
        if len(held) == _BATCH + _FOOTER:
            store(held[:_BATCH])
            del held[:_BATCH]
    _drop_footer(held, len(names), notes)
    if not held:
        raise InputError(f"The file has a header on line {header.line}, but no rows of data under it.")
    store(held)
    columns = [END.join(parts.pop(0)) for _ in names]
    if found := _SUBTOTAL.search(columns[0]):
        line = lines[columns[0].count(END, 0, found.start(1))]
        raise InputError(
            f"Line {line} looks like a total ({shown(found[1])}) among the rows of data. "
            "Delete such rows or, if this is a category, rename it."
        )
    return Grid(names, columns, np.array(lines, dtype=np.intp), separator)


def _plainly_too_long(data: bytes) -> bool:
    """Decided without parsing. A line with a letter or digit is a row, unless a quoted cell can span lines."""
    lines = max(data.count(b"\n"), data.count(b"\r"))
    allowed = MAX_ROWS + _SAMPLE + _FOOTER
    if allowed < lines <= MAX_LINES and b'"' not in data:
        return sum(1 for _ in re.finditer(rb"\w.*", data)) > allowed
    return lines > MAX_LINES


def _too_many_rows() -> InputError:
    return InputError(f"The file has more than {MAX_ROWS:,} rows, the limit. Keep a random sample of them.")


def _as_utf8(data: bytes, notes: list[str]) -> bytes:
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise InputError(f"This file is {kind}, not CSV or TSV text. {_SAVE_AS}")
    if wide := _wide_encoding(data[:400]):
        try:
            data = data.decode(wide).encode()
        except UnicodeError:
            raise InputError(f"This file is damaged, or is not text. {_SAVE_AS}") from None
    # Joined files carry a byte-order mark each, and DOS programs end a file with Ctrl-Z.
    data = data.replace(codecs.BOM_UTF8, b"").rstrip(b"\x1a\0")
    if b"\0" in data or re.search(rb"[\x01-\x08\x0e-\x19]", data[:4096]):
        raise InputError(f"This file holds binary data, not CSV or TSV text. {_SAVE_AS}")
    if _MARKUP.match(data[:4096]):
        raise InputError(f"This file is JSON, XML, HTML or rich text, not CSV or TSV. {_SAVE_AS}")
    if not data.isascii():
        try:
            data.decode()
        except UnicodeDecodeError:
            notes.append("The file is not UTF-8, and was read as Western European text (Windows-1252).")
            return data.decode("cp1252", errors="replace").encode()
    return data


def _wide_encoding(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) < len(start) / 40:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _records(data: bytes, separator: str) -> Iterator[Record]:
    """The rows that hold anything other than a comment, with their cells stripped."""
    stream = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")
    line, length = 1, 0

    def bounded_lines() -> Iterator[str]:
        nonlocal length
        while text := stream.readline(MAX_ROW_LENGTH + 1):
            length += len(text)
            if length > MAX_ROW_LENGTH:
                raise InputError(
                    f"The row on line {line} is longer than {MAX_ROW_LENGTH:,} characters, the limit. "
                    'Look for a quotation mark (") that is never closed, or keep fewer columns.'
                )
            yield text

    reader = csv.reader(bounded_lines(), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = list(map(str.strip, row))
        if any(cells) and not (len(cells) == 1 and cells[0].startswith(("#", "sep="))):
            yield Record(line, cells)
        line, length = reader.line_num + 1, 0


def _separator(data: bytes) -> tuple[str, list[Record]]:
    """The separator that finds a header and splits most of the first rows alike, and those rows."""
    samples, faults = {}, []
    for separator in _SEPARATORS:
        try:
            samples[separator] = list(islice(_records(data, separator), _SAMPLE))
        except InputError as fault:
            faults.append(fault)

    def merit(separator: str) -> tuple[bool, int]:
        width, agreeing = _usual_width(samples[separator])
        plausible = width > 1 and 2 * agreeing >= len(samples[separator])
        return plausible and _is_names(_header(samples[separator])), agreeing

    best = max(samples, key=merit, default=None)
    if best is not None and _usual_width(samples[best])[1]:
        return best, samples[best]
    if faults:
        raise faults[0]
    if not samples[","]:
        raise InputError("The file is empty. It needs a header of column names, then one row for each example.")
    line, cells = samples[","][0]
    raise InputError(
        f"The file has only one column (line {line} is {shown(cells[0])}). It needs an outcome and at least "
        "one feature, separated by commas, semicolons or tabs."
    )


def _usual_width(sample: list[Record]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    widths = Counter(len(record.cells) for record in sample if len(record.cells) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _is_names(record: Record) -> bool:
    """Numbers are names only beside words, and only as years or as the 0, 1, 2 of unnamed features."""
    numbers = [cell for cell in record.filled if is_number(cell)]
    years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers)
    counted = len(numbers) > 1 and numbers == [str(place) for place in range(len(numbers))]
    return len(numbers) < len(record.filled) and (years or counted)


def _header(sample: list[Record]) -> Record:
    """The fullest row before the data start. A title fills few cells, or stands apart."""
    fullest = max(len(record.filled) for record in sample[len(sample) // 2 :])
    wide = [record for record in sample if len(record.filled) > max(1, fullest // 2)]
    if not wide:
        return sample[0]
    best = wide[0]
    for previous, record in pairwise(wide):
        if any(is_number(cell) or cell.casefold() in MISSING for cell in record.filled):
            break
        gain = len(record.filled) - len(best.filled)
        apart = record.line > previous.line + 1 and len(wide) > 2 and wide[-1].line == wide[-2].line + 1
        if (gain > 0 and (best.cells[0] or gain > 1)) or (gain == 0 and apart and previous is wide[0]):
            best = record
    else:
        return wide[0]
    # A header that is too short must be reported as such, not skipped as a title.
    named = [record for record in sample if record.line < best.line and len(record.filled) > 1 and _is_names(record)]
    return named[-1] if named and not _is_names(best) else best


def _names(header: Record) -> list[str]:
    if not _is_names(header):
        raise InputError(
            f"Line {header.line} should name the columns, but holds numbers: {listed(header.filled)}. "
            "Put a row of names, each with a letter in it, above the data."
        )
    names = [" ".join(cell.split()) for cell in header.cells]
    while not names[-1]:
        names.pop()
    if len(names) > MAX_COLUMNS:
        raise InputError(f"The file has {len(names):,} columns, and the limit is {MAX_COLUMNS}. Keep fewer of them.")
    for name, times in Counter(filter(None, names)).items():
        if times > 1:
            raise InputError(f"Line {header.line} has {times} columns named {shown(name)}. Give each its own name.")
    return names


def _fitted(record: Record, width: int, separator: str) -> list[str]:
    line, cells = record
    whole = separator.join(cells)
    if "\n" in whole and all(part.count(separator) >= width - 1 for part in whole.split("\n")[:3]):
        raise InputError(f'Line {line} opens a quotation mark (") that swallows the rows after it. Close or delete it.')
    if len(cells) == width:
        return cells
    if len(cells) > width and not any(cells[width:]):
        return cells[:width]
    fix = (
        f"Name every column, and put quotation marks around any value that contains {separator!r}."
        if len(cells) > width
        else "Delete the line, or give it a cell for each column, empty where the value is missing."
    )
    raise InputError(f"Line {line} has {plural(len(cells), 'cell')}, but the header has {width}: {shown(whole)}. {fix}")


def _drop_footer(records: list[Record], width: int, notes: list[str]) -> None:
    """Remove closing totals and footnotes. A word that recurs in its column is a category."""
    seen = Counter(pair for record in records for pair in enumerate(record.cells))
    skipped: list[str] = []
    while records and len(skipped) < _FOOTER - 1:
        record = records[-1]
        first, *rest = record.filled
        words = not any(map(is_number, record.filled)) and first.casefold() not in MISSING
        remark = words and (not rest or len(record.cells) < width)
        remark |= bool(_REMARK.match(first)) and (words or len(record.filled) < width)
        if seen[record.cells.index(first), first] > 1 or not (remark or _TOTAL.fullmatch(first)):
            break
        skipped.append(f"Skipped line {record.line} ({shown(first)}) as a total or footnote.")
        records.pop()
    notes.extend(reversed(skipped))
