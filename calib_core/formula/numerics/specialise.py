"""A loss's tree → the tree of one side, ready to be evaluated and reasoned about."""

from collections.abc import Mapping

import numpy as np

from calib_core._util.arrays import EPS
from calib_core.formula.numerics import precise
from calib_core.formula.numerics.evaluate import precisely
from calib_core.formula.numerics.many_digits import loss_value, real
from calib_core.formula.tree import Call, Node, Number, call, is_condition, with_label, with_values

_ONE = Number(1.0)


def specialise(node: Node, label: float, params: Mapping[str, float]) -> Node:
    """L(label, ·) as a tree in t alone, with its constants folded. The tree of k·(1 − a) may become 2·(1 + t)."""
    with np.errstate(all="ignore"):
        return _simplified(with_values(_without_zero_terms(with_label(node, label)), params))


def _is_constant(node: Node) -> bool:
    return isinstance(node, Number) or (isinstance(node, Call) and all(map(_is_constant, node.args)))


def _folded(node: Node) -> Node:
    """A constant's value, rounded only once. One outside the range of floats stays a formula."""
    if isinstance(node, Number):
        return node
    exact = precisely(node, precise.constant(0.0))
    is_ordinary = exact.high != 0 and not exact.unsure and -1021 <= exact.exponent <= 1024
    if not is_ordinary and is_beyond_reach(node):
        return node
    if exact.unsure:  # What is left of √2·√2 − 2 would pass for a tiny margin, and 1e40 + 1.1 − 1e40 for 0.
        value, error = loss_value(node, {}, 1, real(0.0))
        return Number(float(value)) if error <= EPS * abs(value) + 1e-300 else node
    out_of_range = np.isfinite(exact.high) and exact.high != 0 and not -1021 <= exact.exponent <= 1024
    return node if out_of_range else Number(float(precise.to_floats(exact)[0]))


def is_beyond_reach(node: Node) -> bool:
    """Whether a formula has a constant so large or so small that not even its number of digits is a float."""
    if not isinstance(node, Call):
        return False
    if (inside := any(map(is_beyond_reach, node.args))) or not _is_constant(node):
        return inside
    with np.errstate(all="ignore"):
        exact = precisely(node, precise.constant(0.0))
    return bool(np.isfinite(exact.high) and exact.high != 0 and abs(exact.exponent) >= 1e308)


def _without_zero_terms(node: Node) -> Node:
    """A factor such as (1 − y)/2 switches its term off, as an indicator does. A parameter at 0 does not."""
    if not isinstance(node, Call):
        return node
    args = tuple(map(_without_zero_terms, node.args))
    switched_off = node.op == "mul" and any(_is_constant(arg) and _simplified(arg) == Number(0.0) for arg in args)
    return Number(0.0) if switched_off else Call(node.op, args)


def _simplified(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    # An indicator of 0 switches its factor off, even where that factor is undefined.
    if node.op in ("mul", "div") and is_condition(node.args[0]):
        node = call("where", node.args[0], call(node.op, _ONE, node.args[1]), Number(0.0))
    elif node.op == "mul" and is_condition(node.args[1]):
        node = call("where", node.args[1], node.args[0], Number(0.0))
    if _is_constant(node):
        return _folded(node)
    return _stable(Call(node.op, tuple(map(_simplified, node.args))))


def _stable(node: Call) -> Node:
    """The same function, in a form that plain floats get right and whose shape can be proved."""
    match node.op, node.args:
        case "where", (Number(test), then, other) if test == test:
            return then if test else other
        case ("mul", (Number(1.0), x)) | ("mul", (x, Number(1.0))) | ("neg", (Call("neg", (x,)),)):
            return x
        case "div", (Number(1.0), Call("add", (Number(1.0), Call("exp", (x,))) | (Call("exp", (x,)), Number(1.0)))):
            return call("sigmoid", _stable(call("neg", x)))
        case "add", (Number(1.0), Call("tanh" | "erf" as op, (x,))) | (Call("tanh" | "erf" as op, (x,)), Number(1.0)):
            return _stable(call("sub", _ONE, call(op, _stable(call("neg", x)))))
        case "add" | "sub" as op, (Number(c), Call("mul", (Number(d), Call("tanh" | "erf") as step))) if c == d:
            return call("mul", Number(c), _stable(call(op, _ONE, step)))
        case "sub", (Number(1.0), Call("exp", (x,))):
            return call("neg", call("expm1", x))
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
        case "sub", (Call("softplus", (x,)), other) if x == other:
            return call("softplus", _stable(call("neg", x)))
        case "log", (Call("sigmoid", (x,)),):
            return call("neg", call("softplus", _stable(call("neg", x))))
        case "logit", (Call("sigmoid", (x,)),):
            return x
        case "log", (Call("div", (Call("sigmoid", (x,)), Call("sigmoid", (other,)))),):
            return x if _stable(call("neg", x)) == other else node
    return node
