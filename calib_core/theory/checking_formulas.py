"""Is a typed formula right? It is compared with the engine's numbers, so any equivalent form passes."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import EPS, Array
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core._util.values import remembered
from calib_core.formula.claim import free_spellings, parse_claim
from calib_core.formula.numerics.evaluate import evaluate
from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.printing import to_latex
from calib_core.formula.tree import Node, with_variable_named
from calib_core.theory.calibration import Calibration, calibrate
from calib_core.theory.verdict import unresolved

Outcome = Literal["right", "factor", "weaker", "wrong", "undecided"]
Side = Literal["lower", "upper"]


class NamedVariable(NamedTuple):
    """A formula's variable: how it is shown, and the names that it can be typed as."""

    symbol: str
    spellings: tuple[str, ...]


class Quantity(NamedTuple):
    """`side` is the side from which a bound on it still gives a true regret bound."""

    symbol: str
    latex: str
    argument: NamedVariable
    side: Side | None = None


ETA = NamedVariable("η", ("eta", "p"))
EPSILON = NamedVariable("ε", ("epsilon", "eps"))
QUANTITIES = {
    "optimal_risk": Quantity("C*", r"C^*(\eta)", ETA, "upper"),
    "wrong_sign_risk": Quantity("C⁻", r"C^-(\eta)", ETA, "lower"),
    "gap": Quantity("H", r"H(\eta)", ETA, "lower"),
    "psi": Quantity("ψ", r"\psi(\varepsilon)", EPSILON, "lower"),
    "nu": Quantity("ν", r"\nu(\varepsilon)", EPSILON, "lower"),
}
_LOG_FACTORS = (
    (1 / math.log(2), "1/ln 2", "base-2 logarithms stand in for natural ones"),
    (math.log(2), "ln 2", "natural logarithms stand in for base-2 ones"),
    (1 / math.log(10), "1/ln 10", "base-10 logarithms stand in for natural ones"),
    (math.log(10), "ln 10", "natural logarithms stand in for base-10 ones"),
    (math.log10(2), "log₁₀ 2", "base-10 logarithms stand in for base-2 ones"),
    (math.log2(10), "log₂ 10", "base-2 logarithms stand in for base-10 ones"),
)
_RELATIVE, _ABSOLUTE = 1e-6, 1e-9
# A bound that is a hair too strong fails only where the curve is tiny, so it is allowed far less.
_ABSOLUTE_FOR_A_BOUND = 1e-12


@dataclass(frozen=True, eq=False)
class Target:
    """What a formula should equal at `points`. `doubt` is how far `function` may be off."""

    quantity: Quantity
    function: Callable[[Array], ArrayLike] = field(repr=False)
    span: tuple[float, float]
    points: Array = field(repr=False)
    scale: float
    params: Mapping[str, float] = field(default_factory=dict)
    doubt: float = 0.0

    def __call__(self, x: ArrayLike) -> Array:
        return np.asarray(self.function(np.asarray(x, dtype=np.float64)), dtype=np.float64)

    @cached_property
    def values(self) -> Array:
        return self(self.points)

    @cached_property
    def tolerance(self) -> Array:
        """Relative to the value, but a constant added to the loss must not loosen it."""
        size = np.abs(np.nan_to_num(self.values, posinf=0.0))
        return np.asarray(
            _RELATIVE * np.minimum(size, self.scale) + _ABSOLUTE * self.scale + self.doubt + 64 * EPS * size
        )

    def is_bounded_by(self, values: Array, side: Side | None) -> bool:
        with np.errstate(invalid="ignore"):
            overshoot = self.values - values if side == "upper" else values - self.values
        allowed = self.tolerance - (_ABSOLUTE - _ABSOLUTE_FOR_A_BOUND) * self.scale
        return bool(side and np.isfinite(values).all() and (overshoot <= allowed).all())

    def matches(self, values: Array) -> bool:
        return bool(np.isclose(values, self.values, rtol=0, atol=self.tolerance).all())

    def read(self, text: str) -> "Claim":
        symbol, spellings = self.quantity.argument
        return Claim(parse_claim(text, spellings, symbol, tuple(self.params), self.quantity.side), self)


@dataclass(frozen=True, eq=False)
class Claim:
    """A typed formula, as a function."""

    tree: Node
    target: Target

    def __call__(self, x: ArrayLike) -> Array:
        return evaluate(specialise(self.tree, 1.0, self.target.params), np.asarray(x, dtype=np.float64))

    @property
    def latex(self) -> str:
        """The right-hand side, as it was understood."""
        names = free_spellings(self.target.quantity.argument.spellings, self.target.params)
        return to_latex(with_variable_named(self.tree, names[0]), head=False)


@dataclass(frozen=True, eq=False)
class Feedback:
    """How a typed formula compares with the true curve.

    Attributes
    ----------
    outcome : {"right", "factor", "weaker", "wrong", "undecided"}
        "factor" is off by a constant factor, and "weaker" is only a valid bound. With "undecided", the curve itself
        cannot be trusted.
    message : str
        The outcome in words, fit to show to a student.
    claim : Claim
        The formula as it was understood. It can be called, and has a `latex`.
    is_bound : bool
        Whether the formula is right or a valid bound: an upper one on C*, and a lower one on the others.
    factor : float or None
        With the outcome "factor", formula ÷ truth.
    at : float or None
        With "weaker" or "wrong", a point where the two differ.

    Examples
    --------
    >>> import calib_core as cc
    >>> feedback = cc.check_formula(cc.calibrate("squared"), "psi", "eps^2/2", exact=True)
    >>> feedback.outcome, feedback.is_bound
    ('factor', True)
    """

    outcome: Outcome
    message: str
    claim: Claim = field(repr=False)
    is_bound: bool = False
    factor: float | None = None
    at: float | None = None


def check_formula(cal: Calibration, quantity: str, text: str, *, exact: bool = False) -> Feedback:
    """Compare a typed formula with the engine's numbers, so that any equivalent form passes.

    They must agree to about 1e-6, at some 800 points inside the range. Unreadable text, or an unknown quantity, raises
    `InputError`.

    Parameters
    ----------
    cal : Calibration
    quantity : {"optimal_risk", "wrong_sign_risk", "gap", "nu", "psi"}
    text : str
        A formula in eta or p, or for "nu" and "psi" in epsilon or eps. It may use the loss's parameters, and gamma for
        the threshold.
    exact : bool, default False
        Whether a mere bound is "wrong" instead of "weaker".

    Returns
    -------
    Feedback

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.check_formula(cc.calibrate("squared"), "psi", "eps^2").outcome
    'right'
    >>> logistic = cc.calibrate("logistic")  # its ψ is ε²/2 + ε⁴/12 + …
    >>> [cc.check_formula(logistic, "psi", "eps^2/2", exact=exact).outcome for exact in (False, True)]
    ['weaker', 'wrong']
    """
    if not isinstance(cal, Calibration):
        raise InputError('The first argument must be made by calibrate(), as in calibrate("hinge").')
    if not isinstance(quantity, str) or quantity not in QUANTITIES:
        raise InputError(f"The quantity must be one of {', '.join(QUANTITIES)}.")
    return judge_for(cal, target_of(cal, quantity).read(text), exact)


def judge_for(cal: Calibration, claim: Claim, exact: bool) -> Feedback:
    """`judge`, for one of this calibration's curves. It notices if another of them was typed."""
    if reason := unresolved(cal.loss):
        return Feedback("undecided", f"Your formula is undecided: the curve cannot be trusted. {reason}", claim)
    feedback = judge(claim, exact)
    if feedback.outcome in ("weaker", "wrong"):
        for name, other in QUANTITIES.items():
            if other.argument == claim.target.quantity.argument:
                target = target_of(cal, name)
                if target.matches(feedback.claim(target.points)):
                    return replace(feedback, message=f"{feedback.message} What you typed is {other.symbol}.")
    return feedback


@remembered(64)
def target_of(cal: Calibration, quantity: str) -> Target:
    """The true curve that an answer for this key of `QUANTITIES` is compared with."""
    # A draft has too few digits to judge by.
    cal, known = calibrate(cal.loss, cal.threshold), QUANTITIES[quantity]
    top, corners = (1.0, np.append(cal.curve.ties[:8], cal.threshold))
    if known.argument == EPSILON:
        top, corners = cal.max_eps, cal.main_corners
    params = {"gamma": cal.threshold, **cal.loss.params}
    points = sample_points(0.0, top, corners)
    doubt = 3 * cal.curve.doubt + 8 * cal.curve.rounding
    return Target(known, getattr(cal, quantity), (0.0, top), points, cal.curve.scale, params, doubt)


def sample_points(low: float, high: float, corners: ArrayLike = ()) -> Array:
    """Points that crowd toward the ends and corners but miss them: there a right formula may read 0·log 0."""
    near = (high - low) * 2.0 ** -np.arange(9.3, 18)
    marks = np.append(corners, [low, high])[:, None]
    # The odd offset keeps clear of round numbers, where a typed formula has its own jumps.
    even = low + (high - low) * (np.arange(800) + math.sqrt(0.2)) / 800
    points = np.union1d(even, [marks - near, marks + near])
    return points[(low < points) & (points < high)]


def judge(claim: Claim, exact: bool = False) -> Feedback:
    """With `exact`, the quantity itself is asked for, and a valid bound on it is a wrong answer."""
    target = claim.target
    quantity, values = target.quantity, claim(target.points)
    if target.matches(values):
        return Feedback(
            "right", f"Right: your formula agrees with {quantity.symbol} at every point tried.", claim, True
        )
    with np.errstate(all="ignore"):
        difference = np.where(values == target.values, 0.0, values - target.values)
        is_bound = target.is_bounded_by(values, quantity.side)
        if factor := _constant_factor(values, target):
            message = f"Off by a constant factor: your formula is {_multiple(factor, quantity.symbol)}."
            if is_bound and factor > 0 and not exact:
                message += f" It is still a valid {quantity.side} bound, but a weaker one."
            return Feedback("factor", message, claim, is_bound, factor)
        at = _telling_point(claim, crossing=bool(quantity.side) and not is_bound)
        shifted = target.matches(values - np.median(difference))
    yours, true = _apart(float(claim(at)), float(target(at)))
    detail = f"{quantity.argument.symbol} = {at:.7g} your formula is {yours}, but {quantity.symbol} is {true}."
    if shifted:
        detail += " The difference is the same everywhere, so look for a constant term."
    if not is_bound:
        return Feedback("wrong", f"Wrong at this point: at {detail}", claim, at=at)
    if exact:
        message = f"Wrong at this point: at {detail} It is only a bound on {quantity.symbol}."
        return Feedback("wrong", message, claim, True, at=at)
    if quantity.side == "lower" and values.max() <= 0:
        detail += " A bound that is never positive says nothing."
    message = f"Not {quantity.symbol} itself. A valid {quantity.side} bound, but a weaker one: at {detail}"
    return Feedback("weaker", message, claim, True, at=at)


def _constant_factor(values: Array, target: Target) -> float | None:
    clear = np.abs(target.values) > 1e3 * target.tolerance
    if not clear.any():
        return None
    factor = float(np.median(values[clear] / target.values[clear]))
    return factor if factor and math.isfinite(factor) and target.matches(values / factor) else None


def _multiple(factor: float, symbol: str) -> str:
    for value, name, cause in _LOG_FACTORS:
        if math.isclose(factor, value, rel_tol=1e-4):
            return f"{name} ≈ {value:.4g} times {symbol}, as when {cause}"
    simple = Fraction(factor).limit_denominator(16)
    name = str(simple) if simple != 1 and math.isclose(simple, factor, rel_tol=_RELATIVE) else _apart(factor, 1.0)[0]
    return f"{name} times {symbol}" + (", so check its sign" if factor < 0 else "")


def _telling_point(claim: Claim, crossing: bool) -> float:
    """Where the formula is far off, at a round number if one will do. With `crossing`, where it fails as a bound."""
    target = claim.target
    low, high = target.span
    rounded = (np.round(target.points, digits) for digits in (1, 2, 3))
    tried = [np.unique(x[(low < x) & (x < high)]) for x in rounded] + [target.points]

    def error(x: Array) -> Array:
        yours, true = claim(x), target(x)
        off = np.where(yours == true, 0.0, true - yours if target.quantity.side == "upper" else yours - true)
        return np.where(np.isfinite(off), off if crossing else np.abs(off), np.inf)

    enough = error(target.points).max() / 2
    return next(
        float(x[np.argmax(off)]) for x in tried if x.size and (off := error(x)).max() >= min(enough, 2 * enough)
    )


def _apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers, with enough digits to differ."""
    digits = next((count for count in range(4, 16) if f"{first:.{count}g}" != f"{second:.{count}g}"), 16)

    def shown(value: float) -> str:
        return "undefined" if math.isnan(value) else f"{value + 0.0:.{digits}g}".replace("inf", "∞")

    return shown(first), shown(second)
