"""Tree → values, with an estimate of what rounding does to them."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np

from calib_core.arrays import EPS, Array
from calib_core.formula import wide
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import SCORE as SCORE
from calib_core.formula.tree import Call, Node, Number, call, is_condition, with_label, with_values
from calib_core.threads import pause_point

_WHOLE_VALUED = ("sign", "floor", "ceil")


def specialise(node: Node, label: float, params: Mapping[str, float]) -> Node:
    """L(label, ·) as a tree in t alone, with its constants folded."""
    with np.errstate(all="ignore"):
        return _simplified(with_values(_without_zero_terms(with_label(node, label)), params))


def _without_zero_terms(node: Node) -> Node:
    """A factor such as (1 − y)/2 switches its term off, as an indicator does. A parameter at 0 does not."""
    if not isinstance(node, Call):
        return node
    args = tuple(map(_without_zero_terms, node.args))
    if all(isinstance(arg, Number) for arg in args):
        return _simplified(Call(node.op, args))
    return Number(0.0) if node.op == "mul" and Number(0.0) in args else Call(node.op, args)


def _simplified(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    # An indicator of 0 switches its factor off, even where that factor is undefined.
    if node.op in ("mul", "div") and is_condition(node.args[0]):
        node = call("where", node.args[0], call(node.op, Number(1.0), node.args[1]), Number(0.0))
    elif node.op == "mul" and is_condition(node.args[1]):
        node = call("where", node.args[1], node.args[0], Number(0.0))
    args = tuple(_simplified(arg) for arg in node.args)
    if all(isinstance(arg, Number) for arg in args):
        value = float(plain(Call(node.op, args), np.zeros(())))
        # 0.1 + 0.2 − 0.3 is 0 as typed; what floats leave of it would pass for a tiny margin.
        cancelled = node.op in ("add", "sub") and abs(value) < 2 * EPS * abs(plain(args[0], np.zeros(())))
        return Number(0.0 if cancelled else value)
    return _stable(Call(node.op, args))


def _stable(node: Call) -> Node:
    """The same function, in the form that keeps most digits."""
    match node.op, node.args:
        case "where", (Number(test), then, other) if test == test:
            return then if test else other
        case ("mul", (Number(1.0), x)) | ("mul", (x, Number(1.0))) | ("neg", (Call("neg", (x,)),)):
            return x
        case "div", (Number(1.0), Call("add", (Number(1.0), Call("exp", (x,))) | (Call("exp", (x,)), Number(1.0)))):
            return call("sigmoid", _stable(call("neg", x)))
        case "sub", (Number(1.0), Call("tanh", (x,))):
            return call("mul", Number(2.0), call("sigmoid", call("mul", Number(-2.0), x)))
        case "sub", (Number(1.0), Call("erf", (x,))):
            return call("erfc", x)
        case "log", (Call("add", (Number(1.0), x) | (x, Number(1.0))),):
            return _stable(call("log1p", x))
        case "log1p", (Call("exp", (x,)),):
            return call("softplus", x)
        case "sub", (Number(1.0), Call("sigmoid", (x,))):
            return call("sigmoid", _stable(call("neg", x)))
        case "log", (Call("sigmoid", (x,)),):
            return call("neg", call("softplus", _stable(call("neg", x))))
    return node


def plain(node: Node, t: Array) -> Any:
    """The tree's value in ordinary floats, under the caller's floating-point settings."""
    if isinstance(node, Call):
        return OPERATIONS[node.op](*[plain(arg, t) for arg in node.args])
    return np.float64(node.value) if isinstance(node, Number) else t


def evaluate(node: Node, t: Array) -> Array:
    """A specialised tree's values at t: NaN where undefined, and ±∞ only where the result is that large."""
    pause_point()
    try:
        with np.errstate(all="ignore", over="raise", under="raise"):
            values = plain(node, t)
    except FloatingPointError:
        with np.errstate(all="ignore"):
            return _evaluate_widely(node, t)
    return values if isinstance(node, Call) else np.full(np.shape(t), values)


def _evaluate_widely(node: Node, t: Array) -> Array:
    at_risk = np.zeros(np.shape(t), dtype=bool)

    def watched(node: Node) -> Any:
        if not isinstance(node, Call):
            return plain(node, t)
        args = [watched(arg) for arg in node.args]
        values = OPERATIONS[node.op](*args)
        at_risk[...] |= np.isinf(values)
        if node.op in ("exp", "pow", "mul", "div", "sigmoid"):
            at_risk[...] |= (np.abs(values) < 1e-300) & (args[0] != 0) & (args[-1] != 0)
        return values

    def widely(node: Node) -> wide.Wide:
        if isinstance(node, Call):
            return wide.apply(node.op, *map(widely, node.args))
        return wide.widen(plain(node, t[at_risk]))

    values = np.array(watched(node), dtype=np.float64)
    at_risk &= np.isfinite(t)
    if at_risk.any():
        values[at_risk] = wide.narrow(widely(node))
    return values


def rounding_error(node: Node, t: Array) -> Array:
    """About how far rounding moves the values: every step is nudged, and the effect scaled down.

    It is large where terms cancel, as in 1 − a + |a| at a = 1e17, and NaN where a step overflows.
    """
    nudge = 2.0**-40

    def nudged(node: Node, size: float, steps: "count[int]") -> Any:
        if not isinstance(node, Call) or is_condition(node) or node.op in _WHOLE_VALUED:
            return plain(node, t)
        values = OPERATIONS[node.op](*[nudged(arg, size, steps) for arg in node.args])
        # Square roots give each step its own share, so that no two nudges cancel.
        return values * (1 + size * (2 * (np.sqrt(next(steps) + 0.5) * 7 % 1) - 1))

    with np.errstate(all="ignore"):
        exact = plain(node, t)
        up, down = (np.abs(nudged(node, size, count()) - exact) for size in (nudge, -nudge))
        return np.asarray(np.maximum(up, down) * (4 * EPS / nudge) + np.zeros_like(t))
