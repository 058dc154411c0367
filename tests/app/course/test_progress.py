"""Progress that a browser has kept, in format 1."""

from urllib.parse import urlencode

import pytest

from calib_core.app.navigation.visit import Action, Visit
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.lessons import Lessons
from tests.app.course.test_folder import EXERCISES, RISK, edit

ANSWER = "2*min(eta, 1 - eta)"
# As a release stored it. It must open in every later one.
STORED = {
    "lesson risk 006133a71b": "1 revealed",
    "exercise hinge-risk 364d3b2610": urlencode({"answer": ANSWER, "hints": 1}),
    "solved hinge-risk 364d3b2610": "1",
    "place lessons": "gap",
    "place exercises": "hinge-risk",
}


def after(page, *actions, query=""):
    visit = Visit(page, {page: query})
    for name, value in (("recall", urlencode(STORED)), *actions):
        visit = visit.after(Action(page, name, value))
    return visit.view(page)[0]


def state():
    lessons, exercises = after("lessons"), after("exercises")
    return lessons.is_solved(lessons.steps[1]), exercises.answer, exercises.is_solved("hinge-risk")


def test_stored_progress_opens_where_it_was_left():
    assert state() == (True, ANSWER, True)
    assert (after("lessons").current.id, after("lessons", query="lesson=hull").current.id) == ("gap", "hull")


def test_a_solved_exercise_reopens_with_its_answer_and_help_does_not_erase_it():
    view = after("exercises", ("next exercise", ""), ("exercise", "hinge-risk"), ("more help", ""))
    assert (view.answer, view.hints, view.solution) == (ANSWER, 1, True)
    assert after("exercises", ("answer", ""), ("next exercise", ""), ("exercise", "hinge-risk")).answer == ""


def test_a_reloaded_tab_does_not_bring_its_answer_to_an_edited_question(course):
    edit(course / EXERCISES, 'loss = "hinge"', 'loss = "ramp"')
    assert [after("exercises", query=urlencode({"answer": each})).answer for each in (ANSWER, "eta")] == ["", "eta"]


def test_one_button_clears_it():
    assert not after("lessons", ("forget", "")).work.keys() - {"place lessons"}
    assert after("exercises", ("forget", "")) == Exercises() and not Lessons().work


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        (RISK, "0.95. Where", "0.05. Where", (False, ANSWER, True)),
        (RISK, "At 0.9,", "At 0.8,", (False, ANSWER, True)),
        (RISK, "loss=hinge", "loss=squared", (False, ANSWER, True)),
        (RISK, "One point at a time", "A new title", (True, ANSWER, True)),
        (EXERCISES, 'loss = "hinge"', 'loss = "ramp"', (True, "", False)),
        (EXERCISES, "C* for the hinge", "A new title", (True, ANSWER, True)),
    ],
)
def test_an_old_answer_is_never_attached_to_a_new_question(course, file, old, new, expected):
    edit(course / file, old, new)
    assert state() == expected
