"""Arithmetic that neither overflows nor loses a small term beside a large one, with a bound on its own error.

A number is (high + low)·2^exponent. `low` holds what `high` rounds away, to full precision however small it is.
So cosh(x) − 1, 1 + tanh(x) and log(2·exp(x) + 1) keep their digits as they are typed. It costs some thirty times
as much as plain floats. Call everything here with floating-point warnings off.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import EPS, Array, Mask

_TOP = 1e308  # The largest exponent. Zero has the least, so that it never sets the scale of a sum.
_UNDERFLOW = 2.0**-1070  # What a term can lose when it is scaled down to join a far larger one.
_LN2_HIGH, _LN2_LOW = math.log(2), 2.3190468138462996e-17
# exp(1e20) has no right digit, yet 1/exp(1e20) and log(exp(1e20)) are as good as exact. So the relative error of
# an exponential stops at this, which is still too much for anything that depends on its digits.
_SIZE_ONLY = 1e-3
_VAST = 1e15  # Past this, an exponent is itself rounded.
_SERIES_REACH = 1 / 32
_EXP_SERIES = [1 / math.factorial(k) for k in range(9, 1, -1)]
_LOG_SERIES = [(-1) ** (k + 1) / k for k in range(12, 1, -1)]


class Precise(NamedTuple):
    """(high + low ± error)·2^exponent. An error that is NaN or infinite means that nothing is known."""

    high: Array
    low: Array
    error: Array
    exponent: Array

    @property
    def unsure(self) -> Mask:
        """Where it could be 0, but is not known to be."""
        return np.asarray((np.abs(self.high) <= 2 * self.error) & (self.error > 0))


def _two_sum(x: Array | float, y: Array) -> tuple[Array, Array]:
    """The rounded sum, and exactly what the rounding took (Knuth)."""
    total = np.add(x, y)
    from_y = total - x
    return total, (x - (total - from_y)) + (y - from_y)


def _halves(x: Array | float) -> tuple[Array, Array]:
    spread = np.multiply(x, 2.0**27 + 1)
    upper = spread - (spread - x)
    return upper, x - upper


def _two_product(x: Array, y: Array | float) -> tuple[Array, Array]:
    """The rounded product, and exactly what the rounding took (Dekker)."""
    product, (x1, x2), (y1, y2) = x * y, _halves(x), _halves(y)
    return product, ((x1 * y1 - product) + x1 * y2 + x2 * y1) + x2 * y2


def made(high: Array | float, low: ArrayLike = 0.0, error: ArrayLike = 0.0, exponent: ArrayLike = 0.0) -> Precise:
    """The number with these parts, scaled so that the larger of its value and its error is about 1."""
    high, low = _two_sum(high, np.where(np.isfinite(low), low, 0.0))
    finite = np.isfinite(high)
    if not finite.all():
        low, error = np.where(finite, low, 0.0), np.where(finite, error, 0.0)
        exponent = np.where(finite, exponent, _TOP)
    size = np.where(np.less(error, np.inf), np.maximum(np.abs(high), error), high)
    shift = np.frexp(size)[1]
    exponent = np.where(size == 0, -_TOP, np.minimum(np.maximum(np.add(exponent, shift), -_TOP), _TOP))
    return Precise(np.ldexp(high, -shift), np.ldexp(low, -shift), np.ldexp(error, -shift), exponent)


_LN2 = made(_LN2_HIGH, _LN2_LOW)


def as_typed(value: float) -> Fraction | None:
    """The short decimal or simple fraction that a finite float stands for, or None for a rounded one such as π."""
    if float(short := f"{value:.15g}") == value:
        return Fraction(short)
    simple = Fraction(value).limit_denominator(1000)
    return simple if float(simple) == value else None


@lru_cache(maxsize=1024)
def constant(value: float) -> Precise:
    """A formula's number as it was meant, so that 0.3/0.1 is 3."""
    if not math.isfinite(value):
        return made(value)
    if (meant := as_typed(value)) is None:
        return made(value, 0.0, math.ulp(value))
    low = float(meant - Fraction(value))
    return made(value, low, EPS * abs(low))


def _shifted(x: Precise, exponent: Array | float) -> tuple[Array, Array, Array]:
    """The parts of x in units of 2^exponent."""
    shift = np.minimum(np.maximum(x.exponent - exponent, -4000), 4000).astype(np.int32)
    lost = np.where((shift < -960) & ((x.high != 0) | (x.error != 0)), _UNDERFLOW, 0.0)
    return np.ldexp(x.high, shift), np.ldexp(x.low, shift), np.ldexp(x.error, shift) + lost


def to_floats(x: Precise) -> tuple[Array, Array]:
    """The nearest floats, and how far the truth may be from them."""
    high, _, error = _shifted(x, 0.0)
    return high, np.where(np.isinf(high) & (x.error < np.abs(x.high) / 2), 0.0, error)


def choose(test: ArrayLike, then: Precise, other: Precise) -> Precise:
    return Precise(*(np.where(test, *parts) for parts in zip(then, other, strict=True)))


def negative(x: Precise) -> Precise:
    return x._replace(high=-x.high, low=-x.low)


def absolute(x: Precise) -> Precise:
    return x._replace(high=np.abs(x.high), low=np.where(x.high < 0, -x.low, x.low))


def add(x: Precise, y: Precise) -> Precise:
    top = np.maximum(x.exponent, y.exponent)
    (x_high, x_low, x_error), (y_high, y_low, y_error) = _shifted(x, top), _shifted(y, top)
    high, rest = _two_sum(x_high, y_high)
    return made(
        high, rest + (x_low + y_low), x_error + y_error + EPS * (np.abs(x_low) + np.abs(y_low) + np.abs(rest)), top
    )


def subtract(x: Precise, y: Precise) -> Precise:
    return add(x, negative(y))


def _scaled_by(high: Array, low: Array, error: Array, exponent: Array, shift: Array) -> Precise:
    """Where two rounded exponents cancel, not even the size of the result is known."""
    total, size = exponent + shift, np.abs(exponent)
    lost = (size > _VAST) & (np.abs(total) < _SIZE_ONLY * size) & (high != 0)
    return made(high, low, np.where(lost, np.inf, error), total)


def multiply(x: Precise, y: Precise) -> Precise:
    high, rest = _two_product(x.high, y.high)
    x_error, y_error = x.error + EPS * np.abs(x.low), y.error + EPS * np.abs(y.low)
    error = np.abs(x.high) * y_error + np.abs(y.high) * x_error + x.error * y.error
    return _scaled_by(high, rest + (x.high * y.low + x.low * y.high), error, x.exponent, y.exponent)


def divide(x: Precise, y: Precise) -> Precise:
    divisor = np.where(y.unsure, 1.0, y.high)  # Lost digits must not pass for 0/0.
    high = x.high / divisor
    product, rest = _two_product(high, divisor)
    remainder = (x.high - product) - rest + x.low - high * y.low
    rounding = 2 * EPS * (np.abs(x.low) + np.abs(high * y.low) + np.abs(remainder))
    error = (x.error + np.abs(high) * y.error + rounding) / (np.abs(divisor) - y.error)
    error = np.where(y.unsure, np.inf, np.where(np.isinf(divisor), 0.0, error))
    return _scaled_by(high, remainder / divisor, error, x.exponent, -y.exponent)


def _beyond_linear(x: Array, series: list[float], whole: Array) -> tuple[Array, Array]:
    """f(x) − x and its rounding, for an f = x + O(x²) with the values `whole` and the further terms `series`."""
    near = np.abs(x) < _SERIES_REACH
    rest = np.where(near, np.polyval(series, x) * x * x, whole - x)
    return rest, EPS * np.where(near, 2 * np.abs(rest), np.abs(whole))


def exp(x: Precise) -> Precise:
    high, low, error = _shifted(x, 0.0)
    exponent = np.rint(high / _LN2_HIGH)
    whole, rest = _two_product(exponent, _LN2_HIGH)
    reduced, low = _two_sum(high - whole, low - rest - exponent * _LN2_LOW)
    vast = np.abs(high) > _VAST
    reduced, low = np.where(vast, 0.0, reduced), np.where(vast, 0.0, low)
    grown = np.expm1(reduced)
    curved, rounding = _beyond_linear(reduced, _EXP_SERIES, grown)
    mantissa, rest = _two_sum(1.0, reduced)
    error = np.expm1(np.where(vast, 1.0, error + EPS**2 * np.abs(exponent)))
    error = np.where(x.error < _SIZE_ONLY * np.abs(x.high), np.minimum(error, _SIZE_ONLY), error) * (1 + grown)
    rounding += EPS * (np.abs(rest) + np.abs(low))
    result = made(mantissa, rest + curved + low * (1 + grown), error + rounding, exponent)
    return choose(np.isinf(x.high), made(np.exp(x.high)), result) if np.isinf(x.high).any() else result


def log(x: Precise) -> Precise:
    unsure = x.unsure | ((np.abs(x.exponent) >= _TOP) & np.isfinite(x.high) & (x.high > 0))
    doubled = np.where(x.high < math.sqrt(0.5), 2.0, 1.0)
    mantissa = np.where(unsure, 1.0, x.high * doubled)
    offset, low = _two_sum(mantissa - 1, x.low * doubled)
    curved, rounding = _beyond_linear(offset, _LOG_SERIES, np.log1p(offset))
    error = np.where(unsure, np.inf, x.error / (x.high - x.error) + rounding + EPS * np.abs(low))
    rounded = np.where(np.abs(x.exponent) > _VAST, 2 * EPS * np.abs(x.exponent), 0.0)
    octaves = multiply(made(x.exponent - (doubled - 1), 0.0, rounded), _LN2)
    ordinary = (mantissa > 0) & (mantissa < np.inf)
    return add(octaves, made(np.where(ordinary, offset, np.log(mantissa)), curved + low / mantissa, error))


def _root(x: Precise) -> Precise:
    odd = np.exp2(x.exponent % 2)
    square, unsure = x.high * odd, x.unsure
    high = np.sqrt(np.where(unsure, np.maximum(square, 0.0), square))
    product, rest = _two_product(high, high)
    low = ((square - product) - rest + x.low * odd) / (2 * high)
    error = np.where(high == 0, 0.0, (x.error + EPS * np.abs(x.low)) * odd / high + 2 * EPS * np.abs(low))
    return made(high, low, np.where(unsure, 2 * np.sqrt(x.error * odd), error), x.exponent // 2)


def _whole_power(x: Precise, n: int) -> Precise:
    if n < 0:
        return divide(constant(1.0), _whole_power(x, -n))
    if n == 1:
        return x
    half = _whole_power(x, n // 2)
    return multiply(multiply(half, half), x) if n % 2 else multiply(half, half)


def power(x: Precise, y: Precise) -> Precise:
    p = to_floats(y)[0]
    if p.ndim == 0 and 0 < abs(p) <= 64 and (2 * p) % 1 == 0:
        return _whole_power(_root(x), int(2 * p)) if p % 1 else _whole_power(x, int(p))
    unsure = x.unsure
    size = choose(unsure, made(np.abs(x.high) + x.error, exponent=x.exponent), absolute(x))
    result = exp(multiply(y, log(size)))
    sign = np.where(unsure, np.where(p > 0, 0.0, 1.0), np.where(x.high < 0, np.power(-1.0, p), 1.0))
    error = np.where(unsure, np.where(p > 0, result.high, np.inf), result.error)
    return choose(p == 0, constant(1.0), made(sign * result.high, sign * result.low, error, result.exponent))


def _lead(x: Precise, y: Precise) -> Precise:
    """x − y, where two equal infinities are equal."""
    lead = subtract(x, y)
    return lead._replace(high=np.where(np.isinf(x.high) & (x.high == y.high), 0.0, lead.high))


def _also_off_by(x: Precise, where: Mask, amount: Precise) -> Precise:
    if not where.any():
        return x
    return choose(where, add(x, made(0.0, 0.0, np.abs(amount.high) + amount.error, amount.exponent)), x)


def maximum(x: Precise, y: Precise) -> Precise:
    lead = _lead(x, y)
    return _also_off_by(choose((lead.high >= 0) | np.isnan(x.high), x, y), lead.unsure | np.isnan(lead.error), lead)


def compared(test: Callable[[Array, float], Array], x: Precise, y: Precise) -> Precise:
    """Numbers that cannot be told apart count as equal, and the answer is marked as doubtful."""
    lead = _lead(x, y)
    unsure = lead.unsure | np.isnan(lead.error)
    return made(test(np.where(unsure, 0.0, lead.high), 0.0), 0.0, unsure.astype(np.float64))


def connected(connective: Callable[[Array, Array], Array], x: Precise, y: Precise) -> Precise:
    """`and` or `or`. The answer is doubtful if changing the doubtful operands would change it."""
    value = connective(x.high, y.high)
    changed = (connective(np.where(x.unsure, truth, x.high), np.where(y.unsure, truth, y.high)) for truth in (0.0, 1.0))
    return made(value, 0.0, sum(np.abs(other - value) for other in changed))


def where(test: Precise, then: Precise, other: Precise) -> Precise:
    chosen = choose(np.isnan(test.high), test, choose(test.high != 0, then, other))
    if not test.unsure.any():
        return chosen
    gap = subtract(then, other)
    return _also_off_by(chosen, test.unsure & np.isfinite(gap.high), gap)


def floor(x: Precise) -> Precise:
    """A number that cannot be told from a whole one counts as whole, and the answer is marked as doubtful."""
    high, low, error = _shifted(x, 0.0)
    whole = np.rint(high)
    carry = np.rint(high - whole + low)
    fraction = (high - whole - carry) + low
    unsure = (np.abs(fraction) <= 2 * error) & (error > 0)
    below = np.where(whole == 0, (x.high < 0) & ~x.unsure, (fraction < 0) & ~unsure)
    result = made(whole, carry - below, np.where(unsure & ((whole != 0) | x.unsure), 1 + error, 0 * error))
    return choose(x.exponent > 1000, x, result)


def from_library(function: Callable[[Array], Array], x: Precise) -> Precise:
    """A function known only in plain floats. The error is its own rounding, and how far the argument's moves it."""
    high, low, error = _shifted(x, 0.0)
    high = np.where(np.isfinite(x.high), np.clip(high, -_TOP, _TOP), high)
    value, doubt = function(high), error + np.abs(low)
    step = np.maximum(doubt, 2 * EPS * np.abs(high))
    moved = np.fmax(np.abs(function(high + step) - value), np.abs(function(high - step) - value))
    error = np.where(doubt == 0, 0.0, moved * (doubt / step)) + 2 * EPS * np.abs(value)
    # A result out of range is a lost one, unless it is the function's own value at an exact argument.
    lost = np.isinf(value) & (doubt > 0)
    return made(np.where(lost, np.sign(value) * _TOP, value), 0.0, np.where(lost, np.inf, error))
