"""How work tells its visitor how far it is, which is also where it can be cancelled."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from calib_core.app.runtime import limits

# Takes the share that is done, and what is being done. With an empty text there is nothing new to show.
Reporter = Callable[[float, str], object]
_reporter: ContextVar[Reporter] = ContextVar("reporter", default=lambda share, doing: None)
_SECONDS_BETWEEN_REPORTS = 0.1


class Budget(NamedTuple):
    """The `time.monotonic` by which to stop, and where to report the share that is done."""

    deadline: float
    progress: Callable[[float], None]


@contextmanager
def reporting(reporter: Reporter) -> Iterator[None]:
    """Tell `reporter` how the work of this thread goes. It may raise to cancel that work."""
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)


def current_reporter() -> Reporter:
    return _reporter.get()


def checkpoint() -> None:
    """Lets the reporter cancel long work that has no progress to show."""
    _reporter.get()(0.0, "")


def budget_for(doing: str) -> Budget:
    """The time limit for training that starts now, whose progress is shown under the text `doing`."""
    report, last = _reporter.get(), -math.inf

    def progress(share: float) -> None:
        nonlocal last
        if time.monotonic() > last + _SECONDS_BETWEEN_REPORTS:
            last = time.monotonic()
            report(share, doing)

    return Budget(time.monotonic() + limits.SECONDS_TO_TRAIN, progress)
