"""The sentence over the cost page's figures."""

from collections.abc import Sequence

from calib_core.calibration import calibrate
from calib_core.costs.bound import CostBound
from calib_core.costs.guarantees import objection
from calib_core.costs.mailing import Mailing
from calib_core.figures.chart import shown
from calib_core.figures.cost_bounds import GUARANTEES, SLOPE_WINDOW
from calib_core.figures.scene import Tone
from calib_core.rates import measured_slope
from calib_core.views.wording import brief

_WHY_IN_SHORT = (
    "The hinge feels only what a wrong decision loses, |h − γ|. A smooth loss weighs that against the mean cost "
    "E|Z − γ|, which noise inflates."
)
_WHY = (
    "Noise adds the same amount to both expected costs. The hinge's gap is their difference, |h − γ|, so it stays. "
    "A smooth loss sees their ratio, which drifts toward a coin flip."
)


def cost_headline(
    charts: Sequence[str], mailing: Mailing, bounds: list[CostBound], focus: CostBound, layers: Sequence[str], r: float
) -> tuple[str, Tone]:
    detailed = [focus] if {"guarantees", "classifiers"} & set(charts) else bounds
    for bound in detailed:
        name, verdict = brief(bound.loss.name), calibrate(bound.loss).verdict
        if verdict.calibrated is None:
            return f"Do not trust the curves of {name}. {verdict.reason}", "doubt"
        if not verdict.calibrated:
            return f"{name} is not calibrated, so its bound can stay at 0 while the regret grows.", "bad"
    if "guarantees" in charts and (missing := _not_drawn(focus, layers)):
        return missing, "doubt"
    if {"guarantees", "bound"} & set(charts) and mailing.least_stake:
        least = shown(mailing.least_stake, 3)
        return (
            f"γ is outside the range of h. No decision is closer than {least}, so ψ** is linear up to there.",
            "plain",
        )
    if "guarantees" in charts:
        return _about_rates(focus, layers), "plain"
    if {"scaling", "bound"} & set(charts):
        return _WHY if "scaling" in charts else _WHY_IN_SHORT, "plain"
    if "noise" in charts and mailing.family == "zero_one":
        return "A 0/1 outcome's noise is fixed by its mean, so σ changes nothing here. Choose another noise.", "doubt"
    promises = ", ".join(f"{shown(each.regret_bound(r), 3)} with {brief(each.loss.name)}" for each in detailed)
    return f"A surrogate regret of {shown(r)} means a regret of at most {promises}.", "plain"


def _not_drawn(bound: CostBound, layers: Sequence[str]) -> str:
    left_out: dict[str, list[str]] = {}
    for kind in GUARANTEES:
        if kind in layers and (reason := objection(bound, kind)):
            left_out.setdefault(reason, []).append("the envelope" if kind == "envelope" else f"({kind})")
    return " ".join(f"Not drawn: {', '.join(kinds)}, since {why}." for why, kinds in left_out.items())


def _about_rates(bound: CostBound, layers: Sequence[str]) -> str:
    if not bound.model.law.sigma.any():
        return "Without noise every label is sure, and every calibrated loss has a bound of order ε."
    slope, order = measured_slope(bound.psi, *SLOPE_WINDOW), calibrate(bound.loss).order
    if order == 1:
        return "This loss's gap is linear near ½, so its bound stays of order ε whatever the noise."
    if order == 2 and "A" in layers and abs(slope - 2) < 0.1:
        return "(A) guarantees only order ε³ near 0. Under bounded variance the true order is ε²."
    return f"Measured near ε = 0.01, the bound has order {shown(slope, 3)}."
