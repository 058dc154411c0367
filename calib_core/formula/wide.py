"""Arithmetic on mantissa·2^exponent with a float exponent, for values that overflow on the way.

It makes log(2·exp(−a) + 1) right at a = −1000 however the formula was typed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core.arrays import Array
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import COMPARISONS

LN2 = float(np.log(2.0))


class Wide(NamedTuple):
    mantissa: Array
    exponent: Array


def widen(value: ArrayLike, exponent: ArrayLike = 0.0) -> Wide:
    mantissa, shift = np.frexp(np.asarray(value, dtype=np.float64))
    # Zero takes the least exponent, so that it never sets the scale of a sum.
    return Wide(mantissa, np.where(mantissa == 0, -1e308, np.clip(np.add(exponent, shift), -1e308, 1e308)))


def narrow(x: Wide) -> Array:
    return np.ldexp(x.mantissa, np.clip(np.nan_to_num(x.exponent), -4000, 4000).astype(np.int32))


def _choose(test: ArrayLike, then: Wide, other: Wide) -> Wide:
    return Wide(np.where(test, then.mantissa, other.mantissa), np.where(test, then.exponent, other.exponent))


def _aligned(x: Wide, y: Wide) -> tuple[Array, Array, Array]:
    top = np.maximum(x.exponent, y.exponent)
    return narrow(Wide(x.mantissa, x.exponent - top)), narrow(Wide(y.mantissa, y.exponent - top)), top


def _neg(x: Wide) -> Wide:
    return Wide(-x.mantissa, x.exponent)


def _abs(x: Wide) -> Wide:
    return Wide(np.abs(x.mantissa), x.exponent)


def _add(x: Wide, y: Wide) -> Wide:
    left, right, top = _aligned(x, y)
    return widen(left + right, top)


def _mul(x: Wide, y: Wide) -> Wide:
    return widen(x.mantissa * y.mantissa, x.exponent + y.exponent)


def _div(x: Wide, y: Wide) -> Wide:
    return widen(x.mantissa / y.mantissa, x.exponent - y.exponent)


def _power_of_two(power: Array) -> Wide:
    whole = np.where(np.isfinite(power), np.floor(power), 0.0)
    return widen(np.exp2(power - whole), whole)


def _log2(x: Wide) -> Array:
    return np.asarray(np.log2(2 * x.mantissa) + (x.exponent - 1))


def _exp(x: Wide) -> Wide:
    value = narrow(x)
    return _choose(np.abs(value) < 700, widen(np.exp(value)), _power_of_two(value / LN2))


def _pow(x: Wide, y: Wide) -> Wide:
    power = narrow(y)
    # Raising mantissa and exponent apart keeps every digit, unless the mantissa's power overflows itself.
    moderate = (np.abs(power) < 500) & (x.mantissa != 0)
    size = _power_of_two(np.where(power == 0, 0.0, power * np.where(moderate, x.exponent, _log2(_abs(x)))))
    base = np.where(moderate, x.mantissa, np.where(x.mantissa < 0, -1.0, 1.0))
    return widen(size.mantissa * np.power(base, power), size.exponent)


def _far(op: str, limit: float, asymptote: Callable[[Wide], Wide]) -> Callable[[Wide], Wide]:
    """The plain operation up to ±limit, and `asymptote` beyond."""

    def operation(x: Wide) -> Wide:
        value = narrow(x)
        return _choose(np.abs(value) > limit, asymptote(x), widen(OPERATIONS[op](value)))

    return operation


def _log(x: Wide) -> Wide:
    return widen(_log2(x) * LN2)


def _extreme(sign: float) -> Callable[[Wide, Wide], Wide]:
    def operation(x: Wide, y: Wide) -> Wide:
        left, right, _ = _aligned(x, y)
        return _choose((sign * left >= sign * right) | np.isnan(left), x, y)

    return operation


_ONE, _HALF = widen(1.0), widen(0.5)
_WIDE: dict[str, Callable[..., Wide]] = {
    "add": _add,
    "sub": lambda x, y: _add(x, _neg(y)),
    "mul": _mul,
    "div": _div,
    "pow": _pow,
    "neg": _neg,
    "abs": _abs,
    "max": _extreme(1.0),
    "min": _extreme(-1.0),
    "sign": lambda x: widen(OPERATIONS["sign"](x.mantissa)),
    "sqrt": lambda x: widen(np.sqrt(x.mantissa * np.exp2(x.exponent % 2)), x.exponent // 2),
    "exp": _exp,
    "expm1": _far("expm1", 700, lambda x: _add(_exp(x), _neg(_ONE))),
    "log": _log,
    "log2": lambda x: widen(_log2(x)),
    "log10": lambda x: widen(_log2(x) * np.log10(2.0)),
    "log1p": _far("log1p", 1e300, _log),
    "sigmoid": lambda x: _div(_ONE, _add(_ONE, _exp(_neg(x)))),
    "softplus": _far("softplus", 700, lambda x: _choose(x.mantissa > 0, x, _exp(x))),
    "cosh": _far("cosh", 700, lambda x: _mul(_HALF, _exp(_abs(x)))),
    "sinh": _far("sinh", 700, lambda x: _mul(widen(np.sign(x.mantissa) / 2), _exp(_abs(x)))),
    "where": lambda test, x, y: _choose(np.isnan(test.mantissa), test, _choose(test.mantissa != 0, x, y)),
}


def apply(op: str, *args: Wide) -> Wide:
    """One operation of a tree. Call it with floating-point warnings off."""
    if op in _WIDE:
        return _WIDE[op](*args)
    if op in COMPARISONS:
        return widen(OPERATIONS[op](*_aligned(*args)[:2]))
    return widen(OPERATIONS[op](*map(narrow, args)))
