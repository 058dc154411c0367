"""The server's memory while a full hall types formulas, visits every page and trains, four times over. Linux only."""

import asyncio
import time
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.result import Result, family_megabytes
from benchmarks.visitors import VISITORS, formula_number, guest
from tests.browser.driver import server

FORMULAS = 20
PAGES = ("costs", "bound", "training", "lessons", "exercises", "reference")
ROUNDS = 4
# Every tenth visitor also trains, with a seed of their own.
TRAINING_TABS = ("boosting", "curves", "real")


class _Round(NamedTuple):
    errors: int
    megabytes: float
    seconds: float


async def _round(address: str, number: int, server_id: int) -> _Round:
    async def visit(seat: int) -> int:
        async with guest(address) as visitor:
            await visitor.show()
            for at in range(FORMULAS):
                await visitor.show(formula=formula_number(number, at, seat), frames=False)
            for page in PAGES:
                await visitor.show(page)
            if seat % 10 == 0:
                await visitor.show("training", f"tab={TRAINING_TABS[seat % 3]}&seed={1000 * number + seat}")
            return visitor.errors

    start, peak = time.perf_counter(), 0.0
    hall = asyncio.gather(*map(visit, range(VISITORS)))
    while not hall.done():
        await asyncio.wait([hall], timeout=0.2)
        peak = max(peak, family_megabytes(server_id))
    return _Round(sum(hall.result()), peak, time.perf_counter() - start)


def run() -> Iterator[Result]:
    with server() as (address, process):
        rounds = [asyncio.run(_round(address, number, process.pid)) for number in range(1, ROUNDS + 1)]
    errors, peaks = sum(each.errors for each in rounds), [each.megabytes for each in rounds]
    met = not errors and max(peaks) < 1500 and peaks[-1] <= 1.03 * peaks[-2]
    details = f"{errors} errors; peaks of {', '.join(f'{peak:.0f}' for peak in peaks)} MB; {rounds[-1].seconds:.0f} s"
    what = f"Peak memory in the last round, against the one before ({details})"
    yield Result(what, peaks[-1], peaks[-2], "MB", "< 1.5 GB and ≤ 1.03×", met)
