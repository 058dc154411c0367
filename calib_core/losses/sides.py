"""The two sides of a loss as a pair: made from a callable, and evaluated."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Values, checked, unwrap
from calib_core._util.errors import InputError
from calib_core._util.special import expit
from calib_core.engine.infimum import LossCurve
from calib_core.engine.sides import CallableSide, Side
from calib_core.formula.conventions import Convention

Sides: TypeAlias = tuple[Side, Side]


class ScanRecipe(NamedTuple):
    """What makes a loss's curve from its sides."""

    is_mirrored: bool
    weights: tuple[float, float]


def of_margin(function: Callable[[Any], Any]) -> Sides:
    """The sides of L(y, t) = function(y·t)."""
    return CallableSide(function, 1.0), CallableSide(partial(_at_multiple, function, -1.0), -1.0)


def of_function(function: Callable[[Any, Any], Any], convention: Convention) -> Sides:
    """The sides of function(label, prediction), where the convention says what those two are."""
    if convention.prediction == "probability":
        function = partial(_at_probability, function)
    negative_label = 0.0 if convention.labels == "01" else -1.0
    positive, negative = (partial(_with_label, function, label) for label in (1.0, negative_label))
    return CallableSide(positive, 1.0), CallableSide(negative, -1.0)


# Unlike a lambda, a partial application of these can be pickled.
def _at_multiple(function: Callable[[Any], Any], factor: float, t: Any) -> Any:
    return function(factor * t)


def _with_label(function: Callable[[Any, Any], Any], label: float, t: Any) -> Any:
    return function(np.full_like(t, label) if np.ndim(t) else label, t)


def _at_probability(function: Callable[[Any, Any], Any], label: Any, t: Any) -> Any:
    return function(label, expit(t))


def values_at(sides: Sides, curve: LossCurve, y: ArrayLike, t: ArrayLike) -> Values:
    """L(y, t), with the curve's weights, its limits, and its exact values at jumps."""
    labels, scores = checked(y, "The label y"), checked(t, "The score t")
    if (np.abs(labels) != 1).any():
        raise InputError("A label must be −1 or +1.")
    labels, scores = np.broadcast_arrays(labels, scores)
    values = np.empty(scores.shape)
    for label, side, factor in zip((1, -1), sides, curve.factors, strict=True):
        rows = labels == label
        if rows.any():
            with np.errstate(over="ignore"):
                values[rows] = factor * _limited(curve, side, label, scores[rows])
    return unwrap(values)


def _limited(curve: LossCurve, side: Side, label: int, scores: Values) -> Values:
    """The side's values, with its limits at ±∞."""
    infinite = np.isinf(scores)
    if not infinite.any():
        return curve.pinned(label, scores, side(scores))
    left, right = ((half.table.pos if label > 0 else half.table.neg)[-1] for half in curve.halves)
    finite = _limited(curve, side, label, np.where(infinite, 0.0, scores))
    return np.where(infinite, np.where(scores > 0, right, left), finite)


def is_single_precision(sides: Sides) -> bool:
    """Whether a callable that moves with the score stands still over a step that double precision would show."""
    if not isinstance(sides[0], CallableSide):
        return False
    scores = np.outer([1, 1 + 1e-11, 1 + 1e-4], [-2.3, -0.71, -0.13, 0.37, 1.9])
    here, near, far = np.concatenate([side(scores) for side in sides], axis=1)
    return bool((here == near).all() and (here != far).any())


def notes_on(curve: LossCurve) -> tuple[str, ...]:
    """What the scan shows to be unusual: negative values, or a limit that had to be estimated."""
    notes = []
    lowest, doubt = min(curve.lowest), curve.doubt
    if lowest < -1e-9 * curve.scale - 3 * doubt:
        notes.append(f"The loss goes down to {lowest:.4g}. Adding a constant changes none of H, ν and ψ.")
    if doubt > 1e-8 * curve.scale:
        notes.append(f"Rounding hides the loss at large scores. Its limit is estimated, to about {doubt:.0e}.")
    return tuple(notes)
