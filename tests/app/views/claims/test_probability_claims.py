"""What the probabilities page, and the explorer's changes of setting, say and draw."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit

import calib_core as cc
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.panel import Panel
from calib_core.app.views.probabilities import TABS, Probabilities
from calib_core.export.snippets import correction
from tests.app.views.claims import oracle
from tests.app.views.claims.oracle import exported, readouts
from tests.app.views.test_panel import read_frames


@pytest.mark.parametrize(
    ("loss", "sentence"),
    [
        ("logistic", "classifies (proved), gives η back and so ranks (proved), and is proper (proved)."),
        (
            "focal",
            "classifies (proved), gives η back and so ranks (checked numerically), but is proper only with a link",
        ),
        ("exponential", "and is proper with the link η = σ(2t), not with the sigmoid (proved)."),
        ("hinge", "classifies (proved), but does not give η back to rank by (proved), and is not proper (proved)."),
        ("where(y > 0, 3, 1)*exp(-a)", "does not classify at γ = ½ (proved), but gives η back and so ranks (proved)"),
        ("exp(a)", "gives η back without ranking in order"),
        ("1 + sin(a^2)", "Undecided"),
    ],
)
def test_the_sentence(loss, sentence):
    assert sentence in Panel(Probabilities(loss=loss)).scene().headline


@pytest.mark.parametrize("loss", ["hinge", "squared", "exponential", "Savage", "where(y > 0, max(0, 1 - t), exp(t))"])
@pytest.mark.parametrize("eta", [0.2, 0.85])
def test_the_best_output(loss, eta):
    best = expit(oracle.SCORES[oracle.risk(loss, eta, 1 - eta, oracle.SCORES).argmin()])
    view = Probabilities(loss=loss, eta=eta)
    shown = readouts(Panel(view).scene())
    assert [float(shown["reported"]), float(shown["error"])] == approx([best, best - eta], abs=1e-3)
    p, risk = exported(view, "risk", view.chosen.short_name)
    assert risk == approx(oracle.risk(loss, eta, 1 - eta, logit(p)), rel=1e-6)


def test_the_hinges_step_is_upright():
    eta, reported = exported(Probabilities(loss="hinge"), "reliability", "hinge")
    away = np.abs(eta - 0.5) > 1e-9
    assert reported[away] == approx(expit(np.sign(eta[away] - 0.5)))
    assert np.abs(eta[away] - 0.5).min() < 1e-5


def test_the_correction_as_a_table_and_in_python(capsys):
    view = Probabilities(loss="exponential", tab="correction")
    table = Panel(view).scene().table
    p, t, eta = (np.array(row[1:], dtype=float) for row in (table.header, *table.rows))
    assert [t, eta] == [approx(logit(p), rel=1e-3), approx(expit(2 * logit(p)), rel=1e-3)]
    names = {}
    exec(correction(view), names)  # noqa: S102
    assert names["eta"] == approx(expit(2 * logit(names["outputs"])))
    assert Panel(Probabilities(loss="hinge", tab="correction")).scene().table is None


@pytest.mark.parametrize("loss", [*(entry.name for entry in cc.CATALOG), "1", "1/a^2", "1e-60*exp(-1e6*a)"])
def test_every_loss_can_be_drawn_and_dragged_on_every_tab(loss):
    for tab in TABS:
        panel = Panel(Probabilities(loss=loss, tab=tab, compare=()))
        for slider in panel.sliders:
            assert all(read_frames(panel.frames({slider.key: (slider.stops[0], slider.stops[-1])})))
        for chart in panel.scene().charts.values():
            assert chart.y.span[0] < chart.y.span[1] < np.inf


@pytest.mark.parametrize(
    "view",
    [
        Explorer(loss="logistic", flips="equal", bounded=True, cut=True),
        Explorer(flips="unequal", flip_neg=0.0, weighted=True, compare=("squared",)),
        Explorer(uneven=True),
    ],
    ids=["logistic", "hinge", "uneven"],
)
def test_a_slider_may_pass_through_the_unchanged_loss(view):
    panel = Panel(view)
    for slider in panel.sliders:
        stops = [slider.stops[-1], *(stop for stop in slider.stops if stop in (0, 0.5, 1)), slider.stops[1]]
        frames = read_frames(panel.frames({slider.key: stops}))
        assert all(frames)
        assert {place[:2] for place in frames[0] if place[0] == "loss"} == {
            ("loss", index) for index in range(len(panel.scene().charts["loss"].traces))
        }


@pytest.mark.parametrize(
    ("view", "start", "tone"),
    [
        (Explorer(loss="squared", gamma=0.3, cut=True), "Predict +1 where t > -0.4;", "good"),
        (Explorer(loss="(y - p)^2", gamma=0.3, cut=True), "Predict +1 where t > -0.8473, that is σ(t) > 0.3;", "good"),
        (Explorer(loss="squared", flips="unequal", cut=True), "Predict +1 where t > -0.2;", "good"),
        (Explorer(loss="hinge", gamma=0.3, cut=True), "No cut helps at γ = 0.3.", "bad"),
    ],
)
def test_moving_the_cut(view, start, tone):
    scene = Panel(view).scene()
    assert (scene.headline[: len(start)], scene.tone) == (start, tone)


def test_a_formula_in_p_is_drawn_against_p_unless_asked_otherwise():
    p, risk = exported(Explorer(loss="(y - p)^2"), "risk", "C(η, t)")
    assert risk == approx(0.75 * (1 - p) ** 2 + 0.25 * p**2)
    t, risk = exported(Explorer(loss="(y - p)^2", axis="t"), "risk", "C(η, t)")
    assert risk == approx(0.75 * expit(-t) ** 2 + 0.25 * expit(t) ** 2)


@pytest.mark.parametrize(
    ("text", "size", "clause"),
    [
        ("-y*log(clip(p, 1e-15, 1 - 1e-15)) - (1 - y)*log(1 - clip(p, 1e-15, 1 - 1e-15))", 1e-15, "of 0 or 1"),
        ("-log(clip(p_t, 1e-7, 1 - 1e-7))", 1e-7, "and so ranks except within 1e-07 of 0 or 1"),
        ("-(y*log(p + eps) + (1 - y)*log(1 - p + eps))", 1e-7, "is proper but for an error of 1e-07"),
    ],
)
def test_a_guard_against_log_0_is_told_as_an_exception(text, size, clause):
    link, headline = cc.link(text), Panel(Probabilities(loss=text)).scene().headline
    assert link.proper is False
    assert link.properness.within == pytest.approx(size, rel=0.05, abs=1e-13)
    assert clause in headline and "not" not in headline


def test_after_a_cut_scores_are_not_shown_as_the_models_output():
    assert not Explorer(loss="(y - p)^2", gamma=0.3, cut=True, axis="p").in_p
