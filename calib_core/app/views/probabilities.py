"""The probabilities page: does a loss's best score give η back?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views import state
from calib_core.app.views.comparison import LossComparison, parameter_remarks
from calib_core.app.views.panel import Panel, Slide
from calib_core.app.views.wording.doubt import captioned, undecided
from calib_core.app.views.wording.probabilities import correction_table, link_reasons, link_sentence
from calib_core.figures import probabilities as charts
from calib_core.figures.chart import Chart
from calib_core.figures.probabilities import LinkRanges
from calib_core.figures.scene import Scene, Slider
from calib_core.losses.loss import Loss
from calib_core.theory.links.link import link

TABS = {"main": ("risk", "reliability"), "link": ("link", "inverse", "weight"), "correction": ("correction",)}
_MOST_OTHERS = 3
TAB_NAMES = {"main": "What a model reports", "link": "Link and weight", "correction": "Correct the output"}
_SLIDES = (
    ("which output is best?", "main", ("risk",)),
    ("what a perfectly trained model reports", "main", ("risk", "reliability")),
    ("the link and its inverse", "link", ("link", "inverse")),
    ("where the loss spends its effort", "link", ("weight",)),
    ("correcting the output", "correction", ("correction",)),
)


@dataclass(frozen=True)
class Probabilities(LossComparison):
    LIST, MOST = "compare", _MOST_OTHERS
    loss: str = state.text("focal")
    compare: tuple[str, ...] = state.texts("logistic", most=_MOST_OTHERS)
    eta: float = state.real(0.85, 0, 1)
    tab: str = state.choice(*TABS)

    @property
    def losses(self) -> list[Loss]:
        """The chosen loss, then the listed ones that are not the same."""
        chosen = self.chosen
        return [chosen, *(loss for loss in self.listed_losses if loss != chosen)]

    @property
    def subject(self) -> str:
        return captioned(super().subject + parameter_remarks(self.losses[1:]), self.losses)

    def check(self) -> None:
        _ = self.losses

    def charts(self) -> tuple[str, ...]:
        return TABS[self.tab]

    def sliders(self) -> list[Slider]:
        eta = Slider("eta", "η", "true chance that the label is 1", self.eta, 0, 1, 0.01, is_light=True)
        return [eta, *self.parameter_sliders()]

    def ranges(self) -> LinkRanges:
        links = [link(loss) for loss in self.losses]
        return LinkRanges.fitting(links, with_weights=self.tab == "link", with_table=self.tab == "correction")

    def scene(self, names: Sequence[str], ranges: LinkRanges, draft: bool) -> Scene:
        # A slider may pass through a listed loss, whose curve must not vanish there.
        others = [loss for loss in self.listed_losses if self.chosen.params or loss != self.chosen]
        links = [link(loss) for loss in (self.chosen, *others)]
        builders: dict[str, Callable[[], Chart]] = {
            "risk": lambda: charts.risk_chart(links, self.eta, ranges),
            "reliability": lambda: charts.reliability_chart(links, self.eta),
            "link": lambda: charts.link_chart(links, self.eta, ranges),
            "inverse": lambda: charts.inverse_chart(links, self.eta, ranges),
            "weight": lambda: charts.weight_chart(links, self.eta, ranges),
            "correction": lambda: charts.correction_chart(links[0], self.eta),
        }
        headline, tone = link_sentence(links[0], draft)
        if doubt := undecided(others):
            headline, tone = f"{headline} {doubt[0]}", doubt[1]
        table = correction_table(links[0], ranges.tabled) if ranges.tabled else None
        return Scene({name: builders[name]() for name in names}, headline, tone, table)

    def slides(self) -> list[Slide]:
        return [Slide(self.slide_title(title), Panel(replace(self, tab=tab), names)) for title, tab, names in _SLIDES]


@PICTURES.runs(remember=64)
def reasons(loss: Loss) -> list[str]:
    return link_reasons(link(loss))


@PICTURES.runs(remember=64)
def is_recoverable(loss: Loss) -> bool:
    return link(loss).recovery.nearly_holds
