"""The bound page: Theorem 1 on a small distribution, consistency, and low noise."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from calib_core import families
from calib_core.arrays import Array
from calib_core.calibration import Calibration, calibrate
from calib_core.classifiers import LAST_STEP, stubborn_sequence
from calib_core.figures import regret as charts
from calib_core.figures.calibration import Ranges
from calib_core.figures.chart import Chart, round_up, shown
from calib_core.figures.scene import Scene, Slider
from calib_core.rates import low_noise_bound, low_noise_exponent
from calib_core.regret import Problem, Regrets
from calib_core.views import snippets, state
from calib_core.views.distribution import PRESETS, Points, read_points, write_points
from calib_core.views.loss_choice import ThresholdChoice
from calib_core.views.panel import Panel, Slide
from calib_core.views.wording import verdict_sentence

TABS = {
    "break": ("scores", "plane"),
    "proof": ("chain",),
    "consistency": ("stubborn", "sequence"),
    "rates": ("stakes", "rates"),
}
_SLIDES = {
    "break": "try to break the bound",
    "proof": "the proof, in numbers",
    "consistency": "does the regret follow?",
    "rates": "faster rates under low noise",
}
_FIRST_SCORES = (-1.2, 0.3, -0.6, 1.2)


class BoundRanges(NamedTuple):
    score: float
    regret: float
    surrogate: float


@dataclass(frozen=True)
class Bound(ThresholdChoice):
    points: Points = state.coded(PRESETS["Four points"], state.Codec(read_points, write_points))
    scores: state.Pairs = state.named_numbers("f.")
    eps: float = state.real(0.5, 0, 2)
    step: int = state.whole(10, 0, LAST_STEP)
    beta: float = state.real(1.0, 0.01, 20)
    setting: str = state.choice("plain", "costs")
    sigma: float = state.real(1.0, 0, 100)
    tab: str = state.choice(*TABS)

    @property
    def score_values(self) -> Array:
        """A point without a score of its own in the link takes a fixed starting one."""
        given = dict(self.scores)
        return np.array([given.get(str(at + 1), _FIRST_SCORES[at % 4]) for at in range(len(self.points))])

    @property
    def mass_note(self) -> str | None:
        total = sum(mass for mass, _ in self.points)
        size = f"to {total:.10g}" if math.isfinite(total) else "to more than 1"
        return None if math.isclose(total, 1) else f"The masses sum {size}, so each was divided by their sum."

    @property
    def threshold_note(self) -> str | None:
        if self.gamma == 0.5:
            return None
        costs = f"a false positive costs {shown(2 * self.gamma)} and a false negative {shown(2 - 2 * self.gamma)}"
        return f"γ = {shown(self.gamma)} (see More): {costs}, and R is the expected cost."

    @property
    def witness_note(self) -> str | None:
        """While the distribution is the one that meets the bound: why it has two points, or falls short."""
        if self.eps > self.calibration.max_eps or self.points != self.meeting_the_bound().points:
            return None
        cal = self.calibration
        if (slack := _witness(cal, self.eps).slack) > 1e-6 * cal.curve.scale:
            far = np.abs(_witness(cal, self.eps).score).max() > 1e6 * cal.curve.score_scale
            why = "the best wrong score is infinite" if far else "the loss jumps at 0, and 0 itself predicts rightly"
            return f"The bound is missed by {shown(slack)}: {why}, so a score near it stands in."
        if len(self.points) == 2:
            return f"One point gets down only to ν = {shown(cal.nu(self.eps))}. Mixing two reaches ψ: hence the hull."
        if 0 < _witness(cal, self.eps).score[0] < 1e-8 * cal.curve.score_scale:
            return "The score 0 would predict −1, which is right here, so a score just above it stands in."
        return None

    def with_points(self, points: Points, origins: Sequence[int | None]) -> Self:
        """Another distribution. `origins` says which present point each one is, so that it keeps its score."""
        present = self.score_values.tolist()
        scores = [_FIRST_SCORES[at % 4] if origin is None else present[origin] for at, origin in enumerate(origins)]
        return replace(self, points=points, scores=_numbered(scores))

    def meeting_the_bound(self) -> Self:
        witness = _witness(self.calibration, self.eps)
        points = tuple(zip(witness.mass.tolist(), witness.eta.tolist(), strict=True))
        return replace(self, points=points, scores=_numbered(witness.score.tolist()))

    def charts(self) -> tuple[str, ...]:
        return TABS[self.tab]

    def sliders(self) -> list[Slider]:
        if self.tab == "consistency":
            return [
                Slider("step", "step", "along the sequence", self.step, 0, LAST_STEP, 1, only_stops=True),
                self.gamma_slider,
            ]
        if self.tab == "rates":
            beta = Slider("beta", "β", "larger means fewer close calls", self.beta, 0.25, 4, 0.05, (0.01, 20))
            sigma = Slider("sigma", "σ", "noise in the outcome", self.sigma, 0, 3, 0.1, (0, 100))
            return [beta, sigma] if self.setting == "costs" else [beta]
        reach, problem = self.ranges().score, _problem(self.calibration, self.points)
        # Every release rebuilds the other sliders' frames, so many sliders get fewer stops each.
        step = reach / (40 if len(self.points) <= 4 else 20)
        return [
            Slider(
                f"f.{at + 1}",
                f"f(x{at + 1})",
                f"η = {eta:.3g}, mass {mass:.2g}",
                score,
                -reach,
                reach,
                step,
                (-1e300, 1e300),
            )
            for at, (mass, eta, score) in enumerate(
                zip(problem.mass, problem.w_pos, self.score_values.tolist(), strict=True)
            )
        ]

    def ranges(self) -> BoundRanges:
        score, scale = Ranges.fitting([self.chosen], 0.5).score, self.chosen.curve.scale
        if self.tab not in ("break", "proof"):
            return BoundRanges(score, 0.0, scale)
        frontier = _problem(self.calibration, self.points).frontier
        regret = round_up(1.1 * frontier.x[-1])
        return BoundRanges(score, regret, round_up(max(2 * frontier.y[-1], regret * scale)))

    def scene(self, names: Sequence[str], ranges: BoundRanges, draft: bool) -> Scene:
        if self.tab == "consistency":
            scene = self._consistency(calibrate(self.effective, self.gamma, draft=draft), ranges)
        else:
            scene = self._rates() if self.tab == "rates" else self._theorem(names, ranges, draft)
        if self.chosen.curve.rough:
            scene = replace(scene, headline=verdict_sentence(self.calibration, 0.0)[0], tone="doubt")
        return replace(scene, charts={name: scene.charts[name] for name in names})

    def slides(self) -> list[Slide]:
        return [Slide(f"{self.chosen.name}: {title}", Panel(replace(self, tab=tab))) for tab, title in _SLIDES.items()]

    def snippet(self) -> str:
        if self.tab == "rates":
            return snippets.RATES.format(
                view=self, loss=self.loss_code(), sigma=self.sigma if self.setting == "costs" else None
            )
        loss = self.loss_code() + f".cost_weighted({self.gamma!r})" * self.weighted
        if self.tab == "consistency":
            return snippets.SEQUENCE.format(view=self, loss=loss)
        mass, eta = map(list, zip(*self.points, strict=True))
        return snippets.THEOREM.format(view=self, loss=loss, mass=mass, eta=eta, scores=self.score_values.tolist())

    def _theorem(self, names: Sequence[str], ranges: BoundRanges, draft: bool) -> Scene:
        problem, scores = _problem(calibrate(self.effective, self.gamma, draft=draft), self.points), self.score_values
        chain, regret = problem.chain(scores), problem.regrets(scores).regret
        builders: dict[str, Callable[[], Chart]] = {
            "scores": lambda: charts.scores_chart(problem, scores, self.gamma, ranges.score),
            "plane": lambda: charts.plane_chart(problem, scores, ranges.regret, ranges.surrogate),
            "chain": lambda: charts.chain_chart(chain, round_up(max(ranges.surrogate / 2, chain.surrogate))),
        }
        slack, scale = chain.surrogate - chain.psi_of_regret, problem.bound.curve.scale
        met = slack <= 1e-5 * chain.surrogate or slack < 1e-10 * scale
        if met:  # What is left is the price of a score just above 0, or of rounding.
            chain = chain._replace(surrogate=chain.mean_gap)
        outcome, sign = ("is met", "=") if met else ("holds", "≤")
        headline = (
            f"The bound {outcome}: the regret is {shown(regret)}, and ψ of it is "
            f"{shown(chain.psi_of_regret)} {sign} {shown(chain.surrogate)}, the surrogate regret."
        )
        links = {f"link {at}": shown(value) for at, value in enumerate(chain)}
        return Scene({name: builders[name]() for name in names}, headline, "good" if met else "plain", mirrored=links)

    def _consistency(self, cal: Calibration, ranges: BoundRanges) -> Scene:
        problem, scores, regrets = _sequence(cal)
        figures = {
            "stubborn": charts.scores_chart(problem, scores[self.step], self.gamma, ranges.score, numbered=False),
            "sequence": charts.sequence_chart(regrets, self.step, round_up(max(0.7, 0.7 * min(ranges.surrogate, 3)))),
        }
        if cal.verdict.calibrated:
            return Scene(
                figures, "Calibrated: these scores are as wrong as they can afford, yet the regret goes to 0.", "good"
            )
        if cal.verdict.at_jump:
            return Scene(
                figures, "The gap closes only at the jump at t = 0, so what happens depends on ties there.", "doubt"
            )
        stuck = problem.mean(np.abs(problem.stake) * (problem.gap == 0))
        return Scene(
            figures, f"Not calibrated: the surrogate regret goes to 0, but a regret of {shown(stuck, 3)} stays.", "bad"
        )

    def _rates(self) -> Scene:
        loss, costs = self.chosen, self.setting == "costs"
        problem = families.low_noise(loss, self.beta, self.sigma if costs else None, draft=True)
        curves: dict[str, Callable[[Array], Array]] = {
            "plain bound": problem.bound.regret_bound,
            "low-noise bound": lambda r: low_noise_bound(problem.bound, r, self.beta),
            "frontier": problem.frontier.inverse,
        }
        # Without noise the label is sure, and every calibrated loss has a gap proportional to the stake.
        order = calibrate(loss).order
        order = 1.0 if order and costs and self.sigma == 0 else order
        predicted = low_noise_exponent(order, self.beta) if order else math.nan
        figures = {
            "stakes": charts.stakes_chart(problem, "|h − γ|" if costs else "|2η − 1|"),
            "rates": charts.rates_chart(curves, predicted, loss.curve.scale),
        }
        if not order:
            return Scene(
                figures, "This loss has no rate at γ = ½: it is not calibrated, or its ψ is too flat to measure.", "bad"
            )
        if order == 1:
            return Scene(
                figures,
                "ψ has order s = 1, which β cannot improve on. Pick a smooth loss, such as the logistic.",
            )
        return Scene(
            figures,
            f"ψ has order s = {order:g}, so the plain bound falls like r^{shown(1 / order, 3)}. "
            f"With β = {self.beta:g} the regret falls like r^{shown(predicted, 3)}.",
        )


_witness = lru_cache(maxsize=32)(Calibration.witness)


def _numbered(scores: list[float]) -> state.Pairs:
    return tuple(sorted((str(at + 1), score) for at, score in enumerate(scores)))


@lru_cache(maxsize=32)
def _problem(cal: Calibration, points: Points) -> Problem:
    return cal.problem([eta for _, eta in points], [mass for mass, _ in points])


@lru_cache(maxsize=256)
def _sequence(cal: Calibration) -> tuple[Problem, Array, Regrets]:
    problem = families.even_spread(cal)
    scores = stubborn_sequence(problem)
    return problem, scores, problem.regrets(scores)
