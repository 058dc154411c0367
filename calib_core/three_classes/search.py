"""The one minimisation over three scores: the least weighted loss among those that some coordinates allow.

The loss vectors are scanned once. For each set of weights the best of them is then improved by a pattern search.
Risks here are in the units of `Margin`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array, Index
from calib_core._util.threads import cached_property
from calib_core.three_classes.coordinates import Coordinates
from calib_core.three_classes.margin import FAR, Margin

# A search ends when no neighbour's risk differs by more than this.
TOLERANCE = 2e-10
# Shares of the loss's scale: a gap for two classes that a search can see, and how far an audit may find it off.
VISIBLE, AUDIT_TOLERANCE = 1e-6, 1e-7
_LEAST_GAIN, _FIRST_STEP, _LEAST_STEP, _MOST_ROUNDS = 1e-13, 0.06, 1e-11, 300
# Another basin is searched too if its scanned risk is this near the best, and its loss vector this far from it.
_RIVAL_RISK, _RIVAL_DISTANCE, _RIVALS = 0.02, 0.1, 2
# A line that was blocked may open again, so its step keeps this share of the longest.
_LEAST_SHARE, _LONGEST_STEP = 1e-3, 4.0
_PARTS_EACH_WAY, _AT_ONCE, _MOST_AT_ONCE = 5, 256, 3000


def searched_digits(risks: Array, scale: float) -> Array:
    """Without the digits below the search's tolerance, which would show 0 as 1e-14."""
    grain = 10.0 ** np.floor(np.log10(1e-10 * scale))
    return np.asarray(np.round(risks / grain) * grain + 0.0)


class Found(NamedTuple):
    """For each set of weights: the least risk, its coordinates and its loss vector."""

    risk: Array
    x: Array
    losses: Array


@dataclass(frozen=True, eq=False)
class Search:
    margin: Margin
    coordinates: Coordinates
    is_convex: bool

    @cached_property
    def noise(self) -> float:
        """Risks that are this near count as equal."""
        curve = self.margin.loss.curve
        return 10 * TOLERANCE + 16 * curve.rounding / curve.scale

    @cached_property
    def _scan(self) -> tuple[Array, Array]:
        """Points and their loss vectors, of shape (·, parts, points). Each part is a region among the loss vectors."""
        x = self.coordinates.scan(self.margin)
        x = x[:, self.coordinates.is_allowed(x)]
        x = x[:, np.argsort(np.abs(x).max(axis=0), kind="stable")]
        losses = self.coordinates.losses(self.margin, x)
        _, first = np.unique(losses.astype(">f8").T.copy().view(f"V{8 * len(losses)}"), return_index=True)
        # Among equally good scores, this prefers the small ones.
        x, losses = x[:, first], losses[:, first] + 1e-12 * np.log1p(np.abs(x[:, first]).sum(axis=0) / self.margin.unit)
        kept = self.coordinates.hopeful(losses)
        ways = 1 if self.is_convex else _PARTS_EACH_WAY
        order: Index = np.resize(kept, -(-kept.size // ways**2) * ways**2)
        order = order[np.argsort(losses[0, order])].reshape(ways, -1)
        order = np.take_along_axis(order, np.argsort(losses[1, order], axis=1), axis=1).reshape(ways**2, -1)
        return x[:, order], losses[:, order]

    def _starts(self, weights: Array) -> tuple[Index, Array]:
        """Where to search from, and for which weights each start is."""
        x, losses = self._scan
        flat, parts = losses.reshape(len(losses), -1), np.arange(losses.shape[1])
        chunks = (weights[:, at : at + _AT_ONCE] for at in range(0, weights.shape[1], _AT_ONCE))
        best = np.vstack([(each.T @ flat).reshape(-1, *losses.shape[1:]).argmin(axis=2) for each in chunks])
        vectors, rows = losses[:, parts, best], np.arange(weights.shape[1])
        risks = (weights[..., None] * vectors).sum(axis=0)
        risks[risks > risks.min(axis=1, keepdims=True) + _RIVAL_RISK] = np.inf
        owners, starts = [], []
        for _ in range(1 + _RIVALS):
            part = risks.argmin(axis=1)
            has_one = np.isfinite(risks[rows, part])
            owners.append(rows[has_one])
            starts.append(x[:, part, best[rows, part]][:, has_one])
            distance = np.where(weights[..., None] > 0, np.abs(vectors - vectors[:, rows, part, None]), 0).max(axis=0)
            risks[distance < _RIVAL_DISTANCE] = np.inf
        return np.concatenate(owners), np.hstack(starts)

    def least(self, weights: Array) -> Found:
        """`weights` has a column for each problem, and a row for each entry of a loss vector."""
        chunks = np.array_split(weights, 1 + weights.shape[1] // _MOST_AT_ONCE, axis=1)
        return Found(*map(np.hstack, zip(*map(self._least, chunks), strict=True)))

    def _least(self, weights: Array) -> Found:
        owners, x = self._starts(weights)
        risk = self._improve(weights[:, owners], x)
        # A rival must be really better, or the best scores would flicker between equal ones.
        order = np.lexsort((risk + TOLERANCE / 10 * (np.arange(owners.size) >= weights.shape[1]), owners))
        best = order[np.searchsorted(owners[order], np.arange(weights.shape[1]))]
        return Found(risk[best], x[:, best], self.coordinates.losses(self.margin, x[:, best]))

    def _improve(self, weights: Array, x: Array) -> Array:
        """Moves `x` in place, and returns its risks. Each line has its own step, as one may be far steeper."""
        coordinates, unit = self.coordinates, self.coordinates.unit(self.margin)
        risk = (weights * coordinates.losses(self.margin, x)).sum(axis=0)
        steps, active = np.full((coordinates.lines, risk.size), _FIRST_STEP), np.arange(risk.size)
        last_move = np.full(risk.shape, -1)
        for _ in range(_MOST_ROUNDS):
            # Unlike `x[:, active]`, `take` keeps each row contiguous, which the sums over classes need to be quick.
            here, step, weight = (each.take(active, axis=1) for each in (x, steps, weights))
            columns = np.arange(active.size)
            near = coordinates.neighbours(here, step, unit)
            is_allowed = coordinates.is_allowed(near) & (np.abs(near) < 100 * FAR * max(unit, 1)).all(axis=0)
            near = np.where(is_allowed, near, here[:, None])
            change = (weight[:, None] * coordinates.losses(self.margin, near)).sum(axis=0) - risk[active]
            gains, move = change < -_LEAST_GAIN * (1 + risk[active]), change.argmin(axis=0)
            moves = gains[move, columns]
            x[:, active[moves]] = near[:, move[moves], columns[moves]]
            risk[active] += np.where(moves, change[move, columns], 0)
            # A move onto a tie may be a jump, whose change does not shrink with the step.
            reach = 16 * np.repeat(step, 2, axis=0) * (unit + np.abs(here[:, None]))
            is_flat = (np.abs(change) * (np.abs(near - here[:, None]) <= reach).all(axis=0)).max(axis=0) < TOLERANCE
            growth = np.where(gains[::2] | gains[1::2], 2.0, 0.25)
            growth[move // 2, columns] = np.where(moves, np.where(move == last_move[active], 2.0, 1.0), 0.25)
            step = np.minimum(step * growth, _LONGEST_STEP)
            longest = step.max(axis=0)
            steps[:, active], last_move[active] = np.maximum(step, _LEAST_SHARE * longest), np.where(moves, move, -1)
            is_settled = is_flat & (change[move, columns] > -TOLERANCE / 100) & (longest < _FIRST_STEP / 100)
            active = active[~is_settled & (longest > _LEAST_STEP)]
            if not active.size:
                break
        return np.asarray((weights * coordinates.losses(self.margin, x)).sum(axis=0))
