"""A full lecture hall arriving at once, a cold start, and the explorer while others train."""

import asyncio
import time
from collections.abc import Iterator
from statistics import median
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.response import PLAIN_APP
from benchmarks.result import Result
from benchmarks.visitors import fetch_plotly, guest
from tests.browser.chromium import launch
from tests.browser.driver import Visitor, serving

VISITORS = 100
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
            return median([await visitor.show(formula=f"log({first + k} + exp(-a))", frames=False) for k in range(15)])

    async def train(seed: int) -> None:
        async with guest(address) as visitor:
            for repeat in range(50):
                tab = ("real", "curves", "boosting&n=20000")[(seed + repeat) % 3]
                await visitor.show("training", f"tab={tab}&seed={100 * seed + repeat}")

    async with guest(address) as first:
        await first.show("training")
    alone = await typing(1)
    trainers = [asyncio.create_task(train(seed)) for seed in range(TRAINERS)]
    await asyncio.sleep(2)
    busy = await typing(100)
    for trainer in trainers:
        trainer.cancel()
    return busy, alone


def _first_figure(browser: Any, command: list[str] | None, query: str) -> float:
    with serving(command) as address:
        user = Visitor(browser, address)
        start = time.perf_counter()
        user.page.goto(address + query, wait_until="commit")
        user.page.wait_for_function("document.querySelector('path.js-line')")
        taken = time.perf_counter() - start
        user.context.close()
    return taken


def run() -> Iterator[Result]:
    with serving(PLAIN_APP) as address:
        empty, _ = asyncio.run(_rush(address, with_plotly=False))
    with serving() as address:
        slowest, errors = asyncio.run(_rush(address, with_plotly=True))
        met = slowest <= 8 * empty and not errors
        yield Result(f"Slowest of {VISITORS} visitors at once ({errors} errors)", slowest, empty, "s", "≤ 8×", met)
        busy, alone = asyncio.run(_beside_training(address))
        yield Result(f"New formula while {TRAINERS} others train", busy, alone, "s", "≤ 3×", busy <= 3 * alone)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        pairs = [(_first_figure(browser, None, ""), _first_figure(browser, PLAIN_APP, "?charts=1")) for _ in range(3)]
    ours, plain = (median(times) for times in zip(*pairs, strict=True))
    yield Result("First figure on a cold server", ours, plain, "s", "≤ 1.25×", ours <= 1.25 * plain)
