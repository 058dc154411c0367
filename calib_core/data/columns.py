"""From a column's cells to numbers or categories.

Cells are judged by their shape, with digits written as 9. A column of numbers has few shapes however long it is.
"""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from calib_core._util.arrays import Array, Index, Mask
from calib_core._util.errors import InputError
from calib_core.costs.noise import MAX_MONEY
from calib_core.data.cells import (
    ABSENT,
    ACCOUNTING_ZERO,
    DASHES,
    END,
    MISSING,
    PLAIN,
    Form,
    Text,
    folded,
    form_of,
    shown,
)

# A shape keeps a leading zero: 0,125 shows its decimal mark, which 9,999 does not. No cell holds the stand-in, \xff.
_LEADING_ZERO = re.compile(rb"0(?=[.,])(?<!\d0)")
_NINES = bytes.maketrans(b"012345678\xff", b"9999999990")


class Column:
    """What one column holds. `mark` is its decimal mark, which `marks.settle` may change, or set to None if open."""

    def __init__(self, name: str, raw: bytes, lines: Index) -> None:
        self.name, self.raw, self.lines = name, raw, lines
        self.plain = raw if raw.isascii() else END.join(map(_in_plain_letters, raw.split(END)))
        known: dict[bytes, int] = {}
        shapes = _LEADING_ZERO.sub(b"\xff", self.plain).translate(_NINES).split(END)
        self.codes = np.array([known.setdefault(shape, len(known)) for shape in shapes], dtype=np.int32)
        self.forms: dict[int, tuple[str, Form]] = {}
        self._traits: dict[str, list[int]] = {each: [] for each in ("gap", "dash", "zero")}
        for packed, code in known.items():
            self._judge(packed.decode(), code)
        self.gaps = self.where("gap")
        self.is_number = np.isin(self.codes, [*self.forms, *self._traits["zero"]])
        self.words = ~(self.gaps | self.is_number)
        self.marks = {form.marks for _, form in self.forms.values()} - {".,"}
        self.mark: str | None = min(self.marks, default=".")
        self.is_mark_assumed = False

    def _judge(self, shape: str, code: int) -> None:
        if shape.casefold() in MISSING:
            for trait in ["gap", "dash"] if shape in DASHES else ["gap"]:
                self._traits[trait].append(code)
        elif form := form_of(shape):
            self.forms[code] = shape, form
        elif ACCOUNTING_ZERO.fullmatch(shape):
            self._traits["zero"].append(code)

    def where(self, trait: str) -> Mask:
        """The rows whose cell is a "gap", a "dash" or an accountant's "zero"."""
        return np.isin(self.codes, self._traits[trait])

    def shaped(self, wanted: Callable[[str, Form], object]) -> Mask:
        """The rows that hold a number whose shape and form are `wanted`."""
        return np.isin(self.codes, [code for code, each in self.forms.items() if wanted(*each)])

    def _with(self, part: str, value: str) -> Mask:
        return self.shaped(lambda _, form: getattr(form, part) == value)

    def cells(self, rows: Mask) -> list[str]:
        cells = self.plain.split(END)
        return [cells[row].decode() for row in np.flatnonzero(rows).tolist()]

    def first(self, rows: Mask) -> str:
        row = int(rows.argmax())
        return f"{shown(self.plain.split(END, row + 1)[row].decode())} on line {self.lines[row]}"

    @property
    def has_numbers(self) -> bool:
        return bool(self.is_number.sum() >= max(1, self.words.sum()))

    @property
    def ambiguous(self) -> Mask:
        """The rows with three digits after a mark, which may be a decimal mark or may separate thousands."""
        return self.shaped(lambda shape, form: form.marks == ".," and {".", ","} & set(shape[form.digits]))

    def take_as_text(self) -> None:
        self.words, self.is_number = ~self.gaps, np.zeros_like(self.gaps)

    @cached_property
    def numbers(self) -> Array:
        """As they are written, so 5% is 5. NaN where a cell is no number, and throughout if the marks are mixed."""
        if len(self.marks) == 2:
            return np.full(len(self.codes), np.nan)
        # One character for another keeps each form's slice in place.
        plain = self.plain.replace(b"." if self.mark == "," else b",", b" ").replace(b",", b".").replace(b"'", b" ")
        cells = plain.replace("’".encode(), b" ").decode().split(END.decode())
        values = np.array(
            [
                each[1].sign * float(cell[each[1].digits].replace(" ", ""))
                if (each := self.forms.get(code))
                else np.nan
                for cell, code in zip(cells, self.codes.tolist(), strict=True)
            ]
        )
        return np.where(self.where("zero"), 0.0, values)

    def steps(self, rows: Index) -> Array:
        """The value of the last digit of each of these numbers, or 0 if it has an exponent."""
        return self._step_by_shape[self.codes[rows]]

    @cached_property
    def _step_by_shape(self) -> Array:
        steps = np.zeros(self.codes.max() + 1)
        for code, (shape, form) in self.forms.items():
            digits = shape[form.digits]
            steps[code] = 0 if "e" in digits.lower() else 0.1 ** len(digits.partition(self.mark or ".")[2])
        return steps

    @cached_property
    def text(self) -> Text:
        cells = self.plain.split(END)
        keys = {cell: folded(cell.decode()) for cell in dict.fromkeys(cells)}
        spellings = {key: cell for cell, key in reversed(keys.items()) if key not in ABSENT}
        codes = {key: code for code, key in enumerate(sorted(spellings))}
        return Text(
            np.array([codes.get(keys[cell], -1) for cell in cells], dtype=np.intp),
            tuple(spellings[key].decode() for key in codes),
        )

    def read(self, rows: Mask, notes: list[str]) -> Array | Text:
        """The values in `rows`. A column of numbers that cannot be read raises InputError."""
        numbers, words = int(self.is_number[rows].sum()), int(self.words[rows].sum())
        if numbers and not words:
            return self._read_numbers(rows, notes)
        if numbers and words <= min(numbers, max(2, numbers // 4)):
            raise InputError(
                f"Column {shown(self.name)} holds numbers, but {self.first(self.words & rows)} is not one. Correct it, "
                "or empty the cell if the value is missing. If the column holds codes, start each with a letter."
            )
        if numbers:
            word = self.first(self.words & rows)
            notes.append(f"Column {shown(self.name)} mixes numbers with text, such as {word}, and was read as text.")
        return self.read_text(rows)

    def read_text(self, rows: Mask) -> Text:
        used, codes = np.unique(np.append(self.text.codes[rows], -1), return_inverse=True)
        return Text(codes[:-1] - 1, tuple(self.text.levels[code] for code in used[1:].tolist()))

    def _read_numbers(self, rows: Mask, notes: list[str]) -> Array:
        name = shown(self.name)
        if len(self.marks) == 2:
            point, comma = (self.first(self._with("marks", mark)) for mark in ".,")
            raise InputError(
                f"Column {name} mixes decimal points ({point}) with decimal commas ({comma}). Use one throughout."
            )
        if self.mark is None:
            raise InputError(
                f"In column {name}, {self.first(self.ambiguous)} may have a decimal mark or a thousands separator. "
                "Say which the decimal mark is, or save the numbers without thousands separators."
            )
        if (huge := rows & (np.abs(self.numbers) > MAX_MONEY)).any():
            raise InputError(
                f"In column {name}, {self.first(huge)} is beyond ±{MAX_MONEY:g}. "
                "Rescale the column, or empty the cell if the value is missing."
            )
        is_percent = self._unit(rows) == "%"
        grouped = self.ambiguous & self.shaped(lambda shape, form: str(self.mark) not in shape[form.digits])
        if not self.marks and grouped.any():
            notes.append(f"In column {name}, {self.first(grouped)} was read with a thousands separator.")
        elif self.is_mark_assumed:
            notes.append(f"In column {name}, {self.first(self.ambiguous)} was read with a decimal mark.")
        if self.where("dash")[rows].any():
            notes.append(f"In column {name}, a dash was read as missing. If it means zero, write 0.")
        if is_percent:
            notes.append(f"Column {name} holds percentages: 5% was read as 0.05.")
        return self.numbers[rows] / (100 if is_percent else 1)

    def _unit(self, rows: Mask) -> str:
        """A bare number goes with any currency, but only zero is the same with and without a percent sign."""
        counted = rows & self.is_number & (self.numbers != 0)
        units = {self.forms[code][1].unit for code in np.unique(self.codes[counted]).tolist()}
        if len(units - {""}) > 1 or {"%", ""} <= units:
            one, other = (self.first(counted & self._with("unit", unit)) for unit in sorted(units)[-2:])
            raise InputError(f"Column {shown(self.name)} mixes units: {one} and {other}. Convert them to one unit.")
        return max(units, default="")


def _in_plain_letters(cell: bytes) -> bytes:
    return cell if cell.isascii() else cell.decode().translate(PLAIN).encode()
