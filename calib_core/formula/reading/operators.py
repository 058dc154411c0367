"""Find the tokens whose meaning depends on their neighbours: functions and positive parts."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from calib_core._util.errors import InputError
from calib_core.formula.reading.functions import (
    BEFORE_A_BRACKET,
    BRACKETS_OPTIONAL,
    CALLABLE,
    FUNCTIONS,
)
from calib_core.formula.reading.spelling import misspelt
from calib_core.formula.reading.tokens import (
    CLOSERS,
    OPERAND_STARTS,
    Token,
    after,
    after_scripts,
    at,
    inside,
    outermost,
    split_at,
)
from calib_core.formula.reading.vocabulary import CONSTANTS, INDICATOR_SYMBOLS

# Letters that are a function only in front of a bracket, and otherwise a parameter.
_FUNCTION_SYMBOLS = {"sigma": "sigmoid", "Phi": "norm_cdf"}


def read_operators(tokens: list[Token], given: Collection[str]) -> list[Token]:
    tokens = _mark_parts(tokens)
    _mark_function_symbols(tokens, given)
    _mark_calls_of_names(tokens, given)
    for index, token in enumerate(tokens):
        if token.text in INDICATOR_SYMBOLS and token.text != "indicator" and _starts_indicator(tokens, index):
            token.type, token.text = "NAME", "indicator"
        if token.type in ("NAME", "COMMAND"):
            _classify(tokens, index, given)
        if token.type == "NUMBER" and at(tokens, index - 1).text in (")", "]", "!"):
            token.coefficient = at(tokens, index + 1).type == "NAME" and not at(tokens, index + 1).gap
        if token.type == "FUNCTION" and at(tokens, index + 1).text == "(":
            _check_arguments(token, inside(tokens, index + 1))
    return [
        token
        for index, token in enumerate(tokens)
        if not (token.text == "_" and at(tokens, index - 1).text == "indicator")
    ]


def unknown_function(token: Token, advice: str = "") -> InputError:
    near = misspelt(token.text.lower(), [*FUNCTIONS, "logit", "probit"])
    advice = f"Did you mean {near}?" if near else advice or "Write it out with max, exp, log, abs or where."
    return token.refusal(f"Unknown function {token.text}. {advice}")


def _mark_parts(tokens: list[Token]) -> list[Token]:
    """Make one token of _+, ^+, _{+} and their negative kin."""
    marked: list[Token] = []
    exponent = range(0)  # where the latest exponent lies in `tokens`, with its ^
    index = 0
    while index < len(tokens):
        token, length = tokens[index], _part_length(tokens, index)
        if length:
            part = replace(token, type="PART", text=tokens[index + length // 2].text)
            # (1 - z)^2_+ typesets exactly as (1 - z)_+^2, and means that.
            behind = len(exponent) if token.text == "_" and index == exponent.stop else 0
            marked.insert(max(0, len(marked) - behind), part)
        else:
            if token.type == "POWER" and at(tokens, index + 1).text not in ("(", "["):
                exponent = range(index, after(tokens, index + 1))
            marked.append(token)
        index += length or 1
    return marked


def _part_length(tokens: list[Token], index: int) -> int:
    if tokens[index].type not in ("UNDERSCORE", "POWER"):
        return 0
    first, second, third = (at(tokens, index + step) for step in (1, 2, 3))
    if first.text == "{" and second.text in ("+", "-") and third.text == "}":
        return 4
    if first.text not in ("+", "-"):
        return 0
    after_bracket = first.text == "+" and at(tokens, index - 1).type in CLOSERS
    signed_exponent = second.type in OPERAND_STARTS or second.type == "COMMAND"
    return 2 if tokens[index].text == "_" or after_bracket or not signed_exponent else 0


def _mark_function_symbols(tokens: list[Token], given: Collection[str]) -> None:
    for symbol, function in _FUNCTION_SYMBOLS.items():
        uses = [index for index, token in enumerate(tokens) if token.text == symbol]
        calls = [index for index in uses if at(tokens, index + 1).text in ("(", "[")]
        inverses = [index for index in uses if _is_inverse_call(tokens, index)]
        # Beside a plain σ, σ^{-1}(...) divides by that parameter.
        if symbol not in given and len(calls) + len(inverses) == len(uses):
            calls = uses
        if calls and len(calls) < len(uses):
            raise tokens[calls[0]].refusal(
                f"{symbol} is ambiguous: a function here and a parameter elsewhere. "
                f"Write {function}(...) or {symbol}*(...)."
            )
        powers = [index for index in uses if at(tokens, after_scripts(tokens, index + 1)).text in ("(", "[")]
        if symbol not in given and not calls and powers and powers == uses:
            raise tokens[powers[0]].refusal(
                f"A power of {symbol} before a bracket is ambiguous. Write {function}(...)^2 or {symbol}^2*(...)."
            )
        if symbol not in given:
            for index in calls:
                tokens[index].text = function


def _is_inverse_call(tokens: list[Token], index: int) -> bool:
    bracket = after_scripts(tokens, index + 1)
    script = "".join(token.text for token in tokens[index + 1 : bracket])
    return script in ("^-1", "^{-1}", "^(-1)") and at(tokens, bracket).text in ("(", "[")


def _mark_calls_of_names(tokens: list[Token], given: Collection[str]) -> None:
    """logit(p) calls a function, while in y*logit the same word is the score."""
    words = [(index, token) for index, token in enumerate(tokens) if token.type in ("NAME", "COMMAND")]
    called = {index for index, _ in words if at(tokens, index + 1).type == "OPEN" or _is_inverse_call(tokens, index)}
    plain = {token.text for index, token in words if index not in called}
    for index, token in words:
        name = "Gamma" if token.text == ("gamma" if token.library else "Gamma") else token.text.lower()
        if index not in called or name not in BEFORE_A_BRACKET:
            continue
        if not token.library and (token.text in given or token.text in plain):
            if name != "logit" or token.text in given:
                continue
            if all(part.text != token.text for part in inside(tokens, after_scripts(tokens, index + 1))):
                raise token.refusal(
                    "logit is ambiguous: a function here and the score elsewhere. Write logit*(...) for a product, "
                    "or call the score t."
                )
        token.type, token.text = "FUNCTION", name


def _starts_indicator(tokens: list[Token], index: int) -> bool:
    bracket = index + 1 + (at(tokens, index + 1).type == "UNDERSCORE")
    if at(tokens, bracket).type != "OPEN" or at(tokens, index - 1).type == "UNDERSCORE":
        return False
    tests = any(token.type in ("COMPARE", "IN") for token in inside(tokens, bracket))
    if tests and at(tokens, index - 1).type == "POWER":
        raise tokens[index].refusal("An indicator after ^ is ambiguous. Add brackets: c^(1[y = 1]).")
    return tests


def _classify(tokens: list[Token], index: int, given: Collection[str]) -> None:
    token, following = tokens[index], at(tokens, index + 1)
    name = token.text.lower()
    if name not in FUNCTIONS:
        if token.type == "COMMAND":
            raise token.refusal(f"Unknown LaTeX command \\{token.text}.")
        if token.library and token.text not in CONSTANTS:
            raise unknown_function(token)
    elif token.type == "COMMAND" and name == "sqrt" and following.text == "[":
        token.type = "ROOT"
    elif name == "indicator" or at(tokens, after_scripts(tokens, index + 1)).type == "OPEN":
        token.type, token.text = "FUNCTION", name
    elif token.text in given and token.type == "NAME":
        return
    elif name in BRACKETS_OPTIONAL:
        token.type, token.text = "BARE_FUNCTION", name
    else:
        raise token.refusal(f"{token.text} is a function, and needs its arguments in brackets: {name}(...).")


def _check_arguments(function: Token, arguments: Sequence[Token]) -> None:
    # In where(y = 1, ...) the sign compares.
    for argument in split_at(arguments, "COMMA")[CALLABLE[function.text].arguments.startswith("condition") :]:
        if at(argument, 1).text == "=" and argument[0].type == "NAME":
            raise argument[0].refusal(f"{argument[0].text}= is read only where the whole text is Python.")
    if function.text in ("max", "min"):
        _refuse_decimal_comma(arguments)


def _refuse_decimal_comma(arguments: Sequence[Token]) -> None:
    """max and min take any number of arguments, so their count cannot expose a 0,5."""
    parts = split_at(arguments, "COMMA")
    constants = sum([token.type for token in part] == ["NUMBER"] for part in parts)
    for index in outermost(arguments):
        if is_decimal_comma(arguments, index):
            ends_a_term = at(arguments, index - 2).type in ("PLUS", "MINUS", "TIMES", "SLASH")
            idle_zero = ends_a_term and arguments[index - 1].text == "0"
            if idle_zero or (len(parts) > 2 and (ends_a_term or constants > 1)):
                raise decimal_comma(arguments, index)


def is_decimal_comma(tokens: Sequence[Token], index: int) -> bool:
    whole, comma, fraction = (at(tokens, index + step) for step in (-1, 0, 1))
    digits = whole.text.isdigit() and fraction.text.isdigit()
    return comma.type == "COMMA" and digits and not comma.gap and not fraction.gap


def decimal_comma(tokens: Sequence[Token], index: int) -> InputError:
    whole, fraction = tokens[index - 1].text[-20:], tokens[index + 1].text[:20]
    if len(fraction) == 3 and len(whole) <= 3 and not whole.startswith("0"):
        return tokens[index].refusal(
            f"{whole},{fraction} is ambiguous: it could have a decimal comma or a thousands separator. Write "
            f"{whole}{fraction} or {whole}.{fraction}, or put a space after a comma that separates arguments."
        )
    return tokens[index].refusal(
        f"{whole},{fraction} is ambiguous: it looks like a decimal comma. "
        f"Write {whole}.{fraction}, or put a space after a comma that separates arguments."
    )
