"""Powers of e^B as cosh B, sinh B and tanh B, where that is shorter. It is the last step: the algebra prefers e^B."""

import sympy as sp

from calib_core.symbolic.algebra import masked, masks_for, size
from calib_core.symbolic.evaluation import EPSILON, ETA, Point, R, T

_VARIABLES = (ETA, EPSILON, R, T)
_HIGHEST_DEGREE = 8


def hyperbolic(expr: sp.Expr, at: Point) -> sp.Expr:
    """The shortest such form of the expression, or of each of its cases and their conditions.

    >>> B = sp.Symbol("B")
    >>> hyperbolic(2 * sp.exp(2 * B) / (1 + sp.exp(2 * B)) - 1, {B: 1})
    tanh(B)
    """
    if isinstance(expr, sp.Piecewise | sp.Tuple | sp.Rel | sp.Min | sp.Max):
        return expr.func(*(hyperbolic(arg, at) for arg in expr.args))
    if not expr.has(sp.exp, sp.E):
        return expr
    masks = masks_for(expr)
    rational = masked(expr, masks, {**dict.fromkeys(_VARIABLES, 0.4321), **at})
    unmasked = {mask: part for part, mask in masks.items()}
    powers = [mask for mask, part in unmasked.items() if part.as_base_exp()[0] is sp.E and not part.has(*_VARIABLES)]
    if len(powers) != 1:
        return expr
    z, unit = powers[0], unmasked[powers[0]].as_base_exp()[1]
    top, bottom = (sp.Poly(part, z) for part in sp.fraction(sp.cancel(rational)))
    if max(top.degree(), bottom.degree()) > _HIGHEST_DEGREE:
        return expr
    centre = sp.Rational(bottom.degree() + bottom.EM()[0], 2)

    def written(part: sp.Poly, divisor: sp.Expr, with_exp: bool) -> sp.Expr:
        """The polynomial over z^centre and the divisor, with like functions collected."""
        weights: dict[sp.Expr, sp.Expr] = {}
        for (power,), weight in part.terms():
            x = (power - centre) * unit
            for term in [sp.exp(x)] if with_exp else [sp.cosh(x), sp.sinh(x)]:
                sign, function = term.as_coeff_Mul()
                weights[function] = weights.get(function, 0) + sign * weight / divisor
        return sp.Add(*(min(sp.factor(each), sp.expand(each), key=size) * key for key, each in weights.items()))

    scale = bottom.LC() * len(bottom.terms())
    forms = [written(top, scale, with_exp) / written(bottom, scale, with_exp) for with_exp in (False, True)]
    forms.append(sp.expand(forms[0]).replace(sp.sinh, lambda x: sp.tanh(x) * sp.cosh(x)))
    if len(bottom.terms()) > 1:  # No fractions within a fraction.
        forms[:2] = [sp.factor_terms(sp.together(form), sign=False) for form in forms[:2]]
    # Mirror-image cases should look alike, so these forms may be a little longer.
    best = min((form.xreplace(unmasked) for form in forms), key=size)
    return best if 0.85 * size(best) <= size(expr) else expr
