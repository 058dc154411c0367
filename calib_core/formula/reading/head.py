"""Take off a left-hand side, such as `phi(a) =` or `lambda y, t:`, and note what it declares."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from calib_core.formula.reading.tokens import Token, after, after_scripts, at, inside, outermost, split_at

_PUNCTUATION = ("STOP", "COMMA", "SEMICOLON", "ROW")


@dataclass
class Head:
    arguments: list[Token] = field(default_factory=list)
    parameters: list[Token] = field(default_factory=list)  # listed after a semicolon: phi(a; c)
    defaults: dict[str, float] = field(default_factory=dict)  # lambda z, k=2: ...


def split_head(tokens: list[Token]) -> tuple[Head, list[Token]]:
    head = Head()
    while at(tokens, len(tokens) - 1).type in _PUNCTUATION:
        tokens = tokens[:-1]
    # Wikipedia wraps a whole equation in braces.
    while at(tokens, 0).text == "{" and after(tokens, 0) == len(tokens) and _sides(tokens[1:-1]):
        tokens = tokens[1:-1]
        while tokens[-1].type in _PUNCTUATION:
            tokens = tokens[:-1]
    while sides := _sides(tokens):
        arguments, start = sides
        _declare(head, arguments)
        tokens = tokens[start:]
    if at(tokens, 0).text == "return":
        tokens = tokens[1:]
    return head, tokens


def _sides(tokens: Sequence[Token]) -> tuple[Sequence[Token], int] | None:
    """The arguments of a left-hand side and the index at which the right-hand side starts."""
    first = at(tokens, 0)
    if first.text == "lambda":
        for index in outermost(tokens):
            if tokens[index].type == "COLON":
                return tokens[1:index], index + 1
    if at(tokens, after(tokens, 0)).type == "ARROW":
        return inside(tokens, 0) if first.type == "OPEN" else [first], after(tokens, 0) + 1
    index = 0
    while at(tokens, index).type in ("NAME", "COMMAND") or _is_braced_name(tokens, index):
        index = after_scripts(tokens, after(tokens, index))
    if index == 0:
        return None
    arguments: Sequence[Token] = []
    if at(tokens, index).text in ("(", "["):
        arguments, index = inside(tokens, index), after(tokens, index)
    sign = at(tokens, index)
    if sign.text in ("=", ":=") or (first.text == "def" and sign.type == "COLON"):
        return arguments, index + 1
    return None


def _is_braced_name(tokens: Sequence[Token], index: int) -> bool:
    return at(tokens, index).text == "{" and [token.type for token in inside(tokens, index)] == ["NAME"]


def _declare(head: Head, arguments: Sequence[Token]) -> None:
    variables, *parameters = split_at(arguments, "SEMICOLON")
    for argument in split_at(variables, "COMMA"):
        if len(argument) > 2 and argument[1].text == "=":
            head.defaults[argument[0].text] = _default(argument[2:])
        elif argument:
            head.arguments += [*argument, Token("COMMA", ",", argument[-1].position)]
    head.parameters += [token for part in parameters for token in part]


def _default(value: Sequence[Token]) -> float:
    if [token.type for token in value] not in (["NUMBER"], ["MINUS", "NUMBER"]):
        raise value[0].refusal("An argument's default value must be a plain number.")
    return float("".join(token.text for token in value))
