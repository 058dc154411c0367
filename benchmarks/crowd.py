"""A full lecture hall arriving at once, and the explorer while others burden the server."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from itertools import count
from statistics import median
from urllib.parse import urlencode

from benchmarks.response import PLAIN_APP
from benchmarks.result import Result
from benchmarks.visitors import VISITORS, Guest, fetch_plotly, formula_number, guest
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.panel import Panel
from tests.browser.driver import serving

OTHERS, CLASS = 5, 30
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


def _own_formulas_and_their_work() -> tuple[float, float]:
    """The median of three fresh servers, and the time that one process takes for the same pictures and nothing else."""

    def served() -> float:
        with serving() as address:
            return asyncio.run(_own_formulas(address))

    Panel(Explorer()).picture()
    start = time.perf_counter()
    for seat in range(VISITORS):
        Panel(Explorer(loss=formula_number(0, seat, seat))).picture()
    alone = time.perf_counter() - start
    return median(served() for _ in range(3)), alone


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


async def _lecture(address: str) -> tuple[float, float]:
    """Seconds until a lecture view's sliders are live for a new loss, beside a busy class and alone. Medians of 7."""

    async def lecturing(first: int) -> float:
        delays = []
        for k in range(first, first + 7):
            async with guest(address) as lecturer:
                await lecturer.show("", urlencode({"loss": f"log({k} + exp(-a))", "lecture": 1, "slide": 3}))
                lecturer.require_no_errors()
                delays.append(lecturer.arrivals[-1])
        return median(delays)

    async def keep_busy(seat: int) -> None:
        for repeat in count():
            async with guest(address) as student:
                await student.show(
                    "classes" if seat % 2 else "", urlencode({"loss": formula_number(repeat, seat, seat)})
                )
                if not seat % 2:
                    await student.unfold("Derive the formulas")

    alone = await lecturing(1)
    others = [asyncio.create_task(keep_busy(seat)) for seat in range(CLASS)]
    await asyncio.sleep(SECONDS_TO_SETTLE)
    busy = await lecturing(100)
    for other in others:
        if not other.cancel():
            other.result()
    return busy, alone


async def _coarse_frames(address: str) -> tuple[float, float]:
    """From the picture, the seconds to the focal loss's first frames and to all of them. Medians of 5."""
    delays = []
    for seat in range(5):
        async with guest(address) as visitor:
            await visitor.show("probabilities", f"eta=0.8{seat}1&compare=exp(-1.{seat}1*a)")
            picture, _, coarse, whole = visitor.arrivals
            delays.append((coarse - picture, whole - picture))
    return median(each[0] for each in delays), median(each[1] for each in delays)


def run() -> Iterator[Result]:
    with serving() as address:
        busy, alone = asyncio.run(_lecture(address))
    what = f"A lecture's sliders for a new loss, while {CLASS} others derive or open /classes"
    yield Result(what, busy, alone, "s", "≤ 4×", busy <= 4 * alone)
    with serving() as address:
        coarse, whole = asyncio.run(_coarse_frames(address))
    yield Result(
        "The focal loss's slider is live, against all its frames", coarse, whole, "s", "≤ 1/4", coarse <= whole / 4
    )
    with serving(PLAIN_APP) as address:
        empty, _ = asyncio.run(_rush(address, VISITORS, with_plotly=False))
    with serving() as address:
        slowest, errors = asyncio.run(_rush(address, VISITORS, with_plotly=True))
    what = f"Slowest of {VISITORS} first views at once ({errors} errors)"
    yield Result(what, slowest, empty, "s", "≤ 10×", slowest <= 10 * empty and not errors)
    served, alone = _own_formulas_and_their_work()
    what = f"Slowest of {VISITORS} visitors with their own formulas, against their pictures in one process"
    yield Result(what, served, alone, "s", "≤ 2×", served <= 2 * alone)
    for doing, burden in (("train", _train), ("open the slowest formulas", _open_a_slow_loss)):
        with serving() as address:
            busy, alone = asyncio.run(_beside(address, burden))
        yield Result(f"New formula while {OTHERS} others {doing}", busy, alone, "s", "≤ 3×", busy <= 3 * alone)
