"""The engine against mpmath on random formulas, and known losses in random spellings. The tests run a few dozen."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor

from benchmarks.result import Result
from tests import spellings
from tests.engine import random_losses

FORMULAS, SPELLINGS = 2000, 1000
MOST_UNANSWERED = 0.02


def run() -> Iterator[Result]:
    yield from _tally(
        "Random formulas", FORMULAS, random_losses.outcome, lambda seed: random_losses.random_loss(seed).text
    )
    yield from _tally("Random spellings", SPELLINGS, spellings.outcome, lambda seed: spellings.case(seed).text)


def _tally(
    name: str, cases: int, outcome: Callable[[int], tuple[str, str]], text: Callable[[int], str]
) -> Iterator[Result]:
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor() as pool:
        for seed, (kind, seen) in enumerate(pool.map(outcome, range(cases), chunksize=10)):
            counts[kind] += 1
            if kind != "right":
                print(f"Seed {seed}, {kind}: {text(seed)}\n    {seen}", file=sys.stderr)
    answers_enough = counts["undecided"] + counts["refused"] < MOST_UNANSWERED * cases
    yield Result(f"{name}: right", counts["right"], cases, "", "the rest", True)
    for kind in ("undecided", "refused"):
        yield Result(f"{name}: {kind}", counts[kind], cases, "", "under 2% together", answers_enough)
    yield Result(f"{name}: wrong", counts["wrong"], cases, "", "0", counts["wrong"] == 0)
