"""Precise values and their error bounds, against mpmath."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, seed, settings

from calib_core.formula.numerics.evaluate import evaluate, plain, with_error
from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.parse import parse_formula
from calib_core.formula.tree import call, with_label
from tests.formula.exact_trees import TREES, OutOfReachError, T, exact_value

UNARY = [name for name, operation in OPERATIONS.items() if operation.arity == 1]
SCORES = np.outer([-1, 1], [1e-200, 1e-17, 3e-9, 0.013, 0.3, 0.75, 1 - 1e-12, 1.3, 2.5, 7.7, 25.1]).ravel()


def true_value(tree, t, digits):
    """NaN where the formula is undefined, infinite or out of the oracle's reach."""
    try:
        with mpmath.workdps(digits):
            true = float(exact_value(tree, mpmath.mpf(t)))
    except (OutOfReachError, ArithmeticError, ValueError):
        return np.nan
    return true if np.isfinite(true) else np.nan


@pytest.mark.parametrize("op", UNARY)
def test_every_function_is_accurate_and_agrees_with_its_plain_form(op):
    tree = call(op, T)
    true = np.array([true_value(tree, t, 250) for t in SCORES])
    scores, true = SCORES[~np.isnan(true)], true[~np.isnan(true)]
    values, error = with_error(tree, scores)
    assert scores.size >= 4
    assert (np.abs(values - true) <= 4 * error + 3e-16 * np.abs(true)).all()
    assert (error <= 1e-14 * np.abs(true)).all()
    assert plain(tree, scores) == pytest.approx(true, rel=1e-12, abs=0)


@pytest.mark.parametrize("op", [name for name in UNARY if OPERATIONS[name].slope])
def test_a_recorded_slope_is_the_derivative(op):
    t, values = np.array([0.2, 0.7]), OPERATIONS[op].values
    assert plain(OPERATIONS[op].slope.node, t) == pytest.approx((values(t + 1e-6) - values(t - 1e-6)) / 2e-6, rel=1e-7)


@seed(1)
@settings(max_examples=150)
@given(TREES)
def test_the_error_bound_holds(tree):
    tree, scores = specialise(tree, 1.0, {}), np.random.default_rng(0).uniform(-3, 3, 6)
    for t, value, error in zip(scores, *with_error(tree, scores), strict=True):
        if not np.isnan(true := true_value(tree, t, 60)) and np.isfinite(error):
            assert abs(value - true) <= 4 * error + 3e-16 * abs(true) + 1e-50


@pytest.mark.parametrize(
    ("text", "a", "value"),
    [
        ("log(cosh(a))", 1e-20, 5e-41),
        ("exp(a) - a - 1", 1e-8, 5e-17 + 1e-24 / 6),
        ("a - log(1 + a)", 1e-12, 5e-25 - 1e-36 / 3),
        ("1 - cos(a)", 1e-30, 5e-61),
        ("sqrt(1 + a^2) - 1", 1e-30, 5e-61),
        ("(1 - 0.5^a)/a", 1e-30, np.log(2)),
        ("0.5 + 0.5*tanh(a)", -100, np.exp(-200)),
        ("log(0.5 + 0.5*erf(a))", -20, -404.2624905146642),
        ("log(3*exp(a) + 1)", 1e200, 1e200),
        ("1 - a + abs(a)", 1e200, 1),
        ("exp(a + 1)/exp(a)", 1e10, np.e),
        ("floor((0.3 - a)/0.1)", 0, 3),
        ("ceil(1 - a)", -1e-200, 2),
        ("exp(-exp(a))", 1e5, 0),
    ],
)
def test_terms_that_cancel_or_overflow(text, a, value):
    assert evaluate(with_label(parse_formula(text), 1), np.array(float(a))) == pytest.approx(value, rel=2e-15, abs=0)


@pytest.mark.parametrize(
    ("text", "a"), [("log(2 + 2*tanh(a))", -1e3), ("exp(a + 1)/exp(a)", 1e20), ("sin(0.3*a)", 1e40)]
)
def test_lost_digits_are_admitted(text, a):
    assert not with_error(with_label(parse_formula(text), 1), np.array(a))[1] < 1e-6
