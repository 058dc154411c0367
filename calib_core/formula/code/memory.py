"""All that followed code has stored: how branches join, what a change in place spoils, and how far it may grow."""

from collections.abc import Callable, Collection
from typing import TypeVar

from calib_core._util.errors import InputError
from calib_core.formula.code.batch import REDUCTIONS
from calib_core.formula.code.names import is_a_guard
from calib_core.formula.code.values import (
    DEFAULT,
    Held,
    ManyClassesError,
    Partial,
    Scalar,
    UnreadableError,
    names_in,
    number,
    truth,
)
from calib_core.formula.reading.cases import UNDEFINED
from calib_core.formula.reading.limits import MAX_NODES, MAX_TREE_DEPTH
from calib_core.formula.terms import Term, term
from calib_core.formula.tree import Call, Node, Number, Parameter, substitute

T = TypeVar("T")
MAX_STEPS = 20_000
# A branch that ends in `raise` is a check, so only the other one counts.
RAISED = object()
# A condition, or the reason why the code does not tell whether it holds.
Test = Term | UnreadableError


class Memory:
    """`starts` has the value of each default. Those in `fixed` are to stay constants, and `given` ones may not."""

    def __init__(self, given: Collection[str]) -> None:
        self.given = given
        self.stores: list[dict[str, Held]] = []
        self.starts: dict[str, float] = {}
        self.fixed: set[str] = set()
        self._steps = 0
        self._sizes: dict[int, tuple[int, int, Node]] = {}

    def new_store(self) -> dict[str, Held]:
        self.stores.append({})
        return self.stores[-1]

    def step(self, count: int = 1) -> None:
        self._steps += count
        if self._steps > MAX_STEPS:
            raise InputError(f"This code takes too long to follow: the limit is {MAX_STEPS:,} steps.")

    def as_default(self, name: str, value: Held) -> Held:
        """A plain number becomes a parameter that starts there, unless it is a guard."""
        is_plain = isinstance(value, Scalar) and isinstance(value.node, Number)
        if not is_plain or (is_a_guard(name, value.value) and name not in self.given):
            return value
        key = DEFAULT + name
        while self.starts.setdefault(key, value.value) != value.value:
            key += "_"
        return Scalar(Parameter(key), value.value)

    def checked(self, value: T) -> T:
        """A name that is used twice doubles the formula, so a few lines could make one of any size."""
        if isinstance(value, Term):
            size, depth, _ = self._size(value.node)
            self.step(size // 50)
            if size > 2 * MAX_NODES or depth > 2 * MAX_TREE_DEPTH:
                raise UnreadableError(
                    f"Written out, the formula grows too large here: the limit is {MAX_NODES:,} numbers, names and "
                    f"operations, and {MAX_TREE_DEPTH} in a chain."
                )
        return value

    def _size(self, node: Node) -> tuple[int, int, Node]:
        if id(node) not in self._sizes:
            sizes = [self._size(arg) for arg in node.args] if isinstance(node, Call) else []
            depth = max((each[1] for each in sizes), default=0)
            self._sizes[id(node)] = 1 + sum(each[0] for each in sizes), 1 + depth, node
        return self._sizes[id(node)]

    def spoil(self, array: Held, reason: UnreadableError) -> None:
        """Every name of an array that has changed in place becomes unreadable, since a cast may or may not copy."""
        if isinstance(array, Term | Partial | dict) and not isinstance(array, Scalar):
            self.replace(array, reason)

    def replace(self, old: Held, new: Held) -> None:
        """Under each of its names."""
        self.step(len(self.stores))
        for store in self.stores:
            store.update({name: new for name, value in store.items() if value is old})

    def either(self, test: Test, then: Callable[[], Held], otherwise: Callable[[], Held]) -> Held:
        """Follow both branches from the same state, and join their results and what they stored."""
        before = [dict(store) for store in self.stores]
        self.step(sum(map(len, before)) // 10)
        first = then()
        after = [dict(store) for store in self.stores[: len(before)]]
        for store, saved in zip(self.stores, before, strict=False):
            store.clear()
            store.update(saved)
        second = otherwise()
        for store, other in zip(self.stores, after, strict=False):
            if second is RAISED:
                store.update(other)
            elif first is not RAISED:
                # The first store has the inputs. Loose statements, in the second, may set one of them in a branch.
                inputs = other | store if store is self.stores[0] else self.stores[0] if store is self.stores[1] else {}
                for name in {*store, *other}:
                    values = (each.get(name, inputs.get(name, Term(UNDEFINED))) for each in (other, store))
                    store[name] = self.joined(test, *values)
        return self.joined(test, first, second)

    def joined(self, test: Test, first: Held, second: Held) -> Held:
        """One value that is `first` where the test holds, and `second` elsewhere."""
        if first is second or RAISED in (first, second):
            return second if first is RAISED else first
        if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
            return tuple(self.joined(test, *pair) for pair in zip(first, second, strict=True))
        if isinstance(first, Term | bool) and isinstance(second, Term | bool):
            one, other = number(first), number(second)
            if _unreduced(one.node) == _unreduced(other.node):
                return second if _unreduced(one.node) is one.node and one != other else first
            if isinstance(test, Term):
                try:
                    return self.checked(_where(test, one, other))
                except UnreadableError as error:
                    return error
        for one, other in ((first, second), (second, first)):
            is_unset = isinstance(other, Term) and other.node is UNDEFINED
            if is_unset or (isinstance(other, ManyClassesError) and not isinstance(test, Term)):
                return one
        if isinstance(test, Term) and all(name.startswith(DEFAULT) for name in names_in(test.node)):
            return first if self._as_by_default(test) else second
        reasons = (each for each in (first, second, test) if isinstance(each, UnreadableError))
        return next(reasons, None) or UnreadableError("Two branches give values of different kinds.")

    def _as_by_default(self, test: Term) -> bool:
        """Only the defaults' own branch can be read, so they cannot be sliders."""
        self.fixed.update(names_in(test.node))
        values = substitute(test.node, lambda x: Number(self.starts[x.name]) if isinstance(x, Parameter) else x)
        return truth(Term(values)) is True


def _unreduced(node: Node) -> Node:
    return _unreduced(node.args[0]) if isinstance(node, Call) and node.op in REDUCTIONS else node


def _where(test: Term, one: Term, other: Term) -> Term:
    """An optional factor does not repeat what it multiplies."""
    if isinstance(one.node, Call) and one.node.op == "mul" and other.node in one.node.args:
        factor = one.node.args[one.node.args[0] == other.node]
        return term("where", test, Term(factor), 1) * other
    return term("where", test, one, other)
