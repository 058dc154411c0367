import numpy as np
import pytest

import calib_core as cc
from calib_core.app.views.examples import GALLERY
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.panel import Panel
from calib_core.app.views.wording.calibration import reasoning
from tests.sample_losses import reference

T = np.linspace(-3, 3, 25)


@pytest.mark.parametrize(
    ("example", "calibrated"),
    list(zip(GALLERY, [False, False, True, True, True, False, True, False, False, True], strict=True)),
    ids=[example.title for example in GALLERY],
)
def test_gallery(example, calibrated):
    assert Explorer.from_link(example.view.to_query()) == (example.view, [])
    assert example.view.calibration.verdict.calibrated is calibrated
    assert example.matches(example.view.moved({"eta": 0.1}))
    assert not example.matches(Explorer())


def test_comparison_table():
    view = Explorer(loss="logistic", compare=("perceptron", "savage", "1 - a + abs(a)^1.5"), scaled=True, r=0.04)
    assert Panel(view).scene().table.rows == (
        ("logistic", "yes (proved)", "yes (proved)", "2", "0.234"),
        ("perceptron (cannot be scaled)", "yes (proved)", "no (proved)", "–", "1"),
        ("Savage", "no", "yes (proved)", "2", "0.2"),
        ("1 - a + abs(a)^1.5", "yes (proved)", "yes (proved)", "3", "0.646"),
    )


@pytest.mark.parametrize(
    "case", [case for case in reference("typed_losses") if "means" in case], ids=lambda case: case["means"]
)
def test_a_loss_is_the_same_as_two_sides_and_back(case):
    view = Explorer(loss=case["text"], params=tuple(sorted(case.get("params", {}).items())))
    apart = view.with_two_sides(True)
    assert apart.neg
    for other in (apart, apart.with_two_sides(False)):
        np.testing.assert_allclose(other.chosen([[1], [-1]], T), view.chosen([[1], [-1]], T), atol=1e-13)


@pytest.mark.parametrize(
    ("loss", "words"),
    [
        ("exp(-2a)", ["is convex", "slope -2 at 0", "Theorem 3", "order 2", "r^(1/2)"]),
        ("max(1 - 2a, 1 - a, 0)", ["kink at 0", "-2 on the left", "0 up to a regret of 0.333"]),
        ("min(2, exp(-a))", ["not convex", "does not decide", "grid"]),
        ("zero-one", ["jumps at 0", "order 1"]),
    ],
)
def test_reasoning(loss, words):
    text = " ".join(reasoning(cc.calibrate(loss)))
    assert [word for word in words if word not in text] == []


@pytest.mark.parametrize(
    ("loss", "shape"),
    [("DWD", "proved"), ("a^2 + cos(a) - a", "numerical"), ("focal", "no"), ("min(900, exp(-a))", "no"), ("0/1", "no")],
)
def test_convexity(loss, shape):
    assert cc.convexity(loss) == shape


def test_a_catalogue_loss_gets_its_name_back_from_two_sides():
    view = Explorer(loss="truncated hinge", params=(("c", 1.2),))
    assert view.with_two_sides(True).with_two_sides(False) == view


def test_the_bound_stays_a_setting_when_the_sides_are_given_apart():
    view = Explorer(loss="-a", bounded=True, bound=0.5).acted("two sides", "1").acted("bound", "2")
    assert (view.loss, view.neg) == ("-t", "t")
    assert view.calibration.gap(0.75) == pytest.approx(1)


def test_bounded_scores_hold_for_a_compared_loss_too():
    view = Explorer(bounded=True, bound=0.5).acted("add to compare", "-a").acted("add to compare", "squared")
    view.check()
    assert view.compare == ("-a", "squared") and view.losses[1](1, 3.0) == -0.5
    assert view.acted("remove from compare", "-a").compare == ("squared",)
