"""The order of a derivation: first with numbers for the parameters, then with symbols, and each result checked."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from calib_core._util.threads import OutOfTimeError, within
from calib_core.losses.changes import THRESHOLD
from calib_core.symbolic.algebra import size
from calib_core.symbolic.checking import Formula, Referee, referee_at, valid_ranges
from calib_core.symbolic.evaluation import EPSILON, NoFormulaError, Point, T, exact_number, value
from calib_core.symbolic.formulas import Formulas
from calib_core.symbolic.givens import Givens
from calib_core.symbolic.hyperbolic import hyperbolic
from calib_core.symbolic.pieces import shape_of
from calib_core.symbolic.series import Parametric, expanded, is_complete, parametric, piece_beside_zero, reverted
from calib_core.theory.calibration import Calibration

SERIES_DEGREE = 4
# What fits on a line, in the units of `size`. Of a longer series only the first term is shown.
_LONGEST_SERIES = 70
_ROUNDING_OF_A_MARK = 1e-13
# In this order, each with what it needs first and with its name in a report of progress.
_QUANTITIES = {
    "optimal_risk": (None, "C*"),
    "minimizer": ("optimal_risk", "t*"),
    "wrong_sign_risk": ("optimal_risk", "C⁻"),
    "gap": ("wrong_sign_risk", "H"),
    "nu": ("gap", "ν"),
    "psi": ("nu", "ψ"),
    "regret_bound": ("psi", "the regret bound"),
}
# What SymPy raises for an expression that one of its algorithms cannot take.
_BEYOND_SYMPY = (sp.polys.polyerrors.BasePolynomialError, NotImplementedError, RecursionError)


@dataclass(frozen=True)
class Work:
    """A derivation so far. `found` has only what the engine has confirmed, and `missing` says why not."""

    givens: Givens
    formulas: Formulas
    params: dict[str, sp.Expr]
    found: dict[str, Any] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    ranges: dict[str, sp.Interval] = field(default_factory=dict)
    series_degree: int = SERIES_DEGREE
    was_cut_short: bool = False

    @property
    def cal(self) -> Calibration:
        return self.givens.cal

    @property
    def side(self) -> int:
        """The side of γ on which ε reaches its largest value."""
        return 1 if self.cal.threshold <= 0.5 else -1

    @property
    def marks(self) -> dict[sp.Symbol, list[sp.Expr]]:
        return self.formulas.marks()

    def public(self, formula: Formula) -> Formula:
        """With the parameters' own names."""
        names = {sp.Symbol(new): sp.Symbol(name) for new, name in self.givens.public_names.items()}
        if isinstance(formula, Parametric):
            return Parametric(*(part.xreplace(names) for part in formula))
        return formula.xreplace(names)

    def series(self, degree: int) -> sp.Expr:
        """Raises `NoFormulaError` if ψ has no Taylor polynomial of that degree that the engine confirms."""
        formulas, at = self.formulas, self.formulas.at
        checked = min(degree, SERIES_DEGREE)
        if "psi" in self.found:
            found = expanded(psi := formulas.psis[0].formula, degree, at)
            if is_complete(_up_to(found, checked), checked, Parametric(T, psi.xreplace({EPSILON: T})), 1, at):
                return found
        for side in () if "psi" in self.found else (self.side, -self.side):
            with suppress(NoFormulaError):
                piece = piece_beside_zero(formulas.shape, side)
                found = reverted(piece, formulas.gamma, side, max(degree, 2), at)
                # Terms beyond these are too small for the engine to see. They come from the same recurrence.
                curve = parametric(formulas.shape, formulas.gamma, side)
                is_whole = is_complete(_up_to(found, checked), checked, curve, side, at)
                if is_whole and Referee(self.cal, at).accepts("series", _up_to(found, SERIES_DEGREE)):
                    return _up_to(found, degree)
        raise NoFormulaError("ψ has no series at 0 that could be confirmed.")

    def parametric(self) -> Parametric:
        cal = self.cal
        score = float(cal.minimizer(cal.threshold + self.side * cal.max_eps / 4.3))
        if not 0 < abs(score) < np.inf:
            raise NoFormulaError("There is no parametric form, since the best score stays at 0 or at infinity.")
        formulas = self.formulas
        return parametric(formulas.shape, formulas.gamma, self.side, {**formulas.at, T: score})

    def with_attempt(self, quantity: str, derive: Callable[[], Formula], failure: str) -> "Work":
        try:
            formula = derive()
            formula = formula if quantity in ("parametric", "series") else hyperbolic(formula, self.formulas.at)
            if not Referee(self.cal, self.formulas.at, marks=self.marks).accepts(quantity, formula):
                raise NoFormulaError(failure)
        except (NoFormulaError, *_BEYOND_SYMPY) as error:
            reason = str(error) if isinstance(error, NoFormulaError) else failure
            return replace(self, missing={**self.missing, quantity: reason})
        return replace(self, found={**self.found, quantity: formula})


def _up_to(polynomial: sp.Expr, degree: int) -> sp.Expr:
    return sp.Add(*(term for term in sp.Add.make_args(polynomial) if term.as_coeff_exponent(EPSILON)[1] <= degree))


def stages(givens: Givens, report: Callable[[str], object], seconds: float) -> Iterator[Work]:
    """Ever better results. `report` is told what is being derived. Raises `NoFormulaError` if nothing can be."""
    needed, refusal = set(), None
    try:
        for numeric in _derived(givens, (), report, seconds):
            yield numeric
        if not numeric.found or numeric.was_cut_short:
            return
        needed = {*numeric.found} - {"regret_bound", "series"}
    except NoFormulaError as error:  # A value may be too awkward where its symbol is not.
        refusal = error
    for kept in givens.choices:
        report(f"the formulas for any {' and '.join(kept)}")
        with suppress(NoFormulaError, *_BEYOND_SYMPY):
            *_, general = _derived(givens, kept, lambda doing: None, seconds)
            if general.was_cut_short and needed:
                yield replace(numeric, was_cut_short=True)
            if general.found and needed <= {*general.found} and (ranges := _ranges(general)):
                yield replace(general, ranges=ranges)
                return
    if refusal:
        raise refusal


def _derived(givens: Givens, kept: Collection[str], report: Callable[[str], object], seconds: float) -> Iterator[Work]:
    loss = givens.cal.loss
    numbers = {name: exact_number(number) for name, number in givens.values.items()}
    params = numbers | {name: sp.Symbol(name) for name in kept}
    at = {sp.Symbol(name): value(numbers[name], {}) for name in kept}

    def has_limit(side: int) -> bool:
        return bool(np.isfinite(loss([1, -1], side * np.inf)).all())

    gamma = params.get(THRESHOLD, exact_number(givens.cal.threshold))
    work = Work(givens, Formulas(shape_of(givens.tree, params, at), gamma, has_limit, at), params)
    for quantity, (needed, name) in _QUANTITIES.items():
        if needed is None or needed in work.found:
            report(name)
            failure = f"No closed form was found for {'the best score' if needed is None else name}."
            try:
                # Half of the time is kept for the parametric form.
                work = within(
                    seconds / 2, partial(work.with_attempt, quantity, getattr(work.formulas, quantity), failure)
                )
            except OutOfTimeError:
                reason = f"The search for a closed form of {name} was stopped after {seconds / 2:g} s."
                work = replace(work, missing={**work.missing, quantity: reason}, was_cut_short=True)
            yield work
    if "psi" not in work.found:
        report("the parametric form")
        yield (work := work.with_attempt("parametric", work.parametric, "No parametric form covers all ε."))
    if "psi" not in work.found or not work.formulas.psis[0].formula.is_polynomial(EPSILON):
        report("the series of ψ")
        for degree in (SERIES_DEGREE, 2):
            tried = work.with_attempt("series", partial(work.series, degree), "ψ has no series at 0.")
            if "series" in tried.found and size(tried.found["series"]) <= _LONGEST_SERIES:
                break
        yield replace(tried, series_degree=degree)


def _ranges(work: Work) -> dict[str, sp.Interval] | None:
    """A closed form is checked at each value that is tried. Its series follows from it."""
    claims = {name: each for name, each in work.found.items() if name != "series" or "psi" not in work.found}
    expressions = [part for each in claims.values() for part in (each if isinstance(each, tuple) else [each])]
    powers = {power for each in expressions for power in each.atoms(sp.Pow)}
    switches = work.formulas.switches() | {part for power in powers for part in power.args}
    switches.add(sp.S.One - sum(work.givens.flip_rates(work.params)))

    divisors = [each.base for each in powers if each.exp.is_negative and each.free_symbols <= {*work.formulas.at}]

    def holds(at: Point) -> bool:
        # A case that is empty there gives no value to check, but still divides by 0.
        if any(abs(value(divisor, at)) < _ROUNDING_OF_A_MARK for divisor in divisors):
            return False
        referee = referee_at(work.givens, at, work.marks)
        return referee is not None and all(referee.accepts(*claim) for claim in claims.items())

    own = [each for each in switches if each.free_symbols <= {*work.formulas.at}]
    return valid_ranges(holds, own, work.formulas.at, work.givens.settings)
