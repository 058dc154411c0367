"""From a column's cells to numbers or categories.

Cells are judged by their shape, with digits written as 9. A column has few shapes however long it is.
"""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calib_core.arrays import Array, Index, Mask
from calib_core.costs.noise import MAX_MONEY
from calib_core.errors import InputError

END = "\0"
_DASHES = {"-", "--", "–", "—", "−"}
_ABSENT = {"", "na", "n/a", "n.a", "n.a.", "#n/a", "#na", "<na>", "nan", "null", "\\n", "?", "."}
# The further spellings can be real categories, so they mean "missing" only among numbers.
MISSING = _ABSENT | _DASHES | {"none", "nil", "missing", "unknown", "(blank)", "(null)", "..", "..."}

_CURRENCY = r"(?:US|[ACR]|NZ|HK)?\$|[€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"
_AFFIX = rf"(?:[-+−–()%\s]|{_CURRENCY}){{0,12}}"
_AMOUNT = re.compile(rf"'?({_AFFIX})([.,]?\d(?:[\d.,'’\s]{{0,400}}\d)?\.?(?:[eE][-+]?\d+)?)({_AFFIX})", re.ASCII)
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_SIGNS = {"#": 1.0, "+#": 1.0, "-#": -1.0, "#-": -1.0, "(#)": -1.0}
# Typographic spaces, and the full-width forms of East Asian keyboards.
_PLAIN = dict.fromkeys((0xA0, 0x2009, 0x202F, 0x3000), 0x20) | {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_GRAMMARS = {
    mark: re.compile(rf"(?:\d*|{grouped})(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")
    for mark, grouped in {
        ".": r"[1-9]\d?\d?([,'’ ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}",
        ",": r"[1-9]\d?\d?([.'’ ])\d{3}(?:\1\d{3})*",
    }.items()
}
# A shape keeps a leading zero: 0,125 shows its decimal mark, which 9,999 does not. No cell holds the stand-in, \r.
_LEADING_ZERO = re.compile(r"0(?=[.,])(?<!\d0)")
_NINES = str.maketrans("012345678\r", "9999999990")


def shown(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= 50 else text[:49] + '…'}”"


def listed(texts: Sequence[str], most: int = 8) -> str:
    return ", ".join(map(shown, texts[:most])) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def folded(text: str) -> str:
    """The form in which names and categories are compared."""
    plain = " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN).replace("\u200b", "").split())
    return plain.casefold().removesuffix(".")


@dataclass(frozen=True, eq=False)
class Text:
    """Each row's index into the sorted `levels`, or −1 where it is missing."""

    codes: Index
    levels: tuple[str, ...]

    def __getitem__(self, rows: Mask | slice) -> "Text":
        return Text(self.codes[rows], self.levels)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + text_bytes(self.levels)


def text_bytes(texts: Iterable[str]) -> int:
    """The memory of some strings, and of a pointer to each."""
    return sum(sys.getsizeof(text) + 8 for text in texts)


class _Form(NamedTuple):
    """Where the digits of a shape lie, and the decimal marks with which they make a number."""

    digits: slice
    sign: float
    unit: str
    marks: str


def _form(shape: str) -> _Form | None:
    if not (match := _AMOUNT.fullmatch(shape)):
        return None
    around = f"{match[1]}#{match[3]}".replace("−", "-").replace("–", "-")
    units = re.findall(f"{_CURRENCY}|%", around)
    sign = _SIGNS.get(re.sub(rf"{_CURRENCY}|[%\s]", "", around))
    marks = "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(match[2]))
    if sign is None or not marks or len(units) > 1:
        return None
    return _Form(slice(*match.span(2)), sign, "".join(units), marks)


def is_number(cell: str) -> bool:
    return _form(cell.translate(_PLAIN)) is not None


class Survey:
    """What one column holds, found before the file's decimal mark is settled."""

    def __init__(self, name: str, joined: str, lines: Index) -> None:
        self.name, self.lines = name, lines
        self.joined = joined if joined.isascii() else joined.translate(_PLAIN)
        self.forms: dict[str, _Form] = {}
        self.others: list[str] = []
        self.zeros: set[str] = set()
        self.numbers = self.words = 0
        self.dashes = False
        for shape, times in Counter(self._shapes()).items():
            if shape.casefold() in MISSING:
                self.dashes |= shape in _DASHES
            elif form := _form(shape):
                self.forms[shape] = form
                self.numbers += times
            elif _ACCOUNTING_ZERO.fullmatch(shape):
                self.zeros.add(shape)
                self.numbers += times
            else:
                self.others.append(shape)
                self.words += times
        self.numeric = self.numbers > 0 and not self.words
        self.mostly_numeric = self.numbers > 0 and self.words <= min(self.numbers, max(2, self.numbers // 4))
        self.marks = {form.marks for form in self.forms.values()} - {".,"} if self.mostly_numeric else set()
        self.doubtful = [shape for shape, form in self.forms.items() if form.marks == ".," and _has_mark(shape, form)]

    def _shapes(self) -> list[str]:
        return _LEADING_ZERO.sub("\r", self.joined).translate(_NINES).split(END)

    def _cell(self, row: int) -> str:
        return f"{shown(self.joined.split(END)[row])} on line {self.lines[row]}"

    def _first(self, shapes: Sequence[str]) -> str:
        wanted = set(shapes)
        return self._cell(next(row for row, shape in enumerate(self._shapes()) if shape in wanted))

    @property
    def fault(self) -> str | None:
        """Why the column cannot be used, if it holds a few text cells among numbers."""
        if self.numeric or not self.mostly_numeric:
            return None
        return (
            f"Column {shown(self.name)} holds numbers, but {self._first(self.others)} is not one. Correct it, "
            "or empty the cell if the value is missing. If the column holds codes, start each with a letter."
        )

    def read(self, file_mark: str | None, notes: list[str]) -> Array | Text:
        if self.numeric:
            return self._numbers(self._mark(file_mark, notes), notes)
        if self.numbers:
            fate = "so correct it or leave it out of the features" if self.mostly_numeric else "and was read as text"
            notes.append(
                f"Column {shown(self.name)} mixes numbers with text, such as {self._first(self.others)}, {fate}."
            )
        return self._text()

    def _mark(self, file_mark: str | None, notes: list[str]) -> str:
        if len(self.marks) == 2:
            point, comma = (self._first([s for s, form in self.forms.items() if form.marks == m]) for m in ".,")
            raise InputError(
                f"Column {shown(self.name)} mixes decimal points ({point}) with decimal commas ({comma}). "
                "Use one of them throughout."
            )
        if self.marks or not self.doubtful:
            return next(iter(self.marks), ".")
        if file_mark is None:
            raise InputError(
                f"In column {shown(self.name)}, {self._first(self.doubtful)} may have a decimal mark or a thousands "
                "separator. Save the numbers without thousands separators, or with other than three decimals."
            )
        if grouped := [shape for shape in self.doubtful if file_mark not in shape]:
            notes.append(f"In column {shown(self.name)}, {self._first(grouped)} was read with a thousands separator.")
        return file_mark

    def _numbers(self, mark: str, notes: list[str]) -> Array:
        units = {form.unit: shape for shape, form in self.forms.items()}
        if len(units.keys() - {""}) > 1 or ("%" in units and "" in units):
            one, other = [self._first([units[unit]]) for unit in sorted(units)[-2:]]
            raise InputError(f"Column {shown(self.name)} mixes units: {one} and {other}. Convert them to one unit.")
        if self.dashes:
            notes.append(f"In column {shown(self.name)}, a dash was read as missing. If it means zero, write 0.")
        # One character for another keeps each form's slice in place.
        plain = self.joined.replace("," if mark == "." else ".", " ").replace(",", ".")
        plain = plain.replace("'", " ").replace("’", " ")
        values = np.array(
            [
                form.sign * float(cell[form.digits].replace(" ", ""))
                if (form := self.forms.get(shape))
                else (0.0 if shape in self.zeros else np.nan)
                for cell, shape in zip(plain.split(END), self._shapes(), strict=True)
            ]
        )
        if (huge := np.abs(values) > MAX_MONEY).any():
            raise InputError(
                f"In column {shown(self.name)}, {self._cell(int(huge.argmax()))} is beyond ±{MAX_MONEY:g}. "
                "Rescale the column, or empty the cell if the value is missing."
            )
        if "%" in units:
            notes.append(f"Column {shown(self.name)} holds percentages: 5% was read as 0.05.")
            values /= 100
        return values

    def _text(self) -> Text:
        cells = self.joined.split(END)
        keys = {cell: folded(cell) for cell in dict.fromkeys(cells)}
        spellings = {key: cell for cell, key in reversed(keys.items()) if key not in _ABSENT}
        codes = {key: code for code, key in enumerate(sorted(spellings))}
        return Text(
            np.array([codes.get(keys[cell], -1) for cell in cells], dtype=np.intp),
            tuple(spellings[key] for key in codes),
        )


def _has_mark(shape: str, form: _Form) -> bool:
    return not {".", ","}.isdisjoint(shape[form.digits])
