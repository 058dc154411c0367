"""Exercises: type a formula, and see it over the true curve."""

from calib_core.app.views.exercises import Exercises
from pages._host import host, st
from pages._ui.controls import button, select, text_box
from pages._ui.course import course_text, forget_button, left_out, nothing_here
from pages._ui.formula_check import typing_hint
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.messages import refusal
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import heading

# The question and the answer box take their room from the figure, so that all fit on a laptop's screen.
_STYLE = "<style>.st-key-work { --calib-around: 505px; }</style>"


def show(screen: Screen[Exercises]) -> None:
    view = screen.view
    if not view.course.items:
        nothing_here("Exercises", "exercise", view.course)
        return
    if lecture_view(screen):
        return
    heading("Exercises", "Answers are compared by their values, so any equivalent form is right.")
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = {
            key: f"{number}. {exercise.title}{' ✓' if view.is_solved(key) else ''}"
            for number, (key, exercise) in enumerate(view.by_id.items(), 1)
        }
        select(screen, "exercise", "Exercise", titles, width="content", look="beside")
        button(screen, "next exercise", "Next exercise", disabled=not view.following)
        if solved := sum(map(view.is_solved, view.by_id)):
            st.markdown(f"✓ {solved} solved", width="content")
        st.markdown(f"[Sheet to print](./{host.SHEET})", width="content")
        forget_button(screen)
        share_menu(screen)
    with st.container():
        left_out(view.course)
        screen.show_notes()
    work, support = st.columns([3, 2], gap="medium")
    with work.container(key="work"):
        course_text(view.current.question)
        with st.container():
            _answer_box(screen)
        send_frames = live_panel(screen)
    with support:
        _help(screen)
    send_frames()


def _answer_box(screen: Screen[Exercises]) -> None:
    grade = screen.view.grade
    if grade.quantity is None:  # A proof has no box.
        return
    box, typeset = st.columns([3, 2], vertical_alignment="bottom")
    hint = typing_hint(grade.quantity)
    with box:
        text_box(screen, "answer", f"Your answer: {grade.label}", short="Your answer", placeholder=hint)
    if grade.typeset:
        typeset.container(key="understood").latex(grade.typeset)
    if grade.refusal:
        refusal(grade.refusal)


def _help(screen: Screen[Exercises]) -> None:
    view = screen.view
    hints = view.current.hints
    with st.container():
        if view.shows_solution:
            with st.container(border=True, key="solution"):
                course_text(f"**Solution**\n\n{view.current.solution}")
        else:
            for number, hint in enumerate(hints[: view.hints], 1):
                course_text(f"**Hint {number}.** {hint}")
    if view.shows_solution:
        button(screen, "solution", "Hide the solution", "0")
    elif view.has_more_hints or view.current.solution:
        label = f"Show hint {view.hints + 1} of {len(hints)}" if view.has_more_hints else "Show the solution"
        button(screen, "more help", label)
