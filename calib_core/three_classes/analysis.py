"""`multiclass`: one margin loss under one rule, and all that follows for three classes."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, Mask, Values, checked, finite, unwrap
from calib_core._util.display import Showable
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core._util.values import Value, remembered, wording_of
from calib_core.engine.hull import Hull
from calib_core.losses.loss import Loss, LossLike, as_loss
from calib_core.three_classes import least_gap
from calib_core.three_classes.judging import ThreeClassVerdict, judge
from calib_core.three_classes.margin import Margin, check_margin
from calib_core.three_classes.rules import RULES, rule_called
from calib_core.three_classes.search import Search

_SUM_TOLERANCE, _SAME_PROBABILITY = 1e-6, 1e-12


class _ByClass(NamedTuple):
    """For each class that is top, of shape (3, n) or (3, 3, n). Risks and losses are in the units of `Margin`."""

    risks: Array
    scores: Array
    losses: Array


@dataclass(frozen=True, eq=False)
class ThreeClasses(Showable, Value):
    """What `multiclass` returns. A distribution p has its three probabilities on its last axis, and so do scores.

    Attributes
    ----------
    loss : Loss
    rule : str

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.multiclass("hinge", "constrained").nu([0.1, 0.9]).round(6).tolist()
    [0.1, 1.35]
    """

    loss: Loss
    rule: str

    def _meaning(self) -> Hashable:
        return self.loss, self.rule

    def _wording(self) -> Hashable:
        return wording_of(self.loss)

    def __reduce__(self) -> tuple[object, ...]:
        return multiclass, (self.loss, self.rule)

    @cached_property
    def _search(self) -> Search:
        is_convex = self.loss.proved_convex and self.rule not in ("softmax", "max")
        return Search(Margin(self.loss), RULES[self.rule].coordinates, is_convex)

    def _by_class(self, p: Array, classes: int = 3) -> _ByClass:
        """The best scores with each of the first so many classes on top.

        Each class is relabelled as the first, and the others in order of probability, so few problems are left.
        """
        ranks = np.array([[0, 1, 2], [1, 0, 2], [2, 0, 1]])[:classes, :, None] + np.zeros(p.shape[1], dtype=np.intp)
        columns = np.arange(p.shape[1])
        swapped = p[ranks[:, 1], columns] < p[ranks[:, 2], columns]
        ranks = np.where(swapped[:, None], ranks[:, [0, 2, 1]], ranks).transpose(1, 0, 2)
        weights = p[ranks, columns].reshape(3, -1)
        keys = np.where(weights > 1e-3, weights.round(14), weights).T.copy().view("V24").ravel()
        _, first, again = np.unique(keys, return_index=True, return_inverse=True)
        risks, x, losses = (part[..., again] for part in self._search.least(weights[:, first]))
        risks, back = risks.reshape(classes, -1), np.argsort(ranks, axis=0)
        risks = np.where(risks <= risks.min(axis=0) + self._search.noise, risks.min(axis=0), risks)
        scores = self._search.coordinates.scores(x)
        by_class = (np.take_along_axis(each.reshape(3, classes, -1), back, 0) for each in (scores, losses))
        return _ByClass(risks, *(each.transpose(1, 0, 2) for each in by_class))

    def _solved(self, p: ArrayLike) -> tuple[Array, _ByClass]:
        given = distributions(p)
        # The search needs something to work on, even where nothing is asked.
        found = self._by_class(given.reshape(-1, 3).T if given.size else np.eye(3))
        return given, _ByClass(*(each[..., : given.size // 3] for each in found))

    def losses(self, scores: ArrayLike) -> Array:
        """L(y, v) for each class y. The rule `constrained` needs scores that sum to 0.

        >>> import calib_core as cc
        >>> cc.multiclass("hinge", "pairwise").losses([1, 0, 0]).tolist()
        [0.0, 3.0, 3.0]
        """
        v = _with_three_classes(finite(scores, "A score"), "Scores")
        if self.rule == "constrained" and (np.abs(v.sum(axis=-1)) > 1e-9 * np.abs(v).sum(axis=-1)).any():
            raise InputError("Under the rule constrained, the three scores must sum to 0.")
        with np.errstate(over="ignore"):
            return np.moveaxis(RULES[self.rule].losses(lambda a: self.loss(1, a), np.moveaxis(v, -1, 0)), 0, -1)

    def class_risks(self, p: ArrayLike) -> Array:
        """C_k(p) for each class k: the least risk among scores in which k is top, ties included.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.multiclass("hinge", "pairwise").class_risks([0.6, 0.3, 0.1]).round(6).tolist()
        [1.1, 1.3, 1.9]
        """
        (given, found), margin = self._solved(p), self._search.margin
        return np.asarray(margin.scale * found.risks.T.reshape(given.shape) + RULES[self.rule].terms * margin.floor)

    def optimal_risk(self, p: ArrayLike) -> Values:
        """C*(p), the least of the class risks.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.multiclass("hinge", "max").optimal_risk([0.6, 0.3, 0.1]), 6)
        0.8
        """
        return unwrap(np.asarray(self.class_risks(p).min(axis=-1)))

    def gap(self, p: ArrayLike) -> Values:
        """H(p): the least C_k − C* among the classes that are less likely than the best. With none, it is 0.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.multiclass("hinge", "max").gap([[0.6, 0.3, 0.1], [0.45, 0.35, 0.2]]).round(6).tolist()
        [0.2, 0.0]
        """
        given, found = self._solved(p)
        return unwrap(self._search.margin.scale * gap_of(given, found.risks.T.reshape(given.shape)))

    def class_minimizers(self, p: ArrayLike) -> Array:
        """For each class k, on the last axis but one, the scores that attain C_k. They are as for `minimizer`.

        >>> import calib_core as cc
        >>> cc.multiclass("hinge", "constrained").class_minimizers([0.6, 0.3, 0.1]).round(6).tolist()[1]
        [0.5, 0.5, -1.0]
        """
        given, found = self._solved(p)
        return self._centred(found.scores.transpose(2, 0, 1).reshape(*given.shape, 3))

    def minimizer(self, p: ArrayLike) -> Array:
        """Scores whose risk is C*(p). Where only their differences matter, the middle one is 0 if rounding allows.

        Where several are best, they are small ones, with the most likely class on top if that is possible. Where the
        infimum is at infinity, they are finite, and large enough to come within about 1e-9 of it.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.multiclass("hinge", "constrained").minimizer([0.6, 0.3, 0.1]).round(6).tolist()
        [2.0, -1.0, -1.0]
        """
        given, found = self._solved(p)
        top = np.where(found.risks == found.risks.min(axis=0), given.reshape(-1, 3).T, -1).argmax(axis=0)
        return self._centred(found.scores[top, :, np.arange(top.size)].reshape(given.shape))

    def _centred(self, scores: Array) -> Array:
        if self.rule in ("constrained", "one_vs_all"):
            return scores + 0.0
        # Shifting them rounds their differences, which can matter at a jump.
        centred, rule = scores - np.median(scores, axis=-1, keepdims=True), RULES[self.rule]
        before, after = (rule.losses(self._search.margin, np.moveaxis(each, -1, 0)) for each in (scores, centred))
        is_safe = np.asarray(np.isclose(before, after, rtol=1e-11, atol=1e-11).all(axis=0))
        return np.where(is_safe[..., None], centred, scores) + 0.0

    def _least_gap(self, eps: Array) -> least_gap.Least:
        # If φ never rises, the top score has the least loss under every rule. Giving it to the likeliest class, here
        # the first, then never does worse than giving it to the third.
        classes = 2 if self._search.margin.never_rises else 3

        def gaps(p: Array) -> tuple[Array, Array]:
            risks, _, losses = self._by_class(p, classes)
            best = risks.argmin(axis=0)
            return risks[1] - risks.min(axis=0), losses[1] - losses[best, :, np.arange(best.size)].T

        return least_gap.least_gap(gaps, eps) if eps.size else least_gap.Least(eps, np.empty((3, 0)))

    def _nu(self, eps: Array) -> Array:
        return self._least_gap(eps).nu

    @cached_property
    def _first_samples(self) -> least_gap.Least:
        return self._least_gap(least_gap.FIRST_SAMPLES)

    @cached_property
    def _samples(self) -> tuple[Array, Array]:
        return least_gap.with_sharp_bridges(self._nu, least_gap.FIRST_SAMPLES, self._first_samples.nu)

    def nu(self, eps: ArrayLike) -> Values:
        """ν(ε): the least that predicting a class with the regret ε can cost the surrogate, for ε from 0 to 1.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.multiclass("hinge", "max").nu(0.6), 6)
        0.2
        """
        given = checked(eps, "ε", 0, 1)
        return unwrap(self._search.margin.scale * self._nu(given.ravel()).reshape(given.shape))

    def psi(self, eps: ArrayLike) -> Values:
        """ψ = ν**, for which ψ(regret) ≤ surrogate regret.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.multiclass("hinge", "constrained").psi(0.75), 6)
        1.0
        """
        given, (known, values) = checked(eps, "ε", 0, 1), self._samples
        hull = Hull.of(known, values)
        found = hull(given.ravel())
        # Under a bridge, the hull is exact as it is.
        after = np.clip(np.searchsorted(known, given.ravel()), 1, known.size - 1)
        is_above = values > hull(known) + 1e-6
        may_touch = ~(is_above[after - 1] & is_above[after]) & (found > 0)
        found[may_touch] = np.minimum(found[may_touch], self._nu(given.ravel()[may_touch]))
        return unwrap(self._search.margin.scale * found.reshape(given.shape))

    def regret_bound(self, r: ArrayLike) -> Values:
        """The most regret that a surrogate regret of r allows: the largest ε with ψ(ε) ≤ r.

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.multiclass("hinge", "max").regret_bound(0), 6)
        0.5
        """
        levels = checked(r, "The surrogate regret r", 0) / self._search.margin.scale
        return unwrap(least_gap.inverse(self._nu, *self._samples, levels.ravel()).reshape(levels.shape))

    @property
    def curves(self) -> tuple[Array, Array, Array]:
        """ε, ν and ψ at enough points to draw them.

        >>> import calib_core as cc
        >>> [float(each[-1].round(6)) for each in cc.multiclass("hinge", "max").curves]
        [1.0, 1.0, 1.0]
        """
        (eps, values), scale = self._samples, self._search.margin.scale
        return eps.copy(), scale * values, scale * Hull.of(eps, values)(eps)

    @cached_property
    def verdict(self) -> ThreeClassVerdict:
        """Calibrated or not, with the basis and a witness.

        Examples
        --------
        >>> import calib_core as cc
        >>> [cc.multiclass("hinge", rule).verdict.calibrated for rule in ("max", "constrained")]
        [False, True]
        """
        return judge(self, least_gap.FIRST_SAMPLES, self._first_samples)


def _with_three_classes(array: Array, name: str) -> Array:
    if array.shape[-1:] != (3,):
        raise InputError(f"{name} must have three classes on the last axis, but the shape is {array.shape}.")
    return array


def distributions(p: ArrayLike) -> Array:
    """`p` as an array. Raises InputError unless it has distributions over three classes on its last axis."""
    given = _with_three_classes(checked(p, "A probability", 0, 1), "p")
    total = given.sum(axis=-1, keepdims=True)
    if (is_off := np.abs(total - 1) > _SUM_TOLERANCE).any():
        raise InputError(f"The three probabilities must sum to 1, not {total[is_off].flat[0]:.8g}.")
    return np.asarray(given / total)


def is_wrong(p: Array) -> Mask:
    """For each class, whether another is more likely."""
    return np.asarray(p < p.max(axis=-1, keepdims=True) - _SAME_PROBABILITY)


def gap_of(p: Array, class_risks: Array) -> Array:
    """H, from distributions and their class risks."""
    least_wrong = np.where(is_wrong(p), class_risks, np.inf).min(axis=-1)
    return np.where(np.isfinite(least_wrong), least_wrong - class_risks.min(axis=-1), 0.0)


def multiclass(loss: LossLike, rule: str = "max") -> ThreeClasses:
    """A margin loss φ, made a loss for three classes by one of five rules.

    Parameters
    ----------
    loss : Loss or str
        It must depend on the margin alone, or on the true class's probability.
    rule : {"max", "softmax", "pairwise", "constrained", "one_vs_all"}, default "max"
        With the scores v and the true class y, the loss is:

        - "softmax": φ(v_y − ln Σ_{j≠y} e^(v_j))
        - "max": φ(v_y − max_{j≠y} v_j)
        - "pairwise": Σ_{j≠y} φ(v_y − v_j)
        - "constrained": Σ_{j≠y} φ(−v_j), with Σ v_j = 0
        - "one_vs_all": φ(v_y) + Σ_{j≠y} φ(−v_j)

    Returns
    -------
    ThreeClasses

    Examples
    --------
    >>> import calib_core as cc
    >>> three = cc.multiclass("hinge", rule="max")
    >>> three.verdict.calibrated, three.gap([0.45, 0.35, 0.2])
    (False, 0.0)
    """
    return _analysed(as_loss(loss), rule_called(rule).name)


@remembered(16)
def _analysed(loss: Loss, rule: str) -> ThreeClasses:
    check_margin(loss, "Three classes need")
    return ThreeClasses(loss, rule)
