"""Scenes → what the player receives: a picture as JSON, and a slider's frames as compressed bytes."""

import gzip
import json
import struct
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.errors import InputError
from calib_core._util.special import to_json
from calib_core.figures.chart import Chart
from calib_core.figures.scene import Scene, Slider, moving_groups
from calib_core.figures.theme import INK


def _texts(scene: Scene) -> dict[str, str]:
    texts = {"headline": scene.headline, "tone": scene.tone, **scene.mirrored}
    texts |= {readout.key: readout.value for chart in scene.charts.values() for readout in chart.readouts}
    for row, cells in enumerate(scene.table.rows if scene.table else ()):
        texts |= {f"cell {row} {column}": cell for column, cell in enumerate(cells)}
    return texts


def picture(scene: Scene, sliders: Sequence[Slider], base: str, subject: str) -> str:
    """`base` names the state apart from the sliders' values."""
    charts = [
        {
            "id": name,
            "title": chart.title,
            "description": chart.description,
            "readouts": [[readout.key, readout.label] for readout in chart.readouts],
            **chart.figure(),
        }
        for name, chart in scene.charts.items()
    ]
    table = scene.table and {"header": scene.table.header, "rows": len(scene.table.rows)}
    content: dict[str, object] = {
        "base": base,
        "ink": INK,
        "sliders": [asdict(slider) for slider in sliders],
        "charts": charts,
    }
    content |= {"subject": subject, "table": table, "texts": _texts(scene), "groups": moving_groups(sliders)}
    return to_json(content)


def _slots(scene: Scene) -> dict[tuple[str | int, ...], Array | str]:
    """Every value that a frame may change, by its place."""
    slots: dict[tuple[str | int, ...], Array | str] = {(key,): text for key, text in _texts(scene).items()}
    for name, chart in scene.charts.items():
        for index, trace in enumerate(chart.traces):
            slots[name, index, "x"] = trace["x"]
            slots[name, index, "y"] = trace["y"]
            if trace["showlegend"]:  # A name may quote the value that the slider moves.
                slots[name, index, "name"] = trace["name"]
            if "text" in trace:
                slots[name, index, "text"] = trace["text"]
            if isinstance(size := trace.get("marker", {}).get("size"), np.ndarray):
                slots[name, index, "marker.size"] = size
    return slots


def _shape(chart: Chart) -> str:
    """All of a chart that is not data."""
    styles = [{key: value for key, value in trace.items() if key not in ("x", "y", "text")} for trace in chart.traces]
    for style in styles:
        if isinstance(style.get("marker", {}).get("size"), np.ndarray):
            style["marker"] = {key: value for key, value in style["marker"].items() if key != "size"}
    content = {"title": chart.title, "description": chart.description, "axes": chart.axes(), "data": styles}
    return to_json(content)


def _needs_doubles(scene: Scene) -> bool:
    """Single precision cannot draw a loss of size 1e-50, or a small change on top of a large constant."""
    spans = [axis.span for chart in scene.charts.values() for axis in (chart.x, chart.y)]
    return any(not 1e-25 < high - low < 1e25 or high - low < 1e-3 * abs(high) for low, high in spans)


def frames(
    scenes: Iterable[Scene | InputError | None],
    stops: dict[str, Sequence[float]],
    base: str,
    held: dict[str, float],
    final: bool = False,
) -> bytes:
    """One scene for each combination of `stops`, the last key moving fastest; None where there is none.

    An InputError marks a state that the server would refuse, which a slider then passes over.
    They are valid while the state is `base` and the other sliders are at `held`. Each distinct array
    or text is stored once. The bytes are gzip of: the header's length, the JSON header, the numbers.
    `final` frames are followed by no picture, so they also hold each chart's axes, names and styles.
    """
    places: list[tuple[str | int, ...]] = []
    pool: list[str | tuple[int, int]] = []
    known: dict[Any, int] = {}
    numbers: list[Array] = []
    rows: list[list[int] | None] = []
    refused: list[int] = []
    offset, dtype = 0, "<f4"
    for scene in scenes:
        if not isinstance(scene, Scene):
            if scene is not None:
                refused.append(len(rows))
            rows.append(None)
            continue
        slots = _slots(scene)
        if final:
            slots |= {(name, "shape"): _shape(chart) for name, chart in scene.charts.items()}
        if not places:
            places, dtype = list(slots), "<f8" if _needs_doubles(scene) else "<f4"
        row = []
        for place in places:
            value = slots[place]
            identity = value if isinstance(value, str) else (place[0], place[2], value.tobytes())
            if identity not in known:
                known[identity] = len(pool)
                if isinstance(value, str):
                    pool.append(value)
                else:
                    chart = scene.charts[str(place[0])]
                    axis = {"x": chart.x, "y": chart.y}.get(str(place[2]))
                    numbers.append(axis.confine(value) if axis else value)
                    pool.append((offset, value.size))
                    offset += value.size
            row.append(known[identity])
        rows.append(row)
    content = {"base": base, "held": held, "stops": stops, "places": places, "pool": pool, "rows": rows}
    header = json.dumps(content | {"refused": refused, "doubles": dtype == "<f8"}, separators=(",", ":")).encode()
    body = np.concatenate([np.empty(0), *numbers]).astype(dtype).tobytes()
    return gzip.compress(struct.pack("<I", len(header)) + header + body, compresslevel=6 if final else 3, mtime=0)
