"""Limits on heavy work, so that one visitor's training cannot hold up the rest."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from calib_core.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")
SECONDS_EACH = 60
SECONDS_IN_LINE = 60
_SLOTS = threading.BoundedSemaphore(max(1, (os.cpu_count() or 2) // 4))
Reporter = Callable[[float, str], object]
_reporter: ContextVar[Reporter] = ContextVar("reporter", default=lambda share, doing: None)


class BusyError(InputError):
    """Nothing is wrong with the input, so no cache may remember this."""


class Budget(NamedTuple):
    """The `time.monotonic` by which to stop, and where to report the share that is done."""

    deadline: float
    progress: Callable[[float], None]


@contextmanager
def reporting(reporter: Reporter) -> Iterator[None]:
    """Tell `reporter` how heavy work in this thread goes. It may raise to cancel that work."""
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)


@contextmanager
def heavy(doing: str) -> Iterator[Budget]:
    """Wait for a turn, then work within a time limit."""
    report, give_up = _reporter.get(), time.monotonic() + SECONDS_IN_LINE
    while not _SLOTS.acquire(timeout=0.5):
        if time.monotonic() > give_up:
            raise BusyError("The server is busy training for other visitors. Try again in a minute.")
        report(0.0, "Waiting for another visitor's training to finish")
    last = time.monotonic()

    def progress(share: float) -> None:
        nonlocal last
        if time.monotonic() > last + 0.1:
            last = time.monotonic()
            report(share, doing)

    try:
        yield Budget(last + SECONDS_EACH, progress)
    finally:
        _SLOTS.release()


def checkpoint() -> None:
    """Lets the reporter cancel long work that has no progress to show."""
    _reporter.get()(0.0, "")


def shared(most: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """A bounded cache in which visitors who ask for the same thing at once wait for one computation."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached: Callable[..., T] = lru_cache(maxsize=most)(function)
        locks: WeakValueDictionary[object, Any] = WeakValueDictionary()
        guard = threading.Lock()

        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
            with guard:
                lock = locks.setdefault((args, *kwargs.items()), threading.RLock())
            while not lock.acquire(timeout=0.5):
                checkpoint()
            try:
                return cached(*args, **kwargs)
            finally:
                lock.release()

        return wrapper

    return decorate
