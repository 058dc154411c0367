"""A net under the scan: its answers are held against the loss itself before anything is drawn from them.

Nothing here uses the scan's grid, hull, trends or landmarks. The loss is evaluated directly at scores of its own.
"""

from dataclasses import replace

import numpy as np

from calib_core._util.arrays import Array, Mask, weighted_sum
from calib_core.engine.branch import Branch, refuse_undefined
from calib_core.engine.halfline import HalfLine
from calib_core.engine.scan import polished
from calib_core.engine.sides import FormulaSide

# People put kinks and jumps at round numbers; everything else gets an odd grid, dense where scores usually lie.
_PROBES = np.unique(
    np.concatenate(
        [
            np.arange(200) / 20,
            np.arange(10, 100),
            np.outer(10.0 ** np.arange(-9, 10), np.arange(2, 20) / 2).ravel(),
            np.geomspace(0.987e-6, 1.013e6, 300),
            np.geomspace(1.3e-60, 0.7e60, 61),
        ]
    )
)
_WEIGHTS = np.concatenate([[0.0, 1e-3], np.arange(1, 20) / 20 + 0.0013, [1 - 1e-3, 1.0]])[:, None]
# The share of the loss's magnitude by which an answer may be off: before it is repaired, and after.
_REPAIRED_ABOVE, _DOUBTED_ABOVE = 1e-11, 1e-7
_REPAIRS = 3


def audited(line: HalfLine, near: float = 0.0, far: float = np.inf) -> HalfLine:
    """The half-line, repaired if some score does better than its least risk, or with a `fault` if that fails.

    It stands for the distances from `near` to `far`.
    """
    if line.fault:
        return line
    probes = np.append(_PROBES[(near < _PROBES) & (far >= _PROBES)], near)
    pos, neg = (_direct(branch, probes) for branch in (line.pos, line.neg))
    risks = np.fmin(weighted_sum(_WEIGHTS, pos, 1 - _WEIGHTS, neg), np.inf)
    for repair in range(_REPAIRS + 1):
        best, least = line.nearest_best(_WEIGHTS[:, 0], 1 - _WEIGHTS[:, 0])
        better = _beyond_rounding(line, probes, least[:, None] - risks, least[:, None], _REPAIRED_ABOVE).any(axis=0)
        if repair == _REPAIRS or not better.any():
            break
        line = polished(line.with_samples(np.outer(probes[better], [1 - 1e-3, 1, 1 + 1e-3]).clip(near, far).ravel()))
    beaten = _beyond_rounding(line, probes, least[:, None] - risks, least[:, None], _DOUBTED_ABOVE)
    if beaten.any():
        return _with_fault(line, probes[beaten.any(axis=0)][0], "does better than the least risk that was found")
    attained = weighted_sum(_WEIGHTS[:, 0], _direct(line.pos, best), 1 - _WEIGHTS[:, 0], _direct(line.neg, best))
    with np.errstate(invalid="ignore"):
        missed = _beyond_rounding(line, best, np.diag(np.abs(attained - least)), least[:, None], _DOUBTED_ABOVE)
    if missed.any():
        return _with_fault(line, best[missed.any(axis=0)][0], "does not have the risk that was found for it")
    return line


def _direct(branch: Branch, u: Array) -> Array:
    """The side's own values, or NaN where it has none to go by: at ∞, and where a callable has broken down."""
    is_formula = isinstance(branch.side, FormulaSide)
    usable = np.isfinite(u) if is_formula else (u <= branch.tail.reach) & ((u >= branch.floor) | (u == 0))
    values = np.full(u.shape, np.nan)
    values[usable] = branch.side(branch.direction * u[usable])
    if (undefined := usable & np.isnan(values)).any():
        refuse_undefined(branch.side, branch.direction * u[undefined])
    return branch.pins.applied(u, values) if branch.pins else values


def _beyond_rounding(line: HalfLine, u: Array, excess: Array, least: Array, share: float) -> Mask:
    """Which excesses are real. There is a row for each weight, and a column for each distance u."""
    table = line.table
    excess = excess - share * np.maximum(table.magnitude, np.abs(least)) - 4 * table.noise
    if (columns := (excess > 0).any(axis=0)).any():
        # Bounding the error is slow, so it is done only where it could matter.
        pos, neg = (_rounding(each, each.direction * u[columns]) + each.plateau_noise for each in (line.pos, line.neg))
        with np.errstate(invalid="ignore"):
            excess[:, columns] -= 4 * weighted_sum(_WEIGHTS, pos, 1 - _WEIGHTS, neg)
    return np.asarray(excess > 0)


def _rounding(branch: Branch, t: Array) -> Array:
    return branch.side.rounding_error(t) if branch.delicate is None else branch.side.local_error(t)


def _with_fault(line: HalfLine, u: float, finding: str) -> HalfLine:
    score = line.pos.direction * u + 0.0
    return replace(line, fault=f"A check against the loss itself failed: the score {score:.6g} {finding}.")
