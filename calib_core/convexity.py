"""Whether a loss is convex in the score."""

from functools import lru_cache
from typing import Literal

import numpy as np

from calib_core.engine.halfline import HalfLine
from calib_core.hull import Hull
from calib_core.loss import LossLike, as_loss

Convexity = Literal["proved", "numerical", "no"]


def convexity(loss: LossLike) -> Convexity:
    """Convex by the formula's structure ("proved"), convex on the scan ("numerical"), or seen not to be ("no")."""
    chosen = as_loss(loss)
    if chosen.proved_convex:
        return "proved"
    return "no" if _bulges(*chosen.curve.halves) else "numerical"


@lru_cache(maxsize=128)
def _bulges(left: HalfLine, right: HalfLine) -> bool:
    """Only trusted values count, and a bulge must exceed their noise: rounding is no evidence for a "no"."""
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
        usable = trusted & (np.abs(values) < 1e6 * size)
        x, y = t[usable], values[usable] / size
        if x.size and (y - Hull.of(x, y)(x) > 1e-8 * (1 + np.abs(y)) + 100 * noise / size).any():
            return True
    return False
