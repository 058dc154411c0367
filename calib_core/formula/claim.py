"""Read a formula in η, ε or another named variable with the grammar of losses."""

import re
from collections.abc import Collection, Sequence
from itertools import count

from calib_core._util.errors import InputError
from calib_core.formula.code.read import read_code
from calib_core.formula.reading.copies import without_flat_copy
from calib_core.formula.reading.draft import Draft
from calib_core.formula.reading.limits import check_length
from calib_core.formula.reading.normalise import normalise
from calib_core.formula.reading.scanner import scan
from calib_core.formula.reading.tokens import Token
from calib_core.formula.reading.vocabulary import LABELS
from calib_core.formula.tree import MARGIN, Node, Parameter, Variable, substitute, walk

# The grammar's own left-hand sides stop short of C*(η) =, C⁻(η) = and ψ(ε) ≥.
_HEAD = re.compile(
    r"""[\s$]*+\\?(?P<name>[^\W\d_]++)
    (?:[*∗⋆⁻₋₁^_{}-]|\\ast|\\star|(?<=[_{-])\\?\w++)*+\s*+
    (?:(?:\\left)?\((?P<argument>[^()]*?)(?:\\right)?\))?\s*+
    (?:(?P<equals>:?=(?!=)|≔)|(?P<lower>>=|≥|\\geq?(?![a-z]))|(?P<upper><=|≤|\\leq?(?![a-z])))""",
    re.VERBOSE,
)
_BOUNDED = ("psi", "ψ", "nu", "ν", "H", "C")


def parse_claim(
    text: str, spellings: Sequence[str], symbol: str, parameters: Collection[str] = (), side: str | None = None
) -> Node:
    """The tree of a formula whose variable, shown as `symbol`, goes by any of `spellings`.

    A left-hand side may give the variable another name. A parameter keeps its name even if that is a spelling.
    It may end in ≥ if `side` is "lower", and in ≤ if it is "upper".
    """
    if not isinstance(text, str):
        raise InputError("A formula must be given as text.")
    try:
        check_length(text)
        return _read(without_flat_copy(text), free_spellings(spellings, parameters), symbol, parameters, side)
    except InputError as error:
        raise InputError(str(error), text, min(max(error.position or 0, 0), len(text))) from None


def free_spellings(spellings: Sequence[str], parameters: Collection[str]) -> list[str]:
    """The spellings that no parameter has taken. If all are taken, the variable is x, or x1, x2, …"""
    spare = (f"x{number or ''}" for number in count())
    return [name for name in spellings if name not in parameters] or [next(x for x in spare if x not in parameters)]


def _read(text: str, spellings: list[str], symbol: str, parameters: Collection[str], side: str | None) -> Node:
    body, declared = _without_head(text, side)
    variables = [*declared, *spellings]
    advice = f"Write the formula in {symbol}" + (f", typed as {variables[0]}" if variables[:1] != [symbol] else "")
    advice += f". It may also use {', '.join(parameters)}." if parameters else "."
    tokens = scan(normalise(body))
    if not tokens:
        raise InputError(f"The formula is empty. {advice}", position=len(text))
    for token in tokens:
        if token.type == "NAME" and token.text in LABELS:
            raise _unknown(token.text, tokens, advice)

    # Every name goes in as a parameter, so that the spellings may be mixed.
    head, known = f"phi({variables[0]}) = ", {*variables, *parameters}
    try:
        tree = (read_code(head + body, known) or Draft(head + body, known).literally()).tree
    except InputError as error:
        position = (error.position or 0) - len(head)
        # The grammar would blame a left-hand side that was never typed.
        if stray := re.match(r"The formula has no variable: (\S+)", str(error)):
            raise InputError(f"{stray[1]} is an unknown name here. {advice}", position=position) from None
        message = re.sub(r"(?<=character )\d+", lambda place: str(int(place[0]) - len(head)), str(error))
        raise InputError(message, position=position) from None
    if symbol == "ε" and not any(
        isinstance(node, Variable) or node in list(map(Parameter, variables)) for node in walk(tree)
    ):
        for token in tokens:
            if token.text == "e":
                raise InputError(f"e is Euler's number here. {advice}", position=token.position)
    for node in walk(tree):
        if isinstance(node, Parameter) and node.name not in known:
            raise _unknown(node.name, tokens, advice)
        if isinstance(node, Variable) and node != MARGIN:
            raise InputError(f"A label and a score have no place here. {advice}")
    return substitute(tree, lambda leaf: MARGIN if isinstance(leaf, Parameter) and leaf.name in variables else leaf)


def _without_head(text: str, side: str | None) -> tuple[str, list[str]]:
    """The text with spaces for its left-hand side, which keeps positions, and the variable that this declares."""
    head = _HEAD.match(text)
    if not head or not (head["equals"] or head["name"] in _BOUNDED):
        return text, []
    if not head["equals"] and side and not head[side]:
        raise InputError(
            f"Only a bound from {'below, with ≥' if side == 'lower' else 'above, with ≤'}, is of use here.",
            position=head.end() - 1,
        )
    start = max(head.start("argument"), 0)
    argument = scan(normalise(" " * start + (head["argument"] or "")))
    if argument and (argument[0].type != "NAME" or [token.type for token in argument[1:2]] not in ([], ["SEMICOLON"])):
        raise argument[0].refusal("The left-hand side takes one variable, as in psi(eps) =. It can be left out.")
    return " " * head.end() + text[head.end() :], [token.text for token in argument[:1]]


def _unknown(name: str, tokens: Sequence[Token], advice: str) -> InputError:
    # A name may have been cut out of a word (ka), or joined to a subscript (c_{1}).
    stem, words = name.partition("_")[0], [token for token in tokens if token.type == "NAME"]
    places = [token.position for token in words if token.text in (name, stem)]
    places += [token.position + token.text.index(stem) for token in words if stem in token.text]
    return InputError(f"{name} is an unknown name here. {advice}", position=places[0] if places else 0)
