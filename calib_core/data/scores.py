"""The file of scores and decisions that a user takes away."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core.data.cells import folded, shown

if TYPE_CHECKING:
    from calib_core.data.dataset import Dataset
    from calib_core.data.table import Table

_FORMULA_START = re.compile(r"(^|[;\t\n])(?=\s*[=+\-@])")


def scores_csv(dataset: Dataset, scores: Mapping[str, Array], table: Table | None = None) -> bytes:
    r"""A CSV file of each row's number and outcome, and then every model's score and decision.

    The decision is 1, to act, where the score is above 0. Text that a spreadsheet would run as a formula is
    prefixed with an apostrophe.

    Parameters
    ----------
    dataset : Dataset
        The rows that were scored.
    scores : mapping of str to ndarray
        By each model's name, a score for every row. Another shape raises InputError.
    table : Table, optional
        The table that `dataset` was made from. Each row then has its line in the file and its identifiers, and a row
        that was dropped keeps its place, with no outcome and no scores.

    Returns
    -------
    bytes
        ASCII, or UTF-8 with a byte-order mark if any text needs it.

    Examples
    --------
    >>> import numpy as np
    >>> from calib_core.data.dataset import make_dataset
    >>> from calib_core.data.scores import scores_csv
    >>> from calib_core.data.table import read_table
    >>> table = read_table(b"donor,age,gift\nA,30,0\nB,40,\nC,50,5\n")
    >>> data, scores = make_dataset(table, gamma=1, outcome="gift"), {"hinge": np.array([-1.0, 0.5])}
    >>> scores_csv(data, scores).decode().splitlines()
    ['row,outcome,hinge score,hinge decision', '1,0.0,-1.0,0', '3,5.0,0.5,1']
    >>> scores_csv(data, scores, table).decode().splitlines()
    ['row,line,donor,outcome,hinge score,hinge decision', '1,2,A,0.0,-1.0,0', '2,3,B,,,', '3,4,C,5.0,0.5,1']
    """
    header, scored = ["outcome"], [dataset.z]
    for name, values in scores.items():
        score = np.asarray(values, dtype=np.float64)
        if score.shape != dataset.z.shape:
            raise InputError(f"There must be one {shown(name)} score for each of the {len(dataset.z):,} rows.")
        header += [_as_name(f"{name} score"), _as_name(f"{name} decision")]
        scored += [score, (score > 0).astype(np.intp)]
    results = zip(*(column.tolist() for column in scored), strict=True)
    if table is None:
        return _written(
            ["row", *header], ((row, *rest) for row, rest in zip(dataset.rows.tolist(), results, strict=True))
        )

    identifiers, taken = table.identifiers, {"row", "line", *map(folded, header)}
    names = [_as_name(f"{name} (in the file)" if folded(name) in taken else name) for name in identifiers]
    keys = zip(table.lines.tolist(), *(map(_as_text, cells) for cells in identifiers.values()), strict=True)
    kept, blank = set(dataset.rows.tolist()), [""] * len(header)
    rows = ((row, *key, *(next(results) if row in kept else blank)) for row, key in enumerate(keys, start=1))
    return _written(["row", "line", *names, *header], rows)


def _written(header: list[str], rows: Iterable[Iterable[object]]) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(header)
    writer.writerows(rows)
    text = file.getvalue()
    # Excel reads UTF-8 only after a byte-order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _as_name(name: str) -> str:
    return _as_text(" ".join(name.replace(";", ",").split()))


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and may split cells at semicolons or tabs too."""
    return _FORMULA_START.sub(r"\1'", cell)
