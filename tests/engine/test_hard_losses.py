"""Losses that a plain grid or a local solver gets wrong."""

import math

import numpy as np
import pytest

import calib_core as cc

EPS = np.linspace(0, 1, 41)
ETA = np.linspace(0, 1, 41)


@pytest.mark.parametrize(
    ("formula", "nu"),
    [
        ("max(0, 0.7318 - a)", lambda e: 0.7318 * e),
        ("max(0, 1 - 1e-40*a)", lambda e: e),
        ("exp(-1e30*a)", lambda e: 1 - np.sqrt(1 - e**2)),
        ("1e200*(1 - a)^2/1e200", lambda e: e**2),
        ("1 + (1 - a + abs(1 - a))/2", lambda e: e),
        ("2 - a + abs(a - 1)", lambda e: 2 * e),
        ("sqrt(1 + a^2) - a + 3", lambda e: 1 - np.sqrt(1 - e**2)),
        ("1 - a/sqrt(1 + a^2)", lambda e: e),
        ("1 - 2*atan(a)/pi", lambda e: e),
        ("2*exp(-a)/(1 + exp(-a))", lambda e: e),
        ("1 - sign(a)*(1 - 1/log(e + abs(a)))", lambda e: e),
        ("-tanh(a)", lambda e: e),
        ("1 - exp(-1e6*(a - 37.3)^2)", lambda e: e),
        ("where(abs(a - 512.25) < 1e-7, 0, 1)", lambda e: e),
        ("where(a > 0, 0, 1) + 0*a", lambda e: e),
    ],
)
def test_nu_in_closed_form(formula, nu):
    cal = cc.calibrate(formula)
    np.testing.assert_allclose(cal.nu(EPS), nu(EPS), atol=1e-9)
    assert cal.verdict.calibrated is True


@pytest.mark.parametrize(
    "formula",
    [
        "log(exp(-a) + 1)",
        "log(1 + 1/exp(a))",
        "-log(1/(1 + exp(-a)))",
        "log(1 + exp(a)) - a",
        "log(2 + 2*exp(-a)) - log(2)",
        "-log(exp(a)/(1 + exp(a)))",
        "log(2*cosh(a/2)) - a/2",
        "-log(1 - 1/(1 + exp(a)))",
    ],
)
def test_logistic_however_it_is_typed(formula):
    np.testing.assert_allclose(cc.calibrate(formula).gap(ETA), cc.calibrate("logistic").gap(ETA), atol=1e-9)
    assert cc.calibrate(formula).verdict.calibrated is True


@pytest.mark.parametrize("formula", ["log(1 + exp(-a))", "log(1 + e^-a)", "log(3 + 3*exp(-a)) - log(3)"])
def test_logistic_does_not_overflow(formula):
    assert cc.Loss.parse(formula)(1, [-1e3, -1e9]) == pytest.approx([1e3, 1e9], rel=1e-13)


@pytest.mark.parametrize("as_callable", [False, True])
def test_three_wells_that_nearly_tie(as_callable):
    wells = [(0.613, 0.0, 0.9), (2.871, 0.2 - 1e-7, 0.5 - 1e-7), (7.39, 0.4, 0.1)]
    pos = "min(1, " + ", ".join(f"{p} + 9*(t - {at})^2" for at, p, _ in wells) + ")"
    neg = "min(1, " + ", ".join(f"{n} + 9*abs(t - {at})" for at, _, n in wells) + ")"
    loss = cc.Loss.from_sides(pos, neg)
    cal = cc.calibrate(cc.Loss.from_function(loss) if as_callable else loss)
    eta = np.concatenate([ETA, 2 / 3 + np.linspace(-1e-5, 1e-5, 41)])
    expected = np.min([eta * p + (1 - eta) * n for _, p, n in wells], axis=0)
    np.testing.assert_allclose(cal.optimal_risk(eta), expected, atol=1e-11)


@pytest.mark.parametrize(
    ("loss", "eta", "score"),
    [
        ("hinge", [0, 0.2, 0.5, 0.8, 1], [-1, -1, 0, 1, 1]),
        ("squared hinge", [0, 0.75, 1], [-1, 0.5, 1]),
        ("max(0, 1000 - a)^4", [1], [1000]),
        ("exponential", [0, 0.5, 1], [-np.inf, 0, np.inf]),
        ("log(1 + exp(1000 - a))", [1], [np.inf]),
        ("sigmoid", [0, 0.3, 0.5, 0.51], [-np.inf, -np.inf, 0, np.inf]),
        ("DWD", [0.5, 0.8, 1], [0, 2, np.inf]),
        ("ramp", [0.1, 0.5, 0.9], [-1, -1, 1]),
        ("perceptron", [0, 0.7, 1], [0, 0, 0]),
        ("(a^2 - 4)^2", [0.2, 0.9], [-2, -2]),
    ],
)
def test_minimizer_is_the_best_score_nearest_zero(loss, eta, score):
    np.testing.assert_allclose(cc.calibrate(loss).minimizer(eta), score, rtol=1e-5, atol=1e-7)


def test_minimizer_at_an_open_end_is_a_point_inside():
    cal = cc.calibrate("zero-one")
    assert 0 < cal.minimizer(0.8) < 1e-6
    assert cal.conditional_risk(0.8, cal.minimizer(0.8)) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1 - a", "unbounded below"),
        ("1 - 1e-30*a", "unbounded below"),
        ("-log(1 + abs(a))", "unbounded below"),
        ("-log(log(3 + a^2))", "unbounded below"),
        ("1 - a^3", "unbounded below"),
        ("exp(-a) - exp(a)", "unbounded below"),
        ("1/a", "unbounded below"),
        ("1/(a - 0.37)", "unbounded below"),
        ("log(abs(a^2 - 2))", "unbounded below"),
        ("log(a)", "undefined"),
        ("sqrt(a)", "undefined"),
        ("sqrt(1e6 - a)", "undefined"),
        ("(1 - a)^1.5", "undefined"),
        ("sqrt((a - 5.1)^2 - 1e-8)", "undefined"),
        ("sin(a)/a", "undefined"),
        ("9^9^9^9 + a", "infinite"),
    ],
)
def test_not_a_loss(formula, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.Loss.parse(formula)


@pytest.mark.parametrize("formula", ["1 + sin(a^2)", "2 + sin(exp(min(abs(a), 30))) - tanh(a)"])
def test_fast_oscillation_is_undecided(formula):
    verdict = cc.calibrate(formula).verdict
    assert (verdict.calibrated, verdict.basis) == (None, "undecided")


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (lambda a: max(0.0, 1 - a), "hinge"),
        (lambda a: math.exp(-a), "exponential"),
        (lambda a: np.log(1 + np.exp(-a)), "logistic"),
        (lambda a: math.log(1 + math.exp(-a)), "logistic"),
        (lambda a: (1 - a + np.abs(1 - a)) / 2 + 1, "hinge"),
        (lambda a: 2 * np.exp(-a) / (1 + np.exp(-a)), "sigmoid"),
        (lambda a: a <= 0, "zero-one"),
    ],
)
def test_callables_as_people_write_them(function, name):
    cal = cc.calibrate(cc.Loss.from_margin(function))
    np.testing.assert_allclose(cal.gap(ETA), cc.calibrate(name).gap(ETA), atol=1e-9)
    assert cal.verdict.calibrated is True


@pytest.mark.parametrize("name", [entry.name for entry in cc.CATALOG])
def test_draft_agrees_with_the_refined_curve(name):
    curve, eta = cc.Loss.parse(name).curve, np.linspace(0.001, 0.999, 333)
    np.testing.assert_allclose(curve.draft.infima(eta, 1 - eta).best, curve.infima(eta, 1 - eta).best, atol=1e-5)
