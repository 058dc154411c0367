"""The symbols of a derivation, and the way between expressions and numbers."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import mpmath
import sympy as sp

# They carry no assumptions, so that a user's own `Symbol("eta")` is the same symbol.
ETA, EPSILON, T, R = sp.symbols("eta epsilon t r")

mp = mpmath.MPContext()
mp.dps = 50
# Two values that are this close, relative to their size, are taken to be the same.
_SAME = 1e-35
_NUDGE = 1e-4

Real: TypeAlias = Any
Point: TypeAlias = Mapping[sp.Expr, Real]

_SHARED_NAMES = "exp log sign sin cos tan asin acos atan sinh cosh tanh erf erfinv"
_FUNCTIONS: dict[Any, Callable[..., Real]] = {
    sp.Add: lambda *terms: mp.fsum(terms),
    sp.Mul: lambda *factors: mp.fprod(factors),
    sp.Pow: mp.power,
    sp.Abs: abs,
    sp.Min: min,
    sp.Max: max,
    **{getattr(sp, name): getattr(mp, name) for name in _SHARED_NAMES.split()},
}
_CONSTANTS = {sp.pi: mp.pi, sp.E: mp.e, sp.oo: mp.inf, -sp.oo: -mp.inf, sp.I: mp.j}
# How a float may have come about: each pair takes it to what would then be a simple fraction, and back.
_ORIGINS: tuple[tuple[Callable[[float], float], Callable[[sp.Expr], sp.Expr]], ...] = (
    (lambda x: x / math.pi, lambda ratio: ratio * sp.pi),
    (lambda x: x / math.e, lambda ratio: ratio * sp.E),
    (lambda x: x * math.log(2), lambda ratio: ratio / sp.log(2)),
    (lambda x: x * x, sp.sqrt),
    (lambda x: math.exp(min(x, 50)), sp.log),
    (lambda x: math.exp(min(2 * x, 50)), lambda ratio: sp.log(ratio) / 2),
)


class NoFormulaError(Exception):
    """The derivation cannot go on. The message says why, and is fit to show."""


def value(expr: sp.Expr, at: Point) -> Real:
    """The expression to 50 digits, or NaN where it is not a real number.

    >>> float(value(sp.sqrt(ETA), {ETA: 0.25}))
    0.5
    """
    try:
        found = _value(expr, at)
    except (ZeroDivisionError, ValueError, TypeError, OverflowError):
        return mp.nan
    return found.real if abs(found.imag) <= _SAME * abs(found.real) or not found.imag else mp.nan


def _value(expr: sp.Expr, at: Point) -> Real:
    if expr.is_Rational:
        return mp.mpf(expr.p) / expr.q
    if expr.is_Symbol:
        return mp.mpf(at[expr])
    if expr.is_Atom:
        return +_CONSTANTS.get(expr, mp.nan)
    if isinstance(expr, sp.Piecewise):
        return next((_value(part, at) for part, test in expr.args if _holds(test, at)), mp.nan)
    if expr.func not in _FUNCTIONS:
        return mp.nan
    args = [_value(arg, at) for arg in expr.args]
    if expr.func is sp.exp and abs(args[0]) > 1e15:  # A tower of exponentials would take all memory.
        raise OverflowError
    return _FUNCTIONS[expr.func](*args)


def _holds(test: sp.Basic, at: Point) -> bool:
    if test is sp.true:
        return True
    side = compared(_value(test.lhs, at), _value(test.rhs, at))
    return bool({"<": side < 0, "<=": side <= 0, "==": side == 0, ">=": side >= 0, ">": side > 0}[test.rel_op])


def compared(first: Real, second: Real) -> int:
    """−1, 0 or 1, as the first is smaller, the same but for rounding, or larger."""
    if first == second or (mp.isfinite(first - second) and abs(first - second) <= _SAME * abs(first) + _SAME**1.3):
        return 0
    return -1 if first < second else 1


def nudged(at: Point) -> Point:
    """A point nearby, at which nothing vanishes or agrees by chance."""
    steps = (_NUDGE * mp.sqrt(place + 2) for place in range(len(at)))
    return {
        symbol: number + (abs(number) or 1) * step for (symbol, number), step in zip(at.items(), steps, strict=True)
    }


def vanishes(expr: sp.Expr, at: Point) -> bool:
    """Whether it is 0 for all values of its symbols around `at`, unlike p − 2 at p = 2."""
    return compared(value(expr, nudged(at)), 0) == 0


def inside(low: Real, high: Real, count: int) -> list[Real]:
    """Points strictly between two ends, one of which may be infinite. None is at a round share of the way."""
    shares = [(index + mp.mpf(0.5314)) / count for index in range(count)]
    if mp.isinf(low) or mp.isinf(high):
        end, direction = (low, 1) if mp.isinf(high) else (high, -1)
        return sorted(end + direction * (1 + abs(end)) * (share / (1 - share)) ** 2 for share in shares)
    return [low + (high - low) * share for share in shares]


def exact_number(number: float) -> sp.Expr:
    """The number that a float stands for.

    >>> exact_number(0.1), exact_number(2 * (1 - 1 / 3)), exact_number(math.log(3))
    (1/10, 4/3, log(3))
    """
    if not math.isfinite(number):
        return sp.sympify(number, strict=True)
    if number < 0:
        return -exact_number(-number)
    if len(f"{number:.15g}".strip("0.").partition("e")[0]) <= 12:
        return sp.Rational(*Fraction(f"{number:.15g}").as_integer_ratio())
    if ratio := _simple_fraction(number, 10**5):
        return ratio
    for to_ratio, from_ratio in _ORIGINS:
        if ratio := _simple_fraction(to_ratio(number), 1000):
            return from_ratio(ratio)
    return sp.Rational(*Fraction(repr(number)).as_integer_ratio())


def _simple_fraction(number: float, most: int) -> sp.Rational | None:
    if not 1 / most <= number <= most:
        return None
    ratio = Fraction(number).limit_denominator(most)
    return sp.Rational(*ratio.as_integer_ratio()) if math.isclose(ratio, number, rel_tol=1e-14) else None
