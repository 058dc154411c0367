"""Trees from trees: one side of a loss, a loss from its two sides, or a loss on bounded scores."""

from collections.abc import Mapping

from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.terms import Term, term
from calib_core.formula.tree import (
    LABEL,
    MARGIN,
    SCORE,
    Call,
    Node,
    Number,
    Variable,
    call,
    parameter_names,
    substitute,
    variables_in,
    with_label,
)


def by_label(positive: Node, negative: Node) -> Node:
    return call("where", call("eq", LABEL, Number(1.0)), positive, negative)


def side_of(node: Node, label: int, score: Node = SCORE) -> Node:
    """L(label, score). Parameters keep their names."""
    match node:
        case Call("where", (Call("eq", (Variable("y"), Number(1.0))), positive, negative)):
            node = positive if label > 0 else negative
    return _tidied(with_label(node, label, score))


def mirrored(side: Node) -> Node:
    """A tree in t alone, at −t. Its arithmetic is the same, to the last bit."""
    match side:
        case Call("neg", (Variable(),)):
            return SCORE
        case Call(op, args):
            return Call(op, tuple(map(mirrored, args)))
    return call("neg", side) if side == SCORE else side


def clipped(node: Node, bound: float | Term) -> Node:
    """The formula with its score, or its margin, held within ±bound."""

    def held(leaf: Node) -> Node:
        return term("max", -bound, term("min", bound, Term(leaf))).node if leaf in (SCORE, MARGIN) else leaf

    return substitute(node, held)


def settled(node: Node, params: Mapping[str, float] | None = None) -> Node:
    """Without the cases that constants, or these values of parameters, rule out."""
    if not isinstance(node, Call):
        return node
    args, params = tuple(settled(arg, params) for arg in node.args), params or {}
    is_decided = node.op == "where" and not variables_in(args[0]) and {*parameter_names(args[0])} <= {*params}
    if is_decided and (test := specialise(args[0], 1.0, params)) in (Number(0.0), Number(1.0)):
        return args[1 if test == Number(1.0) else 2]
    if node.op == "mul" and Number(1.0) in args and Number(1.0) not in node.args:
        return args[args[0] == Number(1.0)]
    return Call(node.op, args)


def _tidied(node: Node) -> Node:
    """Without the doubled signs and unit factors that putting in a label leaves."""
    if not isinstance(node, Call):
        return node
    match node.op, tuple(map(_tidied, node.args)):
        case ("neg", (Call("neg", (x,)),)) | ("mul", (Number(1.0), x)):
            return x
        case "mul", (Number(-1.0), x):
            return _tidied(call("neg", x))
        case "sub", (x, Call("neg", (y,))):
            return call("add", x, y)
        case op, args:
            return Call(op, args)
