"""Which of a file's first rows names the columns, and what stands around it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from calib_core._util.errors import InputError
from calib_core.data import limits
from calib_core.data.cells import is_number, is_word, listed, shown

# How many rows are looked at to find the separator and the header.
SAMPLE = 100
_MOST_EXTRA_HEADERS = 3


class Record(NamedTuple):
    """`spanned` has the lines as they stand in the file, if a cell in quotation marks runs over several."""

    line: int
    cells: list[str]
    spanned: tuple[str, ...] = ()

    @property
    def is_remark(self) -> bool:
        return len(self.cells) == 1 and self.cells[0].startswith(("#", "sep="))

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Rows(NamedTuple):
    """A file's rows. A workbook has no `separator`. `quoted` says whether a text starts with a quotation mark."""

    records: Iterator[Record]
    separator: str = ""
    quoted: bool = False


def has_header(sample: list[Record]) -> bool:
    return _is_names(find_header(sample), sample)


def find_header(sample: list[Record]) -> Record:
    """The fullest row before the data start. A title fills few cells, or stands apart."""
    sample = _without_comments(sample)
    fullest = max(len(record.filled) for record in sample[len(sample) // 2 :])
    wide = [record for record in sample if len(record.filled) > max(1, fullest // 2)]
    if not wide:
        return sample[0]
    best = wide[0]
    for previous, record in pairwise(wide):
        gain = len(record.filled) - len(best.filled)
        if not all(map(is_word, record.filled)) and not (gain > 0 and _heads_numbers(record, sample)):
            break
        apart = record.line > previous.line + 1 and len(wide) > 2 and wide[-1].line == wide[-2].line + 1
        if (gain > 0 and (best.cells[0] or gain > 1)) or (gain == 0 and apart and previous is wide[0]):
            best = record
    else:
        return wide[0]
    # A header that is too short must be reported as such, not skipped as a title.
    named = [each for each in sample if each.line < best.line and len(each.filled) > 1 and _is_names(each, sample)]
    return named[-1] if named and not _is_names(best, sample) else best


def _without_comments(sample: list[Record]) -> list[Record]:
    """The last opening line with a # stays if the data follow it at once: it is then the header."""
    count = len(list(takewhile(lambda record: record.cells[0].startswith("#"), sample)))
    if not 0 < count < len(sample):
        return sample
    following = sample[count]
    is_header = all(map(is_word, following.filled)) or _heads_numbers(following, sample)
    return sample[count if is_header else count - 1 :]


def _number_places(sample: list[Record]) -> list[int]:
    """The columns that hold more numbers than words in the later half of the sample."""
    balance: Counter[int] = Counter()
    for record in sample[len(sample) // 2 :]:
        for place, cell in enumerate(record.cells[: limits.MAX_COLUMNS]):
            balance[place] += is_number(cell) - is_word(cell)
    return [place for place, excess in balance.items() if excess > 0]


def _heads_numbers(record: Record, sample: list[Record]) -> bool:
    return any(is_word(cell) for place in _number_places(sample) for cell in record.cells[place : place + 1])


def odd_numbers(names: list[str]) -> list[str]:
    """The names that are numbers, unless they are all years, or the 0, 1, 2 of unnamed features."""
    numbers = [name for name in names if is_number(name)]
    years = all(re.fullmatch(r"(19|20)\d\d", name) for name in numbers)
    counted = len(numbers) > 1 and numbers == [str(place) for place in range(len(numbers))]
    return [] if years or counted else numbers


def _is_names(record: Record, sample: list[Record]) -> bool:
    if all(map(is_number, record.filled)):
        return False
    return not odd_numbers(record.filled) or _heads_numbers(record, sample)


def column_names(header: Record, sample: list[Record], notes: list[str]) -> list[str]:
    """A column with no name has "". Names that recur are told apart by their place."""
    if not _is_names(header, sample):
        raise InputError(
            f"Line {header.line} should name the columns, but holds numbers: {listed(header.filled)}. "
            "Put a row of names, each with a letter in it, above the data."
        )
    names = [" ".join(cell.split()) for cell in header.cells]
    while not names[-1]:
        names.pop()
    if len(names) > limits.MAX_COLUMNS:
        raise limits.TooLargeError(
            f"The file has {len(names):,} columns, and the limit is {limits.MAX_COLUMNS}. Keep fewer of them."
        )
    recurring = [name for name, times in Counter(filter(None, names)).items() if times > 1]
    notes.extend(f"Several columns are named {shown(name)}, so each has its place added." for name in recurring)
    return [f"{name} (column {place})" if name in recurring else name for place, name in enumerate(names, start=1)]


def extra_headers(below: list[Record]) -> list[Record]:
    """A survey's questions, or units: the first rows, if they have words where the rest have numbers."""
    places = _number_places(below)
    seen = Counter(pair for record in below for pair in enumerate(record.cells))

    def describes(record: Record) -> bool:
        unique = all(seen[pair] == 1 for pair in enumerate(record.cells) if pair[1])
        over_numbers = [cell for place, cell in enumerate(record.cells) if place in places and cell]
        is_prose = all(is_word(cell) and (cell.count(" ") > 1 or not cell[0].isdigit()) for cell in over_numbers)
        return unique and is_prose and bool(over_numbers) and not any(map(is_number, record.filled))

    return list(takewhile(describes, below[:_MOST_EXTRA_HEADERS]))


def has_row_names(width: int, below: list[Record], rows: Rows) -> bool:
    """R names each row in a first cell that has no header. An unquoted decimal comma also adds a cell to each row."""
    firsts = [record.cells[0] for record in below]
    if any(len(record.cells) != width + 1 for record in below) or not any(record.cells[-1] for record in below):
        return False
    counted = firsts == [str(place + 1) for place in range(len(firsts))]
    signs = counted + rows.quoted + (rows.separator != ",")
    return bool(rows.separator) and len(set(firsts)) == len(firsts) and signs >= 2
