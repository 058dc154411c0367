"""What the server prepares as it starts, mostly while the first browser is still loading."""

import gc
import inspect
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

from calib_core.figures import assets
from calib_core.runtime import pools
from calib_core.views.examples import GALLERY
from calib_core.views.explorer import Explorer
from calib_core.views.panel import Panel


def _prepare() -> None:
    assets.plotly_core_gzipped()
    # Streamlit's first run would otherwise spend a tenth of a second on these two.
    inspect.stack()
    import_module("streamlit.emojis")
    first = Panel(Explorer())
    first.picture()
    for example in GALLERY:
        example.matches(first.view)
    for slider in first.sliders:
        first.frames({slider.key: slider.stops})
    # What exists by now stays for good, so later collections need not walk through it.
    gc.freeze()


@asynccontextmanager
async def warmed_up(_: object) -> AsyncIterator[None]:
    with pools.opened():
        threading.Thread(target=_prepare, daemon=True).start()
        yield
