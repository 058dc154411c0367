"""The exercises page: one exercise, the answer typed for it, and how much help is shown."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

from calib_core._util.errors import InputError
from calib_core._util.values import remembered
from calib_core.app.course import exercise_files
from calib_core.app.course.exercise_book import MAX_TERMS, Exercise, Fault
from calib_core.app.course.folder import Contents, sealable
from calib_core.app.course.progress import PLACE_IN_EXERCISES
from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views import state
from calib_core.app.views.formula_check import TONES
from calib_core.app.views.loss_choice import drawable_loss
from calib_core.app.views.panel import Panel, Slide, View
from calib_core.app.views.wording.doubt import undecided
from calib_core.figures import answers as charts
from calib_core.figures.scene import Scene, Slider
from calib_core.losses.loss import Loss
from calib_core.theory.checking_formulas import Feedback, Quantity

_KEPT = ("answer", "hints", "solution", "terms")


class Grade(NamedTuple):
    """What the page says around an answer's box. An answer is either `typeset`, or has a `refusal`, or is missing."""

    label: str
    quantity: Quantity | None
    is_right: bool = False
    typeset: str = ""
    refusal: InputError | None = None


@PICTURES.runs(remember=256)
def _completed(exercise: Exercise) -> Exercise | Fault:
    return exercise.completed()


@sealable
def read_exercises() -> Contents[Exercise]:
    return exercise_files.read_exercises(_completed)


@dataclass(frozen=True)
class Exercises(View):
    """`exercise` starts as the course's first."""

    exercise: str = state.text()
    answer: str = state.text()
    hints: int = state.whole(0, 0, 99)
    solution: bool = state.flag()
    terms: int = state.whole(2, 1, MAX_TERMS)
    # Not in the URL. As a field it takes part in equality, so no cached picture outlives an edit to the file.
    course: Contents[Exercise] = field(default_factory=read_exercises, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "exercise", self.exercise or next(iter(self.by_id), ""))

    @property
    def by_id(self) -> dict[str, Exercise]:
        return {exercise.id: exercise for exercise in self.course.items}

    @property
    def current(self) -> Exercise:
        if not self.course.items:
            raise InputError("The course has no exercise.")
        return self.by_id[self.exercise]

    @property
    def following(self) -> str | None:
        keys = list(self.by_id)
        return next(iter(keys[keys.index(self.exercise) + 1 :]), None)

    @property
    def marked(self) -> Feedback | InputError | None:
        """The feedback on the answer, or why it cannot be read, or None while there is none."""
        return _mark(self.current, self.answer) if self.answer.strip() and not self.current.is_proof else None

    @property
    def grade(self) -> Grade:
        return _grade(self.current, self.answer)

    @property
    def is_right(self) -> bool:
        return self.grade.is_right

    @property
    def has_more_hints(self) -> bool:
        return self.hints < len(self.current.hints) and not self.is_right

    @property
    def shows_solution(self) -> bool:
        return self.solution and bool(self.current.solution)

    def is_solved(self, exercise: str) -> bool:
        """Whether it has had a right answer."""
        is_ticked = bool(self.work.get(self.by_id[exercise].work_key("solved")))
        return is_ticked or (exercise == self.exercise and self.is_right)

    def drawn_losses(self, charts: Sequence[str]) -> list[Loss]:
        exercise = self.current
        return [] if exercise.quantity == "eta_pos" else [drawable_loss(exercise.loss, "", exercise.params)]

    def with_key(self, key: str, value: str) -> Self:
        if key == "exercise" and value not in self.by_id:
            raise InputError(f"it must be one of {', '.join(self.by_id)}." if self.by_id else "there are no exercises.")
        return super().with_key(key, value)

    def turned_to(self, exercise: str) -> Self:
        return replace(self, exercise=exercise, answer="", hints=0, solution=False, terms=Exercises.terms)

    def acted(self, name: str, value: str) -> Self:
        match name:
            case "exercise" | "next exercise":
                wanted = self.with_key(name, value).exercise if value else self.following or self.exercise
                return self._with_work_kept().turned_to(wanted)._as_left()._with_work_kept()
            case "more help" if self.has_more_hints:
                view = replace(self, hints=self.hints + 1)
            case "more help":
                view = replace(self, solution=True)
            case _:
                view = super().acted(name, value)
        return view._with_work_kept(cleared=name)

    def resumed(self, is_at_the_start: bool) -> Self:
        place = self.work.get(PLACE_IN_EXERCISES, "")
        view = self.turned_to(place) if is_at_the_start and place in self.by_id else self
        if not self.by_id or self.lecture:
            return self
        return (view.turned_to(view.exercise) if view._answers_an_older_question() else view)._as_left()

    def _answers_an_older_question(self) -> bool:
        """A tab that is reloaded after an edit to the course still has its answer in its address."""
        key = self.current.work_key("exercise")
        versions = {it: dict(parse_qsl(kept)) for it, kept in self.work.items() if it[:-10] == key[:-10]}
        given_to = [it for it, kept in versions.items() if kept.get("answer") == self.answer]
        return bool(given_to) and key not in given_to

    def _with_work_kept(self, cleared: str = "") -> Self:
        """What was kept goes only if its own control has `cleared` it."""
        key, query = self.current.work_key("exercise"), self.to_query()
        left = {name: value for name, value in parse_qsl(self.work.get(key, "")) if name != cleared}
        left |= {name: query[name] for name in _KEPT if name in query}
        kept = {PLACE_IN_EXERCISES: self.exercise, **({key: urlencode(left)} if left or key in self.work else {})}
        kept |= {self.current.work_key("solved"): "1"} if self.is_right else {}
        return self if self.lecture else replace(self, work={**self.work, **kept})

    def _as_left(self) -> Self:
        """What the link gives comes before what was kept."""
        view, given = self, self.to_query()
        for key, value in parse_qsl(self.work.get(self.current.work_key("exercise"), "")):
            with suppress(InputError):
                view = view.with_key(key, value) if key in _KEPT and key not in given else view
        return view

    def check(self) -> None:
        """An unreadable answer is a state too: it stays in its box, with the message."""

    def charts(self) -> tuple[str, ...]:
        return ("answer",)

    def sliders(self) -> list[Slider]:
        terms = Slider("terms", "n", "terms in the partial sum", self.terms, 1, MAX_TERMS, 1, only_stops=True)
        return [terms] if self.current.quantity == "series" else []

    def slides(self) -> list[Slide]:
        views = (self if key == self.exercise else self.turned_to(key) for key in self.by_id)
        return [Slide(view.current.title, Panel(view), view.current.question, view.current.solution) for view in views]

    def ranges(self) -> None:
        return None

    def scene(self, names: Sequence[str], ranges: None, draft: bool) -> Scene:
        exercise, marked = self.current, self.marked
        feedback = marked if isinstance(marked, Feedback) else None
        if exercise.is_proof:
            chart = charts.hull_chart(exercise.curve("nu"), exercise.curve("psi"))
        elif exercise.quantity == "series":
            chart = charts.series_chart(exercise.curve("psi"), exercise.target, feedback, self.terms)
        else:
            is_given = bool(feedback) or self.shows_solution or (self.lecture and bool(exercise.solution))
            chart = charts.answer_chart(exercise.target, feedback, shows_truth=is_given)
        figures = dict.fromkeys(names, chart)
        if doubt := undecided([exercise.plain_loss]):
            return Scene(figures, *doubt)
        return Scene(figures, feedback.message, TONES[feedback.outcome]) if feedback else Scene(figures)


@PICTURES.runs(remember=128)
def _grade(exercise: Exercise, answer: str) -> Grade:
    if exercise.is_proof:
        return Grade("", None)
    marked = _mark(exercise, answer) if answer.strip() else None
    grade = Grade(exercise.label, exercise.target.quantity)
    if isinstance(marked, Feedback):
        return grade._replace(is_right=marked.outcome == "right", typeset=marked.claim.latex)
    return grade._replace(refusal=marked)


@remembered(64)
def _mark(exercise: Exercise, text: str) -> Feedback | InputError:
    try:
        return exercise.mark(text)
    except InputError as error:
        return error
