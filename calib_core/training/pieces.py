"""A loss as a solver needs it: each side split into a smooth part and a sum of hinges.

Everything here comes from the loss's values, so formulas and callables are treated alike.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from calib_core.arrays import EPS, Array
from calib_core.errors import InputError
from calib_core.loss import Loss
from calib_core.values import remembered

Curve = Callable[[Array], Array]

# In units of the loss's score scale: dense near 0, and reaching 1e5.
_GRID = 0.01 * np.sinh(np.linspace(-17.0, 17.0, 1201))
_STEP = 1e-5
_MOST_KINKS = 32
# The step with which a loss is probed for any slope at all, and the relative change that rounding can explain.
_PROBE_STEP = 1e-4
_ROUNDING = 64 * EPS
# A smooth part is straight if it strays from a line by no more than this share of what its slopes could add.
_STRAIGHT = 1e-9
# A kink's jump in slope is the same at two steps, stands clear of rounding, and matters beside the loss's values.
_SAME_JUMP = 1e-3
_CLEAR_OF_ROUNDING = 1e4 * EPS
_LEAST_JUMP = 1e-6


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
        return _split(sides[0], scale), _split(sides[1], scale)


def _side(loss: Loss, which: int) -> Curve:
    """Without the checks of `Loss.__call__`, which would take longer than the loss itself."""
    side, factor = loss.sides[which], loss.curve.factors[which]
    return side if factor == 1 else lambda t: factor * side(t)


def _slopes_somewhere(value: Curve, scale: float) -> bool:
    """A slope moves the value on both sides of a point, and a jump on one only."""
    t = scale * _GRID
    h = _PROBE_STEP * (scale + np.abs(t))
    here = value(t)
    moved = np.minimum(np.abs(value(t + h) - here), np.abs(here - value(t - h)))
    return bool((moved > _ROUNDING * np.abs(here))[np.abs(_GRID) < 100].any())


def _split(value: Curve, scale: float) -> Pieces:
    kinks, jumps = _kinks(value, scale)
    t = scale * _GRID
    rest = Pieces(value, scale, kinks, jumps).smooth
    at_zero, further = rest(np.array([0.0, -scale]))
    slope = (at_zero - further) / scale
    allowed = _STRAIGHT * (np.abs(jumps).sum() + abs(slope)) * (scale + np.abs(t))
    straight = np.isfinite(slope) and (np.abs(rest(t) - at_zero - slope * t) <= allowed).all()
    return Pieces(value, scale, kinks, jumps, (float(at_zero), float(slope)) if straight else None)


def _kinks(value: Curve, scale: float) -> tuple[Array, Array]:
    """Where the slope jumps, and by how much: every cell of the grid zooms in on its sharpest bend."""
    grid = scale * _GRID
    t, h = grid[1:-1], (grid[2:] - grid[:-2]) / 2
    offsets = np.linspace(-1.0, 1.0, 5)
    for _ in range(44):
        points = t + offsets[:, None] * h
        bends = np.nan_to_num(np.abs(np.diff(value(points), 2, axis=0)))
        t, h = points[1 + bends.argmax(axis=0), np.arange(t.size)], h / 2
    step = _STEP * (scale + np.abs(t))
    jump, closer = _slope_jump(value, t, step), _slope_jump(value, t, step / 8)
    # Curvature and rounding both change with the step, and a kink does not.
    real = np.abs(jump - closer) < _SAME_JUMP * np.abs(jump)
    real &= np.abs(jump) * step > _CLEAR_OF_ROUNDING * np.abs(value(t))
    real &= np.abs(jump) * scale > _LEAST_JUMP * np.abs(value(scale * np.array([-1.0, 0.0, 1.0]))).min()
    order = np.flatnonzero(real)[np.argsort(t[real])]
    order = order[np.diff(t[order], prepend=-np.inf) > step[order]]
    order = order[np.argsort(np.abs(t[order]))[:_MOST_KINKS]]
    return t[order], jump[order]


def _slope_jump(value: Curve, t: Array, h: Array) -> Array:
    """The right slope minus the left, each extrapolated from its own side, as the value may jump at t too."""
    near, middle, far = (value(t + k * h) + value(t - k * h) for k in (1, 2, 3))
    return (5 * (middle - near) - 3 * (far - middle)) / (2 * h)
