"""The server's memory while a full hall types formulas and visits every page, twice over. Linux only."""

import asyncio
import time
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.result import Result, family_megabytes
from benchmarks.visitors import VISITORS, guest
from tests.browser.driver import server

FORMULAS = 20
PAGES = ("costs", "bound", "training", "lessons", "exercises", "reference")
SHAPES = ("log(1 + exp({k} - a))", "min({k}, max(0, 1 - a))", "max(0, {k} - a)^2", "1 - tanh({k}*a)")


class _Round(NamedTuple):
    errors: int
    megabytes: float
    seconds: float


async def _round(address: str, number: int, server_id: int) -> _Round:
    async def visit(seat: int) -> int:
        async with guest(address) as visitor:
            await visitor.show()
            for at in range(FORMULAS):
                await visitor.show(formula=SHAPES[at % 4].format(k=f"1.{number}{at:02}{seat:03}1"), frames=False)
            for page in PAGES:
                await visitor.show(page)
            return visitor.errors

    start, peak = time.perf_counter(), 0.0
    hall = asyncio.gather(*map(visit, range(VISITORS)))
    while not hall.done():
        await asyncio.wait([hall], timeout=0.2)
        peak = max(peak, family_megabytes(server_id))
    return _Round(sum(hall.result()), peak, time.perf_counter() - start)


def run() -> Iterator[Result]:
    with server() as (address, process):
        first, second = (asyncio.run(_round(address, number, process.pid)) for number in (1, 2))
    errors = first.errors + second.errors
    met = not errors and max(first.megabytes, second.megabytes) < 1000 and second.megabytes <= 1.1 * first.megabytes
    what = f"Peak memory in a second round, against the first ({errors} errors, {second.seconds:.0f} s a round)"
    yield Result(what, second.megabytes, first.megabytes, "MB", "< 1 GB and ≤ 1.1×", met)
