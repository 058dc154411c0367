"""Sampling a half-line once, so finely that the table's hull holds the best basin for any weights."""

import numpy as np

from calib_core.arrays import Array, Index
from calib_core.engine.branch import COARSE, Branch, refuse_undefined, survey
from calib_core.engine.halfline import HalfLine
from calib_core.engine.sides import Side
from calib_core.engine.table import CLOSE, Table
from calib_core.errors import InputError

POINTS_PER_DECADE = 96
MAX_DENSE_POINTS = 6000
MAX_LANDMARKS = 96
MAX_RIVALS = 200
# Relative offsets around a landmark: the adjacent floats, then every scale of well up to the grid's.
_OFFSETS = np.concatenate([2.0**-53 * np.arange(1, 7), np.logspace(-15, -1.5, 55)])
_VISIBLE = 1e-12


def scan(pos_side: Side, neg_side: Side, direction: float, magnitude: float) -> HalfLine:
    pos, neg = (survey(side, direction, magnitude) for side in (pos_side, neg_side))
    u, landmarks = _with_landmarks(_grid(pos, neg, magnitude), pos, neg)
    u = np.concatenate([[0.0], u, [np.inf]])
    table = Table(u, _defined(pos, u), _defined(neg, u), magnitude)
    if not table.vertices.size:
        half = "positive" if direction > 0 else "negative"
        raise InputError(f"The risk is infinite at every {half} score, so there is nothing to compare.")
    half_line = _polished(HalfLine(pos, neg, table, landmarks, rough=_is_rough(table)))
    for branch, row in zip((pos, neg), half_line.table.lowest_rows, strict=True):
        _refuse_pole(branch, float(half_line.table.u[row]), magnitude)
    return half_line


def _grid(pos: Branch, neg: Branch, magnitude: float) -> Array:
    """Dense over the decades in which the loss does something, and coarse beyond."""
    values = np.array([pos(COARSE), neg(COARSE)])
    with np.errstate(all="ignore"):
        steps = np.diff(values)
        visible = np.abs(steps) > _VISIBLE * magnitude
        active = (visible & ((steps < 0) | (values[:, :-1] < 1e3 * magnitude))).any(axis=0)
        moving = (np.abs(steps) > 1e-30 * magnitude).any(axis=0)
    busy = COARSE[:-1][active]
    low, high = np.log10(busy.min(initial=1e-3)), np.log10(min(busy.max(initial=1e3), 1e298)) + 1
    dense = np.logspace(low, high, min(int((high - low) * POINTS_PER_DECADE), MAX_DENSE_POINTS))
    start = COARSE[:-1][moving].min(initial=1e-12)
    outer = COARSE[(start <= COARSE) & ((dense[0] / 1.5 > COARSE) | (dense[-1] * 1.5 < COARSE))]
    return np.union1d(outer, dense)


def _with_landmarks(u: Array, pos: Branch, neg: Branch) -> tuple[Array, Array]:
    """Later passes find what only shows near an earlier landmark, such as the walls of a narrow well."""
    known = np.empty(0)
    for _ in range(3):
        count = known.size
        for branch in (pos, neg):
            known = branch.side.landmarks(branch.direction * u[u <= branch.tail.reach], known)[:MAX_LANDMARKS]
        new = np.abs(known[count:, None])
        if not new.size:
            break
        u = np.union1d(u, np.hstack([new, new * (1 - _OFFSETS), new * (1 + _OFFSETS)]))
    return u, np.abs(known)


def _defined(branch: Branch, u: Array) -> Array:
    values = branch(u)
    if np.isnan(values).any():
        refuse_undefined(branch.side, branch.direction * u[np.isnan(values)])
    if (values == -np.inf).any():
        raise _pole(branch.direction * u[np.argmin(values)])
    return values


def _pole(score: float) -> InputError:
    shown = 0.0 if abs(score) < 1e-100 else score
    return InputError(f"The loss is unbounded below: it falls without limit near the score {shown:.6g}.")


def _refuse_pole(branch: Branch, u: float, magnitude: float) -> None:
    """Toward a true minimum the drops shrink fast. Toward a pole, even a logarithmic one, they do not."""
    if not 0 < u < np.inf:
        return
    nearer = np.array([1e-6, 1e-10, 1e-14])
    approaches = [np.array([1e-100, 1e-200, u])] if u < 1e-290 else [u * (1 - nearer), u * (1 + nearer)]
    for points in approaches:
        with np.errstate(invalid="ignore"):
            first, second = -np.diff(branch(points))
        if first > 1e-6 * magnitude and second > 0.7 * first:
            raise _pole(branch.direction * u)


def _polished(half_line: HalfLine) -> HalfLine:
    """Add the true bottom of each basin that ties, or nearly ties, with another."""
    for _ in range(4):
        table = half_line.table
        w_pos, w_neg, rows = _rivals(table)
        u, risk = half_line.descend_from(w_pos, w_neg, rows)
        if (risk == -np.inf).any():
            raise _pole(half_line.pos.direction * u[np.argmin(risk)])
        gained = table.risk(w_pos, w_neg, rows) - risk > 1e-15 * table.magnitude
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
        hopeful = np.flatnonzero((slack > 1e-13 * table.magnitude) & (above <= 2 * slack))
    chosen = hopeful[np.argsort(above[hopeful], kind="stable")[:MAX_RIVALS]]
    return w_pos[chosen], w_neg[chosen], rows[chosen]


def _is_rough(table: Table) -> bool:
    """Whether the loss oscillates faster than the samples follow, low enough to hide a better score."""
    height = table.height()[0]
    for values in (table.pos, table.neg):
        dips = _dips(values)
        with np.errstate(invalid="ignore"):
            depth = np.minimum(values[dips - 1], values[dips + 1]) - values[dips]
            dips = dips[(depth > 1e-7 * table.magnitude) & (height[dips] < 4 * depth)]
        if np.count_nonzero(np.diff(dips) <= 5) >= 8:
            return True
    return False
