"""The course: a lesson's text beside its live figure and its question."""

from pathlib import Path

from calib_core.app.course.front import read_front
from calib_core.app.course.prose import for_the_app
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.lessons import Lessons
from pages._host import st
from pages._ui.controls import button, go_to, menu, view_link
from pages._ui.course import course_text, forget_button, left_out, nothing_here
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import heading

_STYLE = (Path(__file__).parent / "_ui" / "lessons.css").read_text("utf-8")


def show(screen: Screen[Lessons]) -> None:
    view = screen.view
    if not view.steps:
        nothing_here("Lessons", "lesson", view.course)
        return
    if lecture_view(screen):
        return
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="lesson"):
        with st.container(horizontal=True, vertical_alignment="center"):
            heading(view.current.title, read_front().items[0].title)
            _chooser(screen)
        with st.container(key="lesson-notes"):
            left_out(view.course)
            screen.show_notes()
        # In reading order, as a phone shows them. On a wide screen the style sheet moves the figure aside.
        with st.container(key="lesson-parts"):
            st.container(key="lesson-text").markdown(for_the_app(view.current.text))
            with st.container(key="lesson-figure", gap="xsmall"):
                send_frames = live_panel(screen)
                _figure_links(screen)
            _question(screen)
            _steps(screen)
    share_menu(screen)
    send_frames()


def _chooser(screen: Screen[Lessons]) -> None:
    view, lessons = screen.view, screen.view.steps
    titles = {
        lesson.id: f"{number} · {lesson.title}{' ✓' if view.is_solved(lesson) else ''}"
        for number, lesson in enumerate(lessons, 1)
    }
    menu(screen, "lesson", f"Step {view.position + 1} of {len(lessons)}", titles, view.current.id)


def _question(screen: Screen[Lessons]) -> None:
    """The reader's answer is kept out of the URL, so that a shared link gives nothing away."""
    lesson = screen.view.current
    picked, revealed = screen.view.prediction(lesson)
    with st.container(border=True, key="lesson-question"):
        course_text(f"**Predict.** {lesson.question}")
        with st.container(gap="xsmall"):
            for at, choice in enumerate(lesson.choices):
                with st.container(horizontal=True, wrap=False, gap="xsmall", key=f"lesson-choice-{at}"):
                    name, spec = f"predict {lesson.id}", {"value": str(at), "checked": at == picked}
                    screen.control("choice", name, choice.text, "content", f"{name} {at}", **spec)
                    course_text(choice.text)
        button(screen, "reveal", "Reveal", brings="lesson-feedback")
        if picked is None or not revealed:
            return
        choice, answer = lesson.choices[picked], lesson.answer
        with st.container(key="lesson-feedback"):
            if choice.right:
                st.success(for_the_app(f"**Right.** {choice.feedback}"))
            else:
                explained = f"**The answer:** {answer.text} {answer.feedback}"
                st.info(for_the_app(f"**Not quite.** {choice.feedback}\n\n{explained}"))


def _figure_links(screen: Screen[Lessons]) -> None:
    view = screen.view
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        view_link(screen, view.inner, "Open this figure on its full page →")
        if view.inner != view.current.start:
            button(screen, "reset sliders", "Reset the sliders", look="quiet")


def _steps(screen: Screen[Lessons]) -> None:
    lessons, position = screen.view.steps, screen.view.position
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-steps"):
        button(screen, "previous lesson", "← Previous", disabled=not position, brings="lesson")
        if position + 1 == len(lessons):
            go_to(screen, "exercises", "Next: the exercises →")
        else:
            button(screen, "next lesson", f"Next: {lessons[position + 1].title} →", look="primary", brings="lesson")
        forget_button(screen)
        exercises = Exercises()
        for each in (each for each in exercises.course.items if each.lesson == screen.view.current.id):
            view_link(screen, exercises.turned_to(each.id), f"Exercise: {each.title} →")
