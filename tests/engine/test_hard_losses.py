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


@pytest.mark.parametrize(
    "formula", ["max(0,1-a) + 0.7*log(1+exp(-a))", "1 - tanh(a + 0.2)", "1 - tanh(a) + 1.5*max(0, 1 - a)"]
)
def test_rounding_beside_zero_does_not_disorder_the_hull(formula):
    cal, eta = cc.calibrate(formula), np.linspace(0.01, 0.99, 99)
    on_a_grid = cal.conditional_risk(eta[:, None], np.linspace(-20, 20, 40001)).min(axis=1)
    np.testing.assert_allclose(cal.optimal_risk(eta), on_a_grid, atol=1e-6)


@pytest.mark.parametrize(
    "loss",
    [
        "(1 - tanh(a))^0.3",
        "(2 - 2*tanh(a))^0.5",
        "(3 - 3/(1 + exp(-a)))^0.25",
        "(1 - erf(a))^0.5",
        "(pi/2 - atan(a))^0.5",
        lambda a: (1 - np.tanh(a)) ** 0.5,
        lambda a: 1 / np.log(np.e + np.maximum(0, a)),
        lambda a: (1 + np.maximum(0, a)) ** -0.02,
    ],
)
def test_a_tail_hidden_by_rounding_still_goes_to_zero(loss):
    cal = cc.calibrate(cc.Loss.from_margin(loss) if callable(loss) else loss)
    assert cal.optimal_risk(1) == pytest.approx(0, abs=1e-6)
    # A black box that has rounded to 0 cannot be told from one that arrives there.
    assert cal.minimizer(1) == np.inf or (callable(loss) and loss(cal.minimizer(1)) == 0)


@pytest.mark.parametrize(
    ("formula", "score"),
    [("1 - a/sqrt(1 + a^2)", np.inf), ("max(0, 1 - a) - max(0, -a)", 1), ("(abs(a - 1) - abs(a + 1))/2 + 1", 1)],
)
def test_rounding_on_a_plateau_does_not_choose_the_minimizer(formula, score):
    np.testing.assert_allclose(cc.calibrate(formula).minimizer([0.55, 0.6, 0.75, 0.9, 1]), score, rtol=1e-8)


def test_cross_entropy_with_label_factors():
    def function(y, t):
        p = 1 / (1 + np.exp(-t))
        return -(y + 1) / 2 * np.log(p) - (1 - y) / 2 * np.log(1 - p)

    typed = "-(y+1)/2*log(1/(1+exp(-t))) - (1-y)/2*log(1-1/(1+exp(-t)))"
    for loss in (typed, cc.Loss.from_function(function)):
        np.testing.assert_allclose(cc.calibrate(loss).gap(ETA), cc.calibrate("logistic").gap(ETA), atol=1e-9)
