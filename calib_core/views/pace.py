"""Limits on a page's own computing in the server: a slow run makes way for quick ones, and is ended in time."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from calib_core.threads import watched_by

CPU_SECONDS_PER_RUN = 20
QUICK_CPU_SECONDS = 0.3
# While quick runs go on, all slow ones together get about one part in ten.
_SLICE, _LONGEST_PAUSE = 0.02, 0.2
# A quick run counts as going on for this long after its last pause point.
_LULL = 0.04
_pausing = threading.Lock()


class TooSlowError(Exception):
    """Not an InputError, so that nothing mistakes it for one bad value, works around it or remembers it."""


class _Pace:
    last_quick = -math.inf

    def __init__(self, cancel: Callable[[], object]) -> None:
        self.cancel, self.clock, self.spent, self.next_pause = cancel, time.thread_time(), 0.0, 0.0
        _Pace.last_quick = time.monotonic()

    def __call__(self) -> None:
        before, self.clock = self.clock, time.thread_time()
        # A longer gap is frames or training without workers, which have limits of their own.
        self.spent += min(self.clock - before, 1.0)
        if self.spent > CPU_SECONDS_PER_RUN:
            raise TooSlowError(
                f"This takes more than {CPU_SECONDS_PER_RUN} s to compute, which is the app's limit. Try a shorter "
                "formula or fewer losses. The Python package and the calib command have no such limit."
            )
        if self.spent < QUICK_CPU_SECONDS:
            _Pace.last_quick = time.monotonic()
        elif self.spent > self.next_pause:
            self.next_pause = self.spent + _SLICE
            self.cancel()
            with _pausing:
                resume = time.monotonic() + _LONGEST_PAUSE
                while time.monotonic() < min(resume, _Pace.last_quick + _LULL):
                    time.sleep(0.01)


def paced(cancel: Callable[[], object] = lambda: None) -> AbstractContextManager[None]:
    """Inside, computing may raise TooSlowError. Once it is slow, `cancel` is called often, and may raise to end it."""
    return watched_by(_Pace(cancel))
