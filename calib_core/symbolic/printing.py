"""An expression in Calib's own notation, as LaTeX and as text, with its terms in the order that a paper has them."""

import math
import re
from collections.abc import Sequence
from functools import reduce

import sympy as sp

from calib_core.formula.printing import to_latex, to_text
from calib_core.formula.tree import Node, Number, Parameter, call
from calib_core.symbolic.evaluation import EPSILON, ETA, R, T
from calib_core.symbolic.steps import Line

_CONSTANTS = {sp.pi: math.pi, sp.E: math.e, sp.oo: math.inf, -sp.oo: -math.inf}
_VARIABLES = {ETA, EPSILON, T, R}
_LONG_INTEGER = r"digits(\d{16,})"
_LETTERS = {"eta": "η", "epsilon": "ε", "gamma": "γ", "rho": "ρ"}
_SUBSCRIPTS = {None: "", "_0": "₀", "_pos": "₊", "_neg": "₋"}
_LETTER = rf"\b({'|'.join(_LETTERS)})(_0|_pos|_neg)?\b"
_HOUSE_STYLE = {
    r"\epsilon": r"\varepsilon",
    r" \cdot (": r" \, (",
    r" \cdot \left(": r" \left(",
    r"\operatorname{erfinv}": r"\operatorname{erf}^{-1}",
    r"_{\mathrm{pos}}": "_{+}",
    r"_{\mathrm{neg}}": "_{-}",
}
_SIGNS = {"<": ("<", "<"), "<=": (r"\le", "≤"), "==": ("=", "=")}


def printed(expr: sp.Expr) -> Line:
    r"""Both forms.

    >>> printed(1 - sp.sqrt(1 - EPSILON**2))
    Line(latex='1 - \\sqrt{1 - \\varepsilon^{2}}', text='1 - sqrt(1 - ε^2)')
    """
    if isinstance(expr, sp.Piecewise):
        return cases([(printed(part), _condition(test)) for part, test in expr.args])
    tree = _tree(expr)
    text = re.sub(_LETTER, lambda name: _LETTERS[name[1]] + _SUBSCRIPTS[name[2]], to_text(tree, head=False))
    return Line(in_house_style(to_latex(tree, head=False)), re.sub(_LONG_INTEGER, r"\1", text))


def in_house_style(latex: str) -> str:
    for usual, preferred in _HOUSE_STYLE.items():
        latex = latex.replace(usual, preferred)
    return re.sub(rf"\\mathit\{{{_LONG_INTEGER}\}}", r"\1", latex)


def filled(latex: str, text: str, *parts: sp.Expr | Line) -> Line:
    """The two templates, with the parts in place of each @."""
    shown = [part if isinstance(part, Line) else printed(sp.sympify(part, strict=True)) for part in parts]

    def fill(template: str, form: int) -> str:
        first, *rest = template.split("@")
        return first + "".join(part[form] + after for part, after in zip(shown, rest, strict=True))

    return Line(fill(latex, 0), fill(text, 1))


def cases(rows: Sequence[tuple[Line, Line]]) -> Line:
    """A formula for each condition."""
    is_tall = any(r"\frac" in formula.latex for formula, _ in rows)
    latex = rf" \\[{1.0 if is_tall else 0.4}em] ".join(
        rf"\displaystyle {formula.latex} & {condition.latex}" for formula, condition in rows
    )
    text = "".join(f"\n    {formula.text}    {condition.text}" for formula, condition in rows)
    return Line(rf"\begin{{cases}} {latex} \end{{cases}}", text)


def between(low: sp.Expr, x: sp.Symbol, high: sp.Expr, closed: tuple[bool, bool] = (False, False)) -> Line:
    """Such as 0 < x ≤ 1. An infinite end is left out."""
    (lower, lower_text), (upper, upper_text) = (_SIGNS["<=" if each else "<"] for each in closed)
    if low.is_infinite and high.is_infinite:
        return filled(r"\text{all } @", "all @", x)
    if low.is_infinite:
        return filled(f"@ {upper} @", f"@ {upper_text} @", x, high)
    if high.is_infinite:
        return filled(*((r"@ \ge @", "@ ≥ @") if closed[0] else ("@ > @",) * 2), x, low)
    return filled(f"@ {lower} @ {upper} @", f"@ {lower_text} @ {upper_text} @", low, x, high)


def _condition(test: sp.Basic) -> Line:
    if test is sp.true:
        return Line(r"\text{otherwise}", "otherwise")
    test = test if test.lhs in _VARIABLES else test.reversed
    latex, text = _SIGNS[test.rel_op]
    return filled(rf"\text{{if }} @ {latex} @", f"if @ {text} @", test.lhs, test.rhs)


def _tree(expr: sp.Expr) -> Node:
    if expr in _CONSTANTS:
        return Number(_CONSTANTS[expr])
    if expr.is_Integer:
        return _integer(int(expr))
    if expr.is_Symbol:
        return Parameter(expr.name)
    if expr.is_Add:
        return _sum(expr)
    if expr.is_Mul or expr.is_Rational or (expr.is_Pow and _is_negative(expr.exp)):
        return _product(expr)
    if expr.is_Pow:
        base = _tree(expr.base)
        return call("sqrt", base) if expr.exp == sp.S.Half else call("pow", base, _tree(expr.exp))
    if isinstance(expr, sp.tan):
        return call("div", *(call(op, _tree(expr.args[0])) for op in ("sin", "cos")))
    op, args = expr.func.__name__.lower(), [_tree(arg) for arg in sorted(expr.args, key=_rank_in_list)]
    return reduce(lambda left, right: call(op, left, right), args) if args[1:] else call(op, *args)


def _integer(number: int) -> Node:
    """A tree's numbers are floats, so one with more digits than those hold goes in as a name."""
    if abs(number) < 10**15:
        return Number(float(number))
    digits = Parameter(f"digits{abs(number)}")
    return digits if number > 0 else call("neg", digits)


def _is_negative(term: sp.Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _rank_in_list(expr: sp.Expr) -> tuple[int, object]:
    return sp.count_ops(expr), sp.default_sort_key(expr)


def _sum(expr: sp.Expr) -> Node:
    """1 + ε, 2η − 1 and ε²/2 + ε⁴/8: from the simple to the involved, but never with a minus sign first."""
    parts = sorted(expr.args, key=lambda term: (_complexity(term), sp.default_sort_key(term.as_coeff_Mul()[1])))
    first = next((term for term in parts if not _is_negative(term)), parts[0])
    parts.remove(first)
    total = _tree(first)
    for term in parts:
        total = call("sub", total, _product(term, -1)) if _is_negative(term) else call("add", total, _tree(term))
    return total


def _complexity(term: sp.Expr) -> tuple[float, ...]:
    variables = term.free_symbols & _VARIABLES
    if not variables:
        return 0, len(term.free_symbols), sp.count_ops(term.as_coeff_Mul()[1])
    if term.is_polynomial(*variables) and not any(part.has(*variables) for part in term.atoms(sp.Add)):
        return 1, sum(term.as_coeff_exponent(x)[1] for x in variables), sp.count_ops(term.as_coeff_Mul()[1])
    return 2, sp.count_ops(term.as_coeff_Mul()[1]), str(term).count("-")


def _product(expr: sp.Expr, sign: int = 1) -> Node:
    """Numbers first, then parameters, variables, sums, roots and functions."""
    coefficient, rest = expr.as_coeff_mul()
    coefficient *= sign
    top, bottom = [sp.Integer(abs(coefficient.p))], [sp.Integer(coefficient.q)]
    for factor in sorted(rest, key=_rank_in_product):
        is_below = factor.is_Pow and _is_negative(factor.exp)
        (bottom if is_below else top).append(factor.base**-factor.exp if is_below else factor)
    above, below = (
        reduce(lambda left, right: call("mul", left, right), [_tree(each) for each in part if each != 1] or [Number(1)])
        for part in (top, bottom)
    )
    quotient = above if below == Number(1) else call("div", above, below)
    return call("neg", quotient) if coefficient < 0 else quotient


def _rank_in_product(factor: sp.Expr) -> tuple[object, ...]:
    base, exponent = factor.as_base_exp()
    kind = 3 if base.is_Function else 0 if base.is_Atom else 1 if exponent.is_Integer else 2
    return kind == 3, bool(factor.free_symbols & _VARIABLES), kind, not factor.is_number, sp.default_sort_key(factor)
