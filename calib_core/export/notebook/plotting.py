"""`plot` for each kind of result. The charts are those of the app."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from calib_core._util.arrays import checked, number
from calib_core._util.errors import InputError
from calib_core.app.views.wording.three_classes import RULE_NAMES
from calib_core.costs.bound import CostBound
from calib_core.export import on_axes
from calib_core.export.drawing import Drawing, Series
from calib_core.figures import abstaining, calibration, cost_bounds, probabilities, ranking, three_classes
from calib_core.figures.chart import Axis, Chart, in_full, round_up
from calib_core.figures.key import with_values
from calib_core.losses.changes import FLIP, FLIP_NEG, FLIP_POS, THRESHOLD
from calib_core.losses.loss import Loss
from calib_core.targets.abstaining import Abstention
from calib_core.targets.ranking import Ranking
from calib_core.theory.calibration import Calibration
from calib_core.theory.links.link import Link
from calib_core.three_classes.analysis import ThreeClasses

# By name, a chart with its mark at some η or surrogate regret.
_Charts = dict[str, Callable[[Any], Chart]]
_USUAL_MARK = 0.75
_SYMBOLS = {THRESHOLD: "γ", FLIP: "ρ", FLIP_POS: "ρ₊", FLIP_NEG: "ρ₋"}
# These have several quantities of one loss. In the others the main line stands for the loss, and is named after it.
_SEVERAL = ("risk", "infima", "guarantees", "triangle", "strip", "scores", "pairs")


def plot(
    result: Any, name: str | None, ax: Axes | None, eta: ArrayLike | None, r: float | None, style: Mapping[str, Any]
) -> Axes:
    charts = _charts_of(result)
    name = next(iter(charts)) if name is None else name
    if not isinstance(name, str) or name not in charts:
        raise InputError(f"There is no chart called {str(name)[:40]!r}. Choose from: {', '.join(charts)}.")
    if isinstance(result, ThreeClasses) and (eta, r) != (None, None):
        raise InputError("A chart for three classes takes neither eta nor r.")
    mark, unused = (r, eta) if isinstance(result, CostBound) else (eta, r)
    if unused is not None:
        raise InputError("A cost bound takes r, and the other results take eta.")
    at = _USUAL_MARK if mark is None else mark
    if isinstance(result, Ranking):
        chart = charts[name](_three_items(result, eta))
    else:
        chart = charts[name](number(at, "eta", 0, 1) if r is None else number(at, "r", 0))
    drawing = Drawing.of((chart.unmarked() if mark is None else chart).figure())
    series = list(drawing.series)
    lines = [each for each in series if each.kind == "line" and each.is_keyed]
    # Guides have fewer points than any curve.
    main = next((each for each in lines if each.x.size > 2), None)
    series = [each for each in series if each is main or main is None or not _is_same(each, main)]
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots()[1]
    known = set(ax.get_legend_handles_labels()[1])
    for artist, each in zip(on_axes.draw(replace(drawing, series=tuple(series)), ax), series, strict=True):
        if each is main:
            own = {} if name in _SEVERAL else _own_style(result, ax, known)
            artist.set(**own | normalize_kwargs(dict(style), Line2D))
        elif artist.get_label() in known:
            artist.set_label(f"_{artist.get_label()}")
    return ax


def _own_style(result: Any, ax: Axes, taken: set[str]) -> dict[str, Any]:
    """The next colour of the axes' cycle, as any plotted line takes."""
    (probe,) = ax.plot([], [])
    probe.remove()
    loss = result if isinstance(result, Loss) else result.loss
    look = {"color": probe.get_color(), "linestyle": probe.get_linestyle(), "linewidth": probe.get_linewidth()}
    settings = dict(loss.general.settings if loss.general else ())
    if isinstance(result, Calibration) and result.threshold != 0.5:
        settings[THRESHOLD] = result.threshold
    if isinstance(result, Abstention):
        settings |= {"cost": result.cost, "upper cut" if sum(result.cuts) else "δ": float(f"{result.cuts[1]:.4g}")}
    remarks = (f"{_SYMBOLS.get(name, name)} = {in_full(value)}" for name, value in settings.items())
    rule = f", {RULE_NAMES[result.rule]}" if isinstance(result, ThreeClasses) else ""
    name = with_values(loss, loss.params, *remarks) + rule
    labels = (on_axes.typeset(f"{name}, no. {at}" if at > 1 else name) for at in count(1))
    return look | {"label": next(label for label in labels if label not in taken)}


def _is_same(one: Series, other: Series) -> bool:
    if one.kind != other.kind or one.x.shape != other.x.shape:
        return False
    return bool(np.allclose([one.x, one.y], [other.x, other.y], rtol=1e-6, atol=0, equal_nan=True))


def _charts_of(result: Any) -> _Charts:
    if isinstance(result, Calibration):
        return _calibration_charts(result)
    if isinstance(result, CostBound):
        return _cost_charts(result)
    if isinstance(result, Link):
        return _link_charts(result)
    if isinstance(result, ThreeClasses):
        return {
            "psi": lambda _: three_classes.bound_chart(result, None, three_classes.highest_gap(result)),
            "triangle": lambda _: three_classes.triangle_chart(result, None),
        }
    if isinstance(result, Abstention):
        return {
            "psi": lambda eta: abstaining.psi_chart(result, eta, abstaining.highest_nu(result)),
            "gap": lambda eta: abstaining.gap_chart(result, eta, abstaining.AbstainRanges.fitting(result)),
            "risk": lambda eta: abstaining.risk_chart(result, eta, abstaining.AbstainRanges.fitting(result)),
            "strip": lambda eta: abstaining.strip_chart(result, eta),
        }
    if isinstance(result, Ranking):
        axes = partial(ranking.RankRanges.fitting, result)
        return {
            "scores": lambda point: ranking.scores_chart(point, axes(point).score),
            "pairs": lambda point: ranking.pairs_chart(point, axes(point).score),
            "pairwise": lambda point: ranking.pairwise_chart(result, point, axes(point)),
            "classifier": lambda point: ranking.classifier_chart(result, point, axes(point)),
        }
    return {"loss": lambda _: _loss_chart(result)}


def _three_items(pairs: Ranking, eta: ArrayLike | None) -> ranking.Ranked:
    chances = checked(ranking.USUAL_CHANCES if eta is None else eta, "eta", 0, 1)
    if chances.shape != (3,):
        raise InputError("A chart for ranking takes the chances of three items as eta.")
    return ranking.ranked(pairs, chances[None], (1, 1, 1))[0]


def _loss_chart(loss: Loss) -> Chart:
    """Its two sides and the 0/1 step, without the classic losses that the app lays behind them."""
    chart = calibration.loss_chart(loss, calibration.Ranges.fitting([loss], 0.5), [], loss, False)
    return replace(chart, traces=chart.traces[:3])


def _calibration_charts(cal: Calibration) -> _Charts:
    ranges = calibration.Ranges.fitting([cal.loss], cal.threshold)
    ranges = replace(ranges, gap=1.04 * calibration.gap_curve(cal)[1].max() or ranges.gap)
    return {
        "psi": lambda eta: calibration.psi_chart(cal, eta, ranges, []),
        "gap": lambda eta: calibration.gap_chart(cal, eta, ranges, []),
        "risk": lambda eta: calibration.risk_chart(cal, eta, ranges),
        "infima": lambda eta: calibration.infima_chart(cal, eta, ranges),
        "minimizer": lambda eta: calibration.minimizer_chart(cal, eta, ranges),
        "loss": lambda _: _loss_chart(cal.loss),
    }


def _cost_charts(bound: CostBound) -> _Charts:
    axes = Axis("regret ε", (0.0, bound.max_eps or 1.0)), Axis("surrogate regret", (0.0, round_up(bound.gap.max())))
    return {
        "psi": lambda r: cost_bounds.bound_chart([bound], r, axes),
        "gap": lambda _: cost_bounds.guarantee_chart(bound, ("gap", "nu"), None, axes),
        "guarantees": lambda _: cost_bounds.guarantee_chart(bound, tuple(cost_bounds.GUARANTEES), None, axes),
    }


def _link_charts(link: Link) -> _Charts:
    ranges = probabilities.LinkRanges.fitting([link], with_weights=True, with_table=False)
    return {
        "reliability": lambda eta: probabilities.reliability_chart([link], eta),
        "link": lambda eta: probabilities.link_chart([link], eta, ranges),
        "inverse": lambda eta: probabilities.inverse_chart([link], eta, ranges),
        "weight": lambda eta: probabilities.weight_chart([link], eta, ranges),
        "risk": lambda eta: probabilities.risk_chart([link], eta, ranges),
        "correction": lambda eta: probabilities.correction_chart(link, eta),
    }
