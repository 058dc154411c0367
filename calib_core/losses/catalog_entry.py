"""What is recorded of one named loss."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

# The menu's headings, in order.
CLASSIC, ON_PROBABILITIES, ROBUST, OTHER_MARGIN = GROUPS = (
    "The classics",
    "On a probability",
    "Bounded, for noisy labels",
    "Other margin losses",
)


class ParameterRange(NamedTuple):
    """A default and a slider. Any value of at least `least` is valid, also past the slider's ends."""

    default: float
    low: float
    high: float
    step: float
    least: float
    meaning: str


@dataclass(frozen=True)
class Entry:
    """One named loss: a row of `CATALOG`.

    Attributes
    ----------
    name : str
    formula : str
        The loss, as it could be typed.
    use : str
        What it is and where it is used, for a reader.
    aliases : tuple of str
        Other names that find it.
    parameters : mapping of str to ParameterRange
        Each parameter's default, slider and least value.
    closed_forms : mapping of str to str
        Formulas in `eta` or `epsilon`, by the name of a method of `Calibration`. They hold at threshold ½, and "nu" is
        given only where it is not ψ.
    proof : str
        Why a loss that is not convex is calibrated at ½. Theorem 3 settles the convex ones.
    zhang : (float, float) or None
        The known (s, c) of Zhang's condition |η − ½|^s ≤ c^s·H(η).
    group : str
        Its heading in the menu, one of `GROUPS`.
    credit : str
        Who proposed it, or brought it to classification.

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.Loss.parse("SVM").entry.name
    'hinge'
    """

    name: str
    formula: str
    use: str
    aliases: tuple[str, ...] = ()
    parameters: Mapping[str, ParameterRange] = field(default_factory=dict)
    closed_forms: Mapping[str, str] = field(default_factory=dict)
    proof: str = ""
    zhang: tuple[float, float] | None = None
    group: str = OTHER_MARGIN
    credit: str = ""

    @property
    def about(self) -> str:
        """`use`, followed by the credit."""
        return f"{self.use} See {self.credit}." if self.credit else self.use
