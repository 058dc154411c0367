"""Theorem 1 at work. Regrets are computed here from their definitions."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import calib_core as cc
from calib_core.costs.distributions import even_spread, low_noise
from calib_core.theory.classifiers import random_classifiers, stubborn_sequence
from calib_core.theory.rates import measured_slope
from tests.sample_losses import brute_force, losses, reference, thresholds

CLOSED = {
    "hinge": (lambda a: np.maximum(0, 1 - a), lambda eta: 2 * np.minimum(eta, 1 - eta)),
    "squared": (lambda a: (1 - a) ** 2, lambda eta: 4 * eta * (1 - eta)),
    "exponential": (lambda a: np.exp(-a), lambda eta: 2 * np.sqrt(eta * (1 - eta))),
}


def cost(mass, eta, positive, gamma):
    return np.where(positive, 2 * gamma * (1 - eta), 2 * (1 - gamma) * eta) @ mass


def regret(mass, eta, scores, gamma):
    return cost(mass, eta, scores > 0, gamma) - cost(mass, eta, eta > gamma, gamma)


def awkward(rng, gamma, classifiers=60):
    """A distribution and classifiers, with ties and extremes among them."""
    size = rng.integers(1, 9)
    eta = np.where(rng.random(size) < 0.4, rng.choice([0, 0.5, 1, gamma], size), rng.random(size))
    scores = rng.normal(size=(classifiers, size)) * rng.choice([0, 0.01, 1, 3], (classifiers, size))
    return rng.dirichlet(np.ones(size)), eta, scores


@pytest.mark.parametrize("gamma", [0.5, 0.3])
@pytest.mark.parametrize("name", CLOSED)
def test_risks_match_their_definitions(name, gamma):
    phi, optimal = CLOSED[name]
    rng = np.random.default_rng(0)
    for _ in range(20):
        mass, eta, f = awkward(rng, gamma)
        risks = cc.calibrate(name, gamma).problem(eta, mass).risks(f)
        np.testing.assert_allclose(risks.risk, cost(mass, eta, f > 0, gamma), atol=1e-14)
        np.testing.assert_allclose(risks.surrogate_risk, (eta * phi(f) + (1 - eta) * phi(-f)) @ mass, atol=1e-11)
        assert risks.best_risk == pytest.approx(cost(mass, eta, eta > gamma, gamma))
        assert risks.best_surrogate_risk == pytest.approx(optimal(eta) @ mass, abs=1e-12)


@given(losses, thresholds, st.integers(0, 10**6))
def test_the_chain_never_decreases_and_nothing_lies_under_the_frontier(loss, gamma, seed):
    cal, rng = cc.calibrate(loss, gamma), np.random.default_rng(seed)
    for _ in range(3):
        mass, eta, f = awkward(rng, gamma)
        problem = cal.problem(eta, mass)
        f = np.vstack([f, random_classifiers(problem, 20), problem.wrong_scores])
        found = np.clip(regret(mass, eta, f, gamma), 0, cal.max_eps)
        with np.errstate(over="ignore"):
            surrogate = (cal.conditional_risk(eta, f) - cal.optimal_risk(eta)) @ mass
        chain = np.array(problem.chain(f))
        np.testing.assert_allclose(chain[[0, -1]], [cal.psi(found), surrogate], atol=1e-7)
        assert (chain[:-1] <= chain[1:] + 1e-9).all()
        assert (chain[0] <= problem.frontier(found) + 1e-9).all()
        assert (problem.frontier(found) <= surrogate + 1e-9).all()


@pytest.mark.parametrize("name", ["hinge", "logistic", "truncated hinge", "Savage", "DWD"])
def test_frontier_is_the_hull_over_all_sign_patterns(name):
    rng = np.random.default_rng(1)
    mass, eta, cal = rng.dirichlet(np.ones(6)), rng.uniform(0.05, 0.95, 6), cc.calibrate(name)
    halves = np.array([[brute_force(lambda t: cal.conditional_risk(at, t), sign) for at in eta] for sign in (-1, 1)])  # noqa: B023
    signs = np.array(list(product([-1, 1], repeat=6)))
    x, y = regret(mass, eta, signs, 0.5), (np.where(signs > 0, halves[1], halves[0]) - halves.min(axis=0)) @ mass
    np.testing.assert_allclose(cal.problem(eta, mass).frontier(x), cc.biconjugate(x, y), atol=1e-7)


@pytest.mark.parametrize("case", reference("losses"), ids=lambda case: case["name"])
def test_witness_meets_the_bound(case):
    cal, scale = cc.calibrate(case["formula"], case["threshold"]), max(case["nu"]) or 1
    for eps, psi in zip(case["eps"], case["psi"], strict=True):
        w = cal.witness(eps)
        assert w.mass.size <= 2
        assert np.isfinite(w.score).all()
        assert regret(w.mass, w.eta, w.score, cal.threshold) == pytest.approx(eps, abs=1e-12)
        surrogate = (cal.conditional_risk(w.eta, w.score) - cal.optimal_risk(w.eta)) @ w.mass
        assert surrogate == pytest.approx(psi, abs=1e-6 * scale)
        assert abs(w.slack) <= 1e-6 * scale


def test_the_truncated_hinge_needs_both_points():
    w = cc.calibrate("truncated hinge").witness(0.3)
    np.testing.assert_allclose([w.mass, w.eta], [[0.7, 0.3], [0.5, 1]], atol=1e-9)


def test_a_jump_at_zero_leaves_slack_that_is_reported():
    cal = cc.calibrate("where(y > 0, where(t < 0, 3, 0), where(t > 0, 1, 0))", 0.9)
    assert cal.witness(1.6).slack == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("loss", "gamma", "follows"),
    [(name, 0.5, True) for name in ("hinge", "logistic", "sigmoid", "zero-one")]
    + [("perceptron", 0.5, False), ("logistic", 0.3, False), ("max(1 - 2a, 1 - a, 0)", 0.5, False)],
)
def test_the_regret_follows_only_a_calibrated_loss(loss, gamma, follows):
    problem = even_spread(cc.calibrate(loss, gamma))
    found, surrogate = problem.regrets(stubborn_sequence(problem, np.geomspace(1, 1e-8, 9)))
    assert surrogate[-1] <= 1e-8
    assert found[0] > 0.2
    assert found[-1] == 0 if follows else found[-1] == found[-3] > 0.05


@pytest.mark.parametrize("sigma", [None, 1.0])
@pytest.mark.parametrize("beta", [0.5, 1, 3])
@pytest.mark.parametrize(("loss", "order"), [("hinge", 1), ("logistic", 2), ("1 - a + abs(a)^1.5", 3)])
def test_low_noise_rates(loss, order, beta, sigma):
    problem = low_noise(cc.Loss.parse(loss), beta, sigma, draft=True)
    bound, r = problem.bound, np.geomspace(1e-8, 0.1, 15)
    for u in np.geomspace(1e-7, 1, 30):
        assert problem.mass[np.abs(problem.stake) <= u].sum() <= u**beta * (1 + 1e-6)
    improved = cc.low_noise_bound(bound, r, beta)
    assert (problem.frontier.inverse(r) <= improved * (1 + 1e-2)).all()
    assert (improved <= bound.regret_bound(r)).all()
    for curve in (problem.frontier.inverse, lambda r: cc.low_noise_bound(bound, r, beta)):
        assert measured_slope(curve, 1e-8, 1e-6) == pytest.approx((1 + beta) / (order + beta), abs=0.02)
