"""The theorems, over random losses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import calib_core as cc
from tests.sample_losses import brute_force, losses, margin_formulas, margin_losses, rounded, summed_losses, thresholds

ETA = np.linspace(0, 1, 101)


@given(losses, thresholds)
def test_gap_is_not_negative_and_optimal_risk_is_concave(loss, threshold):
    cal = cc.calibrate(loss, threshold)
    assert (cal.gap(ETA) >= 0).all()
    assert cal.gap(threshold) == 0
    assert np.diff(cal.optimal_risk(ETA), 2).max() <= 1e-10


@given(losses, thresholds)
def test_psi_is_the_convex_hull_of_nu(loss, threshold):
    cal = cc.calibrate(loss, threshold)
    eps = np.linspace(0, cal.max_eps, 301)
    psi, nu = cal.psi(eps), cal.nu(eps)
    assert psi[0] == 0
    assert np.diff(psi, 2).min() >= -1e-9
    assert (psi <= nu).all()
    assert (psi <= cc.biconjugate(eps, nu) + 1e-9).all()
    fine = np.union1d(np.linspace(0, cal.max_eps, 6001), [2 * min(threshold, 1 - threshold)])
    np.testing.assert_allclose(psi, np.interp(eps, fine, cc.biconjugate(fine, cal.nu(fine))), atol=2e-3)


@given(losses, thresholds, rounded(0.01, 0.99))
def test_infima_match_brute_force(loss, threshold, eta):
    cal = cc.calibrate(loss, threshold)
    left, right = (brute_force(lambda t: cal.conditional_risk(eta, t), sign) for sign in (-1, 1))
    wrong = left if eta > threshold else right if eta < threshold else min(left, right)
    for found, oracle in ((cal.optimal_risk(eta), min(left, right)), (cal.wrong_sign_risk(eta), wrong)):
        assert found <= oracle + 1e-10
        assert found >= oracle - 1e-4  # The oracle stops at |t| = 1e5, short of a limit like 1/t.


@given(losses)
def test_minimizer_attains_the_optimal_risk(loss):
    cal = cc.calibrate(loss)
    np.testing.assert_allclose(cal.conditional_risk(ETA, cal.minimizer(ETA)), cal.optimal_risk(ETA), atol=1e-9)


@given(margin_losses)
def test_gap_is_symmetric_for_margin_losses(loss):
    gap = cc.calibrate(loss).gap(ETA)
    np.testing.assert_allclose(gap, gap[::-1], atol=1e-10)


@given(margin_formulas(), st.integers(-25, 25), st.integers(-20, 20), rounded(-5, 5), thresholds)
def test_gap_ignores_the_scale_of_t_and_constants(formula, t_power, loss_power, constant, threshold):
    plain = cc.calibrate(formula.format(a="a"), threshold)
    stretched = formula.format(a=f"(1.7e{t_power}*a)")
    changed = cc.calibrate(f"1e{loss_power}*({stretched} + ({constant}))", threshold)
    np.testing.assert_allclose(changed.gap(ETA) / 10.0**loss_power, plain.gap(ETA), atol=1e-9)
    assert changed.verdict.calibrated == plain.verdict.calibrated


@given(losses, thresholds)
def test_theorem_2_calibrated_exactly_when_psi_is_invertible(loss, threshold):
    cal = cc.calibrate(loss, threshold)
    verdict = cal.verdict
    if verdict.calibrated:
        assert (cal.psi(np.linspace(0.05, cal.max_eps, 50)) > 0).all()
        assert cal.regret_bound(0) == 0
        return
    assert verdict.calibrated is False
    eta, score = verdict.witness
    assert eta != threshold
    assert score * (eta - threshold) <= 0
    assert cal.conditional_risk(eta, score) <= cal.optimal_risk(eta) + 1e-9
    assert cal.psi(cal.eps(eta)) <= 1e-12
    assert cal.regret_bound(0) >= cal.eps(eta)


@given(rounded(-2, 2), rounded(0.1, 2), st.sampled_from([0, 0, 1e-4, 0.5]), st.booleans())
def test_theorem_3_slope_at_zero_decides_a_convex_loss(slope, curvature, kink, as_callable):
    loss = cc.Loss.parse(f"9 + ({slope})*a + {curvature}*a^2 + {kink}*abs(a)")
    if as_callable:
        loss = cc.Loss.from_margin(lambda a: 9 + slope * a + curvature * a**2 + kink * np.abs(a))
    verdict = cc.calibrate(loss).verdict
    assert verdict.calibrated is (slope < 0 and kink == 0)
    assert verdict.basis == ("numerical" if as_callable else "proved")


@given(losses, thresholds, rounded(0.001, 0.5))
def test_regret_bound_inverts_psi(loss, threshold, r):
    cal = cc.calibrate(loss, threshold)
    bound = cal.regret_bound(r)
    if bound < cal.max_eps:
        assert cal.psi(bound) == pytest.approx(r, abs=1e-9)
    else:
        assert cal.psi(bound) <= r + 1e-12


@given(margin_losses, rounded(0.05, 0.95))
def test_cost_weighting_moves_calibration_to_the_threshold(loss, threshold):
    weighted = cc.Loss.parse(loss).cost_weighted(threshold)
    calibrated = cc.calibrate(loss).verdict.calibrated
    assert cc.calibrate(weighted, threshold).verdict.calibrated is calibrated
    if calibrated and threshold != 0.5:
        assert cc.calibrate(loss, threshold).verdict.calibrated is False


@given(st.one_of(summed_losses, losses))
def test_no_score_beats_the_infima(loss):
    cal, t = cc.calibrate(loss), np.linspace(0, 6, 601)
    left, right = (cal.conditional_risk(ETA[:, None], sign * t).min(axis=1) for sign in (-1, 1))
    assert (cal.optimal_risk(ETA) <= np.minimum(left, right) + 1e-10).all()
    assert (cal.wrong_sign_risk(ETA) <= np.where(ETA > 0.5, left, right) + 1e-10).all()
