from dataclasses import replace

import numpy as np
import pytest

import calib_core as cc
from calib_core.app.views.panel import Panel
from calib_core.app.views.real_data import compare, profit_scene
from calib_core.app.views.training import Training
from calib_core.costs.noise_families import FAMILIES
from calib_core.data.dataset import make_dataset
from calib_core.data.table import read_table
from calib_core.training.town import GRID, Town
from calib_core.training.trials import boosting_trial, learning_curves, linear_trial, town_bound

SQUARED, LOGISTIC = cc.Loss.parse("squared"), cc.Loss.parse("logistic")


def test_regrets_match_their_definitions():
    town = Town(family="laplace")
    trial = linear_trial(town, SQUARED, 200, seed=0, lam=0.01)
    f, stake, pos, neg = trial.scores, town.h(GRID) - town.gamma, town.model.eta_pos, town.model.eta_neg
    assert trial.regrets.regret == pytest.approx(np.mean(np.abs(stake) * ((f > 0) != (stake > 0))))
    excess = pos * (1 - f) ** 2 + neg * (1 + f) ** 2 - 4 * pos * neg / (pos + neg)
    assert trial.regrets.surrogate == pytest.approx(excess.mean())


def test_ignoring_costs_hurts_under_skewed_noise():
    town = Town(family="lognormal", sigma=2.0)
    aware, blind = (linear_trial(town, LOGISTIC, 8000, 0, 0.01, ignore).regrets.regret for ignore in (False, True))
    assert blind > 5 * aware


def test_on_a_curved_boundary_the_line_stalls_and_boosting_does_not():
    town = Town("curved")
    few, many = (linear_trial(town, LOGISTIC, n, 0, 0.01).regrets.surrogate for n in (1000, 10_000))
    regret, surrogate = boosting_trial(town, LOGISTIC, 3000, 0, rounds=40).regrets
    assert many > 0.9 * few
    assert surrogate[40] < surrogate[20] < surrogate[10] < many
    assert (town_bound(town, LOGISTIC).psi(regret) <= surrogate).all()


def test_learning_curves_fall_with_n_rise_with_noise_and_stay_under_their_bounds():
    quiet, loud = learning_curves([(Town(sigma=sigma), SQUARED) for sigma in (1.0, 3.0)], seed=0, lam=0.01)
    assert quiet.regret[:, -1].mean() < 0.1 * quiet.regret[:, 0].mean()
    assert (loud.regret.mean(axis=0) > quiet.regret.mean(axis=0)).all()
    assert (quiet.regret <= quiet.bound).all()


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_trains(family):
    assert "so its regret is at most" in Panel(Training(n=200).with_noise(family)).scene().headline


def test_a_loss_that_is_not_convex_is_marked():
    scene = Panel(Training(loss="sigmoid", n=200)).scene()
    assert (scene.tone, "local" in scene.headline) == ("doubt", True)


@pytest.mark.parametrize(
    ("view", "words"),
    [(Training(sigma=1.0, n=1500), "Boosting is ahead"), (Training(loss="exponential", sigma=12.0, n=200), "noise")],
)
def test_the_sentence_on_boosting_follows_the_regrets(view, words):
    assert words in Panel(replace(view, tab="boosting", boundary="curved", round=60)).scene().headline


def test_a_feature_that_gives_the_outcome_away_is_suspected():
    z = np.random.default_rng(0).normal(size=200)
    rows = "\n".join(["leak,z", *(f"{int(value > 0)},{value}" for value in z)])
    data = make_dataset(read_table(rows.encode()), gamma=0, outcome="z", features=["leak"])
    outcome = compare(data, Training(splits=3).settings)
    assert "perfectly" in outcome.warnings[0]
    assert "Tied for best" in profit_scene(outcome.methods, ["profits"]).headline
