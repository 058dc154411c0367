"""Limits on a page's own computing in the server: a slow run makes way for quick ones, and is ended in time."""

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
# A quick run counts as going on for this long after its last pause point. Slices wait for that, up to a limit.
_LULL, _LONGEST_PAUSE = 0.08, 0.2
_pausing = threading.Lock()


class TooSlowError(Exception):
    """Not an InputError, so that nothing mistakes it for one bad value, works around it or remembers it."""


class _Pace:
    # When the last quick run was seen, and when the present slice should end, by `time.monotonic`.
    last_quick = slice_ends = -math.inf

    def __init__(self, cancel: Callable[[], object]) -> None:
        self.cancel, self.clock, self.spent, self.paused_at = cancel, time.thread_time(), 0.0, QUICK_CPU_SECONDS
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
        elif (length := self.spent - self.paused_at) > _SLICE:
            self.paused_at = self.spent
            self.cancel()
            _wait_for_a_slice(min(length, _LONGEST_PAUSE))


def _wait_for_a_slice(length: float) -> None:
    with _pausing:
        latest = time.monotonic() + _LONGEST_PAUSE
        while (wait := min(latest, max(_Pace.slice_ends, _Pace.last_quick + _LULL)) - time.monotonic()) > 0:
            time.sleep(wait)
        _Pace.slice_ends = time.monotonic() + length


def paced(cancel: Callable[[], object] = lambda: None) -> AbstractContextManager[None]:
    """Inside, computing may raise TooSlowError. Once it is slow, `cancel` is called often, and may raise to end it."""
    return watched_by(_Pace(cancel))
