"""Where a formula may kink, jump or dip: the zeros of its sums and of what it compares, and the steps of a floor."""

import numpy as np

from calib_core._util.arrays import Array
from calib_core.formula.numerics.evaluate import evaluate, plain
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import COMPARISONS, Call, Node, Number, call, walk

# The operations that can be 0 where none of their arguments is.
CROSSING_ZERO = ("add", "sub", "log", "sin", "cos")
_ROUNDING = ("floor", "ceil")
MAX_SWITCHES = 64
MAX_ZEROS_EACH = 16
_SECTIONS = np.linspace(0.0, 1.0, 257)


def switches(node: Node) -> tuple[Node, ...]:
    """The subexpressions whose zeros mark a feature of the formula."""
    found: dict[Node, None] = {}
    for part in walk(node):
        if isinstance(part, Call) and part.op in CROSSING_ZERO:
            found[part] = None
            if part.op in ("sin", "cos"):  # The zeros of the one are the peaks of the other.
                found[call("cos" if part.op == "sin" else "sin", *part.args)] = None
        elif isinstance(part, Call) and part.op in ("max", "min", *COMPARISONS):
            found[call("sub", *part.args)] = None
        elif isinstance(part, Call):
            found |= {call("sub", part.args[0], Number(pole)): None for pole in OPERATIONS[part.op].poles}
    return tuple(found)[:MAX_SWITCHES]


def zeros(switch: Node, grid: Array, known: Array) -> Array:
    """The scores along `grid` at which a switch changes sign or touches 0, apart from those `known`."""
    with np.errstate(all="ignore"):
        values = plain(switch, grid) + np.zeros(grid.shape)
    crossings = _crossings(switch, grid, np.sign(values), known)
    return np.append(crossings, _touches(switch, grid, np.abs(values), np.append(known, crossings)))


def _touches(switch: Node, grid: Array, sizes: Array, known: Array) -> Array:
    """The bottom of each dip toward 0 that is too sharp for the grid, such as that of a² − 0.6·a + 0.09."""
    with np.errstate(invalid="ignore", over="ignore"):
        rows = np.flatnonzero((sizes[2:-2] < sizes[1:-3]) & (sizes[2:-2] <= sizes[3:-1])) + 2
        rows = rows[(sizes[rows - 2] > 1.5 * sizes[rows - 1]) & (sizes[rows + 2] > 1.5 * sizes[rows + 1])]
    if rows.size and known.size:
        ends, u = np.abs(grid[np.stack([rows - 1, rows + 1])])[..., None], np.abs(known)
        rows = rows[~((ends[0] * (1 - 1e-6) <= u) & (u <= ends[1] * (1 + 1e-6))).any(axis=1)]
    rows = rows[:MAX_ZEROS_EACH]
    near, far, at = grid[rows - 1], grid[rows + 1], np.arange(rows.size)
    for _ in range(8 if rows.size else 0):
        points = near[:, None] + (far - near)[:, None] * _SECTIONS
        # Plain floats would place a double zero only to eight digits.
        lowest = np.clip(np.fmin(np.abs(evaluate(switch, points)), np.inf).argmin(axis=1), 1, _SECTIONS.size - 2)
        near, far = points[at, lowest - 1], points[at, lowest + 1]
    return (near + far) / 2


def _crossings(switch: Node, grid: Array, signs: Array, known: Array) -> Array:
    """The last float before each change of sign."""
    with np.errstate(all="ignore"):
        changes = np.flatnonzero(np.abs(np.diff(signs)) > 0)
        if changes.size and known.size:
            changes = changes[np.abs(grid[changes, None] / known - 1).min(axis=1) > 1e-14]
        # Rounding alone changes the sign around a double zero, and where σ(t) − 1 comes to be 0.
        if changes.size:
            before, after = np.sign(evaluate(switch, grid[np.stack([changes, changes + 1])]))
            changes = changes[before != after]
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
