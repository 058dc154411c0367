"""The training page: learners in a simulated town, and on real data."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core._util.threads import IN_A_BROWSER
from calib_core._util.values import remembered
from calib_core.app.runtime import limits
from calib_core.app.runtime.pools import TRAINING
from calib_core.app.runtime.progress import budget_for
from calib_core.app.views import state
from calib_core.app.views.comparison import parameter_remarks
from calib_core.app.views.mailing_choice import MAX_MONEY, MailingChoice
from calib_core.app.views.panel import Panel, Slide
from calib_core.app.views.real_data import Outcome, Settings, compare_on_rand, profit_scene
from calib_core.app.views.wording.doubt import captioned, undecided
from calib_core.app.views.wording.quoting import rounded_inward
from calib_core.app.views.wording.training import boosting_headline, curves_headline, linear_headline
from calib_core.costs.noise_families import FAMILIES
from calib_core.figures import training as charts
from calib_core.figures.chart import Chart, finite_max, in_full, round_up
from calib_core.figures.scene import Scene, Slider
from calib_core.figures.training import Profits
from calib_core.losses.loss import Loss
from calib_core.theory.regret import Regrets
from calib_core.training import trials
from calib_core.training.town import BOUNDARIES, Town
from calib_core.training.trials import LearningCurve, Trial, town_bound

TABS = {
    "linear": ("boundary", "models"),
    "boosting": ("boundary", "rounds", "models"),
    "curves": ("quiet", "loud"),
    "real": ("profits",),
}
_SLIDES = (
    ("Training with costs, and without", "linear", ("boundary", "models")),
    ("Boosting, round by round", "boosting", ("boundary", "rounds")),
    ("More data, more noise", "curves", ("quiet", "loud")),
    ("Profit on {data}", "real", ("profits",)),
)
ROUNDS = 60
MAX_PEOPLE = 20_000
LOUDER = 3
_POINTS_SHOWN = 300


@dataclass(frozen=True)
class Training(MailingChoice):
    """`uploaded` holds the results for a visitor's own file, which no link can carry, and `own_cost` its γ."""

    noise: str = state.choice("lognormal", *(name for name in FAMILIES if name != "lognormal"))
    sigma: float = state.real(2.0, 0, MAX_MONEY)
    boundary: str = state.choice(*BOUNDARIES)
    n: int = state.whole(2000, 20, MAX_PEOPLE)
    lam: float = state.real(0.01, 1e-8, 1e4)
    round: int = state.whole(20, 0, ROUNDS)
    act_cost: float = state.real(200.0, -1e12, 1e12)
    own_cost: float | None = state.optional_real(-MAX_MONEY, MAX_MONEY)
    features: tuple[str, ...] = state.texts(most=64)
    splits: int = state.whole(5, 2, 30)
    boost: bool = state.flag()
    data: str = state.choice("rand", "own")
    tab: str = state.choice(*TABS)
    uploaded: tuple[Profits, ...] = field(default=())

    @property
    def town(self) -> Town:
        return Town(self.boundary, self.noise, self.sigma, self.gamma, self.shape)

    @property
    def settings(self) -> Settings:
        others = (loss.source for loss in self.compared if loss.name != self.chosen.name)
        return Settings((self.chosen.source, *others), self.lam, self.splits, self.seed, self.boost)

    @property
    def rand_outcome(self) -> Outcome:
        return compare_on_rand(self.act_cost, self.features, self.settings)

    @property
    def profits(self) -> tuple[Profits, ...]:
        if self.data == "own" and not self.uploaded:
            raise InputError(
                "There are no results for your own file. An upload is not kept after a reload, and is no part of a "
                "link: upload it under Real data, and press Compare."
            )
        return self.uploaded or self.rand_outcome.methods

    @property
    def subject(self) -> str:
        if self.tab == "real":
            # The time limit may have cut the splits short, and an upload's results may be for earlier settings.
            splits = f"{len(self.profits[0].profits)} splits"
            data = f"RAND spending data, γ = {in_full(self.act_cost)}, λ = {in_full(self.lam)}"
            return splits if self.uploaded else f"{data}, {splits}"
        parts = [] if self.tab == "curves" else [super().subject, f"n = {self.n:,}"]
        parts += [f"{self.family.label} noise", f"γ = {in_full(self.gamma)}"]
        if self.tab == "boosting" and not self.family.is_binary:  # The other tabs give σ by a slider or a title.
            parts.append(f"σ = {in_full(self.sigma)}")
        parameters = parameter_remarks(self.compared) if self.tab == "curves" else ""
        return captioned(", ".join(parts) + parameters, self._drawn)

    def drawn_losses(self, charts: Sequence[str]) -> list[Loss]:
        return self.compared if self.compares else [self.chosen]

    @property
    def _drawn(self) -> list[Loss]:
        return self.compared if self.tab == "curves" else [self.chosen]

    def check(self) -> None:
        _ = self.compared, self.town.model

    @property
    def compares(self) -> bool:
        """Whether this tab trains with every listed loss, and not only with the one in detail."""
        return self.tab in ("curves", "real")

    def parameter_keys(self) -> list[tuple[str, str, Loss]]:
        return [each for each in super().parameter_keys() if self.compares or each[0].startswith("p.")]

    def acted(self, name: str, value: str) -> Self:
        if name == "add to features" and value:
            from calib_core.data.rand import feature_names

            if value not in feature_names():
                raise InputError(f"There is no column called {value[:40]}.")
        return super().acted(name, value)

    def charts(self) -> tuple[str, ...]:
        return TABS[self.tab]

    def sliders(self) -> list[Slider]:
        if self.tab == "boosting":
            return [Slider("round", "round", "trees added so far", self.round, 0, ROUNDS, 1, only_stops=True)]
        if self.tab != "linear" or self.family.is_binary:
            return []
        top = self.family.scale.sigma_top
        return [Slider("sigma", "σ", "noise in the gifts", self.sigma, 0, top, top / 15, (0, MAX_MONEY))]

    def ranges(self) -> None:
        """The axes fit the trained models, so each scene chooses its own."""

    def scene(self, names: Sequence[str], ranges: None, draft: bool) -> Scene:
        if IN_A_BROWSER:
            raise InputError(limits.NEEDS_A_SERVER)
        if self.tab == "real":
            return profit_scene(self.profits, names)
        if self.town.model.stake.min() >= 0 or self.town.model.stake.max() <= 0:
            low, high = rounded_inward(self.town.model.h.min(), self.town.model.h.max())
            raise InputError(
                f"Mean gifts run from {low} to {high}. With γ outside that, there is no boundary to learn."
            )
        scene = {"linear": self._linear, "boosting": self._boosting, "curves": self._curves}[self.tab]()
        if doubt := undecided(self._drawn):
            scene = replace(scene, headline=doubt[0], tone=doubt[1])
        return replace(scene, charts={name: scene.charts[name] for name in names})

    def _boundaries(self, models: dict[str, Array]) -> Chart:
        return charts.boundary_chart(self.town, self.town.draw(min(self.n, _POINTS_SHOWN), self.seed), models)

    def _linear(self) -> Scene:
        bound = town_bound(self.town, self.chosen)
        aware, blind = _linear_pair(self.town, self.chosen, self.n, self.seed, self.lam)
        points = {"linear": aware.regrets, "ignoring costs": blind.regrets}
        # The axes leave room for what more noise does, since they stay still while σ moves.
        reach = round_up(max(1.5 * max(each.regret for each in points.values()), 0.1 * bound.max_eps))
        top = round_up(finite_max([*(1.5 * each.surrogate for each in points.values()), reach * bound.curve.scale]))
        figures = {
            "boundary": self._boundaries({"linear": aware.scores, "ignoring costs": blind.scores}),
            "models": charts.models_chart(bound, points, reach, top),
        }
        return Scene(figures, *linear_headline(bound, aware, blind))

    def _boosting(self) -> Scene:
        linear = _linear_pair(self.town, self.chosen, self.n, self.seed, self.lam)[0]
        boosted = _boosted(self.town, self.chosen, self.n, self.seed)
        at, path = min(self.round, len(boosted.scores) - 1), boosted.regrets
        points = {"linear": linear.regrets, "boosting": Regrets(path.regret[at], path.surrogate[at])}
        reach, top = (round_up(1.05 * finite_max(np.append(path[part], linear.regrets[part]))) for part in (0, 1))
        figures = {
            "boundary": self._boundaries({"linear": linear.scores, "boosting": boosted.scores[at]}),
            "rounds": charts.rounds_chart(path, linear.regrets, at),
            "models": charts.models_chart(town_bound(self.town, self.chosen), points, reach, top, path),
        }
        return Scene(figures, *boosting_headline(boosted, linear, at, noisy=bool(self.town.model.lesser_cost.any())))

    def _curves(self) -> Scene:
        towns, losses = (self.town, replace(self.town, sigma=LOUDER * self.sigma or 1.0)), tuple(self.compared)
        curves = _learning_curves(towns, losses, self.seed, self.lam)
        top = round_up(np.nanmax([curve.bound for curve in curves], initial=1e-9))
        figures = {}
        for at, (name, town) in enumerate(zip(("quiet", "loud"), towns, strict=True)):
            own = list(zip(losses, curves[at * len(losses) :], strict=False))
            title = "0/1 outcome" if self.family.is_binary else f"Noise σ = {in_full(town.sigma)}"
            figures[name] = charts.learning_chart(title, own, (top * 3e-5, top))
        return Scene(figures, *curves_headline(curves, self.family))

    def slides(self) -> list[Slide]:
        data = "your file" if self.data == "own" else f"the RAND spending data, γ = {self.act_cost:g}"
        return [Slide(title.format(data=data), Panel(replace(self, tab=tab), names)) for title, tab, names in _SLIDES]


@remembered(64)
def _linear_pair(town: Town, loss: Loss, n: int, seed: int, lam: float) -> tuple[Trial, Trial]:
    """The linear model, and the same learner ignoring costs. Both are too quick to be worth a wait in line."""
    deadline = time.monotonic() + limits.SECONDS_TO_TRAIN
    aware, blind = (trials.linear_trial(town, loss, n, seed, lam, ignore, deadline) for ignore in (False, True))
    return aware, blind


@TRAINING.runs(remember=8)
def _boosted(town: Town, loss: Loss, n: int, seed: int) -> Trial:
    budget = budget_for("Boosting")
    return trials.boosting_trial(town, loss, n, seed, ROUNDS, budget.progress, budget.deadline)


@TRAINING.runs(remember=16)
def _learning_curves(towns: tuple[Town, ...], losses: tuple[Loss, ...], seed: int, lam: float) -> list[LearningCurve]:
    budget = budget_for("Training at each sample size")
    cases = [(town, loss) for town in towns for loss in losses]
    return trials.learning_curves(cases, seed, lam, budget.progress, budget.deadline)
