"""Typed text to a tree. The text is only ever read, never executed."""

from collections.abc import Collection, Sequence

from calib_core.errors import InputError
from calib_core.formula.reading.brackets import pair_brackets
from calib_core.formula.reading.cases import read_cases
from calib_core.formula.reading.foreign import refuse_foreign
from calib_core.formula.reading.grammar import build_tree
from calib_core.formula.reading.head import split_head
from calib_core.formula.reading.idioms import read_idioms
from calib_core.formula.reading.limits import check_length, check_size
from calib_core.formula.reading.names import Names
from calib_core.formula.reading.normalise import normalise
from calib_core.formula.reading.operators import read_operators
from calib_core.formula.reading.review import review
from calib_core.formula.reading.scanner import scan
from calib_core.formula.reading.tokens import Token
from calib_core.formula.reading.words import read_words
from calib_core.formula.tree import Node


def parse_formula(text: str, parameters: Collection[str] = ()) -> Node:
    """The tree of a loss in the margin a, or in the label y and the score t.

    `parameters` are the names that have been given values: they are not variables, and are not split
    into letters. Raises `InputError`, with the position of the fault in `text`.
    """
    return _parse(text, parameters, one_side=False)


def parse_side(text: str, parameters: Collection[str] = ()) -> Node:
    """The tree of L(+1, t) or L(−1, t). Its variable, whatever it is called, becomes the score t."""
    return _parse(text, parameters, one_side=True)


def _parse(text: str, parameters: Collection[str], one_side: bool) -> Node:
    try:
        return _read(text, set(parameters), one_side)
    except InputError as error:
        raise InputError(str(error), text, min(error.position or 0, len(text))) from None


def _read(text: str, given: set[str], one_side: bool) -> Node:
    check_length(text)
    source = normalise(text)
    refuse_foreign(source)
    tokens = scan(source)
    pair_brackets(tokens)
    head, tokens = split_head(tokens)
    if not tokens:
        raise InputError("The formula is empty. Type a loss, such as max(0, 1 - a).", position=len(text))

    defaults = {name: value for name, value in head.defaults.items() if name not in given}
    listed = read_words(head.parameters, given={token.text for token in head.parameters})
    given = given | {*defaults, *(token.text for token in listed if token.type == "NAME")}
    declared = _declared_names(read_words(head.arguments, given), one_side)

    tokens = read_idioms(read_words(tokens, given, declared))
    tokens = read_cases(read_operators(tokens, given))
    names = Names(tokens, declared, given)
    names.refuse_unknown_functions()
    names.assign(names.variables_of_side() if one_side else names.variables_of_loss(), defaults)
    tree = build_tree(tokens)
    check_size(tree)
    return review(tree, tokens)


def _declared_names(arguments: Sequence[Token], one_side: bool) -> list[str]:
    fixed_label = ("PLUS", "MINUS", "NUMBER") if one_side else ()
    for token in arguments:
        if token.type not in ("NAME", "COMMA", "TIMES", "OPEN", "CLOSE", *fixed_label):
            raise token.refusal(
                "A left-hand side's arguments must be names, as in phi(a) or L(y, t). After it, give one expression."
            )
    return list(dict.fromkeys(token.text for token in arguments if token.type == "NAME"))
