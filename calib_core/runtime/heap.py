"""Keeps glibc from holding on to memory that Python has freed. With another C library, these do nothing."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
_SECONDS_BETWEEN_RETURNS = 1


def give_back() -> None:
    """Return the heap's free pages to the system."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


@contextmanager
def kept_small() -> Iterator[None]:
    """For the server, where every visitor's run has a thread, and leaves gaps between what the sessions hold."""
    ended = threading.Event()

    def keep_giving_back() -> None:
        while not ended.wait(_SECONDS_BETWEEN_RETURNS):
            give_back()

    if _GLIBC:
        # By default threads get heaps of their own, and what one heap frees is of no use to the others.
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        threading.Thread(target=keep_giving_back, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
