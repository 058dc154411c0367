"""One side of a loss, t → L(y, t) for a fixed label, from a formula or from a Python callable."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from calib_core.arrays import Array
from calib_core.errors import InputError
from calib_core.formula import evaluate, landmarks
from calib_core.formula.shape import is_convex
from calib_core.formula.slopes import slopes_at
from calib_core.formula.tree import Node
from calib_core.threads import cached_property


@dataclass(frozen=True)
class FormulaSide:
    tree: Node
    label: float

    def __call__(self, t: Array) -> Array:
        return evaluate.evaluate(self.tree, t)

    def raw(self, t: Array) -> Array:
        return np.asarray(evaluate.plain(self.tree, t))

    def rounding_error(self, t: Array) -> Array:
        return evaluate.with_error(self.tree, t)[1]

    def landmarks(self, grid: Array, known: Array) -> Array:
        """`known`, and the further scores along `grid` at which the formula switches."""
        for switch in self._switches:
            known = np.append(known, landmarks.zeros(switch, grid, known))
        return known

    @cached_property
    def _switches(self) -> tuple[Node, ...]:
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
            if np.geterr()["over"] == "raise":
                raise FloatingPointError from None
            return math.nan
        except (ValueError, ZeroDivisionError):
            return math.nan
        except TypeError as error:
            raise InputError(f"The loss must return one real number for each score: {error}.") from error

    def rounding_error(self, t: Array) -> Array:
        """A second difference over so short a step shows only rounding.

        It cannot show a term that is absorbed whole, as the 1 in 1 − a + |a| at 1e17. So scores
        more than 1e17 times the first at which the loss moves count as unreliable too.
        """
        values = self(t)
        with np.errstate(all="ignore"):
            error = np.abs(self(t * (1 - 1e-9)) - 2 * values + self(t * (1 + 1e-9)))
            moved = np.abs(values - values[0]) > 1e-3 * np.abs(values[0])
        onset = max(abs(t[np.argmax(moved)]), 1e-3)
        return np.where(np.abs(t) / 1e17 > onset, np.inf, error)

    def landmarks(self, grid: Array, known: Array) -> Array:
        return known

    def slopes(self, t: float) -> tuple[float, float]:
        return math.nan, math.nan


Side = FormulaSide | CallableSide
