"""A loss on one range of scores, ends included. It shares the loss's scan, and is searched in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core._util.values import remembered
from calib_core.engine.audit import audited
from calib_core.engine.halfline import HalfLine
from calib_core.engine.infimum import LossCurve
from calib_core.engine.scan import polished
from calib_core.engine.table import CLOSE

# Relative distances. A bottom just inside an end needs rows on both of its sides, and one at the end a close one.
_BESIDE_AN_END = np.append([0, CLOSE], np.geomspace(2e-7, 1e-2, 8))


@dataclass(frozen=True, eq=False)
class ScoreRange:
    """`lines` has each half-line that the range meets, with the sign of its scores.

    A margin loss uses its right half for both signs.

    >>> import calib_core as cc
    >>> scores = ScoreRange.of(cc.Loss.parse("squared").curve, 0.5, 2.0)
    >>> least_in_each([scores], 0.5, 0.5).tolist(), float(scores.minimizer(0.5, 0.5))
    ([1.25], 0.5)
    """

    curve: LossCurve
    lines: tuple[tuple[int, HalfLine], ...]

    @classmethod
    def of(cls, curve: LossCurve, low: float, high: float) -> "ScoreRange":
        """Raises InputError if the loss has no value there that can be compared."""
        lines = []
        if low < 0 and (line := _within(curve.right if curve.is_mirrored else curve.left, max(-high, 0.0), -low)):
            lines.append((-1, line))
        if (high > 0 or low >= 0) and (line := _within(curve.right, max(low, 0.0), high)):
            lines.append((1, line))
        if not lines:
            raise InputError(f"The loss is infinite, or too large to compare, at every score from {low:g} to {high:g}.")
        return cls(curve, tuple(lines))

    @property
    def fault(self) -> str | None:
        """Why its answers cannot be trusted, if so."""
        return next((line.fault for _, line in self.lines if line.fault), None)

    def weights_for(self, sign: int, pos: Array, neg: Array) -> tuple[Array, Array]:
        return (neg, pos) if sign < 0 and self.curve.is_mirrored else (pos, neg)

    def minimizer(self, w_pos: ArrayLike, w_neg: ArrayLike) -> Array:
        """A score that attains the infimum, or ±∞."""
        pos, neg, total = self.curve.normalised(w_pos, w_neg)
        found = [line.nearest_best(*self.weights_for(sign, pos, neg)) for sign, line in self.lines]
        distances, risks = np.array(found).transpose(1, 0, 2)
        scores = np.array([[sign] for sign, _ in self.lines]) * distances + 0.0
        return np.asarray(np.take_along_axis(scores, risks.argmin(axis=0)[None], 0).reshape(total.shape))


def least_in_each(ranges: Sequence[ScoreRange], w_pos: ArrayLike, w_neg: ArrayLike) -> Array:
    """The infimum of w₊·L(+1, t) + w₋·L(−1, t) on each of one loss's ranges, on a last axis."""
    pos, neg, total = ranges[0].curve.normalised(w_pos, w_neg)
    least = np.full((len(ranges), pos.size), np.inf)
    # Much of a search's cost is per call, so one serves all who share a half-line.
    for line in {line for each in ranges for _, line in each.lines}:
        users = [(at, sign) for at, each in enumerate(ranges) for sign, own in each.lines if own is line]
        risks = line.least(*np.hstack([ranges[at].weights_for(sign, pos, neg) for at, sign in users]))[1]
        for (at, _), part in zip(users, np.split(risks, len(users)), strict=True):
            least[at] = np.minimum(least[at], part)
    return np.asarray(total[..., None] * least.T.reshape(*total.shape, len(ranges)))


@remembered(64)
def _within(line: HalfLine, near: float, far: float) -> HalfLine | None:
    ends = np.outer([near, far], 1 + np.append(-_BESIDE_AN_END, _BESIDE_AN_END)).ravel()
    table = line.with_samples(ends[np.isfinite(ends)]).table
    kept = ((table.u >= near) & (table.u <= far)) | np.isinf(table.u)
    # A table ends with its limits. Those that lie outside the range are never best.
    pos, neg = (np.where(table.u > far, np.inf, values)[kept] for values in (table.pos, table.neg))
    table = replace(table, u=table.u[kept], pos=pos, neg=neg)
    return audited(polished(replace(line, table=table)), near, far) if table.vertices.size else None
