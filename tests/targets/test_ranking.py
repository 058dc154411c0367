import json
import pickle
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog
from scipy.special import logit

import calib_core as cc
from calib_core.targets import consistency
from calib_core.targets.orders import Orders

CASES = json.loads((Path(__file__).parents[1] / "reference/ranking.json").read_text("utf-8"))["cases"]


def populations(count, items=3):
    rng = np.random.default_rng(items)
    return rng.uniform(0.02, 0.98, (count, items)), rng.dirichlet(np.full(items, 2), count)


def weights(eta, mass):
    prior = mass @ eta
    return np.outer(mass * eta, mass * (1 - eta)) / (prior * (1 - prior))


def risk(loss, eta, mass, scores):
    return (weights(eta, mass) * loss(1, scores[..., :, None] - scores[..., None, :])).sum(axis=(-1, -2))


def auc_regret(eta, mass, scores):
    def mistakes(v):
        return (weights(eta, mass) * (1 - np.sign(v[..., :, None] - v[..., None, :])) / 2).sum(axis=(-1, -2))

    return mistakes(scores) - mistakes(eta)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["formula"])
def test_reference_case(case):
    pairs = cc.ranking(case["formula"])
    for each in case["populations"]:
        eta, mass = each["eta"], each["mass"]
        assert pairs.optimal_risk(eta, mass) == approx(each["optimal_risk"], abs=1e-6)
        assert pairs.gap(eta, mass) == approx(each["gap"], abs=1e-6)
        assert pairs.regrets(eta, each["scores"], mass) == approx(each["regrets"], abs=1e-6)
    assert (pairs.verdict.consistent, pairs.verdict.basis) == (case["consistent"], "proved")


def test_the_hinge_against_a_linear_program_for_each_order():
    eta, mass = populations(15)
    leads = (np.eye(3)[:, None] - np.eye(3)).reshape(9, 3)
    for chances, masses, best, gap in zip(
        eta, mass, cc.ranking("hinge").optimal_risk(eta, mass), cc.ranking("hinge").gap(eta, mass), strict=True
    ):
        risks = {}
        for top, middle, last in permutations(range(3)):
            in_order = np.hstack([leads[[3 * middle + top, 3 * last + middle]], np.zeros((2, 9))])
            risks[top, middle, last] = linprog(
                np.append(np.zeros(3), weights(chances, masses)),
                np.vstack([np.hstack([-leads, -np.eye(9)]), in_order]),
                np.append(-np.ones(9), [0, 0]),
                bounds=[(None, None)] * 3 + [(0, None)] * 9,
            ).fun
        assert best == approx(min(risks.values()), abs=1e-9)
        del risks[tuple(np.argsort(-chances))]
        assert gap == approx(min(risks.values()) - best, abs=1e-8)


@pytest.mark.parametrize(
    "text", ["truncated hinge", "sigmoid", "1e5*max(0, 1 - 500*a)^2", "(1-a)^2/(0.5+a^2)", "tangent", "zero-one"]
)
def test_against_a_grid_of_scores(text):
    pairs, (eta, mass) = cc.ranking(text), populations(4)
    loss, scale = pairs.loss, pairs.loss.curve.scale
    steps = np.append(loss.curve.score_scale * np.sinh(np.linspace(0, 5, 150)), [0.5, 1, 1e9])
    grid = np.stack(np.meshgrid(np.append(steps, -steps), 0.0, np.append(steps, -steps)), axis=-1).reshape(-1, 3)
    for chances, masses in zip(eta, mass, strict=True):
        best, risks = pairs.optimal_risk(chances, masses), risk(loss, chances, masses, grid)
        wrong = risks[auc_regret(chances, masses, grid) > 1e-12].min()
        assert -1e-9 * scale <= risks.min() - best < 1e-3 * scale
        assert -1e-9 * scale <= wrong - best - pairs.gap(chances, masses) < 1e-3 * scale
        assert risk(loss, chances, masses, pairs.minimizer(chances, masses)) == approx(best, abs=1e-8 * scale)


@pytest.mark.parametrize("name", ["hinge", "logistic", "sigmoid", "perceptron"])
def test_two_items_are_classification_and_the_same_as_three_with_one_absent(name):
    pairs, (eta, mass) = cc.ranking(name), populations(12, 2)
    w = np.array([weights(*each) for each in zip(eta, mass, strict=True)])
    either = w[:, 0, 1] + w[:, 1, 0]
    assert pairs.gap(eta, mass) == approx(either * cc.calibrate(name).gap(w[:, 0, 1] / either), abs=1e-12)
    padded = [np.pad(each, [(0, 0), (0, 1)]) for each in (eta, mass)]
    assert pairs.gap(*padded) == approx(pairs.gap(eta, mass), abs=1e-8)
    assert pairs.regrets(eta, pairs.minimizer(eta, mass), mass).surrogate == approx(0, abs=1e-9)


@pytest.mark.parametrize(("name", "factor"), [("logistic", 1), ("exponential", 0.5), ("Brier", 1)])
def test_best_differences_that_add_up_are_attained_and_give_the_bound(name, factor):
    pairs, (eta, mass) = cc.ranking(name), populations(200)
    assert np.diff(pairs.minimizer(eta, mass)) == approx(factor * np.diff(logit(eta)), abs=1e-9)
    assert pairs.best_differences(eta)[:, 1, 0] == approx(factor * np.diff(logit(eta))[:, 0])
    scores = factor * logit(eta) + np.random.default_rng(1).normal(size=eta.shape)
    lost, surrogate = pairs.regrets(eta, scores, mass)
    assert lost == approx([auc_regret(*each) for each in zip(eta, mass, scores, strict=True)])
    assert (lost <= pairs.regret_bound(surrogate)).all() and lost.max() > 0.1


@pytest.mark.parametrize("name", ["logistic", "squared", "spherical", "smooth hinge"])
def test_ranking_by_a_classifier(name):
    pairs, cal, (eta, mass) = cc.ranking(name), cc.calibrate(name), populations(300)
    scores = cal.minimizer(eta) + 0.3 * np.random.default_rng(1).normal(size=eta.shape)
    r = (mass * (cal.conditional_risk(eta, scores) - cal.optimal_risk(eta))).sum(axis=1)
    lost = np.array([auc_regret(*each) for each in zip(eta, mass, scores, strict=True)])
    assert (lost <= pairs.classifier_bound(r, (mass * eta).sum(axis=1))).all() and lost.max() > 0.01


def test_a_bound_is_refused_where_it_does_not_hold():
    for name in ("hinge", "squared", "focal", "sigmoid"):
        with pytest.raises(cc.InputError, match="do not add up"):
            cc.ranking(name).regret_bound(0.1)
    for name, cause in {"hinge": "give η back", "tangent": "best for no η", "GCE": "λ is 0", "exp(a)": "rise"}.items():
        with pytest.raises(cc.InputError, match=cause):
            cc.ranking(name).classifier_bound(0.1, 0.5)


@pytest.mark.parametrize(
    ("text", "consistent", "basis"),
    [
        ("3*(2 - a)^2 + 1", True, "proved"),
        ("(y - t)^2", True, "proved"),
        ("Brier", True, "proved"),
        ("modified Huber", True, "numerical"),
        ("softplus(1e4*(1 - a))", True, "proved"),
        ("pinball", False, "numerical"),
        ("1e-8*max(0, 1e6 - a)", False, "numerical"),
        ("max(0.05, log(1 + exp(-a)))", False, "numerical"),
        ("(1-a)^2/(0.5+a^2)", False, "numerical"),
        ("max(0.5*exp(-a/2), exp(-a))", False, "numerical"),
        ("perceptron", False, "proved"),
        ("1[a < 0]", False, "numerical"),
        ("sigmoid", None, "undecided"),
        ("focal", None, "undecided"),
        ("1 - a + abs(a)^1.01", None, "undecided"),
        ("1e12 + exp(-a)", None, "undecided"),
    ],
)
def test_verdicts_and_their_witnesses(text, consistent, basis):
    pairs = cc.ranking(text)
    assert (pairs.verdict.consistent, pairs.verdict.basis) == (consistent, basis)
    if consistent is False:
        eta, mass, scores = map(np.array, pairs.verdict.witness)
        mass, scale = mass / mass.sum(), pairs.loss.curve.scale
        assert auc_regret(eta, mass, scores) > 1e-9 and pairs.gap(eta, mass) == 0
        assert risk(pairs.loss, eta, mass, scores) == approx(pairs.optimal_risk(eta, mass), abs=1e-8 * scale)


def test_planted_faults_give_no_verdict(monkeypatch):
    orders, solve = Orders(cc.Loss.parse("focal")), Orders.solve
    # Every order seems best, but many digits show a step downhill.
    monkeypatch.setattr(Orders, "solve", lambda *it: solve(*it)._replace(risks=0 * solve(*it).risks))
    assert "No failure was confirmed" in consistency.judge(orders).reason
    monkeypatch.setattr(Orders, "solve", lambda *it: solve(*it)._replace(risks=1.1 * solve(*it).risks))
    assert "A check against the loss itself failed" in consistency.judge(orders).reason


def test_equal_chances_are_no_failure():
    assert cc.ranking("logistic").gap([0.3, 0.3, 0.3]) == 0 < cc.ranking("logistic").gap([0.3, 0.3, 0.6])
    assert cc.ranking("hinge").regrets([0.3, 0.3], [1, 0]).regret == 0
    assert cc.ranking("logistic").regrets([1e-13, 3e-13], [2, 1]).regret == approx(0.25)


@pytest.mark.parametrize(
    ("eta", "mass", "cause"),
    [
        ([0, 0, 0], None, "one class only"),
        ([1, 1, 0.5], [1, 1, 0], "no item can be negative"),
        ([0.1, 0.2, 0.3, 0.4], None, "two or three items"),
        (0.5, None, "two or three items"),
        ([0.1, 1.2], None, "between 0 and 1"),
        ([0.1, 0.2], [1, 1, 1], "one mass for each item"),
        ([0.1, 0.2], [0, 0], "must be positive"),
        ([0.1, 0.2], [1, -1], "at least 0"),
    ],
)
def test_a_bad_population_names_its_cause(eta, mass, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.ranking("hinge").gap(eta, mass)


def test_other_bad_input_and_shapes():
    with pytest.raises(cc.InputError, match="Ranking needs a margin loss"):
        cc.ranking(cc.Loss.parse("hinge").cost_weighted(0.3))
    pairs = cc.ranking("hinge")
    with pytest.raises(cc.InputError, match="one score for each item"):
        pairs.regrets([0.1, 0.2, 0.3], [1, 2])
    assert pairs.regrets([0.1, 0.2, 0.3], np.zeros((4, 5, 3))).regret.shape == (4, 5)
    assert pairs.minimizer(np.empty((0, 3))).shape == (0, 3) and pairs.optimal_risk([0, 1, 1]) == approx(0)
    assert pickle.loads(pickle.dumps(pairs)) == pairs
