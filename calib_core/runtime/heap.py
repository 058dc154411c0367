"""Keeps glibc from holding on to memory that Python has freed. With another C library, these do nothing."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def give_back() -> None:
    """Return the heap's free pages to the system."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def share_between_threads() -> None:
    """By default threads get heaps of their own, and what one heap frees is of no use to the others."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
