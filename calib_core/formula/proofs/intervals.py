"""Intervals that are sure to contain a real number, so that no rounding error decides a proof.

The ends are fractions: rational arithmetic stays exact, and a tie is a tie. The only floats are ±inf.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from calib_core.formula.operations import OPERATIONS, Monotone

End = Fraction | float

ULP = Fraction(1, 2**52)
MAX_BITS = 2400  # Holds the product of any two doubles; longer fractions would make the arithmetic slow.
_LIBRARY_ULPS = 4  # Allowance for the error of a library function.


def bits(x: Fraction) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def to_float(x: End) -> float:
    try:
        return float(x)
    except OverflowError:
        return math.inf if x > 0 else -math.inf


def _rounded(x: End, direction: int) -> float:
    """The nearest double at or below x (direction −1), or at or above it (+1)."""
    near = to_float(x)
    return math.nextafter(near, direction * math.inf) if (near < x if direction > 0 else near > x) else near


def _end(x: float) -> End:
    return x if math.isinf(x) else Fraction(x)


def _shortened(x: End, direction: int) -> End:
    return x if isinstance(x, float) or bits(x) <= MAX_BITS else _end(_rounded(x, direction))


def _plus(x: End, y: End) -> End:
    return x if isinstance(x, float) else y if isinstance(y, float) else x + y


def _times(x: End, y: End) -> End:
    if not x or not y:
        return Fraction(0)
    if isinstance(x, float) or isinstance(y, float):
        return math.inf if (x > 0) == (y > 0) else -math.inf
    return x * y


@dataclass(frozen=True)
class Interval:
    lo: End
    hi: End

    @property
    def exact(self) -> Fraction | None:
        """The number, if the interval holds only one."""
        return self.lo if isinstance(self.lo, Fraction) and self.lo == self.hi else None

    @property
    def sign(self) -> int:
        """+1 or −1 if every member has that sign, else 0."""
        return 1 if self.lo > 0 else -1 if self.hi < 0 else 0

    def __neg__(self) -> Interval:
        return Interval(-self.hi, -self.lo)

    def __abs__(self) -> Interval:
        return Interval(max(self.lo, -self.hi, Fraction(0)), max(self.hi, -self.lo))

    def __add__(self, other: Interval) -> Interval:
        return Interval(_shortened(_plus(self.lo, other.lo), -1), _shortened(_plus(self.hi, other.hi), 1))

    def __sub__(self, other: Interval) -> Interval:
        return self + -other

    def __mul__(self, other: Interval) -> Interval:
        products = [_times(x, y) for x in self._ends() for y in other._ends()]
        return Interval(_shortened(min(products), -1), _shortened(max(products), 1))

    def _ends(self) -> tuple[End, ...]:
        return (self.lo,) if self.lo == self.hi else (self.lo, self.hi)

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.lo, other.lo), max(self.hi, other.hi))

    def maximum(self, other: Interval) -> Interval:
        return Interval(max(self.lo, other.lo), max(self.hi, other.hi))


def point(x: Fraction | float) -> Interval:
    exact = Fraction(x)
    return Interval(exact, exact)


ZERO, ONE = point(0), point(1)
REALS = Interval(-math.inf, math.inf)
_SIGNED_UNIT = ONE.hull(-ONE)


def _bound(function: Callable[[float], float], x: float, direction: int, ulps: int = _LIBRARY_ULPS) -> End:
    """A number below (direction −1) or above (+1) the true value of a function."""
    with np.errstate(all="ignore"):
        y = min(max(float(function(x)), -sys.float_info.max), sys.float_info.max)
    # Some functions give 0 for all that is below the least normal float.
    return _end(y + direction * max(ulps * math.ulp(y), sys.float_info.min))


def _log_end(x: End, direction: int) -> End:
    if x == 1:
        return Fraction(0)
    function, argument = (np.log1p, x - 1) if 0.5 < x < 2 else (np.log, x)
    return _bound(function, _rounded(argument, direction), direction)


def _monotone_end(name: str, shape: Monotone, x: Interval, direction: int) -> End:
    way = -direction if shape.falls else direction
    end = x.hi if way > 0 else x.lo
    if end == 0 and shape.at_zero is not None:
        return Fraction(shape.at_zero)
    lowest, highest = map(_end, shape.range)
    return min(max(_bound(OPERATIONS[name].values, _rounded(end, way), direction, shape.ulps), lowest), highest)


def can_enclose(name: str) -> bool:
    """Whether `image` knows this function."""
    return name in ("log", "cosh", "sin", "cos") or OPERATIONS[name].monotone is not None


def image(name: str, x: Interval) -> Interval:
    """The values of a named function over x, which must lie in the closure of its domain."""
    if shape := OPERATIONS[name].monotone:
        return Interval(_monotone_end(name, shape, x, -1), _monotone_end(name, shape, x, 1))
    if name == "log":
        return Interval(_log_end(x.lo, -1), _log_end(x.hi, 1))
    if name == "cosh":
        size = abs(x)
        ends = (image("exp", size) + image("exp", -size)) * point(0.5)
        return ends.maximum(ONE)
    return _wave(OPERATIONS[name].values, x)


def _wave(function: Callable[[float], float], x: Interval) -> Interval:
    near = to_float(x.lo)
    if math.isinf(near):
        return _SIGNED_UNIT
    y = float(function(near))
    if x == ZERO:
        return point(y)
    # The slope is at most 1, so the value moves no farther than the argument does.
    error = abs(x - point(near)) + point(_LIBRARY_ULPS * math.ulp(y))
    return point(y) + error.hull(-error)


def _power_end(x: End, p: Fraction, direction: int) -> End:
    """A bound on x^p for x ≥ 0 and p > 0."""
    if isinstance(x, float) or x in (0, 1):
        return x
    if p.denominator == 2:
        root = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
        if root * root == x:
            x, p = root, 2 * p
    if p.denominator == 1 and bits(x) * p.numerator <= MAX_BITS:
        return x**p.numerator
    exponent = _rounded(p, direction if x > 1 else -direction)
    return max(_bound(lambda base: np.power(base, exponent), _rounded(x, direction), direction), ZERO.lo)


def _reciprocal_end(x: End) -> End:
    return Fraction(0) if isinstance(x, float) else 1 / x if x else math.inf


def power(x: Interval, p: Fraction) -> Interval:
    """x^p. Only a whole p allows negative members, and a negative p allows 0 only as an end."""
    if p == 0:
        return ONE
    if x.lo < 0:
        if p.numerator % 2 == 0:
            return power(abs(x), p)
        negative_part = -power((-x).maximum(ZERO), p)
        return negative_part if x.hi <= 0 else negative_part.hull(power(x.maximum(ZERO), p))
    if p < 0:
        x, p = Interval(_reciprocal_end(x.hi), _reciprocal_end(x.lo)), -p
    return Interval(_power_end(x.lo, p, -1), _power_end(x.hi, p, 1))
