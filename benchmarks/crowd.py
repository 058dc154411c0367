"""A full lecture hall arriving at once, and the explorer while others burden the server."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from itertools import count
from statistics import median
from urllib.parse import urlencode

from benchmarks.response import PLAIN_APP
from benchmarks.result import Result
from benchmarks.visitors import VISITORS, Guest, fetch_plotly, guest
from tests.browser.driver import serving

OTHERS = 5


async def _rush(address: str, with_plotly: bool) -> tuple[float, int]:
    """The slowest visitor's seconds, and the number of errors."""

    async def visit() -> int:
        async with guest(address) as visitor:
            await visitor.show()
            return visitor.errors + (with_plotly and not await fetch_plotly(address))

    await visit()
    start = time.perf_counter()
    errors = await asyncio.gather(*(visit() for _ in range(VISITORS)))
    return time.perf_counter() - start, sum(errors)


async def _train(visitor: Guest, seat: int, repeat: int) -> None:
    tab = ("real", "curves", "boosting&n=20000")[(seat + repeat) % 3]
    await visitor.show("training", f"tab={tab}&seed={100 * seat + repeat}")
    visitor.require_no_errors()


async def _open_a_slow_loss(visitor: Guest, seat: int, repeat: int) -> None:
    """A formula near the size limit, with a narrow well for each term. It runs into the time limit."""
    wells = "-".join(f"exp(-99*(a-{k}/9)^2)" for k in range(1, 70))
    await visitor.show("", urlencode({"loss": f"{2 + seat}.{repeat}+exp(-a)-{wells}"}))


async def _beside(address: str, burden: Callable[[Guest, int, int], Awaitable[None]]) -> tuple[float, float]:
    """The explorer's usual seconds for a new formula while others burden the server, and while nobody does."""

    async def typing(first: int) -> float:
        async with guest(address) as visitor:
            await visitor.show()
            delays = []
            for k in range(first, first + 25):
                delays.append(await visitor.show(formula=f"log({k} + exp(-a))", frames=False))
                await asyncio.sleep(0.3)
            visitor.require_no_errors()
            return median(delays)

    async def keep_busy(seat: int) -> None:
        async with guest(address) as visitor:
            for repeat in count():
                await burden(visitor, seat, repeat)

    alone = await typing(1)
    others = [asyncio.create_task(keep_busy(seat)) for seat in range(OTHERS)]
    await asyncio.sleep(3)
    busy = await typing(100)
    for other in others:
        if not other.cancel():
            other.result()
    return busy, alone


def run() -> Iterator[Result]:
    with serving(PLAIN_APP) as address:
        empty, _ = asyncio.run(_rush(address, with_plotly=False))
    with serving() as address:
        slowest, errors = asyncio.run(_rush(address, with_plotly=True))
        met = slowest <= 8 * empty and not errors
        yield Result(f"Slowest of {VISITORS} visitors at once ({errors} errors)", slowest, empty, "s", "≤ 8×", met)
    for doing, burden in (("train", _train), ("open the slowest formulas", _open_a_slow_loss)):
        with serving() as address:
            busy, alone = asyncio.run(_beside(address, burden))
        yield Result(f"New formula while {OTHERS} others {doing}", busy, alone, "s", "≤ 3×", busy <= 3 * alone)
