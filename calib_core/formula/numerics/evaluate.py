"""Tree → values: in plain floats, or precisely and with a bound on the error."""

from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from calib_core._util.arrays import EPS, Array
from calib_core._util.threads import pause_point
from calib_core.formula.numerics import precise
from calib_core.formula.numerics.precise import Precise
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import COMPARISONS, Call, Node, Number

Amendment = Callable[[str, list[Precise], Precise], Precise]

_PRECISE: dict[str, Callable[..., Precise]] = {
    "add": precise.add,
    "sub": precise.subtract,
    "mul": precise.multiply,
    "div": precise.divide,
    "pow": precise.power,
    "neg": precise.negative,
    "abs": precise.absolute,
    "max": precise.maximum,
    "min": lambda x, y: precise.negative(precise.maximum(precise.negative(x), precise.negative(y))),
    "floor": precise.floor,
    "exp": precise.exp,
    "log": precise.log,
    "where": precise.where,
    **{op: partial(precise.compared, OPERATIONS[op].values) for op in COMPARISONS},
    **{op: partial(precise.connected, OPERATIONS[op].values) for op in ("and", "or")},
}


_TINY = np.finfo(np.float64).tiny
# Where no argument is 0, these give 0 or ∞ only for want of range.
_OF_ANY_SIZE = ("mul", "div", "pow", "exp", "expm1", "sinh", "cosh", "softplus")


def plain(node: Node, t: Array) -> Any:
    """The tree's value in ordinary floats, under the caller's floating-point settings."""
    if isinstance(node, Call):
        return OPERATIONS[node.op].values(*[plain(arg, t) for arg in node.args])
    return np.float64(node.value) if isinstance(node, Number) else t


def leaves_the_floats(node: Node, t: Array, counts_poles: bool = True) -> bool:
    """Whether a step overflows or underflows, or meets a pole. Its values tell, since a browser sets no flags."""
    if not isinstance(node, Call):
        return False
    with np.errstate(all="ignore"):
        values = [float(np.ravel(plain(arg, t))[0]) for arg in node.args]
        size = abs(float(OPERATIONS[node.op].values(*np.array(values))))
    is_regular = node.op in _OF_ANY_SIZE and (node.op == "exp" or all(values))
    if np.isfinite(values).all() and (
        (is_regular and size < _TINY) or (size == np.inf and (is_regular or counts_poles))
    ):
        return True
    return any(leaves_the_floats(arg, t, counts_poles) for arg in node.args)


def perturbed(root: Node, t: Array) -> Any:
    """The plain value with each sum moved by a last digit, up and down in turn.

    It shows what rounding could do where it happens not to: (1 + t) − t is exact except just below a power of 2.
    """
    factors = cycle((1 + EPS, 1 - EPS, 1 - EPS / 2))

    def value(node: Node) -> Any:
        if not isinstance(node, Call):
            return plain(node, t)
        result = OPERATIONS[node.op].values(*map(value, node.args))
        return result * next(factors) if node.op in ("add", "sub") else result

    return value(root)


def evaluate(node: Node, t: Array) -> Array:
    """The values at t of a tree in one variable: NaN where undefined, and ±∞ only where the result is that large.

    Terms that cancel or overflow on the way do no harm: for `exp(t) - 1` at 1e-20 it gives 1e-20.
    """
    return with_error(node, t)[0]


def with_error(node: Node, t: Array) -> tuple[Array, Array]:
    """The same values, and how far each may be off besides its last digit. That is NaN or ∞ where it is lost."""
    pause_point()
    with np.errstate(all="ignore"):
        values, error = precise.to_floats(precisely(node, precise.made(t)))
    return values + np.zeros(np.shape(t)), error + np.zeros(np.shape(t))


def precisely(root: Node, x: Precise, amended: Amendment | None = None, inside: str = "") -> Precise:
    """The tree's value with x for its variable. `amended(op, args, result)` may change the result of each operation.

    `inside` names the operation that the tree spells out. Where that calls itself, the library's function is meant.
    """
    known: dict[int, Precise] = {}

    def value(node: Node) -> Precise:
        if not isinstance(node, Call):
            return precise.constant(node.value) if isinstance(node, Number) else x
        if id(node) not in known:
            args = [value(arg) for arg in node.args]
            result = apply(node.op, *args)
            known[id(node)] = amended(node.op, args, result) if amended else result
        return known[id(node)]

    def apply(op: str, *args: Precise) -> Precise:
        if op in _PRECISE:
            return _PRECISE[op](*args)
        operation = OPERATIONS[op]
        spelled_out = operation.steadied or operation.definition
        if spelled_out is None or op == inside:
            return precise.from_library(operation.values, args[0])
        return precisely(spelled_out.node, args[0], amended if operation.poles else None, op)

    return value(root)
