"""A panel with all that its sliders can show, computed ahead by the code that draws it in the app."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from calib_core._util.errors import InputError
from calib_core.app.views.panel import Panel, draft_at
from calib_core.export.site.grids import Allowance, coarse_sliders
from calib_core.figures import payload
from calib_core.figures.chart import in_full
from calib_core.figures.scene import Scene, Slider

# Takes the share that is done. It may raise to stop the work.
Progress = Callable[[float], object]
# Size does not quite fall in step with the number of scenes.
_MARGIN = 0.85
_NO_FIGURE = InputError("These values give no figure.")


class SiteFigure(NamedTuple):
    """What the player is given. `steps` says at which values the sliders stop, and `fixed` which had no room."""

    picture: str
    frames: bytes
    steps: str
    fixed: str


def computed(panel: Panel, allowance: Allowance, progress: Progress = lambda share: None) -> SiteFigure:
    """Raises InputError if the panel cannot be drawn, or cannot be made to fit.

    >>> from calib_core.app.views.explorer import Explorer
    >>> figure = computed(Panel(Explorer(), ("risk",), ("eta",)), Allowance(30, 30, 10**6))
    >>> figure.steps
    'η in steps of 0.05'
    """
    sliders, tried = coarse_sliders(panel.sliders, allowance), None
    while sliders != tried:
        figure = _on_grid(panel, sliders, progress)
        if len(figure.frames) <= allowance.size:
            return figure
        share = _MARGIN * allowance.size / len(figure.frames)
        scenes = int(share * math.prod(len(slider.stops) for slider in sliders))
        sliders, tried = coarse_sliders(panel.sliders, allowance._replace(scenes=scenes)), sliders
    raise InputError("These figures do not fit in one file. Compare fewer losses.")


def _is_parameter(slider: Slider) -> bool:
    return "p" in slider.key.split(".")[-2:-1]


def _settings(sliders: Sequence[Slider]) -> str:
    return ", ".join(f"{slider.symbol} = {in_full(slider.value)}" for slider in sliders)


def _parts(scene: Scene) -> object:
    table = scene.table and (scene.table.header, len(scene.table.rows))
    return table, [len(chart.traces) for chart in scene.charts.values()]


def _on_grid(panel: Panel, sliders: Sequence[Slider], progress: Progress) -> SiteFigure:
    live = {slider.key for slider in sliders}
    view = panel.view.with_only(live)
    held = [slider for slider in view.sliders() if slider.key not in live and not _is_parameter(slider)]
    fixed, dropped = _settings(held), [slider for slider in panel.sliders if slider.key not in live]
    # The last key moves fastest. With the light ones there, each set of curves is computed once.
    stops: dict[str, Sequence[float]] = {each.key: each.stops for each in sorted(sliders, key=lambda it: it.is_light)}
    heavy = [slider.key for slider in sliders if not slider.is_light]

    @cache
    def setting(*values: float) -> tuple[Any, str]:
        """The axes and the caption that the app would give these values of the heavy sliders."""
        moved = view.moved(dict(zip(heavy, values, strict=True)))
        return moved.ranges(), "; ".join(filter(None, [moved.subject, fixed]))

    first_ranges, about = setting(*(slider.value for slider in sliders if not slider.is_light))
    first = replace(view.scene(panel.charts, first_ranges, draft=False), mirrored={"subject": about})

    def scenes() -> Iterator[Scene | InputError]:
        combinations = list(product(*stops.values()))
        for done, combination in enumerate(combinations):
            progress(done / len(combinations))
            values = dict(zip(stops, combination, strict=True))
            try:
                ranges, subject = setting(*(values[key] for key in heavy))
                scene = draft_at(view, panel.charts, ranges, values)
            except InputError:
                scene = None
            # Other ranges may bring other columns, for which a frame has no place.
            if isinstance(scene, Scene) and _parts(scene) != _parts(first):
                scene = draft_at(view, panel.charts, first_ranges, values)
            yield replace(scene, mirrored={"subject": subject}) if isinstance(scene, Scene) else _NO_FIGURE

    frames = payload.frames(scenes() if stops else (), stops, panel.base, {}, final=True)
    steps = ", ".join(f"{slider.symbol} in steps of {slider.step:g}" for slider in sliders)
    return SiteFigure(payload.picture(first, sliders, panel.base, about), frames, steps, _settings(dropped))
