"""A direct reading of the tree, so that the parser's tests do not rest on the package's evaluator."""

import operator

import numpy as np
import pytest
from scipy import special

from calib_core.formula.tree import COMPARISONS, Number, Parameter, Variable

OPERATIONS = {
    **{op: getattr(operator, op) for op in ("neg", "abs", "add", "sub", "mul", "pow", *COMPARISONS)},
    **{op: getattr(np, op) for op in ("floor", "ceil", "sqrt", "sin", "cos", "sinh", "cosh", "tanh")},
    **{op: getattr(np, op) for op in ("exp", "expm1", "log", "log1p", "log2", "log10")},
    **{"div": np.divide, "max": np.maximum, "min": np.minimum, "atan": np.arctan, "asinh": np.arcsinh},
    **{"and": np.logical_and, "or": np.logical_or, "not": np.logical_not, "where": np.where},
    **{op: getattr(np, op) for op in ("asin", "acos", "acosh", "atanh")},
    **{op: getattr(special, op) for op in ("erf", "erfc", "erfcx", "erfinv", "ndtri", "log_ndtr", "logit")},
    "factorial": lambda x: special.gamma(x + 1),
    "sign": lambda x: 1 if x > 0 else -1,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softplus": lambda x: np.logaddexp(0, x),
}
POINTS = [(y, t) for y in (-1, 1) for t in (-2.5, -1.0, -0.3, 0.0, 0.4, 1.0, 3.0)]


def value_of(node, y, t, params=None):
    match node:
        case Number(value):
            return np.float64(value)
        case Variable(name):
            return np.float64({"y": y, "t": t, "a": y * t}[name])
        case Parameter(name):
            return np.float64(params[name])
    with np.errstate(all="ignore"):
        return np.float64(OPERATIONS[node.op](*(value_of(arg, y, t, params) for arg in node.args)))


def assert_same_function(tree, expected, params=None):
    values = [[value_of(node, y, t, params) for y, t in POINTS] for node in (tree, expected)]
    assert values[0] == pytest.approx(values[1], nan_ok=True)
