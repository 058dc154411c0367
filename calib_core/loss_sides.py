"""The two sides of a loss as a pair: made from a callable, weighted or stretched, and evaluated."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from calib_core.arrays import Array, Values, checked, unwrap
from calib_core.engine.infimum import LossCurve
from calib_core.engine.sides import CallableSide, FormulaSide, Side
from calib_core.errors import InputError
from calib_core.formula.rewriting import by_label, side_of
from calib_core.formula.tree import SCORE, Node, Number, call

Sides: TypeAlias = tuple[Side, Side]


class Layout(NamedTuple):
    """What makes a loss's curve from its sides."""

    is_mirrored: bool
    weights: tuple[float, float]


def of_margin(function: Callable[[Any], Any]) -> Sides:
    """The sides of L(y, t) = function(y·t)."""
    return CallableSide(function, 1.0), CallableSide(partial(_at_multiple, function, -1.0), -1.0)


def of_function(function: Callable[[Any, Any], Any]) -> Sides:
    """The sides of L(y, t) = function(y, t)."""
    positive, negative = (CallableSide(partial(_with_label, function, label), label) for label in (1.0, -1.0))
    return positive, negative


# Unlike a lambda, a partial application of these can be pickled.
def _at_multiple(function: Callable[[Any], Any], factor: float, t: Any) -> Any:
    return function(factor * t)


def _with_label(function: Callable[[Any, Any], Any], label: float, t: Any) -> Any:
    return function(np.full_like(t, label) if np.ndim(t) else label, t)


def stretched(sides: Sides, rho: float) -> Sides:
    """The sides with L(−1, ρt) in place of L(−1, t)."""
    positive, negative = sides
    if isinstance(negative, FormulaSide):
        return positive, FormulaSide(_stretched_negative(negative.tree, rho), -1.0)
    return positive, CallableSide(partial(_at_multiple, negative.raw, rho), -1.0)


def stretched_tree(node: Node, rho: float) -> Node:
    """The formula that is shown for `stretched` sides."""
    return by_label(side_of(node, 1), _stretched_negative(node, rho))


def _stretched_negative(node: Node, rho: float) -> Node:
    return side_of(node, -1, call("mul", Number(rho), SCORE))


def weighted_tree(node: Node, pos: float, neg: float) -> Node:
    """The formula that is shown for pos·L(+1, t) and neg·L(−1, t)."""
    if pos == neg:
        return call("mul", _rounded(pos), node)
    return by_label(*(call("mul", _rounded(w), side_of(node, y)) for w, y in ((pos, 1), (neg, -1))))


def _rounded(weight: float) -> Number:
    """For display: 2·(1 − 0.8) is 0.4, not 0.3999999999999999."""
    return Number(float(f"{weight:.6g}"))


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


def slopes_at_zero(sides: Sides, curve: LossCurve) -> Array:
    """Each weighted side's left and right slope at 0, or just beyond a kink that rounding has moved off 0."""
    first = np.array(sides[0].slopes(0.0))
    slopes = np.array([first, -first[::-1] if curve.is_mirrored else sides[1].slopes(0.0)])
    marks = np.concatenate([half.landmarks for half in curve.halves])
    if beside := 2 * marks[marks < 1e-14 * curve.score_scale].max(initial=0.0):
        outer = np.array([[side.slopes(-beside)[0], side.slopes(beside)[1]] for side in sides])
        slopes = np.where(np.isclose(outer, slopes, rtol=1e-4, atol=0) | np.isnan(outer), slopes, outer)
    # So small a slope may be what rounding left of terms that cancel, and proves nothing.
    faint = np.abs(slopes) * curve.score_scale < 1e-13 * curve.right.table.magnitude
    if faint.all() and slopes.any():
        slopes = np.full_like(slopes, np.nan)
    return np.asarray(slopes * np.array(curve.factors)[:, None] + 0.0)


def notes_on(curve: LossCurve) -> tuple[str, ...]:
    """What the scan shows to be unusual: negative values, or a limit that had to be estimated."""
    notes = []
    lowest, doubt = min(curve.lowest), curve.doubt
    if lowest < -1e-9 * curve.scale - 3 * doubt:
        notes.append(f"The loss goes down to {lowest:.4g}. Adding a constant changes none of H, ν and ψ.")
    if doubt > 1e-8 * curve.scale:
        notes.append(f"Rounding hides the loss at large scores. Its limit is estimated, to about {doubt:.0e}.")
    return tuple(notes)
