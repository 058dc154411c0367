"""Exercises: type a formula, and see it over the true curve."""

import streamlit as st

from calib_core import InputError
from calib_core.answers import Feedback
from calib_core.views.exercise_book import EXERCISES
from calib_core.views.exercises import Exercises
from calib_core.views.state import MAX_TEXT
from pages._ui.formula_check import typing_hint
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.messages import refusal
from pages._ui.share import share_menu
from pages._ui.shell import heading
from pages._ui.url import Link

_TITLES = {key: f"{number}. {exercise.title}" for number, (key, exercise) in enumerate(EXERCISES.items(), 1)}
# The question and the answer box take their room from the figure, so that all fit on a laptop's screen.
_STYLE = "<style>.st-key-work { --calib-around: 505px; }</style>"


def show() -> None:
    link = Link(Exercises)
    if lecture_view(link):
        return
    view = link.view
    heading("Exercises", "Answers are compared by their values, so any equivalent form is right.")
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="center"):
        binding = link.bind_to("exercise", view.exercise, Exercises.turned_to)
        st.selectbox(
            "Exercise",
            list(_TITLES),
            format_func=_TITLES.__getitem__,
            label_visibility="collapsed",
            width=340,
            **binding,
        )
        if following := view.following:
            st.button("Next exercise", on_click=link.try_change, args=(lambda view: view.turned_to(following),))
        share_menu(link)
    with st.container():
        link.show_notes()
    work, support = st.columns([3, 2], gap="medium")
    with work.container(key="work"):
        st.markdown(view.current.question)
        with st.container():
            if not view.current.is_proof:
                _answer_box(link)
        send_frames = live_panel(link)
    with support:
        _help(link)
    send_frames()


def _answer_box(link: Link[Exercises]) -> None:
    exercise, marked = link.view.current, link.view.marked
    box, typeset = st.columns([3, 2], vertical_alignment="bottom")
    hint = typing_hint(exercise.target.quantity)
    box.text_input(f"Your answer: {exercise.label}", placeholder=hint, max_chars=MAX_TEXT, **link.bind("answer"))
    if isinstance(marked, Feedback):
        typeset.container(key="understood").latex(marked.claim.latex)
    if isinstance(marked, InputError):
        refusal(marked)


def _help(link: Link[Exercises]) -> None:
    view = link.view
    hints, marked = view.current.hints, view.marked
    if view.solution:
        with st.container(border=True, key="solution"):
            st.markdown(f"**Solution**\n\n{view.current.solution}")
        st.button("Hide the solution", key="help", on_click=lambda: link.set(solution=False))
        return
    for number, hint in enumerate(hints[: view.hints], 1):
        st.markdown(f"**Hint {number}.** {hint}")
    if view.hints < len(hints) and not (isinstance(marked, Feedback) and marked.outcome == "right"):
        label = f"Show hint {view.hints + 1} of {len(hints)}"
        st.button(label, key="help", on_click=lambda: link.set(hints=view.hints + 1))
    else:
        st.button("Show the solution", key="help", on_click=lambda: link.set(solution=True))
