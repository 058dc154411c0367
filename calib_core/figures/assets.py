"""The player's script and style, and plotly.js from the installed plotly package."""

import gzip
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

# They share one scope, in this order, so that a page needs no further request and a file no server.
_SCRIPTS = ("dom.js", "frames.js", "download.js", "repaint.js", "chart.js", "slider.js", "lecture.js", "player.js")


@cache
def player_file(name: str) -> str:
    return (files("calib_core.figures") / "player" / name).read_text("utf-8")


def player_script() -> str:
    return "\n".join(map(player_file, _SCRIPTS))


def plotly_version() -> str:
    return distribution("plotly").version


def plotly_script() -> bytes:
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))).read_bytes()


@cache
def plotly_gzipped() -> bytes:
    return gzip.compress(plotly_script(), compresslevel=6, mtime=0)
