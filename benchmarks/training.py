"""The linear learner against the direct library calls, and how fitting and reading grow with the rows."""

import io
import json
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from benchmarks.result import Result, peak_megabytes
from calib_core._util.arrays import Array
from calib_core.data.dataset import make_dataset
from calib_core.data.rand import rand_table
from calib_core.data.table import read_table
from calib_core.losses.loss import Loss
from calib_core.training.linear import fit_linear

_ROOT = Path(__file__).parents[1]
_ACCURACY = 1e-6
_TOLERANCES = 10.0 ** -np.arange(1, 11)
_SMALL, _LARGE, _COLUMNS = 20_000, 200_000, 20


def run() -> Iterator[Result]:
    tables = {"randhie_spending.csv": ("RAND", rand_table())}
    if donors := os.environ.get("CALIB_DONORS"):
        tables["kdd98_donors.csv"] = "donors", read_table(Path(donors))
    for case in json.loads((_ROOT / "tests/reference/training.json").read_text("utf-8"))["cases"]:
        if case["file"] in tables:
            title, table = tables[case["file"]]
            data = make_dataset(table, gamma=case["gamma"], outcome=case["outcome"], weight=case["weight"])
            yield _against_library(title, data.matrix(), data.z, data.weight, case)
    for loss in ("hinge", "logistic"):
        small, large = (_fastest(partial(fit_linear, *_simulated(rows), 0.5, loss)) for rows in (_SMALL, _LARGE))
        what = f"{loss} fit, {_LARGE:,} × {_COLUMNS} against {_SMALL:,} × {_COLUMNS}"
        yield Result(what, large, small, "ms", "under 20×", large < 20 * small)
    yield _peak_memory("fitting")
    files = (_file(rows) for rows in (_SMALL, _LARGE))
    small, large = (_fastest(partial(_read, content)) for content in files)
    what = f"reading a file, {_LARGE:,} × {_COLUMNS} against {_SMALL:,} × {_COLUMNS}"
    yield Result(what, large, small, "ms", "under 20×", large < 20 * small)
    yield _peak_memory("reading")
    plain, emoji = _peak("reading"), _peak("reading an emoji")
    yield Result("peak memory with one emoji in that file", emoji, plain, "MB", "under 1.1×", emoji < 1.1 * plain)


def _against_library(title: str, x: Array, z: Array, weight: Array | None, case: dict[str, Any]) -> Result:
    """The library gets its arrays ready made, and the loosest tolerance that reaches the reference objective."""
    name, gamma, lam = case["loss"], case["gamma"], case["lambda"]
    design, y = np.column_stack([x, np.ones(z.size)]), np.where(z > gamma, 1.0, -1.0)
    cost = np.abs(z - gamma) * (1 / z.size if weight is None else weight / weight.sum())

    def reaches(w: Array) -> bool:
        objective = lam / 2 * w @ w + cost @ Loss.parse(name)(y, design @ w)
        return bool(abs(objective / case["objective"] - 1) <= _ACCURACY)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        calls = [partial(_direct, name, design, y, cost, lam, tolerance) for tolerance in _TOLERANCES]
        baseline = _fastest(next(call for call in calls if reaches(call())))
    ours = partial(fit_linear, x, z, gamma, name, lam, weight)
    fit, taken = ours(), _fastest(ours)
    met = fit.converged and reaches(np.append(fit.coef, fit.intercept)) and taken < 3 * baseline
    return Result(f"{name} fit, {title}", taken, baseline, "ms", "under 3×, within 1e-6", met)


def _direct(name: str, design: Array, y: Array, cost: Array, lam: float, tolerance: float) -> Array:
    def exponential(w: Array) -> tuple[float, Array]:
        terms = cost * np.exp(np.minimum(-y * (design @ w), 500))
        return lam / 2 * float(w @ w) + terms.sum(), lam * w - (y * terms) @ design

    if name == "exponential":
        start = np.zeros(design.shape[1])
        return np.asarray(minimize(exponential, start, jac=True, method="L-BFGS-B", tol=tolerance).x)
    if name == "hinge":
        model = LinearSVC(loss="hinge", C=1 / lam, tol=tolerance, max_iter=10**6, fit_intercept=False, random_state=0)
    elif name == "logistic":
        model = LogisticRegression(C=1 / lam, tol=tolerance, solver="newton-cholesky", fit_intercept=False)
    else:
        model = Ridge(alpha=lam / 2, fit_intercept=False)
    return np.ravel(model.fit(design, y, sample_weight=cost).coef_)


def _fastest(call: Callable[[], object]) -> float:
    """Milliseconds: the least of several runs, which other work on the machine disturbs least."""
    times: list[float] = []
    while len(times) < 3 or (len(times) < 30 and sum(times) < 1):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def _simulated(rows: int) -> tuple[Array, Array]:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, _COLUMNS))
    return x, x @ np.linspace(-0.5, 0.5, _COLUMNS) + 2 * random.standard_t(3, rows)


def _file(rows: int) -> bytes:
    """Numbers at full precision."""
    content, header = io.BytesIO(), ",".join(f"c{column}" for column in range(_COLUMNS))
    np.savetxt(content, _simulated(rows)[0], "%.17g", ",", header=header, comments="")
    return content.getvalue()


def _read(content: bytes) -> None:
    make_dataset(read_table(content), gamma=0, outcome="c0").matrix()


def _peak(doing: str) -> float:
    """Megabytes, in a fresh process, so that the earlier work does not count."""
    command = [sys.executable, "-m", "benchmarks.training", doing]
    return float(subprocess.run(command, cwd=_ROOT, capture_output=True, check=True).stdout)


def _peak_memory(doing: str) -> Result:
    peak = _peak(doing)
    what = f"peak memory of a process {doing} {_LARGE:,} × {_COLUMNS}"
    return Result(what, peak, 1000, "MB", "under 1 GB", peak < 1000)


if __name__ == "__main__":
    if sys.argv[1:] == ["reading"]:
        _read(_file(_LARGE))
    elif sys.argv[1:] == ["reading an emoji"]:
        _read(_file(_LARGE).replace(b"c19", "c19😀".encode()))
    else:
        for each in ("hinge", "logistic"):
            fit_linear(*_simulated(_LARGE), 0.5, each)
    print(peak_megabytes(os.getpid()))
