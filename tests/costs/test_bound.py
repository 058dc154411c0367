import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import calib_core as cc
from calib_core.costs.guarantees import objection
from calib_core.costs.mailing import Mailing
from calib_core.costs.noise_families import FAMILIES
from calib_core.costs.simulation import estimate_gap
from calib_core.theory.classifiers import spoilt_classifiers
from calib_core.theory.rates import measured_slope
from tests.sample_losses import brute_force, losses, reference, rounded

CLASSICS = ("hinge", "squared", "exponential", "logistic")


@st.composite
def models(draw):
    h = draw(st.lists(rounded(0, 1), min_size=1, max_size=8))
    each = st.lists(rounded(0.01, 2), min_size=len(h), max_size=len(h))
    noise = cc.noise(draw(st.sampled_from(list(FAMILIES))), draw(st.one_of(rounded(0, 3), each)))
    return cc.CostModel(h, noise, draw(st.one_of(rounded(-0.3, 1.3), st.just(h[0]))), draw(each))


@pytest.mark.parametrize("case", reference("cost_sensitive"), ids=lambda case: f"{case['noise']} {case['sigma']}")
def test_reference_case(case):
    model = cc.CostModel(case["h"], cc.noise(case["noise"], sigma=case["sigma"], **case["shape"]), case["gamma"])
    pairs = [(model.eta_pos, case["eta_pos"]), (model.eta_neg, case["eta_neg"])]
    for name, expected in case["losses"].items():
        bound = cc.cost_bound(name, model)
        pairs += [(bound.gap, expected["gap"]), (bound.psi(case["eps"]), expected["psi"])]
        pairs += [(cc.variance_envelope(name, case["sigma"], case["eps"]), expected["envelope"])]
    for found, expected in pairs:
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-8)


@given(losses, models())
def test_scaling_lemma_and_direct_minimisation(loss, model):
    bound, size = cc.cost_bound(loss, model), model.eta_pos + model.eta_neg
    share = model.eta_pos / np.where(size > 0, size, 1)
    stake = np.abs(model.stake) > 1e-9
    np.testing.assert_allclose(bound.gap[stake], (size * cc.calibrate(loss).gap(share))[stake], atol=1e-7)
    left, right = (brute_force(lambda t: bound.conditional_risk(t)[-1], sign) for sign in (-1, 1))
    assert bound.gap[-1] == pytest.approx(max(np.sign(model.stake[-1]) * (left - right), 0), abs=1e-4)


@given(models())
def test_hinge_ignores_the_noise(model):
    bound = cc.cost_bound("hinge", model)
    np.testing.assert_allclose(bound.gap, np.abs(model.h - model.gamma), atol=1e-12)
    eps = np.linspace(0, bound.max_eps, 7)
    np.testing.assert_allclose([bound.psi(eps), bound.regret_bound(eps)], [eps, eps], atol=1e-12)


@given(losses, rounded(0.05, 0.95))
def test_a_zero_one_outcome_is_half_the_cost_weighted_loss(loss, gamma):
    h = np.linspace(0, 1, 23)
    gap = cc.calibrate(cc.Loss.parse(loss).cost_weighted(gamma), gamma).gap(h)
    np.testing.assert_allclose(
        cc.cost_bound(loss, cc.CostModel(h, cc.noise("zero_one"), gamma)).gap, gap / 2, atol=1e-9
    )


@given(st.one_of(st.sampled_from(CLASSICS), losses), models())
def test_order_of_the_curves(loss, model):
    bound = cc.cost_bound(loss, model)
    eps, slack = np.linspace(0, bound.max_eps, 40), 1e-8
    psi, envelope = bound.psi(eps), cc.guarantee(bound, "envelope")(eps)
    assert (envelope <= psi + slack).all()
    assert (psi <= bound.nu(eps) + slack).all()
    for kind, above in (("A", envelope), ("B", psi)):
        if not objection(bound, kind):
            assert (cc.guarantee(bound, kind)(eps) <= above + slack).all()
    frontier = bound.problem.frontier
    assert (bound.psi(frontier.x) <= frontier.y + slack).all()
    regret, surrogate = bound.problem.regrets(np.random.default_rng(0).normal(size=(200, model.h.size)).round(1))
    assert (frontier(regret) <= surrogate + slack).all()


def test_the_worst_case_attains_the_envelope():
    eps = np.linspace(0.1, 3, 9)
    model = cc.CostModel(eps, cc.noise("worst_case", 0.8), 0)
    np.testing.assert_allclose(cc.cost_bound("exponential", model).gap, np.hypot(0.8, eps) - 0.8, atol=1e-10)
    np.testing.assert_allclose(cc.variance_envelope("squared", 0.8, eps), eps**2 / np.hypot(0.8, eps), atol=1e-10)


def test_the_staircase_takes_the_lower_value_and_ignores_points_without_mass():
    bound = cc.cost_bound("hinge", cc.CostModel([0.68, 0.7, 1.68, 9], cc.noise("uniform"), 0.68, [1, 1, 1, 0]))
    np.testing.assert_allclose(bound.nu([0, 0.01, 0.02, 0.021, 1]), [0, 0.02, 0.02, 1, 1])


def test_a_zero_score_predicts_minus_one():
    # Z is 1 with probability 0.6, else −1.
    model = cc.CostModel([0.2], cc.noise("worst_case", np.sqrt(0.96)), 0)
    assert cc.cost_bound("hinge", model).problem.regrets([0]) == pytest.approx((0.2, 0.2))


@pytest.mark.parametrize("entry", [entry for entry in cc.CATALOG if entry.zhang], ids=lambda entry: entry.name)
def test_measured_zhang_constants_match_the_known_ones(entry):
    assert cc.zhang_condition(entry.formula) == pytest.approx(entry.zhang, rel=1e-6)


def test_zhang_constants_of_other_losses():
    assert cc.zhang_condition("1 - a + abs(a)^1.5") == pytest.approx((3, (27 / 4) ** (1 / 3) / 2), rel=1e-5)
    assert cc.zhang_condition("truncated hinge") == pytest.approx((1, 0.5))
    assert cc.zhang_condition("perceptron") is None


def test_guarantees_have_their_constants():
    assert cc.guarantee_a("exponential", 2, 0.5) == pytest.approx(0.25 / (2 * (0.5 + 2 * 4 / 0.5)))
    assert cc.guarantee_b("squared", 1, 1) == pytest.approx(1 / (1 + 2 * 2.5066282746 * 0.1586552539))
    assert cc.guarantee_a("hinge", 5, [0, 0.3]).tolist() == [0, 0.3]


@pytest.mark.parametrize("family", FAMILIES)
def test_b_holds_only_for_three_families(family):
    bound = cc.cost_bound("squared", cc.CostModel([0.2, 0.9], cc.noise(family), 0.5))
    assert (objection(bound, "B") is None) == (family in ("gaussian", "uniform", "two_point"))


@pytest.mark.parametrize(("spread", "power", "order"), [("constant", 1, 2), ("boundary", 0.5, 2.5), ("boundary", 1, 3)])
def test_true_order_near_zero(spread, power, order):
    bound = cc.cost_bound("logistic", Mailing("gaussian", 1.0, 2.0, (), spread, power).model)
    assert measured_slope(bound.psi, 0.005, 0.02) == pytest.approx(order, abs=0.02)
    if spread == "constant":
        assert measured_slope(cc.guarantee(bound, "A"), 0.005, 0.02) == pytest.approx(3, abs=0.01)
    else:
        with pytest.raises(cc.InputError, match="unbounded"):
            cc.guarantee(bound, "envelope")


def test_intervals_cover_the_exact_gap():
    mailing, x = Mailing("laplace", 1.0, 2.0), np.linspace(0.3, 0.9, 300)
    bound = cc.cost_bound("logistic", mailing.people(x))
    estimate = estimate_gap(bound.curve, mailing.draw_at(x, 500, seed=0) - 2.0)
    assert np.mean((estimate.low <= bound.gap) & (bound.gap <= estimate.high)) >= 0.95
    larger = estimate_gap(bound.curve, mailing.draw_at(x, 2000, seed=0) - 2.0)
    narrowing = (larger.high - larger.low)[-100:] / (estimate.high - estimate.low)[-100:]
    assert narrowing.mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("loss", [*CLASSICS, "sigmoid"])
def test_simulated_classifiers_lie_over_the_bound(loss):
    mailing = Mailing("gaussian", 1.0, 1.7)
    bound = cc.cost_bound(loss, mailing.model)
    found = spoilt_classifiers(bound.problem, mailing.x, seed=0)
    assert found["shifted"].regret.max() > 0.1
    assert found["shrunken"].regret.max() == 0
    assert all((bound.psi(regret) <= surrogate + 1e-12).all() for regret, surrogate in found.values())


def test_noise_that_dwarfs_the_stake_does_not_round_the_gap_away():
    eps = np.geomspace(1e-5, 1, 30)
    model = cc.CostModel(np.concatenate([-eps, eps]), cc.noise("gaussian", 1, power=2), 0)
    size, stake = model.eta_pos + model.eta_neg, np.abs(model.stake)
    np.testing.assert_allclose(cc.cost_bound("hinge", model).gap, stake, rtol=1e-6, atol=0)
    np.testing.assert_allclose(cc.cost_bound("squared", model).gap, stake**2 / size, rtol=1e-6, atol=0)
    assert cc.cost_bound("logistic", model).regret_bound(0) == 0
    assert not cc.cost_bound("max(1 - 2a, 1 - a, 0)", model).gap[:20].any()
