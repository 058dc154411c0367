"""What the server prepares as it starts, mostly while the first browser is still loading."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.formparsers import MultiPartParser

from calib_core.figures import assets
from calib_core.training.table import MAX_BYTES
from calib_core.views.explorer import Explorer
from calib_core.views.panel import Panel


def _prepare() -> None:
    first = Panel(Explorer())
    first.picture()
    assets.plotly_gzipped()
    for slider in first.sliders:
        first.frames({slider.key: slider.stops})
    # What exists by now stays for good, so later collections need not walk through it.
    gc.freeze()


@asynccontextmanager
async def warmed_up(_: object) -> AsyncIterator[None]:
    # Past this size Starlette would spool an upload to a temporary file.
    MultiPartParser.spool_max_size = 2 * MAX_BYTES
    threading.Thread(target=_prepare, daemon=True).start()
    yield
