"""A changed loss's formula with symbols for its settings: the bound B, the threshold γ and the flip rates."""

from collections.abc import Callable
from typing import NamedTuple

from calib_core.formula.rewriting import by_label, side_of
from calib_core.formula.terms import Term
from calib_core.formula.tree import Node, Number, Parameter

BOUND, THRESHOLD, FLIP, FLIP_POS, FLIP_NEG = "B", "gamma", "rho", "rho_pos", "rho_neg"


def symbol_of(setting: str) -> Parameter:
    """Under a name that no typed parameter can have."""
    return Parameter(f"setting {setting}")


class GeneralForm(NamedTuple):
    """A tree in which `symbol_of` each setting stands for its value."""

    tree: Node
    settings: tuple[tuple[str, float], ...] = ()

    def changed(self, change: Callable[..., Node], *settings: tuple[str, float]) -> "GeneralForm":
        """After `change(tree, *terms)`, with a term for each setting. One that is 0, or has another value already,
        stays a number."""
        values = dict(self.settings)
        terms = [
            Term(symbol_of(name) if value and values.setdefault(name, value) == value else Number(value))
            for name, value in settings
        ]
        return GeneralForm(change(self.tree, *terms), tuple(values.items()))


def weighted(tree: Node, gamma: Term, rho: float = 1.0) -> Node:
    """2(1 − γ)·L(+1, t) and 2γ·L(−1, t)/ρ."""
    pos, neg = (Term(side_of(tree, label)) for label in (1, -1))
    return by_label((2 * (1 - gamma) * pos).node, ((2 * gamma if rho == 1 else 2 * gamma / rho) * neg).node)


def flipped(tree: Node, *rates: Term) -> Node:
    """(1 − ρ)·L(y, t) + ρ·L(−y, t), with one rate for each label."""
    sides = [Term(side_of(tree, label)) for label in (1, -1)]
    mixed = (
        own if rate.node == Number(0.0) else (1 - rate) * own + rate * other
        for rate, own, other in zip(rates, sides, sides[::-1], strict=True)
    )
    return by_label(*(side.node for side in mixed))
