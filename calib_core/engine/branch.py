"""One side of a loss on one half-line, as a function of the distance u = |t| that is safe at any u."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from calib_core._util.arrays import EPS, Array, Mask, runs
from calib_core._util.errors import InputError, UnboundedError
from calib_core.engine.sides import COARSE, FormulaSide, Side, onset_of
from calib_core.engine.tail import Tail, fit_tail
from calib_core.formula.numerics.edges import EdgeValues
from calib_core.formula.numerics.evaluate import evaluate, leaves_the_floats
from calib_core.formula.tree import Call, Node, Number, walk

# A value is trusted if its error is at most this share of the loss's size, or this many times the noise near 0.
TRUSTED_ERROR, _TRUSTED_NOISE = 1e-11, 30
# Differences below this share of the loss's magnitude are not pursued.
NEGLIGIBLE = 1e-24
# A falling trend shows that there is no floor only after a long way: in the score, or in the loss.
_LONG_WAY, _LONG_FALL = 1e8, 1e3
# Within this relative distance of a `delicate` one, a formula is evaluated precisely.
_DELICATE_WITHIN = 1e-3
# The reach is refined in steps of this many to a decade, over the half decade up to the next coarse sample.
_REACH_STEPS = 48
# A trend is fitted only to changes this many times the error that is still trusted.
_CLEAR_OF_ERROR = 10
# Fewer samples than this may agree within their errors by chance.
_SHORTEST_PLATEAU = 4


@dataclass(frozen=True)
class Branch:
    """Rounding spoils some losses below `floor` or past the tail's reach; there the trend is continued.

    Values within `plateau_noise` of the limit are rounding noise on a plateau, and count as the limit. `noise` is how
    far the values may be off where the loss does most, and `pins` are its exact values at jumps and cusps. Near the
    `delicate` distances, a formula needs precise arithmetic although plain floats do on both sides.
    """

    side: Side
    direction: float
    floor: float
    tail: Tail
    plateau_noise: float = 0.0
    noise: float = 0.0
    pins: EdgeValues | None = None
    delicate: Array | None = None

    def __call__(self, u: Array) -> Array:
        tail = self.tail
        bounded = math.isfinite(tail.limit)
        inside = np.minimum(u, tail.reach if bounded else COARSE[-1])
        if self.floor:
            inside = np.where(u > 0, np.maximum(inside, self.floor), 0.0)
        values = self.side(self.direction * inside)
        if self.delicate is not None and isinstance(self.side, FormulaSide):
            near = (np.abs(inside[..., None] - self.delicate) < _DELICATE_WITHIN * self.delicate).any(axis=-1)
            values[near] = evaluate(self.side.tree, self.direction * inside[near]) if near.any() else 0.0
        if self.pins:
            values = self.pins.applied(u, values)
        if self.plateau_noise:
            values = np.where(np.abs(values - tail.limit) <= self.plateau_noise, tail.limit, values)
        beyond = u > tail.reach
        if not beyond.any():
            return values
        rising = np.where(np.isnan(values) | np.isinf(u), np.inf, np.maximum(values, tail.start))
        return np.where(beyond, tail(u) if bounded else rising, values)


def survey(side: Side, direction: float, magnitude: float) -> Branch:
    """Find where the side's values can be trusted, and its limit. Refuse it if it falls without end.

    A little noise all over, as in log(cosh(0.01·(1 − a))), is no reason to distrust any value: it is measured, and
    every later comparison allows for it. Only an error that grows toward 0 or ∞ ends the trusted stretch.
    """
    values, error = samples = side.sampled(direction)
    onset = onset_of(samples, magnitude)
    noise = min(side.noise(direction, onset), magnitude)

    def trusts(values: Array, error: Array) -> Mask:
        with np.errstate(all="ignore"):
            allowed = np.maximum(TRUSTED_ERROR * np.maximum(np.abs(values), magnitude), _TRUSTED_NOISE * noise)
            return np.asarray((error <= allowed) | (values == np.inf))

    undefined = np.flatnonzero(np.isnan(values))
    if undefined.size and _is_undefined(side, direction * COARSE[undefined[0]]):
        refuse_undefined(side, direction * COARSE[undefined])
    first, last = _main_run(trusts(values, error), onset)
    floor, reach = float(COARSE[first]) if first else 0.0, float(COARSE[last])
    # All values below the floor are replaced by the one at it, which may be off by about its step to the next.
    if floor and first < last and np.isfinite(values[first : first + 2]).all():
        noise = max(noise, abs(values[first + 1] - values[first]))
    # The further out the trend is fitted, the surer its limit. A callable's infinite error marks a hard end.
    if last < COARSE.size - 1 and (np.isfinite(error[last + 1]) or isinstance(side, FormulaSide)):
        finer = direction * reach * 10 ** (np.arange(1, _REACH_STEPS // 2) / _REACH_STEPS)
        reach *= 10 ** (np.cumprod(trusts(side(finer), side.rounding_error(finer))).sum() / _REACH_STEPS)
    run = slice(first, last + 1)
    # A trend fitted to noise would invent a limit, so a plateau is looked for first.
    if plateau := _noisy_plateau(values[run], error[run], magnitude):
        level, plateau_noise = plateau
        return Branch(side, direction, floor, Tail(reach, level, level), plateau_noise, noise)

    least_change = _CLEAR_OF_ERROR * max(TRUSTED_ERROR * magnitude, _TRUSTED_NOISE * noise)
    tail = fit_tail(lambda u: side(direction * u), reach, least_change)
    if last == COARSE.size - 1:
        tail = _with_value_at_infinity(tail, side, direction, magnitude)
    if tail.limit > -math.inf:
        return Branch(side, direction, floor, tail, noise=noise)
    # The trend points to −∞, but a loss may fall for a while and level off where rounding hides it. So only a long fall
    # is refused. After a short one the last value stands as the limit, with an infinite doubt.
    falls = tail.start == -math.inf or _keeps_falling(values[run])
    if falls and (reach / _LONG_WAY > COARSE[onset] or tail.start < -_LONG_FALL * magnitude or last == COARSE.size - 1):
        end = "+∞" if direction > 0 else "−∞"
        raise UnboundedError(
            f"The loss is unbounded below: for y = {side.label:+g} it falls without limit as the score goes to "
            f"{end}, so no score is best. {UnboundedError.REMEDY}"
        )
    return Branch(
        side, direction, floor, Tail(reach, tail.start, tail.start, doubt=math.inf if falls else 0.0), 0, noise
    )


def _with_value_at_infinity(tail: Tail, side: Side, direction: float, magnitude: float) -> Tail:
    """The side's own value at ∞ is its limit, if it lies where the values are heading."""
    if tail.limit == tail.start:
        return replace(tail, limit=0.0) if abs(tail.limit) < NEGLIGIBLE**2 * magnitude else tail
    at_infinity = float(side(np.array([direction * np.inf]))[0])
    heading_there = (at_infinity - tail.start) * np.sign(tail.limit - tail.start) > 0
    return replace(tail, limit=at_infinity, doubt=0.0) if heading_there else tail


def _noisy_plateau(values: Array, error: Array, magnitude: float) -> tuple[float, float] | None:
    """The level at which the last values stay, up to their rounding, and the size of that rounding."""
    if not np.isfinite(values[-3:]).all():
        return None
    # Going back from the last value, the plateau lasts while one level lies within every value's error.
    slack = error + 2 * EPS * magnitude
    with np.errstate(invalid="ignore"):
        low, high = np.maximum.accumulate((values - slack)[::-1]), np.minimum.accumulate((values + slack)[::-1])
        length = int(np.cumprod(low <= high).sum())
    if length < _SHORTEST_PLATEAU:
        return None
    stay, errors = values[-length:], error[-length:]
    steps = np.diff(stay)
    # Accurate values that move one way are a true approach to the limit, and must keep their digits.
    if errors.max() <= 8 * EPS * magnitude and ((steps <= 0).all() or (steps >= 0).all()):
        return None
    return float(stay[np.argmin(errors[1:]) + 1]), float(4 * slack[-length:].max())


def _keeps_falling(values: Array) -> bool:
    """Three samples of an oscillation can fall by chance; the last decades together do not."""
    return bool(np.all(np.diff(values[-8:]) < 0) or values[-1] < values[:-4].min(initial=np.inf))


def _main_run(trusted: Mask, onset: int) -> tuple[int, int]:
    """The first and last index of the trusted stretch around the onset, or else around u = 1, or else the longest."""
    starts, stops = runs(trusted)
    if not starts.size:
        raise InputError("The loss has no finite, reliable value on one side of 0: it overflows or cancels.")
    # Length alone would favour a run far out, where a formula may have collapsed to a constant.
    holding = ((starts < index) & (stops >= index) for index in (onset, COARSE.size // 2))
    best = next((np.argmax(holds) for holds in holding if holds.any()), np.argmax(stops - starts))
    return int(starts[best]), int(stops[best])


def _is_undefined(side: Side, score: float) -> bool:
    """Whether a NaN is the loss's own. A formula's arithmetic makes none by overflow; a callable's may."""
    return isinstance(side, FormulaSide) or not out_of_range(side, score)


def out_of_range(side: Side, score: float) -> bool:
    """Whether the value at this score suffers from the range of floats, as opposed to the formula's domain."""
    if 0 < abs(score) < 1e-100:
        return False
    if isinstance(side, FormulaSide):
        return leaves_the_floats(side.tree, np.array([score]), counts_poles=abs(score) > 10)
    # Raising the faults would crash a callable that meets one inside compiled code, as JAX does.
    faults: list[str] = []
    divide: Literal["call", "ignore"] = "call" if abs(score) > 10 else "ignore"
    with np.errstate(all="ignore", over="call", under="call", divide=divide, call=lambda kind, _: faults.append(kind)):
        try:
            side.raw(np.array([score]))
        except FloatingPointError:
            return True
    return bool(faults)


def refuse_undefined(side: Side, scores: Array) -> None:
    """Name the roundest of the scores at which the side is undefined."""
    with np.errstate(divide="ignore"):
        score = float(scores[np.argmin(np.abs(np.log(np.abs(scores))))])
    rounded = float(f"{score:.0e}")
    if np.isnan(side(np.array([rounded]))[0]):
        score = rounded
    causes = "the logarithm, root or fractional power of a negative number, or 0/0"
    if isinstance(side, FormulaSide) and any(map(_is_missing_case, walk(side.tree))):
        causes = "a case that no condition covers, and give it a value with 'otherwise'"
    raise InputError(
        f"The loss is undefined at the margin {side.label * score + 0.0:.6g} (y = {side.label:+g}, "
        f"t = {score + 0.0:.6g}): look for {causes}. A loss needs a value at every score."
    )


def _is_missing_case(node: Node) -> bool:
    otherwise = node.args[2] if isinstance(node, Call) and node.op == "where" else None
    return isinstance(otherwise, Number) and math.isnan(otherwise.value)
