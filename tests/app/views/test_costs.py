import json

import plotly.graph_objects as go
import pytest

from calib_core import InputError
from calib_core.app.views import examples
from calib_core.app.views.costs import LAYERS, TABS, Costs
from calib_core.app.views.panel import Panel
from calib_core.app.views.residuals import pasted
from calib_core.costs.noise_families import FAMILIES

ALL_CHARTS = tuple(dict.fromkeys(sum(TABS.values(), ())))
EDGES = [
    {"sigma": 0.0},
    {"gamma": -5.0, "log": True},
    {"gamma": 0.5, "x": 0.0, "spread": "boundary"},
    {"spread": "rising"},
]


@pytest.mark.parametrize("edge", EDGES, ids=str)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_draws_at_the_edges(family, edge):
    panel = Panel(Costs(noise=family, layers=LAYERS, losses=("hinge", "perceptron"), **edge), ALL_CHARTS)
    picture = json.loads(panel.picture(), parse_constant=pytest.fail)
    assert "nan" not in " ".join(picture["texts"].values())
    assert panel.frames({"gamma": (0.0, 0.5, 2.0)})


@pytest.mark.parametrize("example", examples.COSTS, ids=lambda example: example.title)
def test_examples_are_valid_links_and_figures(example):
    assert Costs.from_link(example.view.to_query()) == (example.view, [])
    for chart in Panel(example.view, ALL_CHARTS).scene().charts.values():
        go.Figure(chart.figure())


def test_a_guarantee_that_fails_is_not_drawn_and_the_page_says_why():
    scene = Panel(Costs(tab="guarantees", noise="laplace")).scene()
    drawn = {trace["name"]: trace["x"].size > 0 for trace in scene.charts["guarantees"].traces}
    assert (drawn["(A) bounded variance"], drawn["(B) sub-Gaussian"]) == (True, False)
    assert "Laplace noise is not among the sub-Gaussian" in scene.headline


def test_the_hinge_is_flat_and_the_others_climb():
    lines = {trace["name"]: trace["y"] for trace in Panel(Costs(tab="noise")).scene().charts["noise"].traces}
    assert lines["hinge"] == pytest.approx(0.1)
    assert all(lines[name][-1] > 3 * lines[name][0] for name in ("squared", "exponential", "logistic"))


@pytest.mark.parametrize(
    ("view", "words"),
    [
        (Costs(), "only order ε³"),
        (Costs(sigma=0), "Without noise"),
        (Costs(gamma=0), "outside the range"),
        (Costs(gamma=0, spread="boundary"), "outside the range"),
        (Costs(spread="boundary"), "unbounded"),
        (Costs(layers=("simulated",)), "Measured"),
    ],
)
def test_the_sentence_on_guarantees_follows_the_slopes(view, words):
    assert words in Panel(view, ("guarantees",)).scene().headline


def test_a_loss_keeps_its_parameters_when_another_takes_the_focus():
    view = Costs(loss="max(0, c - a)^2", params=(("c", 3.0),)).with_focus("hinge")
    assert [loss(1, 0) for loss in view.compared][-1] == 9


def test_a_link_to_a_family_gets_its_scale():
    assert Costs.from_link({"noise": "zero_one"})[0].gamma == 0.5
    assert Costs.from_link(Costs(noise="zero_one").to_query())[0].gamma == 2


def test_a_pasted_column_settles_its_own_decimal_mark():
    assert pasted("-0,523\n1,482\n-0,96") == (-0.523, 1.482, -0.96)
    with pytest.raises(InputError, match="ambiguous"):
        pasted("2,523\n1,482\n7")
