"""The small distribution that a user edits: its table, its URL form and its presets."""

import math
from collections.abc import Sequence

from calib_core._util.errors import InputError
from calib_core._util.numerals import NotANumberError, typed_number
from calib_core.app.views.state import write_number

# (mass, η) at each point.
Points = tuple[tuple[float, float], ...]
MAX_POINTS = 12
PRESETS: dict[str, Points] = {
    "Four points": ((0.25, 0.1), (0.25, 0.4), (0.25, 0.7), (0.25, 0.95)),
    "One point": ((1.0, 0.8),),
    "No noise": ((0.5, 0.0), (0.5, 1.0)),
    "Close calls": ((0.3, 0.45), (0.3, 0.55), (0.4, 0.6)),
    "A coin and a certainty": ((0.5, 0.5), (0.5, 1.0)),
    "A dozen": tuple((1 / 12, round((at + 0.5) / 12, 2)) for at in range(12)),
}


def _cell(text: str, what: str, row: int, high: float) -> float:
    place = f"{what} of x{row}"
    if not text.strip():
        raise InputError(f"{place} is empty.")
    try:
        value = typed_number(text)
    except NotANumberError:
        raise InputError(f"{place} is not a number: {text.strip()[:20]}.") from None
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    if math.isinf(value):
        raise InputError(f"{place} must be finite.")
    if not 0 <= value <= high:
        raise InputError(
            f"{place} is {value:g}, but " + ("must lie in [0, 1]." if high == 1 else "cannot be negative.")
        )
    return value


def read_table(rows: Sequence[Sequence[str]]) -> Points:
    """Points from rows of typed (mass, η). Every bad cell is named."""
    if not 1 <= len(rows) <= MAX_POINTS or any(len(row) != 2 for row in rows):
        raise InputError(f"A distribution has 1 to {MAX_POINTS} points, each with a mass and an η.")
    cells, faults = [], []
    for at, row in enumerate(rows, 1):
        for text, what, high in zip(row, ("The mass", "η"), (math.inf, 1), strict=True):
            try:
                cells.append(_cell(text, what, at, high))
            except InputError as error:
                faults.append(str(error))
    if faults:
        raise InputError(" ".join(faults))
    points = tuple(zip(cells[::2], cells[1::2], strict=True))
    if not any(mass for mass, _ in points):
        raise InputError("At least one mass must be positive.")
    return points


def as_table(points: Points) -> list[list[str]]:
    return [[write_number(mass), write_number(eta)] for mass, eta in points]


def read_points(text: str) -> Points:
    return read_table([point.split(":") for point in text.split(",", MAX_POINTS)])


def write_points(points: Points) -> str:
    return ",".join(":".join(row) for row in as_table(points))
