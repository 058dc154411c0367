"""What a formula's label and prediction stand for, and the same loss in Calib's terms: y = ±1 and a score t."""

import operator
from dataclasses import dataclass, field
from typing import Literal

from calib_core._util.errors import InputError
from calib_core.formula.rewriting import by_label
from calib_core.formula.tree import COMPARISONS, LABEL, MARGIN, SCORE, Call, Node, Number, Parameter, call, substitute

Labels = Literal["pm1", "01"]
Prediction = Literal["score", "probability", "true class"]
LABEL_CHOICES = ("auto", "01", "pm1")
PREDICTION_CHOICES = ("auto", "score", "probability")
LABEL_WORDS = {"01": "0 and 1", "pm1": "−1 and +1"}
_FOLDED = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
_ZERO, _ONE = Number(0.0), Number(1.0)


@dataclass(frozen=True)
class Convention:
    """How a text or a callable was read.

    Attributes
    ----------
    labels : {"pm1", "01"} or None
        The values of its label: −1 and +1, or 0 and 1. None if it has no label.
    prediction : {"score", "probability", "true class"}
        Its other variable: the score or margin, the probability σ(t) of the label 1, or σ(y·t), that of the true class.
    name : str
        What it calls that variable.
    label_name : str
        What code calls its label.

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.Loss.parse("(y - p)^2").convention
    Convention(labels='01', prediction='probability', name='p')
    """

    labels: Labels | None = None
    prediction: Prediction = "score"
    name: str = "t"
    label_name: str = field(default="y", repr=False, compare=False)

    @property
    def is_plain(self) -> bool:
        """Whether the formula is in Calib's own terms."""
        return self.labels != "01" and self.prediction == "score"

    @property
    def kind(self) -> str:
        """The value of `prediction=` that asks for this reading."""
        return "score" if self.prediction == "score" else "probability"

    @property
    def role(self) -> str:
        """What the prediction is, in words."""
        if self.prediction == "score":
            return "the score" if self.labels else "the margin y·t"
        if self.prediction == "true class":
            return "the probability of the true class, σ(y·t)"
        return "the probability of the label 1, σ(t)"

    @property
    def in_words(self) -> str:
        """Such as "labels 0 and 1, and z as the score"."""
        variable = f"{self.name} as {self.role}"
        held = "" if self.label_name == "y" else f" in {self.label_name}"
        return f"labels {LABEL_WORDS[self.labels]}{held}, and {variable}" if self.labels else variable

    @property
    def sentence(self) -> str:
        """The note that a loss gets unless it is plain."""
        return f"Read with {self.in_words}."

    @property
    def symbol(self) -> str:
        """The name as a formula prints it: f for f(x). A formula's y is always the label."""
        return "p" if self.name == "y" else self.name.removesuffix("(x)")

    def with_own_names(self, written: Node) -> Node:
        """A tree of this convention, made to print a probability under its own name and not as t."""
        if self.prediction == "score":
            return written
        return substitute(written, lambda leaf: Parameter(self.symbol) if leaf in (SCORE, MARGIN) else leaf)


def check_choices(labels: object, prediction: object) -> None:
    for name, value, options in (("labels", labels, LABEL_CHOICES), ("prediction", prediction, PREDICTION_CHOICES)):
        if not isinstance(value, str) or value not in options:
            raise InputError(f"{name} must be one of {', '.join(map(repr, options))}.")


def converted(written: Node, convention: Convention) -> Node:
    """The tree in y = ±1 and t. In `written`, the variable t stands for the prediction, whatever that is.

    A formula with a label becomes one case for each, so that y·log(p) is simply absent where y is 0.
    """
    if convention.is_plain:
        return written
    if convention.labels is None and convention.prediction == "true class":
        return substitute(written, lambda leaf: call("sigmoid", MARGIN) if leaf in (SCORE, MARGIN) else leaf)
    return by_label(_side(written, convention, 1), _side(written, convention, -1))


def _side(written: Node, convention: Convention, sign: int) -> Node:
    margin = SCORE if sign > 0 else call("neg", SCORE)
    predictions: dict[str, Node] = {
        "score": SCORE,
        "probability": call("sigmoid", SCORE),
        "true class": call("sigmoid", margin),
    }
    label = Number(0.0 if sign < 0 and convention.labels == "01" else float(sign))
    leaves: dict[Node, Node] = {LABEL: label, MARGIN: margin, SCORE: predictions[convention.prediction]}
    return _tidied(substitute(written, lambda leaf: leaves.get(leaf, leaf)))


def _tidied(node: Node) -> Node:
    """Without the zeros, ones and settled conditions that putting in a label leaves."""
    if not isinstance(node, Call):
        return node
    match node.op, tuple(map(_tidied, node.args)):
        case op, (Number(left), Number(right)) if op in _FOLDED and _is_decimal(left, right):
            # Typed constants are decimals, so 0.95 − 0.9 is meant to be 0.05.
            return Number(round(_FOLDED[op](left, right), 14) + 0.0)
        case op, (Number(left), Number(right)) if op in COMPARISONS:
            return Number(float(getattr(operator, op)(left, right)))
        case "where", (Number(test), then, other) if test == test:
            return then if test else other
        case "neg", (Number(value),):
            return Number(-value + 0.0)
        case ("mul", (Number(0.0), _)) | ("mul", (_, Number(0.0))):
            return _ZERO
        case "pow", (_, Number(0.0)):
            return _ONE
        case ("mul", (Number(1.0), x)) | ("mul" | "pow", (x, Number(1.0))) | ("neg", (Call("neg", (x,)),)):
            return x
        case ("add", (Number(0.0), x)) | ("add" | "sub", (x, Number(0.0))):
            return x
        case ("mul", (Number(-1.0), x)) | ("mul", (x, Number(-1.0))) | ("sub", (Number(0.0), x)):
            return _tidied(call("neg", x))
        case "sub", (x, Call("neg", (y,))):
            return call("add", x, y)
        case op, args:
            return Call(op, args)


def _is_decimal(*values: float) -> bool:
    """Whether sums and products of these lose nothing when rounded to 14 places."""
    return all(abs(value) < 10 and round(value, 7) == value for value in values)
