"""The cost page: a mailing, its noise, and the bound."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.values import remembered
from calib_core.app.views import state
from calib_core.app.views.comparison import parameter_remarks
from calib_core.app.views.mailing_choice import MAX_MONEY, SAMPLE, MailingChoice
from calib_core.app.views.panel import Panel, Slide
from calib_core.app.views.residuals import EXAMPLE, residuals_field
from calib_core.app.views.wording.costs import cost_headline
from calib_core.app.views.wording.doubt import captioned
from calib_core.costs.bound import CostBound
from calib_core.costs.mailing import SPREADS, Mailing
from calib_core.costs.noise_families import FAMILIES
from calib_core.costs.simulation import Estimate, estimate_gap
from calib_core.figures import cost_bounds
from calib_core.figures import mailing as people
from calib_core.figures.calibration import Ranges, weighted_risk_chart
from calib_core.figures.chart import Axis, Chart, Span, round_up
from calib_core.figures.scene import Scene, Slider
from calib_core.losses.loss import Loss
from calib_core.theory.calibration import calibrate
from calib_core.theory.classifiers import spoilt_classifiers

TABS = {
    "main": ("points", "bound"),
    "person": ("law", "risk", "scaling"),
    "noise": ("points", "noise"),
    "guarantees": ("guarantees",),
    "classifiers": ("classifiers",),
}
LAYERS = ("gap", "nu", "envelope", "A", "B", "simulated")
MAX_PEOPLE = 5000
POINTS_IN_A_DRAG = 300
_SLIDES = (
    ("Who should get a letter?", "main", ("points",), None),
    ("What noise does to the bound", "main", ("points", "bound"), ("gamma", "sigma")),
    ("One person: what noise does to the gap", "person", ("law", "scaling"), None),
    ("The guaranteed regret against the noise", "noise", ("noise",), ("gamma", "sigma")),
    ("Guarantees from the variance alone", "guarantees", ("guarantees",), None),
    ("Classifiers against the bound", "classifiers", ("classifiers",), None),
)
_ESTIMATED_SHARES = np.geomspace(0.01, 1, 12)


@dataclass(frozen=True)
class CostRanges:
    gift: Span
    eps: float
    height: float
    sigma: float
    one_loss: Ranges


@dataclass(frozen=True)
class Costs(MailingChoice):
    noise: str = state.choice(*FAMILIES, SAMPLE)
    residuals: tuple[float, ...] = residuals_field()
    x: float = state.real(0.7, 0, 1)
    spread: str = state.choice(*SPREADS)
    power: float = state.real(1.0, 0, 1)
    n: int = state.whole(300, 10, MAX_PEOPLE)
    r: float = state.real(0.1, 0, 1e300)
    log: bool = state.flag()
    layers: tuple[str, ...] = state.texts("envelope", "A", "B", most=len(LAYERS), options=LAYERS)
    tab: str = state.choice(*TABS)

    @property
    def mailing(self) -> Mailing:
        family = (self.residuals or EXAMPLE) if self.noise == SAMPLE else self.noise
        return Mailing(family, self.sigma, self.gamma, self.shape, self.spread, self.power)

    @property
    def subject(self) -> str:
        """The figures name their losses themselves, but not their parameters."""
        # A 0/1 outcome ignores σ(x).
        mailing = replace(self.mailing, spread="constant") if self.family.is_binary else self.mailing
        drawn = self._drawn(self.charts())
        return captioned(mailing.description + parameter_remarks(drawn), drawn)

    def drawn_losses(self, charts: Sequence[str]) -> list[Loss]:
        if {*charts} <= {"points", "law"}:
            return []
        return [self.chosen] if {*charts} <= {"law", "risk"} else self._drawn(charts)

    def check(self) -> None:
        _ = self.compared, self.mailing.model

    def charts(self) -> tuple[str, ...]:
        return TABS[self.tab]

    def sliders(self) -> list[Slider]:
        top, sigma_top = self.family.scale.gamma_top, self.family.scale.sigma_top
        gamma = Slider("gamma", "γ", "cost of a letter", self.gamma, 0, top, top / 80, (-MAX_MONEY, MAX_MONEY))
        sigma = Slider("sigma", "σ", "noise in the gift Z", self.sigma, 0, sigma_top, sigma_top / 60, (0, MAX_MONEY))
        x = Slider("x", "x", "one person", self.x, 0, 1, 0.02, is_light=True)
        sliders = [gamma] if self.family.is_binary else [gamma, sigma]
        return [*sliders, x] if {"points", "law"} & set(self.charts()) else sliders

    def ranges(self) -> CostRanges:
        low, high = self.mailing.h_range
        scale = self.family.scale
        sigma = round_up(max(scale.sigma_top, 0.0 if self.family.is_binary else self.sigma))
        stretch = sigma / scale.sigma_top
        gift = (min(scale.gift[0] * stretch, self.gamma), max(scale.gift[1] * stretch, self.gamma))
        eps = round_up(max(abs(low - self.gamma), abs(high - self.gamma)))
        return CostRanges(gift, eps, _ranges_for(*self.compared).gap, sigma, _ranges_for(self.chosen))

    def scene(self, names: Sequence[str], ranges: CostRanges, draft: bool) -> Scene:
        mailing, x = self.mailing, np.array([self.x])
        bounds = [bound_of(loss, mailing, draft) for loss in self.compared]
        focus = bound_of(self.chosen, mailing, draft)
        money = ranges.gift[1] / 8
        if "scaling" in names:
            person = mailing.people(x)
            described = [CostBound(each.loss, person, each.curve) for each in bounds]
        else:
            described = [bound_of(loss, mailing, draft) for loss in self._drawn(names)]

        def risk() -> Chart:
            person, (floor, top) = mailing.people(x), ranges.one_loss.risk
            return weighted_risk_chart(
                calibrate(self.chosen, draft=draft),
                (person.eta_pos[0], person.eta_neg[0]),
                np.sign(person.stake[0]),
                ranges.one_loss.score,
                (min(floor, 0.0) * 2 * money, top * 1.5 * money),
                ("C(x, t)", "η₁·L(+1, t)", "η₋₁·L(−1, t)"),
                f"Their conditional risk: {self.chosen.short_name}",
            )

        def scaling() -> Chart:
            return people.scaling_chart(
                described, [calibrate(each.loss, draft=draft) for each in bounds], ranges.height * ranges.eps
            )

        def noise() -> Chart:
            quiet, losses = replace(mailing, sigma=0.0), tuple(self.compared)
            # The axis is set at the middle γ, so that it stays still while γ moves.
            top = _sweep(replace(quiet, gamma=sum(mailing.h_range) / 2), losses, self.r, ranges.sigma)[1].max()
            sweep = _sweep(quiet, losses, self.r, ranges.sigma)
            return cost_bounds.noise_chart(bounds, self.r, self.sigma, sweep, round_up(1.1 * max(top, sweep[1].max())))

        n = min(self.n, POINTS_IN_A_DRAG) if draft else self.n
        builders: dict[str, Callable[[], Chart]] = {
            "points": lambda: people.points_chart(mailing, self.x, mailing.draw(n, self.seed), ranges.gift),
            "bound": lambda: cost_bounds.bound_chart(bounds, self.r, self._axes(ranges, ranges.height)),
            "law": lambda: people.law_chart(mailing.people(x), ranges.gift),
            "risk": risk,
            "scaling": scaling,
            "noise": noise,
            "guarantees": lambda: cost_bounds.guarantee_chart(
                focus, self.layers, self._estimates(focus), self._axes(ranges, ranges.one_loss.gap)
            ),
            "classifiers": lambda: cost_bounds.classifier_chart(
                focus, spoilt_classifiers(focus.problem, mailing.x, self.seed)
            ),
        }
        return Scene(
            {name: builders[name]() for name in names},
            *cost_headline(names, mailing, described, self.layers, self.r),
        )

    def slides(self) -> list[Slide]:
        return [Slide(title, Panel(replace(self, tab=tab), names, keys)) for title, tab, names, keys in _SLIDES]

    def _drawn(self, charts: Sequence[str]) -> list[Loss]:
        return [self.chosen] if {"guarantees", "classifiers"} & set(charts) else self.compared

    def _axes(self, ranges: CostRanges, height: float) -> tuple[Axis, Axis]:
        if self.log:
            spans = (0.003, ranges.eps), (height * 1e-8, ranges.eps * height)
            return Axis("regret ε", spans[0], log=True), Axis("surrogate regret", spans[1], log=True)
        return Axis("regret ε", (0.0, ranges.eps)), Axis("surrogate regret", (0.0, ranges.eps * height))

    def _estimates(self, bound: CostBound) -> tuple[Array, Estimate] | None:
        if "simulated" not in self.layers:
            return None
        mailing = self.mailing
        # From the boundary toward the farther end of the population, crowding where estimates are hardest.
        boundary = float(np.interp(self.gamma, mailing.h_range, (0, 1)))
        x = boundary + (float(boundary <= 0.5) - boundary) * _ESTIMATED_SHARES
        gifts = mailing.draw_at(x, self.n, self.seed)
        return np.abs(mailing.h(x) - self.gamma), estimate_gap(bound.curve, gifts - self.gamma)


@remembered(64)
def _ranges_for(*losses: Loss) -> Ranges:
    return Ranges.fitting(list(losses), 0.5)


@remembered(64)
def bound_of(loss: Loss, mailing: Mailing, draft: bool = False) -> CostBound:
    return CostBound(loss, mailing.model, loss.curve.draft if draft else loss.curve)


@remembered(256)
def _sweep(mailing: Mailing, losses: tuple[Loss, ...], r: float, top: float) -> tuple[Array, Array]:
    """The guaranteed regret of each loss along σ, in smaller steps near 0, where it rises like a root."""
    sigmas = top * np.linspace(0, 1, 17) ** 2
    mailings = [replace(mailing, sigma=sigma) for sigma in sigmas.tolist()]
    regrets = [[CostBound(loss, each.model, loss.curve.draft).regret_bound(r) for each in mailings] for loss in losses]
    return sigmas, np.array(regrets)
