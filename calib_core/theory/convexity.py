"""Whether a loss is convex in the score."""

from typing import Literal

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.values import remembered
from calib_core.engine.branch import Branch
from calib_core.engine.halfline import HalfLine
from calib_core.engine.hull import Hull
from calib_core.losses.loss import LossLike, as_loss

Convexity = Literal["proved", "numerical", "no"]
# Relative to the loss's magnitude: the least bulge that counts, and the largest value whose slopes do not overflow.
_VISIBLE, _LARGEST = 1e-8, 1e150
_MOST_CHECKED = 60


def convexity(loss: LossLike) -> Convexity:
    """Whether both sides of a loss are convex in the score, and how that is known.

    Parameters
    ----------
    loss : Loss or str
        A loss, a catalogue name or a formula.

    Returns
    -------
    {"proved", "numerical", "no"}
        Convex by the formula's structure, convex on the scan, or seen not to be.

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.convexity("max(0, 1 - a)^2"), cc.convexity("min(2, max(0, 1 - a))")
    ('proved', 'no')
    """
    chosen = as_loss(loss)
    if chosen.proved_convex:
        return "proved"
    return "no" if _bulges(*chosen.curve.halves) else "numerical"


@remembered(128)
def _bulges(left: HalfLine, right: HalfLine) -> bool:
    """Whether some trusted value lies above a chord by more than rounding explains."""
    t = np.concatenate([-left.table.u[-2:0:-1], right.table.u[:-1]])
    size, noise = right.table.magnitude, max(left.table.noise, right.table.noise)
    for branches, on_left, on_right in (
        ((left.pos, right.pos), left.table.pos, right.table.pos),
        ((left.neg, right.neg), left.table.neg, right.table.neg),
    ):
        values = np.concatenate([on_left[-2:0:-1], on_right[:-1]])
        trusted = t == 0
        for sign, branch in zip((-1, 1), branches, strict=True):
            trusted |= (sign * t > max(branch.floor, 1e-100)) & (sign * t < min(branch.tail.reach, 1e100))
        usable = trusted & (np.abs(values) / _LARGEST < size)
        x, y = t[usable], values[usable] / size
        if x.size < 3:
            continue
        hull = Hull.of(x, y)
        after = np.clip(np.searchsorted(hull.x, x), 1, hull.x.size - 1)
        scores = np.stack([hull.x[after - 1], x, hull.x[after]])
        # Each end's share is found on its own: the ends may be a hundred decades apart.
        shares = np.stack([scores[2] - x, x - scores[0]]) / (scores[2] - scores[0])
        chord = shares[0] * hull.y[after - 1] + shares[1] * hull.y[after]
        excess = y - chord - _VISIBLE * (1 + np.abs(y)) - 100 * noise / size
        above = np.flatnonzero(excess > 0)
        above = above[np.linspace(0, above.size - 1, min(above.size, _MOST_CHECKED)).astype(int)]
        # Rounding may have raised the point, or lowered an end of its chord.
        errors = _errors(branches, scores[:, above]) / size
        if (excess[above] > 10 * (errors[1] + (shares[:, above] * errors[::2]).sum(axis=0))).any():
            return True
    return False


def _errors(branches: tuple[Branch, Branch], t: Array) -> Array:
    """How far the values at t may be off, given the branches for t < 0 and t ≥ 0."""
    errors = np.zeros(t.shape)
    for branch, rows in zip(branches, (t < 0, t >= 0), strict=True):
        if rows.any():
            # The left half of a margin loss is the mirror image of the right, and uses its scores.
            u = np.abs(t[rows])
            is_exact = branch.pins.hold_at(u) if branch.pins else False
            errors[rows] = np.where(is_exact, 0.0, branch.side.local_error(branch.direction * u))
    return errors
