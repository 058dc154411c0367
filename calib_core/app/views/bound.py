"""The bound page: Theorem 1 on a small distribution, consistency, and low noise."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.values import remembered
from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views import state
from calib_core.app.views.distribution import (
    MAX_POINTS,
    PRESETS,
    Points,
    as_table,
    read_points,
    read_table,
    write_points,
)
from calib_core.app.views.loss_choice import ThresholdChoice
from calib_core.app.views.panel import Panel, Slide
from calib_core.app.views.wording import bound as wording
from calib_core.app.views.wording.doubt import captioned, undecided
from calib_core.app.views.wording.quoting import apart
from calib_core.costs import distributions
from calib_core.figures import regret as charts
from calib_core.figures.calibration import Ranges
from calib_core.figures.chart import Chart, finite_max, in_full, round_up, shown
from calib_core.figures.scene import Scene, Slider
from calib_core.losses.loss import Loss
from calib_core.theory.calibration import Calibration, calibrate
from calib_core.theory.classifiers import LAST_STEP, stubborn_sequence
from calib_core.theory.rates import low_noise_bound, low_noise_exponent
from calib_core.theory.regret import Chain, Problem, Regrets

TABS = {
    "break": ("scores", "plane"),
    "proof": ("chain",),
    "consistency": ("stubborn", "sequence"),
    "rates": ("stakes", "rates"),
}
TAB_NAMES = {"break": "Try to break it", "proof": "The proof", "consistency": "Consistency", "rates": "Low noise"}
_SLIDES = {
    "break": "try to break the bound",
    "proof": "the proof, in numbers",
    "consistency": "does the regret follow?",
    "rates": "rates under low noise",
}
_ROW_IDS = tuple(str(at) for at in range(1, 4 * MAX_POINTS))
_FIRST_SCORES = (-1.2, 0.3, -0.6, 1.2)


class BoundRanges(NamedTuple):
    score: float
    regret: float
    surrogate: float


@dataclass(frozen=True)
class Bound(ThresholdChoice):
    points: Points = state.coded(PRESETS["Four points"], state.Codec(read_points, write_points))
    scores: state.Pairs = state.named_numbers("f.")
    # After a removal: the number that each point's controls go by, so that a late action finds the point it was for.
    # The number of the point that was removed last follows them, so that no new point takes it.
    rows: tuple[str, ...] = state.texts(most=MAX_POINTS + 1, options=_ROW_IDS)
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
    def row_ids(self) -> tuple[str, ...]:
        return (self.rows if len(self.rows) >= len(self.points) else _ROW_IDS)[: len(self.points)]

    @property
    def cells(self) -> dict[str, str]:
        """The text of each cell, by the name of its control, such as "cell 2 eta"."""
        rows = zip(self.row_ids, as_table(self.points), strict=True)
        return {f"cell {row} {name}": texts[at] for row, texts in rows for at, name in enumerate(("mass", "eta"))}

    @property
    def mass_note(self) -> str | None:
        total = sum(mass for mass, _ in self.points)
        size = f"to {total:.10g}" if math.isfinite(total) else "to more than 1"
        return None if math.isclose(total, 1) else f"The masses sum {size}, so each was divided by their sum."

    @property
    def threshold_note(self) -> str | None:
        if self.gamma == 0.5:
            return None
        # The subtraction leaves rounding error in the last digits.
        positive, negative = (shown(cost, 10) for cost in (2 * self.gamma, 2 - 2 * self.gamma))
        costs = f"a false positive costs {positive} and a false negative {negative}"
        return f"γ = {in_full(self.gamma)} (see More): {costs}, and R is the expected cost."

    @property
    @PICTURES.runs(remember=64)
    def witness_note(self) -> str | None:
        """While the distribution is the one that meets the bound: why it has two points, or falls short."""
        cal = self.calibration
        if self.eps > cal.max_eps or undecided([cal.loss]):
            return None
        meeting = self.meeting_the_bound()
        if self.points != meeting.points:
            return None
        at_its_scores = np.array_equal(self.score_values, meeting.score_values)
        return wording.witness_remark(cal, self.eps, _witness(cal, self.eps), at_its_scores)

    @PICTURES.runs(remember=64)
    def proof_values(self) -> list[str]:
        """The terms in the proof's chain of inequalities, as they are shown."""
        return list(Panel(self).scene().mirrored.values())

    @property
    def drawn_loss(self) -> Loss:
        """The loss that this tab draws. Low noise is shown at γ = ½, so there it is never weighted."""
        return self.chosen if self.tab == "rates" else self.effective

    @property
    def subject(self) -> str:
        if self.tab == "rates":
            setting = "costs with Gaussian noise" if self.setting == "costs" else "γ = 0.5"
            subject = f"{super(ThresholdChoice, self).subject}, {setting}"
        else:  # Only the sequence has a slider for γ, which the caption adds.
            subject = super().subject if self.tab == "consistency" else f"{super().subject}, γ = {in_full(self.gamma)}"
        return captioned(subject, [self.drawn_loss])

    def entry(self, name: str) -> str:
        return self.cells.get(name, "") if name.startswith("cell ") else super().entry(name)

    def acted(self, name: str, value: str) -> Self:
        rows = range(len(self.points))
        match name:
            case "meet the bound":
                return self.meeting_the_bound()
            case "preset" if value in PRESETS:
                return self.with_points(PRESETS[value], [None] * len(PRESETS[value]))
            case "add point":
                return self.with_points(read_table([*as_table(self.points), ["0.1", "0.5"]]), [*rows, None])
            case "remove point":
                kept = [row for row in rows if self.row_ids[row] != value]
                return self.with_points(read_table([as_table(self.points)[row] for row in kept]), kept)
            case _ if self.entry(name) and name.startswith("cell "):
                texts = list((self.cells | {name: value}).values())
                return self.with_points(read_table(list(zip(texts[::2], texts[1::2], strict=True))), rows)
        return super().acted(name, value)

    def clears(self, control: str, name: str) -> bool:
        return (control.startswith("cell ") and name in ("preset", "meet the bound")) or super().clears(control, name)

    def with_points(self, points: Points, origins: Sequence[int | None]) -> Self:
        """Another distribution. `origins` says which present point each one is, so that it keeps its score."""
        present = self.score_values.tolist()
        scores = [_FIRST_SCORES[at % 4] if origin is None else present[origin] for at, origin in enumerate(origins)]
        rows = self._rows_for(len(points))
        if None not in origins and len(points) < len(self.points):
            rows = tuple(self.row_ids[at] for at in sorted(range(len(self.points)), key=lambda at: at not in origins))
        return replace(self, points=points, scores=_numbered(scores), rows=rows)

    def _rows_for(self, size: int) -> tuple[str, ...]:
        """Each place in the table keeps its number."""
        if not self.rows or size == len(self.points):
            return self.rows
        return (*self.row_ids, *(row for row in _ROW_IDS if row not in self.rows and row not in self.row_ids))[:size]

    def meeting_the_bound(self) -> Self:
        witness = _witness(self.calibration, self.eps)
        points = tuple(zip(witness.mass.tolist(), witness.eta.tolist(), strict=True))
        return replace(self, points=points, scores=_numbered(witness.score.tolist()), rows=self._rows_for(len(points)))

    def charts(self) -> tuple[str, ...]:
        return TABS[self.tab]

    @PICTURES.runs(remember=64)
    def sliders(self) -> list[Slider]:
        if self.tab == "consistency":
            return [
                Slider(
                    "step", "step", "along the sequence", self.step, 0, LAST_STEP, 1, only_stops=True, is_light=True
                ),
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
                f"η = {apart(eta, 0, self.gamma, 1, digits=3)}, mass {mass:.2g}",
                score,
                -reach,
                reach,
                step,
                (-1e300, 1e300),
                is_light=True,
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
        if doubt := undecided([self.drawn_loss]):
            scene = replace(scene, headline=doubt[0], tone=doubt[1])
        return replace(scene, charts={name: scene.charts[name] for name in names})

    def slides(self) -> list[Slide]:
        return [Slide(self.slide_title(title), Panel(replace(self, tab=tab))) for tab, title in _SLIDES.items()]

    def _theorem(self, names: Sequence[str], ranges: BoundRanges, draft: bool) -> Scene:
        problem, scores = _problem(calibrate(self.effective, self.gamma, draft=draft), self.points), self.score_values
        chain, regret = problem.chain(scores), problem.regrets(scores).regret
        scale = problem.bound.curve.scale
        headline = wording.theorem_headline(chain, regret, scale)
        if wording.is_met(chain, scale):  # What is left between the terms is rounding, which must not show.
            chain = Chain(*[chain.psi_of_regret] * len(chain))
        builders: dict[str, Callable[[], Chart]] = {
            "scores": lambda: charts.scores_chart(problem, scores, self.gamma, ranges.score),
            "plane": lambda: charts.plane_chart(problem, scores, ranges.regret, ranges.surrogate),
            "chain": lambda: charts.chain_chart(chain, round_up(finite_max([ranges.surrogate / 2, *chain]))),
        }
        links = {f"link {at}": shown(value) for at, value in enumerate(chain)}
        return Scene({name: builders[name]() for name in names}, *headline, mirrored=links)

    def _consistency(self, cal: Calibration, ranges: BoundRanges) -> Scene:
        problem, scores, regrets = _sequence(cal)
        figures = {
            "stubborn": charts.scores_chart(problem, scores[self.step], self.gamma, ranges.score, numbered=False),
            "sequence": charts.sequence_chart(regrets, self.step, round_up(max(0.7, 0.7 * min(ranges.surrogate, 3)))),
        }
        return Scene(figures, *wording.consistency_headline(cal, problem, scores[-1]))

    def _rates(self) -> Scene:
        loss, costs = self.chosen, self.setting == "costs"
        problem = distributions.low_noise(loss, self.beta, self.sigma if costs else None, draft=True)
        curves: dict[str, Callable[[Array], Array]] = {
            "plain bound": problem.bound.regret_bound,
            "low-noise bound": lambda r: low_noise_bound(problem.bound, r, self.beta),
            "frontier": problem.frontier.inverse,
        }
        cal, slopes = calibrate(loss), charts.rate_slopes(curves, loss.curve.scale)
        # Without noise the label is sure, and the gap is the stake times H(0) or H(1).
        if costs and self.sigma == 0 and problem.bound.regret_bound(0) == 0:
            order, headline = 1.0, wording.SURE_LABELS
        else:
            order = cal.order or math.nan
            headline = wording.rates_headline(cal, self.beta, (slopes["plain bound"], slopes["low-noise bound"]))
        figures = {
            "stakes": charts.stakes_chart(problem, "|h − γ|" if costs else "|2η − 1|"),
            "rates": charts.rates_chart(curves, slopes, low_noise_exponent(order, self.beta), loss.curve.scale),
        }
        return Scene(figures, *headline)


_witness = remembered(32)(Calibration.witness)


def _numbered(scores: list[float]) -> state.Pairs:
    return tuple(sorted((str(at + 1), score) for at, score in enumerate(scores)))


@remembered(32)
def _problem(cal: Calibration, points: Points) -> Problem:
    return cal.problem([eta for _, eta in points], [mass for mass, _ in points])


@remembered(256)
def _sequence(cal: Calibration) -> tuple[Problem, Array, Regrets]:
    problem = distributions.even_spread(cal)
    scores = stubborn_sequence(problem)
    return problem, scores, problem.regrets(scores)
