"""Trees written with Python's operators, so that one operation can be defined by others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from calib_core.formula.tree import Call, Node, Number, Parameter


def _operator(op: str, reflected: bool = False) -> Callable[[Term, Term | float], Term]:
    return lambda self, other: term(op, other, self) if reflected else term(op, self, other)


@dataclass(frozen=True)
class Term:
    """A tree that can be added, multiplied and compared: `(1 - X).node` is the tree of 1 − x."""

    node: Node

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", reflected=True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", reflected=True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", reflected=True)
    __pow__, __lt__, __gt__ = _operator("pow"), _operator("lt"), _operator("gt")

    def __neg__(self) -> Term:
        return term("neg", self)

    def __abs__(self) -> Term:
        return term("abs", self)


def term(op: str, *args: Term | float) -> Term:
    """The operation `op` applied to terms or numbers, as in `term("exp", -X)`."""
    return Term(Call(op, tuple(arg.node if isinstance(arg, Term) else Number(float(arg)) for arg in args)))


# The argument of the function being defined.
X = Term(Parameter("x"))
