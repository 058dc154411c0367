"""Refuse a finished tree that is well formed but is probably not what its author meant."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from calib_core.formula.numerics.evaluate import evaluate
from calib_core.formula.numerics.singular import unremarkable_values
from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.reading.functions import FUNCTIONS, ONE, REDUCTION
from calib_core.formula.reading.tokens import Token
from calib_core.formula.tree import LABEL, MARGIN, SCORE, Call, Node, Number, Variable, call, variables_in, walk

# Clear of round numbers, where two forms of a step may differ by convention.
_SCORES = np.outer(np.geomspace(0.0123, 12.3, 40), [1, -1]).ravel()
FOR_ZERO_AND_ONE = (
    "This formula is for labels 0 and 1, as cross-entropy is. Here labels are -1 and +1: write where(y > 0, ..., ...)."
)


def review(tree: Node, tokens: Sequence[Token], any_labels: bool = False) -> Node:
    """With `any_labels`, a formula that can only be meant for labels 0 and 1 is let through."""
    tree = _without_reduction(tree)
    calls = [node for node in walk(tree) if isinstance(node, Call)]
    if any(node.op == REDUCTION for node in calls):
        token = [token for token in tokens if FUNCTIONS.get(token.text) is FUNCTIONS["mean"]][-1]
        raise token.refusal(f"{token.text} mixes examples here. Give the loss of one example.")
    if label := next((token for token in tokens if token.meaning == LABEL), None):
        if fault := label_fault(tree):
            raise label.refusal(fault)
        if not any_labels and needs_zero_one_labels(tree):
            raise label.refusal(FOR_ZERO_AND_ONE)
    return tree


def needs_zero_one_labels(tree: Node) -> bool:
    """Whether the formula tests for y = 0, or adds terms with the weights y and 1 − y."""
    for node in walk(tree):
        match node:
            case Call("eq" | "ne", (Variable("y"), Number(0.0))):
                return True
            case Call("add" | "sub", terms):
                left, right = (list(_factors(term)) for term in terms)
                for one, other in ((left, right), (right, left)):
                    if LABEL in one and len(one) > 1 and call("sub", ONE, LABEL) in other:
                        return True
    return False


def check_same_function(first: Node, other: Node, starts: Mapping[str, float], start: Token) -> None:
    """Refuse a chain of equations whose formulas differ. `start` is the first token of the `other` one."""
    params = unremarkable_values(call("add", first, other)) | dict(starts)
    for label in (1.0, -1.0):
        one, two = (evaluate(specialise(tree, label, params), _SCORES) for tree in (first, other))
        size = np.median(np.abs(np.nan_to_num(one, posinf=0.0, neginf=0.0)))
        if (differ := ~np.isclose(one, two, rtol=1e-6, atol=1e-9 * size, equal_nan=True)).any():
            at = int(np.argmax(differ))
            raise start.refusal(
                f"The formulas on the two sides of this = differ: at the margin {label * _SCORES[at]:.3g} "
                f"they are {one[at]:.7g} and {two[at]:.7g}. Give one expression."
            )


def _without_reduction(node: Node) -> Node:
    """The loss of one example, where code ends in its mean or sum, perhaps scaled."""
    if not isinstance(node, Call):
        return node
    if node.op == REDUCTION:
        return node.args[0]
    varying = [arg for arg in node.args if variables_in(arg)]
    if len(varying) == 1 and (node.op in ("neg", "mul") or (node.op == "div" and varying[0] is node.args[0])):
        return call(node.op, *(_without_reduction(arg) if arg is varying[0] else arg for arg in node.args))
    return node


def label_fault(tree: Node) -> str | None:
    """What is doubtful about the way in which the formula uses its label."""
    for node in walk(tree):
        match node:
            case Call("eq" | "ne", pair) if pair in ((LABEL, SCORE), (SCORE, LABEL)):
                return (
                    "This is ambiguous: the score is a real number, not a predicted label. "
                    "For the 0/1 loss write 1[y*t <= 0] or 1[y != sign(t)]."
                )
            case Call("add" | "sub" | "mul", pair):
                if any(LABEL in _factors(one) and MARGIN in _factors(other) for one, other in (pair, pair[::-1])):
                    return "This is ambiguous: the margin a = y*t already holds the label. Call the score t."
    return None


def _factors(node: Node) -> Iterator[Node]:
    if isinstance(node, Call) and node.op in ("mul", "neg"):
        for arg in node.args:
            yield from _factors(arg)
    else:
        yield node
