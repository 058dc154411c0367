"""The sentences about ranking, shared by its page, a notebook and the command line."""

from calib_core._util.values import remembered
from calib_core.app.views.wording.calibration import BASIS
from calib_core.figures.chart import shown
from calib_core.figures.ranking import PAIRS, Ranked
from calib_core.figures.scene import Tone
from calib_core.targets.ranking import Ranking
from calib_core.theory.calibration import calibrate
from calib_core.theory.links.link import link
from calib_core.theory.verdict import unresolved


def verdict_sentence(pairs: Ranking, point: Ranked | None = None) -> tuple[str, Tone]:
    """With a `point`, it goes on to what happens there.

    >>> import calib_core as cc
    >>> verdict_sentence(cc.ranking("hinge"))[0]
    'Not consistent for the AUC (proved), though it is calibrated.'
    """
    verdict = pairs.verdict
    if verdict.consistent is None and point and point.lost and not unresolved(pairs.loss):
        return f"Undecided, but it seems to fail (computed, not confirmed).{_at_this_point(point)}", "doubt"
    if verdict.consistent is None:
        return f"Undecided. {verdict.reason}", "doubt"
    basis = BASIS[verdict.basis]
    if verdict.consistent:
        return f"Consistent for the AUC ({basis}): the best scores put any items in the right order.", "good"
    two = {True: ", though it is calibrated", False: ", nor calibrated", None: ""}[
        calibrate(pairs.loss).verdict.calibrated
    ]
    return f"Not consistent for the AUC ({basis}){two}.{_at_this_point(point) if point else ''}", "bad"


def _at_this_point(point: Ranked) -> str:
    if not point.lost:
        return " Here it loses no AUC, but for other items it does."
    wrong = PAIRS[point.is_wrong] + 1
    does = "tie" if (point.leads[point.is_wrong] == 0).all() else "misorder"
    which = "all three items" if len(wrong) == 3 else "items " + ", and ".join(f"{a} and {b}" for a, b in wrong)
    return f" Here scores that {does} {which} do as well as any, and lose {shown(point.lost, 3)} of AUC."


@remembered(16)
def bounds_sentence(pairs: Ranking) -> tuple[str, Tone]:
    """Which of the two regret bounds hold, and why not."""
    if doubt := unresolved(pairs.loss):
        return f"Undecided. {doubt}", "doubt"
    first = "no bound, as its best differences were not found to add up"
    if pairs.adds_up:
        first = "ψ(AUC regret) ≤ r, as its best differences add up"
    second = f"no bound, as {pairs.classifier_obstacle}"
    if not pairs.classifier_obstacle:
        second = f"AUC regret ≤ √(2r/λ)/(π(1 − π)), with λ = {shown(link(pairs.loss).strong_properness or 0, 5)}"
    return f"On pairs: {first}. As a classifier: {second}.", "plain"
