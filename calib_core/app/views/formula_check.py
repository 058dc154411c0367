"""The check of one typed formula, as a panel without sliders."""

from collections.abc import Sequence
from dataclasses import dataclass

from calib_core._util.values import remembered
from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views.explorer import Explorer
from calib_core.figures.answers import answer_chart
from calib_core.figures.scene import Scene, Slider, Tone
from calib_core.theory.calibration import calibrate
from calib_core.theory.checking_formulas import Feedback, Outcome, check_formula

TONES: dict[Outcome, Tone] = {
    "right": "good",
    "factor": "doubt",
    "weaker": "doubt",
    "wrong": "bad",
    "undecided": "doubt",
}
_checked = remembered(32)(check_formula)


@dataclass(frozen=True)
class FormulaCheck(Explorer):
    """The explorer's loss and threshold, with its `claim` drawn in place of its figures."""

    @classmethod
    def of(cls, view: Explorer) -> "FormulaCheck":
        return cls.from_query(view.to_query())[0]

    @property
    def feedback(self) -> Feedback:
        """Raises InputError if the claim cannot be read."""
        return _checked(calibrate(self.effective, self.gamma), self.check_quantity, self.claim)

    @PICTURES.runs(remember=32)
    def typeset_claim(self) -> str:
        """Raises InputError if the claim cannot be read."""
        return self.feedback.claim.latex

    def charts(self) -> tuple[str, ...]:
        return ("claim",)

    def sliders(self) -> list[Slider]:
        return []

    def scene(self, names: Sequence[str], ranges: object, draft: bool) -> Scene:
        feedback = self.feedback
        chart = answer_chart(feedback.claim.target, feedback)
        return Scene(dict.fromkeys(names, chart), feedback.message, TONES[feedback.outcome])
