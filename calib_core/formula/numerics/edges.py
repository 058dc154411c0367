"""A formula's exact value on a jump or a cusp, which may lie between two floats.

It matters: max(0, 1.5 − floor(a)) is best at exactly a = 1, where both labels get the lower step, and |a² − 2|^0.1
is 0 at √2 but 0.03 at the nearest float.
"""

from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array, Index, Mask
from calib_core.formula.numerics import precise
from calib_core.formula.numerics.evaluate import precisely
from calib_core.formula.numerics.landmarks import CROSSING_ZERO
from calib_core.formula.numerics.precise import Precise
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import COMPARISONS, Call, Node, Number, walk

# Whatever switches within this relative distance of a score, switches at that score.
EDGE_WIDTH = 1e-13
_ON_PIN = 2  # In such widths.
# Across so short a way, a sum that changes sign by more than this share of its terms has jumped, not passed 0.
_PASSES = 1e-6
# A sum that is only this share of itself beside the edge, is 0 on it.
_DIPS = 1e-2
# The rows of each array: a little before the edge, the limit from there, on it, and the same two after it.
_OFFSETS, _ON = EDGE_WIDTH * np.array([[-1.0], [0.0], [0.0], [0.0], [1.0]]), 2
_OUTER = np.array([0, 0, _ON, 4, 4])
_IS_ON, _IS_INNER = (np.isin(np.arange(5), rows)[:, None] for rows in ([_ON], [1, _ON, 3]))
_VANISHING = -1e300  # The exponent of a number that stands for a limit toward 0.


class EdgeValues(NamedTuple):
    """Sorted distances `u` from 0. `values` has three rows: the limit from below, the value at u, and that from above.

    The value holds within rounding of u, and each limit on the next few floats. So the least risk at the open end of
    a step is attained at a score, even where the formula is as steep there as a root.
    """

    u: Array
    values: Array

    def _nearest(self, u: Array) -> tuple[Index, Array]:
        """For each distance, the nearest pin, and the way from it in widths of an edge."""
        nearest = np.searchsorted((self.u[1:] + self.u[:-1]) / 2, u)
        with np.errstate(over="ignore"):
            return nearest, (u - self.u[nearest]) / self.u[nearest] / EDGE_WIDTH

    def applied(self, u: Array, values: Array) -> Array:
        """`values` at the distances u, with the pinned ones in their place."""
        nearest, way = self._nearest(u)
        row = 1 + (way > _ON_PIN).astype(np.intp) - (way < -_ON_PIN)
        return np.where(np.abs(way) <= 2 * _ON_PIN, self.values[row, nearest], values)

    def hold_at(self, u: Array) -> Mask:
        return np.abs(self._nearest(u)[1]) <= 2 * _ON_PIN

    def centred(self, u: Array) -> Array:
        """The distances u, each moved onto the pin that it counts as."""
        nearest, way = self._nearest(u)
        return np.where(np.abs(way) <= _ON_PIN, self.u[nearest], u)


def has_edges(tree: Node) -> bool:
    """Whether the formula can jump, or have a cusp or a pole."""

    def is_sharp(node: Call) -> bool:
        if node.op == "pow":
            return not (isinstance(node.args[1], Number) and node.args[1].value >= 1)
        if node.op == "div":
            return not isinstance(node.args[1], Number)
        return node.op not in ("add", "sub", "mul", "neg", "abs", "max", "min") and not OPERATIONS[node.op].monotone

    return any(is_sharp(node) for node in walk(tree) if isinstance(node, Call))


def on_edges(tree: Node, t: Array) -> Array:
    """Three rows for the edges at t: the formula's limit from the side of 0, its value, and its limit from outside.

    Each is NaN where it is unknown.
    """
    with np.errstate(all="ignore"):
        result = precisely(tree, precise.made(t + 0 * _OFFSETS, t * _OFFSETS), _exactly_on_edge)
        values, error = (part + np.zeros((5, t.size)) for part in precise.to_floats(result))
        values = np.where(np.isfinite(error) & ~(result.unsure & (np.abs(values) > 1e100)), values, np.nan)
    return values[1:-1]


def _exactly_on_edge(op: str, args: list[Precise], result: Precise) -> Precise:
    if np.ndim(result.high) < 2:
        return result
    if op in CROSSING_ZERO:
        size = args[0] if op in ("add", "sub") else precise.constant(1.0)
        signs = np.where(result.unsure, 1.0, np.sign(result.high))
        limits = precise.made(np.where(_IS_ON, 0.0, signs[_OUTER]), exponent=_VANISHING)
        return precise.choose((_passes_zero(result, size) | _touches_zero(result, size)) & _IS_INNER, limits, result)
    if op in COMPARISONS:
        on_edge, value = _passes_zero(precise.subtract(*args), args[0]), OPERATIONS[op].values(0.0, 0.0)
    elif op in ("floor", "ceil"):
        value = np.rint(precise.to_floats(args[0])[0][_ON])
        on_edge = _passes_zero(precise.subtract(args[0], precise.made(value)), precise.made(np.abs(value) + 1))
        # Where steps lie closer together than an edge is wide, no score is on one.
        on_edge &= (np.abs(precise.to_floats(result)[0] - value) <= 1).all(axis=0)
    else:
        return result
    return precise.choose(on_edge, precise.made(np.where(_IS_ON, value, precise.to_floats(result)[0][_OUTER])), result)


def _touches_zero(x: Precise, size: Precise) -> Mask:
    """Whether x is far smaller on the edge than beside it, or too small to tell from 0, without changing sign."""
    small = (x.exponent - size.exponent < np.log2(_PASSES)).all(axis=0)
    dips = x.exponent[_ON] < np.minimum(x.exponent[0], x.exponent[-1]) + np.log2(_DIPS)
    return np.asarray(small & (dips | x.unsure[_ON]))


def _passes_zero(x: Precise, size: Precise) -> Mask:
    """Whether x goes through 0 from the first row to the last, without a jump that is large against `size`."""
    clear = ~x.unsure & (x.exponent - size.exponent < np.log2(_PASSES))
    return np.asarray((x.high[0] * x.high[-1] < 0) & clear[0] & clear[-1])
