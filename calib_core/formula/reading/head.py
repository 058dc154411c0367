"""Take off a left-hand side, such as `phi(a) =` or `lambda y, t:`, and note what it declares."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from calib_core.formula.reading.cases import lists_conditions_first
from calib_core.formula.reading.functions import FUNCTIONS
from calib_core.formula.reading.operators import decimal_comma, is_decimal_comma
from calib_core.formula.reading.tokens import Token, after, after_scripts, at, inside, outermost, split_at
from calib_core.formula.reading.words import read_words

_PUNCTUATION = ("STOP", "COMMA", "SEMICOLON", "ROW")
_IN_ARGUMENTS = ("NAME", "COMMA", "TIMES", "OPEN", "CLOSE")
_FIXED_LABEL = ("PLUS", "MINUS", "NUMBER")
_INDEXED_LABELS = {"y_i", "y_j", "y_n"}
# After one of these, = compares or belongs to a remark.
_ENDS_CHAIN = ("IF", "OTHERWISE", "COMMA", "SEMICOLON", "COLON")
_PLAIN_NUMBER = re.compile(r"([-+]?)(?:([\d.][\d._e+-]*)(?:/([\d.]+))?|\\frac\{([\d.]+)\}\{([\d.]+)\})", re.IGNORECASE)


@dataclass
class Head:
    present: bool = False
    arguments: list[Token] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)  # listed after a semicolon: phi(a; c)
    starts: dict[str, float] = field(default_factory=dict)  # phi(z; k=2), phi(z, k=2) or phi_{k=2}(z)


def split_head(tokens: list[Token], one_side: bool = False) -> tuple[Head, list[Token]]:
    head = Head()
    tokens = _without_punctuation(tokens)
    # Wikipedia wraps a whole equation in braces, with the full stop of its sentence.
    while at(tokens, 0).text == "{" and after(tokens, 0) == len(tokens) and _is_statement(tokens[1:-1]):
        tokens = _without_punctuation(tokens[1:-1])
    while sides := _sides(tokens):
        arguments, start = sides
        if (head.present or tokens[0].text in FUNCTIONS) and _holds_values(arguments, one_side):
            break
        _declare(head, arguments)
        _declare_subscript(head, tokens[:start])
        head.present, tokens = True, tokens[start:]
    return head, tokens


def split_forms(tokens: list[Token]) -> list[list[Token]]:
    """The formulas of a chain such as max(0, 1 - z) = (1 - z)_+. Most texts hold one."""
    forms, start = [], 0
    for index in outermost(tokens):
        if tokens[index].type in _ENDS_CHAIN:
            break
        if tokens[index].text == "=" and (form := _without_punctuation(tokens[start:index])) and tokens[index + 1 :]:
            forms.append(form)
            start = index + 1
    return [*forms, tokens[start:]]


def _without_punctuation(tokens: list[Token]) -> list[Token]:
    while at(tokens, len(tokens) - 1).type in _PUNCTUATION:
        tokens = tokens[:-1]
    return tokens


def _is_statement(tokens: list[Token]) -> bool:
    ends_sentence = at(tokens, len(tokens) - 1).type in ("STOP", "COMMA")
    if ends_sentence or (_sides(tokens) and at(tokens, 0).text == "lambda"):
        return True
    return not lists_conditions_first(tokens) and bool(_sides(tokens) or split_forms(tokens)[1:])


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
    if sign.text in ("=", ":="):
        return arguments, index + 1
    return None


def _is_braced_name(tokens: Sequence[Token], index: int) -> bool:
    return at(tokens, index).text == "{" and [token.type for token in inside(tokens, index)] == ["NAME"]


def _holds_values(arguments: Sequence[Token], one_side: bool) -> bool:
    """Whether these are the arguments of a formula, as in max(0, 1 - z) =, and not of a second left-hand side."""
    trial = Head()
    _declare(trial, arguments)
    return first_non_name(read_words(trial.arguments, ()), one_side) is not None


def first_non_name(arguments: Sequence[Token], one_side: bool) -> Token | None:
    """What keeps these from being a left-hand side's arguments. One side of a loss may name its label, +1 or -1."""
    allowed = (*_IN_ARGUMENTS, *_FIXED_LABEL) if one_side else _IN_ARGUMENTS
    return next((token for token in arguments if token.type not in allowed), None)


def _declare(head: Head, arguments: Sequence[Token]) -> None:
    variables, *parameters = split_at(arguments, "SEMICOLON")
    for argument in split_at(variables, "COMMA"):
        if len(argument) > 2 and argument[1].text == "=":
            _list_parameters(head, argument)
        elif argument:
            head.arguments += [*argument, Token("COMMA", ",", argument[-1].position)]
    for listed in parameters:
        _list_parameters(head, listed)


def _list_parameters(head: Head, listed: Sequence[Token]) -> None:
    for index in outermost(listed):
        if is_decimal_comma(listed, index) and any(token.text == "=" for token in listed[:index]):
            raise decimal_comma(listed, index)
    for item in split_at(listed, "COMMA"):
        *named, value = _split_at_equals(item)
        names = [name for part in named or [value] for name in _names(part)]
        head.parameters += names
        if named and value:
            head.starts |= dict.fromkeys(names, _plain_number(value))


def _declare_subscript(head: Head, side: Sequence[Token]) -> None:
    """The values in phi_{k=2}(z). A subscript that holds anything else is only part of the name."""
    for index in outermost(side):
        if side[index].type == "UNDERSCORE" and at(side, index + 1).type == "OPEN":
            for item in split_at(inside(side, index + 1), "COMMA"):
                *named, value = _split_at_equals(item)
                if len(named) == 1 and len(names := _names(named[0])) == 1 and _match_number(value):
                    head.starts[names[0]] = _plain_number(value)


def _split_at_equals(tokens: Sequence[Token]) -> list[Sequence[Token]]:
    cuts = [index for index in outermost(tokens) if tokens[index].text in ("=", ":=")]
    return [tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def _names(tokens: Sequence[Token]) -> list[str]:
    words = read_words(tokens, given={token.text for token in tokens} - _INDEXED_LABELS)
    return [token.text for token in words if token.type == "NAME"]


def _match_number(value: Sequence[Token]) -> re.Match[str] | None:
    if any(one.type == other.type == "NUMBER" for one, other in pairwise(value)):
        return None
    return _PLAIN_NUMBER.fullmatch("".join(token.text for token in value))


def _plain_number(value: Sequence[Token]) -> float:
    refusal = value[0].refusal("An argument's default value must be a plain number, such as 2, -0.5 or 1/3.")
    if not (match := _match_number(value)):
        raise refusal
    try:
        number = float(match[1] + (match[2] or match[4])) / float(match[3] or match[5] or 1)
    except (ValueError, ZeroDivisionError):
        raise refusal from None
    if not math.isfinite(number):
        raise refusal
    return number
