"""Slides with words, a loss that is tried on one, and what the built-in lectures claim."""

import re

import numpy as np
import pytest
from pytest import approx

import calib_core as cc
from calib_core.app.views.costs import Costs, bound_of
from calib_core.app.views.decks import Decks
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import Panel
from calib_core.app.views.slides import slide_content
from calib_core.export.site.handout import handout_document

DECKS = {deck.id: deck for deck in Decks().course.items}
SLIDES = {slide.title: slide for deck in reversed(DECKS.values()) for slide in deck.slides}
EPS = np.linspace(0, 1, 41)
ETA = (1 + EPS) / 2


def quotes(title, *values):
    """The decimal numbers that the audience reads on a slide are exactly the computed `values`."""
    slide = SLIDES[title]
    found = re.findall(r"\d+\.\d+", f"{slide.text} {slide.question} {slide.answer}")
    assert set(found) == {f"{float(value):.3g}" for value in values}


def test_the_numbers_of_the_first_lecture():
    hinge, squared, capped, kinked = (
        SLIDES[title].start.calibration
        for title in ("The hinge at one point", "The gap of the squared loss", "Why the hull?", "A steeper hinge")
    )
    assert hinge.minimizer([0.75, 0.95]) == approx(1)
    quotes("The gap of the squared loss", 0.9, 0.7, *squared.gap([0.9, 0.7]))
    quotes("Why the hull?", capped.nu(0.5), capped.psi(0.5))
    assert cc.calibrate(cc.Loss.parse("truncated hinge", {"c": 2})).nu(EPS) == approx(capped.psi(EPS), abs=1e-6)
    quotes("A steeper hinge", kinked.verdict.failing[0][0], kinked.verdict.failing[-1][1])
    tight = SLIDES["The bound cannot be improved"].start
    regret, surrogate = tight.calibration.problem(*[*zip(*tight.points, strict=True)][::-1]).regrets(tight.score_values)
    assert surrogate == approx(tight.calibration.psi(regret)) and regret > 0


@pytest.mark.parametrize(
    ("loss", "s", "c"),
    [("hinge", 1, 0.5), ("squared", 2, 0.5), ("exponential", 2, 0.5**0.5), ("logistic", 2, 0.5**0.5)],
)
def test_the_table_of_zhangs_constants_holds_and_is_sharp(loss, s, c):
    ratios = (c**s * cc.calibrate(loss).gap(ETA[1:])) / (ETA[1:] - 0.5) ** s
    assert ratios.min() == approx(1, abs=1e-3) and ratios.min() > 1 - 1e-9


def test_the_numbers_of_the_second_lecture():
    view = SLIDES["An unlikely donor"].start
    donor = view.mailing.people(np.array([view.x]))
    quotes("An unlikely donor", donor.h[0], donor.eta_pos[0], donor.eta_neg[0])
    assert f"{donor.law.atoms()[1][0, 0]:.0%}" in SLIDES["An unlikely donor"].text
    for quiet in (SLIDES["Noise"].start, SLIDES["Add noise"].start):
        mailings = quiet.mailing, quiet.moved({"sigma": 3}).mailing
        spared = [loss.name for loss in quiet.compared if np.isclose(*(bound_of(loss, m).psi(0.5) for m in mailings))]
        assert spared == ["hinge"]
    assert SLIDES["Unequal costs"].start.calibration.verdict.calibrated is False


@pytest.mark.parametrize("deck", DECKS)
def test_every_slide_has_words_and_names_the_loss_that_it_draws(deck):
    for number in range(1, len(DECKS[deck].slides) + 1):
        panel, words = slide_content(Decks(deck=deck, lecture=True, slide=number), number)
        assert words["steps"] or words["question"]
        assert bool(words["formulas"]) != ({*panel.charts} <= {"points", "law"}), words["title"]


def test_a_text_appears_in_steps_and_may_stand_alone(course):
    text = "One $x$\n\n. . .\n\n> **Two** <b>\n. . .\nand . . . three"
    (course / "decks/a.toml").write_text(f"[[slides]]\ntitle = 'T'\ntext = '''{text}'''\n[[slides]]\ntitle = 'Empty'")
    view = Decks(deck="a", lecture=True)
    panel, words = slide_content(view, 1)
    assert (len(words["steps"]), panel.charts, panel.sliders, view.can_try_a_loss) == (3, (), [], False)
    assert "<blockquote>" in words["steps"][1] and "&lt;b&gt;" in words["steps"][1]
    assert "link is missing" in view.course.mistakes[0].cause


def test_a_handout_has_each_slides_words_and_figure_and_no_notes():
    deck, body = DECKS["time-to-spare"], handout_document(Decks(deck="time-to-spare")).body
    assert body.count("<figure>") == len(deck.slides) and "low-noise condition" in body
    assert not any(slide.notes[:15] in body for slide in deck.slides)


@pytest.mark.parametrize(
    "view",
    [
        Explorer(loss="focal", lecture=True, slide=3),
        Decks(deck="lecture", lecture=True, slide=3),
        Lessons(lesson="gap", lecture=True),
    ],
    ids=lambda view: type(view).__name__,
)
def test_a_tried_loss_stands_in_for_one_slide(view):
    def gap(shown):
        scene = slide_content(shown, shown.slide_number)[0].scene()
        return next(each.value for chart in scene.charts.values() for each in chart.readouts if each.key == "gap")

    tried = view.acted("tried", "k*max(0, 1 - a)").acted("tried.p.k", "2")
    eta = getattr(view, "inner", view).eta
    assert float(gap(tried)) == approx(2 * (2 * eta - 1)) and gap(tried) != gap(view)
    assert type(view).from_link(tried.to_query()) == (tried, [])
    assert tried.acted("tried", "") == view and tried.acted("slide", "1") == view.acted("slide", "1")
    with pytest.raises(cc.InputError, match="never closed"):
        view.acted("tried", "max(0,").check()


def test_a_tried_loss_joins_those_that_a_slide_compares():
    assert "ramp" in [loss.name for loss in Costs(lecture=True).acted("tried", "ramp").drawn_losses(["bound"])]


@pytest.mark.parametrize(("loss", "t"), [("hinge", -0.5), ("logistic", 2.0), ("1[a <= 0]", 0.0), ("(y - p)^2", 1.0)])
def test_the_risk_at_a_score_and_its_excess(loss, t):
    view = Explorer(loss=loss, eta=0.8, t=t)
    read = {
        each.key: float(each.value) for each in Panel(view).scene().charts["risk"].readouts if each.key != "minimizer"
    }
    risk = 0.8 * view.chosen(1, t) + 0.2 * view.chosen(-1, t)
    assert (read["risk_at_t"], read["excess"]) == approx((risk, risk - read["optimal_risk"]), abs=1e-3)
