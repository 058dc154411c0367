"""Functions that are given stretch by stretch: the least of several, and the convex hull of one."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import sympy as sp

from calib_core.engine.hull import lower_vertices
from calib_core.symbolic.algebra import normal, size
from calib_core.symbolic.evaluation import NoFormulaError, Point, Real, compared, inside, mp, value
from calib_core.symbolic.solving import roots_between

_SAMPLES, _HULL_SAMPLES = 9, 60


class Stretch(NamedTuple):
    """A formula that holds from `low` to `high`. For a risk, `score` attains it, or is None if no score quite does."""

    low: sp.Expr
    high: sp.Expr
    formula: sp.Expr
    score: sp.Expr | None = None

    def span(self, at: Point) -> tuple[Real, Real]:
        return value(self.low, at), value(self.high, at)


def is_straight(formula: sp.Expr, x: sp.Symbol) -> bool:
    return bool(formula.is_polynomial(x)) and not sp.diff(formula, x).has(x)


def middle(stretch: Stretch, x: sp.Symbol, at: Point) -> Point:
    """A point inside the stretch."""
    return {**at, x: inside(*stretch.span(at), 1)[0]}


def in_order(places: Sequence[sp.Expr], at: Point) -> list[sp.Expr]:
    """Without repeats. Of two spellings of one number, the first is kept."""
    kept: list[tuple[Real, sp.Expr]] = []
    for place in places:
        number = value(place, at)
        if not any(compared(number, other) == 0 for other, _ in kept):
            kept.append((number, place))
    return [place for _, place in sorted(kept, key=lambda pair: pair[0])]


def least(options: Sequence[Stretch], x: sp.Symbol, low: sp.Expr, high: sp.Expr, at: Point) -> list[Stretch]:
    """The lowest option at each x from `low` to `high`. In a tie the score nearest 0 wins, then the negative one."""
    lines = [each for each in options if is_straight(each.formula, x)]
    ends = [end for each in options for end in (each.low, each.high)]
    crossings = _crossings(lines, x, value(low, at), value(high, at), at)
    marks = in_order([low, high, *ends, *crossings], at)
    marks = marks[marks.index(low) : marks.index(in_order([low, high], at)[-1]) + 1]
    found = []
    for start, end in pairwise(marks):
        places = inside(value(start, at), value(end, at), 1 if len(lines) == len(options) else _SAMPLES)
        alive = [each for each in options if value(each.low, at) < places[0] < value(each.high, at)]
        winners = [winner(alive, {**at, x: place}) for place in places]
        for (before, after), between in zip(pairwise(winners), pairwise(places), strict=True):
            if before is not after:
                found.append(before._replace(low=start, high=(start := _meeting(before, after, x, between, at))))
        found.append(winners[-1]._replace(low=start, high=end))
    return joined(found, x, at)


def winner(options: Sequence[Stretch], at: Point) -> Stretch:
    valued = [(number, each) for each in options if mp.isfinite(number := value(each.formula, at))]
    if not valued:
        raise NoFormulaError("The equation for the best score has no solution in closed form.")
    lowest = min(number for number, _ in valued)

    def distance(option: Stretch) -> tuple[float, float]:
        score = np.inf if option.score is None else float(value(option.score, at))
        return abs(score), score

    return min((each for number, each in valued if compared(number, lowest) == 0), key=distance)


def joined(stretches: Sequence[Stretch], x: sp.Symbol, at: Point) -> list[Stretch]:
    """With neighbours made one where their formulas, and their scores, are the same function."""
    kept = [stretches[0]]
    for each in stretches[1:]:
        last = kept[-1]
        places = [place for part in (last, each) for place in inside(*part.span(at), 2)]
        pairs = [(one, other) for one, other in zip(last[2:], each[2:], strict=True) if one != other]
        if all(None not in pair and _agree(*pair, [{**at, x: place} for place in places]) for pair in pairs):
            kept[-1] = (each if size(each.formula) <= size(last.formula) else last)._replace(
                low=last.low, high=each.high
            )
        else:
            kept.append(each)
    return kept


def _agree(one: sp.Expr, other: sp.Expr, points: list[Point]) -> bool:
    """Numbers that happen to agree at these parameters, as 1 and k do at k = 1, are not the same."""
    shifted = [
        {symbol: number * (1 + mp.mpf(1e-9) * (1 + at)) for at, (symbol, number) in enumerate(point.items())}
        for point in points
    ]
    values = [(value(one, point), value(other, point)) for point in shifted]
    return all(first == first and compared(first, second) == 0 for first, second in values)


def _crossings(lines: Sequence[Stretch], x: sp.Symbol, low: Real, high: Real, at: Point) -> list[sp.Expr]:
    """Where two lines cross with no other line below them. However close two such places are, both are found."""
    starts = [value(each.formula, {**at, x: 0}) for each in lines]
    slopes = [value(sp.diff(each.formula, x), at) for each in lines]
    spans = [each.span(at) for each in lines]
    found = []
    for one, other in combinations(range(len(lines)), 2):
        if compared(slopes[one], slopes[other]) == 0:
            continue
        place = (starts[other] - starts[one]) / (slopes[one] - slopes[other])
        heights = [start + slope * place for start, slope in zip(starts, slopes, strict=True)]
        rivals = (height for height, (begin, end) in zip(heights, spans, strict=True) if begin < place < end)
        if low < place < high and all(compared(rival, heights[one]) >= 0 for rival in rivals):
            difference = lines[one].formula - lines[other].formula
            found.append(normal(-difference.xreplace({x: sp.S.Zero}) / sp.diff(difference, x), at))
    return found


def _meeting(before: Stretch, after: Stretch, x: sp.Symbol, between: tuple[Real, Real], at: Point) -> sp.Expr:
    difference = normal(before.formula - after.formula, point := {**at, x: between[0]})
    if roots := roots_between(difference, x, *between, point):
        return normal(roots[0], at)
    raise NoFormulaError("The best score jumps at an η that has no closed form.")


def convex_hull(stretches: Sequence[Stretch], x: sp.Symbol, at: Point) -> list[Stretch]:
    """The largest convex function that is 0 at 0 and lies below the stretches."""
    knots = [(sp.S.Zero, sp.S.Zero), *((end, at_end(each, x, end, at)) for each in stretches for end in each[:2])]
    points: list[tuple[Real, Real, Stretch | tuple[sp.Expr, sp.Expr]]] = []
    for place in in_order([place for place, _ in knots], at):
        here = [knot for knot in knots if compared(value(knot[0], at), value(place, at)) == 0]
        knot = place, min((height for _, height in here), key=lambda height: value(height, at))
        points.append((value(place, at), value(knot[1], at), knot))
    for each in stretches:
        if not is_straight(each.formula, x):
            places = inside(*each.span(at), _HULL_SAMPLES)
            points += [(place, value(each.formula, {**at, x: place}), each) for place in places]
    points.sort(key=lambda point: point[0])
    places_and_heights = np.array([point[:2] for point in points], dtype=np.float64).T
    if not np.diff(places_and_heights[0]).all():
        raise NoFormulaError("Two corners of ν are too close together for its hull to be found.")
    vertices = lower_vertices(*places_and_heights)
    hull: list[Stretch] = []
    for first, last in pairwise(vertices.tolist()):
        left, right = points[first][2], points[last][2]
        curved = next((each for each in (left, right) if isinstance(each, Stretch)), None)
        if curved and last == first + 1:
            start = hull[-1].high if hull else sp.S.Zero
            if not hull or hull[-1].formula != curved.formula:
                hull.append(curved._replace(low=start, score=None))
            continue
        (x0, y0), (x1, y1) = _touching(left, right, x, at), _touching(right, left, x, at)
        if hull:
            hull[-1] = hull[-1]._replace(high=x0)
        hull.append(Stretch(x0, x1, normal(y0 + (y1 - y0) * (x - x0) / (x1 - x0), {**at, x: points[last][0] * 0.99})))
    return joined(hull, x, at)


def at_end(stretch: Stretch, x: sp.Symbol, end: sp.Expr, at: Point) -> sp.Expr:
    """The formula's value there, with 0·ln 0 = 0, and 0^k = 0 whatever SymPy knows of k."""
    point = {**at, x: value(end, at)}
    parts = stretch.formula.atoms(sp.log, sp.Pow)
    vanishing = [each for each in parts if each.has(x) and value(each.args[0], point) == 0]
    return stretch.formula.xreplace(dict.fromkeys(vanishing, sp.S.Zero)).xreplace({x: end})


def _touching(
    own: Stretch | tuple[sp.Expr, sp.Expr], other: Stretch | tuple[sp.Expr, sp.Expr], x: sp.Symbol, at: Point
) -> tuple[sp.Expr, sp.Expr]:
    """One end of a straight part of the hull: a knot, or where the tangent from the other end touches."""
    if not isinstance(own, Stretch):
        return own
    if not isinstance(other, Stretch):
        point = middle(own, x, at)
        misses = normal(own.formula + sp.diff(own.formula, x) * (other[0] - x) - other[1], point)
        if roots := roots_between(misses, x, *own.span(at), point):
            return (place := normal(roots[0], at)), normal(own.formula.xreplace({x: place}), at)
    raise NoFormulaError("The hull of ν leaves it at an ε that has no closed form.")
