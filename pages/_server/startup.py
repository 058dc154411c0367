"""What the server prepares as it starts, mostly while the first browser is still loading, and its tidying."""

import asyncio
import gc
import logging
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from calib_core.app.runtime import pools
from calib_core.app.runtime.limits import BusyError, UnfinishedError, log
from calib_core.app.views.examples import GALLERY
from calib_core.app.views.explorer import Explorer, draw_the_first_picture
from calib_core.app.views.panel import Panel
from calib_core.figures import assets
from pages._server import internals

_SECONDS_BETWEEN_TIDYINGS = 1


def _prepare() -> None:
    assets.plotly_core_gzipped()
    with suppress(BusyError, UnfinishedError):  # The server is stopping, or the first visitor will ask again.
        first = Panel(Explorer())
        first.picture()
        for example in GALLERY:
            example.matches(first.view)
        for stops in first.frame_stops():
            first.frames(stops)


async def _keep_tidying() -> None:
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_TIDYINGS)
        internals.drop_expired_sessions()


@asynccontextmanager
async def warmed_up(_: object) -> AsyncIterator[None]:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s calib: %(message)s"))
    log.addHandler(handler)
    internals.drop_runs_that_were_cut_off()
    # Later collections need not walk through the modules. Done any later, it would keep early sessions for good.
    gc.freeze()
    with pools.opened():
        pools.PICTURES.warm_up(draw_the_first_picture)
        threading.Thread(target=_prepare, daemon=True).start()
        tidying = asyncio.create_task(_keep_tidying())
        yield
        tidying.cancel()
