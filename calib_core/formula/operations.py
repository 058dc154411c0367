"""The operations of a tree, one record each.

A function of one argument needs nothing but its record: the reader, the printers, both evaluators, the proofs and
the series all look it up here. Only the arithmetic that the others are built from has rules of its own elsewhere.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from calib_core._util import special
from calib_core._util.arrays import Array
from calib_core.formula.terms import Term, X, term

Bend = Literal["convex", "concave"]


@dataclass(frozen=True)
class Monotone:
    """What proofs may assume of a function that is smooth and strictly monotone on the whole line.

    `bends` gives its curvature below and above 0, `at_zero` its value there if that is rational, and `ulps` the
    most by which the library's value is off. The sigmoid is `Monotone(("convex", "concave"), (0, 1), 0.5)`.
    """

    bends: tuple[Bend, Bend]
    range: tuple[float, float] = (-math.inf, math.inf)
    at_zero: float | None = 0.0
    log_concave: bool = False
    falls: bool = False
    ulps: int = 4


@dataclass(frozen=True)
class Operation:
    """All that is known of one operation. Formulas are terms in its argument `X`.

    name: its name in a tree, and in printed text.
    values: what it does to float arrays.
    spellings: the names that call it in a formula, separated by spaces.
    latex: its command, where LaTeX has one.
    bare: whether a blackboard leaves out its brackets, as in ln 2.
    inverse: the operation that f^{-1} names.
    definition: an equal formula in simpler operations, which every analysis can follow.
    steadied: for lack of a definition, an equal formula that calls the function only where that keeps its digits.
    for_series: an equal formula that is fit only for many digits, where mpmath has no function of this name.
    poles: the arguments, other than 0, at which it is infinite.
    slope: its derivative. It is needed with `monotone`, and for a series where there is no definition.
    monotone: its shape. Without that or a definition, nothing is proved about a formula that uses it.

    For example, `Operation("sech", lambda x: 1 / np.cosh(x), spellings="sech", definition=1 / term("cosh", X))`.
    """

    name: str
    values: Callable[..., Any]
    arity: int = 1
    spellings: str = ""
    latex: str = ""
    bare: bool = False
    inverse: str = ""
    definition: Term | None = None
    steadied: Term | None = None
    for_series: Term | None = None
    poles: tuple[float, ...] = ()
    slope: Term | None = None
    monotone: Monotone | None = None


def _truth(test: Callable[..., Any]) -> Callable[..., Array]:
    """A test as 1 or 0. An undefined operand leaves it undefined, so that log(a) > 0 is caught."""

    def operation(*args: Array) -> Array:
        undefined = np.isnan(args[0]) | np.isnan(args[-1])
        return np.where(undefined, np.nan, test(*args))

    return operation


def _connective(decisive: float) -> Callable[[Array, Array], Array]:
    """`and` is decided by a false operand and `or` by a true one, even if the other is undefined."""

    def operation(left: Array, right: Array) -> Array:
        left, right = np.abs(np.sign(left)), np.abs(np.sign(right))
        return np.where((left == decisive) | (right == decisive), decisive, left * right)

    return operation


def _where(test: Array, then: Array, other: Array) -> Array:
    return np.where(np.isnan(test), np.nan, np.where(test != 0, then, other))


def _blackboard(name: str, values: Callable[..., Any], others: str = "", **facts: Any) -> Operation:
    """A function that goes by its own name, and may stand without brackets."""
    return Operation(name, values, spellings=f"{name} {others}", bare=True, **facts)


_exp, _log, _sqrt, _if = (partial(term, op) for op in ("exp", "log", "sqrt", "where"))
_sigmoid, _atan, _erfc, _ndtri = (partial(term, op) for op in ("sigmoid", "atan", "erfc", "ndtri"))
_SIGN = term("sign", X)
_BELL = 2 / _sqrt(math.pi) * _exp(-(X**2))
_UPPER_TAIL = _exp(-(X**2)) * term("erfcx", abs(X))
# Adding 1 to less than this could lose it altogether, and log1p and expm1 leave it as it is.
_SLIGHT = abs(X) < 1e-100
_S_SHAPE: tuple[Bend, Bend] = ("convex", "concave")
# SciPy's tails of the normal law lose a few digits far out.
_NORMAL_TAIL_ULPS = 4096

_ARITHMETIC = (
    Operation("add", np.add, 2, "add"),
    Operation("sub", np.subtract, 2, "sub subtract"),
    Operation("mul", np.multiply, 2, "mul multiply"),
    Operation("div", np.divide, 2, "div divide true_divide"),
    Operation("pow", np.power, 2),
    Operation("neg", np.negative),
    Operation("abs", np.abs, spellings="abs fabs absolute"),
    Operation("max", np.maximum, 2, latex=r"\max"),
    Operation("min", np.minimum, 2, latex=r"\min"),
    Operation("floor", np.floor, spellings="floor"),
    Operation("ceil", np.ceil, spellings="ceil", definition=-term("floor", -X)),
    _blackboard("sign", lambda x: np.where(x == 0, -1.0, np.sign(x)), "sgn", definition=_if(X > 0, 1, -1)),
    _blackboard("sqrt", np.sqrt, definition=X**0.5),
    _blackboard("exp", np.exp, slope=_exp(X), monotone=Monotone(("convex", "convex"), (0, math.inf), 1)),
    _blackboard("log", np.log, "ln", latex=r"\ln", slope=1 / X),
    # A comparison is the number 1 or 0, and any nonzero number is true.
    Operation("lt", _truth(np.less), 2, "lt less"),
    Operation("le", _truth(np.less_equal), 2, "le less_equal"),
    Operation("gt", _truth(np.greater), 2, "gt greater"),
    Operation("ge", _truth(np.greater_equal), 2, "ge greater_equal"),
    Operation("eq", _truth(np.equal), 2, "eq equal"),
    Operation("ne", _truth(np.not_equal), 2, "ne not_equal"),
    Operation("not", _truth(np.logical_not), definition=term("eq", X, 0)),
    Operation("and", _connective(0.0), 2),
    Operation("or", _connective(1.0), 2),
    Operation("where", _where, 3),
)
_FUNCTIONS = (
    Operation("expm1", np.expm1, spellings="expm1", definition=_exp(X) - 1, steadied=_if(_SLIGHT, X, _exp(X) - 1)),
    Operation(
        "log1p", np.log1p, spellings="log1p", definition=_log(1 + X), steadied=_if(_SLIGHT, X, _log(1 + X)), poles=(-1,)
    ),
    Operation("log2", np.log2, spellings="log2", latex=r"\log_{2}", definition=_log(X) / _log(2)),
    Operation("log10", np.log10, spellings="log10", latex=r"\log_{10}", definition=_log(X) / _log(10)),
    Operation(
        "sigmoid",
        lambda x: 1.0 / (1.0 + np.exp(-x)),
        spellings="sigmoid expit",
        definition=1 / (1 + _exp(-X)),
        slope=_sigmoid(X) * _sigmoid(-X),
        monotone=Monotone(_S_SHAPE, (0, 1), 0.5, log_concave=True),
    ),
    Operation(
        "softplus",
        lambda x: np.maximum(x, 0.0) + np.log1p(np.exp(-np.abs(x))),
        spellings="softplus",
        definition=term("max", X, 0) + term("log1p", _exp(-abs(X))),
        slope=_sigmoid(X),
        monotone=Monotone(("convex", "convex"), (0, math.inf), None),
    ),
    Operation("logit", special.logit, inverse="sigmoid", definition=_log(X) - _log(1 - X), poles=(1,)),
    _blackboard("sin", np.sin, latex=r"\sin", inverse="asin", slope=term("cos", X)),
    _blackboard(
        "cos", np.cos, latex=r"\cos", inverse="acos", steadied=1 - 2 * term("sin", X / 2) ** 2, slope=-term("sin", X)
    ),
    _blackboard(
        "asin", np.arcsin, "arcsin", latex=r"\arcsin", definition=2 * _atan(X / (1 + _sqrt((1 - X) * (1 + X))))
    ),
    _blackboard(
        "acos",
        np.arccos,
        "arccos",
        latex=r"\arccos",
        definition=_if(X > 0, 2 * _atan(_sqrt((1 - X) / (1 + X))), 4 * _atan(1) - 2 * _atan(_sqrt((1 + X) / (1 - X)))),
    ),
    _blackboard(
        "atan",
        np.arctan,
        "arctan",
        latex=r"\arctan",
        steadied=_if(abs(X) < 2, _atan(X), _SIGN * (math.pi / 2) - _atan(1 / X)),
        slope=1 / (1 + X**2),
        monotone=Monotone(_S_SHAPE),
    ),
    _blackboard(
        "sinh",
        np.sinh,
        latex=r"\sinh",
        inverse="asinh",
        definition=(_exp(X) - _exp(-X)) / 2,
        slope=term("cosh", X),
        monotone=Monotone(("concave", "convex")),
    ),
    _blackboard(
        "cosh",
        np.cosh,
        latex=r"\cosh",
        inverse="acosh",
        definition=1 + 2 * term("sinh", X / 2) ** 2,
        slope=term("sinh", X),
    ),
    _blackboard(
        "tanh",
        np.tanh,
        latex=r"\tanh",
        inverse="atanh",
        definition=1 - 2 / (1 + _exp(2 * X)),
        slope=term("cosh", X) ** -2,
        monotone=Monotone(_S_SHAPE, (-1, 1)),
    ),
    _blackboard(
        "asinh",
        np.arcsinh,
        "arcsinh arsinh",
        definition=_SIGN * _log(abs(X) + _sqrt(1 + X**2)),
        slope=(1 + X**2) ** -0.5,
        monotone=Monotone(_S_SHAPE),
    ),
    _blackboard("acosh", np.arccosh, "arccosh arcosh", definition=_log(X + _sqrt(X - 1) * _sqrt(X + 1))),
    _blackboard("atanh", np.arctanh, "arctanh artanh", definition=(_log(1 + X) - _log(1 - X)) / 2, poles=(-1, 1)),
    _blackboard(
        "erf",
        special.erf,
        inverse="erfinv",
        steadied=_if(abs(X) < 1, term("erf", X), _SIGN * (1 - _UPPER_TAIL)),
        slope=_BELL,
        monotone=Monotone(_S_SHAPE, (-1, 1)),
    ),
    _blackboard(
        "erfc",
        special.erfc,
        steadied=_if(abs(X) < 0.5, 1 - term("erf", X), _if(X < 0, 2 - _UPPER_TAIL, _UPPER_TAIL)),
        slope=-_BELL,
        monotone=Monotone(("concave", "convex"), (0, 2), 1, log_concave=True, falls=True, ulps=_NORMAL_TAIL_ULPS),
    ),
    Operation("erfcx", special.erfcx, spellings="erfcx", for_series=_exp(X**2) * _erfc(X)),
    Operation(
        "erfinv",
        special.erfinv,
        spellings="erfinv",
        steadied=_if(abs(X) < 0.5, term("erfinv", X), -_SIGN * _ndtri((1 - abs(X)) / 2) / _sqrt(2)),
        slope=_sqrt(math.pi) / 2 * _exp(term("erfinv", X) ** 2),
    ),
    Operation(
        "ndtri",
        special.ndtri,
        spellings="ndtri",
        steadied=_if(X < 0.5, _ndtri(X), -_ndtri(1 - X)),
        for_series=_sqrt(2) * term("erfinv", 2 * X - 1),
    ),
    Operation(
        "log_ndtr",
        special.log_ndtr,
        spellings="log_ndtr norm_logcdf logcdf",
        latex=r"\operatorname{logcdf}",
        definition=_log(_erfc(-X / _sqrt(2)) / 2),
        slope=_exp(-(X**2) / 2 - term("log_ndtr", X)) / _sqrt(2 * math.pi),
        monotone=Monotone(("concave", "concave"), (-math.inf, 0), None, ulps=_NORMAL_TAIL_ULPS),
    ),
    Operation("factorial", lambda x: special.gamma(x + 1), spellings="factorial"),
)
OPERATIONS: dict[str, Operation] = {each.name: each for each in (*_ARITHMETIC, *_FUNCTIONS)}
