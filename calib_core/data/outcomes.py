"""From the columns that a user has chosen to each row's outcome Z and weight."""

from collections.abc import Sequence

import numpy as np

from calib_core._util.arrays import Array, Mask, number
from calib_core._util.errors import InputError
from calib_core.costs.model import to_outcome
from calib_core.costs.noise import MAX_MONEY
from calib_core.data.cells import Text, folded, is_number, listed, plural, shown
from calib_core.data.table import Table

FOUR_COSTS = ("false positive cost", "false negative cost", "true positive cost", "true negative cost")
_YES = {"1", "yes", "y", "true", "t", "positive", "pos", "+", "ja", "wahr", "oui", "vrai", "sí", "si"}
_NO = {"0", "-1", "no", "n", "false", "f", "negative", "neg", "-", "nein", "falsch", "non", "faux"}


def roles_of(
    table: Table,
    outcome: str | None,
    label: str | None,
    cost: str | None,
    costs: Sequence[str] | None,
    weight: str | None,
) -> dict[str, str]:
    """Each role's column. One column may hold several of the four costs, such as two that are 0."""
    if costs is not None and (isinstance(costs, str) or len(costs) != len(FOUR_COSTS)):
        raise InputError("Give four columns of costs: false positive, false negative, true positive, true negative.")
    names = {"outcome": outcome, "label": label, "cost": cost, **dict(zip(FOUR_COSTS, costs or (), strict=False))}
    roles: dict[str, str] = {}
    for role, name in (names | {"weight": weight}).items():
        if name is None:
            continue
        column = table.find(name)
        for other, taken in roles.items():
            if taken == column and not {role, other} <= {*FOUR_COSTS}:
                raise InputError(f"Column {shown(column)} cannot be both the {other} and the {role}.")
        roles[role] = column
    if roles.keys() - {"weight"} not in ({"outcome"}, {"label", "cost"}, {"label", *FOUR_COSTS}):
        raise InputError("Choose either an outcome column, or a label column with one cost column or with four.")
    return roles


def outcomes(
    table: Table, roles: dict[str, str], gamma: float, positive: str | None, missing: float | None, notes: list[str]
) -> Array:
    """Z for every row of the table, or NaN where it lacks something."""
    if "outcome" in roles:
        if positive is not None:
            raise InputError("A positive class goes with a label and a cost column, not with an outcome column.")
        z = _numbers(table, roles["outcome"], "outcome")
        if missing is None or not (empty := np.isnan(z)).any():
            return z
        value = number(missing, "The value of an empty outcome", -MAX_MONEY, MAX_MONEY)
        notes.append(f"Counted {plural(int(empty.sum()), 'empty outcome')} as {value:.10g}.")
        return np.where(empty, value, z)
    if missing is not None:
        raise InputError("A value for empty outcomes goes with an outcome column, not with a label and costs.")
    y = _labels(table, roles["label"], positive, notes)
    if "cost" in roles:
        stakes = _numbers(table, roles["cost"], "cost")
        _refuse_negative(table, stakes, roles["cost"], "cost")
    else:
        stakes = _cost_of_a_mistake(table, roles, y, notes)
    known = ~np.isnan(y * stakes)
    z = np.full(table.row_count, np.nan)
    z[known] = to_outcome(np.where(stakes < 0, -y, y)[known], np.abs(stakes[known]), gamma)
    return z


def _cost_of_a_mistake(table: Table, roles: dict[str, str], y: Array, notes: list[str]) -> Array:
    """How much more the wrong decision costs than the right one. A row needs only the two costs of its own class."""
    false_positive, false_negative, true_positive, true_negative = (_numbers(table, roles[it], it) for it in FOUR_COSTS)
    stakes = np.where(y > 0, false_negative - true_positive, false_positive - true_negative)
    notes.append("With four costs, profit is the cost that is saved against acting on no one.")
    if (odd := (stakes < 0) & ~np.isnan(y)).any():
        notes.append(
            f"In {plural(int(odd.sum()), 'row')}, the first on line {table.lines[odd.argmax()]}, the right decision "
            "costs more than the wrong one. Check the order of the costs, and that a benefit is a negative cost."
        )
    return stakes


def working_gamma(z: Array) -> float | None:
    """A round γ near the mean outcome, with outcomes on both sides. None if there is no such value."""
    known = z[~np.isnan(z)]
    candidates = (float(f"{known.mean():.{digits}g}") for digits in range(2, 18) if known.size)
    return next((gamma for gamma in candidates if known.min() < gamma < known.max()), None)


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


def row_weights(table: Table, name: str | None, kept: Mask) -> Array:
    if name is None:
        return np.ones(int(kept.sum()))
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


def require_both_classes(z: Array, weights: Array, gamma: float, labelled: bool) -> None:
    z, rows = z[weights > 0], "row" if weights.all() else "row of positive weight"
    if z.min() < gamma < z.max():
        return
    if labelled:
        lacking = "positive" if z.max() <= gamma else "negative"
        raise InputError(f"There is only one class: no {lacking} {rows} has a cost above zero. Learning needs both.")
    side, best = ("above", "no one") if z.max() <= gamma else ("below", "everyone")
    example = f", as {working:.10g} does" if (working := working_gamma(z)) is not None else ""
    raise InputError(
        f"There is only one class: no {rows} has an outcome {side} γ = {gamma:.10g}, so acting on {best} is best. "
        f"The outcomes run from {z.min():.10g} to {z.max():.10g}, and γ must lie strictly between them{example}."
    )
