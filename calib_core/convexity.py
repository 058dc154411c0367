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
    t = np.concatenate([-left.table.u[-2:0:-1], right.table.u[:-1]])
    size = right.table.magnitude
    for on_left, on_right in ((left.table.pos, right.table.pos), (left.table.neg, right.table.neg)):
        values = np.concatenate([on_left[-2:0:-1], on_right[:-1]])
        usable = (np.abs(values) < 1e6 * size) & ((t == 0) | ((np.abs(t) > 1e-100) & (np.abs(t) < 1e100)))
        x, y = t[usable], values[usable] / size
        if x.size and (y - Hull.of(x, y)(x) > 1e-8 * (1 + np.abs(y))).any():
            return True
    return False
