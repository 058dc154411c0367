"""A loss as training code has it, on batches of some library's arrays, made a function of NumPy arrays."""

import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError

# They suit a score and a probability alike.
_PREDICTIONS = np.array([0.13, 0.82, 0.47, 0.65, 0.29])
_IS_POSITIVE = np.array([True, False, False, True, False])
_REJECTIONS = (TypeError, ValueError, AttributeError, LookupError, AssertionError, RuntimeError, ArithmeticError)


@dataclass(frozen=True)
class _Adapted:
    """`library` names the arrays that `function` works on. Its prediction may have to be a column.

    With a `scale`, it gets each example alone, as a batch of two: squeeze() would leave a batch of one no axis.
    """

    function: Callable[..., Any]
    library: str
    takes_a_column: bool
    scale: float | None = None
    precision: type = np.float64

    def __call__(self, *arguments: Any) -> Array:
        columns = np.array(np.broadcast_arrays(*arguments), dtype=np.float64).reshape(len(arguments), -1)
        if self.scale:
            values = self.scale * np.array([self.on_batch(*each[:, None].repeat(2, 1))[0] for each in columns.T])
        else:
            # JAX compiles again for each size of array, so it is given few sizes.
            size = max(columns.shape[1], 2)
            size = 4 ** int(np.ceil(np.log2(size) / 2)) if self.library == "jax" else size
            values = self.on_batch(*(np.resize(column, size) for column in columns))[: columns.shape[1]]
        if self.library != "numpy":  # The engine knows an overflow by NumPy's faults, which only NumPy reports.
            np.divide(1.0, np.isfinite(values))
        return np.array(values, dtype=np.float64).reshape(np.shape(arguments[-1]))

    def on_batch(self, *columns: Array) -> Array:
        columns = (*columns[:-1], columns[-1][:, None]) if self.takes_a_column else columns
        if self.library == "torch":
            values = self.function(*(sys.modules["torch"].tensor(x.astype(self.precision)) for x in columns)).detach()
        else:
            with sys.modules["jax"].enable_x64() if self.library == "jax" else nullcontext():
                values = self.function(*columns)
        return np.asarray(values).ravel()


def elementwise(function: Callable[..., Any], takes_a_label: bool) -> Callable[..., Any]:
    """`function` takes a label and a prediction, or a margin. One that couples its examples raises `InputError`.

    >>> elementwise(lambda y, t: np.mean((y - t) ** 2), True)(np.ones(2), np.array([0.0, 3.0])).tolist()
    [1.0, 4.0]
    """
    if not callable(function):
        raise InputError("A function is needed here. For a name, a formula or source code, use Loss.parse.")
    batches = [[np.where(_IS_POSITIVE, 1.0, negative), _PREDICTIONS][not takes_a_label :] for negative in (0.0, -1.0)]
    faults = {}
    for library, takes_a_column, batch in product(("numpy", *{"torch"} & sys.modules.keys()), (False, True), batches):
        try:
            with np.errstate(all="ignore"):
                adapted = _Adapted(function, library, takes_a_column)
                together = adapted.on_batch(*batch)
                if library == "numpy" and not takes_a_column and type(function(*batch)).__module__.startswith("jax"):
                    adapted = replace(adapted, library="jax" if hasattr(sys.modules["jax"], "enable_x64") else library)
                if library == "torch" and together.dtype == np.float32:  # Two precisions at once would not cancel.
                    adapted = replace(adapted, precision=np.float32)
                together = adapted.on_batch(*batch).astype(np.float64)
        except _REJECTIONS as fault:
            faults[library, takes_a_column] = fault
        else:
            return _by_example(adapted, together, batch)
    try:
        with suppress(ValueError, ArithmeticError, LookupError, AssertionError), np.errstate(all="ignore"):
            function(*(float(each[0]) for each in batches[0]))
    except (TypeError, AttributeError):
        fault_ = faults["torch" if "torch" in sys.modules else "numpy", False]
        raise InputError(
            f"This function takes neither numbers nor arrays of examples ({type(fault_).__name__}: {fault_}). "
            "Give its source to Loss.parse."
        ) from fault_
    return function  # It is written for one number at a time.


def _by_example(adapted: _Adapted, together: Array, batch: list[Array]) -> Callable[..., Any]:
    def gives(expected: Any) -> bool:
        return np.size(expected) == together.size and np.allclose(together, expected, 1e-4, 0, equal_nan=True)

    with suppress(*_REJECTIONS), np.errstate(all="ignore"):
        alone = replace(adapted, scale=1.0)(*batch)
        if gives(alone):
            return adapted.function if adapted.library == "numpy" and not adapted.takes_a_column else adapted
        for scale, expected in ((1.0, alone.mean()), (0.5, alone.sum() / 2), (2.0, 2 * alone / alone.size)):
            if gives(expected):
                return replace(adapted, scale=scale)
    raise InputError(
        "This function couples the examples of a batch: its value is not the sum or the mean of its values on each "
        "alone. Calibration is about the loss of one example."
    )
