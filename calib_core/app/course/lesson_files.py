"""Reads the lessons: one Markdown file each, with its figure and question in TOML front matter."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Generic, Protocol, TypeVar

from calib_core.app.course import folder
from calib_core.app.course.folder import Contents, Mistake, Passage
from calib_core.app.course.front import named_losses
from calib_core.app.course.progress import work_key
from calib_core.app.course.tables import TomlTable
from calib_core.figures.scene import Slider


class LinkedFigure(Protocol):
    """What a course needs to know of the page's state that a link leads to."""

    def charts(self) -> tuple[str, ...]: ...

    def sliders(self) -> list[Slider]: ...


F = TypeVar("F", bound=LinkedFigure)
_NAME = re.compile(r"lessons/(\d+)-([a-z0-9-]+)\.(?i:md)")
_NAMING = "Its name must look like 3-gap.md: a number, a hyphen, an id in lower case, and .md."
_MEANT_AS_A_LESSON = re.compile(r"lessons/(?!readme\.).*\.(md|markdown|txt|rtf|docx?)", re.IGNORECASE)
_PARTS = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$(.*)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Excerpt(Generic[F]):
    """A full page's state, `start`, of which only `charts` and `sliders` are shown. `place` is that of its link."""

    id: str
    title: str
    start: F
    charts: tuple[str, ...]
    sliders: tuple[str, ...]
    headline: bool
    place: tuple[str, int] = field(default=("", 0), compare=False, kw_only=True)


@dataclass(frozen=True)
class Choice:
    text: str
    feedback: str
    right: bool


@dataclass(frozen=True)
class Lesson(Excerpt[F]):
    text: str
    question: str
    choices: tuple[Choice, ...]
    link: str = ""

    @property
    def work_key(self) -> str:
        return work_key("lesson", self.id, self.link, self.question, [(each.text, each.right) for each in self.choices])

    @property
    def answer(self) -> Choice:
        return next(choice for choice in self.choices if choice.right)


def read_lessons(state_at: Callable[[str], F]) -> Contents[Lesson[F]]:
    """The course's lessons, in order. `state_at` opens a lesson's link, or raises InputError."""
    files = (name for name in folder.names_in("lessons") if _MEANT_AS_A_LESSON.fullmatch(name))
    names = named_losses()
    return folder.read_each(files, _NAME, _NAMING, lambda file, content: _parse(file, content, state_at, names))


# Keyed by content, and by the losses that a link may name: an edit shows at once, whatever the files' clock says.
@lru_cache(maxsize=256)
def _parse(file: str, content: str, state_at: Callable[[str], Any], _: Hashable) -> Contents[Lesson[Any]]:
    if not (parts := _PARTS.fullmatch(content)):
        return Contents(mistakes=(Mistake(file, 1, "It must start with front matter between two lines of +++."),))
    # The padding makes TOML's line numbers those of the file.
    front = TomlTable.parse(file, "\n" * content.count("\n", 0, parts.start(1)) + parts[1])
    if front.mistakes:
        return front.giving()
    front.allow("title", "link", "charts", "sliders", "headline", "question", "choices")
    start: Any = None
    charts = sliders = tuple[str, ...]()
    if link := link_in(front):
        with front.blaming("link"):
            start = state_at(link)
            charts, sliders = shown_of(front, start)
    lesson = Lesson(
        file.removeprefix("lessons/").partition("-")[2][: -len(".md")],
        front.value("title", str),
        start,
        charts,
        sliders,
        front.value("headline", bool, False),
        parts[2].strip(),
        front.markdown("question"),
        _choices(front),
        link,
        place=(file, front.line("link")),
    )
    found = front.giving() if front.mistakes else front.giving(lesson)
    return replace(
        found, passages=(*found.passages, Passage(file, content.count("\n", 0, parts.start(2)) + 1, parts[2], content))
    )


def link_in(table: TomlTable) -> str:
    """The table's link, or "" after a mistake. An empty link is the explorer's."""
    link = table.value("link", str)
    return link or ("/" if table.values.get("link") == "" else "")


def shown_of(
    table: TomlTable, start: LinkedFigure, charts: tuple[str, ...] | None = None, sliders: tuple[str, ...] | None = None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The charts and sliders of `start` that the table lists. It must list those that have no default here."""
    if table.values.get("charts") == []:
        table.fault("charts", "charts must name at least one chart.")
    keys = [slider.key for slider in start.sliders()]
    return table.names("charts", start.charts(), "chart", charts), table.names("sliders", keys, "slider", sliders)


def _choices(front: TomlTable) -> tuple[Choice, ...]:
    choices, tables = [], front.tables("choices")
    for table in tables:
        table.allow("text", "feedback", "right")
        choices.append(Choice(table.markdown("text"), table.markdown("feedback"), table.value("right", bool, False)))
    is_explained = any(table.mistakes for table in tables)
    if not is_explained and (len(choices) < 2 or sum(choice.right for choice in choices) != 1):
        front.fault("choices", "It needs two or more choices, exactly one of them with right = true.")
    return tuple(choices)
