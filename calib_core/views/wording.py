"""Results as plain sentences, shared by the pages and the command line."""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import numpy as np

from calib_core.calibration import Calibration
from calib_core.convexity import convexity
from calib_core.figures.chart import shown
from calib_core.figures.scene import Table, Tone

BASIS = {"proved": "proved", "numerical": "checked numerically", "undecided": "undecided"}
_CONVEX = {"proved": "yes (proved)", "numerical": "yes (checked numerically)", "no": "no"}
_SHAPES = {
    "proved": "The loss is convex in the score. That follows from how its formula is composed.",
    "numerical": "The loss looks convex wherever it was sampled, but its formula's structure does not prove it.",
    "no": "The loss is not convex in the score: somewhere it lies above a chord.",
}


def brief(name: str) -> str:
    """A loss's name inside a sentence. A typed loss is named by its formula, which may be very long."""
    return name if len(name) <= 50 else f"{name[:32]}…{name[-15:]}"


def distinct_digits(first: float, second: float) -> int:
    """How many digits show two numbers as different."""
    return next((count for count in range(3, 16) if shown(first, count) != shown(second, count)), 3)


def _eta_range(low: float, high: float) -> str:
    digits = distinct_digits(low, high)
    if high - low < 1e-12:
        return f"at η = {shown(low)}"
    return f"for η from {shown(low, digits)} to {shown(high, digits)}"


@lru_cache(maxsize=256)
def _bound(cal: Calibration, r: float) -> float:
    return float(cal.regret_bound(r))


def verdict_sentence(cal: Calibration, r: float) -> tuple[str, Tone]:
    """The verdict, with the bound in use at the surrogate regret r."""
    verdict = cal.verdict
    if verdict.calibrated is None:
        return f"Undecided, so do not trust these curves. {verdict.reason}", "doubt"
    bound = _bound(cal, r)
    promise = f"a surrogate regret of {shown(r)} means a regret of at most {shown(bound, 3)}"
    basis = BASIS[verdict.basis]
    if bound >= cal.max_eps * (1 - 1e-9):
        promise = f"a surrogate regret of {shown(r)} guarantees nothing"
    if verdict.calibrated:
        return f"Calibrated ({basis}): {promise}.", "good"
    if verdict.at_jump:
        return f"Not calibrated ({basis}), but only through the jump at t = 0: {promise}.", "bad"
    spans = verdict.failing
    where = _eta_range(spans[0][0], spans[-1][1]) if spans else "beside γ"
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
    for name, label, (left, right) in zip(names, (1, -1), loss.slopes_at_zero.tolist(), strict=False):
        if math.isnan(left + right):
            around = loss(label, np.array([-1e-200, 0, 1e-200]))
            jumps = not np.allclose(around, around[1], rtol=0, atol=1e-9 * loss.curve.scale)
            steps.append(f"{name} jumps at 0." if jumps else f"The formula gives no exact slope for {name} at 0.")
        elif math.isclose(left, right, rel_tol=1e-13):
            steps.append(f"{name} has slope {shown(left)} at 0.")
        else:
            steps.append(f"{name} has a kink at 0, with slope {left:.10g} on the left and {right:.10g} on the right.")
    if shape != "proved":
        steps.append("Theorem 3 needs convexity, so it does not decide this case.")
    steps.append(verdict.reason)
    if verdict.calibrated:
        steps.append("By Theorem 2, ψ is invertible: as the surrogate regret goes to 0, so does the regret.")
        steps.append(rate_sentence(cal))
    elif verdict.witness and not verdict.at_jump:
        steps.append(f"By Theorem 2, ψ is not invertible: it is 0 up to a regret of {shown(cal.regret_bound(0), 3)}.")
    return steps


def rate_sentence(cal: Calibration) -> str:
    order = cal.order
    if order is None:
        return "ψ is too flat at 0 for its order to be measured."
    power = "r itself" if order == 1 else f"r^({fraction(1 / order)})"
    return (
        f"ψ has order {order:g} at 0 (computed), so the bound on the regret falls like {power} in the surrogate "
        f"regret r. A bound 10 times smaller takes an r {shown(10**order, 3)} times smaller."
    )


def comparison(cals: list[Calibration], names: list[str], r: float) -> Table:
    def row(cal: Calibration, name: str) -> tuple[str, ...]:
        verdict = cal.verdict
        answer = "yes" if verdict.calibrated else "no"
        calibrated = "undecided" if verdict.calibrated is None else f"{answer} ({BASIS[verdict.basis]})"
        return name, _CONVEX[convexity(cal.loss)], calibrated, shown(cal.order or math.nan), shown(_bound(cal, r), 3)

    header = ("loss", "convex", "calibrated", "order of ψ at 0", f"most regret at surrogate regret {shown(r)}")
    return Table(header, tuple(map(row, cals, names)))
