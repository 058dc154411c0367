"""Everything that a live panel shows at one setting of its sliders."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np

from calib_core.figures.chart import Chart

Tone = Literal["plain", "good", "bad", "doubt"]


@dataclass(frozen=True)
class Slider:
    """`key` is its URL key. A typed value may lie anywhere within `limits`, between the stops or past them.

    `gaps` are stops known to give no figure. The slider passes over them, and over any that its frames refuse.
    With `only_stops`, a typed value goes to the nearest stop. `extra` is one more, which need not be a step away.
    A light slider moves a mark along curves that stay as they are, so its scenes are quick to compute.
    At each stop of a slow one a loss is analysed anew, so a few of its frames go ahead.
    `moves_with` is the key of a slider that a drag in a figure moves at the same time.
    An optional slider has not been moved, and a figure that is taken away does without it.
    """

    key: str
    symbol: str
    meaning: str
    value: float
    low: float
    high: float
    step: float
    limits: tuple[float, float] | None = None
    only_stops: bool = False
    gaps: tuple[float, ...] = ()
    extra: float | None = None
    is_light: bool = False
    moves_with: str = ""
    is_optional: bool = False
    is_slow: bool = False

    @property
    def stops(self) -> tuple[float, ...]:
        stops = _steps(self.low, self.high, self.step)
        return stops if self.extra is None else tuple(sorted({*stops, self.extra}))


def round_step(least: float) -> float:
    """The first of 1, 2 and 5 times a power of ten that is at least `least`."""
    decade = math.floor(math.log10(least))
    return next(step for size in (1, 2, 5, 10) if (step := float(f"{size}e{decade}")) >= least * (1 - 1e-9))


def moving_groups(sliders: Sequence[Slider]) -> list[tuple[str, ...]]:
    """The sets of keys that need frames: each pair that moves together, and then each slider alone."""
    keys = [slider.key for slider in sliders]
    pairs = [(slider.moves_with, slider.key) for slider in sliders if slider.moves_with in keys]
    return [*pairs, *((key,) for key in keys)]


@lru_cache(maxsize=256)
def _steps(low: float, high: float, step: float) -> tuple[float, ...]:
    steps = low + step * np.arange(round((high - low) / step) + 1)
    return tuple(float(f"{stop:.12g}") if abs(stop) > 1e-9 * step else 0.0 for stop in steps)


@dataclass(frozen=True)
class ShownTable:
    """Rows of text. The first cell of each row names it."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Scene:
    charts: dict[str, Chart]
    headline: str = ""
    tone: Tone = "plain"
    table: ShownTable | None = None
    # Live values that the page shows outside the panel, by key.
    mirrored: Mapping[str, str] = field(default_factory=dict)
