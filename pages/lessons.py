"""The course: a lesson's text beside its live figure and its question."""

from html import escape
from pathlib import Path

import streamlit as st

from calib_core.views.lesson_files import Lesson
from calib_core.views.lessons import Lessons
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.messages import note
from pages._ui.navigation import go_to, page_link
from pages._ui.share import share_menu
from pages._ui.shell import heading
from pages._ui.url import Link

_STYLE = (Path(__file__).parent / "_ui" / "lessons.css").read_text("utf-8")
_MENU, _TURNS = "lesson menu", "lesson turns"


def show() -> None:
    link = Link(Lessons)
    view, course = link.view, link.view.course
    if not course.lessons:
        heading("Lessons", "No lesson can be shown.")
        for problem in course.problems:
            note(problem, "error")
        return
    if lecture_view(link):
        return
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="lesson"):
        with st.container(horizontal=True, vertical_alignment="center"):
            heading(escape(view.current.title), "")
            _chooser(link)
        with st.container(key="lesson-notes"):
            for problem in course.problems:
                note(problem, "error")
            link.show_notes()
        # In reading order, as a phone shows them. On a wide screen the style sheet moves the figure aside.
        with st.container(key="lesson-parts"):
            st.container(key="lesson-text").markdown(view.current.text)
            with st.container(key="lesson-figure", gap="xsmall"):
                send_frames = live_panel(link)
                _figure_links(link)
            _question(view.current)
            _steps(link)
    share_menu(link)
    _scroll_to_top()
    send_frames()


def _turn(link: Link[Lessons], lesson: Lesson) -> None:
    link.try_change(lambda view: view.at(lesson))
    st.session_state[_MENU] = False
    st.session_state[_TURNS] = st.session_state.get(_TURNS, 0) + 1


def _scroll_to_top() -> None:
    """Next is at the foot of the page. The count makes the script new, so that it runs once for each turn."""
    with st.container(key="lesson-scroll"):
        if turns := st.session_state.get(_TURNS):
            script = f"document.querySelector('[data-testid=stMain]').scrollTo(0, 0); // {turns}"
            st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def _chooser(link: Link[Lessons]) -> None:
    lessons, position = link.view.course.lessons, link.view.position
    with st.popover(f"Step {position + 1} of {len(lessons)}", key=_MENU, on_change="rerun"):
        for at, lesson in enumerate(lessons):
            label = f"{at + 1} · {lesson.title}"
            st.button(f"**{label}**" if at == position else label, type="tertiary", on_click=_turn, args=(link, lesson))
        go_to("exercises", "Then: the exercises →")


def _question(lesson: Lesson) -> None:
    """The reader's answer is kept out of the URL, so that a shared link gives nothing away."""
    key = f"answer {lesson.id}"
    with st.container(border=True, key="lesson-question"):
        picked = st.radio(
            f"**Predict.** {lesson.question}",
            range(len(lesson.choices)),
            index=None,
            format_func=lambda at: lesson.choices[at].text,
            key=key,
            on_change=lambda: st.session_state.pop("revealed", None),
            width="stretch",
        )
        st.button(
            "Reveal", disabled=picked is None, on_click=lambda: st.session_state.update(revealed=(lesson.id, picked))
        )
        if picked is None or st.session_state.get("revealed") != (lesson.id, picked):
            return
        choice, answer = lesson.choices[picked], lesson.answer
        if choice.right:
            st.success(f"**Right.** {choice.feedback}")
        else:
            st.info(f"**Not quite.** {choice.feedback}\n\n**The answer:** {answer.text} {answer.feedback}")


def _figure_links(link: Link[Lessons]) -> None:
    view = link.view
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        page_link(view.inner, "Open this figure on its full page →")
        if view.inner != view.current.start:
            st.button("Reset the sliders", type="tertiary", on_click=link.try_change, args=(Lessons.restarted,))


def _steps(link: Link[Lessons]) -> None:
    lessons, position = link.view.course.lessons, link.view.position
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-steps"):
        if position:
            st.button("← Previous", key="previous lesson", on_click=_turn, args=(link, lessons[position - 1]))
        if position + 1 == len(lessons):
            go_to("exercises", "**Next: the exercises →**")
            return
        following = lessons[position + 1]
        st.button(f"Next: {following.title} →", "next lesson", type="primary", on_click=_turn, args=(link, following))
