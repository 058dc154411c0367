"""Whether the course is still as some piece of work saw it."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

from calib_core.errors import InputError

F = TypeVar("F", bound=Callable[..., Hashable])
# For each look at the folder, by its function and arguments, hashes of what it found each time.
Seen = dict[tuple[Callable[..., Hashable], tuple[Any, ...]], set[int]]
_seen: ContextVar[Seen | None] = ContextVar("seen", default=None)


def noted(look: F) -> F:
    """Marks a function that looks at the course's folder. Its arguments go by position."""

    @wraps(look)
    def marked(*args: Any) -> Hashable:
        outcome = _outcome(look, args)
        if (seen := _seen.get()) is not None:
            seen.setdefault((look, args), set()).add(_hash(outcome))
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    return cast(F, marked)


@contextmanager
def watching() -> Iterator[Seen]:
    """Collects what the work inside sees of the course.

    >>> from calib_core.course.front import read_front
    >>> with watching() as seen:
    ...     front = read_front()
    >>> len(seen), is_unchanged(seen)
    (2, True)
    """
    seen: Seen = {}
    token = _seen.set(seen)
    try:
        yield seen
    finally:
        _seen.reset(token)


def is_unchanged(seen: Seen) -> bool:
    """Whether the same looks find the same now. Contents are compared, since a file's time can be too coarse."""
    return all({_hash(_outcome(*look))} == found for look, found in seen.items())


def _outcome(look: Callable[..., Hashable], args: tuple[Any, ...]) -> Hashable:
    try:
        return look(*args)
    except InputError as error:
        return error


def _hash(outcome: Hashable) -> int:
    return hash(str(outcome) if isinstance(outcome, InputError) else outcome)
