"""A lecturer's notes and withheld solutions reach no student."""

import pytest

from calib_core.app.course import folder
from calib_core.app.course.front import read_front
from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.panel import Panel
from calib_core.app.views.slides import slide_content
from calib_core.export.site.layout import Layout
from pages._ui.lecturer import is_direct
from tests.export.published import SMALL_COURSE, write_course

OF_AN_EXERCISE = '[[slides]]\ntitle = "Third"\nlink = "/exercises?exercise=second&solution=1"'


def everything_served(tmp_path, front):
    files = {**SMALL_COURSE, "course.toml": f"{front}\n{SMALL_COURSE['course.toml']}"}
    files["decks/talk.toml"] += OF_AN_EXERCISE
    with folder.using(write_course(tmp_path, files)):
        pages = [(each.body, [it.lecture for it in each.variants]) for each in Layout().documents().values()]
        slides = [slide_content(Decks(lecture=True), number)[1] for number in (1, 2, 3)]
        return repr((pages, slides, Exercises(exercise="second").current))


@pytest.mark.parametrize(
    ("front", "has_notes", "has_solutions"),
    [
        ("", False, True),
        ('notes = "public"', True, True),
        ('notes = "private"\nsolutions = "withheld"', False, False),
        ('notes = true\nsolutions = "witheld"', False, False),
        ("solution = withheld", False, False),
    ],
)
def test_what_is_served(tmp_path, front, has_notes, has_solutions):
    served = everything_served(tmp_path, front)
    assert ("Speak slowly" in served, "Because." in served) == (has_notes, has_solutions)


def test_a_link_does_not_draw_a_withheld_solution(course):
    (course / "course.toml").write_text('solutions = "withheld"')
    assert read_front().mistakes == ()
    for view in (Exercises(solution=True), Exercises(lecture=True)):
        assert "true C*" not in [trace["name"] for trace in Panel(view).scene().charts["answer"].traces]


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, True),
        ({"Host": "[::1]:8501", "Origin": "http://[::1]:8501"}, True),
        ({"X-Forwarded-For": "192.0.2.7"}, False),
        ({"Forwarded": "for=192.0.2.7"}, False),
        ({"Host": "example.org", "Origin": "https://example.org"}, False),
        ({"Origin": "https://example.org"}, False),
        ({"Host": "localhost:8080", "Origin": "http://localhost:8080"}, False),
    ],
)
def test_a_visitor_who_comes_through_a_proxy_is_not_local(headers, expected):
    assert is_direct({"Host": "localhost:8501", "Origin": "http://localhost:8501"} | headers, 8501) is expected
