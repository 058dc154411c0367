"""Charts of the cost-sensitive bound."""

from collections.abc import Callable, Sequence

import numpy as np

from calib_core._util.arrays import Array
from calib_core.costs.bound import CostBound
from calib_core.costs.guarantees import Kind, guarantee, objection
from calib_core.costs.simulation import Estimate
from calib_core.figures import theme
from calib_core.figures.chart import (
    Axis,
    Chart,
    Readout,
    Trace,
    answers,
    between,
    dots,
    finite_max,
    line,
    markers,
    round_up,
    segments,
    shown,
)
from calib_core.figures.key import key_entries
from calib_core.theory.rates import measured_slope
from calib_core.theory.regret import Regrets

SLOPE_WINDOW = (0.005, 0.02)
GUARANTEES: dict[Kind, tuple[str, theme.Style]] = {
    "envelope": ("variance envelope", theme.Style("#27a5b8", "longdash", 2)),
    "A": ("(A) bounded variance", theme.Style(theme.WRONG.colour, "dashdot", 2)),
    "B": ("(B) sub-Gaussian", theme.Style("#a88a00", "dash", 2)),
}
_CLASSIFIERS = {
    "shifted": (theme.GAP, "circle"),
    "noisy": (theme.NEGATIVE, "diamond"),
    "shrunken": (theme.BEST, "square"),
}


def _eps(bound: CostBound, axis: Axis) -> Array:
    grid = np.geomspace(axis.span[0], 4 * axis.span[1], 90) if axis.log else np.linspace(0, bound.max_eps, 90)
    return np.append(grid[grid < bound.max_eps], bound.max_eps)


def _slope(key: str, name: str, curve: Callable[[Array], Array]) -> Readout:
    return Readout(f"slope {key}", f"slope of {name}", shown(measured_slope(curve, *SLOPE_WINDOW), 3))


def bound_chart(bounds: list[CostBound], r: float, axes: tuple[Axis, Axis]) -> Chart:
    """ψ_φ** for each loss, and where it meets the surrogate regret r."""
    eps, entries = _eps(bounds[0], axes[0]), key_entries([bound.loss for bound in bounds])
    traces, readouts = markers(line(axes[0].span, [r, r], theme.GUIDE, f"surrogate regret {shown(r)}")), []
    for at, (bound, (style, name)) in enumerate(zip(bounds, entries, strict=True)):
        most = bound.regret_bound(r)
        traces += [line(eps, bound.psi(eps), style, name), *markers(dots(most, bound.psi(most), style, size=8))]
        readout = Readout(f"bound {at}", name if at else f"most regret: {name}", shown(most, 3))
        readouts.append(_slope(str(at), name, bound.psi) if axes[0].log else readout)
    return Chart(
        "The bound ψ**: higher promises more",
        "The least surrogate regret that each regret forces. A dot marks the most regret at the dotted level.",
        *axes,
        traces,
        tuple(readouts),
    )


def guarantee_chart(
    bound: CostBound, layers: Sequence[str], estimates: tuple[Array, Estimate] | None, axes: tuple[Axis, Axis]
) -> Chart:
    """One loss's bound, with the chosen layers. A guarantee whose assumption fails has an empty line."""
    eps = _eps(bound, axes[0])
    (style,) = theme.loss_styles([bound.loss.name])
    traces: list[Trace] = [
        line(eps, bound.psi(eps), theme.Style(style.colour, width=4), f"ψ** of {bound.loss.short_name}")
    ]
    readouts = [_slope("psi", "ψ**", bound.psi)]
    if "gap" in layers:
        traces.append(dots(np.abs(bound.model.stake), bound.gap, theme.GAP, "H at each x", True, 4))
    if "nu" in layers:
        edges, heights = bound.steps
        traces.append(
            line(np.append(0, edges.repeat(2))[:-1], heights.repeat(2), theme.NU.thin("solid"), "ψ, before the hull")
        )
    for kind, (name, look) in GUARANTEES.items():
        if kind in layers:
            fails = objection(bound, kind)
            curve = (lambda at: at * np.nan) if fails else guarantee(bound, kind)
            drawn = slice(0 if fails else None)
            traces.append(line(eps[drawn], curve(eps)[drawn], look, name))
            readouts.append(_slope(kind, kind if kind == "envelope" else f"({kind})", curve))
    if estimates:
        at, (value, low, high) = estimates
        floor = axes[1].span[0]
        traces.append(segments(at, np.maximum(low, floor), high, theme.Style(theme.INK, width=1.2)))
        traces.append(
            dots(at, value, theme.Style(theme.INK), "simulated H, 95% interval", True, 7, symbol="circle-open")
        )
    return Chart(
        "The bound and its guarantees",
        "Guarantees use only the size of the noise, so they lie under the bound computed from its exact law.",
        *axes,
        traces,
        tuple(readouts),
    )


def noise_chart(bounds: list[CostBound], r: float, sigma: float, sweep: tuple[Array, Array], top: float) -> Chart:
    """The guaranteed regret against σ. `sweep` holds the values of σ, and a row of regrets for each loss."""
    entries = key_entries([bound.loss for bound in bounds])
    traces, readouts = markers(line([sigma] * 2, [0, top], theme.GUIDE)), []
    for at, (bound, row, (style, name)) in enumerate(zip(bounds, sweep[1], entries, strict=True)):
        most = bound.regret_bound(r)
        traces += answers(line(sweep[0], row, style, name), *markers(dots(sigma, most, style)))
        readouts.append(Readout(f"guaranteed {at}", name, shown(most, 3)))
    return Chart(
        "What noise costs: lower is better",
        "The most regret that the chosen surrogate regret allows, against the noise σ.",
        Axis("noise σ", (0.0, float(sweep[0][-1]))),
        Axis(f"guaranteed regret at surrogate regret {shown(r)}", (0.0, top)),
        traces,
        tuple(readouts),
    )


def classifier_chart(bound: CostBound, classifiers: dict[str, Regrets]) -> Chart:
    """The axes fit the classifiers. They are linear, since a shrunken score has regret 0."""
    reach, top = (round_up(1.1 * finite_max([each[part] for each in classifiers.values()])) for part in (0, 1))
    axes = Axis("regret ε", (0.0, reach)), Axis("surrogate regret", (0.0, top))
    eps, frontier = _eps(bound, axes[0]), bound.problem.frontier
    psi = bound.psi(eps)
    (style,) = theme.loss_styles([bound.loss.name])
    return Chart(
        "Simulated classifiers stay above the bound",
        "Each point is a classifier's regret and surrogate regret. None can lie under the bound or the frontier.",
        *axes,
        [
            between(eps, 0 * eps, psi, theme.WRONG, "impossible", 0.1),
            line(eps, psi, theme.Style(style.colour, width=3), f"ψ** of {bound.loss.short_name}"),
            line(frontier.x, frontier.y, theme.FRONTIER, "frontier of this population"),
            *(
                dots(*classifiers[name], look, f"{name} best score", True, 8, symbol=symbol, opacity=0.8)
                for name, (look, symbol) in _CLASSIFIERS.items()
            ),
        ],
    )
