"""The slopes and kinks of a loss's two sides, for the link, the verdict and training, and the best score from them.

Training takes its kinks from here. Between them it differences the values, since its certificate bounds those.

The engine compares values, which fixes a smooth minimum to half of a float's digits, and not at all where the risk is
level to rounding. Slopes keep their digits in both places.
"""

import math

import numpy as np

from calib_core._util.arrays import EPS, Array, Index, Mask, weighted_sum
from calib_core._util.values import remembered
from calib_core.engine.search import SAME_PLACE, crossing
from calib_core.engine.sides import FormulaSide, Side
from calib_core.formula.numerics.derivative import LEAST_SLOPE, derivative
from calib_core.formula.numerics.many_digits import loss_value, numbers
from calib_core.losses.loss import Loss

# Scores at which the risk's slope is looked at, and the step of a callable's differences, in the loss's own unit.
_DISTANCES, _STEP = np.geomspace(1e-6, 1e4, 160), 1e-5
# The same step for a formula's values to many digits.
_FINE_STEP = 1e-30
# A difference must stand this far above the rounding of its values.
_CLEAR_OF_ROUNDING = 1e4
_BATCH = 2000
# Where a callable's kinks are looked for, in the loss's own unit: dense near 0, and reaching 1e5.
KINK_GRID = 0.01 * np.sinh(np.linspace(-17.0, 17.0, 1201))
# A kink's jump in slope is the same at two distances, and matters beside the loss's values.
_SAME_JUMP, _LEAST_JUMP, _MOST_KINKS = 1e-3, 1e-6, 32


@remembered(64)
def slopes_at_zero(loss: Loss) -> Array:
    """Rows for L(+1, ·) and L(−1, ·), with the exact left and right slope; NaN where the formula gives none.

    A kink that rounded constants have moved off 0, as 0.1 + 0.2 − 0.3 does, counts as at 0.
    """
    curve, found, marks = loss.curve, exact_slopes(loss, 0.0), np.abs(corners(loss))
    if beside := 2 * marks[marks < 1e-14 * min(curve.score_scale, 1.0)].max():
        outer = np.column_stack([exact_slopes(loss, -beside)[:, 0], exact_slopes(loss, beside)[:, 1]])
        found = np.where(np.isclose(outer, found, rtol=1e-4, atol=0) | np.isnan(outer), found, outer)
    # So small a slope may be what rounding left of terms that cancel, and proves nothing.
    faint = np.abs(found) * curve.score_scale < 1e-13 * curve.right.table.magnitude * np.array(curve.factors)[:, None]
    return np.full_like(found, np.nan) if faint.all() and found.any() else found + 0.0


def exact_slopes(loss: Loss, t: float) -> Array:
    """The same at any score, as a proof needs them."""
    first = np.array(loss.sides[0].slopes(t))
    second = -first[::-1] if loss.curve.is_mirrored and t == 0 else loss.sides[1].slopes(t)
    return np.asarray(np.array([first, second]) * np.array(loss.curve.factors)[:, None])


def slopes(loss: Loss, t: Array) -> tuple[Array, Array]:
    """L′(+1, t) and L′(−1, t), or NaN where they cannot be found."""
    pos, neg = (_slope(loss, label, np.ravel(t)).reshape(np.shape(t)) for label in (1, -1))
    return pos, neg


def _slope(loss: Loss, label: int, t: Array) -> Array:
    side, weight = loss.sides[label < 0], loss.curve.factors[label < 0]
    if isinstance(side, FormulaSide):
        found, is_doubted = derivative(side.tree, t)
        with np.errstate(over="ignore"):
            found = weight * found
        found[is_doubted] = [_fine_slope(loss, label, score) for score in t[is_doubted].tolist()]
        return found
    step = _STEP * np.maximum(np.abs(t), loss.curve.score_scale)
    with np.errstate(all="ignore"):
        before, after = side(t - step), side(t + step)
        is_lost = (after != before) & (np.abs(after - before) < _CLEAR_OF_ROUNDING * EPS * np.abs(after))
        return weight * np.where(is_lost, np.nan, (after - before) / (2 * step))


def _fine_slope(loss: Loss, label: int, t: float) -> float:
    """From two values to many digits. It is slow, and so only for the scores at which the formula's terms cancel."""
    if loss.tree is None or not math.isfinite(t):
        return math.nan
    score, step = numbers().mpf(t), _FINE_STEP * max(abs(t), loss.curve.score_scale)
    before, after = (loss_value(loss.tree, loss.params, label, score + shift) for shift in (0, step))
    change, error = after.value - before.value, before.error + after.error
    if abs(change) > _CLEAR_OF_ROUNDING * error + LEAST_SLOPE * step * abs(after.value):
        return float(change / step)
    return 0.0 if error <= LEAST_SLOPE * loss.curve.scale else math.nan


def corners(loss: Loss) -> Array:
    """The scores at which the engine has seen the loss switch or jump, and 0."""
    return np.unique(np.concatenate([-loss.curve.left.landmarks, [0.0], loss.curve.right.landmarks]))


def kinks(loss: Loss, label: int) -> tuple[Array, Array]:
    """The scores nearest 0 at which the slope of L(label, ·) jumps, and by how much.

    >>> [part.round(9).tolist() for part in kinks(Loss.parse("hinge"), 1)]
    [[1.0], [1.0]]
    """
    side, unit = loss.sides[label < 0], loss.curve.score_scale
    t = corners(loss) if isinstance(side, FormulaSide) else np.sort(_sharpest_bends(side, unit * KINK_GRID))
    # Beside a callable's kink, its differences must not reach across.
    step = (1e-9 if isinstance(side, FormulaSide) else 2 * _STEP) * (unit + np.abs(t))
    with np.errstate(all="ignore"):
        near, far = (_slope(loss, label, t + times * step) - _slope(loss, label, t - times * step) for times in (1, 2))
        size = np.abs(loss(label, unit * np.array([-1.0, 0.0, 1.0]))).min()
        # Curvature and rounding both change with the distance, and a kink does not.
        is_real = (np.abs(far - near) < _SAME_JUMP * np.abs(near)) & (np.abs(near) * unit > _LEAST_JUMP * size)
        rows = np.flatnonzero(is_real & (np.abs(near) * step > EPS * np.abs(loss(label, t))))
    rows = rows[np.diff(t[rows], prepend=-np.inf) > step[rows]]
    rows = rows[np.argsort(np.abs(t[rows]))[:_MOST_KINKS]]
    return t[rows], 2 * near[rows] - far[rows]


def _sharpest_bends(side: Side, grid: Array) -> Array:
    """A callable shows its kinks only in its values, so every cell of the grid zooms in on one."""
    t, h = grid[1:-1], (grid[2:] - grid[:-2]) / 2
    for _ in range(44):
        points = t + np.linspace(-1.0, 1.0, 5)[:, None] * h
        with np.errstate(all="ignore"):
            bends = np.nan_to_num(np.abs(np.diff(side(points), 2, axis=0)))
        t, h = points[1 + bends.argmax(axis=0), np.arange(t.size)], h / 2
    return t


def stationary_chances(loss: Loss, t: Array) -> Array:
    """The rows η and 1 − η at which C(η, ·) is level at t. Each keeps its digits when it is small."""
    pos, neg = slopes(loss, t)
    with np.errstate(all="ignore"):
        return np.array([neg, -pos]) / (neg - pos) + 0.0


def is_best(loss: Loss, eta: Array, t: Array, tolerance: float) -> Mask:
    """Whether each t does as well as any score at its η, to this share of the loss's scale."""
    curve = loss.curve
    risk = weighted_sum(eta, loss(1, t), 1 - eta, loss(-1, t))
    return np.asarray(risk <= curve.infima(eta, 1 - eta).best + tolerance * curve.scale + 8 * curve.rounding)


@remembered(32)
def slope_table(loss: Loss) -> tuple[Array, Array, Array]:
    """Scores of both signs and all sizes, and the two slopes there."""
    t = loss.curve.score_scale * np.concatenate([-_DISTANCES[::-1], [0.0], _DISTANCES])
    return t, *slopes(loss, t)


def best_scores(loss: Loss, eta: Array) -> Array:
    """t* for a flat array of η: the engine's, moved to the nearest place where the slope turns if that is no worse."""
    batches = np.array_split(eta, eta.size // _BATCH + 1)
    return np.concatenate([_polished(loss, batch, loss.curve.minimizer(batch, 1 - batch)) for batch in batches])


def _polished(loss: Loss, eta: Array, rough: Array) -> Array:
    t, pos, neg = slope_table(loss)
    with np.errstate(all="ignore"):
        net_slope = eta[:, None] * pos + (1 - eta[:, None]) * neg
        turns = (net_slope[:, :-1] <= 0) & (net_slope[:, 1:] > 0)
        # A risk that falls without end has a slope that underflows to 0, which is no turn.
        turns &= np.isfinite(rough)[:, None] | ((net_slope[:, :-1] < -LEAST_SLOPE) & (net_slope[:, 1:] > LEAST_SLOPE))
        here = [share * slope for share, slope in zip((eta, 1 - eta), slopes(loss, rough), strict=True)]
        # On a level stretch every score is best, and the engine has chosen the one nearest 0.
        is_level = (np.abs(here[0] + here[1]) <= 4 * EPS * np.abs(here[0])) & (here[0] != 0) & np.isfinite(rough)
    place = np.searchsorted(t, rough) - 0.5
    cell = np.where(turns, np.abs(np.arange(t.size - 1) + 0.5 - place[:, None]), np.inf).argmin(axis=1)
    rows = np.flatnonzero(turns.any(axis=1) & ~is_level & (eta > 0) & (eta < 1))

    def net_slope_at(scores: Array, at: Index) -> Array:
        (pos, neg), chance = slopes(loss, scores), eta[rows[at], None]
        with np.errstate(all="ignore"):
            return np.asarray(chance * pos + (1 - chance) * neg)

    ends, unit = cell[rows, None] + np.arange(2), loss.curve.score_scale
    guess = np.clip(rough[rows], *t[ends].T)
    fine = crossing(net_slope_at, t[ends], net_slope[rows[:, None], ends], guess, unit)
    fine = np.where(np.abs(fine) < 4 * EPS * unit, 0.0, fine)
    risk, before = (weighted_sum(eta[rows], loss(1, at), 1 - eta[rows], loss(-1, at)) for at in (fine, rough[rows]))
    is_no_worse = risk <= before + 16 * (EPS * np.abs(before) + loss.curve.rounding)
    # A kink is found by values as well as by slopes, and the engine gives it exactly.
    is_a_kink = np.isclose(fine[:, None], corners(loss), rtol=2 * SAME_PLACE, atol=SAME_PLACE * unit).any(axis=1)
    is_elsewhere = ~(is_a_kink & np.isclose(fine, rough[rows], rtol=SAME_PLACE, atol=SAME_PLACE * unit))
    polished = rough.copy()
    polished[rows] = np.where(is_no_worse & is_elsewhere, fine, rough[rows])
    return polished
