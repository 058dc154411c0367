"""Wherever a loss's curves cannot be trusted, every page says so, with the reason."""

import json
from dataclasses import replace

import pytest

import calib_core as cc
from calib_core.app.views import bound, costs, explorer
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.formula_check import FormulaCheck
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import Panel
from calib_core.app.views.training import Training
from calib_core.app.views.wording.calibration import reasoning
from calib_core.app.views.wording.costs import zhang_sentence
from calib_core.theory.verdict import unresolved

# The first has a proof of calibration, which must not vouch for its curves.
LOSSES = ["1e12 + exp(-a)", "exp(-a) + sin(a^2) + 1"]


def assert_warns(panel, loss):
    picture = json.loads(panel.picture())
    texts = picture["texts"]
    assert texts["tone"] == "doubt"
    assert "undecided" in texts["headline"].lower()
    assert unresolved(cc.Loss.parse(loss)) in texts["headline"]
    return picture


@pytest.mark.parametrize("loss", LOSSES)
def test_every_tab_and_its_exported_figures(loss):
    views = [
        *(explorer.Explorer(loss=loss, tab=tab) for tab in explorer.TABS),
        explorer.Explorer(loss=loss, gamma=0.3, weighted=True),
        explorer.Explorer(compare=("squared", loss)),
        FormulaCheck(loss=loss, claim="1 - sqrt(1 - eps^2)"),
        *(bound.Bound(loss=loss, tab=tab) for tab in bound.TABS),
        *(costs.Costs(loss=loss, tab=tab) for tab in costs.TABS),
        *(costs.Costs(losses=("perceptron", loss), tab=tab) for tab in ("main", "person", "noise")),
        *(Training(loss=loss, tab=tab, n=40) for tab in ("linear", "boosting")),
    ]
    for view in views:
        assert assert_warns(Panel(view), loss)["subject"].startswith("Undecided")


def test_a_loss_among_the_learning_curves():
    assert_warns(Panel(Training(tab="curves", loss="squared", losses=(LOSSES[0],))), LOSSES[0])


@pytest.mark.parametrize("loss", LOSSES)
def test_nothing_is_concluded_beside_the_warning(loss):
    assert Panel(explorer.Explorer(compare=(loss,))).scene().table.rows[1][3:] == ("undecided", "undecided")
    assert unresolved(cc.Loss.parse(loss)) in reasoning(cc.calibrate(loss))[-1]
    assert "undecided" in zhang_sentence(cc.Loss.parse(loss))
    assert bound.Bound(loss=loss).meeting_the_bound().witness_note is None
    assert cc.check_formula(cc.calibrate(loss), "psi", "eps").outcome == "undecided"


def test_a_loss_that_is_not_drawn_spoils_no_figure():
    assert Panel(costs.Costs(losses=(LOSSES[0],), tab="guarantees")).scene().tone == "plain"


def test_a_lesson_without_a_headline_and_an_exercise():
    course, loss = Lessons().course, LOSSES[0]
    lesson = replace(course.items[1], start=explorer.Explorer(loss=loss), headline=False)
    assert_warns(Panel(Lessons(course=replace(course, items=(lesson,)))), loss)
    exercise = replace(Exercises().by_id["exponential-psi"], loss=loss)
    scene = Panel(Exercises(course=replace(course, items=(exercise,)))).scene()
    assert (scene.tone, unresolved(cc.Loss.parse(loss)) in scene.headline) == ("doubt", True)
