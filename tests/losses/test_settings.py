"""Flipped labels, bounded scores and a moved cut, against section 9."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

import calib_core as cc
from tests.sample_losses import losses, margin_losses, rounded

ETA, EPS, T = np.linspace(0, 1, 41), np.linspace(0, 1, 21), np.linspace(-4, 4, 33)
flips = rounded(0, 0.45)


@given(losses, flips, flips)
def test_flips_give_the_old_risk_at_the_chance_of_seeing_a_positive(text, up, down):
    loss, seen = cc.Loss.parse(text), down + (1 - up - down) * ETA
    clean, noisy = cc.calibrate(loss), cc.calibrate(loss.with_label_noise(up, down))
    assert noisy.conditional_risk(ETA[:, None], T) == approx(clean.conditional_risk(seen[:, None], T))
    assert noisy.optimal_risk(ETA) == approx(clean.optimal_risk(seen), abs=1e-9)


@given(margin_losses, flips)
def test_equal_flips_keep_calibration_and_weaken_the_gap(text, flip):
    loss = cc.Loss.parse(text)
    clean, noisy = cc.calibrate(loss), cc.calibrate(loss.with_label_noise(flip, flip))
    assert noisy.gap(ETA) == approx(clean.gap(flip + (1 - 2 * flip) * ETA), abs=1e-9)
    assert noisy.verdict.calibrated or not clean.verdict.calibrated


@pytest.mark.parametrize("name", ["hinge", "logistic", "sigmoid", "focal"])
@pytest.mark.parametrize(("up", "down"), [(0.3, 0.1), (0.0, 0.2), (0.45, 0.05)])
def test_unequal_flips_move_the_threshold(name, up, down):
    noisy = cc.Loss.parse(name).with_label_noise(up, down)
    assert cc.calibrated_threshold(noisy) == approx((0.5 - down) / (1 - up - down))
    assert cc.calibrate(noisy).verdict.calibrated is False


def test_a_symmetric_loss_is_only_scaled_and_shifted():
    loss = cc.Loss.parse("sigmoid")
    assert loss.with_label_noise(0.2, 0.2)(1, T) == approx(0.6 * loss(1, T) + 0.4)


@pytest.mark.parametrize("bound", [0.01, 0.5, 1, 2.5])
def test_the_closed_forms_for_bounded_scores(bound):
    def psi(loss):
        return cc.calibrate(loss).psi(EPS)

    assert psi(cc.Loss.parse("hinge").bounded(bound)) == approx(min(bound, 1) * EPS, abs=1e-9)
    assert psi(cc.Loss.parse("1 - a", bound=bound)) == approx(bound * EPS, abs=1e-9)
    expected = np.where(np.tanh(bound) >= EPS, 1 - np.sqrt(1 - EPS**2), 1 - np.cosh(bound) + EPS * np.sinh(bound))
    assert psi(cc.Loss.parse("exponential").bounded(bound)) == approx(expected, abs=1e-7)


@given(losses, rounded(0.1, 3))
def test_the_best_bounded_risk_is_the_least_on_the_interval(text, bound):
    loss = cc.Loss.parse(text)
    on_grid = cc.calibrate(loss).conditional_risk(ETA[:, None], np.linspace(-bound, bound, 6001)).min(axis=1)
    best = cc.calibrate(loss.bounded(bound)).optimal_risk(ETA)
    assert (best <= on_grid + 1e-10).all()
    assert best == approx(on_grid, abs=5e-3)


@pytest.mark.parametrize("as_callable", [False, True])
def test_the_settings_compose_in_the_order_given(as_callable):
    def weighted(y, t):
        return np.where(y > 0, 1.4, 0.6) * np.logaddexp(0, -y * np.clip(t + 0.25, -2, 2))

    loss = cc.Loss.from_margin(lambda a: np.logaddexp(0, -a)) if as_callable else cc.Loss.parse("logistic")
    changed = loss.cost_weighted(0.3).bounded(2).with_label_noise(0.2, 0.1).with_cut(0.25)
    expected = [0.8 * weighted(1, T) + 0.2 * weighted(-1, T), 0.9 * weighted(-1, T) + 0.1 * weighted(1, T)]
    copies = [] if as_callable else [pickle.loads(pickle.dumps(changed)), cc.Loss.parse(changed.text)]
    for each in (changed, *copies):
        np.testing.assert_allclose([each(1, T), each(-1, T)], expected, rtol=1e-12)
    assert changed.cost_weighted(0.25)(1, T) == approx(1.5 * expected[0])


def test_a_loss_that_is_unbounded_below_is_offered_the_bound():
    with pytest.raises(cc.InputError, match="bound the scores"):
        cc.Loss.parse("1 - a")


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("with_label_noise", (0.6, 0.4), "add up to 1"),
        ("with_label_noise", (-0.1, 0.2), "chance of a flip"),
        ("bounded", (0,), "must be positive"),
        ("bounded", (np.nan,), "bound B"),
        ("with_cut", (np.inf,), "cut"),
    ],
)
def test_bad_arguments(method, arguments, cause):
    with pytest.raises(cc.InputError, match=cause):
        getattr(cc.Loss.parse("hinge"), method)(*arguments)
