"""Match a call's arguments to a function's."""

from collections.abc import Sequence
from dataclasses import dataclass

from calib_core._util.errors import InputError
from calib_core.formula.reading.functions import CALLABLE, IGNORED_KEYWORDS, KEYWORD_SYNONYMS, LIBRARY_SIGN
from calib_core.formula.reading.library_losses import FLAGS
from calib_core.formula.reading.tokens import Token
from calib_core.formula.tree import Node

# A tuple is a list in square brackets, and a token is an option such as torch.float32.
ArgumentValue = Node | tuple[Node, ...] | Token | None


@dataclass(frozen=True)
class Argument:
    value: ArgumentValue
    keyword: Token | None = None


def apply(name: Token, arguments: Sequence[Argument]) -> Node:
    function = LIBRARY_SIGN if name.library and name.text in ("sign", "sgn") else CALLABLE[name.text]
    values = _bind(name, function.arguments.split(), arguments)
    try:
        return function.lower(*values)
    except InputError as error:
        raise name.refusal(f"In {name.text}: {error}") from None


def _bind(name: Token, signature: list[str], arguments: Sequence[Argument]) -> list[ArgumentValue]:
    values = [argument.value for argument in arguments if argument.keyword is None]
    if signature == ["..."]:
        values = list(values[0]) if len(values) == 1 and isinstance(values[0], tuple) else values
        signature = ["x", "other", *["..."] * (len(values) - 2)]
        usage = f"{name.text} takes two or more values, as in {name.text}(0, 1 - a)."
    else:
        usage = f"Write {name.text}({', '.join(signature).replace('?', '')})."
    if len(values) > len(signature):
        raise name.refusal(f"{name.text} has too many arguments. {usage} Decimals take a point, as in 0.5.")
    slots = [slot.rstrip("?") for slot in signature]
    values += [None] * (len(slots) - len(values))
    for argument in arguments:
        if argument.keyword is None:
            continue
        keyword = KEYWORD_SYNONYMS.get(argument.keyword.text, argument.keyword.text)
        if keyword in slots and values[slots.index(keyword)] is None:
            values[slots.index(keyword)] = argument.value
        elif keyword == "dtype" and "type" in slots:
            values[-1] = argument.value
        elif keyword not in IGNORED_KEYWORDS and (name.text, keyword) != ("softplus", "threshold"):
            raise argument.keyword.refusal(f"{name.text} cannot take {argument.keyword.text}= here. {usage}")
    if any(value is None and not slot.endswith("?") for slot, value in zip(signature, values, strict=True)):
        raise name.refusal(f"{name.text} has too few arguments. {usage}")
    for slot, value in zip(slots, values, strict=True):
        if isinstance(value, Token) and slot not in ("type", "dim", *FLAGS):
            raise value.refusal(f"{value.text} is not a value. {usage}")
        if isinstance(value, tuple) and not slot.endswith("list"):
            raise name.refusal(f"{name.text} cannot take a list here. {usage}")
    return values
