"""The sentence over the cost page's figures."""

import math
from collections.abc import Sequence

from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views.wording.doubt import undecided
from calib_core.app.views.wording.quoting import rounded_down, rounded_up
from calib_core.costs.bound import CostBound
from calib_core.costs.effect import Effect, noise_effect
from calib_core.costs.guarantees import objection, zhang_condition, zhang_is_known
from calib_core.costs.mailing import Mailing
from calib_core.figures.chart import in_full, shown
from calib_core.figures.cost_bounds import GUARANTEES, SLOPE_WINDOW
from calib_core.figures.scene import Tone
from calib_core.losses.loss import Loss
from calib_core.theory.calibration import calibrate
from calib_core.theory.rates import measured_slope

_ON_A_BOUND: dict[Effect, str] = {
    "lowers": "weakens",
    "raises": "strengthens",
    "bends": "partly weakens",
    "spares": "spares",
}
_ON_A_GAP: dict[Effect, str] = {"lowers": "shrinks", "raises": "widens", "spares": "spares"}


def cost_headline(
    charts: Sequence[str], mailing: Mailing, bounds: list[CostBound], layers: Sequence[str], r: float
) -> tuple[str, Tone]:
    """The sentence over `charts`, which draw `bounds`: for one person if they include "scaling", else for everyone."""
    if doubt := undecided([bound.loss for bound in bounds]):
        return doubt
    for bound in bounds:
        name, verdict = bound.loss.short_name, calibrate(bound.loss).verdict
        if verdict.calibrated is None:
            return f"The verdict on {name} is undecided, so do not trust its curves. {verdict.reason}", "doubt"
        if not verdict.calibrated:
            return _not_calibrated(bound, one_person="scaling" in charts), "bad"
    if "scaling" in charts:
        return _about_one_person(bounds), "plain"
    if "guarantees" in charts and (missing := _not_drawn(bounds[0], layers)):
        return missing, "doubt"
    if {"guarantees", "bound"} & set(charts) and mailing.least_stake:
        least = rounded_down(mailing.least_stake)
        return (
            f"γ is outside the range of h. No decision is closer than {least}, so ψ** is linear up to there.",
            "plain",
        )
    if "guarantees" in charts:
        return _about_rates(bounds[0], layers), "plain"
    if "bound" in charts:
        return _about_bounds(bounds), "plain"
    if "noise" in charts and mailing.traits.is_binary:
        return "A 0/1 outcome's noise is fixed by its mean, so σ changes nothing here. Choose another noise.", "doubt"
    promises = ", ".join(f"{rounded_up(each.regret_bound(r))} with {each.loss.short_name}" for each in bounds)
    return f"A surrogate regret of {in_full(r)} means a regret of at most {promises}.", "plain"


@PICTURES.runs(remember=32)
def zhang_sentence(loss: Loss) -> str:
    """A loss's constants in Zhang's condition, and what they rest on: "For hinge: s = 1 and c = 0.5 (known)."."""
    if doubt := undecided([loss]):
        return doubt[0]
    if constants := zhang_condition(loss):
        basis = "known" if zhang_is_known(loss) else "computed"
        return f"For {loss.short_name}: s = {in_full(constants.s)} and c = {rounded_up(constants.c)} ({basis})."
    if calibrate(loss).verdict.calibrated is False:
        return f"For {loss.short_name}: no s and c do, since it is not calibrated."
    return f"For {loss.short_name}: no s and c could be established, though some may exist."


def _listed(items: Sequence[str], last: str = " and ") -> str:
    return last.join(filter(None, (", ".join(items[:-1]), items[-1])))


def _effects(bounds: list[CostBound], verbs: dict[Effect, str], what: str) -> str:
    """Such as "weakens the bound of squared and logistic, and spares that of hinge"."""
    effects = [noise_effect(bound) for bound in bounds]
    clauses: list[str] = []
    for effect, verb in verbs.items():
        if names := [bound.loss.short_name for bound, found in zip(bounds, effects, strict=True) if found == effect]:
            clauses.append(f"{verb} {'that' if clauses else what} of {_listed(names)}")
    return _listed(clauses, ", and ")


def _not_calibrated(bound: CostBound, one_person: bool) -> str:
    """Whether the flaw shows depends on where these people's η₁/m lie."""
    start, flat = f"{bound.loss.short_name} is not calibrated", bound.regret_bound(0)
    if one_person:
        return (
            f"{start}, though this person's gap is positive." if bound.gap[0] else f"{start}: this person's gap is 0."
        )
    if flat:
        return f"{start}: its bound stays at 0 up to a regret of {rounded_down(flat)}."
    return f"{start}, though for these people its bound is still positive."


def _about_bounds(bounds: list[CostBound]) -> str:
    if not bounds[0].model.lesser_cost.any():
        return "Every label is sure here, so each gap is proportional to the stake |h − γ|. Raise σ to blur them."
    return f"Here the noise {_effects(bounds, _ON_A_BOUND, 'the bound')}."


def _about_one_person(bounds: list[CostBound]) -> str:
    person = bounds[0].model
    if not person.stake[0]:
        return "For this person h = γ: nothing is at stake, so every gap is 0."
    if not person.lesser_cost[0]:
        return "This person's label is sure: one expected cost is 0, and the other is the stake |h − γ|."
    added, effects = shown(person.lesser_cost[0], 3), _effects(bounds, _ON_A_GAP, "the gap")
    return f"Noise adds {added} to both expected costs, which moves η₁/m toward ½. That {effects}."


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
        return "This loss's gap is linear near ½ (computed), so its bound stays of order ε whatever the noise."
    constants = zhang_condition(bound.loss) if "A" in layers else None
    if order == 2 and constants and constants.s == 2 and abs(slope - 2) < 0.1:
        return "(A) guarantees only order ε³ near 0. Under bounded variance the true order is ε²."
    if math.isnan(slope):
        return "Near ε = 0.01 the bound is too small for its slope to be measured."
    return f"Measured near ε = 0.01, the bound has slope {shown(slope, 3)} on log-log axes."
