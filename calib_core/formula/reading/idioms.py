"""Rewrite notations that wrap an ordinary formula: a norm, and the indicator of an interval."""

from collections.abc import Sequence

from calib_core.formula.reading.tokens import Token, after, at, inside, split_at
from calib_core.formula.reading.vocabulary import INDICATOR_SYMBOLS


def read_idioms(tokens: Sequence[Token]) -> list[Token]:
    read = list(tokens)
    # Backwards, since a rewrite moves only what follows it.
    for index, token in reversed(list(enumerate(tokens))):
        if token.type == "RIGHT_FENCE" and token.text in ("|", r"\rvert"):
            _drop_order_of_norm(read, index)
        elif token.text in INDICATOR_SYMBOLS:
            _test_interval(read, index)
    return read


def subscripts_indicator(tokens: Sequence[Token], index: int) -> bool:
    """Whether the bracket at `index` opens the subscript of an indicator, as the [ of 1_{[0, 1)} does."""
    mark = index - 1 - (at(tokens, index - 1).text == "{")
    return at(tokens, mark).type == "UNDERSCORE" and at(tokens, mark - 1).text in INDICATOR_SYMBOLS


def _drop_order_of_norm(tokens: list[Token], bar: int) -> None:
    """‖u‖_2 and ‖u‖^2_2 lose their subscript: every norm of one number is its absolute value."""
    mark = after(tokens, bar + 2) if at(tokens, bar + 1).type == "POWER" else bar + 1
    if at(tokens, mark).type != "UNDERSCORE":
        return
    order = inside(tokens, mark + 1) if at(tokens, mark + 1).text == "{" else [at(tokens, mark + 1)]
    if len(order) != 1:
        return
    # ‖u‖_0 is no norm: it counts what is not 0.
    if order[0].text in ("p", "q", "inf") or (order[0].type == "NUMBER" and float(order[0].text) > 0):
        del tokens[mark : after(tokens, mark + 1)]


def _test_interval(tokens: list[Token], symbol: int) -> None:
    """1_{[0, 1)}(u) becomes 1((u) ∈ [0, 1))."""
    start = symbol + 2 + (at(tokens, symbol + 2).text == "{")
    if at(tokens, start).text not in ("(", "[") or not subscripts_indicator(tokens, start):
        return
    stop, argument = after(tokens, start), after(tokens, symbol + 2)
    ends = split_at(inside(tokens, start), "COMMA")
    if len(ends) != 2 or not all(ends) or argument > stop + 1:
        return
    if at(tokens, argument).text != "(":
        raise tokens[symbol].refusal("The indicator of an interval needs an argument, as in 1_{[0, 1]}(a).")
    end, position = after(tokens, argument), tokens[start].position
    test = [*tokens[argument:end], Token("IN", "∈", position), *tokens[start:stop]]
    tokens[symbol + 1 : end] = [Token("OPEN", "(", position), *test, Token("CLOSE", ")", position)]
