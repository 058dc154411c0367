"""What lets one thread's long computation make way for the others."""

import functools
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import cycle
from typing import TYPE_CHECKING, Any, TypeVar

__all__ = ["IN_A_BROWSER", "OutOfTimeError", "cached_property", "cpu_time", "pause_point", "watched_by", "within"]

T = TypeVar("T")
# There Python has one thread, and nothing else runs in it.
IN_A_BROWSER: bool = sys.platform == "emscripten"
cpu_time = time.monotonic if IN_A_BROWSER else time.thread_time
_SECONDS_BETWEEN_LOOKS, _SECONDS_UNTIL_NEXT_TRY = 0.01, 0.5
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


class OutOfTimeError(Exception):
    """What `within` raises when its own time is up."""


class _Interruption(BaseException):
    """Not an Exception, so that no library takes it for a fault of its own and goes on."""


@dataclass
class _Alarm:
    """Interrupts one thread when any of its `deadlines` has passed. They are listed from the outermost limit inward."""

    thread: int = field(default_factory=threading.get_ident)
    deadlines: list[float] = field(default_factory=list)
    guard: Any = field(default_factory=threading.Lock)
    is_needed: bool = True

    next_try: dict[float, float] = field(default_factory=dict)

    def is_due(self) -> bool:
        first, now = min(self.deadlines, default=math.inf), time.monotonic()
        if is_due := now >= self.next_try.get(first, first):
            # Python drops an exception that happens to strike in a finaliser, so one try may not do.
            self.next_try[first] = now + _SECONDS_UNTIL_NEXT_TRY
        return is_due

    def watch(self) -> None:
        import ctypes

        while self.is_needed:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            with self.guard:
                if self.is_due():
                    thread, error = ctypes.c_ulong(self.thread), ctypes.py_object(_Interruption)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)

    def watch_without_a_thread(self) -> None:
        """It looks at the clock as loops go round, since they are fewer than calls."""
        monitoring, rounds = vars(sys)["monitoring"], cycle(range(200))
        tool, event = monitoring.PROFILER_ID, monitoring.events.JUMP

        def look(*_: object) -> None:
            if not self.is_needed:
                monitoring.set_events(tool, 0)
            elif not next(rounds) and self.is_due():
                raise _Interruption

        if not monitoring.get_tool(tool):
            monitoring.use_tool_id(tool, "calib")
        monitoring.register_callback(tool, event, look)
        monitoring.set_events(tool, event)


_alarms = threading.local()


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work`, or `OutOfTimeError` after so long. It is for a library's code, which has no pause points.

    Unlike an alarm signal, this works in any thread and on Windows. Limits may be nested.

    >>> within(10, lambda: 1 + 1)
    2
    """
    alarm = getattr(_alarms, "alarm", None)
    # Nested limits share one alarm. A thread that is just starting still has its parent's id, so it could take the
    # interruption and die, and its parent would wait for it for ever.
    if is_outermost := not (alarm and alarm.is_needed):
        alarm = _alarms.alarm = _Alarm()
        alarm.watch_without_a_thread() if IN_A_BROWSER else threading.Thread(target=alarm.watch, daemon=True).start()
    assert alarm is not None
    depth = len(alarm.deadlines)
    try:
        try:
            alarm.deadlines.append(time.monotonic() + seconds)
            return work()
        finally:
            # These two make no call, so nothing interrupts them. One that is already on its way arrives at the guard.
            del alarm.deadlines[depth:]
            alarm.is_needed = not is_outermost
            with alarm.guard:
                pass
    except _Interruption:
        if min(alarm.deadlines, default=math.inf) <= time.monotonic():
            raise
        raise OutOfTimeError from None


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's holds one lock for all instances, so that one visitor's slow loss would block everyone's."""

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            return self if instance is None else instance.__dict__.setdefault(self.attrname, self.func(instance))
