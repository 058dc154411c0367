"""What a formula says where floats see nothing: its series at t = 0, and differences of risk below rounding."""

from functools import lru_cache

from calib_core.engine.sides import FormulaSide, Side
from calib_core.formula.numerics.many_digits import Real, real
from calib_core.formula.proofs import series
from calib_core.formula.proofs.series import PowerSeries
from calib_core.formula.tree import SCORE, Node, call, substitute
from calib_core.losses.loss import Loss

# Three terms show the slope and the curvature; only a flatter loss needs the longer and slower series.
LENGTHS = (3, 10)
# Weights such as 2·(1 − γ) are rounded, so weighted terms that cancel to this share cancel exactly.
_BALANCED = 1e-12

_expanded = lru_cache(maxsize=512)(series.expand)


def _formulas(loss: Loss) -> list[tuple[Node, float]]:
    """For each side, a tree and the sign with which it takes the score. A callable has none."""
    pos, neg = loss.sides
    if not (isinstance(pos, FormulaSide) and isinstance(neg, FormulaSide)):
        return []
    return [(pos.tree, 1.0), (pos.tree, -1.0) if loss.curve.is_mirrored else (neg.tree, 1.0)]


def change_from_zero(loss: Loss, weights: tuple[float, float], direction: int, length: int) -> PowerSeries | None:
    """w₊·L(+1, t) + w₋·L(−1, t) at t = direction·h, less its value at 0. None at a jump, or without a series.

    For the exponential loss with the weights (½, ½), it starts with h²/2.
    """
    parts = []
    for (tree, sign), weight, factor in zip(_formulas(loss), weights, loss.curve.factors, strict=False):
        beside, at_zero = _expanded(tree, 0.0, sign * direction, length), _expanded(tree, 0.0, 0.0, 1)
        if beside is None or at_zero is None or abs(beside.limit - at_zero.limit) > _BALANCED * abs(at_zero.limit):
            return None
        parts.append((real(weight * factor), beside.change))
    return series.combined(parts, _BALANCED) if parts else None


def is_smooth_at_zero(side: Side) -> bool:
    """Whether the series shows that the two slopes at 0 are equal: then f(t) + f(−t) has no term in t."""
    if not isinstance(side, FormulaSide):
        return False
    mirrored = substitute(side.tree, lambda leaf: call("neg", leaf) if leaf == SCORE else leaf)
    even = _expanded(call("add", side.tree, mirrored), 0.0, 1.0, LENGTHS[0])
    return even is not None and even.change.lowest_power > 1


def exact_risk(loss: Loss, eta: float, t: float) -> Real | None:
    """C(η, t) to about 300 digits, or None for a callable and where the formula has no finite value."""
    values = [_expanded(tree, sign * t, 0.0, 1) for tree, sign in _formulas(loss)]
    if not values or values[0] is None or values[1] is None:
        return None
    chance, (pos, neg) = real(eta), map(real, loss.curve.factors)
    return chance * pos * values[0].limit + (1 - chance) * neg * values[1].limit
