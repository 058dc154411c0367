"""The engine against mpmath on 2,000 random formulas. The tests run the first few dozen."""

import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

from benchmarks.result import Result
from tests.engine.random_losses import outcome, random_loss

FORMULAS = 2000
MOST_UNANSWERED = 0.02


def run() -> Iterator[Result]:
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor() as pool:
        for seed, (kind, seen) in enumerate(pool.map(outcome, range(FORMULAS), chunksize=10)):
            counts[kind] += 1
            if kind != "right":
                print(f"Seed {seed}, {kind}: {random_loss(seed).text}\n    {seen}", file=sys.stderr)
    answers_enough = counts["undecided"] + counts["refused"] < MOST_UNANSWERED * FORMULAS
    yield Result("Random formulas: right", counts["right"], FORMULAS, "", "the rest", True)
    for kind in ("undecided", "refused"):
        yield Result(f"Random formulas: {kind}", counts[kind], FORMULAS, "", "under 2% together", answers_enough)
    yield Result("Random formulas: wrong", counts["wrong"], FORMULAS, "", "0", counts["wrong"] == 0)
