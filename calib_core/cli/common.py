"""What the commands share: reading a number, and writing a file."""

import argparse
from pathlib import Path

from calib_core.errors import InputError
from calib_core.numerals import NotANumberError, typed_number


def real(text: str) -> float:
    """A number in any spelling that the app takes."""
    try:
        return typed_number(text)
    except NotANumberError:
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a number") from None
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error).removesuffix(".")) from None


def whole(text: str) -> int:
    """The same for a whole number."""
    value = real(text)
    if not value.is_integer():
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a whole number")
    return int(value)


def write_file(path: Path, contents: bytes) -> None:
    try:
        path.write_bytes(contents)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
