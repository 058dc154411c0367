"""The slope of a formula in t at many scores at once, by the chain rule in plain floats."""

from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from calib_core._util.arrays import EPS, Array, Mask
from calib_core.formula.numerics.evaluate import plain
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import Call, Node, Number, is_condition

# A smaller slope may have lost its digits to underflow.
LEAST_SLOPE = 1e-280
# A slope is doubted if rounding could move it by this share.
_MOST_ERROR = 1e-9
_STEP = 1e-5
# Each value is worked out three times: as it is, and moved both ways by a few last digits, in no regular pattern.
_PERTURBATIONS = [1 + EPS * np.array([[0], [2 + k * 3 % 7], [-2 - k * 2 % 5]]) * (-1) ** (k // 2) for k in range(35)]


class _Sloped(NamedTuple):
    """`size` is what the slope would be if none of its terms cancelled."""

    value: Any
    slope: Any = 0.0
    size: Any = 0.0


def derivative(tree: Node, t: Array) -> tuple[Array, Mask]:
    """The slope at each t of a flat array, and where rounding may have spoilt it. At a kink it is that of one side.

    >>> from calib_core.formula.parse import parse_side
    >>> [part.tolist() for part in derivative(parse_side("(tanh(t) - 1)^2"), np.array([0.0, 30.0]))]
    [[-2.0, 0.0], [False, True]]
    """
    with np.errstate(all="ignore"):
        _, slopes, sizes = (
            part + np.zeros((3, t.size)) for part in _sloped(tree, _Sloped(t, 1.0, 1.0), cycle(_PERTURBATIONS))
        )
        # Slopes that cancel to 0 however they are perturbed, as those of t + |t| do, cancel exactly.
        error = np.ptp(slopes, axis=0) + np.where(slopes[0] == 0, 0.0, EPS * sizes[0])
        # What overflows or underflows however it is perturbed is out of the range of floats.
        is_in_range = (np.isfinite(slopes) & (sizes > LEAST_SLOPE)).any(axis=0)
        return slopes[0], is_in_range & ~(error <= _MOST_ERROR * np.abs(slopes[0]))


def _sloped(node: Node, variable: _Sloped, perturbations: Iterator[Array]) -> _Sloped:
    if not isinstance(node, Call):
        return _Sloped(np.float64(node.value)) if isinstance(node, Number) else variable
    args, operation = [_sloped(arg, variable, perturbations) for arg in node.args], OPERATIONS[node.op]
    value = operation.values(*(arg.value for arg in args))
    u, v = args[0], args[-1]
    if is_condition(node) or node.op == "floor":
        return _Sloped(value)
    if node.op in ("where", "max", "min"):
        test, first = (u.value != 0, args[1]) if node.op == "where" else (value == u.value, u)
        return _Sloped(value, np.where(test, first.slope, v.slope), np.where(test, first.size, v.size))
    if node.op not in ("neg", "abs", "sign", "ceil") and any(np.ndim(arg.value) for arg in args):
        value = value * next(perturbations)
    if node.op in _RATES:
        return _chained(value, args, _RATES[node.op](u.value, v.value, value))
    if operation.slope:
        return _chained(value, args, (plain(operation.slope.node, u.value),))
    if operation.definition:
        return _sloped(operation.definition.node, u, perturbations)._replace(value=value)
    step = _STEP * np.maximum(np.abs(u.value), _STEP)
    return _chained(value, args, ((operation.values(u.value + step) - operation.values(u.value - step)) / (2 * step),))


def _chained(value: Any, args: list[_Sloped], rates: tuple[Any, ...]) -> _Sloped:
    """An argument that stands still adds nothing, even where its rate is infinite or undefined."""
    slope = size = 0.0
    for arg, rate in zip(args, rates, strict=True):
        if np.ndim(arg.size) or arg.size:
            rate = np.where(arg.size == 0, 0.0, rate)
            slope, size = slope + rate * arg.slope, size + np.abs(rate) * arg.size
    return _Sloped(value, slope, size)


# The partial derivatives of an operation, from its first and last argument and its value.
_RATES: dict[str, Callable[[Any, Any, Any], tuple[Any, ...]]] = {
    "add": lambda u, v, value: (1.0, 1.0),
    "sub": lambda u, v, value: (1.0, -1.0),
    "neg": lambda u, v, value: (-1.0,),
    "abs": lambda u, v, value: (np.where(u < 0, -1.0, 1.0),),
    "mul": lambda u, v, value: (v, u),
    "div": lambda u, v, value: (1 / v, -value / v),
    "pow": lambda u, v, value: (v * u ** (v - 1), value * np.log(u)),
}
