import numpy as np
import pytest

import calib_core as cc
from calib_core.app.navigation.sitemap import snippet_of
from calib_core.app.views.classes import Classes
from calib_core.app.views.panel import Panel


def texts(scene):
    return {readout.key: readout.value for chart in scene.charts.values() for readout in chart.readouts}


def test_it_opens_on_a_failure_of_the_hinge():
    scene = Panel(Classes()).scene()
    assert scene.headline.startswith("Not calibrated for three classes (proved), though it is for two")
    assert [texts(scene)[key] for key in ("gap", "predicts", "likeliest")] == ["0", "1, 2 or 3", "1"]
    assert "nor for two" in Panel(Classes(loss="perceptron")).scene().headline


def test_a_frame_shows_what_the_picture_does():
    view = Classes(loss="logistic", rule="pairwise", p1=0.125, p2=0.6)
    assert texts(view.scene(view.charts(), view.ranges(), draft=True)) == texts(Panel(view).scene())


def test_the_five_rules_in_one_sentence():
    assert (
        Panel(Classes(tab="rules"))
        .scene()
        .headline.startswith("Calibrated under softmax and constrained. Not under max, pairwise and one vs all")
    )


@pytest.mark.parametrize(("p1", "p2"), [(0.9, 0.1), (0.45, 0.55), (0.1, 0.35), (0, 1), (0.7, 0.3)])
def test_a_distribution_survives_its_link(p1, p2):
    view = Classes().acted("move p1 p2", f"{p1} {p2}")
    assert Classes.from_link(view.to_query()) == (view, []) and view.p == pytest.approx([p1, p2, 1 - p1 - p2])


def test_links_that_give_no_distribution_or_no_margin_loss():
    assert Classes.from_link({"p1": "0.9"}) == (Classes(p1=0.9, p2=0.1), [])
    assert "at most 1" in Classes.from_link({"p1": "0.6", "p2": "0.6"})[1][0]
    view, (note,) = Classes.from_link({"loss": "exp(-t)", "neg": "2*exp(t)", "rule": "pairwise"})
    assert "margin loss" in note and view.rule == "pairwise"


def test_the_snippet_computes_the_page():
    names = {}
    exec(snippet_of(Classes(loss="focal", params=(("p", 1.0),), rule="softmax")), names)  # noqa: S102
    assert names["three"] == cc.multiclass(cc.Loss.parse("focal", {"p": 1}), "softmax")
    assert np.allclose(names["p"], [0.45, 0.35, 0.2])
