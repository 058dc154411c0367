import math
from itertools import pairwise

import mpmath
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from calib_core.formula.parse import parse_formula
from calib_core.formula.proofs.shape import is_convex
from calib_core.formula.tree import Number, Variable, call, substitute
from tests.formula.exact_trees import TREES, OutOfReachError, T, exact_value


def side(text, y):
    leaves = {Variable("a"): call("mul", Number(y), T), Variable("y"): Number(y)}
    return substitute(parse_formula(text), lambda leaf: leaves.get(leaf, leaf))


CONVEX = [
    "3",
    "max(0, 1 - a)",
    "max(1 - 2*a, 1 - a, 0)",
    "max(0, 1 - a)^2",
    "abs(1 - a)^5",
    "1 - a + abs(a)^1.5",
    "1 - 2*a + a*a",
    "(1 - a)*(2 - a)",
    "a*a*a*a",
    "2^(-a)",
    "1/exp(a)",
    "log(1 + exp(-a))/log(2)",
    "log2(2*exp(-a) + 1 + exp(3*a))",
    "softplus(-a)*softplus(-a)",
    "-log(sigmoid(a))",
    "-log(1/(1 + exp(-a)))",
    "-log(1 - 1/(1 + exp(a)))",
    "-log(exp(a)/(1 + exp(a)))",
    "max(0, -a) + log1p(exp(-abs(a)))",
    "log(cosh(1 - a))",
    "-log(erfc(-a)/2)",
    "-logcdf(a)",
    "sqrt(1 + a^2) - a",
    "sqrt(1 + max(0, 1 - a)^2)",
    "(1 - a > 0)*(1 - a)",
    "(a < 0)*(1 - a) + (a >= 0)*exp(-a)",
    "(1 - 3*a)*sign(1 - 3*a)",
    "-min(0, a - 1)",
    "where(a >= -1, max(0, 1 - a)^2, -4*a)",
    "where(a >= 1, 1/a, 2 - a)",
    "where(a > 0, 1/(1 + a), exp(-a))",
    "where(a > 0, log(1 + exp(-a)), log(2) - a/2)",
    "where(a > 1, exp(-a), (2 - a)/exp(1))",
    "where(a >= 1, 0, where(a > 1 - 0.8, (1 - a)^2/(2*0.8), 1 - a - 0.8/2))",
    "where(a >= 1 - 1.5, max(0, 1 - a)^2/(2*1.5), 1 - a - 1.5/2)",
    "where(abs(1 - a) <= 0.3, 0.5*(1 - a)^2, 0.3*(abs(1 - a) - 0.15))",
    "where(a^2 < 1, a^2, 2*abs(a) - 1)",
    "where(y > 0, exp(-t), exp(2*t)/2)",
]
NOT_CONVEX = [
    "min(1, max(0, 1 - a))",
    "1 - tanh(a)",
    "1/(1 + exp(a))^2",
    "(2*atan(a) - 1)^2",
    "log(1 + exp(-a))/(1 + exp(a))^2",
    "where(a <= 0, 1, 0)",
    "a^3",
    "erfc(a)",
    "-log(erfc(-a^2))",
    "abs(a)^0.999",
    "abs(a^2 - 1)",
    "(a^2 - 1)^2",
    "log(1 + a^2)",
    "(1 + a^2)^0.49",
    "1/a^2",
    "a^1.5",
    "sqrt(a^2 - 1)",
    "0*log(a)",
    "a^2/a",
    "a^2 + (a == 1)",
    "a^2 + floor(a)",
    "where(a > 0, 1 - a, 1 + 1e-13 - a)",
    "where(a > 0, -1.0000000000001*a, -a)",
    "max(0, 1 - a) - 1e-30*a^2",
    "(1e20*a^2 - a^2) - 1e20*a^2",
    "a^2 + exp(-1000)*a^3",
    "min(1e300, exp(-a))",
]


@pytest.mark.parametrize("y", [-1.0, 1.0])
@pytest.mark.parametrize("text", CONVEX + NOT_CONVEX)
def test_named_formulas(text, y):
    assert is_convex(side(text, y)) == (text in CONVEX)


def test_infinite_numbers():
    infinity = Number(math.inf)
    assert is_convex(call("min", infinity, call("abs", T)))
    assert not is_convex(infinity)
    assert not is_convex(call("where", call("gt", T, Number(0)), Number(0), infinity))


def test_deep_and_shared_trees_are_handled():
    deep = shared = hinges = T
    for _ in range(999):
        deep = call("abs", deep)
    for k in range(150):
        shared = call("add", shared, shared)
        hinges = call("add", hinges, call("max", Number(k), T))
    assert is_convex(deep)
    assert is_convex(shared)
    assert is_convex(hinges)
    assert not is_convex(call("sub", hinges, call("exp", T)))


GRID = sorted({k / 4 + shift for k in range(-12, 13) for shift in (0, 2**-12)} | {-30, -7, 7, 30})


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(TREES, min_size=2, max_size=2))
def test_whatever_is_called_convex_has_rising_chords(trees):
    for tree in filter(is_convex, trees + [call("neg", tree) for tree in trees]):
        with mpmath.workdps(80):
            try:
                points = [(t, exact_value(tree, mpmath.mpf(t))) for t in GRID]
            except OutOfReachError:
                continue
            chords = [((v - u) / (t - s), abs(u) + abs(v)) for (s, u), (t, v) in pairwise(points)]
            for (before, size), (after, next_size) in pairwise(chords):
                assert before <= after + 1e-11 * (size + next_size) + 1e-60
