"""A hand-written link loses its plus signs. One that the app wrote does not."""

from urllib.parse import parse_qsl, urlencode

import pytest

from calib_core.app.views.bound import Bound
from calib_core.app.views.costs import Costs
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.training import Training


def opened(kind, query):
    return kind.from_link(dict(parse_qsl(query)))


@pytest.mark.parametrize(
    ("kind", "start", "formula"),
    [
        (Explorer, "loss=", "max(0,1-a)+a^2"),
        (Explorer, "loss=", "log(1+exp(-a))"),
        (Explorer, "loss=", "exp(-a)+1"),
        (Explorer, "loss=", "exp(-a)+|a|+1[a<0]"),
        (Explorer, "loss=", "(1-a)_++a^2"),
        (Explorer, "loss=", r"\frac{1}{1+e^{a}}"),
        (Explorer, "loss=exp(-t)&neg=", "exp(t)+t^2"),
        (Explorer, "compare=hinge;;", "1+exp(-a)"),
        (Explorer, "claim=", "(1+eps)/2"),
        (Bound, "loss=", "c+exp(-a)"),
        (Costs, "losses=hinge;;", "max(0,1-a)+a^2"),
        (Training, "loss=", "max(0,1-a)+a^2"),
        (Exercises, "answer=", "C*(eta)=eta+eta^2"),
    ],
)
def test_a_lost_plus_is_noted_with_the_likely_formula(kind, start, formula):
    assert f"If {formula} is meant" in opened(kind, start + formula)[1][0]
    assert opened(kind, start + formula.replace("+", "%2B"))[1] == []


@pytest.mark.parametrize(
    "formula",
    [
        *("squared hinge", "max(0, 1 - a)", "max (0, 1-a)", "0 if a >= 1, 1-a otherwise", "-log sigmoid(a)"),
        *("hinge loss = max(0, 1 - a)", "lambda z: exp(-z)", r"2\, e^{-z}", r"\frac{1} {2}e^{-z}"),
        *(r"\log_2 (1+e^{-z})", r"\begin{cases} 1-z & \text{if } z<1 \\ 0 & \text{otherwise} \end{cases}"),
    ],
)
def test_a_space_that_does_not_multiply_gets_no_note(formula):
    assert Explorer.from_link({"loss": formula})[1] == []


def test_the_apps_own_link_gets_no_note_until_a_formula_in_it_is_edited():
    view = Explorer(loss="max(0, 1 - y f(x))", compare=("2 exp(-a)",), claim="2 eps")
    link = urlencode(view.to_query())
    assert opened(Explorer, link) == (view, [])
    assert all(map(Explorer.has_key, view.to_query()))
    (note,) = opened(Explorer, link.replace("2+exp", "3+exp"))[1]
    assert "3+exp(-a)" in note
