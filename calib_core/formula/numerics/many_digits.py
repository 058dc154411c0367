"""A formula's value at one point to over 300 digits, straight from its tree: nothing is folded or rearranged first.

It shares no arithmetic with the engine, so it can confirm what the engine claims, and supply what floats have lost.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

from calib_core._util.threads import pause_point
from calib_core.formula.numerics.precise import as_typed
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import COMPARISONS, LABEL, MARGIN, SCORE, Call, Node, Number, Parameter

Real = Any  # One of mpmath's numbers.

_BITS = 1100
# A sum that loses the first so many bits of its terms is doubted, and one that loses the second is 0.
_DOUBTED, _CANCELLED = 64, 1060
# Beyond this size of an argument, mpmath takes too long over a function.
_LARGEST_ARGUMENT = 1e100


@cache
def numbers() -> Any:
    """The mpmath context of all these numbers. It is made on first use, since few pages need it."""
    import mpmath

    context = mpmath.MPContext()
    context.prec = _BITS
    return context


@lru_cache(maxsize=1024)
def real(value: float) -> Real:
    """A float as it was meant: 0.1 is a tenth, and `math.pi` is π."""
    mp = numbers()
    if value in (math.pi, math.e):
        return +(mp.pi if value == math.pi else mp.e)
    meant = as_typed(value) if math.isfinite(value) else None
    return mp.mpf(value) if meant is None else mp.mpf(meant.numerator) / meant.denominator


class FineValue(NamedTuple):
    """`value` is NaN where there is none. `error` is 0 unless terms cancelled, which may have taken all its digits."""

    value: Real
    error: Real


def loss_value(tree: Node, params: Mapping[str, float], label: int, t: Real) -> FineValue:
    """L(label, t) for a loss's tree.

    >>> from calib_core.formula.parse import parse_formula
    >>> float(loss_value(parse_formula("1e40 + max(0, k - a)"), {"k": 1}, 1, real(0.25)).value - 10**40)
    0.75
    """
    pause_point()
    leaves: dict[Node, Real] = {LABEL: numbers().mpf(label), SCORE: t, MARGIN: label * t}
    leaves |= {Parameter(name): real(value) for name, value in params.items()}
    value = (first := _Evaluation()).of(tree, leaves)
    return FineValue(value, abs(_Evaluation(is_perturbed=True).of(tree, leaves) - value) if first.has_cancelled else 0)


@dataclass
class _Evaluation:
    """If it `is_perturbed`, each sum that cancels is moved by as much as rounding could have moved it."""

    is_perturbed: bool = False
    has_cancelled: bool = False
    known: dict[tuple[str, Real], Real] = field(default_factory=dict)

    def of(self, node: Node, leaves: Mapping[Node, Real]) -> Real:
        if not isinstance(node, Call):
            return real(node.unrounded) if isinstance(node, Number) else leaves[node]
        first = self.of(node.args[0], leaves)
        if node.op == "where":  # The branch not taken may well be undefined here.
            return self.of(node.args[1 if first else 2], leaves) if first == first else first
        try:
            if node.args[1:]:
                found = self.joined(node.op, first, self.of(node.args[1], leaves))
            else:
                found = self.applied(node.op, first)
        except (ValueError, ZeroDivisionError, OverflowError):
            return numbers().nan
        return found if isinstance(found, numbers().mpf) else numbers().nan

    def total(self, u: Real, v: Real) -> Real:
        mp, total = numbers(), u + v
        if not (u and mp.isfinite(total)) or (lost := mp.mag(u) - mp.mag(total)) < _DOUBTED:
            return total
        self.has_cancelled = True
        return (total if lost < _CANCELLED else mp.zero) + (mp.ldexp(abs(u), -_CANCELLED) if self.is_perturbed else 0)

    def joined(self, op: str, u: Real, v: Real) -> Real:
        mp = numbers()
        match op:
            case "add" | "sub":
                return self.total(u, v if op == "add" else -v)
            case "mul":  # A factor of 0 switches its term off, even one that is undefined.
                return u * v if u and v else mp.zero
            case "div":
                return u / v if v else u * mp.inf
            case "pow" if abs(v) <= 64 and mp.isint(2 * v) and (u or v >= 0):
                return u**v
            case "pow":
                size = self.applied("exp", v * self.applied("log", abs(u)))
                return size if u >= 0 else size * mp.cospi(v) if mp.isint(v) else mp.nan
            case "and" | "or":
                return mp.mpf(float(OPERATIONS[op].values(float(mp.sign(u)), float(mp.sign(v)))))
        order = 0.0 if u == v else float(mp.sign(_Evaluation().total(u, -v)))
        if op in COMPARISONS:
            return mp.mpf(float(OPERATIONS[op].values(order, 0.0)))
        return mp.nan if math.isnan(order) else u if (order > 0) == (op == "max") else v

    def applied(self, op: str, u: Real) -> Real:
        mp, operation = numbers(), OPERATIONS[op]
        if op in ("neg", "abs") or u != u:
            return -u if op == "neg" else abs(u)
        if op in ("floor", "ceil"):
            return getattr(mp, op)(u) if _Evaluation().total(u, -mp.nint(u)) else mp.nint(u)
        if op == "sign" or not hasattr(mp, op):
            spelled_out = operation.definition or operation.for_series
            assert spelled_out is not None
            return self.of(spelled_out.node, {Parameter("x"): u})
        if abs(u) > _LARGEST_ARGUMENT and op not in ("log", "sqrt"):
            u = mp.sign(u) * mp.inf
        if (op, u) not in self.known:
            self.known[op, u] = getattr(mp, op)(u)
        return self.known[op, u]
