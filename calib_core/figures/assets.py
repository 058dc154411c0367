"""The player's script and style, and plotly.js from the installed plotly package."""

import gzip
import re
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

# They share one scope, in this order, so that a page needs no further request and a file no server.
_SCRIPTS = (
    "dom.js",
    "frames.js",
    "progress.js",
    "trial.js",
    "download.js",
    "cloud.js",
    "repaint.js",
    "chart.js",
    "slider.js",
    "handles.js",
    "lecture.js",
    "player.js",
)


@cache
def player_file(name: str) -> str:
    return (files("calib_core.figures") / "player" / name).read_text("utf-8")


def player_script() -> str:
    return "\n".join(map(player_file, _SCRIPTS))


def plotly_version() -> str:
    return distribution("plotly").version


def plotly_script() -> bytes:
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))).read_bytes()


def plotly_core(bundle: bytes) -> bytes:
    """The bundle without its optional trace types: a quarter of its size, and all that scatter plots need.

    Its entry module loads the core and registers the rest. Modules stand in the order in which they are first
    needed, so nothing after the core is part of it. A bundle of another shape is returned whole.
    """
    entry = re.compile(
        rb"var ([\w$]+)=([\w$]+)\(\);\1\.register\(\[[\w$(),]+\]\);[\w$]+\.exports=\1\}\);return [\w$]+\(\);"
    )
    if not (found := entry.search(bundle, max(0, bundle.rfind(b".register([") - 100))):
        return bundle
    definition = rb"var %b=([\w$]+)\(.*?\}\);(?=var [\w$]+=\1\()" % re.escape(found[2])
    if not (core := re.search(definition, bundle, re.DOTALL)):
        return bundle
    # The licences are at the very end.
    return bundle[: core.end()] + b"return %b();" % found[2] + bundle[found.end() :]


@cache
def plotly_core_gzipped() -> bytes:
    return gzip.compress(plotly_core(plotly_script()), compresslevel=6, mtime=0)
