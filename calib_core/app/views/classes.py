"""The page for three classes: one loss under one rule, at one distribution."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core._util.values import remembered
from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views import state
from calib_core.app.views.loss_choice import LossChoice
from calib_core.app.views.panel import Panel, Slide
from calib_core.app.views.wording.doubt import captioned
from calib_core.app.views.wording.three_classes import RULE_NAMES, rules_sentence, short_verdict, verdict_sentence
from calib_core.figures import three_classes as charts
from calib_core.figures.chart import Chart, Readout, Span, round_up
from calib_core.figures.scene import Scene, Slider
from calib_core.figures.three_classes import STEP, Point
from calib_core.losses.loss import Loss
from calib_core.three_classes.analysis import ThreeClasses, multiclass
from calib_core.three_classes.coordinates import lattice
from calib_core.three_classes.judging import ThreeClassVerdict
from calib_core.three_classes.rules import RULES
from calib_core.three_classes.search import searched_digits

TABS = {"main": ("triangle", "risks", "scores"), "bound": ("triangle", "psi"), "rules": tuple(RULES)}
TAB_NAMES = {"main": "At one distribution", "bound": "ν and ψ", "rules": "All five rules"}
_SLIDES = (
    ("where is a wrong class as good?", "main", ("triangle", "risks")),
    ("the best scores", "main", ("triangle", "scores")),
    ("the bound for three classes", "bound", ("triangle", "psi")),
    ("which rules keep it calibrated?", "rules", tuple(RULES)),
)
_STEPS = round(1 / STEP)


class ClassRanges(NamedTuple):
    risk: Span
    score: float
    gap: float


@dataclass(frozen=True)
class Classes(LossChoice):
    """The third probability is what `p1` and `p2` leave."""

    rule: str = state.choice("max", *(name for name in RULES if name != "max"))
    p1: float = state.real(0.45, 0, 1)
    p2: float = state.real(0.35, 0, 1)
    tab: str = state.choice(*TABS)

    @property
    def three(self) -> ThreeClasses:
        return multiclass(self.chosen, self.rule)

    @property
    def p(self) -> Array:
        return np.array([self.p1, self.p2, max(round(1 - self.p1 - self.p2, 14), 0.0)])

    @property
    def subject(self) -> str:
        rule = "" if self.tab == "rules" else f", rule: {RULE_NAMES[self.rule]}"
        return captioned(super().subject + rule, [self.chosen])

    def check(self) -> None:
        if self.p1 + self.p2 > 1 + 1e-12:
            raise InputError(f"p₁ and p₂ add up to {self.p1 + self.p2:.6g}, but may add up to at most 1.")
        _check_margin(self.chosen)

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> tuple[Self, list[str]]:
        """If a link gives only one probability, the other makes room for it."""
        view, notes = super().from_query(query)
        for given, other in (("p1", "p2"), ("p2", "p1")):
            if other not in query:
                view = view.moved({other: min(getattr(view, other), round(1 - getattr(view, given), 14))})
        return view, notes

    def to_query(self) -> dict[str, str]:
        query = super().to_query()
        return query | {key: self.entry(key) for key in ("p1", "p2") if "p1" in query or "p2" in query}

    def charts(self) -> tuple[str, ...]:
        return TABS[self.tab]

    def sliders(self) -> list[Slider]:
        first = Slider("p1", "p₁", "chance of class 1", self.p1, 0, 1, STEP, is_light=True)
        second = Slider("p2", "p₂", "chance of class 2", self.p2, 0, 1, STEP, is_light=True, moves_with="p1")
        return [] if self.tab == "rules" else [first, second]

    def ranges(self) -> ClassRanges | None:
        return None if self.tab == "rules" else _ranges(self.three)

    def scene(self, names: Sequence[str], ranges: ClassRanges, draft: bool) -> Scene:
        if self.tab == "rules":
            every = [multiclass(self.chosen, rule) for rule in RULES]
            return Scene({it.rule: _small_triangle(it) for it in every if it.rule in names}, *rules_sentence(every))
        three = self.three
        point = (_lattice(three).get(tuple(self.p.round(12))) if draft else None) or _point(three, self.p)
        builders: dict[str, Callable[[], Chart]] = {
            "triangle": lambda: charts.triangle_chart(three, point),
            "risks": lambda: charts.risks_chart(point, ranges.risk),
            "scores": lambda: charts.scores_chart(point, ranges.score),
            "psi": lambda: charts.bound_chart(three, point, ranges.gap),
        }
        return Scene({name: builders[name]() for name in names}, *verdict_sentence(three))

    def slides(self) -> list[Slide]:
        return [Slide(self.slide_title(title), Panel(replace(self, tab=tab), names)) for title, tab, names in _SLIDES]

    def typeset(self, charts: Sequence[str]) -> list[str]:
        return [*super().typeset(charts), *([] if self.tab == "rules" else [RULES[self.rule].equation])]


def _small_triangle(three: ThreeClasses) -> Chart:
    chart = charts.triangle_chart(three, None, RULE_NAMES[three.rule])
    traces = [trace | {"showlegend": False} for trace in chart.traces]
    return replace(chart, traces=traces, readouts=(Readout(three.rule, "calibrated", short_verdict(three)),))


def _point(three: ThreeClasses, p: Array) -> Point:
    return Point(p, searched_digits(three.class_risks(p), three.loss.curve.scale), three.minimizer(p))


@remembered(4)
def _lattice(three: ThreeClasses) -> dict[tuple[float, ...], Point]:
    """Every point that a drag can reach. They are solved together in the time that a few would take one by one."""
    p = lattice(_STEPS).T
    return {tuple(each.p.round(12)): each for each in map(Point, *_point(three, p))}


@remembered(16)
def _ranges(three: ThreeClasses) -> ClassRanges:
    p, scale = 0.94 * lattice(6).T + 0.02, three.loss.curve.scale
    _, risks, scores = _point(three, np.vstack([p, np.eye(3)]))
    lowest, unit = float(risks.min()), three.loss.curve.score_scale
    floor = lowest if abs(lowest) > 10 * scale else min(lowest, 0.0)
    sizes = np.abs(scores[: len(p)])
    reach = round_up(1.2 * max(2 * unit, sizes[sizes < 16 * max(unit, 0.5)].max(initial=0)))
    ceiling = floor + round_up(1.08 * (risks.max() - floor) or scale)
    return ClassRanges((floor, ceiling), reach, charts.highest_gap(three))


@PICTURES.runs(remember=64)
def _check_margin(loss: Loss) -> None:
    multiclass(loss)


@PICTURES.runs(remember=64)
def verdict_of(loss: Loss, rule: str) -> ThreeClassVerdict:
    return multiclass(loss, rule).verdict
