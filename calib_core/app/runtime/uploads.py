"""The memory that all visitors' uploads hold together, and the steps of reading one in a worker."""

from __future__ import annotations

import gc
import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from calib_core.app.runtime.limits import BusyError, log
from calib_core.app.runtime.pools import TRAINING
from calib_core.app.runtime.progress import budget_for

if TYPE_CHECKING:
    from calib_core.data.dataset import Dataset
    from calib_core.data.grid import Skipped
    from calib_core.data.table import Table


@dataclass(frozen=True)
class ReadingChoices:
    """The choices of `read_table`. A kept line is held whole, so that it can still be shown."""

    sheet: str | None = None
    decimal: str | None = None
    keep: tuple[Skipped, ...] = ()
    skip: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Upload:
    """`content` is the file, or empty if it is large and nothing in it calls for a choice."""

    table: Table
    reading: ReadingChoices
    content: bytes = field(repr=False)

    @property
    def nbytes(self) -> int:
        return self.table.nbytes + len(self.content)


D = TypeVar("D", Upload, "Dataset")
MAX_HELD_BYTES = 300_000_000
# Anything this small is always taken, so that one visitor's large files cannot lock a class out.
SMALL_BYTES = 1_000_000
_ALWAYS_KEPT_BYTES = 10_000_000
_held: WeakKeyDictionary[Upload | Dataset, int] = WeakKeyDictionary()
_unread: list[int] = []
_guard = threading.Lock()


def read_upload(content: bytes, reading: ReadingChoices) -> Upload:
    _unread.append(len(content))
    try:
        table = _read(content, reading)
        has_choices = len(table.sheets) > 1 or table.ambiguous or any(each.can_keep for each in table.skipped)
        is_small = len(content) <= _ALWAYS_KEPT_BYTES
        return _admitted(Upload(table, reading, content if has_choices or reading.keep or is_small else b""))
    finally:
        _unread.remove(len(content))


def bytes_being_read() -> int:
    return sum(_unread)


def dataset_of(table: Table, roles: dict[str, Any]) -> Dataset:
    return _admitted(_prepared(table, roles))


def _admitted(data: D) -> D:
    """Counts `data` against the common limit, for as long as a session holds it."""
    size = data.nbytes

    def fits() -> bool:
        return size <= SMALL_BYTES or size + sum(_held.values()) <= MAX_HELD_BYTES

    with _guard:
        if not fits():
            gc.collect()  # A closed session is a reference cycle.
        if not fits():
            log.warning("A visitor was refused: the uploads that are held leave no room for %.0f MB.", size / 1e6)
            raise BusyError(
                f"The server holds up to {MAX_HELD_BYTES / 1e6:g} MB of its visitors' data, and has no room for "
                f"{size / 1e6:.0f} MB more. Keep fewer rows or columns, or try again later."
            )
        _held[data] = size
    return data


@TRAINING.runs()
def _read(content: bytes, reading: ReadingChoices) -> Table:
    from calib_core.data.table import read_table

    budget_for("Reading the file").progress(0.0)
    keep = [each.line for each in reading.keep]
    return read_table(content, sheet=reading.sheet, decimal=reading.decimal, keep=keep, skip=reading.skip)


@TRAINING.runs()
def _prepared(table: Table, roles: dict[str, Any]) -> Dataset:
    from calib_core.data.dataset import make_dataset

    budget_for("Preparing the features").progress(0.0)
    return make_dataset(table, **roles)
