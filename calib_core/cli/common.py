"""What the commands share: reading a number, and writing a file."""

import argparse
import re
from pathlib import Path

from calib_core.errors import InputError
from calib_core.views.state import typed_number


def real(text: str) -> float:
    """A number in any spelling that the app takes."""
    if re.fullmatch(r"\s*[-+−]?[1-9]\d{0,2},\d{3}\s*", text):
        raise argparse.ArgumentTypeError(f"{text!r} could be {text.replace(',', '')} or {text.replace(',', '.')}")
    try:
        return typed_number(text)
    except InputError:
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a number") from None


def write_file(path: Path, contents: bytes) -> None:
    try:
        path.write_bytes(contents)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
