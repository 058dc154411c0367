"""A new loss's verdict and curves for abstaining and for ranking, against a SciPy search at each point."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, pairwise, permutations

import numpy as np
from scipy.optimize import minimize, minimize_scalar

import calib_core as cc
from benchmarks.engine import LOSSES, POINTS, seconds
from benchmarks.result import Result

Phi = Callable[[float], float]
_COST, _GRID = 0.2, np.linspace(0, 1, POINTS)
# The ranking page's three sliders, each over its stops.
_CHANCES = np.vstack(
    [np.where(np.arange(3) == at, np.arange(101)[:, None] / 100, [0.4, 0.45, 0.55]) for at in range(3)]
)
# The baselines are timed on every tenth point.
_EVERY = 10
_fresh = (1 + step * 1e-5 for step in count(1))


def _abstain(formula: str) -> None:
    found = cc.abstain(formula.format(k=next(_fresh)), _COST)
    _ = found.verdict, found.gap(_GRID), found.psi(_GRID)


def _rank(formula: str) -> None:
    pairs = cc.ranking(formula.format(k=next(_fresh)))
    _ = pairs.verdict, pairs.gap(_CHANCES)


def _abstain_with_scipy(phi: Phi, band: float) -> None:
    """Three bounded searches at each η for H, and at each η that ν needs. It gives no band, no hull and no verdict."""
    eps = _GRID[::_EVERY]
    for eta in np.concatenate(
        [eps, np.maximum(1 - _COST - eps, (1 - eps) / 2), 1 - _COST + eps[eps <= _COST]]
    ).tolist():
        for bounds in pairwise([-30, -band, band, 30]):
            minimize_scalar(
                lambda t, eta=eta: eta * phi(t) + (1 - eta) * phi(-t),
                bounds=bounds,
                method="bounded",
                options={"xatol": 1e-12},
            )


def _rank_with_scipy(phi: Phi) -> None:
    """One Nelder–Mead search for each order at each point, to the same tolerance. It gives no verdict."""

    def risk(steps: list[float], eta: list[float]) -> float:
        v = min(abs(steps[0]), 30), 0.0, -min(abs(steps[1]), 30)
        return sum(eta[i] * (1 - eta[j]) * phi(v[i] - v[j]) for i, j in permutations(range(3), 2))

    for chances in _CHANCES[::_EVERY].tolist():
        for order in permutations(chances):
            minimize(risk, [0.5, 0.5], (order,), "Nelder-Mead", options={"xatol": 1e-5, "fatol": 1e-9})  # type: ignore[call-overload]


def run() -> Iterator[Result]:
    _rank("{k}*max(0, 1 - a)^2")
    for formula, phi in LOSSES.items():
        band = cc.abstain(formula.format(k=1), _COST).cuts[1]
        for name, ours, theirs, share in (
            ("Abstaining", _abstain, partial(_abstain_with_scipy, phi, band), _GRID[::_EVERY].size / POINTS),
            ("Ranking", _rank, partial(_rank_with_scipy, phi), len(_CHANCES[::_EVERY]) / len(_CHANCES)),
        ):
            own, other = seconds(partial(ours, formula)), seconds(theirs, 3) / share
            yield Result(f"{name}: `{formula[6:]}`", own, other, "s", "0.3 s, and ≤ 1/30", own < min(0.3, other / 30))
