"""Noise shapes U, with mean 0 and variance 1."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from calib_core._util import special
from calib_core._util.arrays import Array, Values

Function = Callable[[Array], Values]
_ROOT2, _ROOT3 = math.sqrt(2), math.sqrt(3)


@dataclass(frozen=True)
class Shape:
    """`upper(k)` is E(U − k)₊ and `lower(k)` is E(−U − k)₊, for k ≥ 0. A U with no density lists its `atoms`."""

    upper: Function
    lower: Function
    cdf: Function
    quantile: Function
    atoms: tuple[Array, Array] | None = None


def gaussian() -> Shape:
    def tail(k: Array) -> Array:
        return np.asarray(np.exp(-(k**2) / 2) / math.sqrt(2 * math.pi) - k * special.ndtr(-k))

    return Shape(tail, tail, special.ndtr, special.ndtri)


def uniform() -> Shape:
    def tail(k: Array) -> Array:
        return np.asarray(np.maximum(_ROOT3 - k, 0) ** 2 / (4 * _ROOT3))

    return Shape(tail, tail, lambda z: np.clip((z / _ROOT3 + 1) / 2, 0, 1), lambda u: _ROOT3 * (2 * u - 1))


def laplace() -> Shape:
    def tail(k: Array) -> Array:
        return np.asarray(np.exp(-_ROOT2 * k) / (2 * _ROOT2))

    return Shape(
        tail,
        tail,
        lambda z: (1 - np.sign(z) * np.expm1(-_ROOT2 * np.abs(z))) / 2,
        lambda u: np.sign(0.5 - u) * np.log(2 * np.minimum(u, 1 - u)) / _ROOT2,
    )


def student_t(df: float) -> Shape:
    scale = math.sqrt((df - 2) / df)
    peak = float(special.poch(df / 2, 0.5)) / math.sqrt(df * math.pi)

    def tail(k: Array) -> Array:
        x = k / scale
        moment = peak * df / (df - 1) * np.exp((1 - df) / 2 * np.log1p(x**2 / df))
        return np.asarray(scale * (moment - x * special.stdtr(df, -x)))

    return Shape(tail, tail, lambda z: special.stdtr(df, z / scale), lambda u: scale * special.stdtrit(df, u))


def lognormal(s: float) -> Shape:
    spread = math.sqrt(math.expm1(s**2))
    return Shape(
        lambda k: lognormal_tail(1 + spread * k, s, 1.0) / spread,
        lambda k: lognormal_tail(1 - spread * k, s, -1.0) / spread,
        lambda z: lognormal_cdf(1 + spread * z, s),
        lambda u: np.expm1(s * special.ndtri(u) - s**2 / 2) / spread,
    )


def _lognormal_z(level: Array, s: Array | float) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.maximum(level, 0.0)) / s + s / 2)


def lognormal_cdf(level: Array, s: Array | float) -> Array:
    """P(Y ≤ level) for a log-normal Y of mean 1, whose logarithm has standard deviation s."""
    return np.asarray(special.ndtr(_lognormal_z(level, s)))


def lognormal_tail(level: Array, s: Array | float, sign: Array | float) -> Array:
    """E(sign·(Y − level))₊ for the same Y."""
    z = _lognormal_z(level, s)
    return np.asarray(sign * (special.ndtr(sign * (s - z)) - level * special.ndtr(-sign * z)))
