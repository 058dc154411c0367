"""What each operation of a tree does to float arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from calib_core.arrays import Array


def _truth(test: Callable[..., Any]) -> Callable[..., Array]:
    """A test as 1 or 0. An undefined operand leaves it undefined, so that log(a) > 0 is caught."""

    def operation(*args: Array) -> Array:
        undefined = np.isnan(args[0]) | np.isnan(args[-1])
        return np.where(undefined, np.nan, test(*args))

    return operation


def _connective(decisive: float) -> Callable[[Array, Array], Array]:
    """`and` is decided by a false operand and `or` by a true one, even if the other is undefined."""

    def operation(left: Array, right: Array) -> Array:
        left, right = np.abs(np.sign(left)), np.abs(np.sign(right))
        return np.where((left == decisive) | (right == decisive), decisive, left * right)

    return operation


def _special(name: str) -> Callable[[Array], Array]:
    def operation(x: Array) -> Array:
        from scipy import special  # Slow to import, and few formulas need it.

        return np.asarray(getattr(special, name)(x))

    return operation


def _softplus(x: Array) -> Array:
    return np.asarray(np.maximum(x, 0.0) + np.log1p(np.exp(-np.abs(x))))


OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "neg": np.negative,
    "abs": np.abs,
    "max": np.maximum,
    "min": np.minimum,
    "sign": lambda x: np.where(x == 0, -1.0, np.sign(x)),
    "floor": np.floor,
    "ceil": np.ceil,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "log2": np.log2,
    "log10": np.log10,
    "sigmoid": lambda x: 1.0 / (1.0 + np.exp(-x)),
    "softplus": _softplus,
    "sin": np.sin,
    "cos": np.cos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "erf": _special("erf"),
    "erfc": _special("erfc"),
    "lt": _truth(np.less),
    "le": _truth(np.less_equal),
    "gt": _truth(np.greater),
    "ge": _truth(np.greater_equal),
    "eq": _truth(np.equal),
    "ne": _truth(np.not_equal),
    "not": _truth(np.logical_not),
    "and": _connective(0.0),
    "or": _connective(1.0),
    "where": lambda test, then, other: np.where(np.isnan(test), np.nan, np.where(test != 0, then, other)),
}
