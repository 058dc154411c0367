"""What can be said of ψ when the best score has no closed form: a parametric form, and the series at 0."""

from collections import defaultdict
from typing import NamedTuple

import sympy as sp
from sympy.polys.ring_series import rs_mul, rs_series_inversion, rs_series_reversion, rs_subs

from calib_core.symbolic.algebra import masked, size, tidy
from calib_core.symbolic.evaluation import EPSILON, NoFormulaError, Point, T, compared, mp, nudged, value, vanishes
from calib_core.symbolic.pieces import Piece, PiecewiseForm
from calib_core.symbolic.scores import odds_of

# Parameters and irrational constants. With more, the coefficients beyond the first take minutes and fill pages.
_MOST_UNKNOWNS = 4


class Parametric(NamedTuple):
    """ε and ψ(ε), as expressions in the best score t."""

    eps: sp.Expr
    psi: sp.Expr


def piece_beside_zero(shape: PiecewiseForm, side: int) -> Piece:
    return next(piece for piece in shape.pieces if piece[0 if side > 0 else 1] == 0)


def parametric(shape: PiecewiseForm, gamma: sp.Expr, side: int, at: Point | None = None) -> Parametric:
    """For best scores of one sign, in the piece beside 0, where the best wrong score is 0.

    If `at` has such a t, the result is tidied for show.
    """
    piece, zero = piece_beside_zero(shape, side), next(each for each in shape.corners if each.low == 0)
    odds = shortest_odds(piece, at) if at else odds_of(piece)
    eps = side * (2 * (1 - gamma) * odds - 2 * gamma) / (1 + odds)
    return Parametric(eps, (odds * (zero.pos - piece.pos) + zero.neg - piece.neg) / (1 + odds))


def shortest_odds(piece: Piece, at: Point) -> sp.Expr:
    """`odds_of`, for show. Tidying splits ln(1 + e^−t) in two, which may only make it longer."""
    odds = odds_of(piece)
    logarithms = {each: sp.Dummy() for each in odds.atoms(sp.log)}
    point = {**at, **{mask: value(each, at) for each, mask in logarithms.items()}}
    try:
        kept = tidy(odds.xreplace(logarithms), point).xreplace({mask: each for each, mask in logarithms.items()})
        return min(kept, tidy(odds, at), key=size)
    except NoFormulaError:
        return odds


def reverted(piece: Piece, gamma: sp.Expr, side: int, degree: int, at: Point) -> sp.Expr:
    """H(γ ± ε/2) as a series, where t* leaves 0 smoothly at γ.

    H has the slope D(0) − D(t*) in η, where D = L(+1, ·) − L(−1, ·), so it is enough to revert the series of η(t).
    """
    order = max(degree, 2)
    pos, neg = _coefficients(piece.pos, order, at), _coefficients(piece.neg, order, at)
    masks: dict[sp.Expr, sp.Dummy] = defaultdict(sp.Dummy)
    rational = [masked(each, masks, at) for each in (gamma, *pos, *neg)]
    if order > 2 and len(sp.Tuple(*rational).free_symbols) > _MOST_UNKNOWNS:
        raise NoFormulaError("The series would be too long to be of use.")
    field, (threshold, *numbers) = sp.construct_domain(rational, field=True)
    ring, t, shift = sp.ring("t shift", field)
    pos_side, neg_side = (
        ring({(power, 0): number for power, number in enumerate(part)})
        for part in (numbers[: order + 1], numbers[order + 1 :])
    )
    difference = pos_side - neg_side
    unmasked = {mask: part for part, mask in masks.items()}

    def is_zero(number: object) -> bool:
        return vanishes(field.to_sympy(number).xreplace(unmasked), at)

    if is_zero(difference.coeff(t)):
        raise NoFormulaError("The loss has no slope at 0.")
    eta = rs_mul(-neg_side.diff(t), rs_series_inversion(difference.diff(t), t, order), t, order)
    if not is_zero(eta.coeff(1) - threshold) or is_zero(eta.coeff(t)):
        raise NoFormulaError("The best score does not leave 0 smoothly.")
    score = rs_series_reversion(eta - eta.coeff(1), t, order, shift)
    slope = rs_subs(difference.coeff(1) - difference, {t: score}, shift, order)
    found = (
        _short(field.to_sympy(number) * (sp.Rational(side, 2)) ** (power + 1) / (power + 1), unmasked, at)
        * EPSILON ** (power + 1)
        for (_, power), number in slope.terms()
        if power < degree and not is_zero(number)
    )
    return sp.Add(*found)


def expanded(psi: sp.Expr, degree: int, at: Point) -> sp.Expr:
    """The Taylor polynomial of a closed form."""
    return sp.Add(*(each * EPSILON**power for power, each in enumerate(_coefficients(psi, degree, at, EPSILON))))


def is_complete(polynomial: sp.Expr, degree: int, curve: Parametric, side: int, at: Point) -> bool:
    """Whether it lacks no term up to that degree: what it leaves of the curve, at other values of the parameters,
    falls faster than ε^degree as t goes to 0."""
    rests = []
    for t in (side * mp.mpf("1e-7"), side * mp.mpf("1e-8")):
        eps, psi = (value(part, {**nudged(at), T: t}) for part in curve)
        rests.append(abs(psi - value(polynomial, {**nudged(at), EPSILON: eps})))
    size = abs(value(curve.psi, {**at, T: side * mp.mpf("1e-3")}))
    return bool(rests[1] <= rests[0] / 10 ** (degree + 0.01) + 1e-38 * size)


def _coefficients(expr: sp.Expr, degree: int, at: Point, x: sp.Symbol = T) -> list[sp.Expr]:
    found = []
    for power in range(degree + 1):
        expr = sp.diff(expr, x) / power if power else expr
        numbers = [value(expr, {**point, x: 0}) for point in (at, nudged(at))]
        if not all(map(mp.isfinite, numbers)):
            raise NoFormulaError(f"There is no derivative of order {power} at 0.")
        found.append(sp.S.Zero if compared(numbers[1], 0) == 0 else tidy(expr.xreplace({x: sp.S.Zero}), nudged(at)))
    return found


def _short(coefficient: sp.Expr, unmasked: dict[sp.Dummy, sp.Expr], at: Point) -> sp.Expr:
    factored = sp.factor(coefficient).xreplace(unmasked)
    return tidy(factored, at) if factored.is_number and not factored.has(sp.log) else factored
