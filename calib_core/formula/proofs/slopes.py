"""One-sided derivatives of a formula in t, by carrying the leading term of its change on each side."""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from typing import NamedTuple, cast

from calib_core.formula.operations import OPERATIONS
from calib_core.formula.proofs.intervals import (
    MAX_BITS,
    ONE,
    ULP,
    ZERO,
    End,
    Interval,
    bits,
    can_enclose,
    image,
    point,
    power,
    to_float,
)
from calib_core.formula.proofs.steps import Instruction, to_steps
from calib_core.formula.tree import Call, Node, Number

_JOINT_TOLERANCE = 4 * ULP  # Typed constants such as 0.8 are rounded, so pieces rarely meet exactly.
_JOINT_WIDTH = 64 * ULP  # Enclosures wider than this say too little to be compared.
_SLOPE_WIDTH = Fraction(1, 10**10)  # A slope known less well than this, relatively, is not reported.
_ROUNDED = Interval(1 - ULP, 1 + ULP)


class _Germ(NamedTuple):
    """limit + rate·h^order + o(h^order) at a distance h → 0⁺. An infinite order means constant."""

    limit: Interval
    rate: Interval = ZERO
    order: End = math.inf

    def rate_at(self, order: End) -> Interval:
        return self.rate if self.order == order else ZERO


def _neg(u: _Germ) -> _Germ:
    return _Germ(-u.limit, -u.rate, u.order)


def _add(u: _Germ, v: _Germ) -> _Germ:
    order = min(u.order, v.order)
    return _Germ(u.limit + v.limit, u.rate_at(order) + v.rate_at(order), order)


def _mul(u: _Germ, v: _Germ) -> _Germ:
    product = _Germ(u.limit * v.limit)
    for held, moving in ((u, v), (v, u)):
        if held.limit != ZERO and moving.order != math.inf:
            product = _add(product, _Germ(ZERO, held.limit * moving.rate, moving.order))
    if math.inf in (u.order, v.order):
        return product
    return _add(product, _Germ(ZERO, u.rate * v.rate, u.order + v.order))


def _sign(u: _Germ) -> int | None:
    """The sign for all small h, if that is known."""
    if u.limit != ZERO:
        return u.limit.sign or None
    return 0 if u.order == math.inf else u.rate.sign or None


def _max(u: _Germ, v: _Germ) -> _Germ:
    lead = _sign(_add(u, _neg(v)))
    if lead is not None:
        return u if lead >= 0 else v
    order = min(u.order, v.order)
    return _Germ(u.limit.maximum(v.limit), u.rate_at(order).hull(v.rate_at(order)), order)


def _pow(u: _Germ, p: Fraction) -> _Germ | None:
    if p.denominator != 1 and _sign(u) not in (0, 1):
        return None
    if p < 0 and not u.limit.sign:
        return None
    if u.limit != ZERO:
        return _Germ(power(u.limit, p), point(p) * power(u.limit, p - 1) * u.rate, u.order)
    if isinstance(u.order, float):
        return u
    return _Germ(ZERO, power(u.rate, p), u.order * p)


def _floor(u: _Germ) -> _Germ | None:
    if isinstance(u.limit.hi, float):
        return None
    whole = point(math.floor(u.limit.hi))
    above = _sign(_add(u, _Germ(-whole)))
    return None if above is None else _Germ(whole if above >= 0 else whole - ONE)


def _enclosed(formula: Node, x: Interval) -> Interval:
    """The values over x of an operation's slope, as its record gives it."""
    match formula:
        case Number(value):
            return point(value) if value.is_integer() else point(value) * _ROUNDED
        case Call("pow", (base, Number(exponent))):
            return power(_enclosed(base, x), Fraction(exponent))
        case Call("sqrt", (square,)):
            return power(_enclosed(square, x), Fraction(1, 2))
        case Call("div", (top, bottom)):
            return _enclosed(top, x) * power(_enclosed(bottom, x), Fraction(-1))
        case Call("add" | "sub" | "mul" | "neg" as op, args):
            return cast(Interval, getattr(operator, op)(*(_enclosed(arg, x) for arg in args)))
        case Call(op, (arg,)):
            return image(op, _enclosed(arg, x))
    return x


def _apply(step: Instruction, args: list[_Germ]) -> _Germ | None:
    u, v = args[0], args[-1]
    match step.op:
        case "neg":
            return _neg(u)
        case "add":
            return _add(u, v)
        case "mul":
            return _mul(u, v)
        case "pow":
            return _pow(u, step.constant)
        case "max":
            return _max(u, v)
        case "abs":
            return _max(u, _neg(u))
        case "floor":
            return _floor(u)
        case "positive":
            sign = _sign(u)
            return None if sign is None else _Germ(ONE if sign > 0 else ZERO)
        case "log" if u.limit.sign <= 0:
            return None
    if (slope := OPERATIONS[step.op].slope) is None or not can_enclose(step.op):
        return None
    rate = ZERO if u.rate == ZERO else _enclosed(slope.node, u.limit) * u.rate
    return _Germ(image(step.op, u.limit), rate, u.order)


def _germs(steps: list[Instruction], t: _Germ) -> list[_Germ | None]:
    """The germ of every step, or None where it is undefined or unknown."""
    germs: list[_Germ | None] = []
    for step in steps:
        args = [germs[position] for position in step.args]
        known = [arg for arg in args if arg is not None]
        if step.op == "t":
            germ: _Germ | None = t
        elif step.op == "number":
            germ = _Germ(point(step.constant))
        elif step.op == "where" and args[0] is not None:
            germ = args[1] if args[0].limit == ONE else args[2]
        else:
            germ = _apply(step, known) if args and len(known) == len(args) else None
        unwieldy = germ is not None and isinstance(germ.order, Fraction) and bits(germ.order) > MAX_BITS
        germs.append(None if unwieldy else germ)
    return germs


def _slope(u: _Germ, direction: int) -> Interval | None:
    rate = u.rate if direction > 0 else -u.rate
    if u.order >= 1:
        return rate if u.order == 1 else ZERO
    return Interval(rate.sign * math.inf, rate.sign * math.inf) if rate.sign else None


def agree(x: Interval, y: Interval, scale: Interval = ZERO) -> bool:
    """Whether two numbers differ by at most a few ulps of themselves or of `scale`."""
    gap = x - y
    size = max(abs(x).lo, abs(y).lo, abs(scale).lo)
    if isinstance(gap.lo, float) or isinstance(gap.hi, float) or isinstance(size, float):
        return False
    return abs(gap.lo + gap.hi) / 2 <= _JOINT_TOLERANCE * size and gap.hi - gap.lo <= _JOINT_WIDTH * size


def enclose_slopes(steps: list[Instruction], t: Fraction) -> tuple[Interval | None, Interval | None]:
    """Intervals around the left and right slopes; None on a side that jumps or cannot be decided."""
    here = _germs(steps, _Germ(point(t)))
    value = here[-1]
    if value is None:
        return None, None
    sides = {way: _germs(steps, _Germ(point(t), point(way), Fraction(1))) for way in (-1, 1)}
    slopes = {way: _slope(germs[-1], way) if germs[-1] else None for way, germs in sides.items()}
    switches = [position for position, step in enumerate(steps) if step.op in ("positive", "floor")]
    # Misplacing a joint by an ulp opens a gap of an ulp of slope·t, even where the value is 0.
    finite = [abs(slope) for slope in slopes.values() if slope and isinstance(slope.lo, Fraction)]
    scale = max(finite, key=lambda slope: slope.lo, default=ZERO) * point(t)
    for way, germs in sides.items():
        switched = any(germs[position] != here[position] for position in switches)
        if switched and germs[-1] and not agree(germs[-1].limit, value.limit, scale):
            slopes[way] = None
    return slopes[-1], slopes[1]


def _as_float(slope: Interval | None) -> float:
    if slope is None:
        return math.nan
    if isinstance(slope.lo, float) or isinstance(slope.hi, float):
        return float(slope.lo) if slope.lo == slope.hi else math.nan
    if slope.hi - slope.lo > _SLOPE_WIDTH * abs(slope).lo:
        return math.nan
    middle = to_float((slope.lo + slope.hi) / 2)
    # Underflow would pass for a flat spot, and overflow for a vertical tangent.
    return middle if slope == ZERO or 0 < abs(middle) < math.inf else math.nan


def slopes_at(node: Node, t: float = 0.0) -> tuple[float, float]:
    """The (left, right) derivatives at t of a formula in t alone.

    A side is ±inf at a vertical tangent, and NaN where the function jumps or the slope is not established.
    """
    if not math.isfinite(t):
        return math.nan, math.nan
    left, right = enclose_slopes(to_steps(node), Fraction(float(t)))
    slopes = _as_float(left), _as_float(right)
    # Slopes that may differ must not come out equal, or the faintest kink would pass for smooth.
    return (math.nextafter(slopes[0], 0), slopes[1]) if left != right and slopes[0] == slopes[1] else slopes
