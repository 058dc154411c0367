"""A loss as training code has it, on batches of some library's arrays, made a function of NumPy arrays."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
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
    """`library` names the arrays that `function` works on. If it `reduces` a batch, it gets one example at a time."""

    function: Callable[..., Any]
    library: str
    reduces: bool = False

    def __call__(self, *arguments: Any) -> Array:
        columns = np.array(np.broadcast_arrays(*arguments), dtype=np.float64).reshape(len(arguments), -1)
        if self.reduces:
            values = np.array([self.on_batch(*example[:, None]).item() for example in columns.T])
        else:
            # JAX compiles again for each size of array, so it is given few sizes.
            size = 4 ** int(np.ceil(np.log2(max(columns.shape[1], 2)) / 2)) if self.library == "jax" else None
            padded = (np.resize(column, size) if size else column for column in columns)
            values = self.on_batch(*padded).ravel()[: columns.shape[1]]
        return values.reshape(np.shape(arguments[-1]))

    def on_batch(self, *columns: Array) -> Array:
        if self.library == "torch":
            torch = sys.modules["torch"]
            return np.asarray(self.function(*map(torch.tensor, columns)).detach(), dtype=np.float64)
        if self.library == "jax":
            with sys.modules["jax"].enable_x64():
                return np.asarray(self.function(*columns), dtype=np.float64)
        return np.asarray(self.function(*columns), dtype=np.float64)


def elementwise(function: Callable[..., Any], takes_a_label: bool) -> Callable[..., Any]:
    """`function` takes a label and a prediction, or a margin. One that couples its examples raises `InputError`.

    >>> elementwise(lambda y, t: np.mean((y - t) ** 2), True)(np.ones(2), np.array([0.0, 3.0])).tolist()
    [1.0, 4.0]
    """
    if not callable(function):
        raise InputError("A function is needed here. For a name, a formula or source code, use Loss.parse.")
    batches = [[np.where(_IS_POSITIVE, 1.0, negative), _PREDICTIONS] for negative in (0.0, -1.0)]
    for library in ("numpy", *({"torch"} & sys.modules.keys())):
        for batch in batches if takes_a_label else [[_PREDICTIONS]]:
            with suppress(*_REJECTIONS), np.errstate(all="ignore"):
                is_jax = library == "numpy" and type(function(*batch)).__module__.startswith("jax")
                adapted = _Adapted(function, "jax" if is_jax and hasattr(sys.modules["jax"], "enable_x64") else library)
                together = adapted.on_batch(*batch).ravel()
                alone = _Adapted(function, adapted.library, reduces=True)(*batch)
                break
        else:
            continue
        return _by_example(adapted, together, alone)
    return function  # It is written for one number at a time.


def _by_example(adapted: _Adapted, together: Array, alone: Array) -> Callable[..., Any]:
    def gives(expected: Any) -> bool:
        return np.size(expected) == together.size and np.allclose(together, expected, 1e-4, 0, equal_nan=True)

    if gives(alone):
        return adapted.function if adapted.library == "numpy" else adapted
    if any(map(gives, (alone.mean(), alone.sum(), alone / alone.size))):
        return _Adapted(adapted.function, adapted.library, reduces=True)
    raise InputError(
        "This function couples the examples of a batch: its value is not the sum or the mean of its values on each "
        "alone. Calibration is about the loss of one example."
    )
