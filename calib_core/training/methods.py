"""The methods that are compared: each learns from some rows, and scores others.

scikit-learn is imported where it is used, so that a process which only reads results is spared its 150 MB.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core.losses.loss import Loss, LossLike, as_loss
from calib_core.training.linear import fit_linear
from calib_core.training.pieces import pieces
from calib_core.training.rows import row_shares

EVERYONE = "acting on everyone"
NO_ONE = "acting on no one"
IGNORING_COSTS = "ignoring costs"
REGRESSION = "regressing Z, then thresholding"


@dataclass(frozen=True, eq=False)
class Split:
    """The training rows, and the held-out features. A method never sees a held-out outcome."""

    x: Array
    z: Array
    weight: Array
    gamma: float
    held_out: Array
    lam: float
    seed: int
    deadline: float | None


# The held-out scores, and a note on the fit.
Method = Callable[[Split], tuple[Array, str | None]]


def named_losses(losses: Sequence[LossLike]) -> dict[str, Loss]:
    """Distinct losses under distinct names. One without a slope is refused before any work is done."""
    chosen = list(dict.fromkeys(map(as_loss, losses)))
    if not chosen:
        raise InputError("Choose at least one loss to compare.")
    named: dict[str, Loss] = {}
    for position, loss in enumerate(chosen, 1):
        pieces(loss)
        taken = loss.name in (*named, EVERYONE, NO_ONE, IGNORING_COSTS, REGRESSION)
        named[f"{loss.name} ({position})" if taken else loss.name] = loss
    return named


def methods_for(named: dict[str, Loss], boosting: bool) -> dict[str, Method]:
    first_name, first = next(iter(named.items()))
    methods: dict[str, Method] = {name: partial(_linear, loss) for name, loss in named.items()}
    if boosting:
        methods[f"boosting, {first_name}"] = partial(_boosted, first)
    return methods | {
        EVERYONE: lambda split: (np.ones(len(split.held_out)), None),
        NO_ONE: lambda split: (np.zeros(len(split.held_out)), None),
        IGNORING_COSTS: partial(_ignoring_costs, first),
        REGRESSION: _regression,
    }


def _linear(loss: Loss, split: Split) -> tuple[Array, str | None]:
    fit = fit_linear(split.x, split.z, split.gamma, loss, split.lam, split.weight, split.deadline)
    return fit.score(split.held_out), fit.note


def _boosted(loss: Loss, split: Split) -> tuple[Array, str | None]:
    from calib_core.training.boosting import fit_boosting

    fit = fit_boosting(
        split.x, split.z, split.gamma, loss, weight=split.weight, seed=split.seed, deadline=split.deadline
    )
    return fit.score(split.held_out), fit.note


def _ignoring_costs(loss: Loss, split: Split) -> tuple[Array, str | None]:
    """Every row gets the mean cost, not 1, so that λ weighs as much as in the fit it is compared with."""
    gain = split.z - split.gamma
    mean_cost = float(np.average(np.abs(gain), weights=split.weight))
    fit = fit_linear(
        split.x, np.where(gain > 0, mean_cost, -mean_cost), 0.0, loss, split.lam, split.weight, split.deadline
    )
    return fit.score(split.held_out), fit.note


def _regression(split: Split) -> tuple[Array, str | None]:
    from sklearn.linear_model import Ridge

    shares = row_shares(split.weight, split.z.size)
    model = Ridge(alpha=split.lam).fit(split.x, split.z, sample_weight=shares)
    return model.predict(split.held_out) - split.gamma, None
