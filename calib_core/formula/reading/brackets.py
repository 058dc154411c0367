"""Check that brackets balance, and decide what each | and ! means."""

from dataclasses import dataclass

from calib_core.formula.reading.idioms import subscripts_indicator
from calib_core.formula.reading.limits import MAX_BRACKET_DEPTH
from calib_core.formula.reading.tokens import CLOSERS, OPENERS, OPERAND_ENDS, Token, at

_PAIRS = {
    "(": (")", "round bracket"),
    "[": ("]", "square bracket"),
    "{": ("}", "brace"),
    r"\{": (r"\}", "brace"),
    "|": ("|", "absolute-value bar"),
    r"\lvert": (r"\rvert", "absolute-value bar"),
    "⌊": ("⌋", "floor bracket"),
    "⌈": ("⌉", "ceiling bracket"),
    r"\begin{cases}": (r"\end{cases}", "environment"),
}


@dataclass
class _OpenBracket:
    opener: Token
    interval: bool  # follows ∈ or 1_, so that [0, 1) is in order
    holds_condition: bool = False


def pair_brackets(tokens: list[Token]) -> None:
    groups: list[_OpenBracket] = []
    closed: _OpenBracket | None = None
    for index, token in enumerate(tokens):
        if token.type == "BAR":
            token.type = _meaning_of_bar(tokens, index, groups, closed)
        # Only now is it known whether a bar before it has closed a value.
        if token.text == "!" and at(tokens, index - 1).type in OPERAND_ENDS:
            if tokens[index - 1].type == "FACTORIAL":
                raise token.refusal(
                    "Double factorials (!!) are not read. Write (2k)!! as 2^k*k!, and (2k - 1)!! as (2k)!/(2^k*k!)."
                )
            token.type = "FACTORIAL"
        if token.type in OPENERS:
            interval = at(tokens, index - 1).type == "IN" or subscripts_indicator(tokens, index)
            groups.append(_OpenBracket(token, interval))
            if len(groups) > MAX_BRACKET_DEPTH:
                raise token.refusal(f"Brackets are nested too deeply: the limit is {MAX_BRACKET_DEPTH}.")
        elif token.type in CLOSERS:
            closed = _close(groups, token)
        elif token.type in ("COMPARE", "AND", "OR") and groups:
            groups[-1].holds_condition = True
    if groups:
        raise groups[-1].opener.refusal(f"Unbalanced brackets: {_describe(groups[-1])} is never closed.")


def _describe(group: _OpenBracket) -> str:
    opener = group.opener
    return f"the {_PAIRS[opener.text][1]} {opener.text} at character {opener.position + 1}"


def _close(groups: list[_OpenBracket], closer: Token) -> _OpenBracket:
    place = f"{closer.text} at character {closer.position + 1}"
    if not groups:
        raise closer.refusal(f"Unbalanced brackets: the {place} was never opened.")
    group = groups.pop()
    half_open = group.interval and group.opener.text in "([" and closer.text in ")]"
    if closer.text != _PAIRS[group.opener.text][0] and not half_open:
        raise closer.refusal(f"Unbalanced brackets: {_describe(group)} is not closed before the {place}.")
    return group


def _meaning_of_bar(tokens: list[Token], index: int, groups: list[_OpenBracket], closed: _OpenBracket | None) -> str:
    previous, following = at(tokens, index - 1), at(tokens, index + 1)
    positive_part = previous.type == "PLUS" and at(tokens, index - 2).type in ("UNDERSCORE", "POWER")
    if previous.type not in OPERAND_ENDS and not positive_part:
        return "LEFT_FENCE"
    if groups and groups[-1].opener.text == "|":
        return "RIGHT_FENCE"
    if previous.text == ")" and closed and closed.holds_condition and following.text in ("(", "~", "!"):
        return "OR"
    if following.type in ("PLUS", "MINUS") and any(token.text == "|" for token in tokens[:index]):
        # |1 - 2|a| + 1| would otherwise be |1 - 2| times a times |+1|.
        raise tokens[index].refusal("It is ambiguous which bars belong together. Write abs(...).")
    return "LEFT_FENCE"
