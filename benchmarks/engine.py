"""The engine against a local solver, and how it grows with the number of points."""

import json
import math
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import numpy as np
from scipy.optimize import minimize_scalar

import calib_core as cc
from benchmarks.result import Result

POINTS = 2001
_fresh = (1 + step * 1e-6 for step in count(1))
# Each formula beside the same loss as plain Python, which is the fastest that the baseline can be given.
LOSSES: dict[str, Callable[[float], float]] = {
    "{k} * log(1 + exp(-a))": lambda a: math.log1p(math.exp(-a)),
    "{k} * min(1.5, max(0, 1 - a))": lambda a: min(1.5, max(0.0, 1 - a)),
    "{k} * log(1 + exp(-a))/(1 + exp(a))^2": lambda a: math.log1p(math.exp(-a)) / (1 + math.exp(a)) ** 2,
}


def seconds(action: Callable[[], object], repeats: int = 5) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return median(once() for _ in range(repeats))


def peak_megabytes(action: Callable[[], object]) -> float:
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def local_gap(loss: Callable[[float, float], float], eta: float, threshold: float = 0.5) -> float:
    def risk(t: float) -> float:
        return eta * loss(1, t) + (1 - eta) * loss(-1, t)

    # The default tolerance, 1e-5, would miss nearly every reference value.
    wrong, best = (
        minimize_scalar(risk, bounds=bounds, method="bounded", options={"xatol": 1e-12}).fun
        for bounds in ((-30, 0) if eta > threshold else (0, 30), (-30, 30))
    )
    return float(wrong - best)


def new_loss(formula: str, points: int = POINTS) -> None:
    cal = cc.calibrate(formula.format(k=next(_fresh)))
    _ = cal.verdict, cal.gap(np.linspace(0, 1, points))


def cost_model(points: int) -> None:
    cc.cost_bound("logistic", cc.CostModel(np.linspace(0, 3, points), cc.noise("gaussian"), 0.68)).regret_bound(0.01)


def _against_local_solver(formula: str, phi: Callable[[float], float]) -> Result:
    etas = np.linspace(0, 1, POINTS).tolist()
    ours = 1e3 * seconds(lambda: new_loss(formula), 9)
    theirs = 1e3 * seconds(lambda: [local_gap(lambda y, t: phi(y * t), eta) for eta in etas], 3)
    return Result(f"New loss: `{formula[6:]}`", ours, theirs, "ms", "≤ 1/40", ours <= theirs / 40)


def _reference_cases() -> Result:
    cases = json.loads((Path(__file__).parents[1] / "tests/reference/losses.json").read_text("utf-8"))["cases"]
    ours = theirs = 0
    for case in cases:
        gamma, tolerance = case["threshold"], case["nu_tolerance"]
        cal = cc.calibrate(case["formula"], gamma)
        sides = [[eta for eta in (gamma + eps / 2, gamma - eps / 2) if -1e-12 < eta < 1 + 1e-12] for eps in case["eps"]]
        nu = [min(local_gap(cal.loss, min(max(eta, 0), 1), gamma) for eta in etas) for etas in sides]
        ours += np.allclose(cal.nu(case["eps"]), case["nu"], rtol=0, atol=tolerance)
        theirs += np.allclose(nu, case["nu"], rtol=0, atol=tolerance)
    return Result("Reference losses with ν within tolerance", ours, theirs, "", f"all {len(cases)}", ours == len(cases))


def run() -> Iterator[Result]:
    smooth = next(iter(LOSSES))
    new_loss(smooth)
    yield from (_against_local_solver(formula, phi) for formula, phi in LOSSES.items())
    yield _reference_cases()
    tasks: dict[str, Callable[[int], None]] = {
        "New loss": lambda points: new_loss(smooth, points),
        "Cost model": cost_model,
    }
    for name, task in tasks.items():
        for measure, unit, factor in ((seconds, "ms", 1e3), (peak_megabytes, "MB", 1)):
            large, usual = (factor * measure(partial(task, points)) for points in (10 * POINTS, POINTS))
            yield Result(f"{name} at 10 times the points", large, usual, unit, "≤ 12×", large <= 12 * usual)
