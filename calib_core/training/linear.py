"""The linear classifier for costs that depend on the example."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, number
from calib_core.losses.loss import LossLike, as_loss
from calib_core.theory.convexity import convexity
from calib_core.training.pieces import pieces
from calib_core.training.rows import LARGEST, RowCosts, expired, feature_matrix
from calib_core.training.solver import Solution, Solver

_LEAST_PENALTY = 1e-12
# Two objectives within this share are as good as each other, and the first run stands only if it converged.
_SAME_OBJECTIVE = 1e-6


@dataclass(frozen=True, eq=False)
class LinearFit:
    """A linear classifier, as `fit_linear` returns it.

    Attributes
    ----------
    coef : ndarray of shape (d,)
        A coefficient for each feature.
    intercept : float
        The score where every feature is 0.
    objective : float
        The penalised training loss of this fit.
    converged : bool
        Whether the objective is certified within 1e-6 of the optimum, relatively, or if `local`, is stationary.
    local : bool
        Whether the loss is not convex, so that a better fit may exist.
    note : str or None
        A caveat, if the fit is local or has not converged, or if every outcome equals γ.

    Examples
    --------
    >>> from calib_core.training.linear import fit_linear
    >>> fit = fit_linear([[-1], [1]], z=[0, 2], gamma=1)
    >>> fit.coef.round(2).tolist(), fit.converged, fit.local, fit.note
    ([1.0], True, False, None)
    """

    coef: Array
    intercept: float
    objective: float
    converged: bool
    local: bool
    note: str | None

    def score(self, x: ArrayLike) -> Array:
        """Each row's score, ⟨coef, x⟩ + intercept. Act on the rows whose score is above 0.

        Parameters
        ----------
        x : array_like of shape (n, d)
            Features, prepared as those of the fit were. Another number of columns raises InputError.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> from calib_core.training.linear import fit_linear
        >>> fit_linear([[-1], [1]], z=[0, 2], gamma=1).score([[-2], [3]]).round(2).tolist()
        [-2.0, 3.0]
        """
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
    """Fit a linear classifier to examples on which acting earns z − γ.

    It minimises (λ/2)‖w‖² + the weighted mean of |z − γ|·L(sign(z − γ), ⟨w, [x, 1]⟩). The intercept is penalised like
    the other coefficients. With the hinge this is the cost-sensitive SVM. Bad input raises InputError, but a fit that
    has not converged is returned, and says so.

    Parameters
    ----------
    x : array_like of shape (n, d)
        Features, with none missing. They are used as given; `Dataset.matrix` standardises.
    z : array_like of shape (n,)
        Outcomes.
    gamma : float
        The cost γ of acting, in the units of `z`.
    loss : Loss or str, default "hinge"
        A loss, or its name or formula. It must have a slope, which 0/1 lacks, and be finite at the score 0.
    lam : float, default 0.01
        The penalty λ, from 1e-12 to 1e100.
    weight : array_like of shape (n,), optional
        Row weights: none negative, and not all 0. Only their ratios matter, and by default they are equal.
    deadline : float, optional
        A value of `time.monotonic()`, after which the best fit so far is returned.

    Returns
    -------
    LinearFit

    Examples
    --------
    Here the objective is w² + (1 − w)², which is least at w = ½.

    >>> from calib_core.training.linear import fit_linear
    >>> fit = fit_linear([[-1], [1]], z=[0, 2], gamma=1, loss="squared", lam=2)
    >>> fit.coef.round(3).tolist(), round(fit.objective, 3)
    ([0.5], 0.5)
    """
    chosen, features, lam = as_loss(loss), feature_matrix(x), checked_penalty(lam)
    sides, convex = pieces(chosen), convexity(chosen) != "no"
    costs = RowCosts.of(z, gamma, weight, len(features))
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
            margin = _SAME_OBJECTIVE * abs(found.objective)
            if other.objective < (found.objective - margin if found.converged else found.objective + margin):
                found = other
    note = _note(found, convex, expired(deadline))
    return LinearFit(found.w[:-1], float(found.w[-1]), float(found.objective), found.converged, not convex, note)


def checked_penalty(lam: float) -> float:
    """The penalty λ as a float. Without a penalty there may be no optimum, and there is no gap to certify one.

    >>> from calib_core.training.linear import checked_penalty
    >>> checked_penalty(1)
    1.0
    """
    return number(lam, "The penalty λ", _LEAST_PENALTY, LARGEST)


def _note(found: Solution, convex: bool, late: bool) -> str | None:
    if found.converged:
        return None if convex else "The loss is not convex, so this is a local optimum: a better fit may exist."
    stopped = "The fit ran out of time and has not converged" if late else "The fit has not converged"
    if not convex:
        return f"{stopped}. The loss is not convex, so at best it is near a local optimum."
    if found.gap < abs(found.objective):
        return f"{stopped}: its objective may be up to {found.gap:.2g} above the optimum."
    return f"{stopped}: it may be far from the optimum."
