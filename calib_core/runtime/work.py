"""Limits on heavy work, so that one visitor's training cannot hold up the rest."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast
from weakref import WeakValueDictionary

from calib_core.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")
SECONDS_EACH = 60
SECONDS_IN_LINE = 60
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


def current_reporter() -> Reporter:
    return _reporter.get()


class Line:
    """Gives `size` turns at a time, in the order in which they were asked for. Only a `patient` one never gives up."""

    def __init__(self, size: int, patient: bool = False) -> None:
        self._size, self._patient = size, patient
        self._tickets: deque[threading.Event] = deque()
        self._guard = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        ticket, give_up = threading.Event(), time.monotonic() + SECONDS_IN_LINE
        with self._guard:
            self._tickets.append(ticket)
            if len(self._tickets) <= self._size:
                ticket.set()
        try:
            while not ticket.wait(0.25):
                if not self._patient and time.monotonic() > give_up:
                    raise BusyError("The server is busy training for other visitors. Try again in a minute.")
                _reporter.get()(0.0, "" if self._patient else "Waiting for other visitors' training to finish")
            yield
        finally:
            with self._guard:
                self._tickets.remove(ticket)
                if len(self._tickets) >= self._size:
                    self._tickets[self._size - 1].set()


_HEAVY_LINE = Line(1)


@contextmanager
def heavy(doing: str) -> Iterator[Budget]:
    """Wait for this process's turn, then work within a time limit."""
    report = _reporter.get()
    with _HEAVY_LINE.turn():
        last = -math.inf

        def progress(share: float) -> None:
            nonlocal last
            if time.monotonic() > last + 0.1:
                last = time.monotonic()
                report(share, doing)

        yield Budget(time.monotonic() + SECONDS_EACH, progress)


def checkpoint() -> None:
    """Lets the reporter cancel long work that has no progress to show."""
    _reporter.get()(0.0, "")


def shared(most: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """A bounded cache in which visitors who ask for the same thing at once wait for one computation."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached: Any = lru_cache(maxsize=most)(function)
        locks: WeakValueDictionary[object, Any] = WeakValueDictionary()
        guard = threading.Lock()

        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
            with guard:
                lock = locks.setdefault((args, *kwargs.items()), threading.RLock())
            while not lock.acquire(timeout=0.5):
                checkpoint()
            try:
                return cast(T, cached(*args, **kwargs))
            finally:
                lock.release()

        vars(wrapper).update(cache_clear=cached.cache_clear, cache_info=cached.cache_info)
        return wrapper

    return decorate
