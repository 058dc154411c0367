"""The exercises page: one exercise, the answer typed for it, and how much help is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from calib_core.answers import Feedback
from calib_core.errors import InputError
from calib_core.figures import answers as charts
from calib_core.figures.scene import Scene, Slider
from calib_core.loss import Loss
from calib_core.views import state
from calib_core.views.doubt import undecided
from calib_core.views.exercise_book import EXERCISES, MAX_TERMS, Exercise
from calib_core.views.formula_check import TONES
from calib_core.views.panel import Panel, Slide, View


@dataclass(frozen=True)
class Exercises(View):
    exercise: str = state.choice(*EXERCISES)
    answer: str = state.text()
    hints: int = state.whole(0, 0, 99)
    solution: bool = state.flag()
    terms: int = state.whole(2, 1, MAX_TERMS)

    @property
    def current(self) -> Exercise:
        return EXERCISES[self.exercise]

    @property
    def following(self) -> str | None:
        keys = list(EXERCISES)
        return next(iter(keys[keys.index(self.exercise) + 1 :]), None)

    @property
    def marked(self) -> Feedback | InputError | None:
        """The feedback on the answer, or why it cannot be read, or None while there is none."""
        return _mark(self.current, self.answer) if self.answer.strip() and not self.current.is_proof else None

    def turned_to(self, exercise: str) -> Self:
        return replace(self, exercise=exercise, answer="", hints=0, solution=False, terms=Exercises.terms)

    def check(self) -> None:
        """An unreadable answer is a state too: it stays in its box, with the message."""

    def charts(self) -> tuple[str, ...]:
        return ("answer",)

    def sliders(self) -> list[Slider]:
        terms = Slider("terms", "n", "terms in the partial sum", self.terms, 1, MAX_TERMS, 1, only_stops=True)
        return [terms] if self.current.quantity == "series" else []

    def slides(self) -> list[Slide]:
        views = (self if key == self.exercise else self.turned_to(key) for key in EXERCISES)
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
            chart = charts.answer_chart(exercise.target, feedback)
        figures = dict.fromkeys(names, chart)
        if doubt := undecided([Loss.parse(exercise.loss)]):
            return Scene(figures, *doubt)
        return Scene(figures, feedback.message, TONES[feedback.outcome]) if feedback else Scene(figures)


@lru_cache(maxsize=64)
def _mark(exercise: Exercise, text: str) -> Feedback | InputError:
    try:
        return exercise.mark(text)
    except InputError as error:
        return error
