import re

import numpy as np
import pytest
from pytest import approx

import calib_core as cc
from calib_core.app.views import reference
from calib_core.app.views.lessons import Lessons
from calib_core.losses.slopes import slopes_at_zero
from calib_core.theory.closed_forms import closed_forms

LESSONS = {lesson.id: lesson for lesson in Lessons().steps}
CLASSICS = ("hinge", "squared", "exponential", "logistic")
ETA = np.linspace(0, 1, 41)


def at(name, moves=None):
    return LESSONS[name].start.moved(moves or {})


def quotes(name, answer, *values):
    """The right choice starts with `answer`, and the lesson's decimal numbers are exactly the computed `values`."""
    lesson = LESSONS[name]
    assert lesson.answer.text.startswith(answer)
    prose = " ".join([lesson.text, lesson.question, *(f"{each.text} {each.feedback}" for each in lesson.choices)])
    assert set(re.findall(r"\d+\.\d+", prose)) == {f"{float(value):.3g}" for value in values}


def test_why():
    slopes = [
        (loss(1, -1 - 1e-6) - loss(1, -1 + 1e-6)) / 2e-6 for loss in (at("why", {"p.k": k}).chosen for k in (1, 5))
    ]
    quotes("why", "It all but vanishes", slopes[0], np.ceil(slopes[1] * 1000) / 1000)
    assert slopes_at_zero(at("why", {"p.k": 5}).chosen) == approx(5 * slopes_at_zero(at("why").chosen))
    assert at("why").chosen(1, [-50, 50]) == approx([2, 0])
    assert {cc.convexity(name) for name in CLASSICS} == {"proved"}


def test_classes():
    view = at("classes")
    quotes("classes", "All three are equal", *view.p, view.three.gap(view.p), 0.45, 0.35)
    assert view.three.class_risks([0.45, 0.35, 0.2]) == approx([1, 1, 1])
    assert view.three.losses([1, 0, 0]) @ view.p == approx(2 * (1 - view.p1))


def test_abstaining():
    view, found = at("abstaining"), cc.abstain("logistic", 0.2)
    score, costs = cc.calibrate("logistic").minimizer(view.eta), (view.cost, 1 - view.cost, 1 - view.eta)
    quotes("abstaining", "Exactly one", view.band, view.eta, score, *costs, found.band)
    assert score > view.band and view.found.verdict.calibrated is False and cc.abstain("hinge").working_band is None


def test_ranking():
    pairs, close = cc.ranking("hinge"), (0.4, 0.45, 0.55)
    quotes("ranking", "They tie two", *close, pairs.regrets(close, pairs.minimizer(close)).regret)
    assert pairs.minimizer(close) == approx([0, 0, 1]) and pairs.gap(at("ranking").eta) > 0
    assert cc.ranking("logistic").adds_up


def test_risk():
    cal, eta, t = at("risk").calibration, at("risk").eta, np.linspace(-1, 1, 9)
    quotes("risk", "Still at 1", eta, 0.95, *cal.optimal_risk([eta, 0.95]), cc.calibrate("squared").minimizer(0.95))
    assert cal.minimizer([0.49, 0.51, eta, 0.95]) == approx([-1, 1, 1, 1])
    assert cal.conditional_risk(eta, t) == approx(1 - (2 * eta - 1) * t)


def test_gap():
    cal, etas = at("gap").calibration, [at("gap").eta, 0.7]
    gaps = cal.gap(etas)
    quotes("gap", f"{gaps[1]:.3g}", *etas, *gaps, gaps[0] / 2, *cal.optimal_risk(etas), cal.minimizer(etas[0]))
    assert cal.wrong_sign_risk(etas) == approx(1)
    assert cal.gap(ETA) == approx((2 * ETA - 1) ** 2, abs=1e-9)
    assert cc.calibrate("hinge").gap(ETA) == approx(abs(2 * ETA - 1), abs=1e-9)


def test_hull():
    view, raised = at("hull"), at("hull", {"p.c": 2}).calibration
    cal, eps = view.calibration, view.calibration.eps(view.eta)
    quotes("hull", r"It closes, because $\nu$", view.chosen.params["c"], view.eta, eps, cal.nu(eps), cal.psi(eps))
    assert cal.gap([0.5, 1]) == approx([0, 1])
    for curve in (cal.psi, raised.psi, raised.nu):
        assert curve(ETA) == approx(ETA, abs=1e-6)


def test_bound():
    view = at("bound")
    cal, (mass, eta) = view.calibration, zip(*view.points, strict=True)
    problem = cal.problem(eta, mass)
    regret, surrogate = problem.regrets(view.score_values)
    scores = np.array(np.meshgrid(*(slider.stops for slider in view.sliders()))).reshape(2, -1).T
    least = problem.regrets(scores[(scores[:, 0] <= 0) & (scores[:, 1] <= 0)]).surrogate.min()
    both_wrong = problem.regrets([1e-6, 0])
    numbers = (*eta, regret, surrogate, cal.psi(regret), least, cal.gap(eta[1]), both_wrong.regret)
    quotes("bound", f"To {least:.3g}", *numbers, 0.01, cal.regret_bound(0.01))
    assert problem.regrets([view.score_values[0], 0]).surrogate == approx(least) == problem.frontier(regret)
    assert both_wrong.surrogate == approx(cal.psi(both_wrong.regret), abs=1e-5)
    assert cal.psi(ETA) == approx(ETA**2, abs=1e-5)


def test_calibration():
    kinked = at("calibration", {"p.k": 3}).calibration
    failing = kinked.verdict.failing
    quotes("calibration", "No: it fails when η is near ½", failing[0][0], failing[-1][1])
    assert cc.convexity(kinked.loss) == "proved"
    assert slopes_at_zero(kinked.loss)[0] == approx([-3, -1])
    assert kinked.minimizer([0.26, 0.74]) == approx(0) and kinked.gap([0.05, 0.95]).min() > 0
    assert at("calibration", {"p.k": 1.001}).calibration.verdict.calibrated is False
    assert at("calibration").chosen(1, 6 * ETA - 3) == approx(cc.Loss.parse("hinge")(1, 6 * ETA - 3))
    assert all(cc.calibrate(name).verdict.calibrated for name in CLASSICS)


def person(view):
    return view.mailing.people(np.array([view.x]))


def test_costs():
    donor = person(at("costs"))
    mean = donor.h[0]
    quotes("costs", f"Up to {mean:.3g}", mean, donor.eta_pos[0], donor.eta_neg[0])
    assert f"{donor.law.atoms()[1][0, 0]:.0%}" in LESSONS["costs"].question
    even, dear = (person(at("costs", {"gamma": gamma})) for gamma in (mean, mean + 0.05))
    assert even.eta_pos == approx(even.eta_neg) and dear.eta_neg > dear.eta_pos


def test_noise():
    people = [person(at("noise", {"sigma": sigma})) for sigma in (at("noise").sigma, 3)]
    gaps = [cc.cost_bound("squared", each).gap[0] for each in people]
    stake = people[0].stake[0]
    quotes("noise", "It shrinks", stake, *gaps)
    for each, gap in zip(people, gaps, strict=True):
        m = each.eta_pos[0] + each.eta_neg[0]
        assert gap == approx(stake**2 / m) == m * cc.calibrate("squared").gap(each.eta_pos[0] / m)
        assert cc.cost_bound("hinge", each).gap == approx(stake)


def test_probabilities():
    eta, focal = at("probabilities").eta, cc.link(at("probabilities", {"p.p": 2}).chosen)
    quotes("probabilities", "Less than", 0.8, eta, round(focal.reported(eta), 2))
    assert (focal.recoverable, focal.increasing, focal.proper) == (True, True, False)
    assert cc.calibrate(focal.loss).verdict.calibrated and cc.link(at("probabilities").chosen).proper


def test_flips():
    equal, unequal = (at("flips", {"flip_pos": 0.3, "flip_neg": flip}).calibration for flip in (0.3, 0.1))
    quotes("flips", "30% of the positives")
    assert equal.verdict.calibrated and (equal.gap(ETA) <= at("flips").calibration.gap(ETA)).all()
    assert unequal.verdict.failing == (approx((0.5, 2 / 3), abs=1e-4),)
    assert cc.calibrate(unequal.loss.with_cut(cc.link(unequal.loss).cut(0.5))).verdict.calibrated


def test_each_lesson_is_a_slide_that_can_be_drawn():
    view = Lessons()
    assert view.course.mistakes == () and len(LESSONS) == 13
    for slide, lesson in zip(view.slides(), LESSONS.values(), strict=True):
        assert (slide.title, tuple(slide.panel.scene().charts)) == (lesson.title, lesson.charts)


def test_moves_stay_with_their_lesson_and_survive_a_link():
    view = Lessons(lesson="gap")
    view = view.moved({view.sliders()[-1].key: 0.7, "s.risk.eta": 0.2})
    assert view.to_query() == {"lesson": "gap", "s.gap.eta": "0.7", "s.risk.eta": "0.2"}
    assert Lessons.from_link(view.to_query()) == (view, [])
    assert [view.at(LESSONS[name]).inner.eta for name in ("risk", "gap", "hull")] == [0.2, 0.7, 0.75]
    assert view.restarted().to_query() == {"lesson": "gap", "s.risk.eta": "0.2"}


def test_leaving_the_lecture_view_stays_on_the_last_slide_shown():
    assert Lessons(lecture=True).moved({"slide": 4}).moved({"lecture": 0, "slide": 1}).current.id == "hull"


def test_axes_stay_still_while_the_loss_changes_shape():
    steep = Lessons().moved({"s.why.p.k": 5})
    assert steep.ranges() == Lessons().ranges() != steep.inner.ranges()


@pytest.mark.parametrize("damage", [{"lesson": "gone"}, {"s.hull.eta": "7"}, {"s.why.p.k": "-1"}, {"s.gap.eta": "x"}])
def test_a_damaged_link_keeps_the_rest(damage):
    view, notes = Lessons.from_link({"s.risk.eta": "0.2"} | damage)
    assert view.to_query() == {"s.risk.eta": "0.2"} and len(notes) == 1


def test_the_reference_gives_each_closed_form_as_one_equation():
    for card in reference.catalogue():
        forms = closed_forms(card.view.chosen)
        assert len(card.formulas) == 1 + len(forms)
        assert "".join(card.formulas).count(r"\varphi") == 1, "only the first row is the loss itself"
    traits = {card.name: card.traits for card in reference.catalogue()}
    assert (traits["perceptron"], traits["ramp"]) == ("convex · not calibrated", "not convex · calibrated")


def test_psi_is_nu_where_the_reference_gives_no_nu():
    for entry in cc.CATALOG:
        if "psi" in entry.closed_forms and "nu" not in entry.closed_forms:
            cal = cc.calibrate(entry.name)
            assert cal.nu(ETA) == approx(cal.psi(ETA), abs=1e-4)
