"""What the commands share: reading a number, the flags for reading a loss, and writing a file."""

import argparse
from pathlib import Path

from calib_core._util.errors import InputError
from calib_core._util.numerals import NotANumberError, typed_number
from calib_core.formula.conventions import LABEL_CHOICES, PREDICTION_CHOICES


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


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    """The flags for `labels` and `prediction` of `Loss.parse`."""
    parser.add_argument("--labels", choices=LABEL_CHOICES, default="auto", help="the formula's labels: 0 and 1, or ±1")
    parser.add_argument(
        "--prediction", choices=PREDICTION_CHOICES, default="auto", help="what the formula's other variable is"
    )


def write_file(path: Path, contents: bytes) -> None:
    try:
        path.write_bytes(contents)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
