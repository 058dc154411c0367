"""Which name in code is the label, and which the prediction. How a name is used counts before how it is spelt."""

from collections.abc import Callable, Collection, Sequence

from calib_core.formula.code.names import is_a_label, is_a_prediction, is_a_setting
from calib_core.formula.code.values import ATTRIBUTE, DEFAULT, UnreadableError, names_in
from calib_core.formula.reading import vocabulary
from calib_core.formula.reading.review import needs_zero_one_labels
from calib_core.formula.tree import LABEL, Call, Node, Number, Parameter, substitute, walk

_SQUASHES = ("log", "log1p", "sigmoid", "softplus", "tanh")
_LETTERS = ("p", "z", "x", "s", "u", "v", "m", "h", "q", "o", "P", "X", "Z", "A")
_PRODUCTS = ("yt", "ty", "yf", "ys", "yz")


def label_and_prediction(tree: Node, declared: Sequence[str], given: Collection[str]) -> tuple[str, str]:
    """Their names in `tree`. The label's is "" if there is none. `declared` names are a function's arguments."""
    names = [name for name in names_in(tree) if not name.startswith((DEFAULT, "#"))]
    free = [
        name
        for name in names
        if (_plain(name) not in given or name == "y" or [name] == list(declared))
        and (name in declared or not declared or is_a_label(name))
        and (not name.startswith(ATTRIBUTE) or is_a_label(name) or is_a_prediction(name))
    ]
    squashed = {inside[0] for node in _calls(tree, _SQUASHES) if len(inside := _unset_names(node, names)) == 1}
    inputs = [name for name in free if not is_a_setting(name)]

    def weighs_the_classes(name: str) -> bool:
        return needs_zero_one_labels(substitute(tree, lambda leaf: LABEL if leaf == Parameter(name) else leaf))

    # A reverse cross-entropy takes the logarithm of the label too.
    is_reversed = any(is_a_prediction(name) or name == "p" for name in squashed)
    unsquashed = [name for name in inputs if name not in squashed or (is_reversed and is_a_label(name))]
    label = _first(
        unsquashed,
        "label",
        # Many write t for the target, and y for the output.
        lambda name: name == "t" and {*inputs} == {"t", "y"} and _is_two_valued(tree, "t") > _is_two_valued(tree, "y"),
        lambda name: is_a_label(name) and (name == "y" or "y" not in unsquashed) and name not in _PRODUCTS,
        lambda name: len(inputs) > 1 and not is_a_prediction(name) and weighs_the_classes(name),
        lambda name: len(inputs) == 2 and name in declared and any(map(is_a_prediction, {*inputs} - {name})),
        lambda name: name == "yt" and any(map(is_a_prediction, inputs)),
    )
    if swapped := next((name for name in inputs if name not in unsquashed and is_a_label(name)), ""):
        if not label and len(inputs) == 1 and swapped not in _PRODUCTS:
            raise UnreadableError(f"{swapped} is the label, but no score appears.")
        if other := next((name for name in inputs if is_a_prediction(name) or name == "p"), ""):
            raise UnreadableError(
                f"{swapped} is used as the prediction, and {other} as the label. Are the arguments swapped? "
                "PyTorch takes the prediction first, and Keras the label."
            )
    others = [name for name in free if name != label]
    margins = (vocabulary.MARGINS - {"alpha"}) | {*_PRODUCTS}
    prediction = _first(
        others,
        "prediction" if label else "margin",
        lambda name: is_a_prediction(name) and name in squashed,
        is_a_prediction,
        lambda name: (
            not label and name in declared[:1] and {*others} & margins <= {name, "m", "margin"} and name in margins
        ),
        lambda name: name in (("t", "f") if label else margins),
        lambda name: name in squashed and name in inputs and (bool(label or declared) or name == "p"),
        lambda name: name in vocabulary.EXPLICIT_MARGINS,
        lambda name: name in _LETTERS and (bool(label) or name in ("s", "p")),
        lambda name: name in inputs and bool(label or declared),
        lambda name: name == "alpha" or [name] == list(declared),
    )
    if not prediction and (label or (names and not (declared and {*names} <= {*given}))):
        raise UnreadableError(
            f"{_plain(label)} is the label, but no score appears."
            if label
            else f"The formula has no variable: {_plain(names[0])} is taken for a parameter. Write it in the margin a, "
            "or in the label y and the score t."
        )
    is_a_score = is_a_prediction(prediction) and prediction not in vocabulary.PROBABILITIES
    if not label and ((is_a_score and list(declared) != [prediction]) or any(map(is_a_label, declared))):
        raise UnreadableError(f"{_plain(prediction)} is the score, but the label y does not appear in the result.")
    return label, prediction


def _is_two_valued(tree: Node, name: str) -> bool:
    """Whether it is tested for ±1, or turned from 0 and 1 into a sign."""
    x, one, two = Parameter(name), Number(1.0), Number(2.0)
    uses = {Call(op, (x, Number(value))) for op in ("eq", "ne") for value in (1.0, -1.0)}
    for doubled in (Call("mul", (two, x)), Call("mul", (x, two))):
        uses |= {Call("sub", (doubled, one)), Call("sub", (one, doubled))}
    return not uses.isdisjoint(walk(tree))


def _plain(name: str) -> str:
    return name.removeprefix(ATTRIBUTE)


def _calls(tree: Node, ops: Collection[str]) -> list[Call]:
    return [node for node in walk(tree) if isinstance(node, Call) and node.op in ops]


def _unset_names(node: Node, names: Collection[str]) -> list[str]:
    return [name for name in names_in(node) if name in names and not is_a_setting(name)]


def _first(names: Sequence[str], role: str, *rules: Callable[[str], bool]) -> str:
    """The name that the first rule to fit any picks out."""
    for rule in rules:
        match [name for name in names if rule(name)]:
            case [only]:
                return only
            case [first, second, *_]:
                raise UnreadableError(
                    f"Two candidate variables, {_plain(first)} and {_plain(second)}: cannot tell which is the {role}. "
                    "Call the label y and the score t, or give the other name a default."
                )
    return ""
