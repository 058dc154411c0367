"""Samples of the plane curve u → (L(+1, ±u), L(−1, ±u)), indexed by their lower-left hull."""

from dataclasses import dataclass

import numpy as np

from calib_core._util.arrays import EPS, Array, Index, weighted_sum
from calib_core._util.threads import cached_property
from calib_core.engine.hull import lower_vertices
from calib_core.engine.search import parabola_bottom

# Relative to the loss's magnitude. Larger values can only be best under a weight of exactly 0.
_HUGE = 1e40
# The relative distance at which two rows can tell a kink from a smooth bottom.
CLOSE = 1e-12


@dataclass(frozen=True, eq=False)
class CurveTable:
    """`u` rises to ∞; the last row holds the limits. Values may be off by `noise` besides their last digit."""

    u: Array
    pos: Array
    neg: Array
    magnitude: float
    noise: float

    def merged(self, u: Array, pos: Array, neg: Array) -> "CurveTable":
        all_u, kept = np.unique(np.concatenate([self.u, u]), return_index=True)
        all_pos, all_neg = np.concatenate([self.pos, pos]), np.concatenate([self.neg, neg])
        return CurveTable(all_u, all_pos[kept], all_neg[kept], self.magnitude, self.noise)

    @property
    def _plane(self) -> tuple[Array, Array]:
        """The points that the hull is made of. Its slopes must come from these very numbers to stay in order."""
        with np.errstate(over="ignore"):
            # The offset merges values too small to matter, whose differences would overflow a slope.
            return self.pos / self.magnitude + 1 / _HUGE, self.neg / self.magnitude + 1 / _HUGE

    @cached_property
    def vertices(self) -> Index:
        """The rows on the hull, from least `pos` to least `neg`."""
        x, y = self._plane
        rows = np.flatnonzero((x < _HUGE) & (y < _HUGE))
        rows = rows[np.lexsort((y[rows], x[rows]))]
        lowest_before = np.concatenate([[np.inf], np.minimum.accumulate(y[rows])[:-1]])[: rows.size]
        rows = rows[y[rows] < lowest_before]
        return rows[lower_vertices(x[rows], y[rows])]

    @cached_property
    def edge_odds(self) -> Array:
        """For each hull edge, the ratio w₋/w₊ at which its two ends tie. It rises along the hull."""
        x, y = self._plane
        odds = np.diff(x[self.vertices]) / -np.diff(y[self.vertices])
        return np.maximum.accumulate(odds)

    @cached_property
    def lowest_rows(self) -> tuple[int, int]:
        return int(np.argmin(self.pos)), int(np.argmin(self.neg))

    def best_row(self, w_pos: Array, w_neg: Array) -> Index:
        with np.errstate(all="ignore"):
            rows = self.vertices[np.searchsorted(self.edge_odds, w_neg / w_pos)]
        return np.where(w_neg == 0, self.lowest_rows[0], np.where(w_pos == 0, self.lowest_rows[1], rows))

    def risk(self, w_pos: Array, w_neg: Array, rows: Index) -> Array:
        return weighted_sum(w_pos, self.pos[rows], w_neg, self.neg[rows])

    def bracket(self, w_pos: Array, w_neg: Array, rows: Index) -> tuple[Array, Array]:
        """Each row's u between two others that enclose the basin's bottom, and the three risks.

        A very close neighbour encloses it only if it is higher by more than rounding. Two such
        neighbours, or one and a plateau, mark a kink, where nothing is left to search.
        """
        close, apart = self._neighbours(rows, CLOSE / 2), self._neighbours(rows, 1e-7)
        near, far = (self.risk(w_pos[:, None], w_neg[:, None], around) for around in (close, apart))
        with np.errstate(invalid="ignore"):
            noise = 16 * EPS * (np.abs(near[:, 1:2]) + self.magnitude) + 2 * self.noise
            rises = near[:, ::2] - near[:, 1:2] > noise
            level = np.abs(far[:, ::2] - far[:, 1:2]) <= noise
            crowded = self.u[close[:, 2]] < self.u[close[:, 0]] * (1 + 40 * CLOSE)
        enclosed = rises[:, 0] & rises[:, 1]
        at_kink = crowded & (enclosed | (rises[:, 0] & level[:, 1]) | (level[:, 0] & rises[:, 1]))
        around = np.where(at_kink[:, None], rows[:, None], np.where(enclosed[:, None], close, apart))
        return np.minimum(self.u[around], self.u[-2]), self.risk(w_pos[:, None], w_neg[:, None], around)

    def bottom(self, w_pos: Array, w_neg: Array, rows: Index) -> Array:
        """Where the parabola through each row's bracket is lowest."""
        u, risks = self.bracket(w_pos, w_neg, rows)
        vertex = parabola_bottom(u, risks)[0]
        return np.where(np.isnan(vertex), u[:, 1], vertex)

    def _neighbours(self, rows: Index, distance: float) -> Index:
        """Each row between the nearest two at a least relative distance. 0 and ∞ stand alone."""
        u, last = self.u[rows], self.u.size - 1
        before = np.maximum(np.searchsorted(self.u, u * (1 - distance), side="right") - 1, 0)
        after = np.minimum(np.searchsorted(self.u, u * (1 + distance)), last - 1)
        return np.column_stack([before, rows, np.where(rows == last, last, after)])

    def height(self) -> tuple[Array, Array, Array]:
        """How far each row lies above the hull, and the weights (summing to 1) of the edge beneath it."""
        with np.errstate(all="ignore"):
            lean = self.pos - self.neg
            edge = np.searchsorted(lean[self.vertices], lean)
            odds = np.concatenate([[0.0], self.edge_odds, [np.inf]])[edge]
            w_pos = 1 / (1 + odds)
            w_neg = np.where(np.isinf(odds), 1.0, odds * w_pos)
            least = self.risk(w_pos, w_neg, self.best_row(w_pos, w_neg))
            return weighted_sum(w_pos, self.pos, w_neg, self.neg) - least, w_pos, w_neg
