"""A view's live panel: the current picture, and the frames that let each slider move without Python."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple, Self

from calib_core._util.errors import InputError
from calib_core._util.threads import cpu_time
from calib_core.app.runtime.pools import BACKGROUND, PICTURES
from calib_core.app.runtime.progress import checkpoint
from calib_core.app.views import state
from calib_core.app.views.state import State, write_number
from calib_core.figures import payload
from calib_core.figures.scene import Scene, Slider, moving_groups
from calib_core.losses.loss import Loss

TRIED_PARAMETER = "tried.p."
_COARSE_STEPS = 5
# Stops that are not reached in this time get no frame: the slider still works there, on release.
CPU_SECONDS_PER_SLIDER = 6


@dataclass(frozen=True)
class View(State, ABC):
    """A page's state, and how to draw it. In the lecture view, slide 0 is the one that shows this state.

    `tried` is a loss that stands in for the slide's own. `work` holds a student's answers so far. They are in no link,
    and change no figure.
    """

    lecture: bool = state.flag()
    slide: int = state.whole(0, 0, 99)
    hide: bool = state.flag()
    tried: str = state.text()
    tried_params: state.Pairs = state.named_numbers(TRIED_PARAMETER)
    work: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False, kw_only=True)

    @abstractmethod
    def check(self) -> None:
        """Raise InputError if the values, each valid alone, cannot be drawn."""

    @abstractmethod
    def charts(self) -> tuple[str, ...]:
        """The names of the charts that the page shows."""

    @abstractmethod
    def sliders(self) -> list[Slider]: ...

    @abstractmethod
    def ranges(self) -> Any:
        """A hashable choice of axes, which all frames of this state share."""

    @abstractmethod
    def scene(self, names: Sequence[str], ranges: Any, draft: bool) -> Scene:
        """A draft may trade the last digits for speed."""

    def slides(self) -> list["Slide"]:
        """The steps of the lecture view."""
        return [Slide("", Panel(self))]

    @property
    def slide_number(self) -> int:
        slides = self.slides()
        here = (number for number, slide in enumerate(slides, 1) if slide.panel.view == self)
        return min(self.slide, len(slides)) or next(here, 1)

    @property
    def subject(self) -> str:
        """What an exported figure must say besides its sliders' values, such as the loss."""
        return ""

    def drawn_losses(self, charts: Sequence[str]) -> list[Loss]:
        """The losses that these charts are about."""
        return []

    def typeset(self, charts: Sequence[str]) -> list[str]:
        """The LaTeX for the top of a slide with these charts: the losses that have no name but their formula."""
        return [loss.latex for loss in self.drawn_losses(charts) if loss.latex and not loss.entry]

    @property
    def can_try_a_loss(self) -> bool:
        return False

    def untried(self) -> Self:
        return replace(self, tried="", tried_params=())

    def with_only(self, slider_keys: Collection[str]) -> Self:
        """The same state, without the marks that only another slider moves."""
        return self

    def moved(self, values: Mapping[str, float]) -> Self:
        view = self
        for key, value in values.items():
            view = view.with_key(key, write_number(value))
        return view

    def acted(self, name: str, value: str) -> Self:
        """The state after the control `name` is used. Raises InputError if `value` will not do.

        Any URL key is such a name. A subclass adds its buttons, as in `Bound().acted("add point", "")`.
        """
        if name in ("start lecture", "leave lecture"):
            return replace(self.untried(), lecture=name == "start lecture", slide=0, hide=False)
        if name in ("slide", "tried"):
            return self.untried().with_key(name, value.strip())
        if name.startswith("move "):  # Several sliders at once, as in ("move p1 p2", "0.2 0.7").
            view, keys, values = self, name.split()[1:], value.split()
            if len(keys) != len(values) or not all(map(self.has_key, keys)):
                raise InputError("That control is no longer on this page.")
            for key, each in zip(keys, values, strict=True):
                view = view.with_key(key, each)
            return view
        if name.startswith(("add to ", "remove from ")):
            key = name.split()[-1]
            others = [item for item in self.entry(key).split(state.SEPARATOR) if item != value]
            return self.with_key(key, state.SEPARATOR.join([*others, value] if name.startswith("add") else others))
        if not self.has_key(name):
            raise InputError("That control is no longer on this page.")
        return self.with_key(name, value)

    def resumed(self, is_at_the_start: bool) -> Self:
        """With what `work` holds for this page. `is_at_the_start` says that the link names no place on it."""
        return self

    def clears(self, control: str, name: str) -> bool:
        """Whether the action `name` takes refused typing out of a `control`, as picking a loss does for the formula."""
        return False

    @classmethod
    def from_link(cls, query: Mapping[str, str]) -> tuple[Self, list[str]]:
        """Like `from_query`, but always drawable: as much of the link as works together is kept."""
        view, notes = cls.from_query(query)
        try:
            view.check()
        except InputError as error:
            notes.append(f"Part of the link was left out. {error}")
            wanted, view = view.to_query(), cls()
            for key, value in wanted.items():
                try:
                    view.with_key(key, value).check()
                except InputError:
                    continue
                view = view.with_key(key, value)
        return view, notes


@dataclass(frozen=True)
class Panel:
    """A view's charts and sliders: all that its page shows, or those named. `axes` replaces the view's own ranges."""

    view: View
    chart_names: tuple[str, ...] | None = None
    slider_keys: tuple[str, ...] | None = None
    axes: Any = None

    @property
    def ranges(self) -> Any:
        return self.axes or _ranges(self.view)

    @property
    def charts(self) -> tuple[str, ...]:
        return self.view.charts() if self.chart_names is None else self.chart_names

    @property
    def sliders(self) -> list[Slider]:
        wanted = self.slider_keys
        return [each for each in self.view.sliders() if wanted is None or each.key in wanted]

    @property
    def base(self) -> str:
        """A name for everything but the sliders' values."""
        keys = [slider.key for slider in self.sliders]
        rest = {key: value for key, value in self.view.to_query().items() if key not in keys}
        return hashlib.sha256(repr((type(self.view).__name__, rest, self.charts, keys)).encode()).hexdigest()[:16]

    def scene(self) -> Scene:
        return self._drawn.scene(self.charts, self.ranges, draft=False)

    @property
    def _drawn(self) -> View:
        return self.view if self.slider_keys is None else self.view.with_only(self.slider_keys)

    def plain(self) -> "Panel":
        """Without the sliders that are there only to be tried, unless they have been moved."""
        return replace(self, slider_keys=tuple(each.key for each in self.sliders if not each.is_optional))

    @PICTURES.runs(remember=64)
    def picture(self) -> str:
        return payload.picture(self.scene(), self.sliders, self.base, self.view.subject)

    def frame_stops(self) -> list[dict[str, Sequence[float]]]:
        """The frames to send, in order."""
        stops = {slider.key: slider.stops for slider in self.sliders}
        whole: list[dict[str, Sequence[float]]] = [
            {key: stops[key] for key in group} for group in moving_groups(self.sliders)
        ]
        slow = [each.key for each in self.sliders if each.is_slow and len(each.stops) > 2 * _COARSE_STEPS]
        coarse: list[dict[str, Sequence[float]]] = [
            {key: stops[key][:: (len(stops[key]) - 1) // _COARSE_STEPS]} for key in slow
        ]
        return [*whole[:1], *coarse, *whole[1:]] if whole and not whole[0].keys() & {*slow} else [*coarse, *whole]

    def frames_of(self, keys: Sequence[str]) -> bytes:
        """Frames for all stops of these sliders."""
        return self.frames({slider.key: slider.stops for slider in self.sliders if slider.key in keys})

    def frames(self, stops: Mapping[str, Sequence[float]]) -> bytes:
        """Frames for every combination of these sliders' stops, with the others held still."""
        return self.frames_wanted(stops).computed()

    def frames_wanted(self, stops: Mapping[str, Sequence[float]]) -> "FramesWanted":
        held = tuple((slider.key, slider.value) for slider in self.sliders if slider.key not in stops)
        # The moving sliders' own values do not matter, and leaving them out lets the cache answer.
        start = replace(self, view=self._drawn.moved({key: values[0] for key, values in stops.items()}))
        grid = tuple((key, tuple(values)) for key, values in stops.items())
        return FramesWanted(start.view, self.charts, self.ranges, grid, self.base, held)


class Slide(NamedTuple):
    """The texts are a course's Markdown, and `notes` are the speaker's.

    With `starts_hidden`, answers wait for Reveal. With `shows_figure`, the figure is part of the question, and stays.
    """

    title: str
    panel: Panel
    question: str = ""
    answer: str = ""
    notes: str = ""
    starts_hidden: bool = False
    text: str = ""
    shows_figure: bool = False


@PICTURES.runs(remember=64)
def _ranges(view: View) -> Any:
    return view.ranges()


@dataclass(frozen=True)
class FramesWanted:
    """A scene for each point of `grid`. A host with one thread takes the `scenes` one by one, between other work."""

    view: View
    charts: tuple[str, ...]
    ranges: Any
    grid: tuple[tuple[str, tuple[float, ...]], ...]
    base: str
    held: tuple[tuple[str, float], ...]

    @BACKGROUND.runs(remember=96)
    def computed(self) -> bytes:
        return self.packed(self.scenes())

    def scenes(self) -> Iterator[Scene | InputError | None]:
        stops = dict(self.grid)
        deadline = cpu_time() + CPU_SECONDS_PER_SLIDER * len(stops) ** 2
        for values in product(*stops.values()):
            checkpoint()
            moves = dict(zip(stops, values, strict=True))
            yield None if cpu_time() > deadline else draft_at(self.view, self.charts, self.ranges, moves)

    def packed(self, scenes: Iterable[Scene | InputError | None]) -> bytes:
        return payload.frames(scenes, dict(self.grid), self.base, dict(self.held))


def draft_at(view: View, charts: Sequence[str], ranges: Any, values: Mapping[str, float]) -> Scene | InputError | None:
    """The scene with sliders at `values`; or why the page would refuse them; or None if they give no figure."""
    checked = False
    try:
        moved = view.moved(values)
        moved.check()
        checked = True
        return moved.scene(charts, ranges, draft=True)
    except InputError as error:
        return None if checked else error
