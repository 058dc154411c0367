"""A full lecture hall arriving at once, and the explorer while others train."""

import asyncio
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.response import PLAIN_APP
from benchmarks.result import Result
from benchmarks.visitors import VISITORS, fetch_plotly, guest
from tests.browser.driver import serving

TRAINERS = 5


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


async def _beside_training(address: str) -> tuple[float, float]:
    """The explorer's usual seconds for a new formula while others train, and while nobody does."""

    async def typing(first: int) -> float:
        async with guest(address) as visitor:
            await visitor.show()
            delays = [await visitor.show(formula=f"log({first + k} + exp(-a))", frames=False) for k in range(15)]
            visitor.require_no_errors()
            return median(delays)

    async def train(seed: int) -> None:
        async with guest(address) as visitor:
            for repeat in range(50):
                tab = ("real", "curves", "boosting&n=20000")[(seed + repeat) % 3]
                await visitor.show("training", f"tab={tab}&seed={100 * seed + repeat}")
                visitor.require_no_errors()

    async with guest(address) as first:
        await first.show("training")
    alone = await typing(1)
    trainers = [asyncio.create_task(train(seed)) for seed in range(TRAINERS)]
    await asyncio.sleep(2)
    busy = await typing(100)
    for trainer in trainers:
        if not trainer.cancel():
            trainer.result()
    return busy, alone


def run() -> Iterator[Result]:
    with serving(PLAIN_APP) as address:
        empty, _ = asyncio.run(_rush(address, with_plotly=False))
    with serving() as address:
        slowest, errors = asyncio.run(_rush(address, with_plotly=True))
        met = slowest <= 8 * empty and not errors
        yield Result(f"Slowest of {VISITORS} visitors at once ({errors} errors)", slowest, empty, "s", "≤ 8×", met)
        busy, alone = asyncio.run(_beside_training(address))
        yield Result(f"New formula while {TRAINERS} others train", busy, alone, "s", "≤ 3×", busy <= 3 * alone)
