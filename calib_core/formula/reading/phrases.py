"""A piece of formula with what is known of its spelling, and when two pieces may stand side by side."""

from dataclasses import dataclass
from enum import Enum, auto

from calib_core.formula.reading.tokens import Token
from calib_core.formula.tree import Call, Node, Number, is_condition


class Ending(Enum):
    """What a phrase ends in, if a factor written after it might be meant to go inside."""

    CLOSED = auto()
    NUMBER = auto()
    DENOMINATOR = auto()  # a/2
    COEFFICIENT = auto()  # 1/2 or (1 + y)/2, with no spaces at the slash
    EXPONENT = auto()  # a^2
    EXPONENTIAL = auto()  # e^a or 2^a
    ARGUMENT = auto()  # tanh a
    NUMERIC_ARGUMENT = auto()  # ln 2


@dataclass(frozen=True)
class Phrase:
    node: Node
    start: Token
    ending: Ending = Ending.CLOSED


@dataclass(frozen=True)
class Group:
    """Brackets round any number of values. Only a function can take other than one."""

    start: Token
    arguments: tuple[Node, ...]
    comma: Token | None = None
    ending: Ending = Ending.CLOSED

    @property
    def node(self) -> Node:
        if not self.arguments:
            raise self.start.refusal("There is nothing between these brackets.")
        if self.comma:
            raise self.comma.refusal(
                "A comma only separates a function's arguments. For a decimal comma, write a point: 0.5."
            )
        return self.arguments[0]


Value = Phrase | Group

_DIVISION = "It is ambiguous what is divided, as in 1/2a. Add brackets: (1/2)*a or 1/(2*a)."
_EXPONENT = "It is ambiguous where the exponent ends, as in e^2a. Add brackets: e^(2*a) or (e^2)*a."
_ARGUMENT = "It is ambiguous where the function's argument ends. Add brackets: log(2*a) or log(2)*a."
_NUMBER = "An operator is missing before this number. Write * for a product or ^ for a power."


def check_juxtaposition(left: Value, right: Value) -> None:
    kind, spaced = right.start.type, bool(right.start.gap)
    function = kind in ("FUNCTION", "BARE_FUNCTION")
    # Nobody divides by an indicator or raises to one without brackets.
    if is_condition(right.node):
        return
    if isinstance(right, Group) and not isinstance(right.node, Call):
        if right.start.text == "[":
            raise right.start.refusal("Indexing is not part of a formula. Give the loss of one example.")
        if is_condition(left.node):
            raise right.start.refusal("An argument after an indicator is ambiguous. Drop it, or write *.")
    # (1 - a)2 is what is left of a square that was copied out of a PDF.
    bare_number = isinstance(right.node, Number) and not right.start.coefficient
    if kind == "NUMBER" and (bare_number or left.ending is Ending.NUMBER):
        raise right.start.refusal(_NUMBER)
    match left.ending:
        case Ending.NUMBER if kind == "FRACTION" and _is_numeric_fraction(right.node):
            raise right.start.refusal("A number before a fraction is ambiguous. Write 2 + 1/2 or 2*(1/2).")
        case Ending.DENOMINATOR:
            raise right.start.refusal(_DIVISION)
        case Ending.COEFFICIENT if not spaced or (kind in ("NAME", "NUMBER") and not _is_exponential(right.node)):
            raise right.start.refusal(_DIVISION)
        case Ending.EXPONENT if kind in ("NAME", "NUMBER") and not spaced:
            raise right.start.refusal(_EXPONENT)
        case Ending.EXPONENTIAL if not (function and spaced):
            raise right.start.refusal(_EXPONENT)
        case Ending.ARGUMENT | Ending.NUMERIC_ARGUMENT if not function:
            raise right.start.refusal(_ARGUMENT)


def check_operator(left: Value, operator: Token, right: Value) -> None:
    """tanh a/2 has two readings, while ln 2 * a and log a / log 2 have one."""
    if left.ending is Ending.ARGUMENT and right.start.type not in ("FUNCTION", "BARE_FUNCTION"):
        raise operator.refusal(_ARGUMENT)
    # e^-a/2 is often meant as e^(-a/2), while e^a/(1 + e^a) and e^-a / 2 divide the power.
    tight_slash = operator.type == "SLASH" and not operator.gap and right.start.type in ("NUMBER", "NAME")
    open_power = left.ending is Ending.EXPONENTIAL and _is_exponential(_last_factor(left.node))
    if open_power and tight_slash and right.ending is not Ending.EXPONENTIAL:
        raise operator.refusal("It is ambiguous where the exponent ends. Add brackets: e^(-a/2) or (e^-a)/2.")


def _last_factor(node: Node) -> Node:
    while isinstance(node, Call) and node.op in ("mul", "neg"):
        node = node.args[-1]
    return node


def _is_numeric_fraction(node: Node) -> bool:
    return isinstance(node, Call) and all(isinstance(arg, Number) for arg in node.args)


def _is_exponential(node: Node) -> bool:
    return isinstance(node, Call) and node.op == "exp"
