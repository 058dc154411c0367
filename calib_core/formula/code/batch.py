"""From a loss on a batch to the loss of one example. Averages may be scaled and added, and nothing more."""

from functools import partial, reduce
from typing import NamedTuple

from calib_core.formula.code.values import (
    BATCH_SIZE,
    CouplingError,
    UnreadableError,
    marked,
    names_in,
    position_of,
    unmarked,
)
from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.reading.functions import ONE, negate
from calib_core.formula.terms import Term, term
from calib_core.formula.tree import LABEL, Call, Node, Number, call, substitute, variables_in, walk

# "@averaged" is a library loss's own default, and "@product" a dot product.
REDUCTIONS = ("@mean", "@sum", "@averaged")


def selected(values: Term, mask: Term) -> Term:
    """values[mask]."""
    masks = dict.fromkeys([*_masks(values), *_masks(mask), _whole(mask).node])
    return Term(call("@selected", _whole(values).node, reduce(partial(call, "and"), masks)))


def with_part_set(values: Term, mask: Term, part: Term) -> Term:
    """The array after values[mask] = part."""
    if set(_masks(part)) - set(_masks(selected(values, mask))):
        raise CouplingError("This assigns the values of some examples to others")
    return term("where", mask, _whole(part), values)


def reduced(mark: str, values: Term, position: int) -> Term:
    """The sum or the mean. Of a selection, a sum takes 0 for the rest, and a mean divides by their number."""
    if not (masks := _masks(values)):
        return marked(mark, values, position)
    mask, *others = masks
    if others:
        raise CouplingError("This sets some examples against others")
    total = marked("sum", term("where", Term(mask), _whole(values), 0), position)
    return total if mark == "sum" else total / marked("sum", Term(mask), position)


def _masks(values: Term) -> list[Node]:
    return list(dict.fromkeys(n.args[1] for n in walk(values.node) if isinstance(n, Call) and n.op == "@selected"))


def _whole(values: Term) -> Term:
    return Term(unmarked(values.node, "@selected"))


class _Part(NamedTuple):
    """A part's value for one example, times the batch's size to the power `degree`. `average` is one that it holds."""

    node: Node
    degree: int = 0
    average: Call | None = None
    is_array: bool = False


def of_one_example(loss: Node, position: int) -> Node:
    """`loss` has its variables in place, and ends at `position`."""
    for node in walk(loss):
        if isinstance(node, Call) and node.op == "sub" and node.args[0] == node.args[1] and variables_in(node):
            raise CouplingError("An array is subtracted from itself, to compare every pair", position)
    return _part(loss).node


def _part(node: Node) -> _Part:
    if not isinstance(node, Call):
        return _Part(ONE, 1) if node == BATCH_SIZE else _Part(node, is_array=bool(variables_in(node)))
    parts = [_part(arg) for arg in node.args]
    first = parts[0]
    if node.op == "@product":
        if not all(map(variables_in, getattr(node.args[0], "args", ()))):
            advice = "Write t for the whole score, such as max(0, 1 - y*t)."
            raise UnreadableError(f"Vector products are not read. {advice}", position=position_of(node))
        node = Call("@sum", node.args)
    if node.op in REDUCTIONS:
        degree = first.degree + (node.op == "@sum" and (first.is_array or not first.average))
        if (same := _value_for_both_labels(first.node)) or not variables_in(first.node):
            return _Part(same or first.node, degree)
        return _Part(first.node, degree, first.average or node)
    if node.op.startswith("@"):
        return first._replace(node=_truncated(first)) if node.op == "@integer" else first
    varying = [part for part in parts if variables_in(part.node)]
    averages = sorted((part.average for part in parts if part.average), key=lambda each: each.op == "@averaged")
    average = averages[0] if averages else None
    is_scaled = len(varying) == 1 and (node.op == "mul" or (node.op == "div" and varying[0] is first))
    is_added = node.op in ("add", "sub", "neg") or (node.op == "where" and not variables_in(first.node))
    if average and not (is_scaled or is_added):
        raise _misused(average)
    degrees = {part.degree for part in (varying if average else parts[node.op == "where" :])}
    if node.op in ("mul", "div"):
        degrees = {first.degree + parts[1].degree * (1 if node.op == "mul" else -1)}
    elif len(degrees) > 1 or (degrees != {0} and not is_added):
        raise CouplingError(
            "The size of the batch weighs one term against another", position_of(average) if average else None
        )
    return _Part(_joined(node.op, parts), degrees.pop(), average, any(part.is_array for part in parts))


def _joined(op: str, parts: list[_Part]) -> Node:
    """Without the factor 1 that the batch's size leaves."""
    if op in ("mul", "div"):
        for factor, other in (parts[::-1], parts)[: 1 + (op == "mul")]:
            if factor.degree and factor.node in (ONE, Number(-1.0)):
                return other.node if factor.node == ONE else negate(other.node)
    return Call(op, tuple(part.node for part in parts))


def _misused(average: Call) -> UnreadableError:
    if average.op != "@averaged":
        return CouplingError("A sum or a mean is used further", position_of(average))
    return UnreadableError(
        "This call has already averaged over the batch, but its result is used as the loss of one example. "
        "Pass reduction='none' to it.",
        position=position_of(average),
    )


def _at_labels(node: Node, *labels: float) -> list[Node]:
    """The values of a function of the label alone, or none."""
    if variables_in(node) - {LABEL} or names_in(node):
        return []
    return [specialise(_with_label(node, Number(y)), 1.0, {}) for y in labels]


def _with_label(node: Node, y: Number) -> Node:
    return substitute(node, lambda leaf: y if leaf == LABEL else leaf)


def _value_for_both_labels(node: Node) -> Node | None:
    """A mask such as y != 255 keeps every example."""
    values = set(_at_labels(node, 0.0, 1.0)) if variables_in(node) else set()
    return values.pop() if len(values) == 1 and Number(0.0) not in values else None


def _truncated(part: _Part) -> Node:
    if part.average:
        raise _misused(part.average)
    values, x = _at_labels(part.node, -1.0, 0.0, 1.0), Term(part.node)
    if values and all(isinstance(value, Number) and value.value.is_integer() for value in values):
        return part.node
    return term("where", x < 0, term("ceil", x), term("floor", x)).node
