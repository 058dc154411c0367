"""A formula beside a point, as a series in the distance h from it, with powers that need not be whole.

Coefficients have over 300 digits and no limit on their size, so a curvature of e^−1000 is seen to be positive.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from calib_core._util.threads import pause_point
from calib_core.formula.numerics.many_digits import Real, numbers, real
from calib_core.formula.numerics.precise import as_typed
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import COMPARISONS, Call, Node, Number, walk

# Terms that cancel to this share are taken to cancel exactly: the working precision, or that of a constant like π.
_CANCELLED, _CANCELLED_WITH_ROUNDED_CONSTANTS = 2.0**-1000, 1e-14
# A function of a larger argument takes mpmath too long.
_LARGEST_ARGUMENT = 1e300


class PowerSeries(NamedTuple):
    """The sum of coefficient·h^power over `terms`, in rising order, for h > 0. Powers from `unknown` on are missing."""

    terms: tuple[tuple[float, Real], ...]
    unknown: float = math.inf

    @property
    def limit(self) -> Real:
        return self.terms[0][1] if self.terms and self.terms[0][0] == 0 else 0

    @property
    def change(self) -> PowerSeries:
        """The series less its limit."""
        return self._replace(terms=self.terms[1:]) if self.limit else self

    @property
    def lowest_power(self) -> float:
        return self.terms[0][0] if self.terms else self.unknown


class _NoSeriesError(Exception):
    """The formula is undefined or unbounded here, has no series, or needs more terms than are kept."""


def expand(tree: Node, t: float, direction: float, length: int) -> PowerSeries | None:
    """The first `length` terms of a formula in t alone at t + direction·h, or None. Direction 0 gives its value.

    For exp(−t) at 0 toward +1, the terms are (0, 1), (1, −1), (2, ½) and so on.
    """
    pause_point()
    constants = [node.value for node in walk(tree) if isinstance(node, Number) and math.isfinite(node.value)]
    rounded = any(as_typed(value) is None for value in constants)
    algebra = _Algebra(length, _CANCELLED_WITH_ROUNDED_CONSTANTS if rounded else _CANCELLED)
    try:
        series = algebra.value(tree, algebra.collected([(0.0, real(t)), (1.0, real(direction))], math.inf))
    except _NoSeriesError:
        return None
    return series if series.lowest_power >= 0 and series.unknown > 0 else None


def combined(parts: Iterable[tuple[Real, PowerSeries]], cancelled: float) -> PowerSeries:
    """The sum of weight·series over `parts`, without terms that cancel to the share `cancelled`."""
    parts = list(parts)
    terms = [(power, weight * coefficient) for weight, series in parts for power, coefficient in series.terms]
    return _Algebra(len(terms), cancelled).collected(terms, min(series.unknown for _, series in parts))


def _constant(value: Real) -> PowerSeries:
    return PowerSeries(((0.0, numbers().mpf(value)),) if value else ())


def _scaled(x: PowerSeries, factor: Real, shift: float = 0.0) -> PowerSeries:
    return PowerSeries(tuple((power + shift, factor * c) for power, c in x.terms), x.unknown + shift)


def _sign(x: PowerSeries) -> int:
    if not x.terms and x.unknown < math.inf:
        raise _NoSeriesError
    return 0 if not x.terms else 1 if x.terms[0][1] > 0 else -1


class _Algebra(NamedTuple):
    length: int
    cancelled: float

    def collected(self, terms: Iterable[tuple[float, Real]], unknown: float) -> PowerSeries:
        groups: dict[float, list[Real]] = {}
        for power, coefficient in terms:
            groups.setdefault(round(power, 10), []).append(coefficient)
        kept: list[tuple[float, Real]] = []
        for power in sorted(groups):
            if power >= unknown - 1e-10:
                break
            total = sum(groups[power])
            if abs(total) > self.cancelled * abs(groups[power][0]):
                if len(kept) == self.length:
                    return PowerSeries(tuple(kept), power)
                kept.append((power, total))
        return PowerSeries(tuple(kept), unknown)

    def add(self, x: PowerSeries, y: PowerSeries) -> PowerSeries:
        return self.collected(x.terms + y.terms, min(x.unknown, y.unknown))

    def multiply(self, x: PowerSeries, y: PowerSeries) -> PowerSeries:
        unknown = min(x.unknown + y.lowest_power, y.unknown + x.lowest_power)
        return self.collected(((p + q, c * d) for p, c in x.terms for q, d in y.terms if p + q < unknown), unknown)

    def composed(self, taylor: list[Real], change: PowerSeries) -> PowerSeries:
        """The sum of taylor[k]·change^k, for a change that vanishes with h."""
        unknown = min(change.unknown, len(taylor) * change.lowest_power)
        terms, power = [(0.0, taylor[0])], _constant(1)
        for coefficient in taylor[1:] if change.terms else ():
            power = self.multiply(power, change)
            terms += _scaled(power, coefficient).terms
            unknown = min(unknown, power.unknown)
        return self.collected(terms, unknown)

    def raised(self, x: PowerSeries, p: Real) -> PowerSeries:
        if p == 0:
            return _constant(1)
        if p in (1, 2, 3, 4):  # As a product, a polynomial stays known to be one.
            return x if p == 1 else self.multiply(x, self.raised(x, p - 1))
        if (sign := _sign(x)) == 0 and p > 0:
            return x
        if sign == 0 or (sign < 0 and p % 1):
            raise _NoSeriesError
        power, first = x.terms[0]
        binomial = [numbers().one]
        for k in range(self.length):
            binomial.append(binomial[-1] * (p - k) / (k + 1))
        rest = self.composed(binomial, _scaled(x._replace(terms=x.terms[1:]), 1 / first, -power))
        return _scaled(rest, first**p, round(power * float(p), 10))

    def taylor(self, op: str, at: Real, count: int) -> list[Real]:
        """A function's first Taylor coefficients: its value, and those of its slope integrated."""
        slope, function = OPERATIONS[op].slope, getattr(numbers(), op, None)
        if function is None or abs(at) > _LARGEST_ARGUMENT or (op in ("erf", "erfc") and abs(at) > 1e100):
            raise _NoSeriesError
        try:
            value = function(at)
        except ValueError:
            raise _NoSeriesError from None
        if not isinstance(value, numbers().mpf) or not numbers().isfinite(value):
            raise _NoSeriesError
        if count == 1:
            return [value]
        if op == "exp":  # Its slope is itself, and it is too common to go that long way.
            return [value / math.factorial(k) for k in range(count)]
        if slope is None:
            raise _NoSeriesError
        shorter = self._replace(length=count - 1)
        slopes = shorter.value(slope.node, PowerSeries((*_constant(at).terms, (1.0, numbers().one))))
        if slopes.unknown < count - 1:
            raise _NoSeriesError
        return [value, *(dict(slopes.terms).get(k, 0) / numbers().mpf(k + 1) for k in range(count - 1))]

    def value(self, node: Node, x: PowerSeries) -> PowerSeries:
        if isinstance(node, Number) and not math.isfinite(node.value):
            raise _NoSeriesError
        if not isinstance(node, Call):
            return _constant(real(node.value)) if isinstance(node, Number) else x
        if node.op == "where":  # The branch not taken may well be undefined here.
            return self.value(node.args[1 if _sign(self.value(node.args[0], x)) else 2], x)
        args = [self.value(arg, x) for arg in node.args]
        return self.applied(node.op, args[0], args[-1])

    def applied(self, op: str, u: PowerSeries, v: PowerSeries) -> PowerSeries:
        match op:
            case "add" | "sub":
                return self.add(u, v if op == "add" else _scaled(v, -1))
            case "mul" | "div":
                return self.multiply(u, v if op == "mul" else self.raised(v, -1))
            case "neg" | "abs":
                return _scaled(u, -1) if op == "neg" or _sign(u) < 0 else u
            case "pow" if v.change == PowerSeries(()):
                return self.raised(u, v.limit)
            case "pow":
                exponent = self.multiply(v, self.applied("log", u, u))
                return self.applied("exp", exponent, exponent)
            case "max" | "min":
                return u if (_sign(self.applied("sub", u, v)) > 0) == (op == "max") else v
            case "and" | "or":
                return _constant(float(OPERATIONS[op].values(_sign(u), _sign(v))))
            case _ if op in COMPARISONS:
                return _constant(float(OPERATIONS[op].values(_sign(self.applied("sub", u, v)), 0)))
        if definition := OPERATIONS[op].definition or OPERATIONS[op].for_series:
            return self.value(definition.node, u)
        if u.lowest_power < 0 or u.unknown <= 0:
            raise _NoSeriesError
        if op == "floor":
            whole = numbers().nint(u.limit)
            return _constant(whole - (_sign(self.add(u, _constant(-whole))) < 0))
        return self.composed(self.taylor(op, u.limit, self.length if u.change.terms else 1), u.change)
