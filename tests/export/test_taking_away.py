"""What slides, captions and offline files hold."""

import json
import re

import pytest

from calib_core.app.views.bound import Bound
from calib_core.app.views.costs import Costs
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.panel import Panel
from calib_core.app.views.training import Training
from calib_core.export.offline import offline_file
from calib_core.export.site.figures import computed
from calib_core.export.site.grids import Allowance
from tests.export.published import Frames, variants_in

LATEX = r"\frac{1}{\ln 2}\ln\left(1+e^{-k z}\right)"
OTHER = r"\max\{0, 1-z\}^{2}"


def texts_in(value):
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in texts_in(part)]
    return [value] if isinstance(value, str) else []


@pytest.mark.parametrize(
    "view",
    [
        Explorer(loss=LATEX, compare=(OTHER,), weighted=True, gamma=0.3, lecture=True),
        Costs(loss=LATEX, losses=(OTHER,), lecture=True),
        Bound(loss=LATEX, lecture=True),
        Training(loss=LATEX, losses=(OTHER,), n=100, splits=2, lecture=True),
    ],
    ids=lambda view: type(view).__name__,
)
def test_no_slide_shows_raw_latex_and_each_typesets_the_loss(view):
    for slide in view.slides():
        shown = [slide.title, *texts_in(json.loads(slide.panel.picture()))]
        assert [text for text in shown if re.search(r"\\|\^\{", text)] == []
        has_no_loss = {*slide.panel.charts} <= {"points", "law"}
        assert (view.chosen.latex in slide.panel.view.typeset(slide.panel.charts)) != has_no_loss


def test_a_compared_formula_is_marked_as_such_and_only_where_it_is_drawn():
    view = Explorer(compare=("exp(-2*a)",), lecture=True)
    typeset = [view.typeset(slide.panel.charts) for slide in view.slides()]
    assert [len(each) for each in typeset] == [1, 0, 1, 1, 0, 1]
    assert typeset[0][0].startswith(r"\text{compared with}")


def test_only_the_last_slide_has_the_table_of_compared_losses():
    slides = Explorer(compare=("ramp", "squared"), lecture=True).slides()
    assert [bool(slide.panel.scene().table) for slide in slides] == [False] * 5 + [True]


@pytest.mark.parametrize("name", ["gap", "psi", "infima", "minimizer"])
def test_with_answers_hidden_a_chart_is_the_same_for_any_loss(name):
    def visible(loss):
        panel = Panel(Explorer(loss=loss, eta=0.7, compare=(f"2*({loss})",)), (name,), axes=Explorer().ranges())
        return [trace for trace in json.loads(panel.picture())["charts"][0]["data"] if trace.get("meta") != "answer"]

    assert visible("max(0, 1 - a, 1 - 3*a)") == visible("exp(-a)")


def test_a_caption_gives_the_parameters_of_every_loss():
    for view in (Explorer(compare=("exp(-k*a)",)), Costs(losses=("exp(-k*a)",))):
        assert "exp(-k*a) with k = 3" in view.with_key("q.1.k", "3").subject


def saved_picture(view):
    return json.loads(variants_in(offline_file(view).decode())[0]["picture"])


def test_an_offline_file_opens_on_the_saved_state():
    picture = saved_picture(Explorer(loss="2*max(0, 1 - t)", neg="max(0, 1 + t)", gamma=1 / 3, eta=0.123))
    assert [slider["value"] for slider in picture["sliders"]] == [0.123, 1 / 3]
    assert picture["texts"]["headline"].startswith("Calibrated (proved)")


@pytest.mark.parametrize("options", [{}, {"weighted": True}, {"uneven": True, "rho": 0.25}])
def test_an_offline_files_axes_hold_psi_at_every_gamma(options):
    view = Explorer(loss="squared", **options)
    frames = Frames(computed(Panel(view, ("psi",), ("gamma",)), Allowance(20, 20, 10**7)).frames)
    assert len(frames.stops["gamma"]) == 19
    for gamma in frames.stops["gamma"]:
        cal, axes = view.moved({"gamma": gamma}).calibration, json.loads(frames.at(gamma=gamma)["psi", "shape"])["axes"]
        assert cal.max_eps <= axes["xaxis"]["range"][1]
        assert cal.psi(cal.max_eps) <= axes["yaxis"]["range"][1]
