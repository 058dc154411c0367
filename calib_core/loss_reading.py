"""From a name or a formula to its tree, a value for each parameter, and its scanned sides."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from calib_core import catalog
from calib_core.arrays import number
from calib_core.engine.infimum import LossCurve
from calib_core.engine.sides import FormulaSide, Side
from calib_core.errors import InputError
from calib_core.formula import tree
from calib_core.formula.parse import Reading, parse_formula, read_formula
from calib_core.formula.printing import to_text
from calib_core.formula.rewriting import by_label
from calib_core.formula.singular import singular_parts
from calib_core.formula.specialise import specialise
from calib_core.formula.tree import Node, Variable, parameter_names
from calib_core.starting_values import USUAL_START, other_starts
from calib_core.values import remembered

MAX_PARAMETERS = 8
_MOST_STARTS_SCANNED = 8


class Typed(NamedTuple):
    """What a loss was read from."""

    text: str
    negative: str | None
    given: tuple[tuple[str, float], ...]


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


def read(text: str, negative: str | None = None, given: tuple[str, ...] = ()) -> tuple[Node, catalog.Entry | None]:
    """The tree of a name or formula, or of two sides, before any parameter has a value."""
    reading, entry = _reading(text, negative, given)
    return reading.tree, entry


def written_values(text: str, negative: str | None = None, given: tuple[str, ...] = ()) -> Mapping[str, float]:
    """The values that a formula's left-hand side gives its parameters. The arguments are those of `read`.

    >>> written_values("phi(z; k=2) = exp(-k*z)")
    {'k': 2.0}
    """
    return _reading(text, negative, given)[0].starts


@remembered(256)
def _reading(text: str, negative: str | None, given: tuple[str, ...]) -> tuple[Reading, catalog.Entry | None]:
    if negative is not None:
        return _joined(*(read_formula(side, given, one_side=True) for side in (text, negative))), None
    if entry := catalog.find(text):
        defaults = {name: known.default for name, known in entry.parameters.items()}
        return Reading(parse_formula(entry.formula, tuple(entry.parameters)), defaults), entry
    try:
        return read_formula(text, given), None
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


def frozen_params(params: Mapping[str, float] | None) -> tuple[tuple[str, float], ...]:
    return tuple(sorted((name, number(value, f"The parameter {name}")) for name, value in (params or {}).items()))


def read_and_scan(text: str, negative: str | None, given: tuple[tuple[str, float], ...]) -> Started:
    """A name or formula, or two sides, with the `given` values and a starting value for each other parameter."""
    reading, entry = _reading(text, negative, tuple(name for name, _ in given))
    names = parameter_names(reading.tree)
    if len(names) > MAX_PARAMETERS:
        raise InputError(f"The formula has {len(names)} parameters; the limit is {MAX_PARAMETERS}.")
    fixed = {name: value for name, value in reading.starts.items() if name in names}
    for name, value in given:
        if name not in names:
            raise InputError(f"This loss has no parameter {name}. It has: {', '.join(names) or 'none'}.")
        fixed[name] = number(value, f"The parameter {name}", entry.parameters[name].least) if entry else value
    scanned = _started(reading, fixed)
    notes = reading.notes
    if moved := {name: value for name, value in scanned.params.items() if value != fixed.get(name, USUAL_START)}:
        starts = " and ".join(f"{name} starts at {value:g}" for name, value in moved.items())
        notes = (f"{starts}, since the formula gives no loss with {_settings(dict.fromkeys(moved, 1.0))}.", *notes)
    return Started(scanned, reading.tree, entry, notes)


def scan_sides(sides: tuple[Side, Side], symmetric: bool) -> tuple[tuple[Side, Side], LossCurve]:
    """The curve, and equal sides that have learnt from the scan which arithmetic they need."""
    if isinstance(sides[0], FormulaSide):
        return _formula_scan(sides, symmetric)
    return sides, LossCurve.scan(*sides, symmetric)


@remembered(128)
def _formula_scan(sides: tuple[Side, Side], symmetric: bool) -> tuple[tuple[Side, Side], LossCurve]:
    return sides, LossCurve.scan(*sides, symmetric)


def _scanned(node: Node, params: dict[str, float]) -> Scanned:
    sides = FormulaSide(specialise(node, 1.0, params), 1.0), FormulaSide(specialise(node, -1.0, params), -1.0)
    symmetric = all(part.name == "a" for part in tree.walk(node) if isinstance(part, Variable))
    return Scanned(params, *scan_sides(sides, symmetric))


def _started(reading: Reading, fixed: Mapping[str, float]) -> Scanned:
    """The loss with its `fixed` values, and with 1 or else a value that works for each other parameter."""
    node = reading.tree
    usual = {name: fixed.get(name, USUAL_START) for name in parameter_names(node)}
    free = [name for name in usual if name not in fixed]
    # A division by 0 need not fail the scan: u^(1/0) passes for a step.
    if free and singular_parts(node, usual) and (other := _started_elsewhere(node, fixed, usual)):
        return other
    try:
        return _scanned(node, usual)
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
        raise InputError(f"{message} {reading.advice}".strip(), error.text, error.position) from None


def _started_elsewhere(node: Node, fixed: Mapping[str, float], usual: dict[str, float]) -> Scanned | None:
    free = [name for name in usual if name not in fixed]
    for values in islice(other_starts(node, fixed, free), _MOST_STARTS_SCANNED):
        with suppress(InputError):
            return _scanned(node, usual | values)
    return None


def _settings(values: Mapping[str, float]) -> str:
    return " and ".join(f"{name} = {value:g}" for name, value in values.items())
