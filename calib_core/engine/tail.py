"""Where a function is heading, judged from its last reliable values."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from calib_core._util.arrays import Array

Function = Callable[[Array], Array]
# Each is a coordinate s(u) and its inverse. A tail that is limit + c·exp(−rate·s) in one of them is
# a power, an exponential, a Gaussian, or a power of the logarithm.
_COORDINATES: tuple[tuple[Function, Function], ...] = (
    (np.log, np.exp),
    (np.positive, np.positive),
    (np.square, np.sqrt),
    (lambda u: np.log(np.log(u)), lambda s: np.exp(np.exp(s))),
)
_STARTS = (1 / 3, 0.8, 0.97, 0.997)


@dataclass(frozen=True)
class Tail:
    """The trend from `reach` on. `doubt` is about how far the limit may be off."""

    reach: float
    start: float
    limit: float
    rate: float = 1.0
    coordinate: Function = np.log
    doubt: float = 0.0

    def __call__(self, u: Array) -> Array:
        with np.errstate(all="ignore"):
            beyond = np.maximum(self.coordinate(u) - self.coordinate(np.array(self.reach)), 0.0)
            return np.asarray(self.limit + (self.start - self.limit) * np.exp(-self.rate * beyond))


def fit_tail(function: Function, reach: float, noise: float) -> Tail:
    """The trend whose steps shrink by the most nearly constant ratio. They sum as a geometric series."""
    *earlier_values, start = function(reach * np.array([*_STARTS, 1.0])).tolist()
    # Where no trend fits, the values may well move as far again as they have just done.
    unexplained = abs(earlier_values[0] - start)
    best = Tail(reach, start, start, doubt=unexplained if noise < unexplained < math.inf else 0.0)
    least_misfit = math.inf
    with np.errstate(all="ignore"):
        for share, value in zip(_STARTS, earlier_values, strict=True):
            # A shorter stretch helps only if the longer one began before the tail did.
            if least_misfit < 0.05 or not abs(value - start) > noise:
                break
            for coordinate, inverse in _COORDINATES:
                if least_misfit < 1e-12:
                    break
                low, high = coordinate(np.array([share * reach, reach]))
                s = np.linspace(low, high, 4)
                if not np.isfinite(s).all():
                    continue
                values = function(np.append(inverse(s[:-1]), reach))
                steps = np.diff(values)
                ratios = steps[1:] / steps[:-1]
                misfit = abs(np.log(ratios[1] / ratios[0]))
                if abs(steps[-1]) <= noise or not (ratios > 0).all() or not misfit < least_misfit:
                    continue
                least_misfit = misfit
                if ratios.max() > 1 - 1e-6:
                    best = Tail(reach, start, math.copysign(math.inf, steps[-1]))
                    continue
                earlier, limit = values[2:] + steps[1:] * ratios / (1 - ratios)
                rate = -math.log(ratios[1]) / (s[1] - s[0])
                best = Tail(reach, start, float(limit), rate, coordinate, float(abs(limit - earlier)))
    return best
