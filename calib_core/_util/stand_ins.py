"""What a browser's Python uses in place of SciPy and orjson, which have no build for it. Tests compare them."""

import json
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Array

_ROOT_2, _ROOT_PI = math.sqrt(2), math.sqrt(math.pi)
_TEXT_OR_NOT_A_NUMBER = re.compile(r'("(?:[^"\\]|\\.)*")|NaN|-?Infinity')


def _quiet(function: Callable[..., Any]) -> Callable[..., Any]:
    """Like SciPy's, it takes numbers or arrays, and reports no floating-point fault."""

    def applied(*arguments: ArrayLike) -> Any:
        with np.errstate(all="ignore"):
            return np.asarray(function(*(np.asarray(each, dtype=np.float64) for each in arguments)))[()]

    return applied


def _each(function: Callable[[float], float]) -> Callable[..., Any]:
    return _quiet(lambda x: np.fromiter(map(function, x.ravel().tolist()), np.float64, x.size).reshape(x.shape))


def _gamma(x: float) -> float:
    try:
        return math.gamma(x)
    except (ValueError, OverflowError):
        return math.copysign(math.inf, x) if x > -1 else math.nan


def _ndtri(p: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf(p) if 0 < p < 1 else {0.0: -math.inf, 1.0: math.inf}.get(p, math.nan)


erf, erfc, gamma, ndtri = map(_each, (math.erf, math.erfc, _gamma, _ndtri))
expit = _quiet(lambda x: 1 / (1 + np.exp(-x)))
logit = _quiet(lambda p: np.where(abs(p - 0.5) < 0.25, 2 * np.arctanh(2 * p - 1), np.log(p / (1 - p))))
ndtr = _quiet(lambda x: erfc(-x / _ROOT_2) / 2)


@_quiet
def erfcx(x: Array) -> Any:
    head = np.round(x * 2**20) / 2**20  # Its square is exact.
    near = np.exp(head**2) * np.exp((x - head) * (x + head)) * erfc(x)
    series = np.ones_like(x)
    for odd in range(17, 0, -2):
        series = 1 - odd * series / (2 * x * x)
    return np.select([x > 25, x < -27], [series / x / _ROOT_PI, np.inf], near)


@_quiet
def erfinv(x: Array) -> Any:
    rough = -np.sign(x) * ndtri((1 - abs(x)) / 2) / _ROOT_2
    # Near 0, 1 − |x| has lost the digits that one step of Newton's method restores.
    return np.where(abs(x) < 0.5, rough - (erf(rough) - x) * np.exp(rough**2) * _ROOT_PI / 2, rough)


@_quiet
def log_ndtr(x: Array) -> Any:
    return np.where(x < -1, np.log(erfcx(-x / _ROOT_2) / 2) - x * x / 2, np.log1p(-ndtr(-x)))


def poch(a: float, m: float) -> float:
    """Γ(a + m)/Γ(a), for m from 0 to 1."""
    if a < 100:
        return math.gamma(a + m) / math.gamma(a)
    stirling = sum(c * ((a + m) ** -k - a**-k) for c, k in ((1 / 12, 1), (-1 / 360, 3), (1 / 1260, 5)))
    return float(a**m * math.exp((a + m - 0.5) * math.log1p(m / a) - m + stirling))


def _beta_fraction(a: float, b: float, x: Array) -> Any:
    """The continued fraction of the incomplete beta function (DLMF 8.17.22), from its far end."""
    rest = np.ones_like(x)
    for m in range(70, -1, -1):
        even = (m + 1) * (b - m - 1) / (a + 2 * m + 1) / (a + 2 * m + 2)
        rest = 1 - (a + m) / (a + 2 * m) * (a + b + m) / (a + 2 * m + 1) * x / (1 + even * x / rest)
    return 1 / rest


def _t_parts(df: float, t: Array) -> tuple[Any, Any]:
    """P(T > |t|), and |t| times the density."""
    ratio = t * t / df
    x, rest = 1 / (1 + ratio), 1 / (1 + 1 / ratio)
    weight = poch(df / 2, 0.5) / _ROOT_PI * np.exp(-df / 2 * np.log1p(ratio)) * np.sqrt(rest)
    if df > 1e6:  # The fraction would cancel, and this is within 1e-8 of the tail up to |t| = 8.
        return ndtr(-np.sqrt((df - 0.5) * np.log1p(ratio))), weight
    outer, inner = weight / df * _beta_fraction(df / 2, 0.5, x), 0.5 - weight * _beta_fraction(0.5, df / 2, rest)
    return np.where(rest > 3 / (df + 5), outer, inner), weight


@_quiet
def stdtr(df: Array, t: Array) -> Any:
    tail = _t_parts(float(df), t)[0]
    return np.where(t > 0, 1 - tail, tail)


@_quiet
def stdtrit(df: Array, p: Array) -> Any:
    """Newton's method on log-log axes, where the tail is concave."""
    wanted = np.minimum(p, 1 - p)
    size = start = -ndtri(wanted)
    for _ in range(60):
        tail, weight = _t_parts(float(df), size)
        step = np.nan_to_num(np.log(tail / wanted) * tail / weight, posinf=0.0, neginf=-1.0)
        size = size * np.exp(np.minimum(step, 20))
        if not (abs(step) > 1e-8).any():
            break
    return np.sign(p - 0.5) * np.where(np.isfinite(start), size, start)


class Pooled(NamedTuple):
    blocks: list[int]


def isotonic_regression(y: Array, weights: Array) -> Pooled:
    """Only where each block starts, and where the last one ends."""
    blocks: list[tuple[int, float, float]] = []
    for start, (mean, weight) in enumerate(zip(y.tolist(), weights.tolist(), strict=True)):
        while blocks and blocks[-1][1] >= mean:
            start, before, its_weight = blocks.pop()
            mean, weight = (mean * weight + before * its_weight) / (weight + its_weight), weight + its_weight
        blocks.append((start, mean, weight))
    return Pooled([*(block[0] for block in blocks), y.size])


def to_json(content: object) -> str:
    """Arrays become lists, and what is not finite becomes null."""
    text = json.dumps(content, default=lambda array: array.tolist(), separators=(",", ":"), ensure_ascii=False)
    return _TEXT_OR_NOT_A_NUMBER.sub(lambda found: found[1] or "null", text)
