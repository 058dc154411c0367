"""Which labels, and which kind of prediction, a typed formula is written for.

The plain reading, with y = ±1 and a score, stands unless another has clearly more to be said for it.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core.formula.code.read import read_code
from calib_core.formula.conventions import Convention, Labels, Prediction, converted
from calib_core.formula.numerics.singular import unremarkable_values
from calib_core.formula.reading import vocabulary as names
from calib_core.formula.reading.draft import Draft, Reading, Roles
from calib_core.formula.reading.limits import MAX_CHARACTERS
from calib_core.formula.reading.normalise import normalise
from calib_core.formula.reading.other_labels import with_other_labels
from calib_core.formula.reading.plausibility import (
    Sense,
    are_mirror_images,
    label_meets_a_probability,
    labels_suited,
    leaves_a_class_out,
    sense_of,
    sides_at_scores,
    squashes_twice,
    takes_logits,
)
from calib_core.formula.reading.review import needs_zero_one_labels
from calib_core.formula.tree import LABEL, MARGIN, SCORE, Node, call, parameter_names, substitute, walk

# A remark after the formula, such as ", y ∈ {0, 1}" or "where p = σ(t)", once spaces are removed.
_REMARK_START = re.compile(r"[,;]|\b(?:where|with|for|and)\b")
_REMARK = re.compile(
    r"(?:[,;]|where|with|for|and)+(?:"
    r"y(?:_\w+)?(?:∈|\\?in)\\?\{(?:(?P<zero_one>0,1|1,0)|-1,\+?1|\+?1,-1|(?:±|\\pm)1)\\?\}"
    r"|(?:p|phat|yhat)(?:_\w+)?(?P<probability>(?:∈|\\?in)[(\[]0,1[)\]]|=(?:\\?sigma|sigmoid)\([tzsf]\))"
    r")\.?"
)
_LONGEST_REMARK = 80
_NEVER_PARAMETERS = (names.SCORES - {"s"}) | names.EXPLICIT_MARGINS


class Interpretation(NamedTuple):
    """A text's meaning. `reading.tree` is in Calib's terms, and `written` in the text's own.

    `plain` is the plain reading, if the text has one and it was passed over without the user's say.
    `is_open` tells whether the text leaves a choice, so that one made for it is worth keeping.
    """

    reading: Reading
    convention: Convention = Convention()
    written: Node | None = None
    plain: "Interpretation | None" = None
    is_open: bool = False

    @property
    def shown(self) -> Node:
        """The tree to print: in the text's own terms, where those are not Calib's."""
        if self.written is None or self.convention.is_plain:
            return self.reading.tree
        return self.convention.with_own_names(self.written)


@dataclass(frozen=True)
class _Candidate:
    written: Reading
    convention: Convention
    is_literal: bool = False

    @cached_property
    def tree(self) -> Node:
        return converted(self.written.tree, self.convention)

    @cached_property
    def sides(self) -> Array:
        return sides_at_scores(self.tree, unremarkable_values(self.written.tree))

    @cached_property
    def sense(self) -> Sense:
        """The better of two trials, so that no one value of a parameter decides."""
        usual = {name: self.written.starts.get(name, 1.0) for name in parameter_names(self.tree)}
        return max(sense_of(self.sides), sense_of(sides_at_scores(self.tree, usual)) if usual else Sense.UNDEFINED)

    @cached_property
    def in_the_score(self) -> Node:
        """The formula with its own label, and with σ(t) for a probability."""
        if self.convention.prediction == "score":
            return self.written.tree
        return substitute(self.written.tree, lambda leaf: call("sigmoid", leaf) if leaf == SCORE else leaf)

    @cached_property
    def suited(self) -> Labels | None:
        return labels_suited(self.in_the_score, unremarkable_values(self.in_the_score))

    @cached_property
    def is_a_forecast(self) -> bool:
        """Whether it makes sense for labels 0 and 1 that meet a sigmoid, or a prediction named like a probability."""
        if self.convention.labels != "01" or not self.is_named_so or self.sense < Sense.INFORMATIVE:
            return False
        return label_meets_a_probability(self.in_the_score, unremarkable_values(self.in_the_score))

    @property
    def is_named_so(self) -> bool:
        """Whether the prediction's name suggests what it is taken for. Beside labels ±1, p is often "prediction"."""
        convention = self.convention
        suggests = names.names_a_probability(convention.name) and convention.labels != "pm1"
        return suggests == (convention.prediction != "score")

    @property
    def merit(self) -> tuple[bool, bool, bool, Sense, bool, bool]:
        is_suited = self.suited is not None and self.suited == self.convention.labels
        is_usual = self.written.is_code and (self.convention.labels == "01") == (self.convention.prediction != "score")
        return self.sense >= Sense.INFORMATIVE, is_suited, self.is_a_forecast, self.sense, self.is_named_so, is_usual

    @property
    def warning(self) -> str:
        """Of a common slip in training code."""
        name, tree = self.convention.name, self.written.tree
        if self.convention.prediction != "score" and "logit" in name:
            return (
                f"{name} is named like a score, but is used as a probability. If it is a score, a sigmoid is missing."
            )
        if self.convention.prediction == "score" and len(name) > 2 and names.names_a_probability(name):
            what = f"{name} is named like a probability, but" if takes_logits(tree, exactly=True) else ""
        else:
            what = "The result of a sigmoid" if squashes_twice(tree) else ""
        return what and f"{what} is passed as logits. If the sigmoid is applied twice, that is probably a bug."

    def differs_from(self, other: "_Candidate") -> bool:
        return not np.allclose(self.sides, other.sides, rtol=1e-9, atol=0, equal_nan=True)

    def interpreted(self, doubt: str = "", plain: "_Candidate | None" = None, is_open: bool = False) -> Interpretation:
        written, convention = self.written, self.convention
        has_own_names = written.is_code and (convention.label_name != "y" or convention.name not in "taz")
        notes = [
            *([] if convention.is_plain and not doubt and not has_own_names else [convention.sentence]),
            *filter(None, [doubt, self.warning]),
        ]
        reading = replace(written, tree=self.tree, notes=(*notes, *written.notes))
        kept = plain.interpreted(_doubt(self), is_open=True) if plain else None
        return Interpretation(reading, convention, written.tree, kept, is_open or bool(doubt))


def interpret(text: str, given: Collection[str] = (), labels: str = "auto", prediction: str = "auto") -> Interpretation:
    """The meaning of a formula. `given` names are parameters; `labels` and `prediction` are as for `Loss.parse`.

    >>> interpret("max(0, 1 - (2*y - 1)*t)").convention.labels, interpret("max(0, 1 - y*t)").convention.labels
    ('01', 'pm1')
    """
    text, labels, prediction = _without_remarks(text, labels, prediction)
    draft, literal, refusal = Draft(text, given), None, None
    if code := read_code(text, given):
        options = list(_conventions(code, is_in_a_score(code), any_prediction=prediction != "auto"))
    else:
        try:
            literal = draft.read()
        except InputError as error:
            refusal = error
        options = list(_options(draft, literal, any_prediction=prediction != "auto"))
    allowed = [option for option in options if _is_allowed(option.convention, labels, prediction)]
    is_free = labels == prediction == "auto"
    plain = next((option for option in allowed if option.is_literal), None)
    chosen = _best(allowed, plain, must_choose=bool(code) or not is_free)
    if chosen is None:
        for name in _probability_names(draft) if refusal and "probability" in str(refusal) else ():
            draft.read(Roles(True, name))  # Its own fault is more to the point.
        raise refusal or InputError("This formula has no variable that could be read in that way.")
    if "logit" in chosen.convention.name and chosen is not plain and chosen.sense is Sense.UNDEFINED:
        name = chosen.convention.name
        raise InputError(
            f"This formula is undefined for some values of {name}, which is a score and can be any number. "
            f"If it needs a probability, write sigmoid({name})."
        )
    rival = _rival(chosen, options) if len(options) > 1 else None
    if not is_free:
        return chosen.interpreted(is_open=bool(rival))
    may_yield = plain and chosen is not plain and not (chosen.is_a_forecast and plain.suited != "pm1")
    return chosen.interpreted(_doubt(rival) if rival else "", plain if may_yield else None)


def is_in_a_score(code: Reading) -> bool:
    """Whether code could be meant in Calib's own terms, with labels ±1 and a score."""
    is_named_otherwise = any(map(names.names_a_probability, code.variables)) and not takes_logits(code.tree, True)
    return not is_named_otherwise and not needs_zero_one_labels(code.tree)


def interpret_side(text: str, given: Collection[str] = ()) -> Interpretation:
    """The meaning of one side of a loss, which is in the score or else in the probability of the label 1."""
    if code := read_code(text, given, one_side=True):
        return Interpretation(code) if is_in_a_score(code) else _side_in_a_probability(code, code.variables[-1])
    try:
        return Interpretation(Draft(text, given, one_side=True).read())
    except InputError:
        draft = Draft(text, given)
        with suppress(InputError):
            for name in _probability_names(draft):
                written = draft.read(Roles(True, name))
                if name not in names.TRUE_CLASS_PROBABILITIES and LABEL not in walk(written.tree):
                    return _side_in_a_probability(written, name)
        raise


def _side_in_a_probability(written: Reading, name: str) -> Interpretation:
    convention = Convention(None, "probability", name)
    tree = substitute(written.tree, lambda leaf: call("sigmoid", leaf) if leaf == SCORE else leaf)
    return Interpretation(replace(written, tree=tree, notes=(convention.sentence,)), convention)


def _without_remarks(text: str, labels: str, prediction: str) -> tuple[str, str, str]:
    """The formula alone, and the choices with what its closing remarks state in place of "auto"."""
    if len(text) > MAX_CHARACTERS:
        return text, labels, prediction
    source = normalise(text)
    end = len(source.text)
    for start in reversed([match.start() for match in _REMARK_START.finditer(source.text)]):
        remark = re.sub(r"[\s\u200b]", "", source.text[start:end]) if end - start <= _LONGEST_REMARK else "?"
        if match := _REMARK.fullmatch(remark):
            if match["probability"]:
                prediction = "probability" if prediction == "auto" else prediction
            elif labels == "auto":
                labels = "01" if match["zero_one"] else "pm1"
        if match or (end < len(source.text) and _REMARK_START.fullmatch(remark)):
            end = start
    if end == len(source.text):
        return text, labels, prediction
    return re.sub(r"\\(?:text\w*|mbox) ?\{ ?$", "", text[: source.origins[end]]), labels, prediction


def _is_allowed(convention: Convention, labels: str, prediction: str) -> bool:
    return (labels == "auto" or convention.labels in (None, labels)) and prediction in ("auto", convention.kind)


def _probability_names(draft: Draft) -> list[str]:
    found = draft.names([name for name in names.PROBABILITIES if name not in draft.given])
    return [name for name in names.PROBABILITIES if name in found and name not in draft.given][:1]


def _options(draft: Draft, literal: Reading | None, any_prediction: bool) -> Iterator[_Candidate]:
    """Every reading worth a trial: first with the usual naming rules, then with another name as the prediction."""
    usual: list[_Candidate] = []
    with suppress(InputError):
        usual = list(_conventions(literal or draft.read(Roles(any_labels=True)), bool(literal), any_prediction))
    if renamed := list(_with_unusual_label(draft, any_prediction)):
        yield from (*(option for option in usual if option.is_literal), *renamed)
        return
    # A text that was refused for another cause than its labels is not to slip through as the plain reading.
    yield from (option for option in usual if literal or not option.convention.is_plain)
    variable = usual[0].convention.name if usual else ""
    if literal and not parameter_names(literal.tree):  # Then it has no other name to try.
        return
    with suppress(InputError):
        for name in _probability_names(draft):
            if name == variable:
                continue
            written = draft.read(Roles(True, name))
            demoted = {*parameter_names(written.tree)} - draft.given
            is_taken = variable in demoted and any(option.sense >= Sense.USELESS for option in usual)
            if not is_taken and _NEVER_PARAMETERS.isdisjoint(demoted):
                yield from _conventions(written, False, any_prediction)
    if all(option.sense is Sense.UNDEFINED for option in usual):
        with suppress(InputError):
            yield from _with_unusual_name(draft, any_prediction)


def _with_unusual_name(draft: Draft, any_prediction: bool) -> Iterator[_Candidate]:
    """Beside 0/1 labels there is no margin for z or x to be confused with, so any name may be the prediction."""
    found = [name for name in draft.names() if name not in draft.given and name not in names.LABELS]
    if not names.SCORES.isdisjoint(found) or any(name in names.PROBABILITIES for name in found):
        return
    for name in found if len(found) == 1 else [name for name in names.OTHER_PREDICTIONS if name in found][:1]:
        options = _conventions(draft.read(Roles(True, name)), False, any_prediction)
        yield from (option for option in options if option.convention.labels == "01" or any_prediction)


def _with_unusual_label(draft: Draft, any_prediction: bool) -> Iterator[_Candidate]:
    for written in with_other_labels(draft):
        options = _conventions(written, False, any_prediction)
        yield from (each for each in options if each.convention.labels == "01" and each.sense >= Sense.INFORMATIVE)


def _conventions(written: Reading, is_literal: bool, any_prediction: bool) -> Iterator[_Candidate]:
    leaves = set(walk(written.tree))
    named = written.variables[-1:] if written.is_code else [x for x in written.variables if x not in names.LABELS]
    name = next(iter(named), "t")
    label = written.variables[0] if written.is_code and LABEL in leaves else "y"
    labelled: tuple[Labels | None, ...] = ("pm1", "01") if LABEL in leaves else (None,)
    # Beside a label, the t of p_t may be a time.
    kinds: list[Prediction] = ["true class"] if LABEL not in leaves or name in names.TRUE_CLASS_PROBABILITIES else []
    kinds += ["probability"] if LABEL in leaves else []
    for labels in labelled:
        as_score = _Candidate(written, Convention(labels, "score", name, label), is_literal and labels != "01")
        if labels is None and SCORE in leaves and not is_literal:
            margin = substitute(written.tree, lambda leaf: MARGIN if leaf == SCORE else leaf)
            as_score = replace(as_score, written=replace(written, tree=margin))
        if (
            is_literal
            or any_prediction
            or (labels and (name not in names.TRUE_CLASS_PROBABILITIES or takes_logits(written.tree, True)))
        ):
            yield as_score
        if not (labels and MARGIN in leaves) and (any_prediction or _may_be_probability(as_score)):
            yield from (_Candidate(written, Convention(labels, kind, name, label)) for kind in kinds)


def _may_be_probability(as_score: _Candidate) -> bool:
    """By its name, or because the formula makes no sense otherwise. What goes into a sigmoid never is."""
    labels, name, written = as_score.convention.labels, as_score.convention.name, as_score.written
    if names.names_a_probability(name):
        return not ((labels or written.is_code) and takes_logits(written.tree, exactly=True))
    if takes_logits(written.tree) and as_score.sense is not Sense.UNDEFINED:
        return False
    if labels == "01" and name in names.PREDICTIONS:
        return True
    could_be = (
        (written.is_code or "logit" not in name) if labels == "01" else labels == "pm1" and name in names.PREDICTIONS
    )
    # Code clips a probability, which makes it defined for every score.
    return could_be and as_score.sense < (Sense.INFORMATIVE if written.is_code else Sense.NO_LOSS)


def _best(options: list[_Candidate], plain: _Candidate | None, must_choose: bool) -> _Candidate | None:
    others = [option for option in options if option is not plain]
    if not others:
        return plain
    best = max(others, key=lambda option: option.merit)
    if plain is None:
        is_evident = best.suited == best.convention.labels == "01" or best.convention.name in names.PROBABILITIES
        return best if best.sense >= Sense.INFORMATIVE or is_evident or must_choose else None
    if not best.differs_from(plain):
        return plain
    if best.sense >= Sense.INFORMATIVE > plain.sense:
        is_for_signs = plain.suited == "pm1" and not leaves_a_class_out(plain.sides)
        return plain if best.convention.labels == "01" and is_for_signs else best
    is_for_zero_one = (
        best.convention.labels == "01"
        and plain.suited != "pm1"
        and (
            best.suited == "01"
            or best.is_a_forecast
            or (are_mirror_images(best.sides) and not are_mirror_images(plain.sides))
        )
    )
    if is_for_zero_one and best.sense >= min(plain.sense, Sense.INFORMATIVE):
        return best
    return plain


def _rival(chosen: _Candidate, options: list[_Candidate]) -> _Candidate | None:
    """Another reading that gives a sensible loss, and that nothing in the text rules out."""
    mine = chosen.convention
    for other in sorted(options, key=lambda option: option.merit, reverse=True):
        if other is chosen or other.sense < max(chosen.sense, Sense.INFORMATIVE) or not other.differs_from(chosen):
            continue
        by_labels = other.convention.labels != mine.labels and chosen.suited == mine.labels
        by_name = mine.prediction != "score" and chosen.is_named_so and not other.is_named_so
        if not (by_labels or by_name):
            return other
    return None


def _doubt(rival: _Candidate) -> str:
    return f"It would also make a sensible loss with {rival.convention.in_words}."
