"""Reads the course: one Markdown file a lesson, with its figure and question in TOML front matter."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from calib_core.errors import InputError
from calib_core.figures.scene import Slider


class Figure(Protocol):
    """What a lesson needs to know of the page's state that its link leads to."""

    def charts(self) -> tuple[str, ...]: ...

    def sliders(self) -> list[Slider]: ...


T = TypeVar("T")
F = TypeVar("F", bound=Figure)
FOLDER = Path(__file__).parent / "lessons"
_NAME = re.compile(r"(\d+)-([a-z0-9-]+)\.md")
_PARTS = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_KINDS = {str: "text in quotes", list: "a list", bool: "true or false"}


@dataclass(frozen=True)
class Choice:
    text: str
    feedback: str
    right: bool


@dataclass(frozen=True)
class Lesson(Generic[F]):
    """`start` is a full page's state, of which the lesson shows only `charts` and `sliders`."""

    id: str
    title: str
    text: str
    start: F
    charts: tuple[str, ...]
    sliders: tuple[str, ...]
    headline: bool
    question: str
    choices: tuple[Choice, ...]

    @property
    def answer(self) -> Choice:
        return next(choice for choice in self.choices if choice.right)


@dataclass(frozen=True)
class Course(Generic[F]):
    """A file that cannot be read is left out and listed in `problems`, so that it spoils no other lesson."""

    lessons: tuple[Lesson[F], ...]
    problems: tuple[str, ...]


def read_course(state_at: Callable[[str], F]) -> Course[F]:
    """The lessons in `FOLDER`. `state_at` opens a lesson's link, or raises InputError."""
    lessons: dict[str, Lesson[F]] = {}
    problems = []
    for path in sorted(FOLDER.glob("[!._]*.md"), key=_order):
        try:
            lesson = _read(path, state_at)
            if lesson.id in lessons:
                raise InputError(f"Another file already has the id {lesson.id}.")
            lessons[lesson.id] = lesson
        except InputError as error:
            problems.append(f"The lesson file {path.name} was left out. {error}")
    if not lessons and not problems:
        problems.append("There are no lesson files in calib_core/course/lessons.")
    return Course(tuple(lessons.values()), tuple(problems))


def _order(path: Path) -> tuple[int, str]:
    named = _NAME.fullmatch(path.name)
    return int(named[1]) if named else 0, path.name


def _read(path: Path, state_at: Callable[[str], F]) -> Lesson[F]:
    if not (named := _NAME.fullmatch(path.name)):
        raise InputError("Its name must look like 3-gap.md: a number, a hyphen and an id in lower case.")
    try:
        return _parse(named[2], path.read_text("utf-8-sig"), state_at)
    except UnicodeDecodeError:
        raise InputError("It must be saved as UTF-8.") from None
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}.") from None


# Keyed by content: an edit shows at once, whatever the file system's clock says.
@lru_cache(maxsize=128)
def _parse(lesson_id: str, content: str, state_at: Callable[[str], Any]) -> Lesson[Any]:
    if not (parts := _PARTS.fullmatch(content)):
        raise InputError("It must start with front matter between two lines of +++.")
    try:
        # The padding makes TOML's line numbers those of the file.
        front = tomllib.loads("\n" * content.count("\n", 0, parts.start(1)) + parts[1])
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"Its front matter is not valid TOML: {error}.") from None
    _only(front, ("title", "link", "charts", "sliders", "headline", "question", "choices"), "key")
    start = state_at(_value(front, "link", str))
    charts, sliders = _value(front, "charts", list), _value(front, "sliders", list)
    _only(charts, start.charts(), "chart")
    _only(sliders, [slider.key for slider in start.sliders()], "slider")
    if not charts:
        raise InputError("charts must name at least one chart.")
    return Lesson(
        lesson_id,
        _value(front, "title", str),
        parts[2].strip(),
        start,
        tuple(dict.fromkeys(charts)),
        tuple(dict.fromkeys(sliders)),
        _value(front, "headline", bool, False),
        _value(front, "question", str),
        _choices(_value(front, "choices", list)),
    )


def _choices(tables: list[Any]) -> tuple[Choice, ...]:
    choices = []
    for table in tables:
        if not isinstance(table, dict):
            raise InputError("Each choice must be a table headed [[choices]].")
        _only(table, ("text", "feedback", "right"), "key of a choice")
        text, feedback = _value(table, "text", str), _value(table, "feedback", str)
        choices.append(Choice(text, feedback, _value(table, "right", bool, False)))
    if len(choices) < 2 or sum(choice.right for choice in choices) != 1:
        raise InputError("It needs two or more choices, exactly one of them with right = true.")
    return tuple(choices)


def _value(table: Mapping[str, Any], key: str, kind: type[T], default: T | None = None) -> T:
    value = table.get(key, default)
    if value is None:
        raise InputError(f"The key {key} is missing.")
    if not isinstance(value, kind):
        raise InputError(f"The key {key} must be {_KINDS[kind]}.")
    return value


def _only(names: Collection[Any], known: Sequence[str], what: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{name} is not a {what} here. Choose from {', '.join(known)}.")
