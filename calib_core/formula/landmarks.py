"""Where a formula may kink, jump or dip: the zeros of its sums and of what it compares, and the steps of a floor."""

import numpy as np

from calib_core.arrays import Array
from calib_core.formula.evaluate import plain
from calib_core.formula.tree import COMPARISONS, Call, Node, Number, call, walk

# The operations that can be 0 where none of their arguments is.
CROSSING_ZERO = ("add", "sub", "log", "sin", "cos")
_ROUNDING = ("floor", "ceil")
MAX_SWITCHES = 64
MAX_ZEROS_EACH = 16
_SECTIONS = np.linspace(0.0, 1.0, 257)


def switches(node: Node) -> tuple[Node, ...]:
    """The subexpressions whose change of sign marks a feature of the formula."""
    found: dict[Node, None] = {}
    for part in walk(node):
        if isinstance(part, Call) and part.op in CROSSING_ZERO:
            found[part] = None
        elif isinstance(part, Call) and part.op in ("max", "min", *COMPARISONS):
            found[call("sub", *part.args)] = None
    return tuple(found)[:MAX_SWITCHES]


def zeros(switch: Node, grid: Array, known: Array) -> Array:
    """The last float before each change of sign along `grid`, apart from those `known`."""
    with np.errstate(all="ignore"):
        signs = np.sign(plain(switch, grid))
        changes = np.flatnonzero(np.abs(np.diff(signs)) > 0)
        if changes.size and known.size:
            nearest = np.abs(grid[changes, None] / known - 1).min(axis=1)
            changes = changes[nearest > 1e-14]
        changes = changes[:MAX_ZEROS_EACH]
        near, far, sign = grid[changes], grid[changes + 1], signs[changes]
        rows = np.arange(changes.size)
        for _ in range(8):
            if np.all(np.nextafter(near, far) == far):
                break
            points = near[:, None] + (far - near)[:, None] * _SECTIONS
            points[:, -1] = far
            first = np.maximum(np.argmax(np.sign(plain(switch, points)) != sign[:, None], axis=1), 1)
            near, far = points[rows, first - 1], points[rows, first]
    return near


def staircases(node: Node) -> tuple[Node, ...]:
    """The subexpressions that are rounded to whole numbers."""
    rounded = (part.args[0] for part in walk(node) if isinstance(part, Call) and part.op in _ROUNDING)
    return tuple(dict.fromkeys(rounded))[:MAX_SWITCHES]


def step_heights(node: Node, staircase: Node, t: Array) -> Array:
    """How far the formula would move at t if this staircase took one step, up or down. It is 0 where that is capped."""

    def stepped(part: Node, by: float) -> Node:
        if not isinstance(part, Call):
            return part
        if part.op in _ROUNDING and part.args[0] == staircase:
            return call("add", part, Number(by))
        return Call(part.op, tuple(stepped(arg, by) for arg in part.args))

    with np.errstate(all="ignore"):
        up, down = (np.abs(plain(stepped(node, by), t) - plain(node, t)) for by in (1.0, -1.0))
    heights: Array = np.nan_to_num(np.fmax(up, down), posinf=np.inf)
    return heights


def step_counts(staircase: Node, low: Array, high: Array) -> Array:
    """How many whole numbers it passes from each `low` to its `high`."""
    with np.errstate(all="ignore"):
        counts: Array = np.abs(np.floor(plain(staircase, high)) - np.floor(plain(staircase, low)))
    return np.nan_to_num(counts, posinf=0.0)


def step_edges(staircase: Node, low: Array, high: Array) -> Array:
    """The scores between each `low` and its `high` at which it passes a whole number."""
    counts = step_counts(staircase, low, high).astype(np.intp)
    low, high = np.repeat(low, counts), np.repeat(high, counts)
    with np.errstate(all="ignore"):
        at_low, at_high = plain(staircase, low), plain(staircase, high)
        earlier = np.repeat(np.cumsum(counts) - counts, counts)
        whole = np.floor(np.minimum(at_low, at_high)) + 1 + np.arange(low.size) - earlier
        for _ in range(56 if low.size else 0):
            middle = (low + high) / 2
            passed = (plain(staircase, middle) >= whole) == (at_high > at_low)
            low, high = np.where(passed, low, middle), np.where(passed, middle, high)
    return low
