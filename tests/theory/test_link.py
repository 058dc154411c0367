"""The link against section 8's closed forms, and as properties over all losses."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from pytest import approx
from scipy.special import expit, logit, ndtr, rel_entr

import calib_core as cc
from tests.sample_losses import losses, rounded

ETA = np.array([0.003, 0.1, 0.27, 0.45, 0.6, 0.85, 0.999])
INNER = np.linspace(0.03, 0.97, 24)
LOSE_ETA = {"zero-one", "hinge", "sigmoid", "ramp", "truncated hinge", "perceptron", "pinball", "double hinge"}
PROPER = {"logistic", "logistic, base 2", "Savage", "Brier", "spherical"}


@pytest.mark.parametrize("name", [entry.name for entry in cc.CATALOG])
@pytest.mark.parametrize("as_callable", [False, True])
def test_the_catalogue(name, as_callable):
    loss = cc.Loss.parse(name)
    link = cc.link(cc.Loss.from_function(loss) if as_callable else loss)
    assert (link.recoverable, link.proper) == (name not in LOSE_ETA, name in PROPER)
    assert link.basis == "numerical" if as_callable else link.basis != "undecided"


@pytest.mark.parametrize(
    ("text", "params", "reported"),
    [
        ("logistic", {}, ETA),
        ("exponential", {}, expit(logit(ETA) / 2)),
        ("label smoothing", {"s": 0.3}, 0.7 * ETA + 0.15),
        ("-w*y*log(p) - (1 - y)*log(1 - p)", {"w": 3}, 3 * ETA / (3 * ETA + 1 - ETA)),
        ("α-loss", {"alpha": 3}, expit(3 * logit(ETA))),
        ("generalised cross-entropy", {"q": 0.5}, expit(2 * logit(ETA))),
        ("focal", {"p": 0}, ETA),
        ("hinge", {}, expit(np.sign(ETA - 0.5))),
    ],
)
def test_the_reliability_curve(text, params, reported):
    assert cc.link(cc.Loss.parse(text, params)).reported(ETA) == approx(reported, rel=1e-9)


def test_the_focal_loss_is_under_confident():
    for exponent in (0.5, 2, 5):
        reported = cc.link(cc.Loss.parse("focal", {"p": exponent})).reported(ETA)
        assert (np.abs(reported - 0.5) < np.abs(ETA - 0.5)).all()


def test_the_inverse_link():
    t = np.array([-3, -0.5, 0, 0.25, 2])
    assert cc.link("exponential").probability(t) == approx(expit(2 * t))
    assert cc.link("probit").probability(t) == approx(ndtr(t))
    assert cc.link("squared").probability(t) == approx([np.nan, 0.25, 0.5, 0.625, np.nan], nan_ok=True)
    assert cc.link("logistic").probability([-np.inf, np.inf]).tolist() == [0, 1]
    assert np.isnan(cc.link("hinge").probability([-1, 1])).all()
    assert np.isnan(cc.link("sigmoid").probability(np.inf))
    assert np.isnan(cc.link("label smoothing").probability(logit([0.01, 0.99]))).all()


def test_the_weight_function():
    assert cc.link("logistic").weight(ETA) == approx(1 / (ETA * (1 - ETA)), rel=1e-6)
    assert cc.link("exponential").weight(ETA) == approx((ETA * (1 - ETA)) ** -1.5 / 2, rel=1e-6)
    assert cc.link("squared").weight(ETA) == approx(8, rel=1e-6)
    assert cc.link("(y - p)^2").weight(ETA) == approx(2, rel=1e-6)
    assert not cc.link("hinge").weight(ETA).any()
    assert cc.link("hinge").spikes.tolist() == [0.5]
    assert cc.link(cc.Loss.parse("hinge").cost_weighted(0.3)).spikes == approx([0.3])
    assert cc.link("logistic").spikes.size == 0


@pytest.mark.parametrize(
    ("text", "band"),
    [
        ("log(1 + exp(-a)) + 1e-4*abs(a)", "The score 0 is best for every η between 0.4999 and 0.5001"),
        ("-log(clip(p_t, 0.01, 0.99))", "between 0.99 and 1"),
        ("max(0, 1 - a)", "The score 1 is best for every η between 0.5 and 1"),
    ],
)
def test_one_kink_loses_eta_however_narrow_its_band(text, band):
    link = cc.link(text)
    assert (link.recoverable, link.proper) == (False, False)
    assert band in link.reason


@pytest.mark.parametrize(
    "text",
    [
        "min(2, exp(-a))",
        "min(1, exp(-a)) + 0.5*(1 - exp(-a^2))",
        "where(y > 0, min(1, max(0, 1 - t)) + 0.5*(1 - exp(-9*(t - 1.25)^2)), exp(t))",
    ],
)
def test_a_slope_that_underflows_is_not_taken_for_a_minimum(text):
    link = cc.link(text)
    assert link.score(0.01) == cc.calibrate(text).minimizer(0.01) == -np.inf
    assert link.recoverable is False
    assert "∞ is best for every η" in link.reason


def test_a_loss_may_give_eta_back_in_the_wrong_order():
    link = cc.link("exp(a)")
    assert (link.recoverable, link.increasing, link.cut(0.3)) == (True, False, None)


def test_a_loss_that_is_nearly_proper_is_not_called_so():
    assert cc.link("log(1 + exp(-1.0001*a))").proper is False


def test_a_loss_that_the_engine_cannot_resolve_is_undecided():
    link = cc.link("1 + sin(a^2)")
    assert (link.recoverable, link.proper, link.basis) == (None, None, "undecided")


@given(losses)
def test_the_score_is_best_and_gives_eta_back_or_nothing(loss):
    link, cal = cc.link(loss), cc.calibrate(loss)
    scores = link.score(INNER)
    assert cal.conditional_risk(INNER, scores) == approx(cal.optimal_risk(INNER), abs=1e-9)
    back = link.probability(scores)
    told = ~np.isnan(back) | bool(link.recoverable)
    assert back[told] == approx(INNER[told], abs=1e-6)
    assert link.recoverable or not link.proper


@given(losses)
def test_recoverable_means_that_the_best_risk_is_strictly_concave(loss):
    if cc.link(loss).recoverable:
        bend, steps = np.diff(cc.calibrate(loss).optimal_risk(INNER), 2), np.abs(np.diff(cc.link(loss).score(INNER)))
        # Values can show the bend only where the best score moves by more than the root of their rounding.
        assert steps.min() > 0 and (bend[steps[1:] + steps[:-1] > 1e-5] < -1e-12).all()
    else:
        assert cc.link(loss).reason


@given(losses, rounded(0.05, 0.95))
def test_the_weight_is_the_curvature_of_the_best_risk(loss, eta):
    best = cc.calibrate(loss).optimal_risk
    wide, narrow = (-np.diff(best(eta + step * np.array([-1, 0, 1])), 2)[0] / step**2 for step in (2e-3, 5e-4))
    weight = cc.link(loss).weight(eta)
    assert weight >= 0
    if wide == approx(narrow, rel=1e-3, abs=1e-4):  # Otherwise C* has a corner nearby, and differences say nothing.
        assert weight == approx(narrow, rel=1e-2, abs=1e-3)


@given(losses, rounded(0.05, 0.95))
def test_a_cut_calibrates_a_loss_whose_link_rises(text, gamma):
    loss = cc.Loss.parse(text)
    link = cc.link(loss)
    if (cut := link.cut(gamma)) is None:
        assert not (link.recoverable and link.increasing)
    else:
        assert cc.calibrate(loss.with_cut(cut), gamma).verdict.calibrated is not False


@pytest.mark.parametrize("gamma", [0.01, 0.3, 0.8])
def test_with_its_cut_the_logistic_gap_is_a_divergence(gamma):
    cut = cc.link("logistic").cut(gamma)
    assert cut == approx(logit(gamma))
    cal = cc.calibrate(cc.Loss.parse("logistic").with_cut(cut), gamma)
    assert cal.gap(ETA) == approx(rel_entr(ETA, gamma) + rel_entr(1 - ETA, 1 - gamma), abs=1e-10)
    assert (cal.verdict.calibrated, cal.verdict.basis) == (True, "proved")
    assert cc.link("hinge").cut(gamma) is None


def test_a_link_is_a_value():
    assert pickle.loads(pickle.dumps(cc.link("focal"))) == cc.link("focal") != cc.link("hinge")


@pytest.mark.parametrize(("method", "value"), [("score", 1.5), ("weight", -1), ("probability", np.nan), ("cut", 0)])
def test_bad_arguments(method, value):
    with pytest.raises(cc.InputError):
        getattr(cc.link("logistic"), method)(value)


@pytest.mark.parametrize(("power", "recoverable"), [(0.5, False), (0.9, False), (0.99, False), (1.1, True)])
def test_a_cusp_holds_many_values_of_eta(power, recoverable):
    assert cc.link(f"abs(1 - a)^{power}").recoverable is recoverable


def test_a_score_at_which_both_slopes_vanish_names_no_eta():
    link = cc.link("where(y > 0, max(0, 1 - 2*t), min(1, max(0, 1 + t)) + 0.5*(1 - exp(-(1 - t)^2)))")
    assert link.score([0.3, 0.6]) == approx([1, 1]) and np.isnan(link.probability(1.0))
