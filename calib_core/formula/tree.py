"""The tree that a typed formula becomes. It is data: nothing in it can be executed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Number:
    """`before_rounding` is set where a weight has been shortened for display."""

    value: float
    before_rounding: float | None = field(default=None, compare=False, repr=False)

    @property
    def unrounded(self) -> float:
        return self.value if self.before_rounding is None else self.before_rounding


@dataclass(frozen=True)
class Variable:
    """The margin a = y·t, the label y (−1 or +1) or the score t."""

    name: Literal["a", "y", "t"]


@dataclass(frozen=True)
class Parameter:
    name: str


@dataclass(frozen=True)
class Call:
    """`op` names one of `operations.OPERATIONS`."""

    op: str
    args: tuple[Node, ...]


Node = Number | Variable | Parameter | Call

MARGIN, LABEL, SCORE = Variable("a"), Variable("y"), Variable("t")

COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")


def call(op: str, *args: Node) -> Call:
    return Call(op, args)


def is_condition(node: Node) -> bool:
    return isinstance(node, Call) and node.op in (*COMPARISONS, "and", "or", "not")


def walk(node: Node) -> Iterator[Node]:
    """Every node of the tree, parents first."""
    yield node
    if isinstance(node, Call):
        for arg in node.args:
            yield from walk(arg)


def substitute(node: Node, leaf: Callable[[Node], Node]) -> Node:
    """The tree with each leaf replaced by `leaf(it)`."""
    if isinstance(node, Call):
        return Call(node.op, tuple(substitute(arg, leaf) for arg in node.args))
    return leaf(node)


def with_label(node: Node, label: float, score: Node = SCORE) -> Node:
    """The tree with `label` put in for y, `score` for t, and their product for a."""
    leaves: dict[Node, Node] = {LABEL: Number(label), MARGIN: score if label > 0 else call("neg", score), SCORE: score}
    return substitute(node, lambda leaf: leaves.get(leaf, leaf))


def with_values(node: Node, params: Mapping[str, float]) -> Node:
    """The tree with a number in place of each parameter."""
    return substitute(node, lambda leaf: Number(params[leaf.name]) if isinstance(leaf, Parameter) else leaf)


def with_variable_named(node: Node, name: str) -> Node:
    """A tree in one variable, made to print that variable as `name`."""
    return substitute(node, lambda leaf: Parameter(name) if isinstance(leaf, Variable) else leaf)


def variables_in(node: Node) -> set[Node]:
    return {part for part in walk(node) if isinstance(part, Variable)}


def parameter_names(node: Node) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.name for part in walk(node) if isinstance(part, Parameter)))
