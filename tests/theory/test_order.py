"""The order of ψ at 0, and Zhang's constants, which rest on it."""

import mpmath as mp
import numpy as np
import pytest

import calib_core as cc


@pytest.mark.parametrize(
    ("formula", "order", "constant"),
    [
        ("(1 - a)^2", 2, 1),
        ("exp(-a)", 2, 0.5),
        ("log(1 + exp(-a))", 2, 0.5),
        # ψ ≈ φ′(0)²·ε²/(2φ″(0)), and this curvature is e^−20 of the slope.
        ("softplus(20*(1 - a))/20", 2, np.exp(20) / 40),
        ("1 - a + abs(a)^1.5", 3, 4 / 27),
        ("1 - a + a^4", 4 / 3, 0.75 * 0.25 ** (1 / 3)),
    ],
)
def test_the_law_comes_from_the_formula(formula, order, constant):
    law = cc.calibrate(formula).power_law
    assert (law.order, law.constant, law.basis) == (pytest.approx(order), pytest.approx(constant), "formula")


@pytest.mark.parametrize(("function", "order"), [(lambda a: np.exp(-a), 2), (lambda a: np.maximum(0, 1 - a), 1)])
def test_a_settled_slope_is_reported_as_measured(function, order):
    law = cc.calibrate(cc.Loss.from_margin(function)).power_law
    assert (law.order, law.basis) == (order, "measured")


def test_a_slope_that_still_drifts_gives_no_order_and_no_constants():
    loss = cc.Loss.from_margin(lambda a: np.logaddexp(0, 20 * (1 - a)) / 20)
    assert (cc.calibrate(loss).verdict.calibrated, cc.calibrate(loss).order) == (True, None)
    assert cc.zhang_condition(loss) is None


@pytest.mark.parametrize(
    ("formula", "phi"),
    [
        ("softplus(20*(1 - a))/20", lambda a: mp.log1p(mp.exp(20 * (1 - a))) / 20),
        ("(sqrt((1 - a)^2 + 1e-6) + 1 - a)/2", lambda a: (mp.sqrt((1 - a) ** 2 + mp.mpf("1e-6")) + 1 - a) / 2),
        ("exp(-a) + 0.01*abs(a)^1.5", lambda a: mp.exp(-a) + abs(a) ** 1.5 / 100),
        ("log(cosh(0.01*(1 - a)))", lambda a: mp.log(mp.cosh((1 - a) / 100))),
    ],
)
def test_zhangs_constants_hold_far_below_double_precision(formula, phi):
    s, c = cc.zhang_condition(formula)
    with mp.workdps(120):
        for eps in (mp.mpf(10) ** -power for power in (0.1, 1, 2, 4, 8, 12, 16, 20)):

            def risk(log_t, eta=(1 + eps) / 2):
                return eta * phi(mp.exp(log_t)) + (1 - eta) * phi(-mp.exp(log_t))

            low, high = mp.mpf(-110), mp.mpf(3)
            for _ in range(70):
                third = (high - low) / 3
                low, high = (low, high - third) if risk(low + third) < risk(high - third) else (low + third, high)
            assert (eps / 2) ** s <= c**s * (phi(mp.mpf(0)) - risk(low)) * (1 + 1e-6)
