import json
import random
from urllib.parse import parse_qsl

import pytest

from calib_core.app.navigation.sitemap import VIEWS
from calib_core.app.navigation.visit import Action, Visit
from calib_core.app.views.examples import COSTS


def after(page, *steps, visit=None):
    """Each step is an action's name and value on the present page, or ("go", page)."""
    visit = visit or Visit().after(Action(page, "open"))
    for name, value in steps:
        typed = name in ("formula", "eps", "lam") or name.startswith(("cell", "add to", "q."))
        action = Action(value, "go") if name == "go" else Action(visit.page, name, value, "A label", typed)
        visit = visit.after(action)
    return visit


def query(visit):
    return dict(parse_qsl(visit.queries[visit.page]))


def view(visit):
    return visit.view(visit.page)[0]


def test_a_button_acts_on_the_value_typed_before_it():
    met = view(after("bound", ("eps", "0.2"), ("meet the bound", "")))
    mass, eta = zip(*met.points, strict=True)
    assert met.calibration.problem(eta, mass).regrets(met.score_values).regret == pytest.approx(0.2)


def test_a_refused_value_changes_nothing_and_names_no_key():
    visit = after("training", ("lam", "-1"))
    assert visit.address == "training"
    assert visit.refusal("lam").action.value == "-1"
    assert "lam" not in visit.refusal("lam").message


def test_a_typo_outlasts_other_changes_until_a_loss_is_picked():
    visit = after("", ("formula", "max(0,"), ("eta", "0.3"), ("go", "costs"), ("go", ""))
    assert "never closed" in visit.refusal("formula").message
    assert after("", ("pick", "hinge"), visit=visit).refusals == ()


def test_the_typed_loss_goes_from_page_to_page():
    visit = after("", ("formula", "exp(-k*a)"), ("p.k", "3"), ("gamma", "0.3"))
    for page in ("bound", "costs", "training", ""):
        visit = after(page, ("go", page), visit=visit)
        assert (view(visit).entry("formula"), dict(view(visit).chosen.params)) == ("exp(-k*a)", {"k": 3})
    assert query(visit)["gamma"] == "0.3"


@pytest.mark.parametrize("example", COSTS, ids=lambda example: example.title)
def test_an_example_keeps_the_typed_loss(example):
    visit = after("", ("formula", "exp(-k*a)"), ("p.k", "3"), ("go", "costs"), ("example", example.title))
    assert {"k": 3} in [dict(loss.params) for loss in view(visit).compared]
    assert example.matches(view(visit))
    assert query(after("", ("go", ""), visit=visit)) == {"loss": "exp(-k*a)", "p.k": "3"}


def test_a_name_under_compare_adds_that_loss_alone_and_a_typo_stays():
    visit = after("", ("pick", "ramp"), ("add to compare", "hinge"), ("add to compare", "exp(-a"))
    assert view(visit).compare == ("hinge",)
    assert visit.refusal("add to compare").action.value == "exp(-a"


def test_a_compared_loss_keeps_its_parameters_when_another_is_removed():
    visit = after("", ("add to compare", "ramp"), ("add to compare", "exp(-k*a)"), ("q.2.k", "3"))
    assert query(after("", ("remove from compare", "ramp"), visit=visit)) == {"compare": "exp(-k*a)", "q.1.k": "3"}


def test_a_bad_cell_moves_with_its_point():
    visit = after("bound", ("cell 4 eta", "abc"), ("cell 1 mass", "x"), ("remove point", "1"))
    assert [(each.action.name, each.message) for each in visit.refusals] == [
        ("cell 4 eta", "η of x3 is not a number: abc.")
    ]
    assert after("bound", ("preset", "Four points"), visit=visit).refusals == ()


@pytest.mark.parametrize(("start", "released"), [("30", "2"), ("-2", "1"), ("2", "0"), ("0.003", "0")])
def test_a_parameter_can_be_dragged_back_to_where_it_was(start, released):
    typed = after("", ("formula", "exp(-a) + exp(k - a)"), ("p.k", start))
    before, now = (view(each).parameter_sliders()[0] for each in (typed, after("", ("p.k", released), visit=typed)))
    assert (now.value, now.stops) == (float(released), before.stops)
    assert float(start) in now.stops


def test_a_typed_parameter_far_from_its_slider_gets_another_range():
    visit = after("", ("formula", "exp(-k*a)"), ("p.k", "30"), ("p.k", "2"), ("p.k", "0.02"))
    assert view(visit).parameter_sliders()[0].high == pytest.approx(0.04)
    assert "span.k" not in query(visit)


def test_answers_survive_next_and_back_and_are_in_no_other_link():
    right = "2*min(eta, 1 - eta)"
    visit = after("exercises", ("answer", right), ("next exercise", ""), ("answer", "eps"))
    assert (view(visit).is_solved("hinge-risk"), view(visit).is_solved("exponential-psi")) == (True, False)
    assert query(visit) == {"exercise": "exponential-psi", "answer": "eps"}
    assert view(after("", ("exercise", "hinge-risk"), visit=visit)).answer == right


def test_a_lessons_prediction_is_kept_and_marked():
    lesson = view(after("lessons")).current
    right = str(lesson.choices.index(lesson.answer))
    assert "Pick an answer" in after("lessons", ("reveal", "")).refusal("reveal").message
    visit = after("lessons", (f"predict {lesson.id}", right), ("reveal", ""), ("next lesson", ""))
    assert view(visit).is_solved(lesson)
    assert list(query(visit)) == ["lesson"]


NAMES = ["formula", "pick", "eta", "gamma", "tab", "p.k", "q.1.k", "add to compare", "add to losses", "noise", "slide"]
NAMES += ["remove from losses", "focus", "cell 2 eta", "cell 9 x", "remove point", "add point", "preset", "example"]
NAMES += ["two sides", "next lesson", "reveal", "more help", "next exercise", "start lecture", "exercise", "go"]
VALUES = ["", "0", "1", "0.3", "-1", "abc", "hinge", "exp(-k*a)", "max(0,", "laplace", "One point", "1e999", "costs"]


@pytest.mark.parametrize("page", VIEWS)
def test_any_series_of_actions_gives_a_clean_link_and_survives_a_restart(page):
    rng, visit = random.Random(page), after(page)
    for _ in range(60):
        name = rng.choice(NAMES)
        step = name, rng.choice([page, "", "bound"] if name == "go" else VALUES)
        restarted = Visit.unpacked(json.loads(json.dumps(visit.packed())))
        visit = after(page, step, visit=visit)
        assert after(page, step, visit=restarted) == visit
        assert visit.view(visit.page)[1] == [], step


def test_going_back_to_before_a_loss_was_typed_stops_it_being_carried():
    typed = Visit().after(Action("", "formula", "exp(-5*a)", typed=True))
    assert "exp" in typed.after(Action("bound", "go")).address
    assert typed.after(Action("", "open")).after(Action("bound", "go")).address == "bound"


def test_a_loss_is_compared_with_itself_only_for_the_sake_of_its_parameters():
    adding = Action("", "add to compare", "SVM", typed=True)
    assert "the others are compared with" in Visit().after(adding).refusal(adding.name).message
    focal = Visit().after(Action("", "pick", "focal")).after(adding._replace(value="focal"))
    assert focal.address == "?loss=focal&compare=focal"
