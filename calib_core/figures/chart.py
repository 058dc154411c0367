"""A chart as plain Plotly data. Plotly's own classes validate too slowly to build a slider's frames."""

import html
import json
import math
from copy import copy
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array
from calib_core.figures.theme import TEMPLATE, Style

Trace: TypeAlias = dict[str, Any]
Span: TypeAlias = tuple[float, float]
_PINNED = "pinned"
MOST_DIGITS = 15


@dataclass(frozen=True)
class Axis:
    title: str
    span: Span
    log: bool = False
    ticks: bool = True
    # Names for the ticks at 0, 1, 2, …
    names: tuple[str, ...] = ()

    def layout(self) -> dict[str, Any]:
        low, high = (math.log10(end) for end in self.span) if self.log else self.span
        pad = 0.02 * (high - low)
        layout = {
            "title": {"text": escape(self.title), "standoff": 6},
            "range": [low - pad, high + pad],
            "visible": self.ticks,
        }
        if not self.log and 1e3 < high - low < 1e10:
            layout |= {"exponentformat": "none", "separatethousands": True}
        if self.names:
            layout |= {
                "tickvals": list(range(len(self.names))),
                "ticktext": list(map(escape, self.names)),
                "zeroline": False,
            }
        return layout | ({"type": "log", "dtick": max(1, round((high - low) / 5))} if self.log else {"type": "linear"})

    @property
    def limits(self) -> Span:
        """How far off the axis a browser can still draw toward a value."""
        low, high = self.span
        return (low * 1e-9, high * 1e9) if self.log else (low - 200 * (high - low), high + 200 * (high - low))

    def confine(self, values: Array) -> Array:
        """Values beyond the `limits`, infinite ones too, moved onto them. A log axis has no place for 0."""
        low, high = self.limits
        confined = np.minimum(np.maximum(values, low), high)
        return np.where(values > 0, confined, np.nan) if self.log else confined


@dataclass(frozen=True)
class Readout:
    """A labelled number under a chart. `key` is unique on the page."""

    key: str
    label: str
    value: str


@dataclass(frozen=True)
class Chart:
    """Across a slider's frames a chart keeps its axes and its list of traces; only their data changes.

    Give it true values, infinite ones too. It moves those that cannot be drawn where they are, and keeps their
    true values for export in the trace's `text`: JSON rows of [axis, index, value], or "" if none was moved.
    """

    title: str
    description: str
    x: Axis
    y: Axis
    traces: list[Trace]
    readouts: tuple[Readout, ...] = ()
    # Whether a unit is as long on both axes.
    is_square: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "traces", [self._placed(trace) for trace in self.traces])

    def _placed(self, trace: Trace) -> Trace:
        placed = dict(trace)
        pinned = placed.pop(_PINNED, False)
        exported = bool(trace["name"]) and "fill" not in trace
        if not (pinned or exported):
            return placed
        moved: list[tuple[str, int, str]] = []
        for key, axis in (("x", self.x), ("y", self.y)):
            values, (low, high) = trace[key], axis.span if pinned else axis.limits
            off = ((values < low) | (values > high)).nonzero()[0]
            if off.size:
                placed[key] = np.clip(values, low, high) if pinned else axis.confine(values)
                moved += [(key, at, repr(value)) for at, value in zip(off.tolist(), values[off].tolist(), strict=True)]
        if exported:
            placed["text"] = json.dumps(moved) if moved else ""
            if pinned and moved:  # Hovering would read out the edge as the value.
                placed["hoverinfo"] = "name"
        return placed

    def figure(self) -> dict[str, Any]:
        """What `plotly.graph_objects.Figure` and Plotly.js take."""
        data = [trace | {"x": self.x.confine(trace["x"]), "y": self.y.confine(trace["y"])} for trace in self.traces]
        return {"data": data, "layout": {"template": TEMPLATE, **self.axes()}}

    def unmarked(self) -> "Chart":
        """Without its `markers`."""
        bare = copy(self)  # A new chart would place the traces again, and forget their true values.
        object.__setattr__(bare, "traces", [trace for trace in self.traces if "legendgroup" not in trace])
        return bare

    def axes(self) -> dict[str, Any]:
        x, y = self.x.layout(), self.y.layout()
        if self.is_square:
            x, y = x | {"fixedrange": True}, y | {"fixedrange": True, "scaleanchor": "x"}
        return {"xaxis": x, "yaxis": y}


def escape(text: str) -> str:
    """Plotly reads a subset of HTML in its labels; this keeps a typed formula text."""
    return html.escape(text, quote=False)


def _trace(x: ArrayLike, y: ArrayLike, name: str, keyed: bool, **rest: Any) -> Trace:
    return {
        "type": "scatter",
        "x": np.atleast_1d(np.asarray(x, dtype=np.float64)),
        "y": np.atleast_1d(np.asarray(y, dtype=np.float64)),
        "name": escape(name),
        "showlegend": keyed and bool(name),
        "hoverinfo": "x+y+name" if name else "skip",
        **rest,
    }


def line(x: ArrayLike, y: ArrayLike, style: Style, name: str = "", keyed: bool = True) -> Trace:
    """A named trace is exported, and listed in the chart's key unless `keyed` is off."""
    return _trace(
        x,
        y,
        name,
        keyed,
        mode="lines",
        line={"color": style.colour, "dash": style.dash, "width": style.width, "simplify": False},
    )


def dots(
    x: ArrayLike,
    y: ArrayLike,
    style: Style,
    name: str = "",
    keyed: bool = False,
    size: Any = 10,
    **marker: Any,
) -> Trace:
    return _trace(x, y, name, keyed, mode="markers", marker={"color": style.colour, "size": size, **marker})


def label(x: ArrayLike, y: ArrayLike, text: str, style: Style, position: str = "top center") -> Trace:
    """Text beside a point. The unseen marker sets it clear of a real one."""
    words = {"text": escape(text), "textposition": position, "textfont": {"color": style.colour, "weight": 600}}
    return _trace(x, y, "", False, mode="markers+text", marker={"size": 11, "opacity": 0}, **words)


def segments(x: Array, low: Array, high: Array, style: Style, name: str = "") -> Trace:
    """Upright strokes, such as intervals."""
    return line(
        np.column_stack([x, x, x * np.nan]).ravel(), np.column_stack([low, high, x * np.nan]).ravel(), style, name
    )


def area(x: ArrayLike, y: ArrayLike, style: Style, name: str = "", opacity: float = 0.16) -> Trace:
    """The inside of a polygon. NaN separates several."""
    edge = {"width": 0, "simplify": False}
    trace = _trace(x, y, name, True, mode="lines", fill="toself", fillcolor=style.tint(opacity), line=edge)
    return trace | {"hoverinfo": "skip"}


def between(x: Array, low: Array, high: Array, style: Style, name: str = "", opacity: float = 0.16) -> Trace:
    return area(np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]), style, name, opacity)


def bands(spans: list[Span], height: Span, style: Style, name: str = "", opacity: float = 0.12) -> Trace:
    """Vertical strips over ranges of x."""
    x = [corner for low, high in spans for corner in (low, high, high, low, math.nan)]
    return area(x, [height[0], height[0], height[1], height[1], math.nan] * len(spans), style, name, opacity)


def answers(*traces: Trace) -> list[Trace]:
    """Traces that the lecture view withholds while the answers are hidden."""
    return [trace | {"meta": "answer"} for trace in traces]


def markers(*traces: Trace) -> list[Trace]:
    """Traces that only show where a slider stands, which a printed figure can do without."""
    return [trace | {"legendgroup": "marker"} for trace in traces]


def pinned(*traces: Trace) -> list[Trace]:
    """The traces, with any point that lies off the axes drawn at the edge. It is exported with its true value.

    `pinned(dots(0.9, math.inf, style, "t*"))` puts a dot at the top of the chart, and `inf` in its CSV.
    """
    return [trace | {_PINNED: True} for trace in traces]


def shown(value: float, digits: int = 4) -> str:
    """A number for a read-out."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "+∞" if value > 0 else "−∞"
    text = f"{value + 0.0:.{digits}g}"
    return f"{float(text):,.0f}" if "e+" in text and abs(value) < 1e9 else text


def in_full(value: float) -> str:
    """A number that was given rather than computed, with all its digits: `in_full(0.999999)` is not "1"."""
    return shown(value, MOST_DIGITS)


def finite_max(values: ArrayLike) -> float:
    """The largest finite one of `values`, and at least 0, to fit an axis to: `finite_max([2, math.inf])` is 2."""
    array = np.asarray(values, dtype=np.float64)
    return float(array[np.isfinite(array)].max(initial=0.0))


def round_up(value: float) -> float:
    """The next round number, so that an axis changes seldom."""
    if not 0 < value < math.inf:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(value))
    return next(
        step * decade for step in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if step * decade >= value * (1 - 1e-6)
    )
