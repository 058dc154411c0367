"""The page for abstaining: one loss, a cost and a band, at one η."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views import state
from calib_core.app.views.loss_choice import LossChoice, drawable_loss
from calib_core.app.views.panel import Panel, Slide
from calib_core.app.views.wording.abstaining import verdict_sentence
from calib_core.app.views.wording.doubt import captioned
from calib_core.figures import abstaining as charts
from calib_core.figures.abstaining import AbstainRanges
from calib_core.figures.calibration import score_reach
from calib_core.figures.chart import Chart, round_up
from calib_core.figures.scene import Scene, Slider, round_step
from calib_core.losses.loss import Loss
from calib_core.targets.abstaining import COST_LIMITS, MADE_FOR_THE_COST, USUAL_COST, Abstention, Band, abstain
from calib_core.theory.verdict import Verdict

TITLE = "Does it abstain when it should?"
TABS = {"main": ("risk", "strip"), "bound": ("gap", "psi")}
TAB_NAMES = {"main": "What the loss does", "bound": "H and ψ"}
_SLIDES = (
    ("three ranges of scores", "main", ("risk",)),
    ("does it abstain where it should?", "main", ("risk", "strip")),
    ("the gap and the bound for abstaining", "bound", ("gap", "psi")),
)
_WIDEST = 1e99


class Fit(NamedTuple):
    """The band that a loss starts with at some cost, whether it works, and how far its slider goes."""

    centre: float
    band: float
    works: bool | None
    reach: float


@dataclass(frozen=True)
class Abstaining(LossChoice):
    """The cuts are `centre` ± `band`. Until they are set, they are those that work, if any do."""

    loss: str = state.text("logistic")
    cost: float = state.real(USUAL_COST, *COST_LIMITS)
    band: float | None = state.optional_real(0, _WIDEST)
    centre: float | None = state.optional_real(-_WIDEST, _WIDEST)
    eta: float = state.real(0.7, 0, 1)
    tab: str = state.choice(*TABS)

    @property
    def chosen(self) -> Loss:
        loss = super().chosen
        return drawable_loss(loss.name, "", (("d", self.cost),)) if _follows_the_cost(loss) else loss

    @property
    def fit(self) -> Fit:
        return _fit(self.chosen, self.cost)

    @property
    def place(self) -> tuple[float, float]:
        """The band's centre and half its width."""
        # A fit takes a new scan for each cost, and a margin loss's is centred on 0 anyway.
        if self.band is not None and (self.centre is not None or _is_margin(self.chosen)):
            return self.centre or 0.0, self.band
        fit = self.fit
        return fit.centre if self.centre is None else self.centre, fit.band if self.band is None else self.band

    @property
    def cuts(self) -> Band:
        """As `abstain` takes them."""
        centre, half = self.place
        return (centre - half, centre + half) if centre else half

    @property
    def found(self) -> Abstention:
        return abstain(self.chosen, self.cost, self.cuts)

    @property
    def subject(self) -> str:
        return captioned(f"loss: {loss.name}" if _follows_the_cost(loss := self.chosen) else super().subject, [loss])

    def check(self) -> None:
        _check(self.chosen, self.cost, self.cuts)

    def _with_band_held(self) -> Self:
        """A slider's frames cannot move another slider, so the band stays when the cost or the loss is dragged."""
        centre, half = self.place
        return replace(self, band=half, centre=centre if centre or not _is_margin(self.chosen) else self.centre)

    def moved(self, values: Mapping[str, float]) -> Self:
        is_held = any(key not in ("eta", "band", "centre", "slide") for key in values)
        return super(Abstaining, self._with_band_held() if is_held else self).moved(values)

    def acted(self, name: str, value: str) -> Self:
        if name == "fit band":
            return replace(self, band=None, centre=None)
        if name == "pick" and value:  # Like a parameter, a band belongs to its loss.
            return replace(super().acted(name, value), band=None, centre=None)
        is_held = name == "cost" or name.startswith("tried.p.")
        return super(Abstaining, self._with_band_held() if is_held else self).acted(name, value)

    def charts(self) -> tuple[str, ...]:
        return TABS[self.tab]

    def sliders(self) -> list[Slider]:
        fit, (centre, half) = self.fit, self.place
        step = round_step((top := max(fit.reach, half, abs(centre))) / 50)

        def cut_slider(key: str, symbol: str, meaning: str, value: float, fitting: float, ways: int) -> Slider:
            """From 0 up, or with two `ways` on both sides of 0. The hand can find the very value that works."""
            high, lower = float(f"{ways * step * math.ceil(top / (ways * step) - 1e-9):.12g}"), 1 - ways
            extra, limits = fitting if fit.works else None, (lower * _WIDEST, _WIDEST)
            return Slider(
                key, symbol, meaning, value, lower * high, high, ways * step, limits, extra=extra, is_slow=True
            )

        own = [] if _follows_the_cost(self.chosen) else self.parameter_sliders()
        middle = cut_slider("centre", "c", "middle of the band", centre, fit.centre, 2)
        return [
            Slider("eta", "η", "chance that the label is +1", self.eta, 0, 1, 0.01, is_light=True),
            cut_slider("band", "δ", "scores within δ abstain", half, fit.band, 1),
            *([middle] if centre or not _is_margin(self.chosen) else []),
            Slider("cost", "d", "cost of abstaining", self.cost, 0.02, 0.48, 0.01, COST_LIMITS, is_slow=True),
            *(replace(each, symbol="d in L") if each.symbol == "d" else each for each in own),
        ]

    def ranges(self) -> tuple[AbstainRanges, float]:
        found = self.found
        return AbstainRanges.fitting(found), charts.highest_nu(found) if self.tab == "bound" else 1.0

    def scene(self, names: Sequence[str], ranges: tuple[AbstainRanges, float], draft: bool) -> Scene:
        found, (axes, top) = self.found, ranges
        builders: dict[str, Callable[[], Chart]] = {
            "risk": lambda: charts.risk_chart(found, self.eta, axes),
            "strip": lambda: charts.strip_chart(found, self.eta),
            "gap": lambda: charts.gap_chart(found, self.eta, axes),
            "psi": lambda: charts.psi_chart(found, self.eta, top),
        }
        return Scene({name: builders[name]() for name in names}, *verdict_sentence(found, draft))

    def slides(self) -> list[Slide]:
        return [Slide(self.slide_title(title), Panel(replace(self, tab=tab), names)) for title, tab, names in _SLIDES]


def _follows_the_cost(loss: Loss) -> bool:
    return bool(loss.entry and loss.entry.name == MADE_FOR_THE_COST)


@PICTURES.runs(remember=128)
def _fit(loss: Loss, cost: float) -> Fit:
    found = abstain(loss, cost)
    low, high = found.cuts
    reach = score_reach(loss)
    if not found.is_makeshift:
        reach = max(reach, round_up(1.2 * max(-low, high)))
    elif not reach / 20 < high < reach:  # The usual band would not show at this loss's scale.
        low, high = -round_step(reach / 5), round_step(reach / 5)
    return Fit((low + high) / 2, (high - low) / 2, found.verdict.calibrated, reach)


@PICTURES.runs(remember=64)
def _is_margin(loss: Loss) -> bool:
    return loss.is_margin


@PICTURES.runs(remember=64)
def _check(loss: Loss, cost: float, band: Band) -> None:
    abstain(loss, cost, band)


@PICTURES.runs(remember=64)
def verdict_of(loss: Loss, cost: float, band: Band) -> Verdict:
    return abstain(loss, cost, band).verdict
