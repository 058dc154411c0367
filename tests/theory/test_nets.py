"""Spelling must not matter, rounding is no evidence, and a claim that does not hold to many digits is not made."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import logit

import calib_core as cc
from calib_core.theory.links import findings
from tests import spellings

# The last seeds are spellings in which floats round σ(t) to 0 or 1 where that matters.
SEEDS = [*range(1, 37), 80, 112, 507, 677]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_known_loss_in_a_random_spelling(seed):
    assert spellings.outcome(seed) == ("right", ""), spellings.case(seed).text


def test_the_spellings_would_show_a_wrong_answer(monkeypatch):
    monkeypatch.setitem(spellings.SPELLINGS, "-", ["({0} - 1.01*{1})"])
    assert "wrong" in [spellings.outcome(seed)[0] for seed in (1, 2, 3, 4)]


@pytest.mark.parametrize(
    "text",
    [
        "(p-y)**2",
        "(y-p)**2",
        "1-p^3/(p^4+(1-p)^4)^(3/4)",
        "acos(sqrt(p))-sqrt(p*(1-p))",
        "1+5*(p^6+(1-p)^6)-6*p^5",
    ],
)
def test_strictly_proper_losses_whose_terms_cancel(text):
    link = cc.link(text)
    assert (link.recoverable, link.proper) == (True, True)
    assert link.score(0.9999) == approx(logit(0.9999))


def test_the_place_where_a_probability_rounds_to_1_is_no_kink():
    assert cc.link("(p-y)^4").recoverable
    assert cc.calibrate("abs(p-y)").minimizer([0.2, 0.8]).tolist() == [-np.inf, np.inf]


def test_numbers_beyond_floats_give_no_verdict():
    assert cc.calibrate("1e16+max(0,1-a)").verdict.calibrated is not False
    with pytest.raises(cc.InputError, match="as good as infinite"):
        cc.calibrate("8**8**8**8**8*max(0,1-a)")


def test_a_planted_kink_is_not_reported(monkeypatch):
    monkeypatch.setattr(findings, "_standstills", lambda loss, scores: [findings.Band(1.0, 0.6, 0.9)])
    loss = cc.Loss.parse("exp(-1.25*a)")
    found = findings.recovery(loss, logit(findings.ETAS) / 2.5)
    assert (found.holds, found.basis) == (None, "undecided")


def test_planted_best_scores_do_not_make_a_loss_proper_or_improper():
    odds, recovered = logit(findings.ETAS), findings.Finding(True, "numerical", "")
    assert findings.properness(cc.Loss.parse("exponential"), odds, recovered).holds is None
    assert findings.properness(cc.Loss.parse("(p - y)^2"), odds / 2, recovered).holds is None


def test_one_against_all_needs_a_link_that_rises():
    three = cc.multiclass("(1-a)^2/(0.5+a^2)", "one_vs_all")
    assert three.gap([0.45, 0.35, 0.2]) == approx(0, abs=1e-9)
    assert three.verdict.calibrated is False


def test_two_sides_that_differ_only_far_out_are_no_margin_loss():
    assert not cc.Loss.parse("where(y > 0, max(0, 1 - t), min(1000, max(0, 1 + t)))").is_margin


@pytest.mark.parametrize(
    ("name", "formula", "strength"),
    [
        ("logistic", "η = σ(t)", 4),
        ("exponential", "η = σ(2t)", 4),
        ("squared", "η = (t + 1)/2", 8),
        ("hinge", None, 0),
        ("log(1 + exp(-y*(t + 0.4)))", "η = σ(t + 0.4)", 4),
    ],
)
def test_the_link_by_name_and_its_strong_properness(name, formula, strength):
    link = cc.link(name)
    assert (link.formula, link.strong_properness) == (formula, approx(strength))


@pytest.mark.parametrize("guard", [1e-7, 5e-5])
def test_a_guard_inside_the_logarithm_loses_the_chances_below_it(guard):
    found = cc.link(f"-y*log(p + {guard}) - (1 - y)*log(1 - p + {guard})").recovery
    assert (found.holds, found.within) == (False, approx(guard, rel=1e-3))


def test_noise_in_a_small_weight_is_not_taken_for_a_fall_to_0():
    assert cc.link("sqrt((1-a)^2+1e-8)").strong_properness == approx(1e-4, rel=1e-3)
