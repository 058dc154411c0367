"""The scores that a grid would miss: where a loss kinks, jumps, or falls into a pole."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import EPS, Array, weighted_sum
from calib_core._util.errors import InputError
from calib_core.engine.branch import Branch
from calib_core.engine.sides import FormulaSide
from calib_core.engine.table import CurveTable
from calib_core.formula.numerics import landmarks
from calib_core.formula.numerics.edges import EDGE_WIDTH, EdgeValues, has_edges, on_edges
from calib_core.formula.tree import Node

MAX_SWITCH_POINTS = 96
MAX_STAIR_EDGES = 6000
MAX_BREAKS = 400
# Relative offsets around a switch: the adjacent floats, then every scale of well up to the grid's.
_OFFSETS = np.concatenate([2.0**-53 * np.arange(1, 7), np.logspace(-15, -1.5, 55)])
# Shares of the loss's magnitude: a step that is looked for, and one that must not be left out.
_VISIBLE_STEP, _HARMFUL_STEP = 1e-11, 1e-7
# A limit this far below the loss's magnitude is −∞.
_BOTTOMLESS = 1e100
# Plain floats are tried at these relative offsets from a landmark, and fail if they are off by this share.
_BESIDE_LANDMARK, _PLAIN_FAILS = np.array([-1e-8, 1e-7]), 1e-12
_SWITCH_PASSES = 3
# A change must be this many times the table's noise to show a break or a pole.
_CLEAR_OF_NOISE = 100
# Steps in log u that differ by less than this are even.
_EVEN_SPACING = 1e-9
# A sixth difference can owe this share of the values to their last digits alone.
_SIXTH_DIFFERENCE_ROUNDING = 1e3 * EPS
_ZOOM = np.linspace(0.0, 1.0, 17)
# So many zooms are made before a bend must keep up, and a cell of so many floats ends them.
_FREE_ZOOMS, _NARROWEST_CELL = 3, 12
# A pole is approached by these relative offsets, or along these distances if it is as good as at 0.
_TOWARD_POLE, _TOWARD_ZERO, _AS_GOOD_AS_ZERO = np.logspace(-8, -13, 11), np.logspace(-50, -300, 11), 1e-290
# Toward a pole the first drop exceeds this share of the loss's magnitude, and each other this share of the one before.
_FIRST_DROP, _NEXT_DROP = 1e-10, 0.93


def switch_points(u: Array, pos: Branch, neg: Branch) -> tuple[Array, Array]:
    """The grid u with points crowded around each score at which a formula switches, and those scores.

    Later passes find what only shows near an earlier one, such as the walls of a narrow well.
    """
    known = np.empty(0)
    for _ in range(_SWITCH_PASSES):
        count = known.size
        for branch in (pos, neg):
            for switch in branch.side.switches if isinstance(branch.side, FormulaSide) else ():
                known = np.append(known, landmarks.zeros(switch, branch.direction * u[u <= branch.tail.reach], known))
        known = known[:MAX_SWITCH_POINTS]
        new = np.abs(known[count:, None])
        if not new.size:
            break
        u = np.union1d(u, np.hstack([new, new * (1 - _OFFSETS), new * (1 + _OFFSETS)]))
    return u, np.abs(known)


class _Stairs(NamedTuple):
    """One staircase of one side: how many steps it takes from each score of a grid to the next, and how high."""

    staircase: Node
    counts: Array
    heights: Array


def _stairs(branch: Branch, t: Array) -> list[_Stairs]:
    if not isinstance(branch.side, FormulaSide):
        return []
    found = []
    for staircase in landmarks.staircases(branch.side.tree):
        counts = landmarks.step_counts(staircase, t[:-1], t[1:])
        heights = landmarks.step_heights(branch.side.tree, staircase, t)
        heights = np.where(counts > 0, np.maximum(heights[:-1], heights[1:]), 0.0)
        found.append(_Stairs(staircase, np.where(heights > 0, counts, 0.0), heights))
    return found


def _promising_steps(table: CurveTable, pos_heights: Array, neg_heights: Array) -> Array:
    """How much one step changes the risk between each two inner rows, or 0 where it cannot hide a better score.

    Between two rows, the risk falls below both by no more than it changes from one to the other. Except at the
    bottom of a basin, it does so by no more than a step.
    """
    height, w_pos, w_neg = table.height()
    rows = np.arange(1, table.u.size - 2)
    lower = np.where(height[rows] <= height[rows + 1], rows, rows + 1)
    with np.errstate(invalid="ignore", over="ignore"):
        pos, neg = (np.abs(values[rows + 1] - values[rows]) for values in (table.pos, table.neg))
        change = weighted_sum(w_pos[lower], pos, w_neg[lower], neg)
        step = np.minimum(change, weighted_sum(w_pos[lower], pos_heights, w_neg[lower], neg_heights))
        at_bottom = height[lower] <= np.minimum(height[lower - 1], height[lower + 1])
        return np.where((height[lower] / 2 <= np.where(at_bottom, change, 4 * step)) & np.isfinite(change), step, 0.0)


def stair_edges(table: CurveTable, pos: Branch, neg: Branch) -> tuple[Array, bool]:
    """The distances at which a floor or a ceiling steps, where that can matter; and whether all that do are there."""
    t = pos.direction * table.u[1:-1]
    pos_stairs, neg_stairs = _stairs(pos, t), _stairs(neg, t)
    if not (stairs := pos_stairs + neg_stairs):
        return np.empty(0), True
    heights = (sum((each.heights for each in side), np.zeros(t.size - 1)) for side in (pos_stairs, neg_stairs))
    step = _promising_steps(table, *heights) / table.magnitude
    counts = np.where(step < _VISIBLE_STEP, 0.0, np.sum([each.counts for each in stairs], axis=0))
    # The highest steps come first, so that those left out do least harm.
    order = np.argsort(-step, kind="stable")
    taken = np.zeros(step.size, dtype=bool)
    with np.errstate(over="ignore"):
        taken[order] = (np.cumsum(counts[order]) <= MAX_STAIR_EDGES) & (counts[order] > 0)
    cells = [(each.staircase, np.flatnonzero(taken & (each.counts > 0))) for each in stairs]
    edges = np.concatenate([landmarks.step_edges(staircase, t[at], t[at + 1]) for staircase, at in cells])
    return np.unique(np.abs(edges)), not (~taken & (counts > 0) & (step > _HARMFUL_STEP)).any()


def breaks(table: CurveTable, grid: Array, known: Array, pos: Branch, neg: Branch) -> Array:
    """Jumps and spikes that only the values show, apart from the `known` ones. They are all that a callable has.

    Along a smooth stretch of the grid, differences shrink as their order grows. Where they do not, each cell is
    zoomed into for as long as its sharpest bend stays: that of a kink or a curve fades with the zoom.
    """
    found, rows = [], np.searchsorted(table.u, grid)
    floor = _VISIBLE_STEP * table.magnitude + _CLEAR_OF_NOISE * table.noise
    # Where the grid changes its spacing, the differences of a smooth loss jump too.
    even = np.abs(np.diff(np.log(grid), 2)) < _EVEN_SPACING
    for branch, values in ((pos, table.pos[rows]), (neg, table.neg[rows])):
        with np.errstate(invalid="ignore", over="ignore"):
            fourth, sixth = np.abs(np.diff(values, 4))[1:-1], np.abs(np.diff(values, 6))
            visible = sixth > floor + _SIXTH_DIFFERENCE_ROUNDING * np.abs(values[3:-3])
            uneven = (sixth > 2 * fourth) & visible & even[:-4] & even[4:]
        cells = np.unique(np.flatnonzero(uneven)[:, None] + np.arange(1, 5))
        cells = np.setdiff1d(cells[grid[cells + 1] <= branch.tail.reach], np.searchsorted(grid, known) - 1)
        # The lowest cells come first, since a break there is the likeliest to hide a best score.
        cells = cells[np.argsort(values[cells], kind="stable")[:MAX_BREAKS]]
        found.append(_zoomed(branch, grid[cells], grid[cells + 1], floor))
    return _rounded(np.concatenate(found))


def _zoomed(branch: Branch, low: Array, high: Array, floor: float) -> Array:
    """The jumps and spikes in these cells, each narrowed to a few floats. A bend below `floor` is given up."""
    least, found = np.full(low.size, np.inf), [np.empty(0)]
    while low.size:
        u = low[:, None] + (high - low)[:, None] * _ZOOM
        values = branch(u)
        with np.errstate(invalid="ignore", over="ignore"):
            bends = np.nan_to_num(np.abs(np.diff(values, 2)), nan=0.0)
        at, bend, rows = bends.argmax(axis=1), bends.max(axis=1), np.arange(low.size)
        # A sample that happens to fall beside a pole makes one bend large, so the least of several is the measure.
        keeps_up = (bend > least / 4) | (len(found) <= _FREE_ZOOMS)
        stays = (bend > floor + 64 * EPS * np.abs(values[rows, at + 1])) & keeps_up
        low, high = u[rows, at], u[rows, at + 2]
        arrived = high - low <= _NARROWEST_CELL * np.spacing(high)
        found.append(((low + high) / 2)[stays & arrived])
        low, high, least = (part[stays & ~arrived] for part in (low, high, np.minimum(least, bend)))
    return np.concatenate(found)


def _rounded(u: Array) -> Array:
    """The distances, each once, and as short decimals where they are that but for rounding."""
    short = np.array([float(f"{each:.11g}") for each in u.tolist()])
    u = np.sort(np.where(np.abs(short - u) <= EDGE_WIDTH / 4 * u, short, u))
    return u[np.diff(u, prepend=0.0) > EDGE_WIDTH / 2 * u]


def with_pins(u: Array, pos: Branch, neg: Branch, magnitude: float) -> tuple[Branch, Branch]:
    """The branches with their exact values at those distances u where a formula jumps or has a cusp.

    Both get the same distances, so that they never disagree on which scores are on an edge. A pole is refused.
    """
    sides = [branch.side for branch in (pos, neg) if isinstance(branch.side, FormulaSide)]
    if not u.size or not any(has_edges(side.tree) for side in sides):
        return pos, neg
    u = _rounded(u[u <= min(pos.tail.reach, neg.tail.reach)])
    pos, neg = (_with_precision(branch, u, magnitude) for branch in (pos, neg))
    # A landmark needs a pin only if the values at it and just beside it differ from the exact one. A mere kink does
    # not.
    exact, sharp = [], np.zeros(u.size, dtype=bool)
    for branch, side in zip((pos, neg), sides, strict=True):
        values = on_edges(side.tree, branch.direction * u)
        if (bottomless := np.fmin.reduce(values) / _BOTTOMLESS < -magnitude).any():
            raise pole(branch.direction * u[bottomless][0])
        around = branch(np.outer(1 + EDGE_WIDTH * np.array([-3, 0, 3]), u))
        known = np.isfinite(values)
        known[1] = ~np.isnan(values[1])
        exact.append(np.where(known, values, around))
        sharp |= ~np.isclose(around, exact[-1][1], rtol=_VISIBLE_STEP, atol=_VISIBLE_STEP * magnitude).all(axis=0)
    if not sharp.any():
        return pos, neg
    pos_pins, neg_pins = (EdgeValues(u[sharp], values[:, sharp]) for values in exact)
    return replace(pos, pins=pos_pins), replace(neg, pins=neg_pins)


def _with_precision(branch: Branch, u: Array, magnitude: float) -> Branch:
    """The branch, told near which of the distances u plain floats fail, as they do for √(a² − 2a + 1) near 1."""
    u = u[:MAX_SWITCH_POINTS]
    beside = branch.direction * np.outer(u, 1 + _BESIDE_LANDMARK)
    allowed = _PLAIN_FAILS * np.fmax(np.abs(branch.side(beside)), magnitude) + 2 * branch.noise
    off = (branch.side.local_error(beside) > allowed).any(axis=1)
    return replace(branch, delicate=u[off]) if off.any() else branch


def pole(score: float) -> InputError:
    """The refusal of a loss that falls without limit near this score."""
    shown = 0.0 if abs(score) < 1e-100 else score
    return InputError(f"The loss is unbounded below: it falls without limit near the score {shown:.6g}.")


def refuse_poles(branch: Branch, u: Array, table: CurveTable) -> None:
    """Toward a true minimum the drops shrink fast. Toward a pole, even a logarithmic one, they do not."""
    u = u[(u > 0) & (u < np.inf)]
    if branch.pins:  # Their limits are known exactly.
        u = u[~branch.pins.hold_at(u)]
    # Many drops in a row, since a jump beside u makes one, and a dense sawtooth a few by chance.
    points = u[:, None, None] * (1 + np.array([[-1], [1]]) * _TOWARD_POLE)
    points = np.where(u[:, None, None] < _AS_GOOD_AS_ZERO, _TOWARD_ZERO, points)
    with np.errstate(invalid="ignore"):
        drops = -np.diff(branch(points)) if u.size else np.empty((0, 2, 10))
    keep_up = (drops[..., 1:] > _NEXT_DROP * drops[..., :-1]).all(axis=-1)
    falls = keep_up & (drops[..., 0] > _FIRST_DROP * table.magnitude + _CLEAR_OF_NOISE * table.noise)
    if falls.any():
        raise pole(branch.direction * u[falls.any(axis=1)][0])
