"""The five ways to make a loss for three classes of a margin loss. One row says all about a rule."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core.three_classes import coordinates
from calib_core.three_classes.coordinates import Coordinates

Phi = Callable[[Array], Array]


@dataclass(frozen=True)
class Rule:
    """`losses(φ, v)` is L(y, v) for each class y, as the rule is defined. Both have the classes on the first axis.

    `terms` counts the values of φ in one loss. `with_hinge` names the well-known case.

    >>> RULES["max"].losses(lambda a: np.maximum(0, 1 - a), np.array([2.0, 0.0, 1.5])).tolist()
    [0.5, 3.0, 1.5]
    """

    name: str
    latex: str
    with_hinge: str
    losses: Callable[[Phi, Array], Array]
    terms: int
    coordinates: Coordinates

    @property
    def equation(self) -> str:
        """The definition, in LaTeX."""
        return f"L(y, v) = {self.latex}"


def _others(v: Array) -> tuple[Array, Array]:
    return v[[1, 2, 0]], v[[2, 0, 1]]


RULES = {
    rule.name: rule
    for rule in (
        Rule(
            "softmax",
            r"\varphi\big(v_y - \ln \textstyle\sum_{j \ne y} e^{v_j}\big)",
            "",
            lambda phi, v: phi(v - np.logaddexp(*_others(v))),
            1,
            coordinates.Logits(),
        ),
        Rule(
            "max",
            r"\varphi\big(v_y - \max_{j \ne y} v_j\big)",
            "Crammer–Singer",
            lambda phi, v: phi(v - np.maximum(*_others(v))),
            1,
            coordinates.BehindTheTop(),
        ),
        Rule(
            "pairwise",
            r"\textstyle\sum_{j \ne y} \varphi(v_y - v_j)",
            "Weston–Watkins",
            lambda phi, v: phi(v - _others(v)[0]) + phi(v - _others(v)[1]),
            2,
            coordinates.Differences(),
        ),
        Rule(
            "constrained",
            r"\textstyle\sum_{j \ne y} \varphi(-v_j), \quad \sum_j v_j = 0",
            "Lee–Lin–Wahba",
            lambda phi, v: np.add(*_others(phi(-v))),
            2,
            coordinates.Centred(),
        ),
        Rule(
            "one_vs_all",
            r"\varphi(v_y) + \textstyle\sum_{j \ne y} \varphi(-v_j)",
            "",
            lambda phi, v: phi(v) + np.add(*_others(phi(-v))),
            3,
            coordinates.Free(),
        ),
    )
}


def rule_called(name: str) -> Rule:
    """
    >>> rule_called("One-vs-all").terms
    3
    """
    key = "_".join(name.lower().replace("-", " ").split()) if isinstance(name, str) else ""
    if key not in RULES:
        raise InputError(f"There is no rule called {str(name)[:40]!r}. Choose from: {', '.join(RULES)}.")
    return RULES[key]
