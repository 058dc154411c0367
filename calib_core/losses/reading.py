"""From a name or a formula to its tree, a value for each parameter, and its scanned sides."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import number
from calib_core._util.errors import InputError
from calib_core._util.values import remembered
from calib_core.engine.infimum import LossCurve
from calib_core.engine.sides import FormulaSide, Side
from calib_core.formula import tree
from calib_core.formula.interpretation import Interpretation, interpret, interpret_side
from calib_core.formula.numerics.singular import singular_parts
from calib_core.formula.numerics.specialise import is_beyond_reach, specialise
from calib_core.formula.parse import parse_formula
from calib_core.formula.printing import to_text
from calib_core.formula.reading.draft import Reading
from calib_core.formula.reading.limits import MAX_PARAMETERS
from calib_core.formula.reading.plausibility import Sense, leaves_a_class_out, sense_of, sides_at_scores
from calib_core.formula.rewriting import by_label, clipped, side_of
from calib_core.formula.tree import Node, Variable, parameter_names
from calib_core.losses import catalog
from calib_core.losses.starting_values import USUAL_START, other_starts, small_starts

_MOST_STARTS_SCANNED, _MOST_STARTS_TRIED = 8, 40
# Distances of η from ½. At the nearer ones a true gap may be too small to see.
_NEARER, _FURTHER = np.geomspace(1e-8, 0.04, 18), np.linspace(0.05, 0.5, 10)


class Typed(NamedTuple):
    """What a loss was read from: the arguments of `Loss.parse` or `Loss.from_sides`."""

    text: str
    negative: str | None
    given: tuple[tuple[str, float], ...]
    labels: str = "auto"
    prediction: str = "auto"
    bound: float | None = None

    @property
    def is_text_alone(self) -> bool:
        """Whether `parse` needs nothing but the text and the parameters."""
        return self == Typed(self.text, None, self.given)


class Scanned(NamedTuple):
    params: dict[str, float]
    sides: tuple[Side, Side]
    curve: LossCurve


class Started(NamedTuple):
    """A text as a scanned loss. `notes` say what was decided or doubted on the way."""

    scanned: Scanned
    tree: Node
    entry: catalog.Entry | None
    notes: tuple[str, ...]
    meaning: Interpretation


def read(
    text: str, negative: str | None = None, given: tuple[str, ...] = (), labels: str = "auto", prediction: str = "auto"
) -> tuple[Node, catalog.Entry | None]:
    """The tree of a name or formula, or of two sides, before any parameter has a value."""
    meaning, entry = interpreted(text, negative, given, labels, prediction)
    return meaning.reading.tree, entry


def written_values(
    text: str, negative: str | None = None, given: tuple[str, ...] = (), labels: str = "auto", prediction: str = "auto"
) -> Mapping[str, float]:
    """The values that a formula's left-hand side gives its parameters. The arguments are those of `read`.

    >>> written_values("phi(z; k=2) = exp(-k*z)")
    {'k': 2.0}
    """
    return interpreted(text, negative, given, labels, prediction)[0].reading.starts


@remembered(256)
def interpreted(
    text: str, negative: str | None, given: tuple[str, ...], labels: str, prediction: str
) -> tuple[Interpretation, catalog.Entry | None]:
    if negative is not None:
        sides = [interpret_side(side, given) for side in (text, negative)]
        convention = max((side.convention for side in sides), key=lambda each: not each.is_plain)
        return Interpretation(_joined(*(side.reading for side in sides)), convention), None
    if entry := catalog.find(text):
        defaults = {name: known.default for name, known in entry.parameters.items()}
        return Interpretation(Reading(parse_formula(entry.formula, tuple(entry.parameters)), defaults)), entry
    try:
        return interpret(text, given, labels, prediction), None
    except InputError:
        if near := catalog.suggest(text):
            raise InputError(f"There is no loss called “{text.strip()}”. Did you mean {near.name}?") from None
        raise


def _joined(positive: Reading, negative: Reading) -> Reading:
    for name, value in positive.starts.items():
        if name != "y" and negative.starts.get(name, value) != value:
            raise InputError(
                f"The two sides share {name}, but give it the values {value:g} and {negative.starts[name]:g}. "
                "Rename it on one side."
            )
    return Reading(
        by_label(positive.tree, negative.tree),
        starts={**positive.starts, **negative.starts},
        notes=tuple(dict.fromkeys([*positive.notes, *negative.notes])),
        advice=f"{positive.advice} {negative.advice}".strip(),
    )


def plainly_read(node: Node) -> str:
    """A text for this tree that is not taken for one with labels 0 and 1."""
    text = to_text(node)
    with suppress(InputError):
        if tree.LABEL in tree.walk(node) and not interpret(text).convention.is_plain:
            return to_text(by_label(side_of(node, 1), side_of(node, -1)))
    return text


def frozen_params(params: Mapping[str, float] | None) -> tuple[tuple[str, float], ...]:
    return tuple(sorted((name, number(value, f"The parameter {name}")) for name, value in (params or {}).items()))


def read_and_scan(typed: Typed) -> Started:
    """A name or formula, or two sides, with the given values and a starting value for each other parameter."""
    given = tuple(name for name, _ in typed.given)
    meaning, entry = interpreted(typed.text, typed.negative, given, typed.labels, typed.prediction)
    # A text that is calibrated at ½ as it stands is never read otherwise, whatever the quick evidence said.
    if meaning.plain:
        with suppress(InputError):
            if _is_balanced(_scan_of(meaning.plain, entry, typed._replace(bound=None)).scanned.curve):
                meaning = meaning.plain
    return _scan_of(meaning, entry, typed)


def _is_balanced(curve: LossCurve) -> bool:
    """Whether the best score has the right sign on both sides of η = ½, as far as can be seen."""
    shift = np.outer([-1, 1], np.append(_NEARER, _FURTHER))
    infima, sign = curve.infima(0.5 + shift, 0.5 - shift), np.sign(shift)
    return bool((infima.gap(sign)[:, _NEARER.size :] > 0).all() and (infima.gap(-sign) == 0).all())


def _scan_of(meaning: Interpretation, entry: catalog.Entry | None, typed: Typed) -> Started:
    reading, given = meaning.reading, typed.given
    if typed.bound is not None:
        reading = replace(reading, tree=clipped(reading.tree, typed.bound))
    names = parameter_names(reading.tree)
    if len(names) > MAX_PARAMETERS:
        raise InputError(f"The formula has {len(names)} parameters; the limit is {MAX_PARAMETERS}.")
    fixed = {name: float(value) for name, value in reading.starts.items() if name in names}
    for name, value in given:
        if name not in names:
            raise InputError(f"This loss has no parameter {name}. It has: {', '.join(names) or 'none'}.")
        fixed[name] = number(value, f"The parameter {name}", entry.parameters[name].least) if entry else value
    small = [each for each in small_starts(reading.tree, fixed) if _is_no_worse(reading.tree, fixed, *each[:2])]
    fixed |= {name: value for name, value, _ in small}
    telling = _telling_starts(reading.tree, fixed)
    scanned = _started(reading, fixed | telling)
    notes = (*reading.notes, *(f"{name} starts at {value:g}, {why}." for name, value, why in small))
    if moved := {name: value for name, value in scanned.params.items() if value != fixed.get(name, USUAL_START)}:
        starts = " and ".join(f"{name} starts at {value:g}" for name, value in moved.items())
        fault = "is of no use for classifying" if telling else "gives no loss"
        notes = (f"{starts}, since the formula {fault} with {_settings(dict.fromkeys(moved, 1.0))}.", *notes)
    return Started(scanned, reading.tree, entry, notes, meaning)


def _is_no_worse(node: Node, fixed: Mapping[str, float], name: str, value: float) -> bool:
    """Whether this value of one parameter gives a loss wherever 1 does."""
    usual = {each: fixed.get(each, USUAL_START) for each in parameter_names(node)}
    with_it, without = (sense_of(sides_at_scores(node, values)) for values in (usual | {name: value}, usual))
    return with_it >= min(without, Sense.USELESS)


def _telling_starts(node: Node, fixed: Mapping[str, float]) -> dict[str, float]:
    """Other starting values, where 1 makes a useless loss: a class weight α would leave 1 − α = 0 for the other,
    and the two hinges of a ramp would cancel."""
    usual = {name: fixed.get(name, USUAL_START) for name in parameter_names(node)}
    free = [name for name in usual if name not in fixed]
    if not free:
        return {}
    sense = sense_of(sides := sides_at_scores(node, usual))
    if sense is not Sense.USELESS and not (sense is Sense.NO_LOSS and leaves_a_class_out(sides)):
        return {}
    tried = islice(other_starts(node, fixed, free), _MOST_STARTS_TRIED)
    return next((each for each in tried if sense_of(sides_at_scores(node, usual | each)) >= Sense.INFORMATIVE), {})


def scan_sides(sides: tuple[Side, Side], symmetric: bool) -> tuple[tuple[Side, Side], LossCurve]:
    """The curve, and equal sides that have learnt from the scan which arithmetic they need."""
    if isinstance(sides[0], FormulaSide):
        return _formula_scan(sides, symmetric)
    return sides, LossCurve.scan(*sides, symmetric)


@remembered(128)
def _formula_scan(sides: tuple[Side, Side], symmetric: bool) -> tuple[tuple[Side, Side], LossCurve]:
    return sides, LossCurve.scan(*sides, symmetric)


def scan_tree(node: Node, params: dict[str, float]) -> Scanned:
    """The formula with exactly these values for its parameters."""
    positive, negative = (FormulaSide(specialise(node, label, params), label) for label in (1.0, -1.0))
    if any(is_beyond_reach(side.tree) for side in (positive, negative)):
        raise InputError("A constant in the formula has over 10^307 digits, so it is as good as infinite, or as 0.")
    symmetric = all(part.name == "a" for part in tree.walk(node) if isinstance(part, Variable))
    return Scanned(params, *scan_sides((positive, negative), symmetric))


def _started(reading: Reading, fixed: Mapping[str, float]) -> Scanned:
    """The loss with its `fixed` values, and with 1 or else a value that works for each other parameter."""
    node = reading.tree
    usual = {name: fixed.get(name, USUAL_START) for name in parameter_names(node)}
    free = [name for name in usual if name not in fixed]
    # A division by 0 need not fail the scan: u^(1/0) passes for a step.
    if free and singular_parts(node, usual) and (other := _started_elsewhere(node, fixed, usual)):
        return other
    try:
        return scan_tree(node, usual)
    except InputError as error:
        singular = singular_parts(node, usual)
        if free and not singular and (other := _started_elsewhere(node, fixed, usual)):
            return other
        message = str(error)
        if singular:
            part, divides = singular[0]
            values, shown = {name: usual[name] for name in parameter_names(part)}, to_text(part, head=False)
            fault = f"it divides by {shown}, which is 0" if divides else f"{shown} has no finite value"
            message = f"With {_settings(values)} the formula is undefined: {fault}."
        kind = InputError if singular else type(error)
        raise kind(f"{message} {reading.advice}".strip(), error.text, error.position) from None


def _started_elsewhere(node: Node, fixed: Mapping[str, float], usual: dict[str, float]) -> Scanned | None:
    free = [name for name in usual if name not in fixed]
    for values in islice(other_starts(node, fixed, free), _MOST_STARTS_SCANNED):
        with suppress(InputError):
            return scan_tree(node, usual | values)
    return None


def _settings(values: Mapping[str, float]) -> str:
    return " and ".join(f"{name} = {value:g}" for name, value in values.items())
