"""From the bytes of a CSV or TSV file to its rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from calib_core._util.errors import InputError
from calib_core.data import limits
from calib_core.data.cells import shown
from calib_core.data.header import SAMPLE, Record, Rows, has_header

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# A tie goes to the earlier one, since commas also occur inside numbers.
_SEPARATORS = "\t;|,"
_SAVE_AS = "Save the table as CSV or as an Excel workbook."
_MARKUP = re.compile(r'\s*(<(\?xml|!doctype|html|table)|\[?\s*\{\s*"|\{\\rtf)', re.IGNORECASE)


def decoded(data: bytes) -> io.TextIOWrapper:
    """A file as text. A stream spares the memory of one long string."""
    import chardet  # A published app has no files to decode, and so does without.

    if not (encoding := chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]):
        raise InputError("This file is binary data, not plain text. Save it as UTF-8 text.")
    return io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace")


def text_rows(data: bytes) -> Rows:
    if data.startswith(b"\x1f\x8b"):
        raise InputError("This file is a gzip archive, not a table. Unpack it first.")
    if data.startswith(b"%PDF-"):
        raise InputError(f"This file is a PDF document, not a table. {_SAVE_AS}")
    stream = decoded(data)
    start = stream.read(4096)
    if _MARKUP.match(start):
        raise InputError(f"This file is JSON, XML, HTML or rich text, not a table. {_SAVE_AS}")
    if _plainly_too_long(data):
        raise limits.too_many_rows()
    # R's write.table quotes the names, and by default separates them with spaces.
    separator = _separator(stream, _SEPARATORS + (" " if re.match(r'"[^"]+" "', start) else ""))
    return Rows(_records(stream, separator), separator, quoted=start.startswith('"'))


def _plainly_too_long(data: bytes) -> bool:
    """Decided without parsing. A line with a letter or digit is a row, unless a quoted cell can span lines."""
    lines = max(data.count(b"\n"), data.count(b"\r"))
    allowed = limits.MAX_ROWS + 2 * SAMPLE
    if allowed < lines <= limits.MAX_LINES and b'"' not in data:
        return sum(1 for _ in re.finditer(rb"\w.*", data)) > allowed
    return lines > limits.MAX_LINES


def _records(stream: io.TextIOWrapper, separator: str) -> Iterator[Record]:
    """The rows that hold anything, with their cells stripped."""
    stream.seek(0)
    line, length, spanned = 1, 0, list[str]()

    def bounded_lines() -> Iterator[str]:
        nonlocal length
        while text := stream.readline(limits.MAX_ROW_LENGTH + 1):
            if not length and text.startswith("#") and text.count('"') % 2:  # A comment's quote opens no cell.
                text = text.replace('"', "")
            length += len(text)
            # Joined files carry a byte-order mark each.
            text = text.replace("\ufeff", "").rstrip("\x1a\0")
            if "\0" in text:
                raise InputError(f"Line {line} holds binary data, so the file is damaged or is not text. {_SAVE_AS}")
            if length > limits.MAX_ROW_LENGTH:
                raise InputError(
                    f"The row on line {line} is longer than {limits.MAX_ROW_LENGTH:,} characters, the limit. "
                    'Look for a quotation mark (") that is never closed, or keep fewer columns.'
                )
            spanned.append(text)
            yield text

    reader = csv.reader(bounded_lines(), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = list(map(str.strip, row))
        if any(cells) or spanned[1:]:
            yield Record(line, cells, tuple(spanned) if spanned[1:] else ())
        line, length, spanned[:] = reader.line_num + 1, 0, []


def _separator(stream: io.TextIOWrapper, candidates: str) -> str:
    """The separator that finds a header and splits most of the first rows alike."""
    samples, faults = {}, []
    for separator in candidates:
        try:
            samples[separator] = list(
                islice((each for each in _records(stream, separator) if not each.is_remark), SAMPLE)
            )
        except InputError as fault:
            faults.append(fault)

    def merit(separator: str) -> tuple[bool, int]:
        agreeing = _agreeing(samples[separator])
        return 0 < len(samples[separator]) <= 2 * agreeing and has_header(samples[separator]), agreeing

    best = max(samples, key=merit, default=None)
    if best is not None and _agreeing(samples[best]):
        return best
    if faults:
        raise faults[0]
    if not samples[","]:
        raise InputError("The file is empty. It needs a header of column names, then one row for each example.")
    line, cells, _ = samples[","][0]
    raise InputError(
        f"The file has only one column (line {line} is {shown(cells[0])}). It needs an outcome and at least "
        "one feature, separated by commas, semicolons or tabs."
    )


def _agreeing(sample: list[Record]) -> int:
    """How many rows have the commonest number of cells above one."""
    return max(Counter(len(record.cells) for record in sample if len(record.cells) > 1).values(), default=0)
