"""Minimising the penalised loss with SciPy's trust-region Newton method, to a certified gap.

Kinks are rounded off by the method of multipliers: each row keeps the share of each kink's slope that
it last used, so the rounding need not vanish for the optimum to be exact.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from calib_core._util.arrays import Array
from calib_core.training.pieces import Pieces
from calib_core.training.rows import RowCosts, dot, expired

# Gaps, as shares of the objective: where the solver stops, and what still counts as converged.
_GOAL = 1e-7
_ACCEPTED = 1e-6
# An objective below this share of the loss's own size on the data is judged against that floor.
_NEGLIGIBLE = 1e-9
# A rise of this share of the objective is put down to floating-point error.
_FLOAT_ERROR = 1e-12
_STAGES = 40
_MOST_STALLS = 3
_STEPS_PER_STAGE = 100
_NARROWING = 0.35
_WIDEST = 6.0
_NARROWEST = 1e-8
# BLAS does a product of this size itself. A larger one waits for its threads, which is slow on a busy machine.
_PRODUCTS_PER_BATCH = 500_000


@dataclass(frozen=True, eq=False)
class Solution:
    """For a convex loss, `gap` bounds the distance to the optimum. For others it is 0 at a stationary point."""

    w: Array
    objective: float
    gap: float
    converged: bool


@dataclass(frozen=True, eq=False)
class _Iterate:
    """The rounded objective at w. The gap is `unsolved`, which Newton steps remove, plus `slack`, which stages do."""

    w: Array
    objective: float
    rounded: float
    gradient: Array
    curvature: Array
    shares: list[Array]
    unsolved: float
    slack: float


class _StageOver(Exception):
    """Leaves SciPy's loop, whose own tests know nothing of the gap or the deadline."""


class Solver:
    """`design` has a row for each entry of `costs`, and includes the column of ones."""

    def __init__(
        self,
        design: Array,
        costs: RowCosts,
        sides: tuple[Pieces, Pieces],
        lam: float,
        convex: bool,
        deadline: float | None,
    ) -> None:
        self._design, self._cost, self._lam, self._convex, self._deadline = design, costs.cost, lam, convex, deadline
        self._blocks = list(zip(costs.blocks, sides, strict=True))
        self._scale, self._kinked = sides[0].scale, any(side.kinks.size for side in sides)
        total = float(costs.cost.sum())
        size = min(np.abs(side.value(self._scale * np.array([-1.0, 0.0, 1.0]))).max() for side in sides)
        # An optimum of 0 has no relative error.
        self._negligible = _NEGLIGIBLE * total * float(size)
        # SciPy works in units in which a step of 1 moves the scores by about the loss's own scale.
        spread = np.sqrt(np.einsum("ij,ij->j", design, design) / len(design))
        self._unit: Array = self._scale / np.where(spread > 0, spread, 1.0)

    def solve(self, start: Array) -> Solution:
        self._width, self._lower = _WIDEST * self._scale, -np.inf
        self._best = _Iterate(start, np.inf, np.inf, start, start, [], np.inf, np.inf)
        self._shares = [np.full((side.kinks.size, self._cost[rows].size), 0.5) for rows, side in self._blocks]
        point, stalls = self._evaluate(start), 0
        for _ in range(_STAGES):
            if not np.isfinite(point.objective):
                break
            point = self._stage(point)
            stalls = 0 if self._solved(point) else stalls + 1
            if self._closed(_GOAL) or expired(self._deadline) or not self._kinked or stalls == _MOST_STALLS:
                break
            # A concave kink has no multiplier: it stays rounded about its middle.
            self._shares = [
                np.where(side.jumps[:, None] > 0, shares, 0.5)
                for (_, side), shares in zip(self._blocks, point.shares, strict=True)
            ]
            self._width = max(self._width * _NARROWING, _NARROWEST * self._scale)
            point = self._evaluate(point.w)
        w = self._best.w
        t = self._design @ w
        # From the loss itself, so that an error in its pieces cannot reach the figure reported.
        objective = self._penalty(w) + sum(dot(self._cost[rows], side.value(t[rows])) for rows, side in self._blocks)
        gap = max(self._gap(), 0.0) + abs(objective - self._best.objective)
        return Solution(
            w, objective, float(gap), bool(gap <= _ACCEPTED * max(abs(objective), self._negligible) < np.inf)
        )

    def _stage(self, start: _Iterate) -> _Iterate:
        """The minimum of the objective as it is now rounded, as nearly as is worthwhile."""
        latest = lowest = start
        unit, size = self._unit, max(abs(start.rounded), self._negligible) or 1.0
        position = start.w / unit

        def at(v: Array) -> _Iterate:
            nonlocal latest, lowest, position
            if not np.array_equal(v, position):
                latest, position = self._evaluate(v * unit), v.copy()
                if latest.rounded <= lowest.rounded:
                    lowest = latest
            if self._solved(lowest):
                raise _StageOver
            return latest

        def value(v: Array) -> tuple[float, Array]:
            point = at(v)
            return point.rounded / size, point.gradient * unit / size

        def hessian(v: Array) -> Array:
            point = at(v)
            if point is not lowest:  # The step will be rejected, but SciPy asks first.
                return np.eye(v.size)
            return self._hessian(point) * np.outer(unit, unit) / size

        radius = 2 * min(1.0, 5 * self._width / self._scale)
        options = {"gtol": 1e-15, "maxiter": _STEPS_PER_STAGE, "initial_trust_radius": radius, "max_trust_radius": 1e12}
        # Kinks cause many cut-off steps, for which the dogleg is cheaper. It needs a positive definite Hessian.
        method = "dogleg" if self._convex and self._kinked else "trust-exact"
        with suppress(_StageOver, np.linalg.LinAlgError):
            minimize(value, position, jac=True, hess=hessian, method=method, options=options)  # type: ignore[call-overload]
            return self._polished(lowest)
        return lowest

    def _polished(self, point: _Iterate) -> _Iterate:
        """Plain Newton steps, which still shrink the gradient when rounding hides the fall in value."""
        for _ in range(3):
            following = self._evaluate(point.w - np.linalg.solve(self._hessian(point), point.gradient))
            no_higher = following.rounded <= point.rounded + self._allowed(_FLOAT_ERROR)
            if not (following.unsolved < point.unsolved and no_higher):
                break
            point = following
            if self._solved(point):
                break
        return point

    def _solved(self, point: _Iterate) -> bool:
        return self._closed(_GOAL) or expired(self._deadline) or (self._kinked and point.unsolved < point.slack)

    def _gap(self) -> float:
        return self._best.objective - self._lower if self._convex else self._best.unsolved + self._best.slack

    def _allowed(self, share: float) -> float:
        return share * max(abs(self._best.objective), self._negligible)

    def _closed(self, share: float) -> bool:
        return self._gap() <= self._allowed(share)

    def _penalty(self, w: Array) -> float:
        return self._lam / 2 * float(w @ w)

    def _evaluate(self, w: Array) -> _Iterate:
        """Also records the best point, and the best lower bound: the optimum with each row's loss put as a line."""
        scores = self._design @ w
        slopes, curvatures = np.empty_like(scores), np.empty_like(scores)
        objective, rounding, slack, all_shares = self._penalty(w), 0.0, 0.0, []
        for (rows, side), held in zip(self._blocks, self._shares, strict=True):
            t, cost = scores[rows], self._cost[rows]
            if side.line is None:
                values, slopes[rows], curvatures[rows], dip = side.expand(t)
                slack += dot(cost, dip)
            else:
                values, slopes[rows], curvatures[rows] = side.line[0] + side.line[1] * t, side.line[1], 0.0
            objective += dot(cost, values)
            shares = np.empty_like(held)
            for kink, jump, before, share in zip(side.kinks, side.jumps, held, shares, strict=True):
                past = t - kink
                wanted = before + past / self._width
                np.minimum(np.maximum(wanted, 0.0), 1.0, out=share)
                hinge, moved = np.maximum(past, 0.0), share - before
                missed = dot(cost, hinge - share * past)
                objective += jump * dot(cost, hinge)
                rounding -= jump * (missed + self._width / 2 * dot(cost, moved * moved))
                slack += abs(jump) * missed
                slopes[rows] += jump * share
                curvatures[rows] += (jump / self._width) * (share == wanted)
            all_shares.append(shares)
        gradient = self._lam * w + (self._cost * slopes) @ self._design
        unsolved = float(gradient @ gradient) / (2 * self._lam)
        if not np.isfinite(objective + unsolved + slack):
            return _Iterate(w, np.inf, np.inf, np.zeros_like(w), curvatures, all_shares, np.inf, np.inf)
        point = _Iterate(w, objective, objective + rounding, gradient, curvatures, all_shares, unsolved, slack)
        self._record(point)
        return point

    def _record(self, point: _Iterate) -> None:
        self._lower = max(self._lower, point.objective - point.unsolved - point.slack)
        # Without convexity a gap speaks only for its own point, so a stationary one is kept over a slightly lower one.
        stationary = not self._convex and point.unsolved + point.slack <= _GOAL * abs(point.objective)
        if point.objective - (_ACCEPTED * abs(point.objective) if stationary else 0.0) <= self._best.objective:
            self._best = point

    def _hessian(self, point: _Iterate) -> Array:
        weights = self._cost * (np.maximum(point.curvature, 0.0) if self._convex else point.curvature)
        design, curved = self._design, np.flatnonzero(weights)
        if 2 * curved.size < weights.size:
            design, weights = design.take(curved, axis=0), weights[curved]
        hessian = self._lam * np.eye(point.w.size)
        # Batches stay in the cache, and need no second copy of the data.
        rows = _PRODUCTS_PER_BATCH // hessian.size if point.w.size <= 64 else 4096
        for start in range(0, weights.size, rows):
            batch = slice(start, start + rows)
            hessian += (design[batch].T * weights[batch]) @ design[batch]
        return hessian
