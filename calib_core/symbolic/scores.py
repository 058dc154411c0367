"""The scores that can be best, each with its risk as a formula in η: corners, limits and stationary points."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from calib_core.symbolic.algebra import forms, normal, powers, size, tidy
from calib_core.symbolic.envelope import Stretch, in_order
from calib_core.symbolic.evaluation import ETA, Point, Real, T, compared, inside, mp, value
from calib_core.symbolic.pieces import Piece, PiecewiseForm
from calib_core.symbolic.solving import as_power, in_one_exponential, roots_between, solutions

_SCORES_TRIED = 24


class ScoreOption(NamedTuple):
    """`side` is the sign of the scores, which is 0 only for the score 0. `piece` is where they lie."""

    stretch: Stretch
    side: int
    piece: Piece


def risk_of(piece: Piece) -> sp.Expr:
    return ETA * piece.pos + (1 - ETA) * piece.neg


def odds_of(piece: Piece) -> sp.Expr:
    """η/(1 − η) for the η at which t is stationary."""
    return -sp.diff(piece.neg, T) / sp.diff(piece.pos, T)


def options(shape: PiecewiseForm, has_limit: Callable[[int], bool], at: Point) -> list[ScoreOption]:
    """`has_limit(±1)` says whether both sides stay finite toward ±∞."""
    found = [_fixed(corner, corner.low, compared(value(corner.low, at), 0), at) for corner in shape.corners]
    solved: dict[tuple[sp.Expr, sp.Expr], list[_StationaryScore]] = {}
    for index, piece in enumerate(shape.pieces):
        if not all(mp.isfinite(value(side, _within(piece, at))) for side in piece[2:]):
            continue
        side = 1 if value(piece.low, at) >= 0 else -1
        beside = [shape.corners[index - 1] if index else None, next(iter(shape.corners[index:]), None)]
        for end, corner in zip(piece[:2], beside, strict=True):
            if corner is None and not has_limit(side):
                continue
            limit = Piece(end, end, limit_of(piece.pos, end, -side, at), limit_of(piece.neg, end, -side, at))
            if corner is None or any(compared(value(a, at), value(b, at)) for a, b in zip(limit, corner, strict=True)):
                found.append(_fixed(limit, _score_beside(piece, end), side, at))
        found += [ScoreOption(stretch, side, piece) for stretch in _stationary(piece, solved, at)]
    return [each for each in found if each.stretch.formula.has(ETA) or mp.isfinite(value(each.stretch.formula, at))]


def _within(piece: Piece, at: Point) -> Point:
    return {**at, T: inside(value(piece.low, at), value(piece.high, at), 1)[0]}


def _fixed(corner: Piece, score: sp.Expr | None, side: int, at: Point) -> ScoreOption:
    is_finite = all(mp.isfinite(value(each, at)) for each in corner[2:])
    risk = tidy(risk_of(corner), {**at, ETA: 0.4321}) if is_finite else sp.oo
    return ScoreOption(Stretch(sp.S.Zero, sp.S.One, risk, score), side, corner)


def _score_beside(piece: Piece, end: sp.Expr) -> sp.Expr | None:
    """A score that attains the piece's limit at one end. Beside a jump there is one only if the piece is level."""
    if piece.pos.has(T) or piece.neg.has(T):
        return end if end.is_infinite else None
    low, high = piece[:2]
    return low + 1 if high.is_infinite else high - 1 if low.is_infinite else (low + high) / 2


def limit_of(expr: sp.Expr, end: sp.Expr, outward: int, at: Point) -> sp.Expr:
    """The limit as t goes to `end`."""
    if not end.is_infinite and mp.isfinite(value(plain := expr.xreplace({T: end}), at)):
        return plain
    # SymPy must know the parameters' signs.
    signed = {each: sp.Dummy(positive=True) * int(mp.sign(at[each])) for each in expr.free_symbols - {T}}
    try:
        found = sp.limit(expr.xreplace(signed), T, end.xreplace(signed), "+" if outward > 0 else "-")
    except (NotImplementedError, ValueError, TypeError, sp.PoleError):
        return sp.nan
    return found.xreplace({abs(dummy): each * sp.sign(dummy) for each, dummy in signed.items()})


class _StationaryScore(NamedTuple):
    """A stationary score and its risk, in two weights that `weights` gives in terms of η."""

    score: sp.Expr
    risk: sp.Expr
    weights: dict[sp.Expr, sp.Expr]


def _stationary(
    piece: Piece, solved: dict[tuple[sp.Expr, sp.Expr], list[_StationaryScore]], at: Point
) -> Iterator[Stretch]:
    """Each solution of ∂C/∂t = 0, on the stretches of η where it lies in the piece."""
    if not (piece.pos.has(T) and piece.neg.has(T) and (odds := odds_of(piece)).has(T)):
        return
    low, high = value(piece.low, at), value(piece.high, at)
    near = [end + step * 10**-power for end, step in ((low, 1), (high, -1)) for power in (1, 3, 6)]
    tried = [t for t in (*near, *inside(low, high, _SCORES_TRIED)) if low < t < high]
    if (score := next((t for t in tried if 1e-12 < value(odds, {**at, T: t}) < 1e12), None)) is None:
        return
    if not solved.get(piece[2:]):
        solved[piece[2:]] = _branches(piece, odds, {**at, T: score})
    marks = [sp.S.Zero, sp.S.One, *_marks(piece, odds, {**at, T: score})] if solved[piece[2:]] else []
    marks = in_order(marks, at)
    for branch in solved[piece[2:]]:
        stretches = []
        for start, end in pairwise(marks):
            point = {**at, ETA: inside(value(start, at), value(end, at), 1)[0]}
            t = value(branch.score.xreplace(branch.weights), point)
            if low < t < high and _is_least(piece, t, point):
                stretches.append(Stretch(start, end, *_in_eta(branch, point)))
        yield from stretches


def _is_least(piece: Piece, t: Real, at: Point) -> bool:
    step = 1e-12 * (abs(t) + 1e-9)
    before, here, after = (value(risk_of(piece), {**at, T: t + shift}) for shift in (-step, 0, step))
    return bool(before > here < after)


def _marks(piece: Piece, odds: sp.Expr, at: Point) -> Iterator[sp.Expr]:
    """The η at which a stationary point leaves the piece, or meets another and vanishes."""
    odds = normal(odds, at)
    turns = roots_between(normal(sp.diff(odds, T), at), T, value(piece.low, at), value(piece.high, at), at)
    for end, outward in ((piece.low, 1), (piece.high, -1), *((turn, 1) for turn in turns)):
        if end.is_infinite and not 1e-15 < value(odds, {**at, T: mp.sign(value(end, at)) * 1e9}) < 1e15:
            continue
        if 0 < value(limit := limit_of(odds, end, outward, at), at) < mp.inf:
            yield normal(limit / (1 + limit), at)


def _branches(piece: Piece, odds: sp.Expr, at: Point) -> list[_StationaryScore]:
    """With odds = c·g^e, the weights η = c·a^e and 1 − η = b^e leave g = a/b, and no roots to get in the way."""
    u, a, b = sp.symbols("u a b", cls=sp.Dummy)
    sides, unknown, score, point = sp.Tuple(odds, piece.pos, piece.neg), T, T, dict(at)
    if found := in_one_exponential(sp.Tuple(odds), T, u):
        rate = found[1]
        point[u], unknown, score = value(sp.exp(rate * T), at), u, sp.log(u) / rate
        sides = sp.Tuple(found[0][0], *sides[1:].xreplace({T: score}))
    constant, core, exponent = as_power(powers(sides[0], point), unknown)
    if value(exponent, at) < 0:
        core, exponent = 1 / core, -exponent
    weights = {a: (ETA / constant) ** (1 / exponent), b: (1 - ETA) ** (1 / exponent)}
    risk = constant * a**exponent * sides[1] + b**exponent * sides[2]
    roots = solutions(core, unknown, a / b, point)
    return [
        _StationaryScore(score.xreplace({unknown: root}), risk.xreplace({unknown: root}), weights) for root in roots
    ]


def _in_eta(branch: _StationaryScore, at: Point) -> tuple[sp.Expr, sp.Expr]:
    """The risk and the score."""
    point = {**at, **{weight: value(each, at) for weight, each in branch.weights.items()}}
    simplest = sorted(set(forms(branch.risk, point)), key=lambda form: (size(form), sp.default_sort_key(form)))[:2]
    risk = min((tidy(form.xreplace(branch.weights), at) for form in simplest), key=size)
    return risk, tidy(normal(branch.score, point).xreplace(branch.weights), at)
