from dataclasses import replace

import numpy as np
import pytest

from calib_core import InputError
from calib_core.app.views.panel import Panel
from calib_core.app.views.training import Training
from calib_core.app.views.wording.training import boosting_headline
from calib_core.theory.regret import Regrets
from calib_core.training.trials import Trial, linear_trial
from tests.app.views.claims.oracle import read

LEADERS = {
    "Boosting is ahead in both": (-1, -1),
    "The line is ahead in both": (1, 1),
    "Boosting and the line are level": (0, 0),
    "Boosting has the lower surrogate regret, but the line has": (1, -1),
    "The line has the lower surrogate regret, but boosting has": (-1, 1),
    "Boosting has the lower surrogate regret, but neither": (0, -1),
    "The line has the lower surrogate regret, but neither": (0, 1),
}


@pytest.mark.parametrize(
    "view",
    [Training(loss="hinge"), Training(sigma=0.0, n=50), Training(loss="perceptron", n=100)],
    ids=lambda view: view.loss,
)
def test_who_is_ahead_is_read_from_both_regrets(view):
    for at in range(0, 61, 4):
        scene = Panel(replace(view, tab="boosting", round=at)).scene()
        dots = {trace["name"]: np.append(trace["x"], trace["y"]) for trace in scene.charts["models"].traces}
        (said,) = (signs for start, signs in LEADERS.items() if scene.headline.startswith(start))
        assert said == tuple(np.sign((dots["boosting"] - dots["linear"]).round(14)))
        path = next(trace["y"] for trace in scene.charts["rounds"].traces if trace["name"] == "boosting")
        assert ("lowest later" in scene.headline) == (path[at:].min() == path.min() < path[at])
        assert not (view.sigma == 0 and "noise" in scene.headline)


def test_a_note_is_given_under_the_fit_that_it_is_about():
    boosted = Trial(np.zeros((1, 1)), Regrets(np.ones(1), np.ones(1)), None)
    linear = Trial(np.zeros(1), Regrets(2.0, 2.0), "It has not converged.")
    assert boosting_headline(boosted, linear, 0, noisy=True)[0].endswith("regrets. Linear: It has not converged.")


@pytest.mark.parametrize("seed", range(6))
def test_the_hinges_bound_is_its_surrogate_regret_rounded_up(seed):
    view = Training(loss="hinge", n=100, seed=seed)
    surrogate = linear_trial(view.town, view.chosen, view.n, seed, view.lam).regrets.surrogate
    bound, regret = read("at most #. In fact it is #", Panel(view).scene().headline)
    assert regret <= surrogate <= bound <= 1.005 * surrogate


def test_a_refused_gamma_is_outside_the_range_quoted():
    gamma = Training().town.model.h.max() + 1e-6
    with pytest.raises(InputError) as refused:
        Panel(Training(gamma=gamma)).scene()
    assert read("from # to #", str(refused.value))[1] < gamma


def test_no_sigma_is_quoted_for_an_outcome_that_has_none():
    view = Training(tab="curves", losses=("squared",), loss="squared").with_noise("zero_one")
    quiet, loud = Panel(view).scene().charts.values()
    assert quiet.traces[0]["y"].tolist() == loud.traces[0]["y"].tolist()
    assert "σ" not in quiet.title + loud.title + replace(view, tab="boosting").subject
