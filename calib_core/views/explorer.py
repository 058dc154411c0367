"""The explorer: one loss at one η and threshold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from calib_core.calibration import Calibration, calibrate
from calib_core.figures import calibration as charts
from calib_core.figures.calibration import Ranges
from calib_core.figures.chart import Chart
from calib_core.figures.scene import Scene, Slider
from calib_core.loss import Loss
from calib_core.views import state
from calib_core.views.loss_choice import LossChoice
from calib_core.views.wording import verdict_sentence

TABS = {"main": ("risk", "gap", "psi", "loss"), "more": ("risk", "infima", "minimizer")}
_GAMMA_LIMITS = (1e-6, 1 - 1e-6)


@dataclass(frozen=True)
class Explorer(LossChoice):
    eta: float = state.real(0.75, 0, 1)
    gamma: float = state.real(0.5, *_GAMMA_LIMITS)
    weighted: bool = state.flag()
    r: float = state.real(0.01, 0, 1e300)
    tab: str = state.choice(*TABS)

    @property
    def effective(self) -> Loss:
        """The chosen loss, weighted by cost if that is switched on."""
        return _weighted(self.chosen, self.gamma) if self.weighted else self.chosen

    @property
    def calibration(self) -> Calibration:
        return calibrate(self.effective, self.gamma)

    def check(self) -> None:
        _ = self.effective

    def charts(self) -> tuple[str, ...]:
        return TABS[self.tab]

    def sliders(self) -> list[Slider]:
        return [
            Slider("eta", "η", "chance that the label is +1", self.eta, 0, 1, 0.01),
            Slider("gamma", "γ", "threshold: predict +1 above it", self.gamma, 0.02, 0.98, 0.01, _GAMMA_LIMITS),
            *self.parameter_sliders(),
        ]

    def ranges(self) -> Ranges:
        # Weighting by cost makes one side up to twice as large.
        return _ranges(self.chosen, self.gamma, 2.0 if self.weighted else 1.0)

    def scene(self, names: Sequence[str], ranges: Ranges, draft: bool) -> Scene:
        cal = calibrate(self.effective, self.gamma, draft=draft)
        builders: dict[str, Callable[[], Chart]] = {
            "risk": lambda: charts.risk_chart(cal, self.eta, ranges),
            "gap": lambda: charts.gap_chart(cal, self.eta, ranges, []),
            "psi": lambda: charts.psi_chart(cal, self.eta, ranges, []),
            "loss": lambda: charts.loss_chart(cal.loss, ranges, []),
            "infima": lambda: charts.infima_chart(cal, self.eta, ranges),
            "minimizer": lambda: charts.minimizer_chart(cal, self.eta, ranges),
        }
        return Scene({name: builders[name]() for name in names}, *verdict_sentence(cal, self.r))


@lru_cache(maxsize=256)
def _weighted(loss: Loss, gamma: float) -> Loss:
    return loss.cost_weighted(gamma)


@lru_cache(maxsize=64)
def _ranges(loss: Loss, gamma: float, headroom: float) -> Ranges:
    return Ranges.fitting([loss], gamma, headroom)
