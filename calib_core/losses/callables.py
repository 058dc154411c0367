"""From a Python callable to its scanned sides, with the labels and the prediction that it is written for."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from calib_core._util.errors import InputError
from calib_core.engine.infimum import LossCurve
from calib_core.formula.conventions import Convention
from calib_core.formula.reading.plausibility import SCORES, Sense, sense_of
from calib_core.formula.reading.vocabulary import PROBABILITIES
from calib_core.losses import sides as loss_sides

_NAME = "its second argument"
_CONVENTIONS = (
    Convention("pm1", "score", _NAME),
    Convention("01", "score", _NAME),
    Convention("01", "probability", _NAME),
    Convention("pm1", "probability", _NAME),
)


class ScannedCallable(NamedTuple):
    sides: loss_sides.Sides
    curve: LossCurve
    convention: Convention
    notes: tuple[str, ...]


def scan_callable(function: Callable[[Any, Any], Any], labels: str, prediction: str) -> ScannedCallable:
    """The first allowed convention stands if it gives a loss at all. A better-looking one then only earns a note."""
    first, *others = (
        each for each in _CONVENTIONS if labels in ("auto", each.labels) and prediction in ("auto", each.prediction)
    )
    try:
        scanned = _scanned(function, first)
    except InputError:
        if not (better := _better(function, first, others)):
            raise
        return _scanned(function, better)._replace(notes=(better.sentence,))
    if not (better := _better(function, first, others)):
        return scanned
    kind = "" if better.prediction == "score" else ', prediction="probability"'
    advice = f'It looks written for {better.in_words}. If so, pass labels="{better.labels}"{kind}.'
    return scanned._replace(notes=(f"{first.sentence} {advice}",))


def _scanned(function: Callable[[Any, Any], Any], convention: Convention) -> ScannedCallable:
    sides = loss_sides.of_function(function, convention)
    return ScannedCallable(sides, LossCurve.scan(*sides, symmetric=False), convention, ())


def _better(function: Callable[[Any, Any], Any], first: Convention, others: list[Convention]) -> Convention | None:
    def sense(convention: Convention) -> Sense:
        try:
            return sense_of(np.array([side(SCORES) for side in loss_sides.of_function(function, convention)]))
        except (InputError, LookupError, AssertionError):  # It may well reject a label that it was not written for.
            return Sense.UNDEFINED

    own = sense(first) if others else Sense.BALANCED
    if own is Sense.BALANCED:
        named = [each for each in others if each.labels == "01" and each.prediction == "probability"]
        return next((each for each in named if _takes_a_probability(function) and sense(each) is own), None)
    # Any formula in a score is a bounded loss in a probability, so with labels ±1 that proves little.
    likely = [each for each in others if each.labels == "01" or own is Sense.UNDEFINED]
    best = max(likely, key=sense, default=None)
    return best if best and sense(best) > max(own, Sense.USELESS) else None


def _takes_a_probability(function: Callable[[Any, Any], Any]) -> bool:
    """By the name of its second argument."""
    names: tuple[str, ...] = getattr(getattr(function, "__code__", None), "co_varnames", ())
    return len(names) > 1 and names[1] in PROBABILITIES
