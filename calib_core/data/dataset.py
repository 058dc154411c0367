"""A table with its roles chosen: the outcome Z, the cost γ of acting, the row weights and the features."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from calib_core.arrays import Array, Index, Mask, number
from calib_core.costs.model import to_outcome
from calib_core.costs.noise import MAX_MONEY
from calib_core.data.cells import Text, folded, is_number, listed, plural, shown, text_bytes
from calib_core.data.features import design_matrix, usable_features
from calib_core.data.table import Table
from calib_core.errors import InputError

_YES = {"1", "yes", "y", "true", "t", "positive", "pos", "+", "ja", "wahr", "oui", "vrai", "sí", "si"}
_NO = {"0", "-1", "no", "n", "false", "f", "negative", "neg", "-", "nein", "falsch", "non", "faux"}


@dataclass(frozen=True, eq=False)
class Dataset:
    r"""The rows of a table that have an outcome, ready to learn from. Make one with `make_dataset`.

    Attributes
    ----------
    z : ndarray of shape (n,)
        The outcomes.
    weight : ndarray of shape (n,)
        The row weights as the table has them, or all 1.
    gamma : float
        The cost γ of acting, in the units of `z`.
    rows : ndarray of shape (n,)
        Each row's number among the table's rows, from 1.
    features : tuple of str
        The names of the columns that are used. One of text may give several columns of `matrix`.
    notes : tuple of str
        What was dropped, left out, filled in or encoded.

    Examples
    --------
    >>> from calib_core.data.dataset import make_dataset
    >>> from calib_core.data.table import read_table
    >>> data = make_dataset(read_table(b"age,gift\n30,0\n40,NA\n50,5\n"), gamma=1, outcome="gift")
    >>> data.rows.tolist(), data.notes
    ([1, 3], ('Dropped 1 row without an outcome, the first on line 3.',))
    """

    z: Array
    weight: Array
    gamma: float
    rows: Index
    features: tuple[str, ...]
    notes: tuple[str, ...]
    _columns: tuple[Array | Text, ...] = field(repr=False)

    @property
    def nbytes(self) -> int:
        """An estimate of the memory held, strings included. `matrix` is built on request, and is not counted."""
        parts = (self.z, self.weight, self.rows, *self._columns)
        return sum(part.nbytes for part in parts) + text_bytes(self.features + self.notes)

    def matrix(self, train: Index | None = None) -> Array:
        r"""The standardised features of all rows, with no intercept.

        A missing number becomes the median, and text becomes indicators of its commonest categories. Medians,
        categories, means and standard deviations come from the `train` rows alone, unweighted. A column that is
        constant on those rows is 0 on all.

        Parameters
        ----------
        train : ndarray of int, optional
            Indices into `z`, from 0. By default all rows. An empty array raises InputError.

        Returns
        -------
        ndarray of shape (n, d)
            A row for each entry of `z`, held-out ones included. With text features, d can depend on `train`.

        Examples
        --------
        >>> import numpy as np
        >>> from calib_core.data.dataset import make_dataset
        >>> from calib_core.data.table import read_table
        >>> data = make_dataset(read_table(b"age,gift\n30,0\n50,5\n70,2\n"), gamma=1, outcome="gift")
        >>> data.matrix(train=np.array([0, 1])).round(6).tolist()  # (age − 40) / 10
        [[-1.0], [1.0], [3.0]]
        """
        everyone = np.arange(len(self.z))
        chosen = everyone if train is None else everyone[train] if len(train) else everyone[:0]
        if not chosen.size:
            raise InputError("There must be at least one training row.")
        return design_matrix(self._columns, len(self.z), chosen)


def make_dataset(
    table: Table,
    *,
    gamma: float,
    outcome: str | None = None,
    label: str | None = None,
    cost: str | None = None,
    positive: str | None = None,
    features: Sequence[str] | None = None,
    weight: str | None = None,
) -> Dataset:
    r"""Give a table's columns their roles: the outcome Z, the row weights and the features.

    Z is the `outcome` column, or γ + Y·cost with Y = +1 where `label` is the `positive` class, and otherwise −1.
    Rows without a Z are dropped. Names are matched as by `Table.find`.

    Parameters
    ----------
    table : Table
        As `read_table` returns it.
    gamma : float
        The cost γ of acting, in the units of the outcome or cost.
    outcome : str, optional
        The column of outcomes. Give either this, or both `label` and `cost`.
    label, cost : str, optional
        The column of classes, and that of each row's cost of a mistake, which is at least 0.
    positive : str, optional
        The class on which acting pays. Labels such as 1/0, +1/−1, yes/no and true/false do not need it.
    features : sequence of str, optional
        The columns to learn from, by default all. One that has another role is never a feature. Empty and constant
        columns are left out with a note, as is text that looks like an identifier.
    weight : str, optional
        The column of row weights. Every kept row needs one, of at least 0.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        If a column is unknown or unfit for its role, if no feature is usable, or if the outcomes of positive weight
        do not lie on both sides of γ.

    Examples
    --------
    >>> from calib_core.data.dataset import make_dataset
    >>> from calib_core.data.table import read_table
    >>> table = read_table(b"age,fraud,amount\n30,no,2\n50,yes,40\n")
    >>> data = make_dataset(table, gamma=0, label="fraud", cost="amount")
    >>> data.z.tolist(), data.features
    ([-2.0, 40.0], ('age',))
    """
    gamma = number(gamma, "The cost γ", -MAX_MONEY, MAX_MONEY)
    roles = _roles(table, outcome=outcome, label=label, cost=cost, weight=weight)
    notes: list[str] = []
    if roles.keys() - {"weight"} == {"outcome"}:
        if positive is not None:
            raise InputError("A positive class goes with a label and a cost column, not with an outcome column.")
        z = _numbers(table, roles["outcome"], "outcome")
    elif roles.keys() - {"weight"} == {"label", "cost"}:
        y = _labels(table, roles["label"], positive, notes)
        costs = _numbers(table, roles["cost"], "cost")
        _refuse_negative(table, costs, roles["cost"], "cost")
        known = ~np.isnan(y * costs)
        z = np.full(table.row_count, np.nan)
        z[known] = to_outcome(y[known], costs[known], gamma)
    else:
        raise InputError("Choose either an outcome column, or both a label column and a cost column.")

    kept = ~np.isnan(z)
    if not kept.any():
        raise InputError("No row has both a label and a cost.")
    if dropped := int((~kept).sum()):
        lack = "an outcome" if "outcome" in roles else "a label or a cost"
        first = table.lines[kept.argmin()]
        notes.append(f"Dropped {plural(dropped, 'row')} without {lack}, the first on line {first}.")
    z = z[kept]
    weights = _weights(table, roles["weight"], kept) if "weight" in roles else np.ones(len(z))
    _require_both_classes(z, weights, gamma, "label" in roles)

    if isinstance(features, str):
        features = [features]
    names = table.columns if features is None else tuple(dict.fromkeys(map(table.find, features)))
    if features is not None:
        notes.extend(f"{shown(name)} is the {role}, so not a feature." for role, name in roles.items() if name in names)
    chosen = {name: table.usable(name)[kept] for name in names if name not in roles.values()}
    usable = usable_features(chosen, notes)
    return Dataset(z, weights, gamma, np.flatnonzero(kept) + 1, tuple(usable), tuple(notes), tuple(usable.values()))


def _roles(table: Table, **names: str | None) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role, name in names.items():
        if name is None:
            continue
        column = table.find(name)
        for other, taken in roles.items():
            if taken == column:
                raise InputError(f"Column {shown(column)} cannot be both the {other} and the {role}.")
        roles[role] = column
    return roles


def _numbers(table: Table, name: str, role: str) -> Array:
    column = table.usable(name)
    if not isinstance(column, Text):
        return column
    words = [code for code, level in enumerate(column.levels) if not is_number(level)]
    if not words:
        raise InputError(f"The {role} column {shown(name)} is empty. Choose a column of numbers.")
    row = np.isin(column.codes, words).argmax()
    other = ", or use it as the label, with a cost column" if role == "outcome" else ""
    raise InputError(
        f"The {role} column {shown(name)} must hold numbers, but line {table.lines[row]} has "
        f"{shown(column.levels[column.codes[row]])}. Correct it, or choose another column{other}."
    )


def _refuse_negative(table: Table, values: Array, name: str, role: str) -> None:
    if (negative := values < 0).any():
        row = negative.argmax()
        raise InputError(
            f"The {role} column {shown(name)} has {values[row]:.10g} on line {table.lines[row]}. "
            f"A {role} must be zero or more."
        )


def _weights(table: Table, name: str, kept: Mask) -> Array:
    weights = np.where(kept, _numbers(table, name, "weight"), 0.0)
    if (missing := np.isnan(weights)).any():
        raise InputError(
            f"The weight column {shown(name)} has no value on line {table.lines[missing.argmax()]}. "
            "Give every row a weight, such as 1."
        )
    _refuse_negative(table, weights, name, "weight")
    if not weights.any():
        raise InputError(f"Every weight in column {shown(name)} is zero. Some must be positive.")
    return weights[kept]


def _labels(table: Table, name: str, positive: str | None, notes: list[str]) -> Array:
    """±1, or NaN where the label is missing."""
    column = table.usable(name)
    if isinstance(column, Text):
        missing, values = column.codes < 0, column.codes.astype(np.float64)
        classes = {column.levels[code]: float(code) for code in np.unique(column.codes[~missing])}
    else:
        missing, values = np.isnan(column), column
        classes = {_spelled(value): value for value in np.unique(column[~missing]).tolist()}
    if len(classes) < 2:
        holds = f"has only one class, {listed(list(classes))}" if classes else "is empty"
        raise InputError(f"The label column {shown(name)} {holds}. Learning needs rows of both classes.")

    keys = {folded(level): level for level in classes}
    if positive is not None:
        wanted = folded(positive) if isinstance(column, Text) else _spelled(positive)
    elif len(keys) == 2 and keys.keys() & _YES and keys.keys() & _NO:
        (wanted,) = keys.keys() & _YES
    else:
        raise InputError(
            f"The label column {shown(name)} holds {listed(list(classes))}. "
            "Name the positive class: the one on which acting pays."
        )
    if wanted not in keys:
        raise InputError(
            f"The label column {shown(name)} has no class {shown(positive or '')}. It holds {listed(list(classes))}."
        )
    others = [level for key, level in keys.items() if key != wanted]
    notes.append(f"In column {shown(name)}, {shown(keys[wanted])} is positive and {listed(others)} negative.")
    return np.where(missing, np.nan, np.where(values == classes[keys[wanted]], 1.0, -1.0))


def _spelled(value: float | str) -> str:
    """One spelling for 1, 1.0 and +1."""
    try:
        return repr(float(str(value).replace("−", "-")) + 0.0).removesuffix(".0")
    except ValueError:
        return str(value)


def _require_both_classes(z: Array, weights: Array, gamma: float, labelled: bool) -> None:
    z, rows = z[weights > 0], "row" if weights.all() else "row of positive weight"
    if z.min() < gamma < z.max():
        return
    if labelled:
        lacking = "positive" if z.max() <= gamma else "negative"
        raise InputError(f"There is only one class: no {lacking} {rows} has a cost above zero. Learning needs both.")
    side, best = ("above", "no one") if z.max() <= gamma else ("below", "everyone")
    raise InputError(
        f"There is only one class: no {rows} has an outcome {side} γ = {gamma:.10g}, so acting on {best} is best. "
        f"The outcomes run from {z.min():.10g} to {z.max():.10g}, and γ must lie strictly between them."
    )


def scores_csv(dataset: Dataset, scores: Mapping[str, Array]) -> bytes:
    r"""A CSV file of each row's number and outcome, and then every model's score and decision.

    The decision is 1, to act, where the score is above 0. A name that a spreadsheet would run as a formula is
    prefixed with an apostrophe.

    Parameters
    ----------
    dataset : Dataset
        The rows that were scored.
    scores : mapping of str to ndarray
        By each model's name, a score for every row. Another shape raises InputError.

    Returns
    -------
    bytes
        ASCII, or UTF-8 with a byte-order mark if a name needs it.

    Examples
    --------
    >>> import numpy as np
    >>> from calib_core.data.dataset import make_dataset, scores_csv
    >>> from calib_core.data.table import read_table
    >>> data = make_dataset(read_table(b"age,gift\n30,0\n50,5\n"), gamma=1, outcome="gift")
    >>> scores_csv(data, {"hinge": np.array([-1.0, 0.5])}).decode().splitlines()
    ['row,outcome,hinge score,hinge decision', '1,0.0,-1.0,0', '2,5.0,0.5,1']
    """
    header, columns = ["row", "outcome"], [dataset.rows, dataset.z]
    for name, values in scores.items():
        score = np.asarray(values, dtype=np.float64)
        if score.shape != dataset.z.shape:
            raise InputError(f"There must be one {shown(name)} score for each of the {len(dataset.z):,} rows.")
        header += [_as_text(f"{name} score"), _as_text(f"{name} decision")]
        columns += [score, (score > 0).astype(np.intp)]
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(header)
    writer.writerows(zip(*(column.tolist() for column in columns), strict=True))
    text = file.getvalue()
    # Excel reads UTF-8 only after a byte-order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and may split cells at semicolons or tabs too."""
    cell = " ".join(cell.replace(";", ",").split())
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
