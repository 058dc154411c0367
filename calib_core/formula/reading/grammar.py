"""Run the grammar over the tokens, and explain a syntax error."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, cast

import lark

from calib_core._util.errors import InputError
from calib_core.formula.reading.lowering import Carrier, Lowering
from calib_core.formula.reading.operators import decimal_comma, is_decimal_comma
from calib_core.formula.reading.tokens import OPERAND_ENDS, OPERAND_STARTS, Token, at, outermost
from calib_core.formula.tree import Node

_ONE_EXPRESSION = "Give one expression, with any helper variables written out in it."
_CASES = "Each case needs a value and a condition, as in 0 & a > 1 \\\\ 1 - a & otherwise."
_ADVICE = {
    "SEMICOLON": _ONE_EXPRESSION,
    "DEFINE": _ONE_EXPRESSION,
    "COMMA": _ONE_EXPRESSION,
    "COLON": "A function is written lambda z: ... or phi(z) = ...",
    "STOP": "To multiply, use *. A method, as in z.exp(), is read only where the whole text is Python.",
    "UNDERSCORE": "A subscript belongs to a name (c_1), a logarithm (log_2) or a positive part, (1 - a)_+.",
    "IF": "Write value if condition else other, or where(condition, value, other).",
    "ROW": "A double backslash only separates the rows of \\begin{cases}.",
    "OTHERWISE": _CASES,
    "END": _CASES,
}


@cache
def _parser() -> lark.Lark:
    grammar = files(__package__).joinpath("formula.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr", lexer="basic")


def syntax_tree(tokens: Sequence[Token]) -> lark.Tree[Any]:
    """How the tokens nest. No name has a role yet."""
    _refuse_statements(tokens)
    parser = _parser().parse_interactive("")
    for index, token in enumerate([*tokens, Token("$END", "", tokens[-1].position)]):
        try:
            result = parser.feed_token(Carrier.of(token))
        except lark.UnexpectedToken as error:
            raise _syntax_error(tokens, index, error.expected) from None
    return cast(lark.Tree[Any], result)


def lowered(syntax: lark.Tree[Any]) -> Node:
    """The formula, once each name's token has its meaning."""
    try:
        return Lowering(visit_tokens=False).transform(syntax)
    except lark.exceptions.VisitError as error:
        raise error.orig_exc from None


def _refuse_statements(tokens: Sequence[Token]) -> None:
    """Two lines of code would otherwise be read as a product, and an equation as an indicator."""
    outer = list(outermost(tokens))
    conditional = any(tokens[index].type == "IF" for index in outer)
    for index in outer:
        token = tokens[index]
        if token.gap == "\n" and token.type in OPERAND_STARTS and at(tokens, index - 1).type in OPERAND_ENDS:
            raise token.refusal(f"This line starts a second statement. {_ONE_EXPRESSION}")
        if token.text == "=" and not conditional:
            raise token.refusal(f"This = does not follow a left-hand side such as phi(a) or L(y, t). {_ONE_EXPRESSION}")


def _syntax_error(tokens: Sequence[Token], index: int, expected: set[str]) -> InputError:
    previous = at(tokens, index - 1)
    if index == len(tokens):
        missing = "else" if "ELSE" in expected and previous.type in OPERAND_ENDS else "a value"
        return previous.refusal(f"The formula ends too early: {missing} must follow {previous.text}.")
    if is_decimal_comma(tokens, index):
        return decimal_comma(tokens, index)
    token = tokens[index]
    advice = _ADVICE.get(token.type, "")
    if not advice and previous.type not in OPERAND_ENDS and "NUMBER" in expected:
        advice = "A value is missing before it."
    shown = token.text or "end"
    return token.refusal(f"Unexpected {shown} at character {token.position + 1}. {advice}".strip())
