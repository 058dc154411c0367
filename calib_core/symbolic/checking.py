"""A formula counts only once it has agreed with the engine: over its whole range, and across its parameters' ranges."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import TypeAlias

import numpy as np
import sympy as sp

from calib_core._util.arrays import Array
from calib_core.symbolic.envelope import in_order
from calib_core.symbolic.evaluation import EPSILON, ETA, Point, R, T, compared, exact_number, mp, value
from calib_core.symbolic.givens import Givens
from calib_core.symbolic.series import Parametric
from calib_core.symbolic.solving import roots_between
from calib_core.theory.calibration import Calibration

# Relative to the loss's scale. The engine's ψ is the hull of samples, so where that is straight it has fewer digits.
_TOLERANCE, _HULL_TOLERANCE = 1e-9, 1e-7
_POINTS, _POINTS_AT_OTHER_VALUES = 101, 17
_NEAR_AN_END = np.array([1e-6, 1e-4, 3e-3])
# Where a parameter is tried: as shares of a stretch, and as multiples of its unit beyond the last mark.
_SHARES, _BEYOND = (0.03, 0.47, 0.97), (0.03, 1.3, 11.0)
_MOST_CORNERS_OF_A_BOX, _MOST_NARROWINGS = 16, 4

Formula: TypeAlias = sp.Expr | Parametric


@dataclass(frozen=True)
class Referee:
    """The engine's results for one setting of the parameters. `marks` are η and ε at which a formula changes."""

    cal: Calibration
    at: Point
    count: int = _POINTS
    marks: Mapping[sp.Symbol, list[sp.Expr]] = field(default_factory=dict)

    def accepts(self, quantity: str, formula: Formula) -> bool:
        """`quantity` is the name of a method of `Calibration`, or "parametric", or "series"."""
        special: dict[str, Callable[[Formula], bool]] = {
            "minimizer": self._is_best,
            "regret_bound": self._inverts,
            "parametric": self._traces_psi,
            "series": self._approximates,
        }
        if quantity in special:
            return special[quantity](formula)
        x, high = (EPSILON, self.cal.max_eps) if quantity in ("nu", "psi") else (ETA, 1.0)
        grid = self._grid(x, high)
        return self._close(self._values(formula, x, grid), getattr(self.cal, quantity)(grid), quantity == "psi")

    def _grid(self, x: sp.Symbol, high: float) -> Array:
        """Even steps, points toward both ends, and the middle of every stretch, however short."""
        marks = np.unique([0, high, *(float(value(mark, self.at)) for mark in self.marks.get(x, ()))])
        even = (np.arange(self.count) + 0.437) / self.count
        grid = np.concatenate(
            [high * even, high * _NEAR_AN_END, high * (1 - _NEAR_AN_END), (marks[1:] + marks[:-1]) / 2]
        )
        return np.asarray(grid[(grid > 0) & (grid < high) & (np.abs(grid[:, None] - marks).min(axis=1) > 1e-13)])

    def _values(self, formula: sp.Expr, x: sp.Symbol, grid: Array) -> Array:
        return np.array([float(value(formula, {**self.at, x: place})) for place in grid.tolist()])

    @property
    def _noise(self) -> float:
        return 10 * (self.cal.curve.rounding + self.cal.curve.doubt)

    def _close(self, found: Array, expected: Array, is_hull: bool = False) -> bool:
        tolerance = _HULL_TOLERANCE if is_hull else _TOLERANCE
        return bool(np.allclose(found, expected, rtol=tolerance, atol=tolerance * self.cal.curve.scale + self._noise))

    def _is_best(self, formula: sp.Expr) -> bool:
        """Where several scores are best, any of them will do."""
        eta = self._grid(ETA, 1.0)
        if np.isnan(t := self._values(formula, ETA, eta)).any():
            return False
        t = np.where(np.isclose(t, engines := self.cal.minimizer(eta), rtol=1e-12, atol=0), engines, t)
        return self._close(np.asarray(self.cal.conditional_risk(eta, t)), np.asarray(self.cal.optimal_risk(eta)))

    def _inverts(self, formula: sp.Expr) -> bool:
        psi = np.asarray(self.cal.psi(self._grid(EPSILON, self.cal.max_eps)))
        psi = psi[(psi > 0) & (psi < self.cal.psi(self.cal.max_eps) * (1 - 1e-6))]
        eps = self._values(formula, R, psi)
        is_in_range = bool(psi.size and ((eps >= 0) & (eps <= self.cal.max_eps)).all())
        return is_in_range and self._close(np.asarray(self.cal.psi(eps)), psi, True)

    def _traces_psi(self, formula: Parametric) -> bool:
        """The engine's best scores must carry the curve over the whole range of ε."""
        cal, wanted = self.cal, self._grid(EPSILON, self.cal.max_eps)
        t = np.asarray(cal.minimizer(cal.threshold + (0.5 if cal.threshold <= 0.5 else -0.5) * wanted))
        eps, psi = (self._values(part, T, t) for part in formula)
        is_whole = np.allclose(eps, wanted, rtol=0, atol=1e-6)
        return bool(is_whole) and self._close(psi, np.asarray(cal.psi(np.clip(eps, 0, cal.max_eps))), True)

    def _approximates(self, formula: sp.Expr) -> bool:
        """What it leaves out must fall faster than its last term as ε halves, or be too small to see."""
        eps = self.cal.max_eps * 0.5 ** np.arange(1.0, 30)
        psi, noise = np.asarray(self.cal.nu(eps)), 1e-14 * self.cal.curve.scale + self._noise
        terms = [term for term in sp.Add.make_args(formula) if compared(value(term, {**self.at, EPSILON: 1}), 0)]
        if not terms:
            return bool(psi[-1] <= noise)
        last_term = max(terms, key=lambda term: term.as_coeff_exponent(EPSILON)[1])
        rest, last = np.abs(psi - self._values(formula, EPSILON, eps)), np.abs(self._values(last_term, EPSILON, eps))
        visible = np.flatnonzero(last > 300 * noise)[-3:]
        has_shrunk = (
            visible.size == 3 and rest[visible[-1]] <= 0.8 * rest[visible[0]] * last[visible[-1]] / last[visible[0]]
        )
        is_small = visible.size > 0 and rest[visible[-1]] < 0.05 * last[visible[-1]]
        is_its_own_hull = self._close(np.asarray(self.cal.psi(eps[visible])), psi[visible])
        return bool(is_small and is_its_own_hull and (has_shrunk or rest[visible[-1]] <= 3 * noise))


def referee_at(givens: Givens, at: Point, marks: Mapping[sp.Symbol, list[sp.Expr]]) -> Referee | None:
    """For other values of the symbols, if the engine has curves for them."""
    cal = givens.calibration({str(name): float(at[name]) for name in at})
    return None if cal is None else Referee(cal, at, _POINTS_AT_OTHER_VALUES, marks)


def valid_ranges(
    holds: Callable[[Point], bool], switches: Iterable[sp.Expr], at: Point, settings: Collection[str]
) -> dict[str, sp.Interval] | None:
    """For each symbol, the stretch around its value in which `holds` was true wherever it was tried.

    The stretches end where one of the `switches` is 0, or at 0 or ±1. Where they do not hold together, those of the
    `settings` are narrowed. None if there is no such box.
    """
    ranges = {}
    for symbol in at:
        own = [switch for switch in switches if symbol in switch.free_symbols]
        if (found := _range(symbol, own, holds, at)) is None:
            return None
        ranges[symbol] = found
    ends = {symbol: _tried(each.start, each.end)[::2] for symbol, each in ranges.items()}
    movable = [symbol for symbol in at if symbol.name in settings]
    for _ in range(_MOST_NARROWINGS if movable else 1):
        corners = list(product(*ends.values()))[:_MOST_CORNERS_OF_A_BOX] if len(ranges) > 1 else []
        if all(holds(dict(zip(ranges, corner, strict=True))) for corner in corners):
            return {str(symbol): found for symbol, found in ranges.items()}
        for symbol in movable:
            ranges[symbol] = found = _narrowed(ranges[symbol], float(at[symbol]))
            ends[symbol] = [float(found.start), float(found.end)]
    return None


def _narrowed(stretch: sp.Interval, number: float) -> sp.Interval:
    """About half of the way from a positive number to each end, or up to its double."""
    ends = ((min(float(end), 3 * number) - number) * 0.49 for end in (stretch.start, stretch.end))
    return sp.Interval(*(exact_number(number) + exact_number(float(f"{way:.1g}")) for way in ends))


def _range(symbol: sp.Symbol, switches: list[sp.Expr], holds: Callable[[Point], bool], at: Point) -> sp.Interval | None:
    others = {name: exact_number(float(number)) for name, number in at.items() if name != symbol}
    parts = {part.xreplace(others) for switch in switches for part in sp.fraction(sp.together(switch))}
    roots = [root for part in parts for root in roots_between(part, symbol, -mp.inf, mp.inf, at)]
    marks = in_order([-sp.oo, sp.oo, sp.S.Zero, sp.S.One, -sp.S.One, *sorted(roots, key=sp.default_sort_key)], at)
    order = [compared(value(mark, at), at[symbol]) for mark in marks]
    first = max(index for index, side in enumerate(order) if side <= 0)
    last = first + (order[first] < 0)

    def holds_between(low: int, high: int) -> bool:
        return all(holds({**at, symbol: number}) for number in _tried(marks[low], marks[high]))

    def holds_at(index: int) -> bool:
        return not marks[index].is_infinite and (order[index] == 0 or holds({**at, symbol: float(marks[index])}))

    if last > first and not holds_between(first, last):
        return None
    while (includes_first := holds_at(first)) and holds_between(first - 1, first):
        first -= 1
    while (includes_last := holds_at(last)) and holds_between(last, last + 1):
        last += 1
    return sp.Interval(marks[first], marks[last], not includes_first, not includes_last) if last > first else None


def _tried(low: sp.Expr, high: sp.Expr) -> list[float]:
    if low.is_infinite and high.is_infinite:
        return [-_BEYOND[-1], _BEYOND[0], _BEYOND[-1]]
    if high.is_infinite:
        return [float(low) + step * max(1.0, abs(float(low))) for step in _BEYOND]
    if low.is_infinite:
        return [float(high) - step * max(1.0, abs(float(high))) for step in _BEYOND[::-1]]
    return [float(low + share * (high - low)) for share in _SHARES]
