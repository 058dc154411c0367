"""What lets one thread's long computation make way for the others."""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property", "pause_point", "watched_by"]

_watcher: ContextVar[Callable[[], object] | None] = ContextVar("watcher", default=None)


def pause_point() -> None:
    """Called before each evaluation of a formula, which is where all long computations spend their time."""
    if watcher := _watcher.get():
        watcher()


@contextmanager
def watched_by(watcher: Callable[[], object] | None) -> Iterator[None]:
    """Call `watcher` at this thread's pause points. It may wait, or raise to end the computation."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's holds one lock for all instances, so that one visitor's slow loss would block everyone's."""

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            return self if instance is None else instance.__dict__.setdefault(self.attrname, self.func(instance))
