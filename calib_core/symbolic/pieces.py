"""A loss's tree → its corners, and the smooth expressions of its two sides between them.

Expressions are built from the tree, never from text: SymPy's parsers execute what they read.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import sympy as sp

from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import Call, Node, Number, Parameter, Variable, substitute, with_label
from calib_core.symbolic.algebra import normal, powers
from calib_core.symbolic.evaluation import NoFormulaError, Point, Real, T, compared, exact_number, inside, mp, value
from calib_core.symbolic.solving import roots_between

MOST_CORNERS, HIGHEST_POWER = 60, 30
# SymPy works out 12^(p/q) with integers of about q digits, and cannot be interrupted while it does.
_FINEST_EXPONENT = 100
_SMOOTH: dict[str, Callable[..., sp.Expr]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg")},
    **{name: getattr(sp, name) for name in ("exp", "log", "sin", "cos", "asin", "acos", "atan", "erf", "erfinv")},
    "div": operator.truediv,
    "softplus": lambda x: sp.log(1 + sp.exp(x)),
    "erfc": lambda x: 1 - sp.erf(x),
    "cosh": lambda x: (sp.exp(x) + sp.exp(-x)) / 2,
    "asinh": lambda x: sp.log(x + sp.sqrt(1 + x**2)),
}
_TESTS: dict[str, Callable[[int, int], Any]] = {op: getattr(operator, op) for op in "lt le gt ge eq ne".split()}  # noqa: SIM905


class Piece(NamedTuple):
    """L(+1, t) and L(−1, t) for t strictly between `low` and `high`, or at one corner if these are equal."""

    low: sp.Expr
    high: sp.Expr
    pos: sp.Expr
    neg: sp.Expr


class PiecewiseForm(NamedTuple):
    """A loss's pieces and corners, from left to right. 0 always counts as a corner.

    `switches` are expressions in the parameters whose signs the shape depends on.
    """

    pieces: list[Piece]
    corners: list[Piece]
    switches: set[sp.Expr]


@dataclass
class _SmoothReading:
    """A tree as the smooth expression that it is at one score. `switches` collects the signs that this rests on."""

    params: Mapping[str, sp.Expr]
    at: Point
    switches: set[sp.Expr] = field(default_factory=set)

    def side(self, tree: Node, label: float) -> sp.Expr:
        return self.read(with_label(tree, label))

    def read(self, node: Node) -> sp.Expr:
        match node:
            case Number():
                return exact_number(node.unrounded)
            case Variable():
                return T
            case Parameter(name):
                return self.params[name]
            case Call("where", (test, then, other)):
                return self.read(then if self.is_true(test) else other)
            case Call("and" | "or" as op, args):
                return sp.Integer((all if op == "and" else any)(map(self.is_true, args)))
            case Call("mul", (left, right)):  # An indicator of 0 switches its factor off, even an infinite one.
                first = self.read(left)
                return first if first == 0 or (first := first * self.read(right)) is not sp.nan else sp.S.Zero
        operation = OPERATIONS[node.op]
        if node.op not in _SMOOTH and (formula := operation.definition or operation.for_series):
            return self.read(substitute(formula.node, lambda leaf: node.args[0] if leaf == Parameter("x") else leaf))
        return self.applied(node.op, *map(self.read, node.args))

    def applied(self, op: str, *args: sp.Expr) -> sp.Expr:
        if op in _SMOOTH:
            return _SMOOTH[op](*args)
        if op in _TESTS:
            return sp.Integer(_TESTS[op](self.order(*args), 0))
        if op in ("max", "min"):
            return args[0] if (self.order(*args) > 0) == (op == "max") else args[1]
        if op == "abs":
            return -args[0] if self.order(args[0], sp.S.Zero) < 0 else args[0]
        if op == "floor":
            nearest = sp.Integer(int(mp.nint(value(args[0], self.at))))
            whole = nearest - int(self.order(args[0], nearest) < 0)
            self.switches |= {args[0] - whole, args[0] - whole - 1}
            return whole
        if op == "pow":
            return self.power(*args)
        raise NoFormulaError(f"Formulas cannot be derived through {op}.")

    def power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        if exponent.is_Rational and (abs(exponent) > HIGHEST_POWER or exponent.q > _FINEST_EXPONENT):
            raise NoFormulaError(
                f"An exponent must be at most {HIGHEST_POWER}, with two decimals or fewer. Make it a parameter instead."
            )
        if exponent.is_Integer or not base.has(T):
            return _without_powers_of_zero(base**exponent, self.at)
        # The root of a square has a corner where the square is 0.
        vanishing = {part for part in powers(base, self.at) if part.is_polynomial(T) and part.has(T)}
        self.switches |= vanishing
        return normal(base**exponent, self.at) if vanishing and value(base, self.at) != 0 else base**exponent

    def is_true(self, test: Node) -> bool:
        return self.order(self.read(test), sp.S.Zero) != 0

    def order(self, left: sp.Expr, right: sp.Expr) -> int:
        self.switches.add(left - right)
        return compared(value(left, self.at), value(right, self.at))


def shape_of(tree: Node, params: Mapping[str, sp.Expr], at: Point) -> PiecewiseForm:
    """`params` gives each parameter as a number or a symbol, and `at` the values of those symbols."""
    pieces: list[Piece] = []
    switches: set[sp.Expr] = set()
    waiting = [(sp.S.Zero, sp.oo), (-sp.oo, sp.S.Zero)]
    while waiting:
        if len(waiting) + len(pieces) > MOST_CORNERS:
            raise NoFormulaError(f"The loss has more than {MOST_CORNERS} corners.")
        low, high = waiting.pop()
        ends = value(low, at), value(high, at)
        reading = _SmoothReading(params, {**at, T: inside(*ends, 1)[0]})
        piece = Piece(low, high, reading.side(tree, 1), reading.side(tree, -1))
        switches |= {switch for switch in reading.switches if not switch.has(T)}
        moving = sorted((switch for switch in reading.switches if switch.has(T)), key=sp.default_sort_key)
        if (corner := next(_zeros(moving, ends, reading.at), None)) is None:
            pieces.append(piece)
        elif corner.has(sp.log) and any(each.q > _FINEST_EXPONENT for each in sp.Tuple(*piece).atoms(sp.Rational)):
            raise NoFormulaError("The loss has a corner whose place has no short closed form.")
        else:
            waiting += [(corner, high), (low, corner)]
    switches |= {piece.high - piece.low for piece in pieces[1:-1]}
    corners = [_corner(tree, params, at, left, right) for left, right in pairwise(pieces)]
    return PiecewiseForm(pieces, corners, switches)


def _zeros(switches: list[sp.Expr], ends: tuple[Real, Real], at: Point) -> Any:
    for switch in switches:
        yield from (normal(root, at) for root in roots_between(switch, T, *ends, at))
    # A switch that changes sign at a place with no formula would otherwise be missed.
    for switch in switches:
        values = [value(switch, {**at, T: t}) for t in inside(*ends, 12)]
        if any(compared(each, 0) < 0 for each in values) and any(each > 0 and compared(each, 0) for each in values):
            raise NoFormulaError("The loss has a corner whose place has no closed form.")


def _corner(tree: Node, params: Mapping[str, sp.Expr], at: Point, left: Piece, right: Piece) -> Piece:
    reading = _SmoothReading(params, {**at, T: value(left.high, at)})
    pos, neg = (reading.side(tree, label).xreplace({T: left.high}) for label in (1, -1))
    return Piece(left.high, right.low, _without_powers_of_zero(pos, at), _without_powers_of_zero(neg, at))


def _without_powers_of_zero(expr: sp.Expr, at: Point) -> sp.Expr:
    """SymPy keeps 0^p, since it does not know the sign of p."""
    vanishing = [each for each in expr.atoms(sp.Pow) if each.base == 0 and value(each.exp, at) > 0]
    return expr.xreplace(dict.fromkeys(vanishing, sp.S.Zero))
