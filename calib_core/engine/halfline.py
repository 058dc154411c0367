"""A loss on one half-line: the least weighted risk there, and the score nearest 0 that attains it."""

from dataclasses import dataclass, replace

import numpy as np

from calib_core._util.arrays import EPS, Array, Index, weighted_sum
from calib_core._util.threads import cached_property
from calib_core.engine.branch import NEGLIGIBLE, Branch
from calib_core.engine.search import boundary, descend
from calib_core.engine.table import CurveTable

# Arrays of this size stay in the processor's cache, which makes them several times as fast.
_RISKS_PER_BATCH = 15_000
_DRAFT_ETAS = np.linspace(0.0, 1.0, 1001)
# The risk is in its tail if it stays level at these multiples of a distance, up to this share of the loss's magnitude.
_FURTHER_OUT, _STILL_LEVEL = (1.1, 2, np.inf), 16 * EPS
# A distance is kept in this range, so that its multiples are neither NaN nor an overflow.
_SAFE_DISTANCES = 1e-300, 1e300
_PLATEAU_EDGE_DIGITS = 14
# A row within this share of the loss's magnitude above the hull may tie for best.
_NEAR_HULL = 1e-12


@dataclass(frozen=True, eq=False)
class HalfLine:
    """`fault` says why its answers cannot be trusted, if so. With `refine` off, they come from the table alone."""

    pos: Branch
    neg: Branch
    table: CurveTable
    landmarks: Array
    fault: str | None = None
    refine: bool = True

    def risk(self, w_pos: Array, w_neg: Array, u: Array) -> Array:
        return weighted_sum(w_pos, self.pos(u), w_neg, self.neg(u))

    def with_samples(self, u: Array) -> "HalfLine":
        return replace(self, table=self.table.merged(u, self.pos(u), self.neg(u)))

    def mirrored(self) -> "HalfLine":
        """The other half-line of a margin loss."""
        table = replace(self.table, pos=self.table.neg, neg=self.table.pos)
        return replace(self, pos=self.neg, neg=self.pos, table=table)

    @cached_property
    def draft(self) -> "HalfLine":
        """A copy that never refines, with the best scores for evenly spaced weights added to its table."""
        best = self.least(_DRAFT_ETAS, 1 - _DRAFT_ETAS)[0]
        return replace(self.with_samples(np.unique(best)), refine=False)

    def descend_from(self, w_pos: Array, w_neg: Array, rows: Index) -> tuple[Array, Array]:
        """The best distance and risk between the neighbours of each row."""
        u, risk = descend(
            lambda u, at: self.risk(w_pos[at, None], w_neg[at, None], u),
            *self.table.bracket(w_pos, w_neg, rows),
            floor=self._blur,
        )
        return np.where(rows == self.table.u.size - 1, np.inf, u), risk

    def least(self, w_pos: Array, w_neg: Array) -> tuple[Array, Array]:
        """A best distance, and the infimum. The weights are flat arrays of ordinary size."""
        rows = self.table.best_row(w_pos, w_neg)
        if self.refine:
            return self.descend_from(w_pos, w_neg, rows)
        return self.table.u[rows], self.table.risk(w_pos, w_neg, rows)

    def nearest_best(self, w_pos: Array, w_neg: Array) -> tuple[Array, Array]:
        """The least distance that attains the infimum (∞ if none does), and the infimum.

        `least` returns any best distance. That is the wrong one where an earlier basin ties, where the bottom is a
        plateau, as the hinge's is at η = 1, and where the risk falls for ever but floats make it look level.
        """
        u, least = self.least(w_pos, w_neg)
        level = least + self.tie(least)
        # Of the rows that tie with the infimum, the first wins if it is nearer 0 than what the search found.
        first = self._first_row_within(w_pos, w_neg, level)
        table = self.table
        earlier = (first >= 0) & (table.u[first] <= u)
        u = np.where(earlier, table.u[first], u)
        # A plateau may begin between two rows. At a smooth minimum the next row is already higher.
        plateau = table.risk(w_pos, w_neg, np.minimum(first + 1, table.u.size - 1)) <= level
        # This is ∞ if a side that has weight only approaches its limit.
        settled = np.maximum(np.where(w_pos > 0, self._settling[0], 0), np.where(w_neg > 0, self._settling[1], 0))
        # If the risk never rises again and a side only approaches its limit, rounding alone made u look best.
        later = np.searchsorted(table.u, np.clip(u, *_SAFE_DISTANCES)[:, None] * _FURTHER_OUT)
        later_risk = table.risk(w_pos[:, None], w_neg[:, None], later).max(axis=1, initial=-np.inf)
        in_tail = (later_risk <= level + _STILL_LEVEL * table.magnitude) & (u > table.u[1])
        u = np.where(in_tail & np.isinf(settled), np.inf, u)
        # The plateau begins between its first row and the one before. Rows 0 and 1 have nothing between them to search.
        edge = np.flatnonzero(earlier & plateau & (first > 1) & np.isfinite(u) & self.refine)
        u[edge] = boundary(
            lambda points: self.risk(w_pos[edge, None], w_neg[edge, None], points) <= level[edge, None],
            u[edge],
            table.u[first[edge] - 1],
            digits=_PLATEAU_EDGE_DIGITS,
        )
        # A draft must not evaluate the loss, so a parabola through the rows stands in for the search.
        if not self.refine:
            u = np.where(np.isfinite(u) & ~plateau, table.bottom(w_pos, w_neg, first), u)
        # A distance that counts as on a jump or a cusp is reported as exactly there.
        return self.pos.pins.centred(u) if self.pos.pins else u, least

    def tie(self, risk: Array) -> Array:
        """Risks that differ by less than this count as equal."""
        return 4 * EPS * np.abs(risk) + self._blur

    @property
    def _blur(self) -> float:
        return NEGLIGIBLE * self.table.magnitude + self.table.noise

    def _first_row_within(self, w_pos: Array, w_neg: Array, level: Array) -> Index:
        """The first row whose risk is at most `level`, or −1."""
        rows, first = self._contenders, np.empty(level.size, dtype=np.intp)
        pos, neg, step = self.table.pos[rows], self.table.neg[rows], max(_RISKS_PER_BATCH // rows.size, 1)
        for start in range(0, level.size, step):
            batch = slice(start, start + step)
            within = weighted_sum(w_pos[batch, None], pos, w_neg[batch, None], neg) <= level[batch, None]
            first[batch] = np.where(within.any(axis=1), rows[within.argmax(axis=1)], -1)
        return first

    @cached_property
    def _contenders(self) -> Index:
        """The rows that are best, or tie for best, under some weights."""
        table, slack = self.table, _NEAR_HULL * self.table.magnitude + 2 * self.table.noise
        lowest = (table.pos <= table.pos.min() + slack) | (table.neg <= table.neg.min() + slack)
        return np.flatnonzero((table.height()[0] <= slack) | lowest)

    @cached_property
    def _settling(self) -> tuple[float, float]:
        return self._settles(self.pos, self.table.pos), self._settles(self.neg, self.table.neg)

    def _settles(self, branch: Branch, values: Array) -> float:
        """0 if the branch reaches its limit at a finite score, ∞ if it only approaches it.

        In floats both end up constant. But the scores at which a branch comes within 1e-5, 1e-10
        and 1e-15 of its limit crowd together only if it arrives.
        """
        limit, u = values[-1], self.table.u
        if not np.isfinite(limit):
            return 0.0
        size = max(self.table.magnitude, abs(limit))
        margins = size * max(1e-15, 2 * max(branch.plateau_noise, self.table.noise) / size) ** (np.arange(1, 4) / 3)
        outside = np.abs(values - limit) > margins[:, None]
        if not outside[0].any():
            return 0.0
        last = u.size - 1 - np.argmax(outside[:, ::-1], axis=1)
        if last[-1] >= u.size - 2:
            return np.inf
        entry = boundary(lambda at: np.abs(branch(at) - limit) > margins[:, None], u[last], u[last + 1], 8)
        return np.inf if entry[2] - entry[1] > 0.4 * (entry[1] - entry[0]) + 1e-9 * entry[2] else 0.0
