"""ν as the least gap along a segment of distributions, and its hull."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array, Index
from calib_core.engine.hull import Hull, lower_vertices

# For distributions of shape (3, n): H₂, and the loss vector of its scores less that of the best ones.
Gaps = Callable[[Array], tuple[Array, Array]]
_SHARES = np.array([0, 0.02, 0.12, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 0.97, 1])
_ALONG = np.array([-0.5, -0.5, 1.0])
_TOLERANCE, _BESIDE, _MOST_ROUNDS = 5e-8, 5e-8, 12
_HULL_TOLERANCE = 2e-7
FIRST_SAMPLES = np.union1d(np.arange(37) / 36, [2e-4, 1e-3, 0.004, 0.01, 0.018, 0.99, 0.999])


class Least(NamedTuple):
    """For each ε: ν, and the distribution that has that gap, with the classes on the first axis."""

    nu: Array
    p: Array


def _on_segment(eps: Array, third: Array) -> Array:
    return np.maximum([(1 - third + eps) / 2, (1 - third - eps) / 2, third], 0)


def least_gap(gaps: Gaps, eps: Array) -> Least:
    """H₂ is a difference of concave functions, so it can have several dips. Each is followed down by its slopes."""

    def sampled(owner: Index, third: Array) -> Array:
        gap, difference = gaps(_on_segment(eps[owner], third).reshape(3, -1))
        return np.array([third, gap.reshape(third.shape), np.clip(_ALONG @ difference, -1e9, 1e9).reshape(third.shape)])

    owner = np.arange(eps.size)
    third = np.minimum(1 - eps, (1 + eps) / 3)[:, None] * _SHARES
    samples = sampled(owner[:, None], third)
    nu, place = np.full(eps.shape, np.inf), np.zeros(eps.shape)
    for _ in range(_MOST_ROUNDS):
        lowest = np.take_along_axis(samples[:2], samples[1].argmin(axis=1)[None, :, None], axis=2)[..., 0]
        np.minimum.at(nu, owner, lowest[1])
        place[owner[lowest[1] == nu[owner]]] = lowest[0, lowest[1] == nu[owner]]
        low, high = samples[..., :-1].reshape(3, -1), samples[..., 1:].reshape(3, -1)
        owner = np.repeat(owner, samples.shape[2] - 1)
        bottom, depth = _dip(low, high)
        is_open = (np.maximum(depth, 0) < nu[owner] - _TOLERANCE) & (high[0] - low[0] > 2 * _BESIDE)
        if not is_open.any():
            break
        owner, low, high = owner[is_open], low[:, is_open], high[:, is_open]
        # The tangents meet at a kink, and the slope passes 0 at a smooth bottom. The others make sure of progress.
        guesses = bottom[is_open], _level_at(low, high, bottom[is_open])
        inner = np.sort([*guesses, 0.7 * low[0] + 0.3 * high[0], 0.3 * low[0] + 0.7 * high[0]], axis=0).T
        samples = np.concatenate([low[..., None], sampled(owner[:, None], inner), high[..., None]], axis=2)
    return Least(nu, _on_segment(eps, place))


def _dip(low: Array, high: Array) -> tuple[Array, Array]:
    """From the place, value and slope at the ends of intervals: where the least value may be, and how low."""
    (left, left_value, left_slope), (right, right_value, right_slope) = low, high
    width = right - left
    with np.errstate(all="ignore"):
        offset = (right_value - left_value - right_slope * width) / (left_slope - right_slope)
    tangents_meet = (left_slope < 0) & (right_slope > 0) & (offset > _BESIDE) & (offset < width - _BESIDE)
    from_left, from_right = (
        left_value + np.minimum(left_slope, 0) * width,
        right_value - np.maximum(right_slope, 0) * width,
    )
    # Otherwise a dip shows only as an end that falls inward, and is no higher than the other end.
    from_left = np.where((left_value <= right_value) | (right_slope > 0), from_left, np.inf)
    from_right = np.where((right_value <= left_value) | (left_slope < 0), from_right, np.inf)
    # At a kink or an edge the slope may be that of the other side, so the next sample is just inside that end.
    offset = np.where(tangents_meet, offset, np.where(from_left < from_right, _BESIDE, width - _BESIDE))
    unsure = np.minimum(from_left, from_right)
    return left + offset, np.where(tangents_meet, left_value + left_slope * offset, unsure)


def _level_at(low: Array, high: Array, otherwise: Array) -> Array:
    """Where a slope that rises evenly across each interval would be 0, if it changes sign there."""
    (left, _, left_slope), (right, _, right_slope) = low, high
    with np.errstate(all="ignore"):
        place = left + (right - left) * left_slope / (left_slope - right_slope)
    return np.where((left_slope < 0) & (right_slope > 0), place, otherwise)


def with_sharp_bridges(nu: Callable[[Array], Array], eps: Array, values: Array) -> tuple[Array, Array]:
    """More samples of ν, around each point at which its hull leaves it. Elsewhere ψ is ν, and needs none."""
    for _ in range(_MOST_ROUNDS):
        is_above = values > Hull.of(eps, values)(eps) + _TOLERANCE
        near_bridge = np.convolve(is_above, np.ones(4), "full")[2:-2] > 0
        place, depth = _where_neighbours_meet(eps, values)
        is_open = near_bridge & (depth < Hull.of(eps, values)(place) - _HULL_TOLERANCE)
        if not is_open.any():
            break
        inner = eps[:-1][is_open, None] + np.diff(eps)[is_open, None] * np.arange(1, 6) / 6
        eps, values = merged(eps, values, np.append(place[is_open], inner), nu)
    return eps, values


def merged(eps: Array, values: Array, more: Array, nu: Callable[[Array], Array]) -> tuple[Array, Array]:
    """The samples with further ones. Those that are too near a known one to give a slope are left out."""
    more = np.unique(np.round(more, 9))
    more = more[np.abs(more[:, None] - eps).min(axis=1) > 1e-9]
    order = np.argsort(np.append(eps, more))
    return np.append(eps, more)[order], np.append(values, nu(more))[order]


def _where_neighbours_meet(eps: Array, values: Array) -> tuple[Array, Array]:
    """For each interval, the lowest that a convex curve could go: where the chords on its two sides cross."""
    width, slope = np.diff(eps), np.diff(values) / np.diff(eps)
    before, after = np.append(slope[0], slope[:-1]), np.append(slope[1:], slope[-1])
    with np.errstate(all="ignore"):
        offset = np.where((before < slope) & (slope < after), width * (after - slope) / (after - before), 0)
    return eps[:-1] + offset, values[:-1] + before * offset


def inverse(nu: Callable[[Array], Array], eps: Array, values: Array, levels: Array) -> Array:
    """The largest ε at which the hull is at most each level. Chords lie above a convex ν, so each is sampled again."""
    found = Hull.of(eps, values).inverse(levels)
    for _ in range(_MOST_ROUNDS):
        corners = lower_vertices(eps, values)
        x, y = eps[corners], values[corners]
        after = np.clip(np.searchsorted(x, found, side="right"), 1, x.size - 1)
        further = np.minimum(after + 1, x.size - 1)
        with np.errstate(all="ignore"):
            # The next chord, followed back to the level, cannot fall short of the answer.
            upper = x[after] - (y[after] - levels) * (x[further] - x[after]) / (y[further] - y[after])
        upper = np.where(np.isfinite(upper), np.clip(upper, found, x[after]), x[after])
        is_open = upper - found > 1e-7
        if not is_open.any():
            break
        ends = found[is_open], upper[is_open]
        eps, values = merged(eps, values, np.concatenate([*ends, (ends[0] + ends[1]) / 2]), nu)
        found = Hull.of(eps, values).inverse(levels)
    return found
