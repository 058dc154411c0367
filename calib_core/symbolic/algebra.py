"""Expressions as a paper would print them.

SymPy's own `simplify` cannot know that 1 − η is positive, and may run for ever. Here an expression is split into
powers of bases that are positive at a given point, which makes the laws of powers and logarithms safe to use.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import product as combinations
from typing import TypeAlias

import sympy as sp

from calib_core.symbolic.evaluation import NoFormulaError, Point, Real, value

# Base → exponent. A negative sign is the base −1.
Powers: TypeAlias = dict[sp.Expr, sp.Expr]
_MOST_TERMS, _MOST_REPEATS, _MOST_TO_FACTOR = 64, 8, 10**9
# In the units of `size`. Beyond this nobody would print a formula, and factoring it takes seconds.
_LONGEST = 220
_INVERSES = {sp.atan: sp.tan, sp.asin: sp.sin, sp.acos: sp.cos}


def powers(expr: sp.Expr, at: Point) -> Powers:
    """The expression's factors, each positive at `at`.

    >>> x = sp.Symbol("x")
    >>> powers(sp.sqrt(x - x**2), {x: 0.3}) == {x: sp.S.Half, 1 - x: sp.S.Half}
    True
    """
    return _powers(expr, frozenset((symbol, at[symbol]) for symbol in expr.free_symbols))


@lru_cache(maxsize=2048)
def _powers(expr: sp.Expr, values: frozenset[tuple[sp.Expr, Real]]) -> Powers:
    at = dict(values)
    if expr.is_Mul:
        return _merged(*(powers(factor, at) for factor in expr.args))
    if expr.is_Pow:
        return _raised(powers(expr.base, at), expr.exp)
    if expr.is_Rational and expr != 0 and abs(expr.p) * expr.q < _MOST_TO_FACTOR:
        return {sp.Integer(base): sp.Integer(exponent) for base, exponent in sp.factorrat(expr).items()}
    if expr.is_Add:
        return _factored(sp.Add(*(normal(term, at) for term in expr.args)), at)
    if isinstance(expr, sp.exp):
        return _merged(*(_exponential(term, at) for term in terms(normal(expr.args[0], at))))
    if isinstance(expr, sp.log) and (parts := powers(expr.args[0], at)) != {expr.args[0]: 1}:
        return _factored(sp.Add(*(exponent * sp.log(base) for base, exponent in parts.items())), at)
    if expr.is_Function and not isinstance(expr, sp.log):
        inner = normal(expr.args[0], at)
        return powers(inner.args[0], at) if inner.func is _INVERSES.get(expr.func) else _signed(expr.func(inner), at)
    return _signed(expr, at)


def product(parts: Powers) -> sp.Expr:
    return sp.Mul(*(base**exponent for base, exponent in parts.items()))


def normal(expr: sp.Expr, at: Point) -> sp.Expr:
    """The expression as one product."""
    return expr if expr.is_Atom else product(powers(expr, at))


def _signed(expr: sp.Expr, at: Point) -> Powers:
    return {sp.S.NegativeOne: sp.S.One, -expr: sp.S.One} if value(expr, at) < 0 else {expr: sp.S.One}


def _merged(*several: Powers) -> Powers:
    total: Powers = defaultdict(lambda: sp.S.Zero)
    for parts in several:
        for base, exponent in parts.items():
            total[base] += exponent
    if -1 in total and total[sp.S.NegativeOne].is_Integer:
        total[sp.S.NegativeOne] %= 2
    tidied = {base: exponent if exponent.is_Atom else sp.cancel(exponent) for base, exponent in total.items()}
    return {base: exponent for base, exponent in tidied.items() if exponent != 0}


def _raised(parts: Powers, exponent: sp.Expr) -> Powers:
    return _merged({base: each * exponent for base, each in parts.items()})


def _exponential(term: sp.Expr, at: Point) -> Powers:
    logarithm = next((factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)), None)
    return _raised(powers(logarithm.args[0], at), term / logarithm) if logarithm else {sp.E: term}


def _factored(total: sp.Expr, at: Point) -> Powers:
    if not total.is_Add:
        return powers(total, at)
    if size(total) > _LONGEST:
        raise NoFormulaError("The closed form would be too long to be of use.")
    masks = masks_for(total)
    factors = [each.as_base_exp() for each in sp.Mul.make_args(sp.factor(masked(total, masks, at)))]
    unmasked = {mask: part for part, mask in masks.items()}
    found = []
    for base, exponent in factors:
        plain = base.xreplace(unmasked)
        if not (base.is_Add and plain.is_Add):
            found.append(_raised(powers(plain, at), exponent))
            continue
        # Roots may have met and cancelled, which can let the sum be factored further.
        if len(plain.args) < len(base.args) and len(plain.args) < len(total.args):
            found.append(_raised(_factored(plain, at), exponent))
            continue
        if exponent == 1 and not _is_rational(plain):  # Factoring multiplies out, which may only have made it longer.
            others = sp.Mul(*(other**power for other, power in factors if other != base)).xreplace(unmasked)
            plain = min(plain, sp.Add(*(term / others for term in total.args)), key=size)
        found.append(_raised(_signed(plain, at), exponent))
    return _merged(*found)


def masks_for(expr: sp.Expr) -> dict[sp.Expr, sp.Dummy]:
    """A start for `masked`, so that e^1.7 and e^3.4 become powers of one symbol."""
    masks: dict[sp.Expr, sp.Dummy] = defaultdict(sp.Dummy)
    exponents = [each for part in sp.preorder_traversal(expr) if (each := _rational_power_of_e(part))]
    if exponents and max(map(abs, exponents)) <= _MOST_REPEATS * (unit := abs(reduce(sp.gcd, exponents))):
        masks[sp.exp(unit)] = sp.Dummy()
    return masks


def _rational_power_of_e(expr: sp.Expr) -> sp.Rational | None:
    exponent = expr.args[0] if isinstance(expr, sp.exp) else sp.S.One if expr is sp.E else None
    return exponent if exponent is not None and exponent.is_Rational else None


def masked(expr: sp.Expr, masks: dict[sp.Expr, sp.Dummy], at: Point) -> sp.Expr:
    """A rational function, with a new symbol for each root, logarithm or other function."""
    if expr.is_Rational or expr.is_Symbol:
        return expr
    if expr.is_Add or expr.is_Mul:
        return expr.func(*(masked(arg, masks, at) for arg in expr.args))
    base, exponent = expr.as_base_exp()
    for part, mask in masks.items() if _rational_power_of_e(expr) else ():
        if (
            (unit := _rational_power_of_e(part))
            and (times := exponent / unit).is_Integer
            and abs(times) <= _MOST_REPEATS
        ):
            return mask**times
    if exponent == 1:
        return masks[expr]
    if base.is_Add and not exponent.is_Integer and not _is_rational(base):  # Multiplied out, it would not come back.
        sign = -1 if value(exponent, at) < 0 else 1
        return masks[base ** (sign * exponent)] ** sign
    whole, rest = _split(exponent).as_coeff_Add()
    if abs(whole) > _MOST_REPEATS and not expr.free_symbols:  # Such as e^40, which would raise the degree for nothing.
        return masks[expr]
    rational = masked(base, masks, at) ** (whole // 1) if whole // 1 else sp.S.One
    rational *= masks[base ** (whole % 1)] if whole % 1 else 1
    for term in sp.Add.make_args(rest) if rest else ():
        times = term.as_coeff_Mul()[0].p
        times = (abs(times) if abs(times) <= _MOST_REPEATS else 1) * (-1 if value(term, at) < 0 else 1)
        rational *= masks[base ** (term / times)] ** times
    return rational


def _split(exponent: sp.Expr) -> sp.Expr:
    """An exponent with its whole part set apart: p/(p − 1) is 1 + 1/(p − 1)."""
    if len(exponent.free_symbols) == 1 and exponent.is_rational_function() and not exponent.is_polynomial():
        return sp.apart(exponent)
    return sp.expand_mul(exponent)


def terms(expr: sp.Expr) -> list[sp.Expr]:
    """The terms that multiplying out gives, while there are few. Roots, denominators and functions stay whole."""
    if expr.is_Add:
        return [term for arg in expr.args for term in terms(arg)]
    if expr.is_Mul:
        factors = [terms(factor) for factor in expr.args]
        if math.prod(map(len, factors)) <= _MOST_TERMS:
            return [sp.Mul(*choice) for choice in combinations(*factors)]
    return [expr]


def size(expr: sp.Expr) -> float:
    """Roughly how much ink an expression takes."""
    if expr.is_Rational:
        return 1.0 if expr.q == 1 else 1.5
    if expr.is_Pow:
        root = 0.5 if abs(expr.exp) == sp.S.Half else 0.0 if expr.exp == -1 else 0.3 + 0.7 * size(expr.exp)
        return size(expr.base) + root
    inner = sum(size(arg) for arg in expr.args if not (expr.is_Mul and arg == -1))
    return inner + (0.75 * len(expr.args) if expr.is_Add else 0.0 if expr.is_Mul else 1.0)


def tidy(expr: sp.Expr, at: Point) -> sp.Expr:
    """The shortest of several forms, all equal to the expression around `at`.

    >>> x = sp.Symbol("x")
    >>> tidy(1 - (1 - x) * sp.sqrt(-(x + 1) / (x - 1)), {x: 0.3})
    1 - sqrt(1 - x**2)
    """
    if expr.is_Atom:
        return expr
    factored, by_term, *collected = (_polished(form, at) for form in forms(expr, at))
    # A product says more than a sum, and so may be a little longer. Logarithms read best each with its own weight.
    if any(not each.is_number for each in factored.atoms(sp.log)):
        return min(collected, key=size)
    return min(factored, by_term, *collected, key=lambda form: size(form) * (0.85 if form is factored else 1))


def forms(expr: sp.Expr, at: Point) -> Iterator[sp.Expr]:
    """As one product, term by term, and with like terms collected, in a finer and a coarser sense."""
    yield normal(expr, at)
    by_term = sp.Add(*(normal(term, at) for term in sp.Add.make_args(expr)))
    yield by_term
    parts = [powers(term, at) for term in terms(by_term)]
    parts = [powers(term, at) for each in parts for term in terms(_opened(each))]
    for of_sums_only in (False, True):
        groups: dict[sp.Expr, list[sp.Expr]] = defaultdict(list)
        for each in parts:
            kind = {base: _irrational_part(base, each[base], of_sums_only) for base in each}
            groups[product(kind)].append(product(each))
        yield sp.Add(*(normal(sp.Add(*group), at) for group in groups.values()))


def _opened(parts: Powers) -> sp.Expr:
    """The product, in which only the sums that hold a root or a function will be multiplied out."""
    sums = [base for base, exponent in parts.items() if base.is_Add and exponent == 1 and not _is_rational(base)]
    rest = product({base: exponent for base, exponent in parts.items() if base not in sums})
    whole = sp.Dummy()
    return sp.Add(*(term.xreplace({whole: rest}) for term in terms(sp.Mul(whole, *sums))))


def _is_rational(expr: sp.Expr) -> bool:
    return not expr.atoms(sp.Function) and all(power.exp.is_Integer for power in expr.atoms(sp.Pow))


def _irrational_part(base: sp.Expr, exponent: sp.Expr, of_sums_only: bool) -> sp.Expr:
    if base.is_Function or (-base).is_Function:
        return exponent
    if base.is_number or (of_sums_only and not base.is_Add):
        return sp.S.Zero
    whole, rest = _split(exponent).as_coeff_Add()
    return rest + whole % 1


def _polished(expr: sp.Expr, at: Point) -> sp.Expr:
    """With like powers and like logarithms joined, and sums multiplied out, wherever that is shorter."""
    if expr.is_Atom:
        return expr
    if expr.is_Pow or isinstance(expr, sp.exp):
        base, exponent = expr.as_base_exp()
        return _polished(base, at) ** min(normal(exponent, at), exponent, _split(exponent), key=size)
    expr = expr.func(*(_polished(arg, at) for arg in expr.args))
    if expr.is_Mul:
        return _joined_powers(expr)
    if expr.is_Add:
        expr = min(expr, _joined_logarithms(expr), _multiplied_out(expr), key=size)
        return min(expr, sp.factor_terms(expr, sign=False, fraction=False), key=size)
    return expr


def _multiplied_out(expr: sp.Expr) -> sp.Expr:
    return min(expr, sp.expand(expr), key=size) if expr.is_polynomial() and size(expr) < _MOST_TERMS else expr


def _joined_powers(expr: sp.Expr) -> sp.Expr:
    groups: dict[sp.Expr, list[sp.Expr]] = defaultdict(list)
    coefficient, rest = expr.as_coeff_Mul()
    for factor in sp.Mul.make_args(rest):
        exponent = factor.as_base_exp()[1]
        is_inverted = not exponent.is_Integer and -exponent in {each.as_base_exp()[1] for each in rest.args}
        groups[max(exponent, -exponent, key=_leads) if is_inverted else exponent].append(factor)
    factors = []
    for exponent, group in groups.items():
        inner = sp.Mul(*(base ** (own / exponent) for base, own in (each.as_base_exp() for each in group)))
        factors.append(min(_multiplied_out(inner) ** exponent, sp.Mul(*group), key=size) if group[1:] else group[0])
    return sp.Mul(coefficient, *factors)


def _leads(exponent: sp.Expr) -> bool:
    return not exponent.could_extract_minus_sign()


def _joined_logarithms(expr: sp.Expr) -> sp.Expr:
    groups: dict[sp.Expr, list[tuple[sp.Expr, sp.Expr]]] = defaultdict(list)
    for term in expr.args:
        logarithm = next((factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)), None)
        weight = term / logarithm if logarithm else sp.Dummy()
        sign = 1 if _leads(weight) else -1
        groups[sign * weight].append((term, logarithm.args[0] ** sign if logarithm else term))
    joined = (
        weight * sp.log(_multiplied_out(sp.Mul(*(inner for _, inner in group)))) if group[1:] else group[0][0]
        for weight, group in groups.items()
    )
    return sp.Add(*joined)
