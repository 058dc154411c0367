"""What the server prepares as it starts, mostly while the first browser is still loading."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from calib_core.figures import assets
from calib_core.views import pools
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
    with pools.opened():
        threading.Thread(target=_prepare, daemon=True).start()
        yield
