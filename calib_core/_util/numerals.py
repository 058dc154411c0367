"""One number as people type it, in a link, a cell or a command line.

`typedNumber` in the player's slider.js reads the same spellings, since an offline file has no Python.
"""

import math
import re

from calib_core._util.errors import InputError

_DIGITS = r"\d+(?:_\d+)*"
_DECIMAL = re.compile(rf"[-+]?(?:{_DIGITS}(?:[.,](?:{_DIGITS})?)?|[.,]{_DIGITS})(?:[eE][-+]?{_DIGITS})?")
_INFINITE = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE | re.ASCII)
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?\d{1,3}(?:[.,'’\s]\d{2,3})*[.,'’\s]\d{3}(?:[.,]\d+)?")


class NotANumberError(InputError):
    """Text that is no number at all, as opposed to one that is written in a doubtful way."""


def typed_number(text: str) -> float:
    """The number that `text` spells, with a decimal point or comma, as a fraction or as a percentage.

    It may be infinite: the caller checks the range. Raises InputError, whose message starts in lower case
    so that it can follow the name of the field.

    >>> [typed_number(text) for text in ("0.25", "0,25", "1/4", "25%")]
    [0.25, 0.25, 0.25, 0.25]
    """
    plain = re.sub("[−–]", "-", text).strip()
    if _INFINITE.fullmatch(plain):
        return float(plain)
    top, slash, bottom = plain.removesuffix("%").partition("/")
    dividend, divisor = _decimal(top.strip()), _decimal(bottom.strip()) if slash else 1.0
    if divisor == 0:
        raise NotANumberError("it must be a number, and this divides by 0.")
    value = dividend / divisor / (100 if plain.endswith("%") else 1)
    if math.isnan(value):
        raise NotANumberError("it must be a number, and these two are too large to divide.")
    return value


def _decimal(text: str) -> float:
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise InputError(f"{text} is ambiguous: with that comma it could be {whole} or {decimal}. Write one of these.")
    if _DECIMAL.fullmatch(text):
        return float(text.replace(",", "."))
    if _GROUPED.fullmatch(text):
        raise InputError("it must be written without thousands separators.")
    raise NotANumberError("it must be a number, such as 0.25, 1/4 or 25%.")
