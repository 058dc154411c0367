"""From a Python callable to its scanned sides, with the labels and the prediction that it is written for."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from calib_core._util.errors import InputError
from calib_core.engine.infimum import LossCurve
from calib_core.formula.code.names import is_a_label, is_a_prediction
from calib_core.formula.conventions import Convention
from calib_core.formula.reading.plausibility import SCORES, Sense, sense_of
from calib_core.formula.reading.vocabulary import names_a_probability
from calib_core.losses import sides as loss_sides
from calib_core.losses.elementwise import elementwise

_NAME = "its second argument"
# Not t, which many call the target.
_LETTERS = ("x", "z", "p", "f", "s")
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


def scan_callable(given: Callable[[Any, Any], Any], labels: str, prediction: str) -> ScannedCallable:
    """For arguments named as on a blackboard, the first allowed convention stands if it gives a loss at all."""
    label, predicted = _argument_names(given)
    is_swapped = not is_a_label(label) and (is_a_prediction(label) or (label in _LETTERS and is_a_label(predicted)))
    if is_swapped := (is_swapped and not is_a_prediction(predicted)) or (label, predicted) == ("x", "t"):
        label, predicted = predicted, label
    function = elementwise(partial(_swapped, given) if is_swapped else given, takes_a_label=True)
    notes = (f"{label} is read as the label, and {predicted} as the prediction.",) * is_swapped
    kind = "score" if prediction == "auto" and "logit" in predicted else prediction
    conventions = [replace(each, name=predicted or each.name) for each in _CONVENTIONS]
    first, *others = (
        each for each in conventions if labels in ("auto", each.labels) and kind in ("auto", each.prediction)
    )
    better = _better(function, first, others)
    if not better or not (is_swapped or (is_a_label(label) and len(label) > 1)):
        try:
            scanned = _scanned(function, first)
        except InputError:
            if not better:
                raise
        else:
            return scanned._replace(notes=(*notes, *([f"{first.sentence} {_advice(better)}"] if better else [])))
    return _scanned(function, better)._replace(notes=(better.sentence, *notes))


def _argument_names(function: Callable[..., Any]) -> tuple[str, str]:
    with suppress(TypeError, ValueError):  # Some functions do not tell.
        first, second, *_ = inspect.signature(getattr(function, "forward", function)).parameters
        return first, second
    return "", ""


def _swapped(function: Callable[[Any, Any], Any], label: Any, prediction: Any) -> Any:
    return function(prediction, label)


def _advice(better: Convention) -> str:
    kind = "" if better.prediction == "score" else ', prediction="probability"'
    return f'It looks written for {better.in_words}. If so, pass labels="{better.labels}"{kind}.'


def _scanned(function: Callable[[Any, Any], Any], convention: Convention) -> ScannedCallable:
    sides = loss_sides.of_function(function, convention)
    return ScannedCallable(sides, LossCurve.scan(*sides, symmetric=False), convention, ())


def _better(function: Callable[[Any, Any], Any], first: Convention, others: list[Convention]) -> Convention | None:
    def sense(convention: Convention) -> Sense:
        try:
            return sense_of(np.array([side(SCORES) for side in loss_sides.of_function(function, convention)]))
        except (
            InputError,
            LookupError,
            AssertionError,
            RuntimeError,
        ):  # It may well reject a label that it was not written for.
            return Sense.UNDEFINED

    own = sense(first) if others else Sense.BALANCED
    if own is Sense.BALANCED:
        named = [each for each in others if each.labels == "01" and each.prediction == "probability"]
        return next((each for each in named if names_a_probability(each.name) and sense(each) is own), None)
    # Any formula in a score is a bounded loss in a probability, so with labels ±1 that proves little.
    likely = [each for each in others if each.labels == "01" or own is Sense.UNDEFINED]
    best = max(likely, key=sense, default=None)
    return best if best and sense(best) > max(own, Sense.USELESS) else None
