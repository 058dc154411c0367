"""The two sides of a loss as a pair: made from a callable, changed into those of another loss, and evaluated."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from calib_core.arrays import Array, Values, checked, unwrap
from calib_core.engine.infimum import LossCurve
from calib_core.engine.sides import CallableSide, FormulaSide, Side
from calib_core.errors import InputError
from calib_core.formula.conventions import Convention
from calib_core.formula.rewriting import by_label, clipped, side_of
from calib_core.formula.tree import SCORE, Node, Number, call, with_label
from calib_core.special import expit

Sides: TypeAlias = tuple[Side, Side]
# For each new side, the weights of L(+1, ·) and L(−1, ·).
Mixing: TypeAlias = tuple[tuple[float, float], tuple[float, float]]


class Layout(NamedTuple):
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


def _at_shift(function: Callable[[Any], Any], shift: float, t: Any) -> Any:
    return function(t + shift)


def _within(function: Callable[[Any], Any], bound: float, t: Any) -> Any:
    return function(np.clip(t, -bound, bound))


def _mixture(sides: Sides, weights: tuple[float, float], t: Any) -> Any:
    return sum(weight * side.raw(t) for weight, side in zip(weights, sides, strict=True) if weight)


def _each_changed(
    sides: Sides, of_tree: Callable[[Node], Node], of_function: Callable[..., Any], amount: float
) -> Sides:
    positive, negative = (
        FormulaSide(of_tree(side.tree), side.label)
        if isinstance(side, FormulaSide)
        else CallableSide(partial(of_function, side.raw, amount), side.label)
        for side in sides
    )
    return positive, negative


def shifted(sides: Sides, cut: float) -> Sides:
    """The sides at t + cut."""
    moved = _moved_score(cut)
    return _each_changed(sides, lambda node: with_label(node, 1.0, moved), _at_shift, cut)


def shifted_tree(node: Node, cut: float) -> Node:
    """The formula that is shown for `shifted` sides."""
    return by_label(*(side_of(node, label, _moved_score(cut)) for label in (1, -1)))


def _moved_score(cut: float) -> Node:
    return call("add" if cut > 0 else "sub", SCORE, Number(abs(cut)))


def bounded(sides: Sides, bound: float) -> Sides:
    """The sides at a score that is held within ±bound."""
    return _each_changed(sides, lambda node: clipped(node, bound), _within, bound)


def mixed(sides: Sides, rows: Mixing) -> Sides:
    """New sides, each the sum of the old two under one row of weights."""

    def side(weights: tuple[float, float], label: float) -> Side:
        if isinstance(sides[0], FormulaSide) and isinstance(sides[1], FormulaSide):
            return FormulaSide(_sum_of(map(Number, weights), (sides[0].tree, sides[1].tree)), label)
        return CallableSide(partial(_mixture, sides, weights), label)

    return side(rows[0], 1.0), side(rows[1], -1.0)


def mixed_tree(node: Node, rows: Mixing) -> Node:
    """The formula that is shown for `mixed` sides."""
    sides = side_of(node, 1), side_of(node, -1)
    return by_label(*(_sum_of((Number(float(f"{weight:.15g}")) for weight in row), sides) for row in rows))


def _sum_of(weights: Iterable[Number], trees: tuple[Node, Node]) -> Node:
    """A side with no weight is left out, since it may be infinite."""
    terms = [call("mul", weight, tree) for weight, tree in zip(weights, trees, strict=True) if weight.value]
    return call("add", *terms) if len(terms) == 2 else terms[0]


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
    return Number(float(f"{weight:.6g}"), weight)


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
    if beside := 2 * marks[marks < 1e-14 * min(curve.score_scale, 1.0)].max(initial=0.0):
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
