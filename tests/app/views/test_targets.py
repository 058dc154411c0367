"""The pages for abstaining and ranking, and the table of all targets."""

import numpy as np
import pytest
from pytest import approx

import calib_core as cc
from calib_core.app.navigation.sitemap import snippet_of
from calib_core.app.views.abstaining import Abstaining
from calib_core.app.views.aims import row_of
from calib_core.app.views.examples import ABSTAINING
from calib_core.app.views.panel import Panel, draft_at
from calib_core.app.views.ranking import ThreeItems
from calib_core.cli import main


def readouts(scene):
    return {each.key: each.value for chart in scene.charts.values() for each in chart.readouts}


def test_the_band_starts_where_it_works_stays_when_the_cost_moves_and_is_set_again():
    start = Abstaining()
    assert Panel(start).scene().tone == "good"
    for dearer in (start.acted("cost", "0.3"), start.moved({"cost": 0.3})):
        assert dearer.band == approx(np.log(4))
        assert Panel(dearer).scene().headline == (
            "Not calibrated for abstaining (proved): H = 0 for η from 0.2 to 0.3 and from 0.7 to 0.8. "
            "It works with δ ≈ 0.8473."
        )
        assert dearer.scene((), dearer.ranges(), draft=True).headline == Panel(dearer).scene().headline
        assert dearer.acted("fit band", "").found.verdict.calibrated
    band = dearer.sliders()[1]
    assert [dearer.moved({"band": it}).found.verdict.calibrated for it in band.stops[8:11]] == [False, True, False]


def test_a_loss_that_is_no_margin_loss_gets_a_slider_for_the_middle_of_its_band():
    view = Abstaining(loss="3*log(1 + exp(-t))", neg="log(1 + exp(t))")
    assert {it.key: it.value for it in view.sliders()}["centre"] == approx(np.log(3))
    assert view.found.verdict.calibrated and view.moved({"cost": 0.1}).cuts == view.cuts
    assert "centre" not in [it.key for it in Abstaining().sliders()]


@pytest.mark.parametrize(
    ("band", "eta", "does"), [(0.5, 0.7, "predict +1"), (0.5, 0.6, "abstain"), (3, 0.9, "abstain")]
)
def test_the_strip_says_what_the_best_score_does(band, eta, does):
    assert readouts(Panel(Abstaining(band=band, eta=eta)).scene())["does"] == does


def test_where_two_actions_are_right_the_strip_names_only_those_that_the_loss_takes():
    assert readouts(Panel(Abstaining().acted("cost", "0.3")).scene())["does"] == "abstain"
    assert readouts(Panel(Abstaining(cost=0.3)).scene())["does"] == "abstain or predict +1"


def test_a_band_stays_with_an_edited_formula_but_not_with_another_loss():
    view = Abstaining(loss="-3*y*log(p) - (1 - y)*log(1 - p)").acted("cost", "0.3")
    assert view.acted("pick", "double hinge").found.verdict.calibrated
    assert Panel(view.acted("formula", "log(1 + exp(-a))")).scene().headline.endswith("δ ≈ 0.8473 around 0.")


@pytest.mark.parametrize("draft", [False, True])
def test_a_band_that_is_too_fine_for_floats_is_neither_denied_nor_promised(draft):
    view = Abstaining(loss="max(0, 1 - a)^1.1", cost=0.02, band=0.5)
    assert view.scene((), view.ranges(), draft).headline.endswith("No band is known to work.")


def test_a_gap_beyond_the_search_is_not_shown_as_0_under_a_theorem():
    scene = Panel(ThreeItems(loss="squared", eta1=0, eta2=0.5, eta3=0.51, mass1=1e4)).scene()
    assert (scene.tone, readouts(scene)["gap"], readouts(scene)["lost"]) == ("good", "too small to see", "0")


def test_the_examples_hold_wherever_their_sliders_are():
    hinge, double = (each.view for each in ABSTAINING)
    for cost, band in ((0.05, 0.1), (0.45, 0.95)):
        assert hinge.moved({"cost": cost, "band": band}).found.working_band is None
        found = double.moved({"cost": cost, "band": band}).found
        assert found.verdict.calibrated and cc.calibrate(found.loss).minimizer([cost + 0.01, 0.54]) == approx(0)


def test_the_hinge_opens_on_its_tie():
    scene = Panel(ThreeItems()).scene()
    assert scene.headline.endswith("Here scores that tie items 1 and 2 do as well as any, and lose 0.0112 of AUC.")
    assert [readouts(scene)[f"pair {at}"] for at in range(3)] == ["0 (wants 1)", "1 (wants 1)", "1 (wants 1)"]
    assert "loses no AUC" in Panel(ThreeItems(eta1=0.1, eta3=0.9)).scene().headline


@pytest.mark.parametrize("loss", ["logistic", "sigmoid", "perceptron"])
@pytest.mark.parametrize("tab", ["main", "bounds"])
def test_a_frame_is_the_picture_at_its_stop(loss, tab):
    view = ThreeItems(loss=loss, tab=tab, mass3=2.0)
    for eta in (0.0, 0.45, 1.0):
        frame, picture = draft_at(view, view.charts(), view.ranges(), {"eta1": eta}), Panel(view.moved({"eta1": eta}))
        assert (frame.headline, readouts(frame)) == (picture.scene().headline, readouts(picture.scene()))


@pytest.mark.parametrize(
    ("loss", "drawn"), [("logistic", [1, 1]), ("squared", [0, 1]), ("GCE", [1, 0]), ("hinge", [0, 0])]
)
def test_each_bound_is_drawn_only_where_it_holds_and_lies_above_its_dots(loss, drawn):
    charts = Panel(ThreeItems(loss=loss, eta1=0.2, eta3=0.8, tab="bounds")).scene().charts.values()
    for (bound, _, dots), is_drawn in zip((chart.traces for chart in charts), drawn, strict=True):
        assert bool(bound["x"].size) == is_drawn
        assert not is_drawn or (dots["y"] <= np.interp(dots["x"], bound["x"], bound["y"]) + 1e-12).all()


def test_a_link_with_one_class_or_no_margin_loss_says_so():
    assert "one class only" in ThreeItems.from_link({"eta1": "0", "eta2": "0", "eta3": "0"})[1][0]
    assert "needs a margin loss" in ThreeItems.from_link({"loss": "exp(-t)", "neg": "2*exp(t)"})[1][0]


def test_the_snippets_and_the_notebook_give_the_same_results():
    names = {}
    exec(snippet_of(view := Abstaining(loss="double hinge", cost=0.3, band=0.25, centre=0.5)), names)  # noqa: S102
    assert names["found"] == view.found == cc.abstain("double hinge", 0.3, (0.25, 0.75))
    exec(snippet_of(ThreeItems(loss="logistic", mass2=3.0)), names)  # noqa: S102
    assert np.diff(names["scores"]) == approx(np.diff(cc.link("logistic").score(ThreeItems().eta)), abs=1e-4)
    assert cc.explore(names["found"]).link.endswith("cost=0.3&band=0.25&centre=0.5")
    assert cc.explore(names["pairs"]).link == "/ranking?loss=logistic"
    assert "Not calibrated for abstaining (proved)" in names["found"]._repr_markdown_()
    assert "Consistent for the AUC (proved)" in names["pairs"]._repr_markdown_()


def test_the_strips_and_the_bars_have_numbers_to_export():
    def exported(chart):
        return {trace["name"]: trace for trace in chart.traces if trace["name"] and "fill" not in trace}

    strips = exported(Panel(Abstaining(band=0.5)).scene().charts["strip"])
    assert strips["the loss: abstain, from and to"]["x"] == approx(1 / (1 + np.exp([0.5, -0.5])))
    assert exported(Panel(ThreeItems()).scene().charts["pairs"])["gets"]["y"] == approx([0, 1, 1])


def test_rows_of_the_table():
    assert row_of("logistic")[1:] == ("**yes**", "**yes**", "**yes**", "yes", "**yes, δ ≈ 1.39**", "**yes**")
    assert row_of("double hinge")[1:] == ("**no**", "**no**", "**no**", "no", "**yes, δ ≈ 0.5**", "**no**")
    assert row_of("sigmoid")[-2:] == ("no", "?")


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        (["squared"], ["d = 0.2: yes, with δ = 3/5 (proved).", "for the AUC: yes (proved)."]),
        (["double hinge", "--abstain-cost", "0.3"], ["d = 0.3: yes, with δ = 1/2", "for the AUC: no (proved)."]),
        (["hinge", "--weighted", "--threshold", "0.3"], ["no band works", "Ranking needs a margin loss"]),
    ],
)
def test_a_report_has_a_line_for_each(arguments, lines, capsys):
    main(["report", *arguments])
    printed = capsys.readouterr().out
    assert all(line in printed for line in lines), printed
