"""The page for ranking: one loss on the pairs of three items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calib_core._util.values import remembered
from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views import state
from calib_core.app.views.loss_choice import LossChoice
from calib_core.app.views.panel import Panel, Slide
from calib_core.app.views.wording.doubt import captioned
from calib_core.app.views.wording.ranking import bounds_sentence, verdict_sentence
from calib_core.figures import ranking as charts
from calib_core.figures.chart import Chart, in_full
from calib_core.figures.ranking import USUAL_CHANCES, Ranked, RankRanges
from calib_core.figures.scene import Scene, Slider
from calib_core.losses.loss import Loss
from calib_core.targets.consistency import RankingVerdict
from calib_core.targets.orders import Populations
from calib_core.targets.ranking import Ranking, ranking

TITLE = "Does it put the items in the right order?"
TABS = {"main": ("scores", "pairs"), "bounds": ("pairwise", "classifier")}
TAB_NAMES = {"main": "Three items", "bounds": "Regret bounds"}
_SLIDES = (
    ("the best scores of three items", "main", ("scores",)),
    ("what each pair wants, and gets", "main", ("scores", "pairs")),
    ("two bounds on the AUC regret", "bounds", ("pairwise", "classifier")),
)
_STOPS, _HEAVIEST = np.arange(101) / 100, 1e6
Triple = tuple[float, ...]


@dataclass(frozen=True)
class ThreeItems(LossChoice):
    """The masses are relative. An item with none is left out."""

    eta1: float = state.real(USUAL_CHANCES[0], 0, 1)
    eta2: float = state.real(USUAL_CHANCES[1], 0, 1)
    eta3: float = state.real(USUAL_CHANCES[2], 0, 1)
    mass1: float = state.real(1, 0, _HEAVIEST)
    mass2: float = state.real(1, 0, _HEAVIEST)
    mass3: float = state.real(1, 0, _HEAVIEST)
    tab: str = state.choice(*TABS)

    @property
    def eta(self) -> Triple:
        return self.eta1, self.eta2, self.eta3

    @property
    def mass(self) -> Triple:
        return self.mass1, self.mass2, self.mass3

    @property
    def masses_in_words(self) -> str:
        """Empty if they are equal."""
        return f"masses {' : '.join(map(in_full, self.mass))}" * (len(set(self.mass)) > 1)

    @property
    def subject(self) -> str:
        return captioned(", ".join(filter(None, [super().subject, self.masses_in_words])), [self.chosen])

    def check(self) -> None:
        Populations.of(self.eta, self.mass)
        _check(self.chosen)

    def charts(self) -> tuple[str, ...]:
        return TABS[self.tab]

    def sliders(self) -> list[Slider]:
        return [
            Slider(
                f"eta{at}", f"η{'₁₂₃'[at - 1]}", f"chance that item {at} is positive", eta, 0, 1, 0.01, is_light=True
            )
            for at, eta in enumerate(self.eta, 1)
        ]

    def ranges(self) -> tuple[RankRanges, Triple]:
        """The axes, and the chances from which a drag starts."""
        pairs = ranking(self.chosen)
        return RankRanges.fitting(pairs, _point(pairs, self.eta, self.mass)), self.eta

    def scene(self, names: Sequence[str], ranges: tuple[RankRanges, Triple], draft: bool) -> Scene:
        pairs, eta, (axes, start) = ranking(self.chosen), self.eta, ranges
        moved = [at for at in range(3) if draft and eta[at] != start[at]]
        line = _line(pairs, eta[: moved[-1]], eta[moved[-1] + 1 :], self.mass) if moved else {}
        point = line.get(eta) or _point(pairs, eta, self.mass)
        builders: dict[str, Callable[[], Chart]] = {
            "scores": lambda: charts.scores_chart(point, axes.score),
            "pairs": lambda: charts.pairs_chart(point, axes.score),
            "pairwise": lambda: charts.pairwise_chart(pairs, point, axes),
            "classifier": lambda: charts.classifier_chart(pairs, point, axes),
        }
        sentence = bounds_sentence(pairs) if self.tab == "bounds" else verdict_sentence(pairs, point)
        return Scene({name: builders[name]() for name in names}, *sentence)

    def slides(self) -> list[Slide]:
        return [Slide(self.slide_title(title), Panel(replace(self, tab=tab), names)) for title, tab, names in _SLIDES]


@remembered(16)
def _point(pairs: Ranking, eta: Triple, mass: Triple) -> Ranked:
    return charts.ranked(pairs, np.array([eta]), mass)[0]


@remembered(8)
def _line(pairs: Ranking, before: Triple, after: Triple, mass: Triple) -> dict[Triple, Ranked]:
    """Every point that one slider can reach. They are solved together in the time that a few would take one by one."""
    eta = np.array([(*before, stop, *after) for stop in _STOPS])
    # The page refuses an end at which one class is left.
    eta = eta[(eta @ mass > 0) & ((1 - eta) @ mass > 0)]
    return {tuple(each.eta.tolist()): each for each in charts.ranked(pairs, eta, mass)}


@PICTURES.runs(remember=64)
def _check(loss: Loss) -> None:
    ranking(loss)


@PICTURES.runs(remember=64)
def verdict_of(loss: Loss) -> RankingVerdict:
    return ranking(loss).verdict
