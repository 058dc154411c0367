import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from calib_core.app.views.costs import Costs
from calib_core.app.views.panel import Panel
from calib_core.app.views.wording import costs as cost_wording
from calib_core.costs.noise_families import FAMILIES
from calib_core.losses.loss import Loss
from tests.app.views.claims import oracle
from tests.app.views.claims.oracle import read

CALIBRATED = ("hinge", "ramp", "sigmoid", "truncated hinge", "squared", "Savage", "logistic")


def said_of_each(text):
    """Each loss that a sentence on the noise names, with its verb."""
    clauses = re.findall(r"(\w+) (?:the bound|the gap|that) of (.*?)(?=, (?:and )?\w+ that of|\.$)", text)
    return {name: verb for verb, names in clauses for name in re.split(", | and ", names)}


def gaps(loss, model):
    """With the noise, and with the same stakes made sure."""
    stake = model.stake
    sure = oracle.gap(loss, np.maximum(stake, 0), np.maximum(-stake, 0), stake)
    return oracle.gap(loss, model.eta_pos, model.eta_neg, stake), sure


@pytest.mark.parametrize("family", FAMILIES)
def test_noise_is_said_to_weaken_only_the_bounds_that_it_weakens(family):
    view = Costs(losses=CALIBRATED).with_noise(family)
    said, model = said_of_each(Panel(view).scene().headline), view.mailing.model
    assert set(said) == set(CALIBRATED)
    for loss, verb in said.items():
        noisy, sure = (oracle.most_regret(model.stake, each, 0.003) for each in gaps(loss, model))
        assert verb == ("spares" if noisy == pytest.approx(sure) else "weakens" if noisy > sure else "strengthens")


@pytest.mark.parametrize("family", FAMILIES)
def test_the_sentence_on_one_person_follows_their_gaps(family):
    for sigma, x in itertools.product((0.0, 0.7, 3.0), (0.1, 0.5, 0.64)):
        view = replace(Costs(losses=CALIBRATED, tab="person").with_noise(family), sigma=sigma, x=x)
        text, person = Panel(view, ("scaling",)).scene().headline, view.mailing.people(np.array([x]))
        added = min(person.eta_pos[0], person.eta_neg[0])
        assert ("nothing is at stake" in text) == (x == 0.5)
        if x == 0.5 or not added:
            assert x == 0.5 or "label is sure" in text
            continue
        assert read("Noise adds # to both", text) == pytest.approx([added], rel=5e-3)
        assert set(said_of_each(text)) == set(CALIBRATED)
        for loss, verb in said_of_each(text).items():
            noisy, sure = np.ravel(gaps(loss, person))
            assert {"shrinks": noisy < sure, "widens": noisy > sure, "spares": abs(noisy / sure - 1) < 2e-4}[verb]


@pytest.mark.parametrize("sigma", [0.0, 0.3, 1.0, 2.5])
def test_the_guaranteed_regret_is_rounded_up(sigma):
    view = Costs(tab="noise", sigma=sigma, r=0.0371, losses=("hinge", "squared"), loss="squared")
    stake = np.abs(view.mailing.model.stake)
    size = stats.foldnorm.mean(stake / sigma, scale=sigma) if sigma else stake
    truth = [0.0371, oracle.most_regret(stake, stake**2 / size, 0.0371)]
    said = read("0.0371 means a regret of at most # with hinge, # with squared", Panel(view).scene().headline)
    assert all(true * (1 - 1e-9) <= bound <= true * 1.005 for bound, true in zip(said, truth, strict=True))


@pytest.mark.parametrize("sigma", [0.0, 1.0])
@pytest.mark.parametrize("loss", ["perceptron", "max(0, 1 - a, 1 - 2a)", "where(y > 0, 1.657*exp(-t), exp(t))"])
def test_a_bound_is_said_to_stay_at_0_only_where_it_does(loss, sigma):
    view = Costs(loss=loss, sigma=sigma)
    text, model = Panel(view).scene().headline, view.mailing.model
    free = np.abs(model.stake)[gaps(loss, model)[0] < 1e-12].max(initial=0)
    assert 0.99 * free <= (read("stays at 0 up to a regret of #", text) or [0])[0] <= free
    assert ("still positive" in text) == (free == 0)


def test_without_noise_none_is_blamed():
    assert "Every label is sure" in Panel(Costs(sigma=0)).scene().headline


def test_zhangs_constant_still_works_as_quoted():
    s, c = read("s = # and c = #", cost_wording.zhang_sentence(Loss.parse("exponential")))
    eps = np.geomspace(1e-3, 1, 50)
    assert ((eps / 2) ** s <= c**s * (1 - np.sqrt(1 - eps**2))).all()


def test_constants_that_were_not_found_are_not_said_not_to_exist(monkeypatch):
    monkeypatch.setattr(cost_wording, "zhang_condition", lambda _: None)
    assert "could be established" in cost_wording.zhang_sentence(Loss.parse("logistic"))
    assert "not calibrated" in cost_wording.zhang_sentence(Loss.parse("perceptron"))
