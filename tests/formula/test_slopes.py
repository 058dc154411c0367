import math
from math import inf, nan

import mpmath
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from calib_core.formula.parse import parse_formula
from calib_core.formula.proofs.slopes import slopes_at
from calib_core.formula.tree import Number, call, substitute
from tests.formula.exact_trees import ARITY, TREES, OutOfReachError, T, exact_value


@pytest.mark.parametrize(
    ("text", "t", "expected"),
    [
        ("max(0, 1 - t)", 0, (-1, -1)),
        ("max(0, 1 - t)", 1, (-1, 0)),
        ("max(1 - 2*t, 1 - t, 0)", 0, (-2, -1)),
        ("min(abs(t), max(2*t, -t/2))", 0, (-0.5, 1)),
        ("max(t, t + t^2)", 0, (1, 1)),
        ("abs(exp(t) - 1)", 0, (-1, 1)),
        ("1 - t + abs(t)^1.5", 0, (-1, -1)),
        ("sqrt(t^2)", 0, (-1, 1)),
        ("sqrt(abs(t))", 0, (-inf, inf)),
        ("sqrt(t)", 0, (nan, inf)),
        ("(t > 0)*t", 0, (0, 1)),
        ("t*sign(t)", 0, (-1, 1)),
        ("where(t <= 0, 1, 0)", 0, (0, nan)),
        ("where(t^2 > 0, 1, 0)", 0, (nan, nan)),
        ("floor(t)", 2, (nan, 0)),
        ("where(t > 0, log(1 + exp(-t)), log(2) - t)", 0, (-1, -0.5)),
        ("log(1 + exp(-t)) - log(2)", 0, (-0.5, -0.5)),
        ("log(1 + exp(1e4*(1 - t)))", 0, (-1e4, -1e4)),
        ("2^(-t)", 0, (-math.log(2), -math.log(2))),
        ("(1e20*t - t) - 1e20*t", 0, (-1, -1)),
        ("1/t", 0, (nan, nan)),
        ("log(t)", -1, (nan, nan)),
        ("t", inf, (nan, nan)),
        # Rounding must not turn a small slope into 0 or into a vertical tangent.
        ("exp(-t - 800)", 0, (nan, nan)),
        ("sqrt(1 - tanh(t + 30))", 0, (nan, nan)),
    ],
)
def test_named_slopes(text, t, expected):
    # The parser reads a lone t as the margin.
    tree = substitute(parse_formula(text), lambda leaf: leaf if isinstance(leaf, Number) else T)
    assert slopes_at(tree, t) == pytest.approx(expected, rel=1e-14, abs=0, nan_ok=True)


def check_against_differences(tree, t):
    for direction, slope in zip((-1, 1), slopes_at(tree, t), strict=True):
        if math.isnan(slope):
            continue
        with mpmath.workdps(400):
            step = direction * mpmath.mpf(2) ** -200
            try:
                change = exact_value(tree, t + step) - exact_value(tree, mpmath.mpf(t))
            except OutOfReachError:
                continue
            quotient = float(change / step)
        if math.isinf(slope):
            assert quotient * math.copysign(1, slope) > 100
        else:
            assert quotient == pytest.approx(slope, rel=1e-9, abs=1e-6)


@pytest.mark.parametrize("op", ARITY)
def test_every_operation_has_a_slope_or_admits_to_none(op):
    tree, t = call(op, *[T, call("mul", T, T), Number(2)][: ARITY[op]]), 1.75 if op == "acosh" else 0.75
    assert any(map(math.isnan, slopes_at(tree, t))) == (op in ("erfcx", "erfinv", "ndtri", "factorial"))
    check_against_differences(tree, t)


@pytest.mark.parametrize("op", ARITY)
@pytest.mark.parametrize("value", [inf, -inf, nan, 1e308, -1e308, 5e-324])
def test_extreme_numbers_never_raise(op, value):
    extreme = call("mul", call("mul", Number(value), T), Number(abs(value)))
    assert len(slopes_at(call(op, *[extreme, Number(value), T][: ARITY[op]]), 1.0)) == 2


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(TREES, st.sampled_from([0.0, 1.0, -1.0, 0.5, -2.0]))
def test_slopes_match_one_sided_differences(tree, t):
    check_against_differences(tree, t)
