"""A table with its roles chosen: the outcome Z, the cost γ of acting, the row weights and the features."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from calib_core._util.arrays import Array, Index, number
from calib_core._util.errors import InputError
from calib_core.costs.noise import MAX_MONEY
from calib_core.data.cells import Text, plural, text_bytes
from calib_core.data.features import chosen_features, design_matrix
from calib_core.data.outcomes import outcomes, require_both_classes, roles_of, row_weights
from calib_core.data.table import Table, lines_named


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
        categories, means and standard deviations come from the `train` rows of positive weight, unweighted.
        A column that is constant on those rows is 0 on all.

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
        chosen = chosen[self.weight[chosen] > 0]
        if not chosen.size:
            raise InputError("There must be at least one training row of positive weight.")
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
    costs: Sequence[str] | None = None,
    missing_outcome: float | None = None,
) -> Dataset:
    r"""Give a table's columns their roles: the outcome Z, the row weights and the features.

    Z is the `outcome` column, or γ + Y·cost with Y = +1 where `label` is the `positive` class, and otherwise −1.
    With four `costs`, it is γ + FN − TP for a positive row and γ + TN − FP for a negative one.
    Rows without a Z are dropped. Names are matched as by `Table.find`.

    Parameters
    ----------
    table : Table
        As `read_table` returns it.
    gamma : float
        The cost γ of acting, in the units of the outcome or cost.
    outcome : str, optional
        The column of outcomes. Give either this, or `label` with `cost` or `costs`.
    label, cost : str, optional
        The column of classes, and that of each row's cost of a mistake, which is at least 0.
    positive : str, optional
        The class on which acting pays. Labels such as 1/0, +1/−1, yes/no and true/false do not need it.
    features : sequence of str, optional
        The columns to learn from, by default all. One that has another role is never a feature. Empty and constant
        columns are left out with a note. Unless it is named here, so is a column that looks like an identifier, all
        but equals the outcome, has a fault or is headed by a number.
    weight : str, optional
        The column of row weights. Every kept row needs one, of at least 0. A row of weight 0 changes nothing.
    costs : sequence of four str, optional
        The columns with the costs of a false positive, a false negative, a true positive and a true negative.
    missing_outcome : float, optional
        What an empty cell of the `outcome` column means, such as 0 for "gave nothing". By default its row is dropped.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        If a column is unknown or unfit for its role, if no feature is usable, if the outcomes of positive weight
        do not lie on both sides of γ, or if the table has `doubtful` lines.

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
    if table.doubtful:
        raise InputError(
            f"Calib cannot tell whether {lines_named(table.doubtful)} should be read as data or skipped as a total. "
            "Choose to keep or skip each such line."
        )
    roles = roles_of(table, outcome, label, cost, costs, weight)
    notes: list[str] = []
    z = outcomes(table, roles, gamma, positive, missing_outcome, notes)
    kept, dropping = ~np.isnan(z), ""
    if not kept.any():
        raise InputError("No row has both a label and a cost.")
    if dropped := int((~kept).sum()):
        lack = "an outcome" if "outcome" in roles else "a label or a cost"
        dropping = f"Dropped {plural(dropped, 'row')} without {lack}, the first on line {table.lines[kept.argmin()]}."
        notes.append(dropping)
    try:
        weights = row_weights(table, roles.get("weight"), kept)
        require_both_classes(z[kept], weights, gamma, "label" in roles)
        usable = chosen_features(table, features, roles, kept, weights > 0, z[kept][weights > 0] - gamma, notes)
    except InputError as error:
        if not dropped:
            raise
        hint = " If an empty outcome means 0, choose to count it as 0." if "outcome" in roles else ""
        raise InputError(f"{dropping}{hint} Of the rest: {error}") from None
    rows = np.flatnonzero(kept) + 1
    return Dataset(z[kept], weights, gamma, rows, tuple(usable), tuple(notes), tuple(usable.values()))
