"""The explorer: one loss at one η and threshold."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from calib_core._util.errors import InputError
from calib_core._util.values import remembered
from calib_core.app.course.front import formula_for
from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views import state
from calib_core.app.views.comparison import LossComparison, listed_as, parameter_remarks
from calib_core.app.views.loss_choice import for_costs
from calib_core.app.views.panel import Panel, Slide
from calib_core.app.views.setting import SettingChoice
from calib_core.app.views.wording.calibration import comparison, reasoning, verdict_sentence, witness_place
from calib_core.app.views.wording.doubt import captioned, undecided
from calib_core.figures import calibration as charts
from calib_core.figures.calibration import Ranges
from calib_core.figures.chart import Chart, in_full
from calib_core.figures.key import with_values
from calib_core.figures.scene import Scene, Slider
from calib_core.losses.loss import Loss
from calib_core.theory.calibration import calibrate
from calib_core.theory.closed_forms import closed_forms
from calib_core.theory.verdict import calibrated_threshold

TABS = {"main": ("loss", "risk", "gap", "psi"), "more": ("risk", "infima", "minimizer")}
MAX_COMPARED = 4
_SLIDES = (
    ("the loss", "main", ("loss",)),
    ("the conditional risk", "main", ("risk",)),
    ("what the wrong sign costs", "main", ("risk", "gap")),
    ("from the gap to the bound", "main", ("gap", "psi")),
    ("the best risk and the best score", "more", ("infima", "minimizer")),
)
_COMPARING_CHARTS = {"gap", "psi", "loss"}
# A slide has room for the table of compared losses only beside a single figure.
_COMPARING_SLIDE = ("the losses compared", "main", ("psi",))


@dataclass(frozen=True)
class Explorer(LossComparison, SettingChoice):
    LIST, MOST = "compare", MAX_COMPARED - 1
    eta: float = state.real(0.75, 0, 1)
    uneven: bool = state.flag()
    rho: float = state.real(2.0, 1e-3, 1e3)
    compare: tuple[str, ...] = state.texts(most=MAX_COMPARED - 1)
    scaled: bool = state.flag()
    r: float = state.real(0.01, 0, 1e300)
    tab: str = state.choice(*TABS)
    check_quantity: str = state.choice("psi", "gap", "optimal_risk")
    claim: str = state.text()
    axis: str = state.choice("auto", "t", "p")
    symbols: bool = state.flag(True)
    t: float | None = state.optional_real(-1e100, 1e100)
    wrong_sign: bool = state.flag(True)
    # Whether the conditional risk has a mark at the score t.
    marks_t: bool = field(default=True, repr=False, kw_only=True)

    @property
    def in_p(self) -> bool:
        """Whether scores are shown as probabilities. By default they are if the formula is written in one.

        Never after a cut: scores are then measured from it, so σ(t) would not be the model's output.
        """
        is_written_in_p = self.chosen.convention.prediction != "score"
        return not self.cut and (self.axis == "p" or (self.axis == "auto" and is_written_in_p))

    @property
    def plain_losses(self) -> list[Loss]:
        """The chosen loss and those compared with it, scaled if that is asked for."""
        losses = [self.chosen, *self.listed_losses]
        return [_scaled(loss) for loss in losses] if self.scaled else losses

    @property
    def weighted_losses(self) -> list[Loss]:
        """The same, in the form for unequal costs that is switched on."""
        if not (self.weighted or self.uneven):
            return self.plain_losses
        return [for_costs(loss, self.gamma, self.rho if self.uneven else 1.0) for loss in self.plain_losses]

    @property
    def losses(self) -> list[Loss]:
        """The same again, in the setting that is switched on."""
        return [self.placed(loss).loss for loss in self.weighted_losses]

    def check(self) -> None:
        super().check()
        if self.uneven and any(
            loss.typed and loss.typed.bound is not None for loss in (self.chosen, *self.listed_losses)
        ):
            raise InputError("An uneven margin cannot be given to a formula that is a loss only for bounded scores.")

    @property
    def effective(self) -> Loss:
        return self.losses[0]

    @property
    def subject(self) -> str:
        parts = [super().subject]
        if self.uneven:
            parts.append(f"uneven margin with ρ = {in_full(self.rho)}")
        if self.scaled:
            everywhere = all(map(is_scalable, self.plain_losses))
            parts.append("scaled to φ(0) = 1" if everywhere else "scaled to φ(0) = 1 where that is possible")
        parts += self.setting_in_words()
        return captioned(", ".join(parts) + parameter_remarks(self.listed_losses), self.losses)

    def typeset(self, charts: Sequence[str]) -> list[str]:
        """A slide's title names the chosen loss, so another's formula must say that it is another's."""
        others = [loss.latex for loss in self.listed_losses if not loss.entry and _COMPARING_CHARTS & set(charts)]
        return super().typeset(charts) + [
            rf"\text{{{'and' if at else 'compared with'}}}\quad {latex}" for at, latex in enumerate(others)
        ]

    def acted(self, name: str, value: str) -> Self:
        added = listed_as(formula_for(value, self.named)) if name == "add to compare" else None
        if added and added == self.chosen.name and not self.chosen.params:
            raise InputError(f"{self.chosen.short_name} is the loss that the others are compared with.")
        if name == "p axis":
            return replace(self, axis="p" if value == "1" else "t")
        if name == "go to witness":
            witness = self.calibration.verdict.witness
            return replace(self, eta=witness.eta) if witness else self
        if name == "go to calibrated threshold":
            return replace(self, gamma=calibrated_threshold(self.effective) or self.gamma)
        return super().acted(name, value)

    def charts(self) -> tuple[str, ...]:
        return TABS[self.tab]

    def sliders(self) -> list[Slider]:
        eta = Slider("eta", "η", "chance that the label is +1", self.eta, 0, 1, 0.01, is_light=True)
        sliders = [eta, *([self.score_slider] if self.marks_t else []), self.gamma_slider, *self.parameter_sliders()]
        if self.uneven:
            sliders.append(Slider("rho", "ρ", "stretch of the side y = −1", self.rho, 0.25, 4, 0.125, (1e-3, 1e3)))
        return [*sliders, *self.setting_sliders()]

    def _score(self, reach: float) -> float:
        """It starts at a negative score, from which the minimum is to be found, and which few parameters move."""
        return self.t if self.t is not None else -0.5 if 0.6 <= reach <= 50 else -_decade(reach) / 2

    @property
    def score_slider(self) -> Slider:
        reach = _score_reach(self.effective if self.cut else self.plain_losses[0])
        unit = _decade(reach)
        span = -reach, reach, unit / (20 if reach < 1.9 * unit else 10 if reach < 4.5 * unit else 4), (-1e100, 1e100)
        return Slider("t", "t", "a score to try", self._score(reach), *span, is_light=True, is_optional=self.t is None)

    def with_only(self, slider_keys: Collection[str]) -> Self:
        return replace(self, marks_t="t" in slider_keys)

    def ranges(self) -> Ranges:
        # Weighting by cost makes one side up to twice as large, and an uneven margin divides one by ρ.
        headroom = 2 / min(self.rho, 1.0) if self.uneven else 2.0 if self.weighted else 1.0
        # Flips and a bound only shrink the gap, which the plain loss's axes let one see.
        losses = self.losses if self.cut else self.plain_losses
        return replace(_ranges(tuple(losses), self.gamma, headroom), in_p=self.in_p)

    def scene(self, names: Sequence[str], ranges: Ranges, draft: bool) -> Scene:
        cal, *others = (calibrate(loss, self.gamma, draft=draft) for loss in self.losses)
        score = self._score(ranges.score) if self.marks_t else None
        builders: dict[str, Callable[[], Chart]] = {
            "risk": lambda: charts.risk_chart(cal, self.eta, ranges, score, self.wrong_sign),
            "gap": lambda: charts.gap_chart(cal, self.eta, ranges, others),
            "psi": lambda: charts.psi_chart(cal, self.eta, ranges, others),
            "loss": lambda: charts.loss_chart(
                cal.loss, ranges, [other.loss for other in others], self.chosen, self.uneven or self.has_setting
            ),
            "infima": lambda: charts.infima_chart(cal, self.eta, ranges),
            "minimizer": lambda: charts.minimizer_chart(cal, self.eta, ranges),
        }
        has_room = not self.lecture or tuple(names) == _COMPARING_SLIDE[2]
        table = comparison([cal, *others], self._row_names(), self.r) if others and has_room else None
        headline, tone = verdict_sentence(cal, self.r)
        if self.cut:
            headline = f"{self.cut_sentence(self.placed(self.weighted_losses[0]))} {headline}"
        if doubt := undecided([other.loss for other in others]):
            headline, tone = f"{headline} {doubt[0]}", doubt[1]
        return Scene({name: builders[name]() for name in names}, headline, tone, table)

    def slides(self) -> list[Slide]:
        keys = [slider.key for slider in self.sliders()]

        def panel(tab: str, names: tuple[str, ...]) -> Panel:
            idle = ("eta", "t") if "loss" in names else () if names == ("risk",) else ("t",)
            return Panel(replace(self, tab=tab), names, tuple(key for key in keys if key not in idle))

        slides = (*_SLIDES, _COMPARING_SLIDE) if self.compare else _SLIDES
        return [Slide(self.slide_title(title), panel(tab, names)) for title, tab, names in slides]

    def _row_names(self) -> list[str]:
        return [
            with_values(loss, loss.params, *["cannot be scaled"] * (self.scaled and not is_scalable(loss)))
            for loss in self.plain_losses
        ]


def draw_the_first_picture() -> None:
    """Loads all that a worker needs for a visitor's first page."""
    Panel(Explorer(named=())).picture()


def is_scalable(loss: Loss) -> bool:
    return bool(0 < loss(1, 0.0) + loss(-1, 0.0) < math.inf)


def _decade(reach: float) -> float:
    return float(f"1e{math.floor(math.log10(1.05 * reach))}")


@PICTURES.runs(remember=64)
def _score_reach(loss: Loss) -> float:
    return charts.score_reach(loss)


@PICTURES.runs(remember=64)
def _scaled(loss: Loss) -> Loss:
    return loss.normalised() if is_scalable(loss) else loss


class Failure(NamedTuple):
    """Where a loss is not calibrated, in words, and the threshold at which it is. Either may be unknown."""

    place: str | None
    calibrated_at: float | None


@PICTURES.runs(remember=256)
def failure(loss: Loss, gamma: float) -> Failure | None:
    """None unless the loss is surely not calibrated at γ."""
    cal = calibrate(loss, gamma)
    if cal.verdict.calibrated is not False or undecided([loss]):
        return None
    return Failure(cal.verdict.witness and witness_place(cal, cal.verdict.witness.eta), calibrated_threshold(loss))


@PICTURES.runs(remember=64)
def verdict_steps(loss: Loss, gamma: float) -> list[str]:
    return reasoning(calibrate(loss, gamma))


@PICTURES.runs(remember=64)
def typeset_closed_forms(loss: Loss) -> list[str]:
    return [form.latex for form in closed_forms(loss)]


@remembered(64)
def _ranges(losses: tuple[Loss, ...], gamma: float, headroom: float) -> Ranges:
    return Ranges.fitting(list(losses), gamma, headroom)
