"""A formula in t as a flat list of a few kinds of step, so that each analysis needs only a few rules.

A constant subtree stands for its value in double precision, whether or not it was folded before.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from calib_core.formula.numerics.evaluate import leaves_the_floats
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import COMPARISONS, SCORE, Call, Node, Number

MAX_NODES = 4000


class Instruction(NamedTuple):
    """One operation on the results of earlier steps.

    `op` is t, number, undefined, neg, add, mul, pow, abs, max, positive (1 where its argument is above 0,
    else 0), where (on a condition that is 1 or 0), floor, or a smooth function of one argument.
    """

    op: str
    args: tuple[int, ...] = ()
    constant: Fraction = Fraction(0)  # The value of a number, or the exponent of a power.


def _fold(op: str, values: list[float]) -> float:
    # A factor that underflowed to 0 would hide the shape of whatever it multiplies.
    if leaves_the_floats(Call(op, tuple(map(Number, values))), np.empty(0)):
        return math.nan
    with np.errstate(all="ignore"):
        result = float(OPERATIONS[op].values(*np.array(values)))
    return math.nan if result == 0 and OPERATIONS[op].monotone and values[0] != 0 else result


# What a subtree has become: a constant (float) or the position of a step (int).
_Operand = float | int


class _Builder:
    def __init__(self) -> None:
        self.steps: list[Instruction] = []
        self._positions: dict[Instruction, int] = {}

    def _place(self, step: Instruction) -> int:
        """Equal steps share a position, which is how u*u is seen to be a square."""
        position = self._positions.setdefault(step, len(self.steps))
        if position == len(self.steps):
            self.steps.append(step)
        return position

    def position(self, u: _Operand) -> int:
        if isinstance(u, int):
            return u
        return self._place(Instruction("number", (), Fraction(u)) if math.isfinite(u) else Instruction("undefined"))

    def emit(self, op: str, *args: _Operand) -> int:
        return self._place(Instruction(op, tuple(map(self.position, args))))

    def _inside(self, op: str, u: _Operand) -> int | None:
        """v, if u is op(v)."""
        return self.steps[u].args[0] if isinstance(u, int) and self.steps[u].op == op else None

    def _beside_one(self, u: _Operand, v: _Operand, op: str) -> int | None:
        """w, if u + v is 1 + op(w)."""
        for one, other in ((u, v), (v, u)):
            if self.steps[self.position(one)] == Instruction("number", (), Fraction(1)):
                return self._inside(op, other)
        return None

    def _softplus_argument(self, u: _Operand) -> int | None:
        """w, if u is 1 + exp(w)."""
        step = self.steps[self.position(u)]
        return self._beside_one(step.args[0], step.args[1], "exp") if step.op == "add" else None

    def _neg(self, u: _Operand) -> _Operand:
        if isinstance(u, float):
            return -u
        inner = self._inside("neg", u)
        return self.emit("neg", u) if inner is None else inner

    def _add(self, u: _Operand, v: _Operand) -> int:
        subtracted = self._beside_one(u, v, "neg")
        if subtracted is not None and (w := self._inside("sigmoid", subtracted)) is not None:
            return self.emit("sigmoid", self._neg(w))
        return self.emit("add", u, v)

    def _sub(self, u: _Operand, v: _Operand) -> int:
        return self._add(u, self._neg(v))

    def _mul(self, u: _Operand, v: _Operand) -> _Operand:
        if self.position(u) == self.position(v):
            return self._pow(u, 2.0)
        for factor, other in ((u, v), (v, u)):
            if isinstance(factor, float) and abs(factor) == 1:
                return self.position(other if factor > 0 else self._neg(other))
        return self.emit("mul", u, v)

    def _pow(self, u: _Operand, p: _Operand) -> _Operand:
        if isinstance(p, int) or not math.isfinite(p):
            return self.emit("exp", self._mul(p, self._log(u)))
        if p == 0:
            return self._add(1.0, self.emit("mul", 0.0, u))  # Still undefined wherever u is.
        if p == -1 and (w := self._softplus_argument(u)) is not None:
            return self.emit("sigmoid", self._neg(w))
        return u if p == 1 else self._place(Instruction("pow", (self.position(u),), Fraction(p)))

    def _log(self, u: _Operand) -> int:
        w = self._softplus_argument(u)
        return self.emit("log", u) if w is None else self.emit("softplus", w)

    def _max(self, u: _Operand, v: _Operand) -> _Operand:
        return v if u == -math.inf else u if v == -math.inf else self.emit("max", u, v)

    def _truth(self, u: _Operand) -> int:
        return self.emit("positive", self.emit("abs", u))

    def _logic(self, op: str, u: _Operand, v: _Operand) -> _Operand:
        match op:
            case "gt":
                return self.emit("positive", self._sub(u, v))
            case "ne":
                return self._truth(self._sub(u, v))
            case "lt" | "ge":
                return self._logic("gt" if op == "lt" else "le", v, u)
            case "le" | "eq":
                return self._sub(1.0, self._logic("gt" if op == "le" else "ne", u, v))
        return self.emit("mul" if op == "and" else "max", self._truth(u), self._truth(v))

    def lower(self, op: str, args: list[_Operand]) -> _Operand:
        u, v = args[0], args[-1]
        if op == "where":
            if isinstance(u, int):
                return self.emit("where", self._truth(u), *args[1:])
            return math.nan if math.isnan(u) else args[1] if u else args[2]
        if all(isinstance(arg, float) for arg in args):
            return _fold(op, args)
        if op in (*COMPARISONS, "and", "or"):
            return self._logic(op, u, v)
        match op:
            case "neg":
                return self._neg(u)
            case "add":
                return self._add(u, v)
            case "sub":
                return self._sub(u, v)
            case "mul":
                return self._mul(u, v)
            case "div":
                return self._mul(u, self._pow(v, -1.0))
            case "pow":
                return self._pow(u, v)
            case "max":
                return self._max(u, v)
            case "min":
                return self._neg(self._max(self._neg(u), self._neg(v)))
            case "log":
                return self._log(u)
        operation = OPERATIONS[op]
        if operation.definition and not operation.slope:
            return self._spelled_out(operation.definition.node, u)
        return self.emit(op, u)

    def _spelled_out(self, node: Node, x: _Operand) -> _Operand:
        if isinstance(node, Call):
            return self.lower(node.op, [self._spelled_out(arg, x) for arg in node.args])
        return node.value if isinstance(node, Number) else x


def to_steps(root: Node) -> list[Instruction]:
    """The steps that compute the formula; the last one is its value. Too large a tree is `undefined`."""
    builder = _Builder()
    lowered: dict[int, _Operand] = {}  # By identity: hashing a tree costs its size, and recurses.
    pending = [root]
    while pending:
        if len(lowered) > MAX_NODES:
            return [Instruction("undefined")]
        node = pending[-1]
        if isinstance(node, Call):
            if waiting := [arg for arg in node.args if id(arg) not in lowered]:
                pending += waiting
                continue
            lowered[id(node)] = builder.lower(node.op, [lowered[id(arg)] for arg in node.args])
        elif isinstance(node, Number):
            lowered[id(node)] = float(node.value)
        else:
            lowered[id(node)] = builder.emit("t" if node == SCORE else "undefined")
        pending.pop()
    last = builder.position(lowered[id(root)])
    return builder.steps[: last + 1]
