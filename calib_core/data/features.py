"""Which columns make usable features, and their design matrix."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from calib_core._util.arrays import Array, Index, Mask
from calib_core._util.errors import InputError
from calib_core.data.cells import Text, plural, shown
from calib_core.data.header import odd_numbers
from calib_core.data.table import Table

MAX_CATEGORIES = 20
MAX_MATRIX_CELLS = 12_000_000
_ALL_BUT_EQUAL, _LEAST_ROWS_COMPARED = 0.99, 10
_KEY_NAME = re.compile(r"(?i:(^|[\W_])(id|key|no|nr|number)\.?$|^id[\W_]|nummer$)|[a-z](ID|Id|No)$")
_LEAST_DIVISOR = 1e-200
_LEAST_ROWS_COUNTED, _LEAST_SINGLE_STEPS, _LONG_RUN = 4, 0.25, 20


def chosen_features(
    table: Table,
    chosen: Sequence[str] | None,
    roles: Mapping[str, str],
    kept: Mask,
    counted: Mask,
    stakes: Array,
    notes: list[str],
) -> dict[str, Array | Text]:
    """The `kept` rows of the usable columns. They are judged on the `counted` ones, whose Z − γ are the `stakes`."""
    if chosen is None:
        names = table.columns
        flaws = dict.fromkeys(odd_numbers(list(names)), "is headed by a number")
        flaws |= dict.fromkeys(table.faults, "cannot be read")
    else:
        names, flaws = tuple(dict.fromkeys(map(table.find, [chosen] if isinstance(chosen, str) else chosen))), {}
        notes.extend(f"{shown(name)} is the {role}, so not a feature." for role, name in roles.items() if name in names)
    flaws = {name: flaw for name, flaw in flaws.items() if name not in roles.values()}
    columns = {name: table.usable(name)[kept] for name in names if name not in roles.values() and name not in flaws}
    flaws |= {name: flaw for name, column in columns.items() if (flaw := _flaw(column[counted]))}
    doubted = {name: column for name, column in columns.items() if chosen is None and name not in flaws}
    doubts = {name: _doubt(name, column[counted], stakes) for name, column in doubted.items()}
    # So few words can all differ by chance, which is no reason to refuse a table that has nothing else.
    if counted.sum() <= MAX_CATEGORIES and all(doubts.values()):
        doubts = {
            name: doubt
            for name, doubt in doubts.items()
            if _KEY_NAME.search(name) or not isinstance(columns[name], Text)
        }
    flaws |= {name: doubt for name, doubt in doubts.items() if doubt}
    hint = " To use such a column, choose it as a feature."
    if columns.keys() <= flaws.keys():
        causes = "; ".join(f"{shown(name)} {flaw}" for name, flaw in list(flaws.items())[:8])
        faults = "".join(f" {table.faults[name]}" for name in list(flaws)[:8] if name in table.faults)
        raise InputError(
            f"There is no usable feature: {causes or 'no column is left to learn from'}. Choose a column that "
            f"varies between rows, other than the outcome, label, cost or weight.{faults}{hint * any(doubts.values())}"
        )
    notes.extend(
        f"Column {shown(name)} {flaw}, and was left out.{hint * bool(doubts.get(name))}" for name, flaw in flaws.items()
    )
    usable = {name: column for name, column in columns.items() if name not in flaws}
    most = _most_categories(list(usable.values()))
    for name, column in usable.items():
        if isinstance(column, Text):
            count = len(np.unique(column.codes))
            missing = ", counting missing as one" if (column.codes < 0).any() else ""
            only = f" Only the {most} commonest in the training rows get one." if count > most else ""
            notes.append(f"Text column {shown(name)} is encoded by indicators of {count:,} categories{missing}.{only}")
        elif gaps := int(np.isnan(column).sum()):
            notes.append(
                f"Column {shown(name)} has {plural(gaps, 'missing value')}, filled with the training rows' median."
            )
    return usable


def _counts_rows(column: Array) -> bool:
    """Whether it runs one way in whole steps: for long, or often by 1. Rows may have been deleted or dropped."""
    if len(column) < _LEAST_ROWS_COUNTED:
        return False
    steps = np.diff(column) * np.sign(column[-1] - column[0])
    is_telling = len(column) >= _LONG_RUN or (steps == 1).mean() >= _LEAST_SINGLE_STEPS
    return bool((steps >= 1).all() and is_telling)


def _flaw(column: Array | Text) -> str | None:
    present = column.codes[column.codes >= 0] if isinstance(column, Text) else column[~np.isnan(column)]
    if not present.size:
        return "is empty"
    # Text that is either one mark or blank, such as a tick, still tells rows apart.
    if np.ptp(column.codes if isinstance(column, Text) else present) == 0:
        return "is constant"
    return None


def _doubt(name: str, column: Array | Text, stakes: Array) -> str | None:
    """Why a column would flatter a model, and so is used only if it is chosen."""
    is_a_tick = isinstance(column, Text) and len(column.levels) == 1  # Its blanks are its other value.
    values = np.where((column.codes >= 0) | is_a_tick, column.codes, np.nan) if isinstance(column, Text) else column
    stakes, values = stakes[~np.isnan(values)], values[~np.isnan(values)]
    distinct, size = len(np.unique(values)), len(values)
    if isinstance(column, Text):
        if distinct == size > 2 or distinct > max(MAX_CATEGORIES, size / 2):
            return f"looks like an identifier or free text ({distinct:,} different values)"
    elif (values % 1 == 0).all():
        is_packed = distinct == size >= _LONG_RUN and np.ptp(values) < 1.5 * size
        is_packed |= (
            distinct == size >= _LONG_RUN
            and values.min() >= 1e6
            and len({*np.log10(values) // 1}) == 1 < len({*values % 10})
        )
        if is_packed or _counts_rows(values) or (_KEY_NAME.search(name) and distinct > 0.8 * size):
            return "looks like a row number or an identifier"
    if distinct == 2:  # Such as a flag for those who gave.
        is_twin = size >= _LONG_RUN and (_agree(values, stakes > 0) or _agree(values, stakes > stakes.min()))
    elif isinstance(column, Text) or size < _LEAST_ROWS_COMPARED:
        is_twin = not isinstance(column, Text) and bool(np.ptp(values - stakes) < 1e-9)
    else:
        # One huge row would make any two columns look alike.
        usual = np.abs(stakes) <= np.quantile(np.abs(stakes), 0.99, method="lower")
        ranks = (np.unique(each, return_inverse=True)[1] for each in (values, stakes))
        gaps = (values - stakes)[stakes != np.median(stakes)]
        is_a_copy = (
            gaps.size >= _LEAST_ROWS_COMPARED
            and np.isclose(gaps, np.median(gaps)).mean() > 0.9
            and distinct >= _LEAST_ROWS_COMPARED
        )
        is_twin = bool(is_a_copy) or _agree(values[usual], stakes[usual]) or _agree(*ranks)
    return "all but equals the outcome" if is_twin else None


def _agree(one: Array | Index, other: Array | Index | Mask) -> bool:
    with np.errstate(all="ignore"):
        return bool(abs(np.corrcoef(one, other)[0, 1]) > _ALL_BUT_EQUAL)


def _most_categories(columns: Sequence[Array | Text]) -> int:
    """The largest number of indicators per text column that keeps the matrix within its limit."""
    room = MAX_MATRIX_CELLS // len(columns[0])
    sizes = np.array([len(np.unique(column.codes)) if isinstance(column, Text) else 1 for column in columns])
    return next((most for most in range(MAX_CATEGORIES, 2, -1) if np.minimum(sizes, most).sum() <= room), 2)


def design_matrix(columns: Sequence[Array | Text], size: int, train: Index) -> Array:
    most = _most_categories(columns)
    categories = [_categories(column.codes[train], most) if isinstance(column, Text) else [0] for column in columns]
    matrix = np.empty((size, sum(map(len, categories))))
    place = 0
    for column, codes in zip(columns, categories, strict=True):
        for code in codes:
            values = (column.codes == code).astype(np.float64) if isinstance(column, Text) else column
            matrix[:, place] = _standardised(values, train)
            place += 1
    return matrix


def _categories(codes: Index, most: int) -> list[int]:
    seen, counts = np.unique(codes, return_counts=True)
    # One indicator says all about two categories, and makes no/yes the same feature as 0/1.
    chosen = seen[-1:] if len(seen) <= 2 else np.sort(seen[np.argsort(-counts, kind="stable")[:most]])
    return [int(code) for code in chosen]


def _standardised(values: Array, train: Index) -> Array:
    known = values[train]
    known = known[~np.isnan(known)]
    if not known.size or np.ptp(known) == 0:
        # Nothing can be learned about it, so it must not move a held-out score.
        return np.zeros(len(values))
    filled = np.where(np.isnan(values), np.median(known), values)
    # Dividing by the range first keeps the squares of tiny values from vanishing.
    centred = (filled - filled[train].mean()) / max(float(np.ptp(known)), _LEAST_DIVISOR)
    return np.asarray(centred / (centred[train].std() or 1.0))
