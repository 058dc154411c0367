"""What the commands share: reading a number or a loss, and writing a file."""

import argparse
import re
from importlib.util import decode_source
from pathlib import Path

from calib_core._util.errors import InputError
from calib_core._util.numerals import NotANumberError, typed_number
from calib_core.formula.code.read import MAX_FILE_CHARACTERS, definition_in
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


def loss_text(argument: str) -> str:
    """A name or a formula as it is, and for losses.py:FocalLoss the source of that loss. The file is never imported."""
    if not (named := re.fullmatch(r"(?i)(.+\.py)(?:::?(\w+))?", argument)):
        return argument
    try:
        with Path(named[1]).expanduser().open("rb") as file:
            return definition_in(decode_source(file.read(4 * MAX_FILE_CHARACTERS + 1)), named[2] or "")
    except OSError as error:
        raise InputError(f"Cannot read {named[1]}: {error.strerror}.") from None
    except (SyntaxError, UnicodeDecodeError):
        raise InputError(f"{named[1]} is not text that Python can read. Save it as UTF-8.") from None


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
