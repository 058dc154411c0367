"""What lessons and decks share: each step is drawn by the view of the full page that it borrows from."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from calib_core.app.course import lesson_files
from calib_core.app.views import state
from calib_core.app.views.panel import TRIED_PARAMETER, View
from calib_core.figures.scene import Scene, Slider
from calib_core.losses.loss import Loss

Excerpt = lesson_files.Excerpt[View]
_MOVE = "s."


@dataclass(frozen=True)
class Borrowing(View, ABC):
    """A slider's key is s.<the step's id>.<its key on the full page>, so each step keeps its own moves."""

    moves: state.Pairs = state.named_numbers(_MOVE)

    @property
    @abstractmethod
    def steps(self) -> Sequence[Excerpt]: ...

    @property
    @abstractmethod
    def current(self) -> Excerpt: ...

    @property
    def key_prefix(self) -> str:
        return f"{_MOVE}{self.current.id}."

    @property
    def inner(self) -> View:
        """The full page's state, with the reader's moves."""
        return self._with_moves(self.moves_in(self.current))

    def _with_moves(self, moves: Mapping[str, float]) -> View:
        view = self.current.start.moved(moves)
        return replace(view.with_key("tried", self.tried), tried_params=self.tried_params) if self.tried else view

    @property
    def can_try_a_loss(self) -> bool:
        return bool(self.steps) and self.current.start.can_try_a_loss

    def moves_in(self, step: Excerpt) -> Mapping[str, float]:
        moves = dict(self.moves)
        return {key: moves[name] for key in step.sliders if (name := f"{step.id}.{key}") in moves}

    def restarted(self) -> Self:
        """With this step's sliders back where its file puts them."""
        return replace(self, moves=tuple(move for move in self.moves if not move[0].startswith(f"{self.current.id}.")))

    def check(self) -> None:
        # Every step is one click or one slide away, so all of them must be drawable.
        for step in self.steps:
            if moves := self.moves_in(step):
                step.start.moved(moves).check()
        if self.tried and self.steps:
            self.inner.check()

    def charts(self) -> tuple[str, ...]:
        return self.current.charts

    def sliders(self) -> list[Slider]:
        # Each slider keeps the range that it starts with.
        first, now = ({slider.key: slider for slider in view.sliders()} for view in (self.current.start, self.inner))
        prefix, listed = (
            self.key_prefix,
            ((now if self.tried else first)[key] for key in self.current.sliders if key in now),
        )
        own = (replace(it, key=prefix + it.key, value=now[it.key].value, is_optional=False) for it in listed)
        tried = (it for key, it in now.items() if key.startswith(TRIED_PARAMETER))
        return [*(replace(it, moves_with=prefix + it.moves_with) for it in own), *tried]

    def ranges(self) -> Any:
        # Axes refitted to a loss's parameter would undo the very change of shape that the step shows.
        moves = {key: value for key, value in self.moves_in(self.current).items() if not key.startswith("p.")}
        return replace(self._with_moves(moves), tried_params=()).ranges()

    def scene(self, names: Sequence[str], ranges: Any, draft: bool) -> Scene:
        scene = self.inner.with_only(self.current.sliders).scene(names, ranges, draft)
        # A lesson may withhold the page's conclusion, but never its warning.
        return scene if self.current.headline or scene.tone == "doubt" else replace(scene, headline="", tone="plain")

    @property
    def subject(self) -> str:
        return self.inner.subject

    def drawn_losses(self, charts: Sequence[str]) -> list[Loss]:
        return self.inner.drawn_losses(charts)

    def typeset(self, charts: Sequence[str]) -> list[str]:
        return self.inner.typeset(charts)
