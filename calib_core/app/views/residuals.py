"""A sample of residuals as part of a page's state: pasted in any usual form, and kept short enough for a link."""

import math
import re

import numpy as np

from calib_core._util.errors import InputError
from calib_core.app.views import state

MOST = 1000
# Skewed, as forecast errors of amounts tend to be. It only stands in until something is pasted.
EXAMPLE = (-3.0, -2.0, -2.0, -1.0, -1.0, -1.0, 0.0, 0.0, 1.0, 9.0)
_DIGITS_OF_THE_SPREAD = 4


def pasted(text: str) -> tuple[float, ...]:
    """The numbers in a row, a column or a list, rounded to four digits of their standard deviation.

    >>> pasted("[1.5, -2, 0.5]"), pasted("1,5; -2; 0,5")
    ((1.5, -2.0, 0.5), (1.5, -2.0, 0.5))
    """
    if not (words := _words(text)):
        return ()
    if not 2 <= len(words) <= MOST:
        more = " The Python package takes more." if len(words) > MOST else ""
        raise InputError(f"it must have 2 to {MOST:,} numbers, and has {len(words):,}.{more}")
    numbers = []
    for place, word in enumerate(words, 1):
        try:
            numbers.append(state.read_number(word, -1e100, 1e100))
        except InputError as error:
            raise InputError(f"entry {place} is “{word[:20]}”, but {error}") from None
    if _has_columns(text, numbers):
        raise InputError("it looks like a table with several columns, or with row numbers. Paste the residuals alone.")
    if len(set(numbers)) == 1:
        raise InputError(f"it is constant. Every entry is {numbers[0]:g}, so there is no spread to scale to σ.")
    places = _DIGITS_OF_THE_SPREAD - math.floor(math.log10(max(float(np.std(numbers)), 1e-300)))
    return tuple(round(number, places) + 0.0 for number in numbers)


def _has_columns(text: str, numbers: list[float]) -> bool:
    """A text box turns each line's end into a space, so rows show only in their tabs, or in their numbers."""
    rows = re.split(r"(?<=[^\s,;])[ \r\n]+(?=\S)", text.strip())
    first = numbers[::2]
    counts = first == [first[0] + at for at in range(len(first))] and first[0] in (0, 1)
    is_numbered = counts and len(numbers) == 2 * len(first) >= 6 and not all(each.is_integer() for each in numbers)
    return is_numbered or (len(rows) > 1 and all("\t" in row for row in rows))


def _words(text: str) -> list[str]:
    bare = text.strip().removeprefix("np.").removeprefix("array").removeprefix("c(").strip("()[]{},; \t\r\n")
    words = [word.rstrip(",") for word in re.split(r"[;\s]+", bare) if word.rstrip(",")]
    # With nothing else between the numbers a comma parts them. Otherwise it is a decimal comma.
    if len(words) == 1:
        return words[0].split(",")
    if "." in bare and (doubt := next((word for word in words if "," in word), None)):
        raise InputError(f"{doubt[:20]} is ambiguous. Use one separator throughout, and none for thousands.")
    # One entry such as 0,96 shows that the comma of 1,482 is a decimal mark too.
    is_settled = any(re.fullmatch(r"\W?(0,\d+|\d*,(\d\d?|\d{4,})|\d{4,},\d+)", word) for word in words)
    return [word.replace(",", ".", 1) for word in words] if is_settled else words


def residuals_field() -> tuple[float, ...]:
    none: tuple[float, ...] = ()
    return state.coded(none, state.Codec(pasted, lambda numbers: " ".join(map(state.write_number, numbers))))


def summary(residuals: tuple[float, ...]) -> str:
    if not residuals:
        return "Until you paste yours, a skewed example is shown."
    spread = np.std(residuals)
    return f"{len(residuals):,} residuals, centred and scaled from their standard deviation of {spread:.4g} to σ."
