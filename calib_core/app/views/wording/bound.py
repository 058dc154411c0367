"""The sentences over the bound page's figures."""

import math

import numpy as np

from calib_core._util.arrays import Array
from calib_core.app.views.wording.calibration import BASIS, fraction
from calib_core.app.views.wording.quoting import apart, rounded_down
from calib_core.figures.chart import in_full, shown
from calib_core.figures.scene import Tone
from calib_core.theory.calibration import Calibration, Witness
from calib_core.theory.rates import low_noise_exponent
from calib_core.theory.regret import Chain, Problem

# As shares of the surrogate regret and of the loss's scale: the price of a score just above 0, and rounding.
_STAND_IN_PRICE, _ROUNDING = 1e-5, 1e-10
# ψ this far above the surrogate regret, as a share of the scale, is more than even a draft's error.
_CONTRADICTION = 1e-4
# A measured slope within this share of its limit counts as settled.
_SETTLED = 0.05


def is_met(chain: Chain, scale: float) -> bool:
    """Whether the two ends of `chain` are equal, for a loss of this scale, as at `calibrate("hinge").witness(0.5)`."""
    slack = chain.surrogate - chain.psi_of_regret
    allowed = max(_STAND_IN_PRICE * chain.psi_of_regret, _ROUNDING * scale)
    return bool(-_CONTRADICTION * scale <= slack <= allowed)


def theorem_headline(chain: Chain, regret: float, scale: float) -> tuple[str, Tone]:
    """Theorem 1 in the numbers of one classifier, such as "The bound holds: the regret is 0.15, and …"."""
    start, psi = f"the regret is {shown(regret)}, and ψ of it is", chain.psi_of_regret
    if is_met(chain, scale):
        return f"The bound is met: {start} {shown(psi)} = {shown(psi)}, the surrogate regret.", "good"
    if not psi <= chain.surrogate:
        return "These numbers are undecided, so do not trust them: as computed, they break Theorem 1.", "doubt"
    return f"The bound holds: {start} {shown(psi)} ≤ {shown(chain.surrogate)}, the surrogate regret.", "plain"


def witness_remark(cal: Calibration, eps: float, witness: Witness, at_its_scores: bool) -> str | None:
    """Why the witness for `eps` has two points or, while its scores are kept, falls short. None for the hinge."""
    if at_its_scores:
        best = np.atleast_1d(cal.wrong_sign_minimizer(witness.eta))
        zero_is_right = ((best == 0) & (witness.eta < cal.threshold)).any()
        problem = cal.problem(witness.eta, witness.mass)
        if witness.slack > 0 and not is_met(problem.chain(witness.score), cal.curve.scale):
            missed = f"The bound is missed by {shown(witness.slack)}"
            if np.isinf(best).any():
                return f"{missed}: the best wrong score is infinite, so a large one stands in."
            if zero_is_right:
                return f"{missed}: the best wrong score, 0, predicts rightly here, so one just above it stands in."
            return f"{missed}."
        if zero_is_right and witness.eta.size == 1:
            return "The score 0 would predict −1, which is right here, so a score just above it stands in."
    if witness.eta.size == 1:
        return None
    nu = apart(cal.nu(eps), cal.psi(eps))
    return f"One point gets down only to ν = {nu}. Mixing two reaches ψ: hence the hull."


def consistency_headline(cal: Calibration, problem: Problem, last_scores: Array) -> tuple[str, Tone]:
    """Whether the regret follows on `problem`, whose sequence ends at `last_scores`: "Calibrated (proved): …"."""
    verdict, wrong = cal.verdict, problem.wrong(last_scores)
    if verdict.calibrated is None:
        return f"Undecided, so do not trust these curves. {verdict.reason}", "doubt"
    basis = BASIS[verdict.basis]
    if verdict.calibrated:
        left = shown(problem.mean(np.abs(problem.stake) * wrong), 3)
        return (
            f"Calibrated ({basis}): these scores are as wrong as they can afford, yet the regret goes to 0. "
            f"At the last step it is {left}.",
            "good",
        )
    if verdict.at_jump:
        return "The gap closes only at the jump at t = 0, so what happens depends on ties there.", "doubt"
    if stuck := problem.mean(np.abs(problem.stake) * (wrong & (problem.gap == 0))):
        stays = f"a regret of at least {rounded_down(stuck)} stays"
        return f"Not calibrated ({basis}): the surrogate regret goes to 0, but {stays}.", "bad"
    return f"Not calibrated ({basis}), but on too few values of η for this sequence to show it.", "bad"


def rates_headline(cal: Calibration, beta: float, measured: tuple[float, float]) -> tuple[str, Tone]:
    """The rates that the order of ψ predicts, given the `measured` slopes of the plain and the low-noise bound.

    For the logistic: "ψ has order s = 2 (computed), so as r → 0 the plain bound falls like r^(1/2), and …".
    """
    verdict, order = cal.verdict, cal.order
    if verdict.calibrated is None:
        return f"Undecided, so do not trust these curves. {verdict.reason}", "doubt"
    if not verdict.calibrated:
        return f"Not calibrated at γ = ½ ({BASIS[verdict.basis]}), so no rate holds for every distribution.", "bad"
    if order is None:
        return "The order of ψ could not be established, so no rate is predicted. The slopes are measured.", "doubt"
    limits = 1 / order, low_noise_exponent(order, beta)
    if order == 1:
        sentence = "ψ has order s = 1 (computed), which β cannot improve on. Try the logistic, whose order is 2."
    else:
        sentence = (
            f"ψ has order s = {order:g} (computed), so as r → 0 the plain bound falls like r^({fraction(limits[0])}), "
            f"and the one for β = {in_full(beta)} like r^({fraction(limits[1])})."
        )
    if all(math.isclose(*pair, rel_tol=_SETTLED) for pair in zip(measured, limits, strict=True)):
        return sentence, "plain"
    return f"{sentence} The slopes here have not settled to that.", "plain"


SURE_LABELS: tuple[str, Tone] = (
    "Without noise every label is sure, so the bound has order s = 1, which β cannot improve on. Raise σ.",
    "plain",
)
