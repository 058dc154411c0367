"""A margin loss φ as the three-class search needs it: quick values, and the scores at which to look first."""

from dataclasses import dataclass

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core.losses.loss import Loss

# In units of the loss's score scale. It stands in for an infinite score: a tail like 1/a is then within rounding of 0.
FAR = 1e13
# Larger values are only ever best under a weight of 0, where an infinity would give NaN.
_LARGEST = 1e250
_USUAL = np.concatenate(
    [[0.02, 0.06], np.arange(1, 12) / 8, [1.5, 1.75], 2 * 1.3 ** np.arange(10), [60, 300, 1e4, 1e8]]
)
_MOST_LANDMARKS, _FROM_THE_HULL = 12, 8
_BESIDE = 1e-11


@dataclass(frozen=True, eq=False)
class Margin:
    """φ, less its infimum and in units of its scale, so that one tolerance suits every loss.

    >>> margin = Margin(Loss.parse("5 + 2*max(0, 1 - a)"))
    >>> margin(np.array([0.0, 1.0])).tolist(), margin.scale, margin.floor
    ([1.0, 0.0], 2.0, 5.0)
    """

    loss: Loss

    @cached_property
    def scale(self) -> float:
        return self.loss.curve.scale

    @cached_property
    def floor(self) -> float:
        return self.loss.curve.lowest[0]

    @cached_property
    def unit(self) -> float:
        """The size of a score that matters."""
        return self.loss.curve.score_scale

    @cached_property
    def never_rises(self) -> bool:
        """Whether no value in the scan of φ lies above an earlier one by more than rounding."""
        curve = self.loss.curve
        values = curve.factors[0] * np.append(curve.left.table.pos[::-1], curve.right.table.pos)
        return bool((values <= np.minimum.accumulate(values) + 4 * curve.rounding).all())

    def __call__(self, a: Array) -> Array:
        curve, values, is_right = self.loss.curve, np.empty(a.shape), a >= 0
        values[is_right], values[~is_right] = curve.right.pos(a[is_right]), curve.left.pos(-a[~is_right])
        return self._in_units(values)

    def both_ways(self, u: Array) -> Array:
        """φ(u), followed on the first axis by φ(−u), where no u is negative."""
        return self._in_units(np.concatenate([half.pos(u) for half in self.loss.curve.halves[::-1]]))

    def _in_units(self, values: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.fmin((self.loss.curve.factors[0] * values - self.floor) / self.scale, _LARGEST)

    @cached_property
    def landmarks(self) -> Array:
        """Distances from 0 of the kinks and jumps that are nearest to it, with a point on each side of a jump."""
        found = np.unique(np.concatenate([half.landmarks for half in self.loss.curve.halves]))
        found = np.append(0.0, found[(found > 0) & (found < FAR * self.unit)][:_MOST_LANDMARKS])
        beside = np.abs(found[:, None] + _BESIDE * np.maximum(found, self.unit)[:, None] * [-1, 1])
        jumps = sum(np.abs(self(sign * beside) - self(sign * found)[:, None]) for sign in (-1, 1))
        return np.union1d(found, beside[jumps > 1e-7])

    def nodes(self, unit: float, fineness: int = 1) -> Array:
        """Scores of both signs, in order. `fineness` divides each step between the usual ones."""
        usual = np.interp(np.arange(fineness * (_USUAL.size - 1) + 1) / fineness, np.arange(_USUAL.size), _USUAL)
        # The scores that are best for two classes include the bottom of any well, however narrow.
        best = np.abs(self.loss.curve.draft.minimizer(*_binary_weights(fineness * _FROM_THE_HULL)))
        parts = [2 * unit * usual, self.landmarks, best[best < FAR * self.unit], [FAR * self.unit]]
        distances = np.concatenate(parts)
        # A jump at 1 may have been found at 0.9999999999999998, where the loss as typed has its other value.
        short = np.array([float(f"{each:.12g}") for each in distances])
        distances = np.where(np.isclose(short, distances, rtol=1e-14, atol=0), short, distances)
        return np.asarray(np.union1d(-distances, distances) + 0.0)


def check_margin(loss: Loss, who_needs: str) -> None:
    """Raise InputError unless it is a margin loss."""
    if not loss.is_margin:
        raise InputError(
            f"{who_needs} a margin loss, with L(−1, t) = L(+1, −t), so {loss.short_name} cannot be used: it "
            "treats the two labels differently. Write it in the margin a, or in the true class's probability p."
        )


def _binary_weights(count: int) -> tuple[Array, Array]:
    eta = np.linspace(0.5, 1, count + 1)[1:]
    return eta, 1 - eta
