"""Results as plain sentences, shared by the pages and the command line."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np

from calib_core._util.values import remembered
from calib_core.app.views.wording.quoting import apart, equals, rounded_down, rounded_inward, rounded_up
from calib_core.figures.chart import in_full, shown
from calib_core.figures.scene import ShownTable, Tone
from calib_core.losses.loss import Loss
from calib_core.losses.slopes import slopes_at_zero
from calib_core.theory.calibration import Calibration
from calib_core.theory.convexity import convexity
from calib_core.theory.verdict import unresolved

BASIS = {"proved": "proved", "numerical": "checked numerically", "undecided": "undecided"}
_CONVEX = {"proved": "yes (proved)", "numerical": "yes (checked numerically)", "no": "no"}
_ORDER_BASIS = {"formula": "from its formula", "measured": "measured"}
_SHAPES = {
    "proved": "The loss is convex in the score. That follows from how its formula is composed.",
    "numerical": "The loss looks convex wherever it was sampled, but its formula's structure does not prove it.",
    "no": "The loss is not convex in the score: somewhere it lies above a chord.",
}


def answer_in_words(answer: bool | None, basis: str) -> str:
    """`answer_in_words(False, "numerical")` is "no (checked numerically)"."""
    return "undecided" if answer is None else f"{'yes' if answer else 'no'} ({BASIS[basis]})"


def eta_range(low: float, high: float, draft: bool) -> str:
    """Where H is 0, in digits that stay within that range."""
    if high - low < 1e-12:
        return f"at η {equals(low)}"
    first, last = rounded_inward(low, high, error=5e-5 if draft else 1e-8)
    return f"for η from {first} to {last}"


@remembered(256)
def _bound(cal: Calibration, r: float) -> float:
    return float(cal.regret_bound(r))


def verdict_sentence(cal: Calibration, r: float) -> tuple[str, Tone]:
    """The verdict, with the bound in use at the surrogate regret r."""
    verdict = cal.verdict
    if verdict.calibrated is None:
        return f"Undecided, so do not trust these curves. {verdict.reason}", "doubt"
    basis = BASIS[verdict.basis]
    bound = _bound(cal, r)
    promise = f"a surrogate regret of {in_full(r)} means a regret of at most {rounded_up(bound)}"
    if bound >= cal.max_eps * (1 - 1e-9):
        promise = f"a surrogate regret of {in_full(r)} guarantees nothing"
    if verdict.calibrated:
        return f"Calibrated ({basis}): {promise}.", "good"
    if verdict.at_jump:
        return f"Not calibrated ({basis}), but only through the jump at t = 0: {promise}.", "bad"
    spans = verdict.failing
    where = eta_range(spans[0][0], spans[-1][1], cal.curve.is_draft) if spans else "beside γ"
    joined = all(before[1] == after[0] for before, after in pairwise(spans))
    return f"Not calibrated ({basis}): H = 0 {'' if joined else 'in places '}{where}, and {promise}.", "bad"


def fraction(value: float) -> str:
    """A threshold or an exponent as 1/3 where it is that simple."""
    simple = Fraction(value).limit_denominator(20)
    return str(simple) if abs(simple - value) < 1e-9 else shown(value)


def reasoning(cal: Calibration) -> list[str]:
    """The steps to the verdict: convexity, the slopes at 0, the theorem that applies, and the rate."""
    loss, verdict, shape = cal.loss, cal.verdict, convexity(cal.loss)
    steps = [_SHAPES[shape]]
    names = ("φ",) if loss.is_margin else ("L(+1, ·)", "L(−1, ·)")
    for name, label, (left, right) in zip(names, (1, -1), slopes_at_zero(loss).tolist(), strict=False):
        if math.isnan(left + right):
            jumps = _jumps_at_zero(loss, label)
            steps.append(f"{name} jumps at 0." if jumps else f"The formula gives no exact slope for {name} at 0.")
        elif math.isclose(left, right, rel_tol=1e-13):
            steps.append(f"{name} has slope {shown(left)} at 0.")
        else:
            slopes = f"{apart(left, right)} on the left and {apart(right, left)} on the right"
            steps.append(f"{name} has a kink at 0, with slope {slopes}.")
    if shape != "proved":
        steps.append("Theorem 3 needs a proof of convexity, so it does not decide this case.")
    steps.append(verdict.reason)
    if verdict.calibrated is None:
        return steps
    if verdict.calibrated:
        steps.append("By Theorem 2, ψ is invertible: as the surrogate regret goes to 0, so does the regret.")
        steps.append(rate_sentence(cal))
    elif verdict.witness and not verdict.at_jump:
        flat = rounded_down(cal.regret_bound(0))
        steps.append(f"By Theorem 2, ψ is not invertible: it is 0 up to a regret of {flat}.")
    return [*steps, "The curves, and the bound that is read from them, are computed numerically."]


def _jumps_at_zero(loss: Loss, label: int) -> bool:
    """A steep root such as |a|^0.01 is also far from its value at 0, but it is still closing in."""
    at_zero = loss(label, 0.0)
    near, nearer = np.abs(loss(label, np.outer([1e-100, 1e-200], [-1, 1])) - at_zero) if at_zero < math.inf else (0, 0)
    return bool(np.any((nearer > 1e-9 * loss.curve.scale) & (nearer >= 0.9 * near)))


def rate_sentence(cal: Calibration) -> str:
    law = cal.power_law
    if law is None:
        return "The order of ψ at 0 is not established: no formula gives it, and its measured slope does not settle."
    power = "r itself" if law.order == 1 else f"r^({fraction(1 / law.order)})"
    return (
        f"ψ has order {law.order:g} at 0 ({_ORDER_BASIS[law.basis]}), so as the surrogate regret r goes to 0, the "
        f"bound on the regret falls like {power}. A bound 10 times smaller then takes an r "
        f"{shown(10**law.order, 3)} times smaller."
    )


def comparison(cals: list[Calibration], names: list[str], r: float) -> ShownTable:
    def row(cal: Calibration, name: str) -> tuple[str, ...]:
        verdict = cal.verdict
        calibrated = answer_in_words(verdict.calibrated, verdict.basis)
        if unresolved(cal.loss):
            return name, _CONVEX[convexity(cal.loss)], calibrated, "undecided", "undecided"
        order = "not established" if verdict.calibrated and cal.order is None else shown(cal.order or math.nan)
        return name, _CONVEX[convexity(cal.loss)], calibrated, order, shown(_bound(cal, r), 3)

    header = ("loss", "convex", "calibrated", "order of ψ at 0", f"most regret at surrogate regret {in_full(r)}")
    return ShownTable(header, tuple(map(row, cals, names)))


def witness_place(cal: Calibration, eta: float) -> str:
    """Where the witness `eta` of a failing `cal` is: "η = 0.4167" if H is 0 at those digits too, else with "≈"."""
    text = apart(eta, cal.threshold, *np.ravel(cal.verdict.failing))
    inside = any(low < float(text) < high for low, high in cal.verdict.failing)
    return f"η = {text}" if inside else f"η {equals(eta, cal.threshold)}"
