"""A loss as a plane curve, scanned once and then minimised under any weights."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import EPS, Array
from calib_core._util.threads import cached_property
from calib_core.engine.audit import audited
from calib_core.engine.halfline import HalfLine
from calib_core.engine.scan import scan
from calib_core.engine.sides import FormulaSide, Side

MAX_TIES = 64


class Infima(NamedTuple):
    """The least risk on t ≤ 0 and on t ≥ 0, and the size of a difference that rounding can explain."""

    left: Array
    right: Array
    noise: Array

    @property
    def best(self) -> Array:
        return np.minimum(self.left, self.right)

    def wrong(self, correct_sign: ArrayLike) -> Array:
        """The least risk of a score against `correct_sign`. Where that is 0, every score counts."""
        sign = np.asarray(correct_sign)
        return np.where(sign > 0, self.left, np.where(sign < 0, self.right, self.best))

    def gap(self, correct_sign: ArrayLike) -> Array:
        gap = self.wrong(correct_sign) - self.best
        return np.where(gap > self.noise, gap, 0.0)


@dataclass(frozen=True, eq=False)
class LossCurve:
    """`factors` multiply the two sides, so that a reweighted loss shares its base's scan."""

    left: HalfLine
    right: HalfLine
    factors: tuple[float, float] = (1.0, 1.0)

    @classmethod
    def scan(cls, pos: Side, neg: Side, symmetric: bool) -> "LossCurve":
        if isinstance(pos, FormulaSide) and isinstance(neg, FormulaSide):
            neg.learn_from(pos)
        directions = (1.0,) if symmetric else (1.0, -1.0)
        magnitude = _magnitude(pos, neg, directions)
        right, *left = (audited(scan(pos, neg, direction, magnitude)) for direction in directions)
        return cls(left[0] if left else right.mirrored(), right)

    @property
    def halves(self) -> tuple[HalfLine, HalfLine]:
        return self.left, self.right

    def normalised(self, w_pos: ArrayLike, w_neg: ArrayLike) -> tuple[Array, Array, Array]:
        """Flat weights that sum to 1, and their former sum in its own shape."""
        pos, neg = np.broadcast_arrays(np.multiply(w_pos, self.factors[0]), np.multiply(w_neg, self.factors[1]))
        total = np.asarray(pos + neg, dtype=np.float64)
        divisor = np.where(total > 0, total, 1.0)
        return (pos / divisor).ravel(), (neg / divisor).ravel(), total

    def infima(self, w_pos: ArrayLike, w_neg: ArrayLike) -> Infima:
        pos, neg, total = self.normalised(w_pos, w_neg)
        if self.is_mirrored:  # One search does for both halves, and much of a search's cost is per call.
            risks = np.split(self.right.least(np.append(neg, pos), np.append(pos, neg))[1], 2)
        else:
            risks = [half.least(pos, neg)[1] for half in self.halves]
        left, right = (total * risk.reshape(total.shape) for risk in risks)
        return Infima(left, right, 4 * EPS * (np.abs(left) + np.abs(right)) + 2 * self._noise * total)

    def minimizer(self, w_pos: ArrayLike, w_neg: ArrayLike, half: ArrayLike = 0.0) -> Array:
        """The best score nearest 0, the negative one in a tie. A `half` of ±1 confines it to that sign."""
        pos, neg, total = self.normalised(w_pos, w_neg)
        if self.is_mirrored:
            distances, risks = self.right.nearest_best(np.append(neg, pos), np.append(pos, neg))
            (left, right), (left_risk, right_risk) = np.split(distances, 2), np.split(risks, 2)
        else:
            (left, left_risk), (right, right_risk) = (line.nearest_best(pos, neg) for line in self.halves)
        tied = np.abs(left_risk - right_risk) <= self.right.tie(right_risk)
        # Two searches for mirror-image minima agree only to about the root of the rounding error.
        go_right = np.where(tied, right < left * (1 - 1e-6), right_risk < left_risk)
        left, right, go_right = (part.reshape(total.shape) for part in (left, right, go_right))
        side = np.asarray(half)
        return np.where(np.where(side == 0, go_right, side > 0), right, -left) + 0.0

    def stand_in(self, w_pos: float, w_neg: float, score: float) -> float:
        """For a best score of ±∞, a finite one that does as well to 12 digits; for 0, the best positive one."""
        table = self.halves[bool(score >= 0)].table
        pos, neg, _ = self.normalised(w_pos, w_neg)
        risk = table.risk(pos, neg, np.arange(1, table.u.size - 1))
        close = risk <= risk.min() + 1e-12 * table.magnitude
        row = int(np.argmax(close))
        if score == 0 and row == 0:  # The largest power of ten that does as well, not the 1e-30 of the first row.
            near = table.u[int(np.cumprod(close & (table.u[1:-1] < 1e-3 * self.score_scale)).sum()) or 1]
            return float(10.0 ** np.floor(np.log10(near)))
        return float(np.copysign(table.u[1 + row], score))

    def scores_to_draw(self, reach: float, count: int = 161) -> Array:
        """An even grid on [−reach, reach], with points on both sides of each kink and jump."""
        marks = np.concatenate([-self.left.landmarks, self.right.landmarks])
        marks = np.append(marks[np.abs(marks) < reach], 0.0)
        beside = marks[:, None] + reach * np.array([-1e-6, 0, 1e-6])
        return np.union1d(np.linspace(-reach, reach, count), beside)

    def scaled(self, pos: float, neg: float) -> "LossCurve":
        return replace(self, factors=(self.factors[0] * pos, self.factors[1] * neg))

    @cached_property
    def draft(self) -> "LossCurve":
        """The same curve answered by look-up, to about 6 digits."""
        right = self.right.draft
        return LossCurve(right.mirrored() if self.is_mirrored else self.left.draft, right, self.factors)

    @property
    def is_draft(self) -> bool:
        return not self.right.refine

    @property
    def is_mirrored(self) -> bool:
        """Whether the loss was made as a margin loss. It may have been reweighted since."""
        return self.left.pos is self.right.neg

    @property
    def is_symmetric(self) -> bool:
        return self.is_mirrored and self.factors[0] == self.factors[1]

    @cached_property
    def ties(self) -> Array:
        """The η at which the best score on a half-line jumps furthest. H can have a kink only there."""
        etas, lengths = [], []
        for line in self.halves:
            table = line.table
            skips = np.abs(np.diff(table.vertices)) > 1
            length = np.abs(np.diff(table.pos[table.vertices])) + np.abs(np.diff(table.neg[table.vertices]))
            skips &= length > 1e-6 * table.magnitude
            etas.append(1 / (1 + table.edge_odds[skips] * self.factors[0] / self.factors[1]))
            lengths.append(length[skips])
        return np.concatenate(etas)[np.argsort(-np.concatenate(lengths))[:MAX_TIES]]

    @cached_property
    def lowest(self) -> tuple[float, float]:
        """The infimum of each side."""
        pos = min(float(line.table.pos.min()) for line in self.halves)
        neg = min(float(line.table.neg.min()) for line in self.halves)
        return pos * self.factors[0], neg * self.factors[1]

    @cached_property
    def scale(self) -> float:
        """The size of the loss's differences: how far it can drop from t = 0, else its magnitude."""
        table = self.right.table
        at_zero = np.array([table.pos[0], table.neg[0]]) * self.factors
        drops = at_zero - np.array(self.lowest)
        drop = float(drops[np.isfinite(drops)].max(initial=0.0))
        return drop if drop > 4 * EPS * table.magnitude * max(self.factors) else table.magnitude * max(self.factors)

    @cached_property
    def score_scale(self) -> float:
        """The least |t| at which the loss has moved by half its scale, leaving out a jump at 0."""
        distances = []
        for line in self.halves:
            table = line.table
            with np.errstate(invalid="ignore", over="ignore"):
                moved = np.fmax(
                    np.abs(table.pos - table.pos[1]) * self.factors[0],
                    np.abs(table.neg - table.neg[1]) * self.factors[1],
                )
            distances.append(table.u[1:][moved[1:] >= self.scale / 2].min(initial=np.inf))
        return float(min(distances)) if 1e-200 < min(distances) < np.inf else 0.5

    @property
    def doubt(self) -> float:
        """About how far the loss's limits may be off, where rounding hides its values at large scores."""
        pos, neg = self.factors
        return max(max(pos * line.pos.tail.doubt, neg * line.neg.tail.doubt) for line in self.halves)

    @property
    def _noise(self) -> float:
        return max(line.table.noise for line in self.halves)

    @property
    def rounding(self) -> float:
        """About how far rounding moves a value of the loss, where the loss is of its usual size."""
        return max(self._noise, EPS * self.right.table.magnitude) * max(self.factors)

    @property
    def fault(self) -> str | None:
        """Why the scan cannot be trusted, if so."""
        return self.right.fault or self.left.fault

    def pinned(self, label: int, t: Array, values: Array) -> Array:
        """One side's values at t, made exact where t is on a jump or a cusp."""
        for line, sign in zip(self.halves, (-1, 1), strict=True):
            if pins := (line.pos if label > 0 else line.neg).pins:
                values = pins.applied(sign * t, values)
        return values


def _magnitude(pos: Side, neg: Side, directions: tuple[float, ...]) -> float:
    """The size of the loss's values, against which rounding is judged.

    It is their size at 0. If they are 0 there, it is their size nearby, or how far they dip if that is less.
    """
    for scores in (np.zeros(1), np.array([-1.0, 1.0]), np.outer([-1, 1], np.logspace(-12, 12, 25)).ravel()):
        sizes = np.abs(np.concatenate([pos(scores), neg(scores)]))
        sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
        if sizes.size and scores.size == 1:
            return float(sizes.max())
        if sizes.size:
            values, error = np.hstack([side.sampled(direction) for side in (pos, neg) for direction in directions])
            dip = -values[values / 1e3 < -error].min(initial=0.0)
            return float(min(sizes.max() if scores.size == 2 else sizes.min(), dip or np.inf))
    return 1.0
