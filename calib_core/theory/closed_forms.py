"""The catalogue's closed forms, as functions and typeset."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array
from calib_core.formula.numerics.evaluate import evaluate
from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.parse import parse_formula
from calib_core.formula.printing import to_latex
from calib_core.formula.tree import Node, with_variable_named
from calib_core.losses.loss import Loss

# For each quantity, its typeset name and its variable.
QUANTITIES = {
    "optimal_risk": (r"C^*(\eta)", "eta"),
    "minimizer": (r"t^*(\eta)", "eta"),
    "gap": (r"H(\eta)", "eta"),
    "nu": (r"\nu(\varepsilon)", "epsilon"),
    "psi": (r"\psi(\varepsilon)", "epsilon"),
}


@dataclass(frozen=True)
class ClosedForm:
    """A formula for one method of `Calibration`. The tree's variable stands for η or ε."""

    quantity: str
    tree: Node
    params: Mapping[str, float]

    def __call__(self, x: ArrayLike) -> Array:
        return evaluate(specialise(self.tree, 1.0, self.params), np.asarray(x, dtype=np.float64))

    @property
    def latex(self) -> str:
        name, variable = QUANTITIES[self.quantity]
        shown = with_variable_named(self.tree, variable)
        return f"{name} = {to_latex(shown, head=False)}".replace(r"\epsilon", r"\varepsilon")


def closed_forms(loss: Loss) -> list[ClosedForm]:
    """What is known for an unweighted catalogue loss at threshold ½, for 0 < η < 1 and η ≠ ½."""
    if loss.entry is None or loss.curve.factors != (1.0, 1.0):
        return []
    return [
        ClosedForm(quantity, parse_formula(f"phi({QUANTITIES[quantity][1]}) = {text}", loss.params), loss.params)
        for quantity, text in loss.entry.closed_forms.items()
    ]
