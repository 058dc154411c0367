"""Three classes, against reference values, linear programs, closed forms, another search and Theorem 1."""

import pickle
from itertools import permutations

import numpy as np
import pytest
from matplotlib.path import Path
from pytest import approx
from scipy.special import expit, xlogy

import calib_core as cc
from calib_core._util.values import forget_everything
from calib_core.three_classes import search
from calib_core.three_classes.coordinates import lattice
from calib_core.three_classes.margin import Margin
from calib_core.three_classes.regions import regions_of
from calib_core.three_classes.rules import RULES
from tests.sample_losses import reference
from tests.three_classes.oracle import hinge_class_risk, risk, searched_class_risk

EPS = np.array([0, 0.013, 0.2, 0.337, 0.5, 0.503, 0.61, 0.77, 0.995, 1])
# Each with the same function in NumPy, and the size of its scores.
LOSSES = {
    "min(1.5, max(0, 1 - a))": (lambda a: np.clip(1 - a, 0, 1.5), 1),
    "max(0, 1 - a, 1 - 3*a)": (lambda a: np.maximum(0, np.maximum(1 - a, 1 - 3 * a)), 1),
    "1000*max(0, 1 - a/50)^2 - 7": (lambda a: 1000 * np.maximum(0, 1 - a / 50) ** 2 - 7, 50),
    "(1 - p_t)^2": (lambda a: expit(-a) ** 2, 1),
    "sqrt(1 + a^2) - a": (lambda a: np.hypot(1, a) - a, 1),
    "min(1, (1 - a)^2)": (lambda a: np.minimum(1, (1 - a) ** 2), 1),
}


def distributions(seed, count):
    """The last is on an edge."""
    p = np.random.default_rng(seed).dirichlet([1, 1, 1], count)
    p[-1, seed % 3] = 0
    return p / p.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("case", reference("three_classes"), ids=lambda case: f"{case['rule']} {case['formula']}")
def test_reference_case(case):
    three = cc.multiclass(case["formula"], case["rule"])
    np.testing.assert_allclose(three.class_risks(case["p"]), case["class_risks"], rtol=0, atol=1e-6)
    np.testing.assert_allclose(three.nu(case["eps"]), case["nu"], rtol=0, atol=1e-6)
    assert three.verdict.calibrated is case["calibrated"]
    if not case["calibrated"]:
        p, scores, predicted = three.verdict.witness
        assert p[predicted] < max(p) and scores[predicted] == max(scores)
        assert three.losses(scores) @ p == approx(three.optimal_risk(p), abs=1e-8)


@pytest.mark.parametrize("rule", ["max", "pairwise", "constrained", "one_vs_all"])
def test_the_hinge_against_linear_programs(rule):
    p = np.vstack([lattice(3).T, distributions(1, 12)])
    expected = [[hinge_class_risk(rule, each, top) for top in range(3)] for each in p]
    np.testing.assert_allclose(cc.multiclass("hinge", rule).class_risks(p), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("loss", "rule", "nu", "psi"),
    [
        ("logistic", "softmax", (xlogy(1 + EPS, 1 + EPS) + xlogy(1 - EPS, 1 - EPS)) / 2, None),
        ("hinge", "max", np.maximum(0, 2 * EPS - 1), None),
        ("squared", "one_vs_all", 2 * EPS**2, None),
        ("hinge", "constrained", np.minimum(1.5 * EPS, np.maximum(EPS, 3 * EPS - 1)), np.maximum(EPS, 2 * EPS - 0.5)),
        (
            "sigmoid(-a)",
            "softmax",
            np.minimum(EPS / 2, np.maximum(EPS / 3, EPS - 1 / 3)),
            np.maximum(EPS / 3, 2 * EPS / 3 - 1 / 6),
        ),
    ],
)
def test_closed_forms(loss, rule, nu, psi):
    three, psi = cc.multiclass(loss, rule), nu if psi is None else psi
    np.testing.assert_allclose([three.nu(EPS), three.psi(EPS)], [nu, psi], rtol=0, atol=2e-7)
    np.testing.assert_allclose(three.regret_bound(psi[psi > 0]), EPS[psi > 0], rtol=0, atol=1e-6)
    assert three.regret_bound(10) == 1


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("text", LOSSES)
def test_each_risk_is_attained_and_no_other_search_does_better(text, rule):
    (phi, unit), three, p = LOSSES[text], cc.multiclass(text, rule), distributions(len(text + rule), 2)
    risks, scores, tolerance = three.class_risks(p), three.class_minimizers(p), 1e-7 * three.loss.curve.scale
    for at, top in np.ndindex(2, 3):
        assert scores[at, top, top] == scores[at, top].max()
        assert risk(phi, rule, p[at], scores[at, top]) == approx(risks[at, top], abs=tolerance)
        assert risks[at, top] <= searched_class_risk(phi, rule, p[at], top, unit, 1) + tolerance


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("text", ["hinge", "min(1.5, max(0, 1 - a))", "focal"])
def test_symmetry_and_theorem_1(text, rule):
    three, rng = cc.multiclass(text, rule), np.random.default_rng(0)
    p = np.vstack([distributions(2, 120), lattice(8).T])
    risks = three.class_risks(p)
    for order in map(list, permutations(range(3))):
        np.testing.assert_allclose(three.class_risks(p[:9, order]), risks[:9, order], rtol=0, atol=1e-8)
    # Near the best scores for some class, where the bound is tightest.
    scores = three.class_minimizers(p)[np.arange(len(p)), rng.integers(3, size=len(p))].clip(-30, 30)
    scores += rng.normal(size=p.shape) * rng.choice([1e-4, 0.5], (len(p), 1))
    scores -= scores.mean(axis=1, keepdims=True) * (rule == "constrained")
    regret = p.max(axis=1) - p[np.arange(len(p)), scores.argmax(axis=1)]
    surrogate = (p * three.losses(scores)).sum(axis=1) - risks.min(axis=1)
    mixtures = rng.dirichlet(np.full(len(p), 0.01), 40)
    assert (three.psi(mixtures @ regret) <= mixtures @ surrogate + 1e-7).all()


@pytest.mark.parametrize("rule", RULES)
def test_nu_is_the_least_gap_over_the_whole_triangle(rule):
    three, p = cc.multiclass("min(1.5, max(0, 1 - a))", rule), lattice(120).T
    for eps in (0.1, 0.45, 0.8):
        risks = three.class_risks(p[np.isclose(p.max(axis=1) - p[:, 1], eps)])
        least = (risks[:, 1] - risks.min(axis=1)).min()
        assert least - 0.02 < three.nu(eps) <= least + 1e-7


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("text", "never_rises"),
    [("hinge", True), ("sigmoid", True), ("zero-one", True), ("(a + 0.5)^2", False), ("min(1, (a + 3)^2)", False)],
)
def test_the_likeliest_class_is_best_on_top_if_the_loss_never_rises(text, never_rises, rule):
    p = -np.sort(-distributions(3, 12))
    risks = cc.multiclass(text, rule).class_risks(p)
    assert Margin(cc.Loss.parse(text)).never_rises is never_rises
    assert not never_rises or (risks[:, 0] == risks.min(axis=1)).all()


@pytest.mark.parametrize("rule", ["max", "pairwise", "constrained", "one_vs_all"])
def test_the_best_scores_lie_on_the_right_side_of_a_jump(rule):
    three, p = cc.multiclass("1[a < 1] + 0.3*max(0, -a)", rule), distributions(3, 8)
    attained = risk(lambda a: (a < 1) + 0.3 * np.maximum(0, -a), rule, p, three.minimizer(p))
    np.testing.assert_allclose(attained, three.optimal_risk(p), rtol=0, atol=1e-7)


def test_shapes_ties_and_pickling():
    three = cc.multiclass("hinge", "constrained")
    assert three.gap([1 / 3] * 3) == 0 and three.gap([0.4, 0.4, 0.2]) == approx(0.2)
    p = np.full((2, 4, 3), 1 / 3)
    assert (three.gap(p).shape, three.minimizer(p).shape, three.gap(np.empty((0, 3))).shape) == ((2, 4), p.shape, (0,))
    assert pickle.loads(pickle.dumps(three)) == three != cc.multiclass("hinge", "max")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cc.multiclass(cc.Loss.parse("hinge").cost_weighted(0.3)), "need a margin loss"),
        (lambda: cc.multiclass("hinge", "ova"), "Choose from: softmax, max"),
        (lambda: cc.multiclass("hinge").gap([0.5, 0.3, 0.3]), "sum to 1, not 1.1"),
        (lambda: cc.multiclass("hinge").gap([0.5, 0.5]), "three classes on the last axis"),
        (lambda: cc.multiclass("hinge").gap([1.1, -0.1, 0]), "between 0 and 1"),
        (lambda: cc.multiclass("hinge").psi(1.5), "between 0 and 1"),
        (lambda: cc.multiclass("hinge", "constrained").losses([1, 0, 0]), "sum to 0"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(cc.InputError, match=cause):
        call()


def test_undecided_where_a_check_against_the_loss_fails(monkeypatch):
    assert cc.multiclass("exp(-a) + 0.2*sin(3*a)").verdict.basis == "undecided"
    monkeypatch.setattr(search.Search, "_starts", lambda _, p: (np.arange(p.shape[1]), np.zeros(p.shape)))
    monkeypatch.setattr(search, "_MOST_ROUNDS", 0)
    verdict = cc.multiclass("exp(-1.234*a)", "pairwise").verdict
    forget_everything()
    assert verdict.calibrated is None and "do better than the least risk" in verdict.reason


@pytest.mark.parametrize(("loss", "rule"), [("hinge", "max"), ("hinge", "pairwise"), ("logistic", "max")])
def test_the_failing_region_is_where_the_gap_is_0(loss, rule):
    three, p = cc.multiclass(loss, rule), distributions(4, 600)[:-1]
    outline = regions_of(three).failing
    rings = np.split(outline[:, :2], np.flatnonzero(np.isnan(outline[:, 0])))[:-1]
    inside = np.any([Path(ring[~np.isnan(ring[:, 0])]).contains_points(p[:, :2]) for ring in rings], axis=0)
    assert inside.mean() > 0.1 and (inside != (three.gap(p) == 0)).mean() < 0.015


def test_a_failure_on_the_edges_alone_is_drawn():
    edge = regions_of(cc.multiclass("max(0, 1-a, 1-3*a)", "softmax")).failing_edge
    # With one class ruled out this is the loss for two, which fails for η from ¼ to ¾.
    assert np.nanmax(edge) == approx(0.75, abs=1e-3) and np.nanmax(edge.min(axis=1)) == 0


def test_a_steep_loss_beside_an_edge():
    """One direction is a hundred times as steep as the others, and the third class hardly counts."""
    p, three = [0.58, 0.42 - 1e-9, 1e-9], cc.multiclass("log(1 + exp(-100*a))", "softmax")
    assert three.optimal_risk(p) == approx(cc.calibrate("logistic").optimal_risk(0.58), abs=3e-6)


@pytest.mark.parametrize(
    ("loss", "rule", "calibrated"),
    [
        ("abs(1 - a)^1.1", "pairwise", True),
        ("max(0, 1 - a)^1.1", "pairwise", True),
        ("max(0, 1 - a)^1.02", "one_vs_all", True),
        ("(1 - p^0.97)/0.97", "one_vs_all", True),
        ("min(1.5, max(0, 1 - a))", "max", True),
        ("min(1.502, max(0, 1 - a))", "max", False),
        ("min(1.51, max(0, 1 - a))", "max", False),
        ("max(0, 1 - a)^2", "max", False),
        ("abs(1 - a)^0.5", "one_vs_all", False),
    ],
)
def test_a_tiny_gap_is_no_failure_and_a_tiny_failure_is_one(loss, rule, calibrated):
    assert cc.multiclass(loss, rule).verdict.calibrated is calibrated


@pytest.mark.parametrize("unit", [300, 1e3, 1e5])
def test_a_loss_of_large_scale_under_the_softmax(unit):
    three, p = cc.multiclass(f"log(1 + exp(-a/{unit}))", "softmax"), np.array([[0.925, 0.05, 0.025], [0.4, 0.35, 0.25]])
    for each, found in zip(p, three.class_risks(p), strict=True):
        for top in range(3):
            assert (
                found[top]
                <= searched_class_risk(lambda a: np.logaddexp(0, -a / unit), "softmax", each, top, unit) + 1e-7
            )
