"""`ranking`: a margin loss on the differences of scores, judged by the AUC."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Values, checked, finite, unwrap
from calib_core._util.display import Showable
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core._util.values import Value, remembered, wording_of
from calib_core.losses.loss import Loss, LossLike, as_loss
from calib_core.targets import consistency
from calib_core.targets.consistency import RankingVerdict
from calib_core.targets.orders import ByOrder, Orders, Populations, one_for_each_item
from calib_core.theory.calibration import calibrate
from calib_core.theory.links.link import link
from calib_core.theory.regret import Regrets
from calib_core.three_classes.margin import check_margin


@dataclass(frozen=True, eq=False)
class Ranking(Showable, Value):
    """What `ranking` returns. `eta` has the chances of two or three items on its last axis.

    `mass` has their relative masses, which are equal if it is left out. A population needs both classes.

    Attributes
    ----------
    loss : Loss

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.ranking("hinge").gap([[0.4, 0.45, 0.55], [0.1, 0.5, 0.9]]).round(6).tolist()
    [0.0, 0.173333]
    """

    loss: Loss

    def _meaning(self) -> Hashable:
        return self.loss

    def _wording(self) -> Hashable:
        return wording_of(self.loss)

    def __reduce__(self) -> tuple[Any, ...]:
        return _ranking, (self.loss,)

    @cached_property
    def orders(self) -> Orders:
        """The search for the least risk in each order."""
        return Orders(self.loss)

    def optimal_risk(self, eta: ArrayLike, mass: ArrayLike | None = None) -> Values:
        """C*: the infimum of the expected φ(a positive's score − a negative's). The two may be the same item.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.ranking("hinge").optimal_risk([0.1, 0.5, 0.9]), 6)
        0.293333
        """
        populations, shape = Populations.of(eta, mass)
        return unwrap(self.orders.solve(populations).risks.min(axis=1).reshape(shape))

    def gap(self, eta: ArrayLike, mass: ArrayLike | None = None) -> Values:
        """H: the least risk of an order that loses AUC, ties included, less C*. With no such order, it is 0.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.ranking("hinge").gap([0.7, 0.2, 0.3], mass=[1, 2, 5]), 6)
        0.062678
        """
        populations, shape = Populations.of(eta, mass)
        return unwrap(self.orders.solve(populations).gap.reshape(shape))

    def minimizer(self, eta: ArrayLike, mass: ArrayLike | None = None) -> Array:
        """Scores around 0 whose risk is C*, in the right order if that is possible.

        Where the infimum is at infinity, they are finite, and large enough to come within about 1e-9 of it.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.ranking("hinge").minimizer([0.4, 0.45, 0.55]).round(6).tolist()  # a tie
        [0.0, 0.0, 1.0]
        """
        populations, shape = Populations.of(eta, mass)
        return self.best_scores(populations, self.orders.solve(populations)).reshape(*shape, populations.eta.shape[1])

    def best_scores(self, populations: Populations, found: ByOrder) -> Array:
        """A search gives them to five digits. Where the differences add up, the link gives them in full."""
        scores, rows = found.best_scores(), ((populations.eta > 0) & (populations.eta < 1)).all(axis=1)
        if self.adds_up:
            own = link(self.loss).score(populations.eta[rows])
            scores[rows] = own - np.median(own, axis=1, keepdims=True)
        return scores

    def best_differences(self, eta: ArrayLike) -> Array:
        """At [i, j], the vᵢ − vⱼ that would be best if these two items were alone. It may be ±∞.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.ranking("hinge").best_differences([0.4, 0.45, 0.55])[2].round(9).tolist()
        [1.0, 1.0, 0.0]
        """
        populations, shape = Populations.of(eta, None)
        wins = populations.weights
        either = wins + wins.transpose(0, 2, 1)
        chances = np.divide(wins, either, out=np.full(wins.shape, 0.5), where=either > 0)
        return np.asarray(calibrate(self.loss).minimizer(chances)).reshape(*shape, *wins.shape[1:])

    def regrets(self, eta: ArrayLike, scores: ArrayLike, mass: ArrayLike | None = None) -> Regrets:
        """The AUC that these scores lose, with a tie counted half, and their pairwise risk less C*.

        Examples
        --------
        >>> import calib_core as cc
        >>> [round(each, 6) for each in cc.ranking("hinge").regrets([0.1, 0.5, 0.9], [0.3, 0.3, -1])]
        [0.622222, 1.408]
        """
        populations, shape = Populations.of(eta, mass)
        items = populations.eta.shape[1]
        rows = np.arange(populations.eta.size).reshape(*shape, items) // items
        rows, given = one_for_each_item(rows, finite(scores, "A score"), "score")
        # Many sets of scores may share one population, which is then solved once.
        own, v = rows[..., 0].ravel(), given.reshape(-1, 1, items)
        each, best = Populations(*(part[own] for part in populations)), self.orders.solve(populations).risks.min(axis=1)
        excess = np.maximum(each.risk(lambda a: self.loss(1, a), v)[:, 0] - best[own], 0)
        return Regrets(*(unwrap(part.reshape(given.shape[:-1])) for part in (each.auc_regret(v), excess)))

    @cached_property
    def verdict(self) -> RankingVerdict:
        """Consistent for the AUC or not, with the basis and a witness.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.ranking("exponential").verdict.basis
        'proved'
        """
        return consistency.judge(self.orders)

    @cached_property
    def adds_up(self) -> bool:
        """Whether the best differences were found to add up, so that every pair can have its own."""
        return consistency.differences_add_up(self.loss)

    @cached_property
    def classifier_obstacle(self) -> str | None:
        """Why `classifier_bound` does not hold for this loss, or None if it does."""
        return consistency.classifier_obstacle(self.loss)

    def regret_bound(self, r: ArrayLike) -> Values:
        """The most AUC that a pairwise surrogate regret of r can lose, for any number of items.

        It is Theorem 1 for pairs, and raises `InputError` unless the loss `adds_up`.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.ranking("exponential").regret_bound(0.2), 6)  # ψ(ε) = 1 − √(1 − ε²)
        0.6
        """
        if not self.adds_up:
            raise InputError(f"The best differences of {self.loss.short_name} do not add up, so ψ gives no bound.")
        return calibrate(self.loss).regret_bound(r)

    def classifier_bound(self, r: ArrayLike, prior: ArrayLike) -> Values:
        """The most AUC that is lost in ranking by the scores of an ordinary classifier with the surrogate regret r.

        It is √(2r/λ)/(π(1 − π)), or 1 if that is less, where the `prior` π is the share of positives. It raises
        `InputError` for a loss that has a `classifier_obstacle`.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.ranking("logistic").classifier_bound(0.02, prior=0.5), 6)  # λ = 4
        0.4
        """
        levels, share = checked(r, "The surrogate regret r", 0), checked(prior, "The share of positives", 0, 1)
        if ((share == 0) | (share == 1)).any():
            raise InputError("This population has one class only. The AUC needs both.")
        if self.classifier_obstacle:
            raise InputError(f"This bound does not hold for {self.loss.short_name}: {self.classifier_obstacle}.")
        strength = link(self.loss).strong_properness or 0.0
        return unwrap(np.minimum(np.sqrt(2 * levels / strength) / (share * (1 - share)), 1))


def ranking(loss: LossLike) -> Ranking:
    """A margin loss φ, used to rank: each pair of a positive and a negative pays φ of the difference of their scores.

    Parameters
    ----------
    loss : Loss or str
        It must depend on the margin alone, or on the true class's probability.

    Returns
    -------
    Ranking

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.calibrate("hinge").verdict.calibrated, cc.ranking("hinge").verdict.consistent
    (True, False)
    """
    return _ranking(as_loss(loss))


@remembered(16)
def _ranking(loss: Loss) -> Ranking:
    check_margin(loss, "Ranking needs")
    if np.isinf(loss(1, 0.0)):
        raise InputError("Ranking needs a finite φ(0), since an item may be paired with itself.")
    return Ranking(loss)
