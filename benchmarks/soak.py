"""The server's memory while a full hall types formulas and visits every page, twice over. Linux only."""

import asyncio
from collections.abc import Iterator

from benchmarks.result import Result, peak_megabytes
from benchmarks.visitors import VISITORS, guest
from tests.browser.driver import server

FORMULAS = 20
PAGES = ("costs", "bound", "training", "lessons", "exercises", "reference")
SHAPES = ("log(1 + exp({k} - a))", "min({k}, max(0, 1 - a))", "max(0, {k} - a)^2", "1 - tanh({k}*a)")


async def _round(address: str, number: int) -> int:
    async def visit(seat: int) -> int:
        async with guest(address) as visitor:
            await visitor.show()
            for at in range(FORMULAS):
                await visitor.show(formula=SHAPES[at % 4].format(k=f"1.{number}{at:02}{seat:03}1"), frames=False)
            for page in PAGES:
                await visitor.show(page)
            return visitor.errors

    return sum(await asyncio.gather(*map(visit, range(VISITORS))))


def run() -> Iterator[Result]:
    with server() as (address, process):
        errors, peaks = 0, []
        for number in (1, 2):
            errors += asyncio.run(_round(address, number))
            peaks.append(peak_megabytes(process.pid))
    met = not errors and peaks[1] < min(1000, 1.1 * peaks[0])
    what = f"Peak memory after a second round, against the first ({errors} errors)"
    yield Result(what, peaks[1], peaks[0], "MB", "< 1 GB and ≤ 1.1×", met)
