"""Results as plain sentences, shared by the pages and the command line."""

from functools import lru_cache
from itertools import pairwise

from calib_core.calibration import Calibration
from calib_core.figures.chart import shown
from calib_core.figures.scene import Tone

BASIS = {"proved": "proved", "numerical": "checked numerically", "undecided": "undecided"}


def _eta_range(low: float, high: float) -> str:
    digits = next((count for count in range(3, 12) if shown(low, count) != shown(high, count)), 3)
    if high - low < 1e-12:
        return f"at η = {shown(low)}"
    return f"for η from {shown(low, digits)} to {shown(high, digits)}"


@lru_cache(maxsize=512)
def verdict_sentence(cal: Calibration, r: float) -> tuple[str, Tone]:
    """The verdict, with the bound in use at the surrogate regret r."""
    verdict = cal.verdict
    if verdict.calibrated is None:
        return f"Undecided, so do not trust these curves. {verdict.reason}", "doubt"
    bound = cal.regret_bound(r)
    promise = f"a surrogate regret of {shown(r)} means a regret of at most {shown(bound, 3)}"
    basis = BASIS[verdict.basis]
    if verdict.calibrated:
        return f"Calibrated ({basis}): {promise}.", "good"
    if bound >= cal.max_eps * (1 - 1e-9):
        promise = f"a surrogate regret of {shown(r)} guarantees nothing"
    if verdict.at_jump:
        return f"Not calibrated ({basis}), but only through the jump at t = 0: {promise}.", "bad"
    spans = verdict.failing
    where = _eta_range(spans[0][0], spans[-1][1]) if spans else "beside γ"
    joined = all(before[1] == after[0] for before, after in pairwise(spans))
    return f"Not calibrated ({basis}): H = 0 {'' if joined else 'in places '}{where}, and {promise}.", "bad"
