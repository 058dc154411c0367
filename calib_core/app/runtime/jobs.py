"""A job, and how it is carried out: alike in a worker process and, where there is none, in the server."""

import inspect
import math
import time
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module
from operator import attrgetter
from typing import Any, NamedTuple

from calib_core._util.threads import watched_by
from calib_core.app.runtime import limits
from calib_core.app.runtime.progress import reporting

_SECONDS_BETWEEN_LOOKS = 0.01


class NamedCall(NamedTuple):
    """A function or method, by its name, with its arguments."""

    module: str
    name: str
    args: tuple[Any, ...]

    @property
    def function(self) -> Callable[..., Any]:
        found = attrgetter(self.name)(import_module(self.module))
        function: Callable[..., Any] = getattr(found, "fget", found)
        return function


@dataclass
class Job:
    """A call for the pool named `pool`. `known` has the results of calls that belong to other pools.

    A job that `is_private` may hold a visitor's upload, so its worker's caches are emptied after it.
    """

    call: NamedCall
    pool: str
    cpu_seconds: float = math.inf
    known: Mapping[NamedCall, Any] = field(default_factory=dict)
    is_private: bool = False


class Progress(NamedTuple):
    """How a job goes. With an empty `doing` there is nothing new to show."""

    share: float
    doing: str
    cpu_seconds: float


class Done(NamedTuple):
    result: Any
    cpu_seconds: float


class NeedsError(Exception):
    """A job cannot go on without the result of `args[0]`, a call that belongs to another pool."""


running: ContextVar[Job | None] = ContextVar("running", default=None)


def carry_out(job: Job, tell: Callable[[Progress], object]) -> Done:
    """Call the job's function, without the decorator that sent it here. `tell` may raise to stop it."""
    function = inspect.unwrap(job.call.function)
    began, next_look = time.thread_time(), 0.0

    def report(share: float = 0.0, doing: str = "") -> None:
        nonlocal next_look
        if not doing and time.monotonic() < next_look:
            return
        next_look, spent = time.monotonic() + _SECONDS_BETWEEN_LOOKS, time.thread_time() - began
        if spent > job.cpu_seconds:
            raise limits.too_slow()
        tell(Progress(share, doing, spent))

    token = running.set(job)
    try:
        with reporting(report), watched_by(report):
            return Done(function(*job.call.args), time.thread_time() - began)
    finally:
        running.reset(token)
