"""Sampling a half-line once, so finely that the table's hull holds the best basin for any weights."""

from dataclasses import replace

import numpy as np

from calib_core.arrays import EPS, Array, Index
from calib_core.engine.branch import Branch, refuse_undefined, survey
from calib_core.engine.features import breaks, pole, refuse_poles, stair_edges, switch_points, with_pins
from calib_core.engine.halfline import HalfLine
from calib_core.engine.sides import COARSE, Side
from calib_core.engine.table import CLOSE, Table
from calib_core.errors import InputError
from calib_core.formula.edges import EDGE_WIDTH

POINTS_PER_DECADE = 96
MAX_DENSE_POINTS = 6000
_DENSEST_DECADES = 36
MAX_RIVALS = 200
MAX_LANDMARKS_KEPT = 160
# Relative offsets around a jump: the adjacent floats, and the first scores that no longer count as on it.
_BESIDE_JUMP = np.array([2.0**-53, 2.0**-52, 3 * EDGE_WIDTH])
_VISIBLE = 1e-12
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
        raise InputError(f"The risk is infinite at every {half} score, so there is nothing to compare.")
    edges, complete = stair_edges(table, pos, neg)
    landmarks = np.append(switches, edges)
    found = breaks(table, grid, landmarks, pos, neg)
    fault = _OSCILLATES if not edges.size and _is_rough(table, pos, neg) else None if complete else _TOO_MANY_STEPS
    pos, neg = with_pins(landmarks, pos, neg, magnitude)
    if pos.pins or edges.size or found.size or pos.delicate is not None or neg.delicate is not None:
        jumps = np.concatenate([edges, found, pos.pins.u if pos.pins else []])
        u = np.union1d(u, np.outer(jumps, 1 + np.concatenate([[0], _BESIDE_JUMP, -_BESIDE_JUMP])))
        # Only a single float may give both labels the lower step, and zooming stops a few floats short of it.
        u = np.union1d(u, found[:, None] + np.spacing(found)[:, None] * np.arange(-12, 13))
        table = _tabulated(np.unique(pos.pins.centred(u)) if pos.pins else u, pos, neg, magnitude)
    half_line = polished(HalfLine(pos, neg, table, np.append(landmarks, found)[:MAX_LANDMARKS_KEPT]))
    for branch, row in zip((pos, neg), half_line.table.lowest_rows, strict=True):
        refuse_poles(branch, np.append(found, half_line.table.u[row]), half_line.table)
    return replace(half_line, fault=fault)


def _tabulated(u: Array, pos: Branch, neg: Branch, magnitude: float) -> Table:
    u = np.concatenate([[0.0], u, [np.inf]])
    noise = max(pos.noise, neg.noise)
    # Every comparison allows for the last digit anyway.
    return Table(u, _defined(pos, u), _defined(neg, u), magnitude, noise if noise > 2 * EPS * magnitude else 0.0)


def _grid(pos: Branch, neg: Branch, magnitude: float) -> Array:
    """Dense over the decades in which the loss does something, and coarse beyond."""
    values = np.array([pos(COARSE), neg(COARSE)])
    with np.errstate(all="ignore"):
        steps = np.diff(values)
        visible = np.abs(steps) > max(_VISIBLE * magnitude, 4 * pos.noise, 4 * neg.noise)
        active = (visible & ((steps < 0) | (values[:, :-1] < 1e3 * magnitude))).any(axis=0)
        moving = (np.abs(steps) > 1e-30 * magnitude).any(axis=0)
    busy = COARSE[:-1][active]
    low, high = np.log10(busy.min(initial=1e-3)), np.log10(min(busy.max(initial=1e3), 1e298)) + 1
    # A side that creeps on for ever, as a logarithm does, must not thin out the decades in which it gets going.
    middle = min(high, low + _DENSEST_DECADES)
    dense = np.logspace(low, middle, int((middle - low) * POINTS_PER_DECADE))
    further = min(int((high - middle) * POINTS_PER_DECADE), MAX_DENSE_POINTS - dense.size)
    dense = np.append(dense, np.logspace(middle, high, further + 1)[1:])
    start = COARSE[:-1][moving].min(initial=1e-12)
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
    for _ in range(4):
        table = half_line.table
        w_pos, w_neg, rows = _rivals(table)
        u, risk = half_line.descend_from(w_pos, w_neg, rows)
        if (risk == -np.inf).any():
            raise pole(half_line.pos.direction * u[np.argmin(risk)])
        gained = table.risk(w_pos, w_neg, rows) - risk > 1e-15 * table.magnitude + 2 * table.noise
        if not gained.any():
            break
        # Close neighbours on both sides let later searches see at once that a kink is the bottom.
        half_line = half_line.with_samples(np.outer(u[gained], 1 + np.array([0, -CLOSE, CLOSE])).ravel())
    return half_line


def _dips(values: Array) -> Index:
    with np.errstate(invalid="ignore"):
        return np.flatnonzero((values[1:-1] < values[:-2]) & (values[1:-1] <= values[2:])) + 1


def _rivals(table: Table) -> tuple[Array, Array, Index]:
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
    for weight, values in ((1.0, table.pos), (0.0, table.neg)):
        dips = _dips(values)
        groups.append((np.full(dips.size, weight), np.full(dips.size, 1 - weight), dips))
    w_pos, w_neg, rows = (np.concatenate(part) for part in zip(*groups, strict=True))
    risks = table.bracket(w_pos, w_neg, rows)[1]
    with np.errstate(invalid="ignore"):
        above = risks[:, 1] - table.risk(w_pos, w_neg, table.best_row(w_pos, w_neg))
        slack = np.abs(risks - risks[:, 1:2]).max(axis=1)
        hopeful = np.flatnonzero((slack > 1e-13 * table.magnitude + 4 * table.noise) & (above <= 2 * slack))
    chosen = hopeful[np.argsort(above[hopeful], kind="stable")[:MAX_RIVALS]]
    return w_pos[chosen], w_neg[chosen], rows[chosen]


def _is_rough(table: Table, pos: Branch, neg: Branch) -> bool:
    """Whether the loss oscillates faster than the samples follow, low enough to hide a better score."""
    height = table.height()[0]
    for branch, values in ((pos, table.pos), (neg, table.neg)):
        dips = _dips(values[table.u <= branch.tail.reach])
        with np.errstate(invalid="ignore"):
            depth = np.minimum(values[dips - 1], values[dips + 1]) - values[dips]
            visible = 1e-7 * np.maximum(table.magnitude, np.abs(values[dips])) + 4 * table.noise
            dips = dips[(depth > visible) & (height[dips] < 4 * depth)]
        if np.count_nonzero(np.diff(dips) <= 5) >= 8:
            return True
    return False
