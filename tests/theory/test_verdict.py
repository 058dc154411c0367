import numpy as np
import pytest

import calib_core as cc


def black_box(formula):
    return cc.Loss.from_function(cc.Loss.parse(formula))


@pytest.mark.parametrize("make", [cc.Loss.parse, black_box])
@pytest.mark.parametrize("k", [2, 1.01, 1.0001])
@pytest.mark.parametrize("shape", ["max(1 - {k}*a, 1 - a, 0)", "min(3, max(exp(-{k}*a), exp(-a)))"])
def test_kink_at_zero_fails_on_a_band(make, k, shape):
    cal = cc.calibrate(make(shape.format(k=k)))
    band = (k - 1) / (k + 1)
    assert cal.verdict.calibrated is False
    assert 0 < abs(2 * cal.verdict.witness.eta - 1) < band
    assert cal.verdict.witness.score == 0
    assert cal.regret_bound(0) == pytest.approx(band, abs=1e-6)


def test_exact_slopes_find_a_band_below_rounding():
    assert cc.calibrate("min(3, max(exp(-1.0000000001*a), exp(-a)))").verdict.calibrated is False
    assert cc.calibrate("Savage", 0.5 + 1e-10).verdict.calibrated is False


@pytest.mark.parametrize("make", [cc.Loss.parse, black_box])
@pytest.mark.parametrize("formula", ["1 - a + abs(a)^1.5", "min(5, 1 - a + abs(a)^1.5)", "1 - tanh(a)^3"])
def test_tiny_gap_is_still_calibrated(make, formula):
    assert cc.calibrate(make(formula)).verdict.calibrated is True


def test_look_alike_indicators():
    assert cc.calibrate("where(a <= 0, 1, 0)").psi(0.3) == pytest.approx(0.3)
    for formula in ("where(a < 0, 1, 0)", "where(sign(t) != y, 1, 0)"):
        cal = cc.calibrate(formula)
        assert cal.psi(0.9) == 0
        assert cal.verdict.calibrated is False
        assert cal.verdict.at_jump
        assert "jump" in cal.verdict.reason
    assert not cc.calibrate("perceptron").verdict.at_jump


def test_failing_range_at_the_wrong_threshold():
    verdict = cc.calibrate("logistic", 0.3).verdict
    assert verdict.basis == "proved"
    np.testing.assert_allclose(verdict.failing, [(0.3, 0.5)], atol=1e-6)


def test_witness_at_infinity_is_given_as_a_finite_score():
    cal = cc.calibrate("1 + tanh(a)")
    eta, score = cal.verdict.witness
    assert np.isfinite(score)
    assert cal.conditional_risk(eta, score) == pytest.approx(cal.optimal_risk(eta), abs=1e-11)


@pytest.mark.parametrize(
    ("name", "calibrated"), [("hinge", True), ("logistic", True), ("ramp", False), ("sigmoid", False)]
)
def test_uneven_margins_keep_only_convex_losses_calibrated(name, calibrated):
    loss = cc.Loss.parse(name).uneven_margin(0.3, rho=2)
    assert cc.calibrate(loss, 0.3).verdict.calibrated is calibrated


@pytest.mark.parametrize(
    ("loss", "threshold"),
    [
        ("where(y > 0, 2, 1)*max(0, 1 - y*t)", 1 / 3),
        ("where(y > 0, 1, 3.3)*(1 - tanh(y*t))", 3.3 / 4.3),
        ("where(y > 0, pi, 1)*exp(-y*t)", 1 / (1 + np.pi)),
        ("where(y > 0, 2, 1)*where(y*t <= 0, 1, 0)", 1 / 3),
        ("logistic", 0.5),
        ("perceptron", None),
        ("max(1 - 2*a, 1 - a, 0)", None),
    ],
)
def test_calibrated_threshold(loss, threshold):
    found = cc.calibrated_threshold(cc.Loss.parse(loss))
    assert found == (threshold and pytest.approx(threshold, abs=1e-12))


@pytest.mark.parametrize(
    ("loss", "order"),
    [
        ("hinge", 1),
        ("DWD", 1),
        ("logistic", 2),
        ("focal", 2),
        ("1 - a + abs(a)^1.5", 3),
        ("perceptron", None),
    ],
)
def test_order_of_psi(loss, order):
    assert cc.calibrate(loss).order == order


@pytest.mark.parametrize(
    ("formula", "threshold", "calibrated"),
    [
        ("max(0.3 - a, 0.1 + 0.2 - 2*a, 0)", 0.5, False),
        ("max(0, 1 - a) + abs(a - 0.1*3 + 0.3)", 0.5, False),
        ("exp(-0.1*a) + exp(-0.2*a) + exp(0.3*a)", 0.5, False),
        ("(a - 0.1)^2 + (a - 0.2)^2 + (a + 0.3)^2", 0.5, False),
        ("max(0, 0.1 + 0.2 - 0.3 - a)", 0.5, False),
        ("(y - t + 0.999998)^2", 1e-6, True),
        ("log(1 + exp(-1000*(a + 1)))", 0.5, None),
    ],
)
def test_rounding_of_constants_does_not_decide_a_verdict(formula, threshold, calibrated):
    assert cc.calibrate(formula, threshold).verdict.calibrated is calibrated


def test_a_kink_within_rounding_is_not_proved_away():
    assert cc.calibrate("max(0, 1 - a) + 1e-14*abs(a)").verdict.basis == "numerical"


def test_the_score_in_the_reason_is_on_the_witness_side_of_a_jump():
    cal = cc.calibrate("where(a < -0.123456, 0.5, 1)")
    eta, quoted = cal.verdict.witness.eta, float(cal.verdict.reason.split("score ")[1].split()[0])
    assert cal.conditional_risk(eta, quoted) == pytest.approx(cal.optimal_risk(eta))
