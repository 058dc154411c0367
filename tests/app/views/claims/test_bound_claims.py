import itertools

import numpy as np
import pytest

import calib_core as cc
from calib_core.app.views.bound import Bound
from calib_core.app.views.panel import Panel
from tests.app.views.claims import oracle
from tests.app.views.claims.oracle import read, readouts

EXTREMES = [0.0, 1e-9, -40.0, 1000.0, -1000.0, 1e150]


def scene(view):
    return Panel(view).scene()


@pytest.mark.parametrize("loss", oracle.SIDES)
def test_the_theorems_headline_gives_the_classifiers_own_regrets(loss):
    random = np.random.default_rng(len(loss))
    for gamma, extreme in itertools.product((0.5, 0.3), EXTREMES):
        eta, scores = random.uniform(0.02, 0.98, 3).round(2), np.append(random.normal(size=2).round(2), extreme)
        view = Bound(loss=loss, gamma=gamma, tab="proof", points=tuple((1.0, each) for each in eta.tolist()))
        shown = scene(view.moved({f"f.{at + 1}": score for at, score in enumerate(scores)}))
        regret = np.mean(2 * np.abs(eta - gamma) * ((scores > 0) != (eta > gamma)))
        surrogate = np.mean(oracle.risk(loss, eta, 1 - eta, scores) - oracle.least(loss, eta, 1 - eta))
        sign = "=" if "is met" in shown.headline else "≤"
        said_regret, psi, said = read(f"the regret is #, and ψ of it is # {sign} #,", shown.headline)
        assert (said_regret, said) == pytest.approx((regret, surrogate), rel=1e-3, abs=1e-6)
        assert psi == said if sign == "=" else psi <= said
        links = [read("#", link)[0] for link in shown.mirrored.values()]
        assert links == sorted(links)
        assert (links[0], links[-1]) == (psi, said)


def test_numbers_that_break_the_theorem_are_not_said_to_meet_it(monkeypatch):
    view = Bound(loss="squared").meeting_the_bound()
    true_psi = cc.Calibration.psi
    monkeypatch.setattr(cc.Calibration, "psi", lambda cal, eps: 2 * true_psi(cal, eps))
    assert "undecided" in Panel(view, ()).scene().headline


def test_the_note_on_the_witnesss_scores_goes_when_they_move():
    for loss in ("1/(1 + log(1 + max(a, 0)))", "where(y > 0, max(0, 1 - t), exp(t))"):
        view = Bound(loss=loss).meeting_the_bound()
        assert "stands in" in view.witness_note
        assert view.moved({"f.1": -1}).witness_note is None


@pytest.mark.parametrize("gamma", [0.5, 0.3])
@pytest.mark.parametrize("loss", [*oracle.SIDES, "max(0, 1 - a, 1 - 1.000001*a)"])
def test_the_sequence_ends_where_its_headline_says(loss, gamma):
    last = scene(Bound(loss=loss, gamma=gamma, tab="consistency", step=50))
    regrets = next(trace["y"] for trace in last.charts["sequence"].traces if trace["name"] == "regret")
    if stays := read("a regret of at least # stays", last.headline):
        assert 0 < stays[0] <= regrets.min() * (1 + 1e-9)
    else:
        assert read("At the last step it is #", last.headline)[0] == pytest.approx(regrets[-1], rel=5e-3)
        assert regrets[-1] < 0.02


@pytest.mark.parametrize(("setting", "sigma"), [("plain", 1.0), ("costs", 0.0), ("costs", 1e-4), ("costs", 2.0)])
@pytest.mark.parametrize("loss", [*oracle.SIDES, "softplus(20*(1 - a))/20"])
def test_a_predicted_rate_is_the_slope_beside_it(loss, setting, sigma):
    shown = scene(Bound(loss=loss, tab="rates", setting=setting, sigma=sigma, beta=2.0))
    text, values = shown.headline, readouts(shown)
    assert not ("logistic" in text and (loss == "logistic" or sigma == 0))
    if not (order := read("order s = #", text)):
        assert values["predicted"] == "–"
        assert text.startswith("Not calibrated") == (not cc.calibrate(loss).verdict.calibrated)
        assert sigma or loss == "perceptron"
        return
    limits = (1 / order[0], 3 / (order[0] + 2))
    slopes = [float(values[f"slope {name} bound"]) for name in ("plain", "low-noise")]
    assert float(values["predicted"]) == pytest.approx(limits[1], abs=1e-3)
    if "not settled" in text:
        assert slopes != pytest.approx(limits, rel=0.04)
    else:
        assert slopes == pytest.approx(limits, rel=0.06)


def test_a_caption_gives_the_state_that_its_tab_draws():
    view = Bound(gamma=0.3, weighted=True)
    assert view.subject == "loss: hinge, weighted by cost, γ = 0.3"
    assert Bound(gamma=0.3, weighted=True, tab="rates").subject == "loss: hinge, γ = 0.5"
    assert "costs 1.999998 and a false negative 2e-06" in Bound(gamma=0.999999).threshold_note
