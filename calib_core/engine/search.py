"""Searches along a line, for many problems at once."""

from collections.abc import Callable

import numpy as np

from calib_core._util.arrays import EPS, Array, Index, Mask

# A call costs about as much as this many points, so few problems take many points a round.
_POINTS_PER_CALL = 500
# The relative width to which `crossing` narrows a bracket.
SAME_PLACE = 2e-13


def descend(objective: Callable[[Array, Index], Array], x: Array, f: Array, floor: float) -> tuple[Array, Array]:
    """The best point and value in each bracket. A row of `x` is (low, best so far, high), with values `f`.

    `objective(points, rows)` gives the values for those rows. No slope is used, so kinks and jumps
    are fine, and the result is no worse than the start, up to rounding.
    """
    x, f = x.copy(), f.copy()
    _follow_parabolas(objective, x, f, np.flatnonzero(_unsettled(x, f, floor)))
    best_x, best_f = x[:, 1].copy(), f[:, 1].copy()
    rows = np.arange(len(x))
    for _ in range(64):
        unsettled = _unsettled(x, f, floor)
        if not unsettled.all():
            x, f, rows = x[unsettled], f[unsettled], rows[unsettled]
        if not rows.size:
            break
        each = min(max(_POINTS_PER_CALL // rows.size, 1), 31)
        shares = np.arange(1, each + 1) / (each + 1)
        low, middle, high = x[:, :1], x[:, 1:2], x[:, 2:]
        new_x = np.hstack([low + (middle - low) * shares, middle + (high - middle) * shares])
        new_f = objective(new_x, rows)
        all_x = np.hstack([low, new_x[:, :each], middle, new_x[:, each:], high])
        all_f = np.hstack([f[:, :1], new_f[:, :each], f[:, 1:2], new_f[:, each:], f[:, 2:]])
        inner = np.fmin(all_f[:, 1:-1], np.inf)
        winner = np.where(inner.min(axis=1) < f[:, 1], inner.argmin(axis=1) + 1, each + 1)
        around = (np.arange(rows.size) * all_x.shape[1] + winner)[:, None] + np.arange(-1, 2)
        x, f = all_x.ravel()[around], all_f.ravel()[around]
        best_x[rows], best_f[rows] = x[:, 1], f[:, 1]
    return best_x, best_f


def _unsettled(x: Array, f: Array, floor: float) -> Mask:
    with np.errstate(invalid="ignore"):
        spread = np.maximum(np.abs(f[:, 0] - f[:, 1]), np.abs(f[:, 2] - f[:, 1]))
    return np.asarray((spread > 2 * EPS * np.abs(f[:, 1]) + floor) & (x[:, 2] - x[:, 0] > 4 * EPS * x[:, 2]))


def parabola_bottom(x: Array, f: Array) -> tuple[Array, Array]:
    """The lowest point of the parabola through each row's three points, or NaN if it is not between them."""
    with np.errstate(all="ignore"):
        falling, rising = ((f[:, at + 1] - f[:, at]) / (x[:, at + 1] - x[:, at]) for at in (0, 1))
        bend = (rising - falling) / (x[:, 2] - x[:, 0])
        step = -(falling / bend + x[:, 1] - x[:, 0]) / 2
        step = np.where((falling < 0) & (rising > 0) & np.isfinite(bend), step, np.nan)
        return x[:, 1] + step, f[:, 1] - bend * step**2


def _follow_parabolas(objective: Callable[[Array, Index], Array], x: Array, f: Array, rows: Index) -> None:
    """A short cut for smooth bottoms: shrink brackets, in place, wherever the values bear a parabola out."""
    for shrink in (1 / 64, 1 / 1024, 0.0):
        vertex, predicted = parabola_bottom(x[rows], f[rows])
        new_x = vertex[:, None] + shrink * (x[rows, 2:] - x[rows, :1]) * np.array([-1, 0, 1])
        inside = (new_x[:, 0] > x[rows, 0]) & (new_x[:, 2] < x[rows, 2])
        rows, new_x, predicted = rows[inside], new_x[inside], predicted[inside]
        if not rows.size:
            return
        new_f = objective(new_x, rows) if shrink else objective(new_x[:, :1], rows).repeat(3, axis=1)
        noise = 16 * EPS * np.abs(predicted)
        borne_out = (new_f[:, 1] <= np.minimum(new_f[:, 0], new_f[:, 2])) & (new_f[:, 1] <= f[rows, 1] + noise)
        if not shrink:
            borne_out &= np.abs(new_f[:, 1] - predicted) <= noise
        rows = rows[borne_out]
        x[rows], f[rows] = new_x[borne_out], new_f[borne_out]


def crossing(function: Callable[[Array, Index], Array], x: Array, f: Array, guess: Array, unit: float) -> Array:
    """Where a function turns positive in each bracket. A row of `x` is (low, high), with values `f`, at most 0 at low.

    `function(points, rows)` gives the values for those rows. Each round looks on both sides of a guess, which doubles
    the digits of a smooth root, and at the middle, which halves the bracket of a jump. `unit` is a usual size of x.
    """
    x, f, rows, reach = x.copy(), f.copy(), np.arange(len(x)), np.zeros(len(x))

    def secant() -> Array:
        with np.errstate(all="ignore"):
            share = np.nan_to_num(f[:, 0] / (f[:, 0] - f[:, 1]), nan=0.5)
        return np.asarray(x[:, 0] + np.clip(share, 0, 1) * (x[:, 1] - x[:, 0]))

    while rows.size:
        low, high = x[rows, :1], x[rows, 1:]
        step = np.maximum(reach[rows], SAME_PLACE / 3 * np.abs(guess[rows]) + EPS * unit)[:, None]
        new_x = np.sort(np.clip(np.hstack([guess[rows, None] + step * [-1, 1], (low + high) / 2]), low, high))
        all_x, all_f = np.hstack([low, new_x, high]), np.hstack([f[rows, :1], function(new_x, rows), f[rows, 1:]])
        ends = np.cumprod(all_f[:, 1:-1] <= 0, axis=1).sum(axis=1)[:, None] + np.arange(2)
        x[rows], f[rows] = np.take_along_axis(all_x, ends, 1), np.take_along_axis(all_f, ends, 1)
        guess, width = secant(), x[:, 1] - x[:, 0]
        reach = width * np.minimum(4 * width / np.maximum(np.abs(guess), unit), 1 / 8)
        rows = np.flatnonzero(width > SAME_PLACE * np.abs(guess) + 3 * EPS * unit)
    return guess


def boundary(holds: Callable[[Array], Mask], inside: Array, outside: Array, digits: float) -> Array:
    """The last point from `inside` toward `outside` at which a condition holds, to `digits` of the gap."""
    return narrowed(holds, inside, outside, digits)[0]


def narrowed(holds: Callable[[Array], Mask], inside: Array, outside: Array, digits: float) -> tuple[Array, Array]:
    """The same point, and the first one beyond it at which the condition was seen to fail."""
    sections = min(max(_POINTS_PER_CALL // max(inside.size, 1), 4), 128)
    shares = np.linspace(0.0, 1.0, sections + 1)
    rows = np.arange(inside.size)
    for _ in range(int(np.ceil(digits / np.log10(sections))) if inside.size else 0):
        points = inside[:, None] + (outside - inside)[:, None] * shares
        points[:, -1] = outside
        held = np.cumprod(holds(points[:, 1:-1]), axis=1).sum(axis=1)
        inside, outside = points[rows, held], points[rows, held + 1]
    return inside, outside
