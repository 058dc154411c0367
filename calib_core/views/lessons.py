"""The lessons page: one step of the course, drawn by the view of the full page that it borrows from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from calib_core.errors import InputError
from calib_core.figures.scene import Scene, Slider
from calib_core.views import state
from calib_core.views.lesson_files import Course, Lesson, read_course
from calib_core.views.panel import Panel, Slide, View

_MOVE = "s."


@dataclass(frozen=True)
class Lessons(View):
    """A slider's key is s.<lesson>.<its key on the full page>, so each lesson keeps its own moves."""

    lesson: str = state.text()
    moves: state.Pairs = state.named_numbers(_MOVE)
    # Not in the URL. As a field it takes part in equality, so no cached picture outlives an edit to a file.
    course: Course = field(default_factory=read_course, repr=False)

    @property
    def position(self) -> int:
        """The lesson's place in the course, from 0."""
        ids = [lesson.id for lesson in self.course.lessons]
        if self.lesson and self.lesson not in ids:
            raise InputError(f"There is no lesson called {self.lesson[:40]}.")
        return ids.index(self.lesson) if self.lesson else 0

    @property
    def current(self) -> Lesson:
        return self.course.lessons[self.position]

    @property
    def inner(self) -> View:
        """The full page's state, with the reader's moves."""
        return self.current.start.moved(self.moves_in(self.current))

    def moves_in(self, lesson: Lesson) -> Mapping[str, float]:
        moves = dict(self.moves)
        return {key: moves[name] for key in lesson.sliders if (name := f"{lesson.id}.{key}") in moves}

    def at(self, lesson: Lesson) -> Self:
        return replace(self, lesson=lesson.id)

    def restarted(self) -> Self:
        """With this lesson's sliders back where its text describes them."""
        return replace(self, moves=tuple(move for move in self.moves if not move[0].startswith(f"{self.current.id}.")))

    def check(self) -> None:
        _ = self.position
        # Every lesson is one click or one slide away, so all of them must be drawable.
        for lesson in self.course.lessons:
            lesson.start.moved(self.moves_in(lesson)).check()

    def charts(self) -> tuple[str, ...]:
        return self.current.charts

    def sliders(self) -> list[Slider]:
        lesson, by_key = self.current, {slider.key: slider for slider in self.inner.sliders()}
        return [replace(by_key[key], key=f"{_MOVE}{lesson.id}.{key}") for key in lesson.sliders]

    def ranges(self) -> Any:
        # Axes refitted to a loss's parameter would undo the very change of shape that the lesson shows.
        moves = {key: value for key, value in self.moves_in(self.current).items() if not key.startswith("p.")}
        return self.current.start.moved(moves).ranges()

    def scene(self, names: Sequence[str], ranges: Any, draft: bool) -> Scene:
        scene = self.inner.scene(names, ranges, draft)
        # A lesson may withhold the page's conclusion, but never its warning.
        return scene if self.current.headline or scene.tone == "doubt" else replace(scene, headline="", tone="plain")

    def slides(self) -> list[Slide]:
        return [
            Slide(
                lesson.title,
                Panel(self.at(lesson)),
                "\n".join([lesson.question, "", *(f"1. {choice.text}" for choice in lesson.choices)]),
                f"**{lesson.answer.text}** {lesson.answer.feedback}",
            )
            for lesson in self.course.lessons
        ]

    @property
    def subject(self) -> str:
        return self.inner.subject

    def moved(self, values: Mapping[str, float]) -> Self:
        """The lesson follows the slide, so that leaving the lecture view stays on the same step."""
        view, lessons = super().moved(values), self.course.lessons
        return view.at(lessons[min(view.slide, len(lessons)) - 1]) if view.lecture and values.get("slide") else view

    def snippet(self) -> str | None:
        return self.inner.snippet()
