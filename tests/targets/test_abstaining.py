import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.special import logit, rel_entr

import calib_core as cc
from calib_core.engine.ranges import ScoreRange
from calib_core.targets.abstaining import Abstention

CASES = json.loads((Path(__file__).parents[1] / "reference/abstaining.json").read_text("utf-8"))["cases"]
ETA, EPS = np.linspace(0, 1, 21), np.linspace(0, 1, 41)
# Kinked, not convex, at other scales, with infima at infinity, with a jump on a cut, and no margin loss.
AWKWARD = [
    ("min(1.5, max(0, 1 - a))", 0.4),
    ("sigmoid(-a)", 1.0),
    ("1e6*max(0, 1 - 1000*a)^2", 6e-4),
    ("(1-a)^2/(0.5+a^2)", 2.0),
    ("1 - exp(-(a - 2)^2) + 0.3*exp(-20*(a - 0.5)^2)", 1.2),
    ("where(a >= 1, 0, where(a > -1, 0.3, 1))", 1.0),
    ("where(y > 0, exp(-t), 2*max(0, 1 + t))", (0.25, 0.75)),
    ("exp(-a)", 0.0),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['formula']} {case['band']}")
def test_reference_case(case):
    found = cc.abstain(case["formula"], case["cost"], case["band"])
    assert found.action_risks(case["eta"]) == approx(np.array(case["action_risks"]), abs=1e-7)
    assert found.nu(case["eps"]) == approx(case["nu"], abs=1e-7)
    assert found.verdict.calibrated is case["calibrated"]


@pytest.mark.parametrize("d", [1e-6, 0.05, 0.3, 0.499])
def test_the_bands_that_work(d):
    bands = {"logistic": logit(1 - d), "exponential": logit(1 - d) / 2, "squared": 1 - 2 * d, "double hinge": 0.5}
    for name, band in bands.items():
        found = cc.abstain(name, d)
        assert (found.band, found.verdict.calibrated, found.verdict.basis) == (approx(band, rel=1e-9), True, "proved")
    hinge = cc.abstain("hinge", d)
    assert (hinge.band, hinge.working_band, hinge.verdict.calibrated) == (0.5, None, False)
    assert "No band works" in hinge.verdict.reason


def test_closed_forms():
    d, near = 0.2, EPS[EPS <= 0.6]
    assert cc.abstain("squared", d).nu(near) == approx(4 * near**2, abs=1e-12)
    # Just inside a cut, the least risk lies between the cut and the scan's next score.
    eps = np.geomspace(1e-6, 0.6, 30)
    divergence = rel_entr(d + eps, d) + rel_entr(1 - d - eps, 1 - d)
    assert cc.abstain("logistic", d).nu(eps) == approx(divergence, rel=1e-6, abs=1e-15)
    assert (cc.abstain("double hinge", d).psi(EPS) >= EPS / (2 * d) - 1e-12).all()


def test_the_double_hinge_fails_at_classifying_and_abstains_with_any_band_between_its_kinks():
    assert cc.calibrate("double hinge").verdict.calibrated is False
    verdicts = [cc.abstain("double hinge", 0.3, band).verdict.calibrated for band in (0, 0.01, 0.99, 1, 2)]
    assert verdicts == [False, True, True, False, False]
    assert cc.abstain(cc.Loss.parse("double hinge", {"d": 0.2}), 0.3).working_band is None


@pytest.mark.parametrize("band", [0.5, 1.386, 1.3863, 4])
def test_any_other_band_fails_just_where_the_best_score_is_on_the_wrong_side(band):
    found = cc.abstain("logistic", 0.2, band)
    low, high = sorted([0.8, 1 / (1 + np.exp(-band))])
    assert np.ravel(found.verdict.failing) == approx([1 - high, 1 - low, low, high], abs=1e-9)
    eta, score = found.verdict.witness
    assert low < eta < high and score == approx(logit(eta), abs=1e-6)
    assert found.regret_bound(0) == approx(high - low, abs=1e-6)


def test_a_band_within_a_jump_of_the_best_score_is_found_past_other_best_scores():
    found = cc.abstain("where(a >= 2, 0, where(abs(a) <= 1.7, 0.2, 1))", 0.2)
    assert 1.7 < found.band < 2 and found.verdict.calibrated


@pytest.mark.parametrize(
    ("text", "cost"), [("0.2*min(1.5, max(0, 0.36*(1 - a)))", 0.39), ("expm1(-9200*a) + 9200*a", 0.2), ("exp(a)", 0.2)]
)
def test_no_band_works_at_a_kink_placed_to_rounding_at_a_steep_wall_or_with_a_falling_link(text, cost):
    found = cc.abstain(text, cost)
    assert (found.working_band, found.verdict.calibrated) == (None, False)


def test_a_loss_that_treats_the_labels_differently_gets_two_cuts():
    found = cc.abstain(cc.Loss.parse("logistic").cost_weighted(0.25), 0.1)
    assert found.band == approx(logit([0.1, 0.9]) + np.log(3)) and found.verdict.calibrated
    one_is_off = cc.abstain(found.loss, 0.1, (found.band[0], 2.0)).verdict
    assert np.ravel(one_is_off.failing) == approx([1 / (1 + 3 * np.exp(-2.0)), 0.9])


def test_a_callable_gets_the_same_answers_unproved():
    found = cc.abstain(cc.Loss.from_margin(lambda a: np.exp(-a)), 0.2)
    assert (found.band, found.verdict.calibrated, found.verdict.basis) == (approx(np.log(2)), True, "numerical")


@pytest.mark.parametrize(("text", "band"), AWKWARD)
def test_against_a_dense_grid_of_scores(text, band):
    found = cc.abstain(text, 0.3, band)
    (low, high), scale, unit = found.cuts, found.loss.curve.scale, found.loss.curve.score_scale
    t = np.concatenate([unit * np.sinh(np.linspace(-6, 6, 20001)), [low, high, -np.inf, np.inf]])
    t = np.append(t, np.outer([-1, 1], [0.5, 1, 1 - 1e-12, 1 + 1e-12]))
    risks = cc.calibrate(found.loss).conditional_risk(ETA[:, None], t)
    on_grid = np.column_stack([risks[:, it].min(axis=1) for it in (t <= low, (low <= t) & (t <= high), t >= high)])
    least = found.action_risks(ETA)
    assert (least <= on_grid + 1e-11 * scale).all() and least == approx(on_grid, abs=1e-5 * scale)
    attained = cc.calibrate(found.loss).conditional_risk(ETA[:, None], found.action_minimizers(ETA))
    assert attained == approx(least, abs=1e-9 * scale)


@pytest.mark.parametrize(("text", "band"), [*AWKWARD, ("exp(a)", 0.5), ("logistic", None), ("double hinge", None)])
def test_the_bound_holds_on_random_distributions(text, band):
    found, rng = cc.abstain(text, 0.3, band), np.random.default_rng(0)
    cal, (low, high) = cc.calibrate(found.loss), found.cuts
    eta, mass = rng.uniform(size=(400, 2)), rng.dirichlet([1, 1], 400)
    # The best scores of random actions come nearest to the bound. Each moves just inside its range.
    action = rng.integers(3, size=eta.shape)
    scores = np.take_along_axis(found.action_minimizers(eta), action[..., None], 2)[..., 0]
    taken = np.where(scores < low, 0, np.where(scores > high, 2, np.where(np.isin(scores, found.cuts), action, 1)))
    regret = np.choose(taken, [eta, 0.3, 1 - eta]) - np.minimum(np.minimum(eta, 1 - eta), 0.3)
    surrogate = (mass * (cal.conditional_risk(eta, scores) - cal.optimal_risk(eta))).sum(axis=1).clip(0)
    regret, scale = (mass * regret).sum(axis=1), found.loss.curve.scale
    assert (found.psi(regret) <= surrogate + 1e-9 * scale).all()
    assert (regret <= found.regret_bound(surrogate + 1e-9 * scale) + 1e-9).all()
    assert (surrogate - found.psi(regret)).min() < 1e-3 * scale


def test_being_right_costs_nothing_even_if_the_link_falls():
    assert cc.abstain("log(1 + exp(a))").psi([0, 0.05]).tolist() == [0, 0]


def test_a_planted_fault_in_a_range_makes_the_verdict_undecided():
    right = cc.abstain("logistic", 0.2)
    wrong = Abstention(right.loss, right.cost, right.band)
    vars(wrong)["_ranges"] = [*right._ranges[:2], ScoreRange.of(right.loss.curve, 2.0, np.inf)]
    assert wrong.verdict.calibrated is None and "do not agree" in wrong.verdict.reason
    assert replace(right).verdict.calibrated and cc.abstain("1e12 + exp(-a)").verdict.calibrated is None


@pytest.mark.parametrize(
    ("cost", "band", "cause"),
    [
        (0, None, "strictly between 0 and ½"),
        (0.5, None, "guessing is never worse"),
        (-1, None, "strictly between"),
        (np.nan, None, "NaN"),
        (1e-12, None, "away from 0"),
        (0.2, -1, "at least 0"),
        (0.2, (1, -1), "lower one first"),
        (0.2, (1, 2, 3), "two cuts"),
        (0.2, np.inf, "The band"),
        (0.2, 800, "too large to compare"),
    ],
)
def test_bad_input_names_its_cause(cost, band, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.abstain("exponential", cost, band)


def test_shapes_and_pickling():
    found = cc.abstain("squared", 0.25)
    assert found.action_risks(np.zeros((2, 4))).shape == (2, 4, 3) and found.nu([]).shape == (0,)
    assert isinstance(found.gap(0.3), float) and isinstance(found.regret_bound(0), float)
    assert pickle.loads(pickle.dumps(found)) == found
