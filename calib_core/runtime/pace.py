"""How the pages' runs share the server's interpreter.

Runs start computing one after another, since a hundred threads at once spend most of their time changing places.
A slow run makes way for quick ones, and is ended in time. Turns go by the clock and not by a lock, so a run
that waits for something else never holds up the rest.
"""

import math
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from calib_core.threads import watched_by

CPU_SECONDS_PER_RUN = 20
QUICK_CPU_SECONDS = 0.3
# Slow runs compute in slices of this many seconds, one at a time.
_SLICE = 0.01
# A quick run counts as going on for this long after its last pause point.
_LULL, _LONGEST_PAUSE = 0.08, 0.2
# The next run starts once the quick ones have passed no pause point for this long.
_GAP = 0.008
_starting, _pausing = threading.Lock(), threading.Lock()


class TooSlowError(Exception):
    """Not an InputError, so that nothing mistakes it for one bad value, works around it or remembers it."""


class _Pace:
    # By `time.monotonic`: when a quick run last began or computed, when one last computed, and when the slice ends.
    last_quick = last_step = slice_ends = -math.inf

    def __init__(self, cancel: Callable[[], object]) -> None:
        self.cancel, self.clock, self.spent, self.paused_at = cancel, time.thread_time(), 0.0, QUICK_CPU_SECONDS
        self.started = False
        _Pace.last_quick = time.monotonic()

    def __call__(self) -> None:
        if not self.started:
            self.started = True
            with _starting:
                _wait_until(lambda: _Pace.last_step + _GAP)
                _Pace.last_step = time.monotonic()
        before, self.clock = self.clock, time.thread_time()
        # A longer gap is frames or training without workers, which have limits of their own.
        self.spent += min(self.clock - before, 1.0)
        if self.spent > CPU_SECONDS_PER_RUN:
            raise TooSlowError(
                f"This takes more than {CPU_SECONDS_PER_RUN} s to compute, which is the app's limit. Try a shorter "
                "formula or fewer losses. The Python package and the calib command have no such limit."
            )
        if self.spent < QUICK_CPU_SECONDS:
            _Pace.last_quick = _Pace.last_step = time.monotonic()
        elif (length := self.spent - self.paused_at) > _SLICE:
            self.paused_at = self.spent
            self.cancel()
            with _pausing:
                _wait_until(lambda: max(_Pace.slice_ends, _Pace.last_quick + _LULL))
                _Pace.slice_ends = time.monotonic() + min(length, _LONGEST_PAUSE)


def _wait_until(moment: Callable[[], float]) -> None:
    """Other runs may keep putting the moment off, but only up to a limit."""
    latest = time.monotonic() + _LONGEST_PAUSE
    while (wait := min(latest, moment()) - time.monotonic()) > 0:
        time.sleep(wait)


def paced(cancel: Callable[[], object] = lambda: None) -> AbstractContextManager[None]:
    """Inside, computing may raise TooSlowError. Once it is slow, `cancel` is called often, and may raise to end it."""
    return watched_by(_Pace(cancel))
