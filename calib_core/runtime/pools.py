"""Worker processes for slow work, so that it does not compete for the server's interpreter.

Until the server opens the pools, and inside a worker, a pool's functions run in the caller's thread.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

from calib_core.arrays import count
from calib_core.runtime.work import Line, current_reporter
from calib_core.runtime.worker import Job, Worker
from calib_core.threads import watched_by

P = ParamSpec("P")
T = TypeVar("T")
WORKERS_EACH = 2


class Pool:
    """Workers that start when they are first needed. A `patient` pool's jobs wait in line silently, and for ever."""

    def __init__(self, patient: bool) -> None:
        self._patient = patient
        self._line: Line | None = None
        self._idle: list[Worker] = []
        self._guard = threading.Lock()

    def open(self, size: int) -> None:
        self._line = Line(size, self._patient) if size else None

    def close(self) -> None:
        with self._guard:
            self._line, idle, self._idle = None, self._idle, []
        for worker in idle:
            worker.close()

    def runs(self, function: Callable[P, T]) -> Callable[P, T]:
        """For a function at the top of its module, whose arguments and result can be pickled."""

        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
            if (line := self._line) is None:
                with watched_by(None):  # These jobs have time limits of their own.
                    return function(*args, **kwargs)
            with line.turn(), self._worker() as worker:
                result: T = worker.run(Job(function.__module__, function.__name__, args, kwargs), current_reporter())
            return result

        return wrapper

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        with self._guard:
            self._idle = [worker for worker in self._idle if worker.alive]
            # The one used last most likely has this visitor's loss in its caches.
            waiting = self._idle.pop() if self._idle else None
        worker = waiting or Worker()
        try:
            yield worker
        finally:
            with self._guard:
                if self._line:
                    self._idle.append(worker)
                else:
                    worker.close()


# A slider works on release until its frames come, so nobody needs to be told of that wait.
FRAMES = Pool(patient=True)
HEAVY = Pool(patient=False)


def configured_size() -> int:
    return count(os.environ.get("CALIB_WORKERS") or WORKERS_EACH, "CALIB_WORKERS", 0, 64)


@contextmanager
def opened() -> Iterator[None]:
    for pool in (FRAMES, HEAVY):
        pool.open(configured_size())
    try:
        yield
    finally:
        for pool in (FRAMES, HEAVY):
            pool.close()
