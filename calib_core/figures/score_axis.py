"""An axis of scores, shown as they are or as the probabilities p = σ(t)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array
from calib_core._util.special import expit, logit
from calib_core._util.values import remembered
from calib_core.figures.chart import Axis, shown
from calib_core.losses.loss import Loss

_EVEN_IN_P, _REACH_IN_P = np.linspace(0.005, 0.995, 133), 8.0


class ScoreAxis(NamedTuple):
    """Scores up to ±`reach`, or with `in_p` all of them, each at its σ(t)."""

    reach: float
    in_p: bool = False

    def place(self, t: ArrayLike) -> Array:
        """Where these scores lie on the axis."""
        scores = np.asarray(t, dtype=np.float64)
        return np.asarray(expit(scores)) if self.in_p else scores

    @property
    def end(self) -> float:
        """The score at the axis's right end."""
        return np.inf if self.in_p else self.reach

    def titled(self, in_t: str, in_p: str) -> Axis:
        return Axis(in_p, (0.0, 1.0)) if self.in_p else Axis(in_t, (-self.reach, self.reach))

    def shown(self, score: float) -> str:
        """A best score for a read-out. One at the open end of an interval is shown as the limit that it stands for."""
        if 0 < abs(score) < 1e-9 * self.reach:
            return ("½" if self.in_p else "0") + ("⁺" if score > 0 else "⁻")
        return shown(float(self.place(score)), 3)


@remembered(256)
def sides_along(loss: Loss, axis: ScoreAxis) -> tuple[Array, Array, Array]:
    """Scores that draw the loss well on this axis, and its two sides there."""
    t = loss.curve.scores_to_draw(axis.reach)
    if axis.in_p:
        t = np.union1d(loss.curve.scores_to_draw(_REACH_IN_P, 33), logit(_EVEN_IN_P))
    return t, loss(1, t), loss(-1, t)
