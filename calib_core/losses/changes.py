"""The changes of form of a loss, each written once: for its formula, for a callable, and with symbols for settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from calib_core.engine.sides import CallableSide, FormulaSide, Side
from calib_core.formula.rewriting import by_label, clipped, side_of
from calib_core.formula.terms import Term
from calib_core.formula.tree import SCORE, Node, Number, Parameter, with_label
from calib_core.losses.sides import Sides

BOUND, THRESHOLD, FLIP, FLIP_POS, FLIP_NEG = "B", "gamma", "rho", "rho_pos", "rho_neg"
# A number, or a formula that stands for one.
Amount: TypeAlias = float | Term


@dataclass(frozen=True)
class Change:
    """The new L(y, t) is own·L(y, s) + other·L(−y, s), at the score s that `score` gives.

    `own` and `other` have a weight for y = +1 and one for y = −1. None leaves a side as it is, or out.

    >>> from calib_core.formula.parse import parse_formula
    >>> from calib_core.formula.printing import to_text
    >>> to_text(Change(shift=2.0).of_tree(parse_formula("exp(-a)")), head=False)
    'where(y == 1, exp(-(t + 2)), exp(t + 2))'
    """

    own: tuple[Amount, Amount] | None = None
    other: tuple[Amount, Amount] | None = None
    stretch: float = 1.0
    shift: float = 0.0
    bound: Amount | None = None

    def score(self, label: int, t: Any) -> Any:
        """For an array or a term. Only the side y = −1 is stretched."""
        if label < 0 and self.stretch != 1:
            t = self.stretch * t
        if self.shift:
            t = t + self.shift if self.shift > 0 else t - abs(self.shift)
        if (bound := cast(Any, self.bound)) is not None:
            t = Term(clipped(t.node, bound)) if isinstance(t, Term) else np.clip(t, -bound, bound)
        return t

    def value(self, old: Callable[[int, Any], Any], label: int, t: Any) -> Any:
        """The new L(label, t), from the `old` L. A side with no weight is left out, since it may be infinite."""
        score = self.score(label, t)
        if self.own is None:
            return old(label, score)
        weights = {label: self.own[label < 0], -label: self.other[label < 0] if self.other else 0.0}
        return reduce(add, (weights[y] * old(y, score) for y in (1, -1) if weights[y] not in (0, Term(Number(0.0)))))

    def of_tree(self, tree: Node) -> Node:
        """The formula to show. It stays one formula where the change treats both labels alike."""
        if self == Change(bound=self.bound) and self.bound is not None:
            return clipped(tree, self.bound)
        if self.own and self == Change(own=(self.own[0], self.own[0])):
            return (self.own[0] * Term(tree)).node
        return by_label(
            *(self.value(lambda y, t: Term(side_of(tree, y, t.node)), y, Term(SCORE)).node for y in (1, -1))
        )

    def of_sides(self, sides: Sides) -> Sides:
        """The sides to compute with."""
        old = partial(_side_at, sides)

        def changed(label: int) -> Side:
            if isinstance(sides[0], FormulaSide):
                return FormulaSide(self.value(old, label, Term(SCORE)).node, float(label))
            return CallableSide(partial(self.value, old, label), float(label))

        return changed(1), changed(-1)


def _side_at(sides: Sides, label: int, t: Any) -> Any:
    side = sides[label < 0]
    return Term(with_label(side.tree, 1.0, t.node)) if isinstance(side, FormulaSide) else side.raw(t)


def for_costs(gamma: Amount, rho: float = 1.0) -> Change:
    """2(1 − γ)·L(+1, t) and 2γ·L(−1, t)/ρ."""
    return Change(own=(2 * (1 - gamma), 2 * gamma if rho == 1 else 2 * gamma / rho))


def flipped(up: Amount, down: Amount) -> Change:
    """(1 − ρ)·L(y, t) + ρ·L(−y, t), with one rate for each label."""
    return Change(own=(1 - up, 1 - down), other=(up, down))


def rounded(change: Change, digits: int) -> Change:
    """With its weights as they are shown: 2·(1 − 0.8) is 0.4, not 0.3999999999999999."""

    def shown(weights: Any) -> Any:
        return weights and tuple(Term(Number(float(f"{each:.{digits}g}"), each)) for each in weights)

    return replace(change, own=shown(change.own), other=shown(change.other))


def symbol_of(setting: str) -> Parameter:
    """Under a name that no typed parameter can have."""
    return Parameter(f"setting {setting}")


class GeneralForm(NamedTuple):
    """A changed loss's formula, in which `symbol_of` each setting stands for its value."""

    tree: Node
    settings: tuple[tuple[str, float], ...] = ()

    def changed(self, change: Callable[..., Change], *settings: tuple[str, float]) -> "GeneralForm":
        """After `change(*amounts)`. A setting that is 0, or has another value already, stays a number."""
        values = dict(self.settings)
        amounts = [
            Term(symbol_of(name)) if value and values.setdefault(name, value) == value else value
            for name, value in settings
        ]
        return GeneralForm(change(*amounts).of_tree(self.tree), tuple(values.items()))
