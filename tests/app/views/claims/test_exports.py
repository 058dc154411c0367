"""A value that is moved to be drawn is exported as it is."""

import numpy as np
import pytest

from calib_core.app.views.bound import Bound
from calib_core.app.views.costs import Costs
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.panel import Panel
from calib_core.app.views.training import Training
from calib_core.training.trials import SIZES
from tests.app.views.claims import oracle
from tests.app.views.claims.oracle import exported
from tests.app.views.test_panel import read_frames


@pytest.mark.parametrize("eta", [0.0, 1e-9, 0.3, 1.0])
def test_the_best_score_in_the_risk_chart(eta):
    with np.errstate(divide="ignore"):
        best = np.log(eta) - np.log(1 - eta)
    view = Explorer(loss="logistic", eta=eta)
    assert exported(view, "risk", "C*")[0] == pytest.approx([best], rel=1e-3)
    assert exported(view, "risk", "gap H")[0] == pytest.approx([best, best], rel=1e-3)
    chart = Panel(view).scene().charts["risk"]
    (dot,) = (trace for trace in chart.traces if trace["name"] == "C*")
    assert dot["x"] == pytest.approx(np.clip(best, *chart.x.span), rel=1e-3)
    assert ("x" in dot["hoverinfo"]) == (eta == 0.3)


def test_endless_best_scores():
    eta, score = exported(Explorer(loss="sigmoid"), "minimizer", "t* = ±∞")
    assert eta.size > 100
    assert (score == np.sign(eta - 0.5) * np.inf).all()
    assert exported(Bound(loss="sigmoid"), "scores", "best score")[1].tolist() == [-np.inf, -np.inf, np.inf, np.inf]


@pytest.mark.parametrize("score", [5.0, 300.0, 1000.0])
def test_a_classifier_off_the_chart(score):
    view = Bound(loss="exponential", points=((1.0, 0.2),), scores=(("1", score),))
    assert exported(view, "scores", "wrong")[1] == [score]
    surrogate = oracle.risk("exponential", 0.2, 0.8, score) - 0.8
    assert exported(view, "plane", "your classifier")[1] == pytest.approx([surrogate])


def test_a_curve_that_leaves_the_chart():
    a, values = exported(Explorer(loss="exp(-a) + 1/a^2"), "loss", "your loss")
    with np.errstate(divide="ignore", over="ignore"):
        assert values == pytest.approx(np.exp(-a) + 1 / a**2)
    assert np.inf in values


def test_zeros_on_log_axes():
    eps, psi = exported(Costs(loss="perceptron", log=True), "bound", "perceptron")
    assert (eps.size > 10, psi.tolist()) == (True, [0] * eps.size)


def test_learning_curves_are_at_their_sample_sizes():
    view = Training(tab="curves", losses=("squared",), loss="squared").with_noise("zero_one")
    assert exported(view, "quiet", "squared")[0].tolist() == list(SIZES)


def test_frames_carry_the_true_values_too():
    middle, end = read_frames(Panel(Explorer(loss="logistic"), ("risk",)).frames({"eta": (0.6, 1.0)}))
    assert ["inf" in str(list(frame.values())) for frame in (middle, end)] == [False, True]
