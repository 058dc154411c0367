"""The sentences of the page for three classes."""

from collections.abc import Sequence

from calib_core._util.values import remembered
from calib_core.app.views.wording.calibration import BASIS
from calib_core.figures.scene import Tone
from calib_core.theory.calibration import calibrate
from calib_core.three_classes.analysis import ThreeClasses
from calib_core.three_classes.rules import RULES

RULE_NAMES = {name: name.replace("_", " ") for name in RULES}


@remembered(32)
def verdict_sentence(three: ThreeClasses) -> tuple[str, Tone]:
    """
    >>> import calib_core as cc
    >>> verdict_sentence(cc.multiclass("hinge", "constrained"))[0]
    'Calibrated for three classes (proved): a wrong class always costs more than the best.'
    """
    verdict = three.verdict
    if verdict.calibrated is None:
        return f"Undecided. {verdict.reason}", "doubt"
    basis = BASIS[verdict.basis]
    if verdict.calibrated:
        return f"Calibrated for three classes ({basis}): a wrong class always costs more than the best.", "good"
    two = {True: ", though it is for two", False: ", nor for two", None: ""}[calibrate(three.loss).verdict.calibrated]
    return f"Not calibrated for three classes ({basis}){two}: where H = 0, a wrong class does as well as any.", "bad"


def short_verdict(three: ThreeClasses) -> str:
    verdict = three.verdict
    return "undecided" if verdict.calibrated is None else f"{'yes' if verdict.calibrated else 'no'} ({verdict.basis})"


def rules_sentence(every: Sequence[ThreeClasses]) -> tuple[str, Tone]:
    def names(answer: bool | None) -> str:
        *most, last = [RULE_NAMES[it.rule] for it in every if it.verdict.calibrated is answer] or [""]
        return f"{', '.join(most)} and {last}" if most else last

    denial = "Not" if names(True) else "Not calibrated"
    parts = [
        f"Calibrated under {names(True)}." if names(True) else "",
        f"{denial} under {names(False)}: in the red regions a wrong class does as well as any." if names(False) else "",
        f"Undecided under {names(None)}." if names(None) else "",
    ]
    return " ".join(filter(None, parts)), "doubt" if names(None) else "plain"
