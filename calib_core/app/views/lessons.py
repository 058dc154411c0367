"""The lessons page: one step of the course, with the reader's answer to its question."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from calib_core._util.errors import InputError
from calib_core.app.course import lesson_files
from calib_core.app.course.folder import Contents, sealable
from calib_core.app.course.progress import PLACE_IN_LESSONS
from calib_core.app.views import addresses, state
from calib_core.app.views.abstaining import Abstaining
from calib_core.app.views.bound import Bound
from calib_core.app.views.classes import Classes
from calib_core.app.views.costs import Costs
from calib_core.app.views.excerpts import Borrowing
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.panel import Panel, Slide, View
from calib_core.app.views.probabilities import Probabilities
from calib_core.app.views.ranking import ThreeItems

Lesson = lesson_files.Lesson[View]
# The links that the format of a lesson file allows.
BORROWED: dict[str, type[View]] = {
    "": Explorer,
    "costs": Costs,
    "bound": Bound,
    "probabilities": Probabilities,
    "classes": Classes,
    "abstaining": Abstaining,
    "ranking": ThreeItems,
}


def view_at(link: str) -> View:
    """The state at an address of a page that a lesson can borrow from."""
    return addresses.view_at(link, BORROWED)


def _start_at(link: str) -> View:
    return replace(view_at(link), lecture=False, slide=0, hide=False)


@sealable
def read_lessons() -> Contents[Lesson]:
    return lesson_files.read_lessons(_start_at)


@dataclass(frozen=True)
class Lessons(Borrowing):
    lesson: str = state.text()
    # Not in the URL. As a field it takes part in equality, so no cached picture outlives an edit to a file.
    course: Contents[Lesson] = field(default_factory=read_lessons, repr=False)

    @property
    def steps(self) -> tuple[Lesson, ...]:
        return self.course.items

    @property
    def position(self) -> int:
        """The lesson's place in the course, from 0."""
        ids = [lesson.id for lesson in self.steps]
        if self.lesson and self.lesson not in ids:
            raise InputError(f"There is no lesson called {self.lesson[:40]}.")
        return ids.index(self.lesson) if self.lesson else 0

    @property
    def current(self) -> Lesson:
        if not self.steps:
            raise InputError("The course has no lesson.")
        return self.steps[self.position]

    @property
    def slide_number(self) -> int:
        return min(self.slide, len(self.steps)) or self.position + 1

    def at(self, lesson: Lesson) -> Self:
        return replace(self, lesson=lesson.id)

    def prediction(self, lesson: Lesson) -> tuple[int | None, bool]:
        """The choice that the reader has picked in a lesson, and whether they have asked for its feedback."""
        picked, _, revealed = self.work.get(lesson.work_key, "").partition(" ")
        known = picked in map(str, range(len(lesson.choices)))
        return (int(picked), bool(revealed)) if known else (None, False)

    def is_solved(self, lesson: Lesson) -> bool:
        picked, revealed = self.prediction(lesson)
        return picked is not None and revealed and lesson.choices[picked].right

    def resumed(self, is_at_the_start: bool) -> Self:
        left = [each for each in self.steps if is_at_the_start and each.id == self.work.get(PLACE_IN_LESSONS)]
        return (self.at(left[0]) if left else self)._with_place_kept()

    def _with_place_kept(self) -> Self:
        is_studied = self.lesson and not self.lecture
        return replace(self, work={**self.work, PLACE_IN_LESSONS: self.lesson}) if is_studied else self

    def acted(self, name: str, value: str) -> Self:
        return self._acted(name, value)._with_place_kept()

    def _acted(self, name: str, value: str) -> Self:
        lessons, picked = self.steps, self.prediction(self.current)[0]
        match name:
            case "next lesson":
                return self.at(lessons[min(self.position + 1, len(lessons) - 1)])
            case "previous lesson":
                return self.at(lessons[max(self.position - 1, 0)])
            case "reset sliders":
                return self.restarted()
            case "slide":
                return self.untried().moved({name: self.with_key(name, value).slide})
            case "reveal" if picked is None:
                raise InputError("Pick an answer first.")
            case "reveal":
                return replace(self, work={**self.work, self.current.work_key: f"{picked} revealed"})
            case _ if name.startswith("predict "):
                picks = {each.work_key: value for each in lessons if name == f"predict {each.id}"}
                return replace(self, work={**self.work, **picks})
        return super().acted(name, value)

    def check(self) -> None:
        _ = self.position
        super().check()

    def slides(self) -> list[Slide]:
        return [
            Slide(
                lesson.title,
                Panel(self.at(lesson)),
                "\n".join([lesson.question, "", *(f"1. {choice.text}" for choice in lesson.choices)]),
                f"**{lesson.answer.text}** {lesson.answer.feedback}",
                shows_figure=True,
            )
            for lesson in self.steps
        ]

    def moved(self, values: Mapping[str, float]) -> Self:
        """The lesson follows the slide, so that leaving the lecture view stays on the same step."""
        view, lessons = super().moved(values), self.steps
        return view.at(lessons[min(view.slide, len(lessons)) - 1]) if view.lecture and values.get("slide") else view
