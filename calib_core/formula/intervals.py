"""Intervals that are sure to contain a real number, so that no rounding error decides a proof.

The ends are fractions: rational arithmetic stays exact, and a tie is a tie. The only floats are ±inf.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from scipy.special import expit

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
_NONNEGATIVE, _UNIT, _SIGNED_UNIT = Interval(ZERO.lo, math.inf), ZERO.hull(ONE), ONE.hull(-ONE)


def softplus(x: float) -> float:
    return max(x, 0.0) + math.log1p(math.exp(-abs(x)))


def sigmoid(x: float) -> float:
    # expit returns 0 as soon as exp(−x) overflows, while the true value is still a double.
    return math.exp(x) if x < -40 else float(expit(x))


def _bound(function: Callable[[float], float], x: float, direction: int) -> End:
    """A number below (direction −1) or above (+1) the true value of an increasing function."""
    try:
        y = function(x)
    except OverflowError:
        y = math.copysign(math.inf, x)
    except ValueError:  # A logarithm at the edge of its domain.
        y = -math.inf
    y = min(max(y, -sys.float_info.max), sys.float_info.max)
    return _end(y + direction * _LIBRARY_ULPS * math.ulp(y))


# Each function with its range, and its value at 0 where that is rational.
_INCREASING: dict[str, tuple[Callable[[float], float], Interval, Fraction | None]] = {
    "exp": (math.exp, _NONNEGATIVE, Fraction(1)),
    "sigmoid": (sigmoid, _UNIT, Fraction(1, 2)),
    "softplus": (softplus, _NONNEGATIVE, None),
    "log1p": (math.log1p, REALS, Fraction(0)),
    "atan": (math.atan, REALS, Fraction(0)),
    "sinh": (math.sinh, REALS, Fraction(0)),
    "asinh": (math.asinh, REALS, Fraction(0)),
    "tanh": (math.tanh, _SIGNED_UNIT, Fraction(0)),
    "erf": (math.erf, _SIGNED_UNIT, Fraction(0)),
}


def _increasing_end(name: str, x: End, direction: int) -> End:
    if name == "log":
        if 0.5 < x < 2:
            return _increasing_end("log1p", x - 1, direction)
        return _bound(math.log, _rounded(x, direction), direction)
    function, values, at_zero = _INCREASING[name]
    if x == 0 and at_zero is not None:
        return at_zero
    return min(max(_bound(function, _rounded(x, direction), direction), values.lo), values.hi)


def image(name: str, x: Interval) -> Interval:
    """The values of a named function over x, which must lie in the closure of its domain."""
    if name == "cosh":
        size = abs(x)
        ends = (image("exp", size) + image("exp", -size)) * point(0.5)
        return ends.maximum(ONE)
    if name in ("sin", "cos"):
        return _wave(math.sin if name == "sin" else math.cos, x)
    return Interval(_increasing_end(name, x.lo, -1), _increasing_end(name, x.hi, 1))


def _wave(function: Callable[[float], float], x: Interval) -> Interval:
    near = to_float(x.lo)
    if math.isinf(near):
        return _SIGNED_UNIT
    y = function(near)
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
    return max(_bound(lambda base: math.pow(base, exponent), _rounded(x, direction), direction), ZERO.lo)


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
