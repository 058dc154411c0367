"""Which folder holds the course, and the only way in which its files are read."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from calib_core._util.errors import InputError
from calib_core.data.records import decoded

T = TypeVar("T")
BUILT_IN = Path(__file__).parent / "built_in"
# Worker processes inherit it, and it can be set where no flag can be given, as with `streamlit run`.
VARIABLE = "CALIB_COURSE"
MAX_TEXT_BYTES = 300_000
_DRAFT_STARTS, _BACKUP_ENDS = (".", "_", "#", "~"), ("~", ".bak", ".swp", ".orig", ".tmp")


class Mistake(NamedTuple):
    """`file` is relative to the course's folder. A fault in no one line has the `line` 0.

    >>> print(Mistake("exercises.toml", 7, "The key quantity is missing."))
    exercises.toml, line 7: The key quantity is missing.
    """

    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}{f', line {self.line}' if self.line else ''}: {self.cause}"


class Passage(NamedTuple):
    """A piece of Markdown, which starts on `line` of a file whose text is `source`."""

    file: str
    line: int
    text: str
    source: str

    def line_of(self, part: str) -> int:
        lines = enumerate(self.source.split("\n"), 1)
        return next((number for number, line in lines if number >= self.line and part in line), self.line)


@dataclass(frozen=True)
class Contents(Generic[T]):
    """What could be read. Whatever has a mistake is left out of `items`, so that it spoils nothing else."""

    items: tuple[T, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
    passages: tuple[Passage, ...] = field(default=(), compare=False)

    def __add__(self, other: "Contents[T]") -> "Contents[T]":
        return Contents(self.items + other.items, self.mistakes + other.mistakes, self.passages + other.passages)


# A published app has no course files, but only what each reader made of them. See export/site/python/sealing.py.
READERS: dict[str, Callable[[], Any]] = {}
SEALED: dict[str, Any] = {}


def sealable(reader: Callable[[], T]) -> Callable[[], T]:
    """Marks a function that reads a part of the course, or that no reader's browser should have to compute."""
    name = reader.__name__
    READERS[name] = reader
    return wraps(reader)(lambda: SEALED[name] if SEALED else reader())


def current() -> Path:
    """The course's folder."""
    return Path(os.environ.get(VARIABLE) or BUILT_IN)


@contextmanager
def using(folder: Path | None) -> Iterator[None]:
    """Make `folder` the course, here and in workers that start meanwhile. None keeps the present one.

    >>> with using(BUILT_IN):
    ...     current().name
    'built_in'
    """
    before, folder = os.environ.get(VARIABLE, ""), (folder or current()).expanduser()
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Start a course with: calib course new {folder}")
    if not any((folder / name).exists() for name in ("course.toml", "lessons", "exercises.toml", "decks")):
        raise InputError(f"{folder} is not a course: it has no course.toml, lessons, exercises.toml or decks.")
    os.environ[VARIABLE] = str(folder.resolve())
    try:
        yield
    finally:
        os.environ[VARIABLE] = before


def has(name: str) -> bool:
    return os.path.lexists(current() / name)


def names_in(subfolder: str) -> tuple[str, ...]:
    """Its files, without drafts and editors' backups."""
    paths = sorted((current() / subfolder).glob("*"))
    kept = (path for path in paths if not path.name.startswith(_DRAFT_STARTS) and not path.name.endswith(_BACKUP_ENDS))
    return tuple(path.relative_to(current()).as_posix() for path in kept if not path.is_dir())


def read_bytes(name: str, most: int) -> bytes:
    """A file of the course. Raises InputError if it is missing, outside the folder, or longer than `most`."""
    try:
        path = Path(os.path.realpath(current() / name))
        if not path.is_relative_to(os.path.realpath(current())):
            raise InputError("It leads outside the course's folder.")
        if not path.is_file():
            raise InputError("There is no such file.")
        if path.stat().st_size > most:
            raise InputError(f"It is larger than {most / 1000:,.0f} kB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}.") from None


def read(name: str, parse: Callable[[str, str], Contents[T]]) -> Contents[T]:
    """What `parse` makes of a file's name and text."""
    try:
        text = _decoded(read_bytes(name, MAX_TEXT_BYTES))
    except InputError as error:
        return Contents(mistakes=(Mistake(name, 0, str(error)),))
    return parse(name, text)


def read_if_there(name: str, parse: Callable[[str, str], Contents[T]]) -> Contents[T]:
    """Like `read`, for a file that a course need not have."""
    return read(name, parse) if has(name) else Contents()


def read_each(
    names: Iterable[str], pattern: re.Pattern[str], naming: str, parse: Callable[[str, str], Contents[T]]
) -> Contents[T]:
    """Files whose names must match `pattern`, as `naming` explains. Its groups are a number to sort by, and an id."""
    matches = {name: pattern.fullmatch(name) for name in names}
    found, ids = Contents[T](), set()
    for name, named in sorted(matches.items(), key=lambda pair: (int((pair[1] and pair[1][1]) or 0), pair[0])):
        if named and named[2] not in ids:
            found += (own := read(name, parse))
            ids |= {named[2]} if own.items else set()
        else:
            found += Contents(
                mistakes=(Mistake(name, 0, f"Another file already has the id {named[2]}." if named else naming),)
            )
    return found


def joined(parts: Iterable[Contents[T]]) -> Contents[T]:
    return sum(parts, Contents())


@lru_cache(maxsize=128)
def _decoded(data: bytes) -> str:
    text = decoded(data).read().removeprefix("\ufeff")
    if text.startswith("{\\rtf"):
        raise InputError("It is a word processor's document. Save it as plain text.")
    return text
