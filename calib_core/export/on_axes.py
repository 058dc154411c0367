"""A drawing on Matplotlib's axes, and as a PDF, SVG or PNG file at the width of a column."""

import io
import warnings
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from calib_core.export.drawing import DASHES, HEIGHT_INCHES, WIDTH_INCHES, Drawing, DrawnAxis, Series
from calib_core.export.labels import in_latex, in_mathtext

_MARKERS = {"circle": "o", "diamond": "D", "square": "s", "triangle-up": "^"}
_FOR_PRINT: Any = {
    # These fonts come with Matplotlib, and match a paper set in Times. Publishers refuse its default, Type 3.
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,
    "font.size": 9,
    "legend.fontsize": 8,
    "axes.linewidth": 0.6,
    "axes.formatter.use_mathtext": True,
    "svg.hashsalt": "calib",
}
_INCHES_PER_KEY_ROW = 0.17
# The limits that `draw` has set, to tell them from the user's.
_FITTED: WeakKeyDictionary[Axes, dict[str, tuple[float, float]]] = WeakKeyDictionary()


def typeset(label: str) -> str:
    text = in_latex(label) if matplotlib.rcParams["text.usetex"] else in_mathtext(label)
    # Matplotlib hides a label that starts with an underscore.
    return f" {text}" if text.startswith("_") else text


def draw(drawing: Drawing, ax: Axes) -> list[Artist]:
    """An artist for each series. Limits that the user has set stay. Others are widened, never narrowed."""
    had = [getattr(ax, f"get_{name}lim")() for name in "xy"]
    is_free = [getattr(ax, f"get_autoscale{name}_on")() for name in "xy"]
    was_empty = not ax.has_data()
    artists = [_drawn(series, ax) for series in drawing.series]
    for name, scale, limits, free in zip("xy", (drawing.x, drawing.y), had, is_free, strict=True):
        _set_up(ax, name, scale)
        shared = getattr(ax, f"get_shared_{name}_axes")().get_siblings(ax)
        is_ours = any(_FITTED.get(each, {}).get(name) == limits for each in shared)
        is_to_scale = scale.is_log or getattr(ax, f"get_{name}scale")() == "linear"
        if (free or is_ours) and is_to_scale:
            ends = [scale.low, scale.high, *(() if was_empty and free else limits)]
            _FITTED.setdefault(ax, {})[name] = getattr(ax, f"set_{name}lim")(
                sorted([min(ends), max(ends)], reverse=bool(limits[0] > limits[1]))
            )
    if drawing.is_square:
        ax.set(aspect="equal", frame_on=False)
    return artists


def _set_up(ax: Axes, name: str, scale: DrawnAxis) -> None:
    axis = getattr(ax, f"{name}axis")
    if scale.is_log:
        ax.set(**{f"{name}scale": "log"})
    if scale.names or not scale.has_ticks:
        axis.set_ticks(range(len(scale.names)), list(map(typeset, scale.names)))
    if scale.has_ticks and not axis.get_label_text():
        axis.set_label_text(typeset(scale.title))


def _drawn(series: Series, ax: Axes) -> Artist:
    # Matplotlib leaves a label with an underscore out of the legend, and keeps it for finding the artist.
    label = typeset(series.name) if series.is_keyed else f"_{series.name}"
    if series.kind == "line":
        dashes = DASHES[series.dash]
        style = (0, dashes) if dashes else "-"
        return ax.plot(series.x, series.y, color=series.colour, lw=series.size[0], ls=style, label=label)[0]
    if series.kind == "dots":
        face, edge = ("none", 0.7) if series.is_open else (series.colour, 0)
        look: dict[str, Any] = {"facecolors": face, "edgecolors": series.colour, "linewidths": edge, "zorder": 2}
        return ax.scatter(series.x, series.y, series.size**2, marker=_MARKERS[series.symbol], label=label, **look)
    if series.kind == "area":
        outline = Path.make_compound_path(*(Path(np.vstack([part, part[:1]]), closed=True) for part in series.parts()))
        return ax.add_patch(PathPatch(outline, facecolor=series.colour, lw=0, label=label))
    right, up = series.direction
    return ax.annotate(
        typeset(series.name),
        (series.x[0], series.y[0]),
        (5 * right, 4 * up),
        textcoords="offset points",
        ha=("center", "left", "right")[right],
        va=("center", "bottom", "top")[up],
        color=series.colour,
    )


def as_file(drawing: Drawing, ending: str) -> bytes:
    """`ending` is "pdf", "svg" or "png". A paper has captions, so the title goes into the file's properties."""
    columns, file = drawing.key_columns, io.BytesIO()
    height = HEIGHT_INCHES + _INCHES_PER_KEY_ROW * -(-len(drawing.key) // columns)
    with matplotlib.style.context(["default", _FOR_PRINT]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((WIDTH_INCHES, height), layout="constrained")
        artists = draw(drawing, figure.subplots())
        if keyed := [artist for artist, series in zip(artists, drawing.series, strict=True) if series.is_keyed]:
            figure.legend(handles=keyed, loc="outside lower center", ncols=columns, frameon=False, columnspacing=1)
        about = {"Title": drawing.title, "Subject" if ending == "pdf" else "Description": drawing.caption}
        dateless = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(ending, {})
        figure.savefig(file, format=ending, dpi=600, metadata=about | dateless)
    return file.getvalue()
