"""What a derivation starts from: the loss's formula, and a name for each number that may stay a symbol."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from types import MappingProxyType
from typing import Any

from calib_core._util.errors import InputError
from calib_core.formula.tree import Node, Number, Parameter, substitute
from calib_core.losses.changes import BOUND, FLIP, FLIP_NEG, FLIP_POS, THRESHOLD, symbol_of
from calib_core.losses.loss import Loss
from calib_core.losses.reading import scan_tree
from calib_core.theory.calibration import Calibration, calibrate
from calib_core.theory.verdict import unresolved

# The variables of the results. A parameter with one of these names keeps its number.
VARIABLES = ("eta", "epsilon", "r", "t")
# The other letters that the steps use.
_LETTERS = (THRESHOLD, "C", "H", "L", "O", "nu", "psi", "omega", "phi", "a", "y")


@dataclass(frozen=True)
class Givens:
    """`values` has the parameters of `tree`, and the threshold if that is among the `settings`.

    A parameter whose name the derivation needs for itself has been renamed; `renamed` maps its own name to the new one.

    >>> Givens.of(calibrate("max(0, gamma - a)"), symbolic_settings=False).renamed
    {'gamma': 'gamma_0'}
    """

    cal: Calibration
    tree: Node
    values: Mapping[str, float]
    settings: tuple[str, ...]
    renamed: Mapping[str, str]

    @classmethod
    def of(cls, cal: Calibration, symbolic_settings: bool) -> "Givens":
        loss, gamma = cal.loss, cal.threshold
        assert loss.tree is not None
        tree, settings = (
            (loss.general.tree, dict(loss.general.settings)) if symbolic_settings and loss.general else (loss.tree, {})
        )
        fixed = {THRESHOLD: settings.pop(THRESHOLD)} if settings.get(THRESHOLD, gamma) != gamma else {}
        # A loss that suits its threshold without any weights does so at no other.
        if symbolic_settings and gamma != 0.5 and cal.verdict.calibrated is False:
            settings[THRESHOLD] = gamma
        taken = {*VARIABLES, *_LETTERS, *settings}
        renamed = {
            name: next(new for place in count() if (new := f"{name}_{place}") not in loss.params)
            for name in loss.params
            if name in taken
        }
        leaves: dict[Node, Node] = {symbol_of(name): Parameter(name) for name in settings}
        leaves |= {symbol_of(name): Number(value) for name, value in fixed.items()}
        leaves |= {Parameter(name): Parameter(new) for name, new in renamed.items()}
        values = settings | {renamed.get(name, name): value for name, value in loss.params.items()}
        return cls(cal, substitute(tree, lambda leaf: leaves.get(leaf, leaf)), values, tuple(settings), renamed)

    @property
    def choices(self) -> list[list[str]]:
        """The sets of names to try as symbols, the most general first."""
        kept = {new for name, new in self.renamed.items() if name in VARIABLES}
        names = [name for name in self.values if name not in kept]
        choices = dict.fromkeys([tuple(names), self.settings, *((name,) for name in names)])
        return [list(choice) for choice in choices if choice]

    @property
    def public_names(self) -> dict[str, str]:
        """In Python a renamed parameter has its own name again, unless a setting has that."""
        return {new: name for name, new in self.renamed.items() if name not in (*self.settings, *VARIABLES)}

    def flip_rates(self, values: Mapping[str, Any]) -> list[Any]:
        """Those of the two labels, among these numbers or symbols."""
        names = (FLIP, FLIP) if FLIP in self.settings else (FLIP_POS, FLIP_NEG)
        return [values[name] if name in self.settings else 0 for name in names]

    def calibration(self, moved: Mapping[str, float]) -> Calibration | None:
        """For other values. None if they give no loss or no setting, or a loss that the engine does not resolve."""
        values = {**self.values, **moved}
        settings = {name: values[name] for name in self.settings}
        flips = self.flip_rates(values)
        if settings.get(BOUND, 1.0) <= 0 or min(flips) < 0 or sum(flips) >= 1:
            return None
        tree = substitute(self.tree, lambda leaf: Number(leaf.unrounded) if isinstance(leaf, Number) else leaf)
        try:
            params, sides, curve = scan_tree(tree, values)
            other = Loss(self.cal.loss.name, sides, curve, MappingProxyType(params), tree)
            return None if unresolved(other) else calibrate(other, settings.get(THRESHOLD, self.cal.threshold))
        except InputError:
            return None
