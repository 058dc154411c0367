"""How large a table may be, whatever kind of file holds it."""

from calib_core._util.errors import InputError

MAX_BYTES = 110_000_000
MAX_ROWS = 250_000
MAX_COLUMNS = 200
MAX_CELLS = 5_000_000
# Empty lines and line breaks within cells count here, and not as rows.
MAX_LINES = 4 * MAX_ROWS
MAX_ROW_LENGTH = 100_000


class TooLargeError(InputError):
    """A table is past a limit. In a workbook, that is no reason to read another sheet in its place."""


def too_many_rows() -> TooLargeError:
    return TooLargeError(f"The file has more than {MAX_ROWS:,} rows, the limit. Keep a random sample of them.")
