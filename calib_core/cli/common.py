"""What the commands share: reading a number, and writing a file."""

import argparse
from pathlib import Path

from calib_core.errors import InputError
from calib_core.views.state import typed_number


def real(text: str) -> float:
    """A number in any spelling that the app takes."""
    try:
        return typed_number(text)
    except InputError:
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a number") from None


def write_file(path: Path, contents: bytes) -> None:
    try:
        path.write_bytes(contents)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
