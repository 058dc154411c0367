"""H over the whole triangle, as outlines of regions. By symmetry one sixth is computed: p₁ ≥ p₂ ≥ p₃."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from contourpy import FillType, contour_generator

from calib_core._util.arrays import Array, Mask
from calib_core._util.values import remembered
from calib_core.three_classes.analysis import ThreeClasses

# A row has one p₃, and runs from the tie p₁ = p₂ to the tie p₂ = p₃.
_ROWS = np.linspace(0, 1 / 3 - 1e-3, 21)[:, None]
_COLUMNS = np.union1d(np.linspace(0, 1, 15), [0.02])
_BISECTIONS, _LEVELS = 6, 6


class Regions(NamedTuple):
    """An outline has a distribution in each row, and a row of NaN after each closed part.

    above: for each of the `levels`, in even steps, the outline of where H is above it.
    failing: the outline of where H is 0. It is empty unless the loss is known not to be calibrated.
    failing_edge: where H is 0 on the triangle's edges, as open lines. Some losses fail only there.
    """

    levels: Array
    above: tuple[Array, ...]
    failing: Array
    failing_edge: Array


def _at(share: Array, third: Array) -> Array:
    eps = share * (1 - 3 * third)
    return np.stack(np.broadcast_arrays((1 - third + eps) / 2, (1 - third - eps) / 2, third), axis=-1).clip(0)


def _gaps(three: ThreeClasses, p: Array) -> Array:
    """H, but on the tie p₁ = p₂ its limit."""
    risks = three.class_risks(p)
    return np.asarray(risks[..., 1:].min(axis=-1) - risks.min(axis=-1))


def _outline(p: Array, values: Array, level: float) -> Array:
    generator = contour_generator(p[..., 1], p[..., 2], values, fill_type=FillType.OuterOffset)
    parts = [np.empty((0, 3))]
    for points, offsets in zip(*generator.filled(level, np.inf), strict=True):
        for ring in np.split(np.asarray(points), np.asarray(offsets)[1:-1]):
            parts.append(np.vstack([np.column_stack([1 - ring.sum(axis=1), ring]), np.full(3, np.nan)]))
    return _in_every_sixth(np.vstack(parts))


def _in_every_sixth(p: Array) -> Array:
    return np.vstack([p[:, order] for order in permutations(range(3))])


def _failing(three: ThreeClasses, fails: Mask) -> tuple[Array, Array]:
    """Its outline and its edges. In each row, a node at the end of a failing stretch is first moved onto that end."""
    fails, shares = fails.copy(), np.tile(_COLUMNS, (_ROWS.size, 1))
    fails[:, 0] = fails[:, 1]
    row, column = np.nonzero(fails[:, :-1] != fails[:, 1:])
    inner = column + ~fails[row, column]
    inside, outside = _COLUMNS[inner], _COLUMNS[2 * column + 1 - inner]
    for _ in range(_BISECTIONS):
        middle = (inside + outside) / 2
        still = _gaps(three, _at(middle, _ROWS[row, 0])) == 0
        inside, outside = np.where(still, middle, inside), np.where(still, outside, middle)
    shares[row, inner] = inside
    # The nodes past a row's last failure join it too, so that the edge runs straight from row to row.
    for at, moved, is_an_end in zip(row, inner, outside > inside, strict=True):
        if is_an_end and not fails[at, moved + 1 :].any():
            shares[at, moved:], fails[at, moved:] = shares[at, moved], True
    p = _at(shares, _ROWS)
    edge = np.vstack([np.where(fails[0, :, None], p[0], np.nan), np.full(3, np.nan)])
    return _outline(p, fails.astype(np.float64), 0.999), _in_every_sixth(edge)


@remembered(32)
def regions_of(three: ThreeClasses) -> Regions:
    """
    >>> import calib_core as cc
    >>> round(float(np.nanmax(regions_of(cc.multiclass("hinge", "max")).failing)), 2)  # no class has a majority
    0.5
    """
    p = _at(_COLUMNS, _ROWS)
    gaps = _gaps(three, p)
    highest = float(gaps.max())
    levels = highest * (np.arange(_LEVELS) + 0.25) / _LEVELS
    above = tuple(_outline(p, gaps, level) if highest else np.empty((0, 3)) for level in levels)
    if three.verdict.calibrated is not False:
        return Regions(levels, above, np.empty((0, 3)), np.empty((0, 3)))
    return Regions(levels, above, *_failing(three, gaps == 0))
