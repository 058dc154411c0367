"""Random formulas in t, and an mpmath evaluator that shares nothing with the code under test."""

import operator

import mpmath
from hypothesis import strategies as st

from calib_core.formula.operations import OPERATIONS
from calib_core.formula.tree import COMPARISONS, Number, Variable, call, walk

T = Variable("t")
ARITY = {name: operation.arity for name, operation in OPERATIONS.items()}


class OutOfReachError(Exception):
    """An intermediate value is too large or too small for the working precision."""


_FUNCTIONS = {
    **{name: getattr(operator, name) for name in ("neg", "abs", "add", "sub", "mul", "pow", *COMPARISONS)},
    "div": operator.truediv,
    "max": max,
    "min": min,
    "log2": lambda x: mpmath.log(x, 2),
    "softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "logit": lambda x: mpmath.log(x) - mpmath.log(1 - x),
    "erfcx": lambda x: mpmath.exp(x**2) * mpmath.erfc(x),
    "ndtri": lambda x: mpmath.sqrt(2) * mpmath.erfinv(2 * x - 1),
    "log_ndtr": lambda x: mpmath.log(mpmath.ncdf(x)),
    "sign": lambda x: 1 if x > 0 else -1,
    "not": operator.not_,
    "and": lambda x, y: bool(x and y),
    "or": lambda x, y: bool(x or y),
}


def exact_value(node, t):
    """Raises ArithmeticError where the formula is undefined."""
    if isinstance(node, Number):
        return mpmath.mpf(node.value)
    if node == T:
        return t
    if node.op == "where":
        return exact_value(node.args[1 if exact_value(node.args[0], t) else 2], t)
    function = _FUNCTIONS.get(node.op) or getattr(mpmath, node.op)
    value = function(*(exact_value(arg, t) for arg in node.args))
    if isinstance(value, mpmath.mpc) or not mpmath.isfinite(value):
        raise ArithmeticError(node)
    if abs(value) > 1e12:
        raise OutOfReachError
    # As in the product, a constant subtree stands for a double.
    return mpmath.mpf(value if T in walk(node) else float(value))


_NUMBERS = st.sampled_from([-2, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3]).map(Number)
_AFFINE = st.builds(lambda k, c: call("add", call("mul", k, T), c), _NUMBERS, _NUMBERS)


def _grow(parts):
    def using(arity, *favourites):
        names = [name for name in ARITY if ARITY[name] == arity]
        return st.sampled_from([*favourites * 4, *names])

    condition = st.builds(call, st.sampled_from(COMPARISONS), _AFFINE, _NUMBERS)
    return st.one_of(
        st.builds(call, using(1, "neg", "abs", "exp", "log", "sqrt"), parts),
        st.builds(call, using(2, "add", "sub", "mul", "max", "min"), parts, parts),
        st.builds(call, st.just("pow"), parts, _NUMBERS),
        st.builds(call, st.just("where"), condition, parts, parts),
    )


TREES = st.recursive(st.one_of(st.just(T), _AFFINE, _NUMBERS), _grow, max_leaves=6)
