"""The pairwise risk of two or three items, and its infimum over the scores in each order.

Three items are the three-class search under other weights. Arrays have the populations on their first axis.
"""

from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Index, Mask, checked, finite
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core.losses.loss import Loss
from calib_core.three_classes.coordinates import Differences, Phi, moved
from calib_core.three_classes.margin import FAR, Margin
from calib_core.three_classes.search import Search

# The places in an order of the positive and of the negative, for each entry of a loss vector.
_POSITIVE, _NEGATIVE = np.array([[0, 1, 0, 1, 2, 2], [1, 2, 2, 0, 1, 0]])
_SAME_ODDS = 1e-12


class Populations(NamedTuple):
    """Each row has the items' chances η, and their masses, which sum to 1."""

    eta: Array
    mass: Array

    @classmethod
    def of(cls, eta: ArrayLike, mass: ArrayLike | None) -> tuple["Populations", tuple[int, ...]]:
        """From a caller's arrays, with their shape but for the last axis. Raises InputError if they will not do."""
        etas = checked(eta, "η", 0, 1)
        if etas.shape[-1:] not in ((2,), (3,)):
            raise InputError(f"η must have two or three items on its last axis, but its shape is {etas.shape}.")
        masses = np.ones(etas.shape) if mass is None else finite(mass, "A mass", 0)
        etas, masses = one_for_each_item(etas, masses, "mass")
        if not masses.any(axis=-1).all():
            raise InputError("At least one mass must be positive.")
        shape, masses = etas.shape[:-1], masses / masses.max(axis=-1, keepdims=True)
        found = cls(*(each.reshape(-1, etas.shape[-1]) for each in (etas, masses / masses.sum(-1, keepdims=True))))
        for label, chances in (("positive", found.eta), ("negative", 1 - found.eta)):
            if not (found.mass * chances).any(axis=1).all():
                raise InputError(f"This population has one class only: no item can be {label}. The AUC needs both.")
        return found, shape

    @property
    def weights(self) -> Array:
        """w[i, j]: the chance that a random positive is item i, and a random negative is item j."""
        positive, negative = self.mass * self.eta, self.mass * (1 - self.eta)
        positive, negative = (each / each.sum(axis=1, keepdims=True) for each in (positive, negative))
        return np.asarray(positive[:, :, None] * negative[:, None])

    def auc_regret(self, scores: Array) -> Array:
        """For several sets of scores for each population, of shape (populations, sets, items)."""
        wins, defeats = self.weights, self.weights.transpose(0, 2, 1)
        stakes = np.where(wins > (1 + _SAME_ODDS) * defeats, wins - defeats, 0.0)[:, None]
        own, other = scores[..., :, None], scores[..., None, :]
        return np.asarray((stakes * ((own < other) + 0.5 * (own == other))).sum(axis=(2, 3)))

    def risk(self, phi: Phi, scores: Array) -> Array:
        """Σ w[i, j]·φ(vᵢ − vⱼ), for scores as above."""
        weights = self.weights[:, None]
        with np.errstate(over="ignore"):
            values = phi(scores[..., :, None] - scores[..., None, :])
            return np.asarray((weights * np.where(weights > 0, values, 0.0)).sum(axis=(2, 3)))


def one_for_each_item(eta: Array, values: Array, name: str) -> Any:
    """The two arrays, broadcast together."""
    try:
        if values.shape[-1:] == eta.shape[-1:]:
            return np.broadcast_arrays(eta, values)
    except ValueError:
        pass
    raise InputError(f"There must be one {name} for each item, but the shapes are {eta.shape} and {values.shape}.")


class ByOrder(NamedTuple):
    """For each population and order: its least risk, scores that attain it, and its AUC regret without ties."""

    risks: Array
    scores: Array
    regrets: Array

    @property
    def is_best(self) -> Mask:
        return np.asarray(self.risks == self.risks.min(axis=1, keepdims=True))

    @property
    def gap(self) -> Array:
        least_wrong = np.where(self.regrets > 0, self.risks, np.inf).min(axis=1)
        return np.where(np.isfinite(least_wrong), least_wrong - self.risks.min(axis=1), 0.0)

    def best_scores(self, rather_wrong: bool = False) -> Array:
        """Of the orders that are best, those of the one with the least AUC regret, or else the most."""
        order = np.where(self.is_best, -self.regrets if rather_wrong else self.regrets, np.inf).argmin(axis=1)
        return np.asarray(self.scores[np.arange(order.size), order])


class _Descending(Differences):
    """v₁ ≥ v₂ ≥ v₃. A loss vector has φ at each difference, and then at its negative."""

    def losses(self, phi: Phi, x: Array) -> Array:
        assert isinstance(phi, Margin)
        return phi.both_ways(np.abs(x[[2, 0, 1]]))

    def is_allowed(self, x: Array) -> Mask:
        return np.asarray((x[2] >= 0) & (x[0] >= 0))

    def mirrored(self, x: Array) -> Array:
        return x[::-1]

    @property
    def lines(self) -> int:
        return 3

    def neighbours(self, x: Array, step: Array, unit: float) -> Array:
        """A move that would leave the order stops at the tie, so ties need no lines of their own."""
        lower, span, upper = np.abs(x)
        new_lower, new_upper, least = moved(
            np.array([lower, upper, np.minimum(lower, upper)])[:, None], step[:, None], unit
        ).clip(0)
        # With the span fixed, the smaller difference is moved and the other follows, so that no digits are lost.
        least, rest = np.minimum(least, span), np.maximum(span - least, 0)
        turned = np.where(lower <= upper, [least, rest], [rest, least])
        lower, span, upper = np.broadcast_arrays(lower, span, upper, least)[:3]
        return np.concatenate(
            [
                [new_lower, -(new_lower + upper), upper],
                [lower, -(lower + new_upper), new_upper],
                [turned[0], -span, turned[1]],
            ],
            axis=1,
        )

    def hopeful(self, losses: Array) -> Index:
        return np.arange(losses.shape[1])


@dataclass(frozen=True, eq=False)
class Orders:
    loss: Loss

    @cached_property
    def search(self) -> Search:
        return Search(Margin(self.loss), _Descending(), self.loss.proved_convex)

    def solve(self, populations: Populations) -> ByOrder:
        weights, items = populations.weights, populations.eta.shape[1]
        # Each row lists the items from the top down.
        orders = np.array(list(permutations(range(items))))
        places = np.argsort(orders, axis=1)
        risks, scores, noise = self._of_two(weights) if items == 2 else self._of_three(weights, orders)
        best = risks.min(axis=1, keepdims=True)
        with_itself = np.trace(weights, axis1=1, axis2=2)[:, None] * self.loss(1, 0.0)
        return ByOrder(
            np.where(risks <= best + noise[:, None], best, risks) + with_itself,
            np.take_along_axis(scores, places[None], axis=2) + 0.0,
            populations.auc_regret(-places[None].astype(np.float64)),
        )

    def _of_two(self, weights: Array) -> tuple[Array, Array, Array]:
        """Their difference is a score for two classes."""
        curve, pos, neg = self.loss.curve, weights[:, 0, 1], weights[:, 1, 0]
        infima = curve.infima(pos, neg)
        leads = np.abs(curve.minimizer(pos[:, None], neg[:, None], half=[1, -1])).clip(max=FAR * curve.score_scale)
        return np.column_stack([infima.right, infima.left]), leads[..., None] * [0.5, -0.5], infima.noise

    def _of_three(self, weights: Array, orders: Index) -> tuple[Array, Array, Array]:
        search, terms = self.search, weights[:, orders[:, _POSITIVE], orders[:, _NEGATIVE]]
        total = terms[:, 0].sum(axis=1)
        shares = (terms / np.where(total > 0, total, 1)[:, None, None]).reshape(-1, _POSITIVE.size).T
        # The search needs something to work on, even where nothing is asked.
        risks, x, _ = (each[..., : shares.shape[1]] for each in search.least(shares if shares.size else np.eye(6)))
        risks = total[:, None] * (search.margin.scale * risks.reshape(terms.shape[:2]) + search.margin.floor)
        scores = search.coordinates.scores(x).T.reshape(*terms.shape[:2], 3)
        return risks, scores, total * search.noise * search.margin.scale
