"""Sampling a half-line once, so finely that the table's hull holds the best basin for any weights."""

from dataclasses import replace

import numpy as np

from calib_core._util.arrays import EPS, Array, Index
from calib_core._util.errors import InputError
from calib_core.engine.branch import Branch, refuse_undefined, survey
from calib_core.engine.features import breaks, pole, refuse_poles, stair_edges, switch_points, with_pins
from calib_core.engine.halfline import HalfLine
from calib_core.engine.sides import COARSE, Side
from calib_core.engine.table import CLOSE, CurveTable
from calib_core.formula.numerics.edges import EDGE_WIDTH

POINTS_PER_DECADE = 96
MAX_DENSE_POINTS = 6000
_DENSEST_DECADES = 36
MAX_RIVALS = 200
MAX_LANDMARKS_KEPT = 160
# Relative offsets around a jump: the adjacent floats, and the first scores that no longer count as on it.
_BESIDE_JUMP = np.array([2.0**-53, 2.0**-52, 3 * EDGE_WIDTH])
# `breaks` locates a jump to within this many floats.
_FLOATS_AROUND_BREAK = 12
# Shares of the loss's magnitude: a change between coarse samples that earns a dense grid, and one that earns any.
_VISIBLE, _FAINTEST = 1e-12, 1e-30
# A side that rises beyond this many times the loss's magnitude is hardly ever best, and needs no dense grid.
_FAR_ABOVE = 1e3
# Even for a loss that does nothing there, the grid is dense over these distances.
_ALWAYS_DENSE_FROM, _ALWAYS_DENSE_TO = 1e-3, 1e3
# The coarse grid starts where the loss first moves, or here if that is nearer 0.
_LATEST_START = 1e-12
# The dense grid goes a decade past the last change, and must not overflow.
_FARTHEST_CHANGE = 1e298
_POLISHING_ROUNDS = 4
# Shares of the loss's magnitude: the least depth of a basin that is searched, and the least gain that is kept.
_WORTH_SEARCHING, _WORTH_KEEPING = 1e-13, 1e-15
# A loss is rough if this many dips, each of at least this relative depth, follow another within this many rows.
_ROUGH_DIPS, _ROUGH_DEPTH, _ROUGH_SPACING = 8, 1e-7, 5
_OSCILLATES = "The loss oscillates faster than the scan can follow, so a better score may have been missed."
_TOO_MANY_STEPS = "The loss has more steps than the scan can follow, so a better score may have been missed."


def scan(pos_side: Side, neg_side: Side, direction: float, magnitude: float) -> HalfLine:
    """One half-line of a loss, ready to be minimised. Raises InputError if the loss is undefined or has no floor."""
    pos, neg = (survey(side, direction, magnitude) for side in (pos_side, neg_side))
    grid = _grid(pos, neg, magnitude)
    u, switches = switch_points(grid, pos, neg)
    table = _tabulated(u, pos, neg, magnitude)
    if not table.vertices.size:
        half = "positive" if direction > 0 else "negative"
        raise InputError(f"The risk is infinite, or beyond 1e308, at every {half} score, so nothing can be compared.")
    # Which steps can matter depends on the hull, so a first table comes before the search for them.
    edges, complete = stair_edges(table, pos, neg)
    landmarks = np.append(switches, edges)
    found = breaks(table, grid, landmarks, pos, neg)
    # A staircase on a slope looks rough, but its steps are known, so it is at fault only if some were left out.
    fault = _OSCILLATES if not edges.size and _is_rough(table, pos, neg) else None if complete else _TOO_MANY_STEPS
    pos, neg = with_pins(landmarks, pos, neg, magnitude)
    if pos.pins or edges.size or found.size or pos.delicate is not None or neg.delicate is not None:
        jumps = np.concatenate([edges, found, pos.pins.u if pos.pins else []])
        u = np.union1d(u, np.outer(jumps, 1 + np.concatenate([[0], _BESIDE_JUMP, -_BESIDE_JUMP])))
        # Only a single float may give both labels the lower step, and zooming stops a few floats short of it.
        floats = np.arange(-_FLOATS_AROUND_BREAK, _FLOATS_AROUND_BREAK + 1)
        u = np.union1d(u, found[:, None] + np.spacing(found)[:, None] * floats)
        table = _tabulated(np.unique(pos.pins.centred(u)) if pos.pins else u, pos, neg, magnitude)
    half_line = polished(HalfLine(pos, neg, table, np.append(landmarks, found)[:MAX_LANDMARKS_KEPT]))
    # A pole between two rows shows as a break, or draws the search for a side's lowest value toward it.
    for branch, row in zip((pos, neg), half_line.table.lowest_rows, strict=True):
        refuse_poles(branch, np.append(found, half_line.table.u[row]), half_line.table)
    return replace(half_line, fault=fault)


def _tabulated(u: Array, pos: Branch, neg: Branch, magnitude: float) -> CurveTable:
    u = np.concatenate([[0.0], u, [np.inf]])
    noise = max(pos.noise, neg.noise)
    # Every comparison allows for the last digit anyway.
    return CurveTable(u, _defined(pos, u), _defined(neg, u), magnitude, noise if noise > 2 * EPS * magnitude else 0.0)


def _grid(pos: Branch, neg: Branch, magnitude: float) -> Array:
    """Dense over the decades in which the loss does something, and coarse beyond."""
    values = np.array([pos(COARSE), neg(COARSE)])
    with np.errstate(all="ignore"):
        steps = np.diff(values)
        visible = np.abs(steps) > max(_VISIBLE * magnitude, 4 * pos.noise, 4 * neg.noise)
        active = (visible & ((steps < 0) | (values[:, :-1] < _FAR_ABOVE * magnitude))).any(axis=0)
        moving = (np.abs(steps) > _FAINTEST * magnitude).any(axis=0)
    busy = COARSE[:-1][active]
    low = np.log10(busy.min(initial=_ALWAYS_DENSE_FROM))
    high = np.log10(min(busy.max(initial=_ALWAYS_DENSE_TO), _FARTHEST_CHANGE)) + 1
    # A side that creeps on for ever, as a logarithm does, must not thin out the decades in which it gets going.
    middle = min(high, low + _DENSEST_DECADES)
    dense = np.logspace(low, middle, int((middle - low) * POINTS_PER_DECADE))
    further = min(int((high - middle) * POINTS_PER_DECADE), MAX_DENSE_POINTS - dense.size)
    dense = np.append(dense, np.logspace(middle, high, further + 1)[1:])
    start = COARSE[:-1][moving].min(initial=_LATEST_START)
    outer = COARSE[(start <= COARSE) & ((dense[0] / 1.5 > COARSE) | (dense[-1] * 1.5 < COARSE))]
    return np.union1d(outer, dense)


def _defined(branch: Branch, u: Array) -> Array:
    values = branch(u)
    if np.isnan(values).any():
        refuse_undefined(branch.side, branch.direction * u[np.isnan(values)])
    if (values == -np.inf).any():
        raise pole(branch.direction * u[np.argmin(values)])
    return values


def polished(half_line: HalfLine) -> HalfLine:
    """Add the true bottom of each basin that ties, or nearly ties, with another."""
    # A new bottom changes the hull, and may so bring other basins into a tie.
    for _ in range(_POLISHING_ROUNDS):
        table = half_line.table
        w_pos, w_neg, rows = _rivals(table)
        u, risk = half_line.descend_from(w_pos, w_neg, rows)
        if (risk == -np.inf).any():
            raise pole(half_line.pos.direction * u[np.argmin(risk)])
        gained = table.risk(w_pos, w_neg, rows) - risk > _WORTH_KEEPING * table.magnitude + 2 * table.noise
        if not gained.any():
            break
        # Close neighbours on both sides let later searches see at once that a kink is the bottom.
        half_line = half_line.with_samples(np.outer(u[gained], 1 + np.array([0, -CLOSE, CLOSE])).ravel())
    return half_line


def _dips(values: Array) -> Index:
    with np.errstate(invalid="ignore"):
        return np.flatnonzero((values[1:-1] < values[:-2]) & (values[1:-1] <= values[2:])) + 1


def _rivals(table: CurveTable) -> tuple[Array, Array, Index]:
    """Weights and rows worth a search: ends of hull edges that skip rows, and dips just above the hull."""
    height, w_pos, w_neg = table.height()
    skips = np.flatnonzero(np.abs(np.diff(table.vertices)) > 1)
    tie = 1 / (1 + table.edge_odds[skips])
    near = np.setdiff1d(_dips(height), table.vertices)
    groups = [
        (tie, 1 - tie, table.vertices[skips]),
        (tie, 1 - tie, table.vertices[skips + 1]),
        (w_pos[near], w_neg[near], near),
    ]
    # At η = 0 and 1 one side counts alone, and any of its dips may be the lowest.
    for weight, values in ((1.0, table.pos), (0.0, table.neg)):
        dips = _dips(values)
        groups.append((np.full(dips.size, weight), np.full(dips.size, 1 - weight), dips))
    w_pos, w_neg, rows = (np.concatenate(part) for part in zip(*groups, strict=True))
    risks = table.bracket(w_pos, w_neg, rows)[1]
    with np.errstate(invalid="ignore"):
        above = risks[:, 1] - table.risk(w_pos, w_neg, table.best_row(w_pos, w_neg))
        slack = np.abs(risks - risks[:, 1:2]).max(axis=1)
        # A basin is taken to hide no more than twice the change across its bracket, so a higher one cannot win.
        hopeful = np.flatnonzero((slack > _WORTH_SEARCHING * table.magnitude + 4 * table.noise) & (above <= 2 * slack))
    chosen = hopeful[np.argsort(above[hopeful], kind="stable")[:MAX_RIVALS]]
    return w_pos[chosen], w_neg[chosen], rows[chosen]


def _is_rough(table: CurveTable, pos: Branch, neg: Branch) -> bool:
    """Whether the loss oscillates faster than the samples follow, low enough to hide a better score."""
    height = table.height()[0]
    for branch, values in ((pos, table.pos), (neg, table.neg)):
        dips = _dips(values[table.u <= branch.tail.reach])
        with np.errstate(invalid="ignore"):
            depth = np.minimum(values[dips - 1], values[dips + 1]) - values[dips]
            visible = _ROUGH_DEPTH * np.maximum(table.magnitude, np.abs(values[dips])) + 4 * table.noise
            dips = dips[(depth > visible) & (height[dips] < 4 * depth)]
        if np.count_nonzero(np.diff(dips) <= _ROUGH_SPACING) >= _ROUGH_DIPS:
            return True
    return False
