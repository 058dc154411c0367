"""Numbers inside claims. Each is written so that the claim is still true of the digits shown."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from fractions import Fraction

from calib_core.figures.chart import MOST_DIGITS, in_full, shown

# A computed 0.1 arrives as 0.10000000000000023, which must not be rounded up to 0.1001.
_ROUNDING_ERROR = 1e-9


def _directed(value: float, digits: int, direction: str) -> float:
    return float(Context(digits, direction).create_decimal_from_float(float(value)))


def rounded_up(value: float, digits: int = 3) -> str:
    """An upper bound, for a claim of "at most": `rounded_up(0.1177)` is "0.118", and `rounded_up(0.14141)` "0.1415".

    Where a read-out with so many `digits` rounds down, it takes one more, so that the two do not seem to disagree.
    """
    if not math.isfinite(value):
        return shown(value)
    least, nearest = value - _ROUNDING_ERROR * abs(value), _directed(value, digits, ROUND_HALF_EVEN)
    return shown(nearest if nearest >= least else _directed(least, digits + 1, ROUND_CEILING), digits + 1)


def rounded_down(value: float, digits: int = 3) -> str:
    """A lower bound, to so many digits, for a claim of "at least": `rounded_down(2 / 3)` is "0.666"."""
    if math.isfinite(value):
        value = _directed(value + _ROUNDING_ERROR * abs(value), digits, ROUND_FLOOR)
    return shown(value, digits)


def rounded_inward(low: float, high: float, error: float = 0.0) -> tuple[str, str]:
    """The ends of a range on which something holds, each known to the relative `error`, moved into the range.

    `rounded_inward(1 / 3, 2 / 3)` is ("0.334", "0.666"). A narrow range gets more digits.
    """
    below, above = (min(error * abs(end), 1e-3 * (high - low)) for end in (low, high))
    for digits in range(3, MOST_DIGITS + 1):
        first, last = _directed(low - below, digits, ROUND_CEILING), _directed(high + above, digits, ROUND_FLOOR)
        if last - first >= 0.8 * (high - low):
            break
    return shown(first, digits), shown(last, digits)


def apart(value: float, *others: float, digits: int = 4) -> str:
    """`value`, with at least `digits` digits and enough to differ from `others`: `apart(0.50002, 0.5)` is not "0.5"."""
    for count in range(digits, MOST_DIGITS):
        if all(other == value or shown(other, count) != shown(value, count) for other in others):
            return shown(value, count)
    return in_full(value)


def equals(value: float, *others: float) -> str:
    """The end of an equation that holds at this value alone, in digits that differ from those of `others`.

    `equals(1 / 3)` is "= 1/3" and `equals(0.37)` is "= 0.37", but `equals(math.pi)` is "≈ 3.142".
    """
    simple, text = Fraction(value).limit_denominator(20), apart(value, *others)
    for exact, written in ((float(simple), str(simple)), (float(text.replace(",", "")), text)):
        if exact == value or (math.isclose(exact, value, rel_tol=1e-13) and exact not in others):
            return f"= {written}"
    return f"≈ {text}"
