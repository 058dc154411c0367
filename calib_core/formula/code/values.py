"""What a name in code can hold. An array is a `Term`: the value of one example stands for the whole batch."""

from __future__ import annotations

import ast
import math
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from calib_core._util.errors import InputError
from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.terms import Term, term
from calib_core.formula.tree import Call, Node, Number, Parameter, is_condition, walk

# One of this module's classes, a term, None, a bool, a text, a tuple or a dict.
Held: TypeAlias = Any
Scope: TypeAlias = ChainMap[str, Held]

# Until the roles are known every name is a parameter. These prefixes mark a default, and an attribute with no value.
DEFAULT, ATTRIBUTE = "=", "."
BATCH_SIZE = Parameter("#")
MATHEMATICAL = {"e": math.e, "pi": math.pi, "inf": math.inf, "Inf": math.inf, "infty": math.inf}


class UnreadableError(InputError):
    """Held in place of a value that cannot be read, and raised only if the loss needs that value."""


class ManyClassesError(UnreadableError):
    def __init__(self, doing: str, position: int | None = None) -> None:
        advice = "Give the binary loss, with one score or probability for each example."
        super().__init__(f"{doing}, as for more than two classes. {advice}", position=position)


class CouplingError(UnreadableError):
    def __init__(self, doing: str, position: int | None = None) -> None:
        super().__init__(
            f"{doing}, so the loss couples the examples of a batch. Calibration is about the loss of one example.",
            position=position,
        )


@dataclass(frozen=True)
class Scalar(Term):
    """A number of Python's own, which no operation changes in place."""

    value: float


@dataclass(frozen=True)
class Unbound(Term):
    """A name that the code gives no value: an input, a parameter, or else a module or a function."""

    name: str


@dataclass(frozen=True)
class Shape:
    """An array's shape, of which nothing is known."""


@dataclass(frozen=True)
class Dotted:
    """A name in a library, such as ("torch", "nn", "BCELoss")."""

    path: tuple[str, ...]
    is_imported: bool = False


@dataclass(frozen=True, eq=False)
class Definition:
    node: ast.FunctionDef | ast.Lambda
    scope: Scope


@dataclass(frozen=True, eq=False)
class Partial:
    """A function with some arguments given: a bound method, or a layer such as nn.Softplus(beta=2)."""

    function: Held
    before: tuple[Held, ...] = ()
    after: tuple[Held, ...] = ()
    keywords: dict[str, Held] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Class:
    name: str
    bases: tuple[Held, ...]
    attributes: dict[str, Held]

    def lineage(self) -> Iterator[Held]:
        yield self
        for base in self.bases:
            yield from base.lineage() if isinstance(base, Class) else [base]


@dataclass(frozen=True, eq=False)
class Instance:
    """With `above`, it is what super() gives inside that class."""

    kind: Class
    attributes: dict[str, Held]
    above: Class | None = None


def unbound(name: str, prefix: str = "") -> Unbound:
    return Unbound(Parameter(prefix + name), name)


def scalar(value: float) -> Scalar:
    if abs(value) > 1e308 and isinstance(value, int):
        raise UnreadableError("This number is out of range: sizes from 1e-308 to 1e308 can be used.")
    return Scalar(Number(float(value)), value)


def needed(value: Held) -> Held:
    if isinstance(value, UnreadableError):
        raise value
    return value


def number(value: Held) -> Term:
    match needed(value):
        case Term():
            return Term(value.node)
        case bool():
            return Term(Number(float(value)))
        case (only,):
            return number(only)
        case (_, _, *_):
            raise ManyClassesError("This takes a list of values for one value")
        case Dotted(path):
            raise UnreadableError(f"Attribute access ({'.'.join(path)}) gives no number here.")
        case None:
            raise UnreadableError("A number is needed here, and not None. Is a return missing?")
    raise UnreadableError("A number is needed here, and not this value.")


def truth(value: Held) -> bool | Term:
    """As Python takes it. It is a condition where that depends on a name."""
    if not isinstance(needed(value), Term):
        if isinstance(value, Shape | Dotted):
            raise UnreadableError("The loss depends on a test that cannot be decided from the code.")
        return bool(value)
    test: Term = Term(value.node) if is_condition(value.node) else term("ne", value, 0)
    names = names_in(test.node)
    if BATCH_SIZE.name in names:
        raise UnreadableError("The loss depends on the shape of an array here, which the code does not give.")
    return test if names or has_marks(test.node) else specialise(test.node, 1.0, {}) == Number(1.0)


def condition(value: Held) -> Term:
    return term("ne", number(test), 0) if isinstance(test := truth(value), bool) else test


def names_in(node: Node) -> list[str]:
    return list(dict.fromkeys(part.name for part in walk(node) if isinstance(part, Parameter)))


def marked(mark: str, value: Term, position: int) -> Term:
    """A step whose effect depends on which names are the inputs. `batch` takes the marks out again."""
    return Term(Call(f"@{mark}", (value.node, Number(float(position)))))


def position_of(mark: Call) -> int:
    assert isinstance(mark.args[1], Number)
    return int(mark.args[1].value)


def has_marks(node: Node) -> bool:
    return any(isinstance(part, Call) and part.op.startswith("@") for part in walk(node))


def unmarked(node: Node, *marks: str) -> Node:
    """Without these marks, or without any."""
    if not isinstance(node, Call):
        return node
    if node.op in marks or (not marks and node.op.startswith("@")):
        return unmarked(node.args[0], *marks)
    return Call(node.op, tuple(unmarked(arg, *marks) for arg in node.args))
