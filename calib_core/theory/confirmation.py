"""The second opinion that a "no" needs: its witness, valued to 300 digits against scores of this module's own choice.

Nothing here uses the engine's values, slopes or searches. A Python callable has no more digits, and is not doubted.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.values import remembered
from calib_core.formula.numerics.many_digits import Real, loss_value, numbers, real
from calib_core.formula.tree import LABEL, SCORE, walk
from calib_core.losses.loss import Loss

# The rivals' distances from 0, in the loss's own unit.
_LADDER = (1e-200, 1e-30, 1e-9, 1e-4, 0.013, 0.13, 0.37, 1.1, 2.9, 9.7, 31.0, 97.0, 1e4, 1e30)
# How well a float places a best score, as a share of its size.
_PLACED = 1e-7
# Shares of the loss's scale: the error at which a value is unknown, and a difference that 300 digits cannot show.
_UNKNOWN, _UNSEEN = 1e-100, 1e-300
# The share by which a witness may miss the best of its own sign, as a finite stand-in for ±∞ does.
_STAND_IN = 1e-6
# For several scores: the share of the loss's scale to which a search is held, and the least gain of a step that counts.
_SEARCHED, _LEAST_GAIN = 1e-7, 1e-3


class Witnesses:
    """The many-digit values of one loss, each worked out once. Get them from `witnesses`."""

    def __init__(self, loss: Loss) -> None:
        assert loss.tree is not None
        self._loss, self._tree, self._scale = loss, loss.tree, real(loss.curve.scale)
        self._is_margin = {LABEL, SCORE}.isdisjoint(walk(loss.tree))
        self._known: dict[tuple[int, Real], tuple[Real, Real]] = {}
        self._ladder = [sign * loss.curve.score_scale * step for step in _LADDER for sign in (-1, 1)]

    def value(self, label: int, t: Real, is_placed: bool = False) -> tuple[Real, Real]:
        """L(label, t) and its error, or NaN. If t `is_placed` on purpose, terms that cancel there cancel exactly."""
        label, t = (1, label * t) if self._is_margin else (label, t)
        if (label, t) not in self._known:
            score = real(t) if isinstance(t, float) else t
            self._known[label, t] = loss_value(self._tree, self._loss.params, label, score)
        value, error = self._known[label, t]
        if error <= _UNKNOWN * self._scale:
            return value, error
        return (value if is_placed else numbers().nan), 0

    def _risk(self, eta: float, t: Real, is_placed: bool = False) -> tuple[Real, Real]:
        parts = [(w, *self.value(label, t, is_placed)) for label, w in ((1, real(eta)), (-1, 1 - real(eta))) if w]
        return sum(w * value for w, value, _ in parts), sum(error for _, _, error in parts)

    def _least(self, eta: float, scores: Iterable[Real], is_placed: bool = False) -> Real:
        risks = (sum(self._risk(eta, t, is_placed)) for t in scores)
        return min((risk for risk in risks if risk == risk), default=numbers().inf)

    def _floor(self, eta: float, t: float, beside: Iterable[float]) -> Real:
        """How low the risk may be at the true score that t stands for, which lies between those `beside` it."""
        here, error = self._risk(eta, t, is_placed=True)
        near = [risk for other in beside if numbers().isfinite(risk := self._risk(eta, other)[0])]
        blur = min((abs(risk - here) for risk in near), default=0) if numbers().isfinite(here) else 0
        return min([here, *near]) - blur - error - _UNSEEN * self._scale

    def wrong_sign_is_best(self, eta: float, score: float, sign: int, hints: Iterable[float], slack: float) -> bool:
        """Whether `score` does as well as any of the right `sign`, up to `slack`.

        Each rival and each of the `hints` is tried with both signs, so that how a search ended favours neither.
        """
        distances = {abs(t) for t in (*self._ladder, *hints, score) if 0 < abs(t) < math.inf}
        own = self._floor(eta, score, [score * (1 + way * _PLACED) for way in (-1, 1) if score])
        wrong = self._least(eta, [0.0, *(-sign * u for u in distances)]) - _UNSEEN**0.9 * self._scale
        right = self._least(eta, (sign * u for u in distances))
        return bool(min(own, wrong) <= right + slack and own <= wrong + _STAND_IN * self._scale)

    def is_best(self, eta: float, score: float, hints: Iterable[float]) -> bool:
        """Whether no rival beats this score. For ±∞, the furthest rival that has a value stands in."""
        rivals = [0.0, *self._ladder, *(t for t in hints if math.isfinite(t))]
        if math.isinf(score):
            known = [t for t in self._ladder if t * score > 0 and numbers().isfinite(self._risk(eta, t)[0])]
            return bool(known and self._floor(eta, known[-1], [0.9 * known[-1]]) <= self._least(eta, rivals))
        step = _PLACED * (abs(score) + 1e-3 * self._loss.curve.score_scale)
        rivals += [score + times * step for times in (-1e4, -10, 10, 1e4)]
        return bool(self._floor(eta, score, [score - step, score + step]) <= self._least(eta, rivals))

    def beats(self, eta: float, score: float, other: Real) -> bool:
        """Whether `score`, or for ±∞ some rival of its sign, does strictly better than `other`."""
        scores = [t for t in self._ladder if t * score > 0] if math.isinf(score) else [score]
        risk, error = self._risk(eta, other, is_placed=True)
        return bool(self._least(eta, scores, math.isfinite(score)) < risk - error - _UNSEEN * self._scale)

    def scores_are_best(self, terms: Callable[[Any, Array], Any], scores: Array, best: Array, steps: Array) -> bool:
        """Whether several `scores` do as well as the `best` that were found, and as each row of `steps` beside them.

        `terms(φ, v)` gives a column of the risk's terms for each column of scores. A step's gain is judged against how
        far it moves those terms, so even the faintest shows.
        """
        # Subtracting scores rounds them, which could move a margin off a jump.
        phi = np.vectorize(lambda a: self.value(1, float(f"{a:.13g}"), is_placed=True)[0], otypes=[object])
        with np.errstate(invalid="ignore"):
            # Finite scores may stand in for infinite ones, and then only those further out are a fair start.
            own, further, found, *stepped = terms(phi, np.array([scores, 4 * scores, best, *steps]).T).T
            least = min(own.sum(), further.sum())
            is_downhill = any(each.sum() < least - _LEAST_GAIN * np.abs(each - own).sum() for each in stepped)
            return bool(own.sum() <= found.sum() + _SEARCHED * self._scale and not is_downhill)

    def falls_from_zero(self, hints: Iterable[float]) -> bool:
        """Whether one of the two sides is anywhere lower than at t = 0."""
        scores = [*self._ladder, *(sign * t for t in (1.1, 97.0, *hints) for sign in (-1, 1))]
        return any(self.beats(eta, t, 0.0) for eta in (0.0, 1.0) for t in scores)


@remembered(32)
def witnesses(loss: Loss) -> Witnesses | None:
    """What can confirm claims about this loss, or None for a callable.

    >>> witnesses(Loss.parse("hinge")).is_best(0.8, 1.0, []), witnesses(Loss.parse("squared")).is_best(0.8, 1.0, [])
    (True, False)
    """
    return Witnesses(loss) if loss.tree else None
