"""One side of a loss, t → L(y, t) for a fixed label, from a formula or from a Python callable."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from calib_core._util.arrays import EPS, Array, Mask, runs
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property, pause_point
from calib_core.formula.numerics import landmarks
from calib_core.formula.numerics.evaluate import evaluate, perturbed, plain, with_error
from calib_core.formula.proofs.shape import is_convex
from calib_core.formula.proofs.slopes import slopes_at
from calib_core.formula.rewriting import mirrored
from calib_core.formula.tree import Node

# The distances from 0 at which a side is first sampled: two a decade, off the round numbers where kinks sit.
COARSE = 10.0 ** (np.arange(-600, 600) / 2 + 0.0437)
# Plain floats do for a formula where they are this close to its precise values, relative to its size. A formula that
# cancels a little all over may be off by more: the engine allows for that noise, and is many times faster so.
_PLAIN_ERROR, _BEARABLE_NOISE = 32 * EPS, 2e-11
# Values this many times the size at 0 are hardly ever best, and may be off by more.
_FAR_ABOVE, _PLAIN_ERROR_FAR_ABOVE = 1e3, 1e-12
# A callable whose whole change is a step this small shows the rounding of numbers near 1, and nothing else.
_ROUNDING_STEP = 1e-13
# The relative steps over which a callable's scatter is measured, and how much a sixth difference amplifies it.
_SCATTER_STEPS, _SIXTH_DIFFERENCE = np.array([1e-9, 1e-7, 1e-5, 1e-3]), math.sqrt(math.comb(12, 6))


class Samples(NamedTuple):
    """A side's values at the `COARSE` distances in one direction, and how far each may be off."""

    values: Array
    error: Array


def onset_of(samples: Samples, magnitude: float) -> int:
    """The first sample at which a side has surely changed by a good part of `magnitude`, or of all that it does."""
    values, error = samples
    with np.errstate(invalid="ignore", over="ignore"):
        moved = np.nan_to_num(np.abs(values - values[0]), posinf=magnitude)
        moved = np.where((moved > 8 * error) | np.isinf(values), moved, 0.0)
    return int(np.argmax(moved >= min(magnitude / 4, moved.max() / 2)))


class _FloatCheck(NamedTuple):
    """A formula's samples in one direction, and between which distances plain floats do. `noise` is how noisy they are
    there, and up to `finite_until` an infinite value is more likely theirs than the formula's."""

    samples: Samples
    nearest: float
    farthest: float
    noise: float
    finite_until: float

    def covers(self, largest: float) -> bool:
        return self.nearest == 0 and largest <= self.farthest

    def doubts(self, u: Array, values: Array) -> Mask:
        """Which of these plain values, at the distances u in this direction, need precise arithmetic."""
        untried = (u < self.nearest) | (u > self.farthest) | (np.isinf(values) & (u < self.finite_until))
        return np.asarray((u >= 0) & (u < np.inf) & untried)


def _tried_both_ways(tree: Node) -> dict[float, _FloatCheck]:
    """A trial for each direction. Much of precise arithmetic's cost is per call, so one call serves both."""
    u, ways = np.append(0.0, COARSE), (1.0, -1.0)
    exact, error = with_error(tree, np.outer(ways, u))
    return {way: _tried(tree, way, u, exact[row], error[row]) for row, way in enumerate(ways)}


def _tried(tree: Node, direction: float, u: Array, exact: Array, error: Array) -> _FloatCheck:
    with np.errstate(all="ignore"):
        quick, sizes = plain(tree, direction * u), np.abs(exact)
        off, size = np.where(quick == exact, 0.0, np.abs(quick - exact)), sizes[0] if sizes[0] < np.inf else 0.0
        onset = onset_of(Samples(exact, error), size)
        off[onset:] = np.maximum(off, np.nan_to_num(np.abs(perturbed(tree, direction * u) - quick)) / 2)[onset:]
        allowed = np.where(sizes > _FAR_ABOVE * size, _PLAIN_ERROR_FAR_ABOVE, _PLAIN_ERROR) * np.maximum(sizes, size)
        if _PLAIN_ERROR * size < (usual := 4 * off[max(onset - 8, 0) : onset + 1].max()) < _BEARABLE_NOISE * size:
            fall = exact[0] - np.fmin.reduce(np.append(exact, plain(tree, -direction * u)))
            allowed = np.maximum(allowed, usual if usual < _BEARABLE_NOISE * fall else 0.0)
        starts, stops = runs((off <= allowed) & (off < np.inf))
        around_one = np.flatnonzero((starts < u.size // 2) & (stops > u.size // 2))
        run = slice(starts[around_one[0]], stops[around_one[0]] + 1) if around_one.size else slice(0)
        noise = 2 * off[run][(off[run] > 4 * EPS * sizes[run]) & (sizes[run] < 4 * size)].max(initial=0.0)
    nearest, farthest = u[run].min(initial=1.0), u[run].max(initial=0.0)
    return _FloatCheck(Samples(exact[1:], error[1:]), nearest, farthest, noise, u[np.isfinite(exact)].max(initial=0.0))


@dataclass(frozen=True)
class FormulaSide:
    """Plain floats are tried against precise arithmetic once, and then used wherever they were right."""

    tree: Node
    label: float
    _trials: dict[float, _FloatCheck] = field(default_factory=dict, compare=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return FormulaSide, (self.tree, self.label)

    def __call__(self, t: Array) -> Array:
        pause_point()
        t = np.asarray(t)
        with np.errstate(all="ignore"):
            values = np.asarray(plain(self.tree, t) + np.zeros(t.shape))
        if not t.size:
            return values
        farthest = {1.0: t.max(), -1.0: -t.min()}
        ways = [way for way in farthest if farthest[way] > 0] or [1.0]
        if np.isfinite(values).all() and all(self._trial(way).covers(farthest[way]) for way in ways):
            return values
        doubtful = np.isnan(values)
        for way in ways:
            doubtful |= self._trial(way).doubts(way * t, values)
        if doubtful.any():
            values[doubtful] = evaluate(self.tree, t[doubtful])
        return values

    def _trial(self, direction: float) -> _FloatCheck:
        if direction not in self._trials:
            self._trials.update(_tried_both_ways(self.tree))
        return self._trials[direction]

    def learn_from(self, other: "FormulaSide") -> None:
        """Spare this side its trials if it is the other's mirror image, as in a margin loss."""
        if not self._trials and self.tree == mirrored(other.tree):
            self._trials.update({way: other._trial(-way) for way in (1.0, -1.0)})

    def sampled(self, direction: float) -> Samples:
        return self._trial(direction).samples

    def rounding_error(self, t: Array) -> Array:
        return with_error(self.tree, t)[1]

    def local_error(self, t: Array) -> Array:
        """How far the values that this side gives at t are off, whichever arithmetic it has used."""
        exact, error = with_error(self.tree, t)
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(np.abs(self(t) - exact) + error)

    def noise(self, direction: float, onset: int) -> float:
        """What plain floats add, and the error over the decade or so before the sample at which the side gets going."""
        trial = self._trial(direction)
        return trial.noise + float(
            np.nan_to_num(trial.samples.error[max(onset - 3, 0) : onset], nan=np.inf).max(initial=0)
        )

    @cached_property
    def switches(self) -> tuple[Node, ...]:
        return landmarks.switches(self.tree)

    @cached_property
    def proved_convex(self) -> bool:
        return is_convex(self.tree)

    def slopes(self, t: float) -> tuple[float, float]:
        """The exact left and right slopes, or NaN."""
        return slopes_at(self.tree, t)


@dataclass(frozen=True)
class CallableSide:
    """A callable is a black box: it has no landmarks, no exact slopes and no proof of convexity."""

    function: Callable[[Any], Any]
    label: float
    _samples: dict[float, Samples] = field(default_factory=dict, compare=False, repr=False)
    proved_convex = False

    def __call__(self, t: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.raw(t)

    def raw(self, t: Array) -> Array:
        scores = np.array(t, dtype=np.float64).ravel()
        try:
            values = np.asarray(self.function(scores), dtype=np.float64)
        except (TypeError, ValueError):
            values = np.empty(())
        if values.shape != scores.shape:
            values = np.array([self._at(float(score)) for score in np.ravel(t)])
        return values.reshape(np.shape(t))

    def _at(self, score: float) -> float:
        """For callables written for one number at a time, with `max`, `if` or `math`."""
        try:
            return float(self.function(score))
        except OverflowError:
            if np.geterr()["over"] == "call":
                raise FloatingPointError from None
            return math.nan
        except (ValueError, ZeroDivisionError):
            return math.nan
        except TypeError as error:
            raise InputError(f"The loss must return one real number for each score: {error}.") from error

    def sampled(self, direction: float) -> Samples:
        """No difference can show a term that is absorbed whole, as the 1 in 1 − a + |a| at 1e17. So scores more
        than 1e17 times the first at which the loss moves count as unreliable."""
        if direction not in self._samples:
            values = self(direction * COARSE)
            with np.errstate(all="ignore"):
                moved = np.abs(values - values[0]) > 1e-3 * np.abs(values[0])
            too_far = np.greater(COARSE / 1e17, max(COARSE[np.argmax(moved)], 1e-3))
            error = np.where(too_far, np.inf, self.rounding_error(direction * COARSE))
            # Values such as −log(1 + tanh(a)) lose all their digits between two samples, and then turn infinite.
            if (last := int(np.argmin(np.isfinite(values))) - 1) > 0 and values[last - 1] < values[last] < 1e100:
                places = direction * np.geomspace(COARSE[last - 1], COARSE[last + 1], 48)
                with np.errstate(invalid="ignore", over="ignore"):
                    lost = np.abs(np.diff(self(np.outer(places, 1 + 1e-6 * np.arange(5))), 4)) / 4
                error[last] = max(error[last], lost[np.isfinite(lost)].max(initial=0.0))
            self._samples[direction] = Samples(values, error)
        return self._samples[direction]

    def rounding_error(self, t: Array) -> Array:
        """A second difference over so short a step shows only rounding. It is taken beside t, where no jump is."""
        with np.errstate(all="ignore"):
            return np.abs(self(t * (1 + 1e-9)) - 2 * self(t * (1 + 2e-9)) + self(t * (1 + 3e-9)))

    def local_error(self, t: Array) -> Array:
        """The scatter of the values just beyond t. It is slower than `rounding_error`, and misses less."""
        offsets = np.outer(_SCATTER_STEPS, np.sqrt(np.arange(2.0, 6.0)))[..., None] * np.arange(1, 8)
        with np.errstate(invalid="ignore", over="ignore"):
            scatter = np.abs(np.diff(self(t[:, None, None, None] * (1 + offsets)), 6))[..., 0] / _SIXTH_DIFFERENCE
        return np.asarray(np.nan_to_num(scatter, posinf=0.0).max(axis=(1, 2)))

    def noise(self, direction: float, onset: int) -> float:
        """The scatter of the values before the sample at which the side gets going.

        Sixth differences leave nothing of a smooth function. Rounding may hold the values still over a short
        step, so several lengths are tried; and a kink or a jump spoils only a few of the places.
        """
        places, steps = np.linspace(0.11, 0.97, 16)[:, None], _SCATTER_STEPS[:, None, None]
        # With an even spacing, the rounding errors of neighbours could follow a line.
        spacing = steps * np.sqrt(np.arange(2.0, 18.0) / 9)[:, None]
        values = self(direction * COARSE[max(onset - 1, 0)] * (places + spacing * np.arange(7)))
        with np.errstate(invalid="ignore"):
            scatter = np.nan_to_num(np.abs(np.diff(values, 6))[..., 0], posinf=0.0) / _SIXTH_DIFFERENCE
            change = np.abs(self.sampled(direction).values[onset] - values[0, 0, 0])
        if change < _ROUNDING_STEP and (np.diff(values[0]) == 0).all():
            return float(change)
        return 3 * float(np.quantile(scatter, 0.7, axis=1).max())

    def slopes(self, t: float) -> tuple[float, float]:
        return math.nan, math.nan


Side = FormulaSide | CallableSide
