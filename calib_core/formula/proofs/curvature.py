"""Composition rules: what is known about a function on an open interval of t, given its parts."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from calib_core.formula.operations import OPERATIONS
from calib_core.formula.proofs.intervals import MAX_BITS, ONE, REALS, ZERO, Interval, bits, image, point, power

Quadratic = tuple[Fraction, Fraction, Fraction]  # The coefficients of 1, t and t².
_NIL = Fraction(0)


@dataclass(frozen=True)
class Facts:
    """About a function that is finite and continuous on the interval. False means not established."""

    values: Interval
    sign: int = 0  # ±1 if it has that sign strictly, which `values` cannot say of exp(t).
    convex: bool = False
    concave: bool = False
    rising: bool = False  # Weakly, so a constant both rises and falls.
    falling: bool = False
    log_convex: bool = False  # Of its absolute value, and only with a strict sign.
    log_concave: bool = False
    quadratic: Quadratic | None = None


def settled(u: Facts) -> Facts:
    """The facts together with those that follow from them."""
    if u.quadratic is None and u.values.exact is not None:
        return constant(u.values.exact)
    sign = u.sign or u.values.sign
    if not sign:
        return replace(u, log_convex=False, log_concave=False)
    log_convex = u.log_convex or (u.rising and u.falling)
    return replace(
        u,
        values=u.values.maximum(ZERO) if sign > 0 else -(-u.values).maximum(ZERO),  # Undo outward rounding.
        sign=sign,
        convex=u.convex or (log_convex and sign > 0),
        concave=u.concave or (log_convex and sign < 0),
        log_convex=log_convex,
        log_concave=u.log_concave or (u.concave if sign > 0 else u.convex),
    )


def constant(c: Fraction) -> Facts:
    values = point(c)
    return Facts(values, values.sign, True, True, True, True, c != 0, c != 0, (c, _NIL, _NIL))


def polynomial(q: Quadratic, span: Interval) -> Facts:
    c, b, a = q
    if not a and not b:
        facts = constant(c) if bits(c) <= MAX_BITS else Facts(point(c) * ONE, 0, True, True, True, True)
        return settled(facts)
    if a:
        vertex = -b / (2 * a)
        extreme, offset = c + b * vertex / 2, span - point(vertex)
        values, slopes = point(a) * power(offset, Fraction(2)) + point(extreme), point(a) * offset
        touches_zero = extreme == 0 and span.lo < vertex < span.hi
    else:
        values, slopes, touches_zero = point(b) * span + point(c), point(b), False
    # The interval is open, so an extreme value is attained only at a vertex inside it.
    sign = 0 if touches_zero else 1 if values.lo >= 0 else -1 if values.hi <= 0 else 0
    kept = q if max(map(bits, q)) <= MAX_BITS else None
    return settled(Facts(values, sign, a >= 0, a <= 0, slopes.lo >= 0, slopes.hi <= 0, quadratic=kept))


def negative(u: Facts) -> Facts:
    q = None if u.quadratic is None else (-u.quadratic[0], -u.quadratic[1], -u.quadratic[2])
    return Facts(-u.values, -u.sign, u.concave, u.convex, u.falling, u.rising, u.log_convex, u.log_concave, q)


def total(u: Facts, v: Facts, span: Interval) -> Facts:
    if (p := u.quadratic) and (q := v.quadratic):
        return polynomial((p[0] + q[0], p[1] + q[1], p[2] + q[2]), span)
    if ZERO in (u.values, v.values):
        return v if u.values == ZERO else u
    one_signed = min(u.values.lo, v.values.lo) >= 0 or max(u.values.hi, v.values.hi) <= 0
    return Facts(
        u.values + v.values,
        (u.sign or v.sign) if one_signed else 0,
        u.convex and v.convex,
        u.concave and v.concave,
        u.rising and v.rising,
        u.falling and v.falling,
        log_convex=u.sign == v.sign and u.log_convex and v.log_convex,
    )


def _is_negated(u: Facts) -> bool:
    return u.values.lo < 0 and u.values.hi <= 0


def product(u: Facts, v: Facts, span: Interval) -> Facts:
    if (p := u.quadratic) and (q := v.quadratic) and not (p[2] * q[2] or p[1] * q[2] + p[2] * q[1]):
        square_term = p[0] * q[2] + p[1] * q[1] + p[2] * q[0]
        return polynomial((p[0] * q[0], p[0] * q[1] + p[1] * q[0], square_term), span)
    if _is_negated(u):
        return negative(product(negative(u), v, span))
    if _is_negated(v):
        return negative(product(u, negative(v), span))
    values, sign = u.values * v.values, u.sign * v.sign
    for factor, other in ((u, v), (v, u)):
        if factor.rising and factor.falling and factor.values.lo >= 0:
            return replace(other, values=values, sign=sign, quadratic=None)
    if min(u.values.lo, v.values.lo) < 0:
        return Facts(values, sign)
    # (uv)″ = u″v + 2u′v′ + uv″, and each term must have the right sign.
    rising, falling = u.rising and v.rising, u.falling and v.falling
    opposed = (u.rising and v.falling) or (u.falling and v.rising)
    convex, concave = u.convex and v.convex and (rising or falling), u.concave and v.concave and opposed
    log_convex, log_concave = u.log_convex and v.log_convex, u.log_concave and v.log_concave
    return Facts(values, sign, convex, concave, rising, falling, log_convex, log_concave)


def maximum(u: Facts, v: Facts, lead: Facts) -> Facts:
    """max(u, v), where `lead` is about u − v."""
    if lead.values.lo >= 0 or lead.values.hi <= 0:
        return u if lead.values.lo >= 0 else v
    return Facts(
        u.values.maximum(v.values),
        max(u.sign, v.sign),
        convex=u.convex and v.convex,
        rising=u.rising and v.rising,
        falling=u.falling and v.falling,
        log_convex=u.sign == v.sign == 1 and u.log_convex and v.log_convex,
        log_concave=u.sign == v.sign == -1 and u.log_concave and v.log_concave,
    )


def absolute(u: Facts) -> Facts:
    if u.values.lo >= 0 or u.values.hi <= 0:
        return u if u.values.lo >= 0 else negative(u)
    return Facts(abs(u.values), convex=u.convex and u.concave)


def _through_rising(u: Facts, values: Interval, sign: int, *, convex: bool, concave: bool) -> Facts:
    """f(u) for a rising f that has the given curvature on the values of u."""
    flat = u.rising and u.falling
    return Facts(values, sign, flat or (convex and u.convex), flat or (concave and u.concave), u.rising, u.falling)


def raised(u: Facts, p: Fraction, span: Interval) -> Facts | None:
    """u^p, or None if it may be undefined."""
    q = u.quadratic
    if p == 2 and q and not q[2]:
        return product(u, u, span)
    if (p < 0 and not u.sign) or (p.denominator != 1 and u.values.lo < 0):
        return None
    if u.values.lo < 0:
        if p.numerator % 2 and u.values.hi > 0:
            return Facts(power(u.values, p), rising=u.rising, falling=u.falling)
        size = raised(absolute(u), p, span)
        return negative(size) if size and p.numerator % 2 else size
    values = power(u.values, p)
    if p < 0:  # x^p falls and is convex, so it is a rising convex function of −x.
        facts = _through_rising(negative(u), values, 1, convex=True, concave=False)
        return replace(facts, log_convex=u.log_concave, log_concave=u.log_convex)
    facts = _through_rising(u, values, u.sign, convex=p >= 1, concave=p <= 1)
    # The root of a quadratic that is nowhere negative is a Euclidean norm of an affine function.
    norm = q is not None and q[2] > 0 and q[1] ** 2 <= 4 * q[0] * q[2] and 2 * p >= 1
    return replace(facts, convex=facts.convex or norm, log_convex=u.log_convex, log_concave=u.log_concave)


def applied(name: str, u: Facts) -> Facts | None:
    """A smooth function of u, or None if it may be undefined."""
    match name:
        case "sin" | "cos":
            return Facts(image(name, REALS))
        case "log" if u.sign > 0:
            return Facts(image(name, u.values), 0, u.log_convex, u.log_concave, u.rising, u.falling)
        case "exp":
            facts = _through_rising(u, image(name, u.values), 1, convex=True, concave=False)
            return replace(facts, log_convex=u.convex, log_concave=u.concave)
        case "cosh":
            facts = _through_rising(absolute(u), image(name, u.values), 1, convex=True, concave=False)
            return replace(facts, log_convex=facts.convex)
    if (shape := OPERATIONS[name].monotone) is None:
        return None
    bends = {bend for bend, reached in zip(shape.bends, (u.values.lo < 0, u.values.hi > 0), strict=True) if reached}
    # A falling function of u is a rising one of −u, with the same curvature.
    inner = negative(u) if shape.falls else u
    sign = 1 if shape.range[0] >= 0 else -1 if shape.range[1] <= 0 else inner.sign if shape.at_zero == 0 else 0
    facts = _through_rising(
        inner, image(name, u.values), sign, convex="concave" not in bends, concave="convex" not in bends
    )
    return replace(facts, log_concave=shape.log_concave and inner.concave)


def turning_points(q: Quadratic) -> list[Fraction]:
    """The rational points where a polynomial changes sign or direction."""
    c, b, a = q
    if not a:
        return [-c / b] if b else []
    vertex = -b / (2 * a)
    square = abs(vertex * vertex - c / a)
    reach = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    return [vertex - reach, vertex + reach, vertex] if reach * reach == vertex * vertex - c / a else [vertex]
