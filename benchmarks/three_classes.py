"""A new loss's map and ψ for three classes, against SciPy's `minimize` at each point of the map."""

import time
from collections.abc import Callable, Iterator
from itertools import count
from statistics import median

import numpy as np
from scipy.optimize import minimize

import calib_core as cc
from benchmarks.result import Result
from calib_core._util.arrays import Array
from calib_core.three_classes.coordinates import lattice
from calib_core.three_classes.rules import RULES

_MAP = lattice(41).T
# The baseline is timed on every tenth point.
_EVERY = 10
_LOSSES: dict[str, Callable[[Array], Array]] = {
    "max(0, 1 - {k}*a)": lambda a: np.maximum(0, 1 - a),
    "log(1 + exp(-{k}*a))": lambda a: np.logaddexp(0, -a),
    "min(1.5, max(0, 1 - {k}*a))": lambda a: np.clip(1 - a, 0, 1.5),
}
_FRESH = count(1)


def _ours(formula: str, rule: str) -> float:
    start = time.perf_counter()
    three = cc.multiclass(formula.format(k=1 + next(_FRESH) * 1e-6), rule)
    three.gap(_MAP)
    _ = three.curves
    return time.perf_counter() - start


def _with_minimize(phi: Callable[[Array], Array], rule: str) -> float:
    """One Nelder–Mead search for each class at each point, to the same tolerance. It gives no ψ."""

    def risk(z: Array, p: Array, top: int) -> float:
        v = np.insert(-np.abs(z[:2]), top, 0.0)
        return float(p @ RULES[rule].losses(phi, v + z[2] if rule == "one_vs_all" else v - v.mean()))

    start, first = time.perf_counter(), np.full(3 if rule == "one_vs_all" else 2, 0.5)
    for p in _MAP[::_EVERY]:
        for top in range(3):
            minimize(risk, first, (p, top), "Nelder-Mead", options={"xatol": 1e-4, "fatol": 1e-7})
    return (time.perf_counter() - start) * len(_MAP) / len(_MAP[::_EVERY])


def run() -> Iterator[Result]:
    _ours("max(0, 1 - {k}*a)^2", "max")
    for formula, phi in _LOSSES.items():
        for rule in RULES:
            ours, theirs = median(_ours(formula, rule) for _ in range(3)), _with_minimize(phi, rule)
            what = f"Three classes: {formula.replace('{k}*', '')}, {rule}"
            yield Result(what, ours, theirs, "s", "1 s, and ≤ 1/30", ours < 1 and 30 * ours <= theirs)
