"""A drawing as a pgfplots picture that holds its own data."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from calib_core._util.arrays import Array
from calib_core.export.drawing import DASHES, Colour, Drawing, DrawnAxis, Series
from calib_core.export.labels import in_latex

_MARKS = {"circle": ("*", "o"), "diamond": ("diamond*", "diamond"), "square": ("square*", "square")}
# What each mark's size is multiplied by, for it to have the area of a circle.
_SAME_AREA = {"circle": 1.0, "diamond": 1.45, "square": 0.89, "triangle-up": 1.55}
# TeX cannot hold a length above 5.7 m, so a point is moved in to this many widths of its axis beyond it.
_FARTHEST = 20
_FLATTEST = 1e-2
_MOST_FOR_PDFLATEX = 10_000


def as_file(drawing: Drawing) -> bytes:
    """A picture that a paper can input. Compiled alone, it makes a document of its own."""
    (x, dx), (y, dy) = map(_lowered, (drawing.x, drawing.y))
    drawing = replace(drawing, x=x, y=y, series=tuple(replace(it, x=it.x - dx, y=it.y - dy) for it in drawing.series))
    points = sum(each.x.size for each in drawing.series)
    lines = [
        *(f"% {''.join(filter(str.isprintable, text))}" for text in (drawing.title, drawing.caption) if text),
        r"% In a paper, \usepackage{pgfplots} and \input this file. It also compiles on its own.",
        *(["% It has too many points for pdfLaTeX's memory. Use LuaLaTeX."] if points > _MOST_FOR_PDFLATEX else []),
        r"\ifdefined\pgfplotsset\else",
        r"  \documentclass{article}\usepackage{pgfplots}\pagestyle{empty}\def\calibalone{}\begin{document}",
        r"\fi",
        r"\begin{tikzpicture}",
        r"\pgfplotsset{compat=1.16}",
        r"\begin{axis}[",
        *(f"  {option}," for option in _options(drawing)),
        "]",
        *(line for series in drawing.series for line in _drawn(series, drawing)),
        r"\end{axis}",
        r"\end{tikzpicture}",
        r"\ifdefined\calibalone\end{document}\fi",
    ]
    return "\n".join([*lines, ""]).encode()


def _lowered(scale: DrawnAxis) -> tuple[DrawnAxis, float]:
    """An axis whose values differ only in digits that TeX drops has a round offset taken off, which its title gives."""
    size = scale.high - scale.low
    if scale.is_log or size > _FLATTEST * abs(scale.low):
        return scale, 0.0
    offset = round(scale.low, -math.floor(math.log10(size)) - 1)
    title = f"{scale.title} {'−' if offset > 0 else '+'} {abs(offset):.15g}"
    return replace(scale, low=scale.low - offset, high=scale.high - offset, title=title), offset


def _options(drawing: Drawing) -> Iterator[str]:
    yield "width=8.4cm, height=6.2cm, font=\\small, tick label style={font=\\footnotesize}"
    yield "unbounded coords=jump, clip mode=individual, clip marker paths=true, axis on top"
    yield from (*_axis("x", drawing.x), *_axis("y", drawing.y))
    if drawing.is_square:
        yield "axis equal image, axis line style={draw=none}"
    yield f"legend columns={drawing.key_columns}, legend cell align=left"
    yield r"legend style={at={(0.5,0)}, anchor=north, yshift=-1cm, draw=none, font=\footnotesize}"
    yield "legend style={/tikz/every even column/.append style={column sep=7pt}}"


def _axis(name: str, scale: DrawnAxis) -> Iterator[str]:
    yield f"{name}min={scale.low:.12g}, {name}max={scale.high:.12g}" + (f", {name}mode=log" if scale.is_log else "")
    if not scale.has_ticks:
        yield rf"{name}tick=\empty"
        return
    yield f"{name}label={{{in_latex(scale.title)}}}"
    if scale.names:
        yield f"{name}tick={{{','.join(map(str, range(len(scale.names))))}}}"
        yield f"{name}ticklabels={{{','.join(f'{{{in_latex(each)}}}' for each in scale.names)}}}"
    elif not scale.is_log and 0.02 < scale.high - scale.low < 1e4:
        yield f"scaled {name} ticks=false, {name}ticklabel style={{/pgf/number format/.cd, fixed, precision=4}}"


def _colour(colour: Colour) -> str:
    return "{{rgb,1:red,{:.3f};green,{:.3f};blue,{:.3f}}}".format(*colour[:3])


def _within_reach(values: Array, scale: DrawnAxis) -> Array:
    ends = np.log10([scale.low, scale.high]) if scale.is_log else np.array([scale.low, scale.high])
    ends += _FARTHEST * np.ptp(ends) * np.array([-1, 1])
    return np.asarray(np.clip(values, *(10 ** np.clip(ends, -300, 300) if scale.is_log else ends)))


def _plot(options: str, x: Array, y: Array, drawing: Drawing, entry: Series | None, end: str = ";") -> Iterator[str]:
    is_keyed = entry is not None and entry.is_keyed
    yield rf"\addplot[{options}{'' if is_keyed else ', forget plot'}] table {{"
    yield "x y"
    yield from (
        f"{one:.12g} {other:.12g}"
        for one, other in zip(_within_reach(x, drawing.x), _within_reach(y, drawing.y), strict=True)
    )
    yield "}" + end
    if entry and is_keyed:
        yield rf"\addlegendentry{{{in_latex(entry.name)}}}"


def _drawn(series: Series, drawing: Drawing) -> Iterator[str]:
    colour, opacity = _colour(series.colour), f"{series.colour.opacity:.2f}"
    if series.name and series.kind != "label":
        yield f"% {in_latex(series.name)}"
    if series.kind == "line":
        width = float(series.size[0])
        steps = " ".join(f"{('on', 'off')[at % 2]} {step * width:.2f}pt" for at, step in enumerate(DASHES[series.dash]))
        look = f"color={colour}, line width={width:.2f}pt, no markers" + (f", dash pattern={steps}" if steps else "")
        yield from _plot(look, series.x, series.y, drawing, series)
    elif series.kind == "area":
        look = f"draw=none, fill={colour}, fill opacity={opacity}, draw opacity=0, area legend"
        for index, part in enumerate(series.parts()):
            yield from _plot(look, part[:, 0], part[:, 1], drawing, None if index else series, " -- cycle;")
    elif series.kind == "dots":
        mark = _MARKS.get(series.symbol, ("triangle*", "triangle"))[series.is_open]
        look = f"only marks, mark={mark}, color={colour}, opacity={opacity}" + (
            "" if series.is_open else ", draw opacity=0"
        )
        # One plot for each size, since a size for each point makes TeX very slow.
        sizes = np.where(np.isnan(series.x + series.y), np.nan, np.round(series.size * 2) / 2)
        distinct = np.unique(sizes[~np.isnan(sizes)])
        for index, size in enumerate(np.roll(distinct, -(distinct.size // 2))):  # The key shows a middling one.
            x, y = series.x[sizes == size], series.y[sizes == size]
            radius = _SAME_AREA[series.symbol] * size / 2
            yield from _plot(f"{look}, mark size={radius:.2f}pt", x, y, drawing, None if index else series)
    else:
        right, up = series.direction
        anchor = " ".join(filter(None, [("", "south", "north")[up], ("", "west", "east")[right]])) or "center"
        x, y = _within_reach(series.x, drawing.x)[0], _within_reach(series.y, drawing.y)[0]
        place = f"(axis cs:{x:.12g},{y:.12g})"
        yield rf"\node[anchor={anchor}, inner sep=4pt, color={colour}] at {place} {{{in_latex(series.name)}}};"
