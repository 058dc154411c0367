"""A loss as a solver needs it: each side split into a smooth part and a sum of hinges."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from calib_core._util.arrays import EPS, Array
from calib_core._util.errors import InputError
from calib_core._util.values import remembered
from calib_core.losses.loss import Loss
from calib_core.losses.slopes import KINK_GRID, kinks

Curve = Callable[[Array], Array]

_STEP = 1e-5
# The step with which a loss is probed for any slope at all, and the relative change that rounding can explain.
_PROBE_STEP = 1e-4
_ROUNDING = 64 * EPS
# A smooth part is straight if it strays from a line by no more than this share of what its slopes could add.
_STRAIGHT = 1e-9


@dataclass(frozen=True, eq=False)
class Pieces:
    """value(t) = smooth(t) + Σ jump·(t − kink)₊. `line` is the smooth part's value at 0 and slope, if straight."""

    value: Curve
    scale: float
    kinks: Array
    jumps: Array
    line: tuple[float, float] | None = None

    def smooth(self, t: Array) -> Array:
        values = self.value(t)
        for kink, jump in zip(self.kinks, self.jumps, strict=True):
            values = values - jump * np.maximum(t - kink, 0.0)
        return values

    def expand(self, t: Array) -> tuple[Array, Array, Array, Array]:
        """The smooth part's value, slope and curvature, and how far it may dip below the line of that slope.

        With that line taken off, a convex function is equal at t ± h, and lower at t by half the second
        difference. It can nowhere be lower again by more than that, even beside a kink that was missed.
        """
        h = _STEP * (self.scale + np.abs(t))
        below, here, above = self.smooth(t - h), self.smooth(t), self.smooth(t + h)
        bend = (above - here) - (here - below)
        return here, (above - below) / (2 * h), bend / (h * h), np.abs(bend) / 2


@remembered(64)
def pieces(loss: Loss) -> tuple[Pieces, Pieces]:
    """L(+1, ·) and L(−1, ·). A loss that is flat between its jumps is refused."""
    scale = loss.curve.score_scale
    sides = _side(loss, 0), _side(loss, 1)
    with np.errstate(all="ignore"):
        if not any(_slopes_somewhere(side, scale) for side in sides):
            raise InputError(
                f"The loss “{loss.name}” is flat wherever it does not jump, so it has no slope for a learner to "
                "follow. Train with a surrogate, such as the hinge or the logistic loss."
            )
        if not all(np.isfinite(side(np.zeros(1))).all() for side in sides):
            raise InputError(f"The loss “{loss.name}” is infinite at the score 0, where training starts.")
        return _split(sides[0], scale, *kinks(loss, 1)), _split(sides[1], scale, *kinks(loss, -1))


def _side(loss: Loss, which: int) -> Curve:
    """Without the checks of `Loss.__call__`, which would take longer than the loss itself."""
    side, factor = loss.sides[which], loss.curve.factors[which]
    return side if factor == 1 else lambda t: factor * side(t)


def _slopes_somewhere(value: Curve, scale: float) -> bool:
    """A slope moves the value on both sides of a point, and a jump on one only."""
    t = scale * KINK_GRID
    h = _PROBE_STEP * (scale + np.abs(t))
    here = value(t)
    moved = np.minimum(np.abs(value(t + h) - here), np.abs(here - value(t - h)))
    return bool((moved > _ROUNDING * np.abs(here))[np.abs(KINK_GRID) < 100].any())


def _split(value: Curve, scale: float, kinks: Array, jumps: Array) -> Pieces:
    t = scale * KINK_GRID
    rest = Pieces(value, scale, kinks, jumps).smooth
    at_zero, further = rest(np.array([0.0, -scale]))
    slope = (at_zero - further) / scale
    allowed = _STRAIGHT * (np.abs(jumps).sum() + abs(slope)) * (scale + np.abs(t))
    straight = np.isfinite(slope) and (np.abs(rest(t) - at_zero - slope * t) <= allowed).all()
    return Pieces(value, scale, kinks, jumps, (float(at_zero), float(slope)) if straight else None)
