"""From the scores that can be best to t*, C*, C⁻, H, ν, ψ and the regret bound, each stretch by stretch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import sympy as sp

from calib_core._util.threads import cached_property
from calib_core.symbolic.algebra import normal, size, tidy
from calib_core.symbolic.envelope import (
    Stretch,
    at_end,
    convex_hull,
    in_order,
    is_straight,
    joined,
    least,
    middle,
    winner,
)
from calib_core.symbolic.evaluation import EPSILON, ETA, NoFormulaError, Point, R, Real, compared, inside, value
from calib_core.symbolic.pieces import PiecewiseForm
from calib_core.symbolic.scores import ScoreOption, options
from calib_core.symbolic.solving import solutions

_ZERO, _ONE = sp.S.Zero, sp.S.One


@dataclass(frozen=True)
class Formulas:
    """Each is derived when it is first asked for, and raises `NoFormulaError` if it has no closed form."""

    shape: PiecewiseForm
    gamma: sp.Expr
    has_limit: Callable[[int], bool]
    at: Point

    @cached_property
    def options(self) -> list[ScoreOption]:
        return options(self.shape, self.has_limit, self.at)

    @cached_property
    def best(self) -> list[Stretch]:
        return least([each.stretch for each in self.options], ETA, _ZERO, _ONE, self.at)

    @cached_property
    def wrong(self) -> list[Stretch]:
        below, above = ([each.stretch for each in self.options if each.side * sign <= 0] for sign in (-1, 1))
        return [*least(below, ETA, _ZERO, self.gamma, self.at), *least(above, ETA, self.gamma, _ONE, self.at)]

    @cached_property
    def gaps(self) -> list[Stretch]:
        marks = in_order([end for each in (*self.wrong, *self.best) for end in each[:2]], self.at)
        found = []
        for low, high in pairwise(marks):
            point = middle(Stretch(low, high, _ZERO), ETA, self.at)
            wrong, best = (_holding(each, ETA, point).formula for each in (self.wrong, self.best))
            found.append(Stretch(low, high, tidy(wrong - best, point)))
        return joined(found, ETA, self.at)

    @cached_property
    def nus(self) -> list[Stretch]:
        sides = []
        for sign in (1, -1):
            for each in self.gaps:
                low, high = (2 * sign * (end - self.gamma) for end in each[:2][::sign])
                if value(high, self.at) > 0:
                    side = Stretch(low if value(low, self.at) > 0 else _ZERO, high, _ZERO)
                    formula = each.formula.xreplace({ETA: self.gamma + sign * EPSILON / 2})
                    sides.append(side._replace(formula=tidy(formula, middle(side, EPSILON, self.at))))
        furthest = max(self.gamma, 1 - self.gamma, key=lambda room: value(room, self.at))
        return least(sides, EPSILON, _ZERO, 2 * furthest, self.at)

    @cached_property
    def psis(self) -> list[Stretch]:
        hull = convex_hull(self.nus, EPSILON, self.at)
        known = {each.formula for each in self.nus}
        return [
            each if each.formula in known else each._replace(formula=tidy(each.formula, middle(each, EPSILON, self.at)))
            for each in hull
        ]

    def minimizer(self) -> sp.Expr:
        if any(each.score is None for each in self.best):
            raise NoFormulaError("The least risk is approached beside a jump of the loss, and no score attains it.")
        scores = joined([Stretch(each.low, each.high, each.score) for each in self.best], ETA, self.at)
        is_odd = len(scores) == 2 and scores[0].formula + scores[1].formula == 0
        if is_odd and self._score_at(scores[0].high) == 0:
            return sp.sign(_whole(ETA - scores[0].high)) * scores[1].formula
        rows = []
        for before, after in pairwise(scores):
            border = {**self.at, ETA: value(before.high, self.at)}
            here = self._score_at(before.high)
            left, right = (compared(value(each.formula, border), value(here, border)) == 0 for each in (before, after))
            rows.append((before.formula, (sp.Le if left else sp.Lt)(ETA, before.high)))
            if not (left or right):
                rows.append((here, sp.Eq(ETA, before.high)))
        return sp.Piecewise(*rows, (scores[-1].formula, True))

    def _score_at(self, eta: sp.Expr) -> sp.Expr:
        """Where two stretches meet, a third score may tie with theirs and be nearer 0."""
        point = {**self.at, ETA: value(eta, self.at)}
        attained = [each.stretch for each in self.options if each.stretch.score is not None]
        alive = [each for each in attained if math.prod(compared(end, point[ETA]) for end in each.span(point)) <= 0]
        return sp.sympify(winner(alive, point).score, strict=True).xreplace({ETA: eta})

    def optimal_risk(self) -> sp.Expr:
        return as_one(self.best, ETA, self.at, sp.Min)

    def wrong_sign_risk(self) -> sp.Expr:
        return as_one(self.wrong, ETA, self.at, sp.Min)

    def gap(self) -> sp.Expr:
        return as_one(self.gaps, ETA, self.at, sp.Abs)

    def nu(self) -> sp.Expr:
        return as_one(self.nus, EPSILON, self.at, sp.Min)

    def psi(self) -> sp.Expr:
        return as_one(self.psis, EPSILON, self.at, sp.Max)

    def regret_bound(self) -> sp.Expr:
        """ψ's inverse. Where ψ is 0 for a while, it starts from the end of that stretch."""
        inverses = [self._inverse(each) for each in self.psis if each.formula != 0]
        if not inverses:
            raise NoFormulaError("ψ is 0 throughout, so it bounds no regret.")
        return as_one(inverses, R, self.at, sp.Min)

    def _inverse(self, psi: Stretch) -> Stretch:
        point = middle(psi, EPSILON, self.at)
        point = {**point, R: value(psi.formula, point)}
        for root in solutions(psi.formula, EPSILON, R, point):
            if abs(value(root, point) - point[EPSILON]) < 1e-20:
                low, high = (at_end(psi, EPSILON, end, self.at) for end in psi[:2])
                return Stretch(low, high if psi == self.psis[-1] else tidy(high, self.at), tidy(root, point))
        raise NoFormulaError("No closed form was found for the inverse of ψ.")

    def highest_psi(self) -> sp.Expr:
        return at_end(self.psis[-1], EPSILON, self.psis[-1].high, self.at)

    def _found(self, *names: str) -> list[Stretch]:
        return [each for name in names for each in vars(self).get(name, ())]

    def marks(self) -> dict[sp.Symbol, list[sp.Expr]]:
        """The η and the ε at which the formulas found so far change."""
        found = {ETA: self._found("best", "wrong"), EPSILON: self._found("nus", "psis")}
        return {x: [each.high for each in stretches] for x, stretches in found.items()}

    def switches(self) -> set[sp.Expr]:
        """Expressions in the parameters whose signs the stretches found so far depend on."""
        lengths = {each.high - each.low for each in self._found("best", "wrong", "nus", "psis")}
        return self.shape.switches | lengths | {2 * self.gamma - 1}


def _holding(stretches: Sequence[Stretch], x: sp.Symbol, point: Point) -> Stretch:
    return next(each for each in stretches if point[x] < value(each.high, point))


def _whole(line: sp.Expr) -> sp.Expr:
    """2η − 1 for η − ½. Other fractions stay as they are."""
    return 2 * line if line.as_coeff_Add()[0] == -sp.S.Half else line


def as_one(stretches: Sequence[Stretch], x: sp.Symbol, at: Point, preferred: type[sp.Expr]) -> sp.Expr:
    """One expression for all stretches: with `preferred`, which is Min, Max or Abs, where that fits, else by cases."""
    stretches = joined([each._replace(score=None) for each in stretches], x, at)
    if len(stretches) == 1:
        return stretches[0].formula
    points = [(each, {**at, x: place}) for each in stretches for place in _from_end_to_end(*each.span(at))]
    for compact in _compact(stretches, x, at, preferred):
        if all(compared(value(compact, point), value(each.formula, point)) == 0 for each, point in points):
            return compact
    return sp.Piecewise(*((each.formula, x <= each.high) for each in stretches[:-1]), (stretches[-1].formula, True))


def _from_end_to_end(low: Real, high: Real) -> list[Real]:
    """Beside a jump, a compact form may fail on only a sliver of the stretch."""
    sliver = (high - low) * 1e-12
    return [low + sliver, *inside(low, high, 5), high - sliver]


def _compact(stretches: Sequence[Stretch], x: sp.Symbol, at: Point, preferred: type[sp.Expr]) -> list[sp.Expr]:
    formulas, point = [each.formula for each in stretches], middle(stretches[-1], x, at)
    found = []
    if len(stretches) == 2 and is_straight(change := tidy(formulas[1] - formulas[0], point), x):
        corner, slope = stretches[0].high, normal(sp.diff(change, x), at)
        if preferred is sp.Min and corner == sp.S.Half:
            found.append(tidy(formulas[1] + slope * (1 - x) / 2, point) - slope / 2 * sp.Min(x, 1 - x))
        line = _whole(x - corner)
        mean = tidy((formulas[0] + formulas[1]) / 2, point)
        found.append(mean + slope / (2 * sp.diff(line, x)) * sp.Abs(line, evaluate=False))
    if all(is_straight(formula, x) for formula in formulas):
        extremes = [extreme(*formulas) for extreme in (sp.Min, sp.Max)]
        found = [*found, *extremes] if preferred is sp.Abs or found[:-1] else [*extremes, *found]
        if preferred is sp.Abs:
            found.sort(key=size)
    return found
