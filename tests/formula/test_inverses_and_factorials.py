"""Inverse functions and factorials in their usual spellings, and the right answers that need them."""

import math
from statistics import NormalDist

import pytest

import calib_core as cc
from calib_core.app.views.exercises import Exercises
from calib_core.formula.parse import parse_formula
from tests.formula.plain_evaluator import value_of

A = 0.3
NORMAL = NormalDist()
SPELLINGS = {
    math.asin(A): r"asin(a); arcsin a; \sin^{-1}(a); sin⁻¹ a; np.arcsin(a)",
    math.acos(A): r"\arccos(a); \cos^{-1} a; math.acos(a)",
    math.atanh(A): r"artanh(a); arctanh(a); \tanh^{-1}(a); \operatorname{artanh} a; a.atanh(); tanh^(-1)(a)",
    math.acosh(1 + A): r"arcosh(1 + a); arccosh(1 + a); \cosh^{-1}(1 + a)",
    math.log(A / (1 - A)): r"logit(a); Logit(a); \operatorname{logit}\left(a\right); \logit(a); \sigma^{-1}(a); "
    r"σ⁻¹(a); sigmoid^-1(a); scipy.special.logit(a); a.logit(); \mathrm{logit}[a]",
    NORMAL.inv_cdf(A): r"\Phi^{-1}(a); norm.ppf(a); stats.norm.ppf(a); ndtri(a); probit(a); -norm.isf(a); "
    r"sqrt(2)*erf^{-1}(2a - 1); -sqrt(2)*erfcinv(2a)",
    math.log(NORMAL.cdf(A)): "logcdf(a); norm.logcdf(a); log_ndtr(a); norm.logsf(-a)",
    A: r"logit^{-1}(logit(a)); σ(σ^{-1}(a)); \Phi(\Phi^{-1}(a)); y*logit(sigmoid(logit)); y*logits; a*(a != 1)",
    math.gamma(1 + A): r"a!; (a)!; |a|!; |a!|; factorial(a); math.factorial(a); \Gamma(a + 1); math.gamma(a + 1)",
    2 * math.gamma(1 + A): "2a!; 2!a!; a!2!^1; a! * 2",
    math.gamma(1 + A) ** 2: "a!^2; a!a!",
    -6 * A: r"-3!a; -\binom{4}{2}a; -math.comb(4, 2)*a",
    1.0: "a!=1; !(a > 1); (a > 1)|!(a > 2); (a < 1) && !(a > 1); 1 if !(a > 1) else 2",
}


@pytest.mark.parametrize(
    ("text", "value"), [(text, value) for value, texts in SPELLINGS.items() for text in texts.split("; ")]
)
def test_spellings(text, value):
    assert value_of(parse_formula(text), 1, A) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (r"\sigma^{-1}(1 - a)^2 + \sigma", ["sigma"]),
        ("Gamma(1 - a)^2 + Gamma", ["Gamma"]),
        ("gamma(1 - a)^2", ["gamma"]),
        ("probit*exp(-y*logit_i)", ["probit"]),
    ],
)
def test_the_same_words_are_still_parameters(text, names):
    assert list(cc.Loss.parse(text).params) == names


@pytest.mark.parametrize(
    ("text", "cause"),
    [("(2a)!!", "Double factorials"), ("1/2a!", "what is divided"), ("y*logit + logit(1 - y)", "ambiguous")],
)
def test_refusals(text, cause):
    with pytest.raises(cc.InputError, match=cause):
        parse_formula(text)


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("exponential-psi", "1-cos(asin(eps))"),
        ("exponential-psi", r"1 - \operatorname{sech}(\tanh^{-1}\varepsilon)"),
        ("exponential-psi", "1 - sin(arccos ε)"),
        ("logistic-gap", "eta*logit(eta)+ln(2-2eta)"),
        ("logistic-gap", r"H(\eta) = \eta\,\sigma^{-1}(\eta) + \ln(2(1-\eta))"),
        ("logistic-series", "(2k-2)!/(2k)!"),
        ("logistic-series", r"c_k = \frac{(2k-2)!}{(2k)!}"),
        ("logistic-series", "1/((2k-1)2k)"),
        ("logistic-series", "1/((2n-1) 2n)"),
        ("logistic-series", r"\frac{1}{2\binom{2k}{2}}"),
        ("logistic-series", "Γ(2k-1)/Γ(2k+1)"),
    ],
)
def test_right_answers_to_exercises(exercise, answer):
    assert Exercises().by_id[exercise].mark(answer).outcome == "right"


@pytest.mark.parametrize(("divisor", "right"), [(2, True), (3, False)])
def test_the_logistic_bound_written_with_atanh(divisor, right):
    feedback = cc.check_formula(cc.calibrate("logistic"), "psi", f"eps*atanh(eps)+ln(1-eps^2)/{divisor}")
    assert (feedback.outcome == "right") == right
