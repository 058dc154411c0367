"""What the server prepares as it starts, mostly while the first browser is still loading."""

import gc
import logging
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from calib_core.figures import assets
from calib_core.runtime import heap, pools
from calib_core.runtime.limits import log
from calib_core.views.examples import GALLERY
from calib_core.views.explorer import Explorer, draw_the_first_picture
from calib_core.views.panel import Panel
from pages._server import internals


def _prepare() -> None:
    assets.plotly_core_gzipped()
    internals.load_ahead()
    first = Panel(Explorer())
    first.picture()
    for example in GALLERY:
        example.matches(first.view)
    for slider in first.sliders:
        first.frames({slider.key: slider.stops})
    pools.PICTURES.warm_up(draw_the_first_picture)
    # What exists by now stays for good, so later collections need not walk through it.
    gc.freeze()


@asynccontextmanager
async def warmed_up(_: object) -> AsyncIterator[None]:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s calib: %(message)s"))
    log.addHandler(handler)
    with heap.kept_small(), pools.opened():
        threading.Thread(target=_prepare, daemon=True).start()
        yield
