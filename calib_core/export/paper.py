"""A figure as a file for a paper."""

from calib_core.app.runtime.pools import TRAINING
from calib_core.export import pgfplots
from calib_core.export.drawing import Drawing

MEDIA_TYPES = {"pdf": "application/pdf", "svg": "image/svg+xml", "png": "image/png", "tex": "application/x-tex"}


@TRAINING.runs()
def figure_file(drawing: Drawing, ending: str) -> bytes:
    """`ending` is a key of `MEDIA_TYPES`. Matplotlib is loaded only here, and so never in the server."""
    if ending == "tex":
        return pgfplots.as_file(drawing)
    from calib_core.export import on_axes

    return on_axes.as_file(drawing, ending)
