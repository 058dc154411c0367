"""Exact formulas for the reference losses, and what loading SymPy would cost a program that does not ask for them."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.engine import seconds
from benchmarks.result import Result

_CASES = json.loads((Path(__file__).parents[1] / "tests/reference/exact.json").read_text("utf-8"))["cases"]
# A process for each loss, so that none gains from SymPy's caches. It prints the time of loading SymPy, then its own.
_ONE_LOSS = """
import json, sys, time
import calib_core as cc
loss = cc.Loss.parse(sys.argv[1], json.loads(sys.argv[2]))
start = time.perf_counter()
import sympy
loaded = time.perf_counter()
found = cc.exact(loss)
assert found.psi is not None or found.parametric
print(loaded - start, time.perf_counter() - loaded)
"""
_PAGE = "import sys; from calib_core.app.views.explorer import draw_the_first_picture as draw; draw(); "


def _python(*arguments: str) -> str:
    return subprocess.run([sys.executable, "-c", *arguments], check=True, capture_output=True, text=True).stdout


def run() -> Iterator[Result]:
    rows = [_python(_ONE_LOSS, case["text"], json.dumps(case["params"])).split() for case in _CASES]
    loading, totals = median(float(row[0]) for row in rows), [sum(map(float, row)) for row in rows]
    what = "reference loss, with loading SymPy, against that loading alone"
    yield Result(f"the median {what}", median(totals), loading, "s", "2 s", median(totals) < 2)
    yield Result(f"the slowest {what}", max(totals), loading, "s", "10 s", max(totals) < 10)
    lean = seconds(lambda: _python(_PAGE + "assert not {'sympy', 'matplotlib'} & set(sys.modules)"))
    loaded = seconds(lambda: _python(_PAGE + "import sympy, matplotlib.figure"))
    yield Result(
        "a worker's first picture, against one that loads both libraries", lean, loaded, "s", "< 1", lean < loaded
    )
