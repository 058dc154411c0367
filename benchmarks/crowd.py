"""A full lecture hall arriving at once, and the explorer while others burden the server."""

import asyncio
import subprocess
import time
from collections.abc import Awaitable, Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from benchmarks.response import PLAIN_APP
from benchmarks.result import Result
from benchmarks.visitors import VISITORS, Guest, fetch_plotly, formula_number, guest
from tests.browser.driver import ROOT, serving

OTHERS = 5
RELEASE = "3b75ec7"
# A server goes on preparing for a while after its first visitor has been answered.
SECONDS_TO_SETTLE = 5


async def _rush(address: str, visitors: int, with_plotly: bool) -> tuple[float, int]:
    """The slowest visitor's seconds, and the number of errors."""

    async def visit() -> int:
        async with guest(address) as visitor:
            await visitor.show()
            return visitor.errors + (with_plotly and not await fetch_plotly(address))

    await visit()
    await asyncio.sleep(SECONDS_TO_SETTLE)
    start = time.perf_counter()
    errors = await asyncio.gather(*(visit() for _ in range(visitors)))
    return time.perf_counter() - start, sum(errors)


async def _own_formulas(address: str) -> float:
    """The seconds until the last of a class has the picture for a link to their own formula."""

    async def visit(seat: int, everyone: asyncio.Barrier) -> None:
        async with guest(address) as visitor:
            await visitor.show("", urlencode({"loss": formula_number(0, seat, seat)}), frames=False)
            visitor.require_no_errors()
            await everyone.wait()  # Leaving would cancel this visitor's frames.
            pictured.append(time.perf_counter())

    async with guest(address) as first:
        await first.show()
    await asyncio.sleep(SECONDS_TO_SETTLE)
    start, everyone, pictured = time.perf_counter(), asyncio.Barrier(VISITORS), list[float]()
    await asyncio.gather(*(visit(seat, everyone) for seat in range(VISITORS)))
    return pictured[0] - start


def _own_formulas_now_and_at_the_release() -> tuple[float, float]:
    """Medians of three fresh servers each, in turns."""

    def once(folder: Path) -> float:
        with serving(cwd=folder) as address:
            return asyncio.run(_own_formulas(address))

    with TemporaryDirectory() as release:
        packed = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", release], input=packed, check=True)
        now, then = zip(*((once(ROOT), once(Path(release))) for _ in range(3)), strict=True)
    return median(now), median(then)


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
    for visitors, most in ((VISITORS, 8), (3 * VISITORS, 3)):
        with serving(PLAIN_APP) as address:
            empty, _ = asyncio.run(_rush(address, visitors, with_plotly=False))
        with serving() as address:
            slowest, errors = asyncio.run(_rush(address, visitors, with_plotly=True))
        met = slowest <= most * empty and not errors
        yield Result(
            f"Slowest of {visitors} first views at once ({errors} errors)", slowest, empty, "s", f"≤ {most}×", met
        )
    now, then = _own_formulas_now_and_at_the_release()
    what = f"Slowest of {VISITORS} visitors with their own formulas, against {RELEASE}"
    yield Result(what, now, then, "s", "≤ 0.6×", now <= 0.6 * then)
    for doing, burden in (("train", _train), ("open the slowest formulas", _open_a_slow_loss)):
        with serving() as address:
            busy, alone = asyncio.run(_beside(address, burden))
        yield Result(f"New formula while {OTHERS} others {doing}", busy, alone, "s", "≤ 3×", busy <= 3 * alone)
