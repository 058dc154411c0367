"""Where a formula may kink, jump or dip: the zeros of its sums and of what it compares."""

import numpy as np

from calib_core.arrays import Array
from calib_core.formula.evaluate import plain
from calib_core.formula.tree import COMPARISONS, Call, Node, call, walk

MAX_SWITCHES = 64
MAX_ZEROS_EACH = 16
_SECTIONS = np.linspace(0.0, 1.0, 257)


def switches(node: Node) -> tuple[Node, ...]:
    """The subexpressions whose change of sign marks a feature of the formula."""
    found: dict[Node, None] = {}
    for part in walk(node):
        if isinstance(part, Call) and part.op in ("add", "sub"):
            found[part] = None
        elif isinstance(part, Call) and part.op in ("max", "min", *COMPARISONS):
            found[call("sub", *part.args)] = None
        elif isinstance(part, Call) and part.op == "log":
            found[part] = None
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
