"""The linear classifier for costs that depend on the example."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from calib_core.arrays import Array, number
from calib_core.convexity import convexity
from calib_core.loss import LossLike, as_loss
from calib_core.training.pieces import pieces
from calib_core.training.rows import LARGEST, Costs, expired, feature_matrix
from calib_core.training.solver import Solution, Solver


@dataclass(frozen=True, eq=False)
class LinearFit:
    """`converged`: certified within 1e-6 of the optimum or, if `local` (the loss is not convex), stationary."""

    coef: Array
    intercept: float
    objective: float
    converged: bool
    local: bool
    note: str | None

    def score(self, x: ArrayLike) -> Array:
        """Act on the rows whose score is above 0."""
        return feature_matrix(x, self.coef.size) @ self.coef + self.intercept


def fit_linear(
    x: ArrayLike,
    z: ArrayLike,
    gamma: float,
    loss: LossLike = "hinge",
    lam: float = 0.01,
    weight: ArrayLike | None = None,
    deadline: float | None = None,
) -> LinearFit:
    """Minimise (λ/2)‖w‖² + the weighted mean of |z − γ|·L(sign(z − γ), ⟨w, [x, 1]⟩).

    The intercept is penalised like the other coefficients. `deadline` is a value of `time.monotonic()`.
    """
    chosen, features, lam = as_loss(loss), feature_matrix(x), checked_penalty(lam)
    sides, convex = pieces(chosen), convexity(chosen) != "no"
    costs = Costs.of(z, gamma, weight, len(features))
    zero = np.zeros(features.shape[1] + 1)
    if not costs.rows.size:
        return LinearFit(zero[:-1], 0.0, 0.0, True, False, "Every outcome equals γ, so all rules earn the same.")
    design = np.ones((costs.rows.size, zero.size))
    design[:, :-1] = features.take(costs.rows, axis=0) if features.flags.c_contiguous else features[costs.rows]
    with np.errstate(all="ignore"):
        found = Solver(design, costs, sides, lam, convex, deadline).solve(zero)
        if not convex and not expired(deadline):
            # Such a loss may be flat at 0, or have a poor minimum near it.
            guide = Solver(design, costs, pieces(as_loss("logistic")), lam, True, deadline).solve(zero)
            other = Solver(design, costs, sides, lam, convex, deadline).solve(guide.w * sides[0].scale)
            if other.objective < found.objective - 1e-6 * abs(found.objective) * (1 if found.converged else -1):
                found = other
    note = _note(found, convex, expired(deadline))
    return LinearFit(found.w[:-1], float(found.w[-1]), float(found.objective), found.converged, not convex, note)


def checked_penalty(lam: float) -> float:
    """Without a penalty there may be no optimum, and there is no gap to certify one."""
    return number(lam, "The penalty λ", 1e-12, LARGEST)


def _note(found: Solution, convex: bool, late: bool) -> str | None:
    if found.converged:
        return None if convex else "The loss is not convex, so this is a local optimum: a better fit may exist."
    stopped = "The fit ran out of time and has not converged" if late else "The fit has not converged"
    if not convex:
        return f"{stopped}. The loss is not convex, so at best it is near a local optimum."
    if found.gap < abs(found.objective):
        return f"{stopped}: its objective may be up to {found.gap:.2g} above the optimum."
    return f"{stopped}: it may be far from the optimum."
