"""A chart's data, as the screen has it, read into the few things that a printed figure is made of.

The data may come from a browser, so nothing is taken over as it is: every field is a number, a known word or a label.
"""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError

MOST_SERIES, MOST_POINTS, _LONGEST_LABEL, _LONGEST_CAPTION = 200, 100_000, 200, 6000
# On and off, in widths of the line.
DASHES = {
    "solid": (),
    "dot": (1, 1.7),
    "dash": (4, 2),
    "dashdot": (5, 1.7, 1, 1.7),
    "longdash": (7, 2),
    "longdashdot": (8, 1.7, 1, 1.7),
}
SYMBOLS = ("circle", "diamond", "square", "triangle-up")
# A printed column is about half as wide as a figure on the screen.
POINTS_PER_PIXEL = 0.5
WIDTH_INCHES, HEIGHT_INCHES = 3.3, 2.4
# What fits across that width, in the key's type.
_LETTERS, _LETTERS_PER_SWATCH = 60, 8


class Colour(NamedTuple):
    """Each part is from 0 to 1."""

    red: float
    green: float
    blue: float
    opacity: float = 1.0


@dataclass(frozen=True)
class DrawnAxis:
    """An axis. `names` stand for the ticks at 0, 1, 2, …"""

    title: str
    low: float
    high: float
    is_log: bool
    has_ticks: bool
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Series:
    """NaN parts a line or an area. `size` is a line's width, or the dots' diameters, in points.

    A "label" is the text `name` beside its point, in the `direction` given as steps right and up.
    """

    kind: Literal["line", "dots", "area", "label"]
    name: str
    is_keyed: bool
    x: Array
    y: Array
    colour: Colour
    size: Array
    dash: str = "solid"
    symbol: str = "circle"
    is_open: bool = False
    direction: tuple[int, int] = (0, 1)

    def parts(self) -> list[Array]:
        """The runs of points between NaNs, each as rows of x and y."""
        points = np.column_stack([self.x, self.y])
        runs = np.split(points, np.flatnonzero(np.isnan(points).any(axis=1)))
        return [kept for run in runs if (kept := run[~np.isnan(run).any(axis=1)]).size]


@dataclass(frozen=True)
class Drawing:
    title: str
    caption: str
    x: DrawnAxis
    y: DrawnAxis
    series: tuple[Series, ...]
    # Whether it is a shape: without axes, and with a unit as long upward as across.
    is_square: bool = False

    @classmethod
    def of(cls, figure: Mapping[str, Any]) -> "Drawing":
        """From what `Chart.figure` gives, or the player holds, with any title and caption. Else raises InputError."""
        try:
            traces, layout = figure["data"], figure["layout"]
            if len(traces) > MOST_SERIES or sum(len(trace["x"]) for trace in traces) > MOST_POINTS:
                raise InputError(f"A figure may have at most {MOST_SERIES} series and {MOST_POINTS:,} points.")
            x, y = _scale(layout["xaxis"]), _scale(layout["yaxis"])
            series = tuple(each for each in map(_series, traces) if each.parts())
            caption = " ".join(figure.get("caption", "")[:_LONGEST_CAPTION].split())
            return cls(_label(figure.get("title", "")), caption, x, y, series, "scaleanchor" in layout["yaxis"])
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise InputError("This is not the data of a figure.") from None

    @property
    def key(self) -> list[Series]:
        return [each for each in self.series if each.is_keyed]

    @property
    def key_columns(self) -> int:
        """As many as fit side by side."""
        widths = sorted((len(each.name) + _LETTERS_PER_SWATCH for each in self.key), reverse=True)
        return max((count for count in range(2, min(len(widths), 4) + 1) if sum(widths[:count]) <= _LETTERS), default=1)


def _label(text: str) -> str:
    return " ".join(html.unescape(text[:_LONGEST_LABEL]).split())


def _scale(axis: Mapping[str, Any]) -> DrawnAxis:
    is_log = axis["type"] == "log"
    low, high = (10.0 ** float(end) if is_log else float(end) for end in axis["range"])
    if not (np.isfinite(high - low) and low < high and (low > 0 or not is_log)):
        raise ValueError
    names = tuple(map(_label, axis.get("ticktext", ())[:MOST_SERIES]))
    return DrawnAxis(_label(axis["title"]["text"]), low, high, is_log, bool(axis.get("visible", True)), names)


def _colour(text: str, opacity: float = 1.0) -> Colour:
    if text.startswith("#"):
        parts = [*bytes.fromhex(text[1:7]), 1.0]
    else:
        parts = [float(part) for part in re.findall(r"[\d.]+", text)]
    red, green, blue, own = parts
    return Colour(*np.clip([red / 255, green / 255, blue / 255, own * float(opacity)], 0, 1).tolist())


def _size(pixels: Any, count: int = 1) -> Array:
    return (
        np.clip(np.nan_to_num(np.broadcast_to(np.asarray(pixels, dtype=np.float64), count)), 0, 60) * POINTS_PER_PIXEL
    )


def _series(trace: Mapping[str, Any]) -> Series:
    x, y = np.array([trace["x"], trace["y"]], dtype=np.float64).reshape(2, len(trace["x"]))
    x, y = (np.where(np.isfinite(part), part, np.nan) for part in (x, y))
    name, is_keyed = _label(trace["name"]), bool(trace["showlegend"])
    if "fill" in trace:
        return Series("area", name, is_keyed, x, y, _colour(trace["fillcolor"]), _size(0))
    if trace["mode"] == "lines":
        line = trace["line"]
        dash = line["dash"] if line["dash"] in DASHES else "solid"
        return Series("line", name, is_keyed, x, y, _colour(line["color"]), _size(line["width"]), dash)
    if trace["mode"] == "markers":
        marker = trace["marker"]
        spelled = marker.get("symbol", "circle")
        symbol = next((each for each in SYMBOLS if spelled.startswith(each)), "circle")
        colour, size = _colour(marker["color"], marker.get("opacity", 1.0)), _size(marker["size"], x.size)
        return Series("dots", name, is_keyed, x, y, colour, size, symbol=symbol, is_open=spelled.endswith("open"))
    place = trace["textposition"]
    direction = ("right" in place) - ("left" in place), ("top" in place) - ("bottom" in place)
    colour = _colour(trace["textfont"]["color"])
    return Series("label", _label(trace["text"]), False, x[:1], y[:1], colour, _size(0), direction=direction)
