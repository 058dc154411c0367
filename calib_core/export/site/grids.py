"""Which values of a panel's sliders are computed ahead. They all move together, so every combination is needed."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from calib_core.figures.scene import Slider

_FEWEST_STOPS = 5
# A light slider is the one that is dragged most, and its stops cost least.
_LIGHT_TO_OTHERS = 3
_ROUND_STEPS = (1, 2, 2.5, 5)
# η = 0.75 is the usual example, and 0.025 is hardly coarser.
_MISSING_A_QUARTER = 0.02


class Allowance(NamedTuple):
    """The most that one panel may take: scenes, combinations of the sliders that are not light, and bytes."""

    scenes: int
    curves: int
    size: int

    def times(self, share: float) -> "Allowance":
        return Allowance(*(int(each * share) for each in self))


def coarse_sliders(sliders: Sequence[Slider], allowance: Allowance) -> list[Slider]:
    """The sliders with as many stops as are allowed, each at its present value. Of too many, the last are left out.

    >>> eta = Slider("eta", "η", "", 0.73, 0, 1, 0.01)
    >>> coarse_sliders([eta], Allowance(6, 6, 0))[0].stops
    (0.0, 0.25, 0.5, 0.73, 0.75, 1.0)
    """
    ladders = [_ladder(slider) for slider in sliders]
    while True:
        now = [ladder[0] for ladder in ladders]
        has_too_many_curves = math.prod(len(each.stops) for each in now if not each.is_light) > allowance.curves
        if not has_too_many_curves and math.prod(len(each.stops) for each in now) <= allowance.scenes:
            return now
        helpful = [each for each in ladders if each[1:] and not (has_too_many_curves and each[0].is_light)]
        if not helpful:
            return coarse_sliders(sliders[:-1], allowance) if sliders[1:] else now
        max(helpful, key=lambda ladder: _fineness(ladder[0])).pop(0)


def _fineness(slider: Slider) -> tuple[float, str]:
    # The key settles a tie, so that the order of the sliders does not.
    return len(slider.stops) / (_LIGHT_TO_OTHERS if slider.is_light else 1), slider.key


def _ladder(slider: Slider) -> list[Slider]:
    """The slider as it is, then with ever longer round steps."""
    rungs, decade = [_closed(slider)], math.floor(math.log10(slider.step))
    for step in (float(f"{size}e{power}") for power in range(decade, decade + 4) for size in _ROUND_STEPS):
        first, last = math.ceil(slider.low / step - 1e-9), math.floor(slider.high / step + 1e-9)
        suits = (step / slider.step).is_integer() if slider.only_stops else step != _MISSING_A_QUARTER
        if step > slider.step and last - first + 1 >= _FEWEST_STOPS and suits:
            low, high = (float(f"{end * step:.12g}") for end in (first, last))
            rungs.append(_closed(replace(slider, low=low, high=high, step=step)))
    return rungs


def _closed(slider: Slider) -> Slider:
    """With no values but its stops, of which the present value is one."""
    limits = min(slider.low, slider.value), max(slider.high, slider.value)
    extra = slider.extra if slider.value in slider.stops else slider.value
    return replace(slider, limits=limits, only_stops=True, extra=extra)
