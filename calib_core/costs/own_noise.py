"""A user's own noise: a sample of residuals, or a SciPy distribution. Either is centred and scaled to variance 1."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array, finite, read_only
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core._util.values import Value
from calib_core.costs.shapes import Shape

MAX_RESIDUALS = 2_000_000
# A tail is integrated over the logarithm of its rank, in unit steps down to about 1e-300.
_DEPTHS, _GAUSS = np.append(np.linspace(0, 8, 129)[:-1], np.arange(8.0, 690)), np.polynomial.legendre.leggauss(10)
_LEAST_DISCRETE_TAIL, _MEAN_TOLERANCE = 1e-15, 1e-5


@dataclass(frozen=True, eq=False)
class Atoms(Value):
    """A law on finitely many values, in increasing order, with mean 0 and variance 1."""

    values: Array = field(repr=False)
    chances: Array = field(repr=False)

    def _meaning(self) -> tuple[bytes, bytes]:
        return self.values.tobytes(), self.chances.tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return Atoms, (self.values, self.chances)

    @classmethod
    def of(cls, values: Array, weights: Array) -> "Atoms":
        if values.size < 2:
            raise InputError("The noise takes only one value, so it has no spread to scale to σ.")
        chances, unit = weights / weights.sum(), values / np.abs(values).max()
        centred = unit - unit[unit.size // 2]
        centred -= chances @ centred
        return cls(read_only(centred / np.sqrt(chances @ centred**2)), read_only(chances))

    @cached_property
    def shape(self) -> Shape:
        values, chances, ranks = self.values, self.chances, np.cumsum(self.chances)

        def tail(sign: int) -> Any:
            ordered, weights = (sign * values)[::sign], chances[::sign]
            beyond = np.cumsum(weights[::-1])[::-1]
            excess = np.append(np.cumsum((np.diff(ordered) * beyond[1:])[::-1])[::-1], 0.0)
            return lambda k: np.interp(k, ordered, excess)

        return Shape(
            tail(1),
            tail(-1),
            lambda z: np.append(0.0, ranks)[np.searchsorted(values, z, side="right")],
            lambda u: values[np.minimum(np.searchsorted(ranks, u), values.size - 1)],
            (values, chances),
        )


@dataclass(frozen=True, eq=False)
class Continuous(Value):
    """A SciPy distribution with a density. SciPy cannot compare two, so their quantiles are compared."""

    distribution: Any
    mean: float
    deviation: float

    def _meaning(self) -> tuple[bytes, ...]:
        return tuple(edges.tobytes() for edges in self._edges.values())

    def __reduce__(self) -> tuple[Any, ...]:
        return Continuous, (self.distribution, self.mean, self.deviation)

    def _quantile(self, rank: Array, sign: int) -> Array:
        """sign·U at this chance of lying further out on that side."""
        law = self.distribution
        names = ("isf", "iccdf") if sign > 0 else ("ppf", "icdf")
        # Far out, some of SciPy's quantiles are rough and say so. Here they only place the ends of stretches.
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            found = next(getattr(law, name) for name in names if hasattr(law, name))(rank)
        return np.asarray(sign * (found - self.mean) / self.deviation)

    def _beyond(self, k: Array, sign: int) -> Array:
        law = self.distribution
        function = law.cdf if sign < 0 else law.sf if hasattr(law, "sf") else law.ccdf
        with np.errstate(all="ignore"):
            return np.asarray(function(self.mean + sign * k * self.deviation))

    def _between(self, low: Array, high: Array, sign: int) -> Array:
        """The integral of the tail's probability over each stretch."""
        nodes, weights = _GAUSS
        half = (high - low) / 2
        return np.asarray(
            half * (np.nan_to_num(self._beyond((low + half)[..., None] + half[..., None] * nodes, sign)) @ weights)
        )

    @cached_property
    def _edges(self) -> dict[int, Array]:
        """For each sign, the ends of stretches over which P(sign·U > z) falls by at most a factor e."""

        def on_side(sign: int) -> Array:
            edges = self._quantile(self._beyond(np.zeros(()), sign) * np.exp(-_DEPTHS), sign)
            return np.unique(np.append(0.0, edges[(edges > 0) & (edges < 1e150)]))

        return {sign: on_side(sign) for sign in (1, -1)}

    def _tail(self, sign: int) -> Any:
        """E(sign·U − k)₊, the integral of P(sign·U > z) from k on."""
        edges = self._edges[sign]
        from_edge = np.append(np.cumsum(self._between(edges[:-1], edges[1:], sign)[::-1])[::-1], 0.0)

        def excess(k: Array) -> Array:
            inside = np.minimum(k, edges[-1])
            following = np.searchsorted(edges, inside)
            return np.asarray(from_edge[following] + self._between(inside, edges[following], sign))

        return excess

    @cached_property
    def shape(self) -> Shape:
        upper, lower = self._tail(1), self._tail(-1)
        above, below = (float(tail(np.zeros(1))[0]) for tail in (upper, lower))
        if not abs(above - below) <= _MEAN_TOLERANCE * above:
            raise InputError("This distribution's tails could not be integrated accurately. Give a sample from it.")
        return Shape(upper, lower, lambda z: self._beyond(-z, -1), lambda u: -self._quantile(u, -1))


OwnNoise = Atoms | Continuous


def own_noise(source: Any) -> OwnNoise:
    """From a SciPy distribution, in either of SciPy's interfaces, or from a sample."""
    return _of_distribution(source) if hasattr(source, "cdf") else of_sample(source)


def of_sample(sample: ArrayLike) -> Atoms:
    if isinstance(sample, np.ma.MaskedArray) and sample.squeeze().ndim == 1:
        sample = sample.compressed()
    try:
        kind = np.asarray(sample).dtype.kind
    except ValueError:
        raise InputError("A sample must be a flat list of numbers.") from None
    if kind in "US":
        raise InputError("A sample must be numbers, not text.")
    residuals = np.squeeze(finite(sample, "A residual"))
    if residuals.ndim != 1 or not 2 <= residuals.size <= MAX_RESIDUALS:
        raise InputError(
            f"A sample must be a flat list of 2 to {MAX_RESIDUALS:,} numbers. For a family, give its name."
        )
    values, counts = np.unique(residuals, return_counts=True)
    if values.size == 1:
        raise InputError(f"The sample is constant: every residual is {values[0]:g}, so it has no spread to scale to σ.")
    return Atoms.of(values, counts.astype(np.float64))


def _of_distribution(law: Any) -> OwnNoise:
    try:
        with np.errstate(all="ignore"):
            mean, variance = np.asarray(law.mean()), np.asarray(law.var() if hasattr(law, "var") else law.variance())
    except (TypeError, AttributeError):
        raise InputError("Give a distribution of one variable with its parameters, as in scipy.stats.t(5).") from None
    if mean.ndim:
        raise InputError("Give one distribution, with one value for each of its parameters.")
    if np.isnan(law.cdf(0.0)):
        raise InputError("This distribution's parameters are not valid.")
    # Past the parameters for which it is finite, one of SciPy's formulas for the variance turns negative.
    if not np.isfinite([mean, variance]).all() or variance < 0:
        raise InputError("This distribution has an infinite or undefined variance, so it cannot be scaled to σ.")
    if variance <= 0:
        raise InputError("This distribution is constant, so it has no spread to scale to σ.")
    if hasattr(law, "pmf") and law.pmf(law.median()) > 0:
        return _of_discrete(law)
    found = Continuous(law, float(mean), float(np.sqrt(variance)))
    _ = found.shape
    return found


def _of_discrete(law: Any) -> Atoms:
    if (listed := getattr(getattr(law, "dist", law), "xk", None)) is not None:
        values = np.asarray(listed, dtype=np.float64) + (law.support()[0] - listed[0])
        chances = np.asarray(getattr(law, "dist", law).pk)
    else:
        middle, reach = float(law.median()), 64
        while reach <= MAX_RESIDUALS and law.cdf(middle + reach) - law.cdf(middle - reach) < 1 - _LEAST_DISCRETE_TAIL:
            reach *= 4
        if reach > MAX_RESIDUALS:
            raise InputError(f"This distribution has more than {MAX_RESIDUALS:,} likely values. Give a sample from it.")
        values = middle + np.arange(-reach, reach + 1.0)
        chances = np.asarray(law.pmf(values))
    return Atoms.of(values[chances > 0], chances[chances > 0])
