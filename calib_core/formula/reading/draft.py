"""A text on its one way: to tokens, to a syntax tree, and then to a formula for each choice of roles for its names."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import lark

from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core.formula.numerics.singular import singular_parts, unremarkable_values
from calib_core.formula.reading.brackets import pair_brackets
from calib_core.formula.reading.cases import read_cases
from calib_core.formula.reading.copies import without_flat_copy
from calib_core.formula.reading.foreign import refuse_foreign
from calib_core.formula.reading.grammar import lowered, syntax_tree
from calib_core.formula.reading.head import Head, first_non_name, split_forms, split_head
from calib_core.formula.reading.idioms import read_idioms
from calib_core.formula.reading.limits import MAX_EQUAL_FORMS, check_length, check_size
from calib_core.formula.reading.names import Names, RivalVariablesError, variables_after_semicolon
from calib_core.formula.reading.normalise import normalise
from calib_core.formula.reading.operators import read_operators
from calib_core.formula.reading.review import check_same_function, review
from calib_core.formula.reading.scanner import scan
from calib_core.formula.reading.superscripts import Evidence, Repair, lost_scripts, repaired
from calib_core.formula.reading.tokens import Token
from calib_core.formula.reading.vocabulary import CONSTANTS
from calib_core.formula.reading.words import read_words
from calib_core.formula.tree import Node, parameter_names

# Names of the margin that are as often a parameter.
_OFTEN_PARAMETERS = ("alpha", "m", "t")
_LOST_SCRIPTS = "Text copied from a PDF loses its superscripts and subscripts"


@dataclass(frozen=True)
class Reading:
    """A formula's tree, and what else its text says.

    Attributes
    ----------
    tree : Node
    starts : mapping of str to float
        The values written for parameters, as in phi(z; k=2).
    variables : tuple of str
        The names read as variables.
    notes : tuple of str
        Remarks for the author.
    advice : str
        What to add to a refusal, should the tree turn out to be no loss.
    title : str
        What code calls its function or class.
    is_code : bool
    """

    tree: Node
    starts: Mapping[str, float] = field(default_factory=dict)
    variables: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    advice: str = ""
    title: str = ""
    is_code: bool = False


class Roles(NamedTuple):
    """How names are to be read. By default the naming rules find the variables, and labels are ±1.

    `prediction` and, with it, `label` are the names that stand for t and y.
    """

    any_labels: bool = False
    prediction: str = ""
    label: str = ""


_USUAL = Roles()


class Draft:
    """`given` names have values: they are no variables, and are not split into letters. Faults raise `InputError`.

    The text is scanned once, and parsed once. Only a role that joins letters into one name, as pt for p·t, makes other
    tokens, and so another syntax tree.

    >>> draft = Draft("phi(z; k=2) = exp(-k*z)")
    >>> draft.names(), draft.read().starts
    (['z'], {'k': 2.0})
    """

    def __init__(self, text: str, given: Collection[str] = (), one_side: bool = False) -> None:
        self.text, self.given, self.one_side = text, frozenset(given), one_side
        self._trees: dict[tuple[tuple[str, str, int], ...], tuple[list[Token], lark.Tree[Any]]] = {}

    @cached_property
    def _single(self) -> str:
        check_length(self.text)
        return without_flat_copy(self.text)

    @cached_property
    def _scanned(self) -> tuple[Head, list[Token]]:
        source = normalise(self._single)
        refuse_foreign(source)
        tokens = scan(source)
        pair_brackets(tokens)
        return split_head(tokens, self.one_side)

    @contextmanager
    def _pointing(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(str(error), self.text, min(error.position or 0, len(self.text))) from None

    def tokens(self) -> list[Token]:
        """Those of the right-hand side, before any name has a meaning."""
        head, tokens = self._scanned
        return [token for form in split_forms(tokens) for token in _classified(form, {*head.parameters}, ())]

    def names(self, whole: Collection[str] = ()) -> list[str]:
        """The names on the right-hand side. Those in `whole` are not taken apart."""
        with self._pointing():
            head, tokens = self._scanned
            fixed = {*head.parameters}
            names = (token.text for token in _classified(split_forms(tokens)[0], fixed, whole) if token.type == "NAME")
        return [name for name in dict.fromkeys(names) if name not in CONSTANTS and name not in fixed]

    def read(self, roles: Roles = _USUAL) -> Reading:
        """With advice, where the text may have lost its superscripts."""
        with self._pointing():
            single = self._single
            try:
                reading = self.literally(roles)
            except InputError as error:
                advice = self._likely_formula(lost_scripts(single, (), self.given), roles)
                raise InputError(f"{error} {advice}".strip(), position=error.position) from None
            repairs = lost_scripts(single, reading.variables, self.given)
            if not (advice := self._likely_formula(repairs, roles)):
                return reading
            strongest = max(repairs, key=lambda repair: repair.evidence)
            if strongest.evidence is Evidence.FAINT:
                return replace(reading, advice=advice)
            place = _place(single, strongest)
            if strongest.evidence is Evidence.CLEAR:
                message = f"{place} is ambiguous. {advice} A product takes a *, as in e*z or cos(2*z)."
                raise InputError(message, position=strongest.start)
            note = f"{place} was read as it stands, with nothing raised or lowered. {advice}"
            return replace(reading, notes=(*reading.notes, note), advice=advice)

    def literally(self, roles: Roles = _USUAL) -> Reading:
        """Without a word on what the text probably means."""
        with self._pointing():
            try:
                return self._read(self.given, roles)
            except RivalVariablesError as error:
                if reading := self._without_rival(roles, error.names):
                    return reading
                raise

    def _likely_formula(self, repairs: Sequence[Repair], roles: Roles) -> str:
        """A sentence that offers the repaired text, provided that this can be read."""
        if not repairs:
            return ""
        likely = repaired(self._single, repairs)
        # What a repair has wrapped, as the (1 + z2) of cos2(1 + z2), may need one too.
        likely = repaired(likely, lost_scripts(likely, (), self.given))
        try:
            Draft(likely, self.given, self.one_side).literally(roles)
        except InputError:
            return ""
        return f"{_LOST_SCRIPTS}: is {likely} meant?"

    def _without_rival(self, roles: Roles, rivals: Sequence[str]) -> Reading | None:
        """The margin takes every value, so in α/(α − 1)·σ(z) it cannot be α."""
        try:
            readings = {name: self._read(self.given | {*rivals} - {name}, roles) for name in rivals}
        except InputError:
            return None

        def has_gap(name: str) -> bool:
            tree = next(reading.tree for margin, reading in readings.items() if margin != name)
            others = unremarkable_values(tree)
            gaps = (gap for value in (0.0, 1.0) for gap in singular_parts(tree, others | {name: value}))
            return any(name in parameter_names(gap.part) for gap in gaps)

        excluded = [name for name in rivals if has_gap(name)]
        if len(excluded) != len(rivals) - 1 or not all(name in _OFTEN_PARAMETERS for name in excluded):
            return None
        (variable,) = {*rivals} - {*excluded}
        note = f"{variable} is read as the variable, since {' and '.join(excluded)} cannot take every value."
        return replace(readings[variable], notes=(note,))

    def _read(self, given: frozenset[str], roles: Roles) -> Reading:
        head, tokens = self._scanned
        if not tokens:
            raise InputError("The formula is empty. Type a loss, such as max(0, 1 - a).", position=len(self._single))
        first, *others = split_forms(tokens)
        if others and not head.present:
            raise others[0][0].refusal(
                "This is an equation between two formulas. Give one expression, or start with phi(a) = or L(y, t) =."
            )
        if len(others) >= MAX_EQUAL_FORMS:
            raise others[-1][0].refusal(
                f"This chain of equations is too long: the limit is {MAX_EQUAL_FORMS} formulas."
            )
        reading = self._read_form(head, first, given, roles)
        for form in others:
            check_same_function(reading.tree, self._read_form(head, form, given, roles).tree, head.starts, form[0])
        return reading

    def _read_form(self, head: Head, tokens: Sequence[Token], given: frozenset[str], roles: Roles) -> Reading:
        one_side, prediction = self.one_side, roles.prediction
        known = given | {*head.parameters}
        declared = _declared_names(read_words(head.arguments, known), one_side)
        if prediction:
            declared += filter(None, [prediction, roles.label])
        elif not one_side:
            listed = [name for name in head.parameters if name not in given and name not in head.starts]
            used = [token.text for token in read_words(tokens, known, declared) if token.type == "NAME"]
            declared += (variables := variables_after_semicolon(declared, listed, used))
            known -= {*variables}

        tokens = _classified(tokens, known, declared)
        names = Names(tokens, declared, known)
        names.refuse_unknown_functions()
        if prediction:
            meanings = names.variables_with(prediction, roles.label)
        else:
            meanings = names.variables_of_side() if one_side else names.variables_of_loss()
        spelling = tuple((token.type, token.text, token.position) for token in tokens)
        names.tokens = self._trees[spelling][0] if spelling in self._trees else tokens
        names.assign(meanings)
        if spelling not in self._trees:
            self._trees[spelling] = tokens, syntax_tree(tokens)
        tokens, syntax = self._trees[spelling]
        tree = lowered(syntax)
        check_size(tree)
        return Reading(review(tree, tokens, roles.any_labels), head.starts, tuple(meanings))


def _classified(tokens: Sequence[Token], given: Collection[str], declared: Collection[str]) -> list[Token]:
    tokens = list(map(copy, tokens))  # These stages change them in place.
    return read_cases(read_operators(read_idioms(read_words(tokens, given, declared)), given))


def _place(text: str, repair: Repair) -> str:
    """The stretch that a repair changes, with the bracket that carries it."""
    start = repair.start - (repair.replacement[0] in "^_")
    return ("…" if start < repair.start else "") + " ".join(text[start : repair.end].split())


def _declared_names(arguments: Sequence[Token], one_side: bool) -> list[str]:
    if token := first_non_name(arguments, one_side):
        raise token.refusal(
            "A left-hand side's arguments must be names, as in phi(a) or L(y, t). After it, give one expression."
        )
    return list(dict.fromkeys(token.text for token in arguments if token.type == "NAME"))
