"""`exact`, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from calib_core._util.arrays import count, number
from calib_core._util.threads import OutOfTimeError, within
from calib_core.losses.loss import Loss, LossLike
from calib_core.symbolic.givens import Givens
from calib_core.symbolic.steps import Blackboard
from calib_core.theory.calibration import calibrate
from calib_core.theory.verdict import unresolved

if TYPE_CHECKING:
    from sympy import Expr, Interval

    from calib_core.symbolic.deriving import Work
    from calib_core.symbolic.series import Parametric

SECONDS, HIGHEST_DEGREE = 60.0, 12


@dataclass(frozen=True, eq=False)
class Exact:
    """The formulas of one loss at one threshold. Make one with `exact`.

    Each is a SymPy expression that has agreed with the engine over its whole range, or else None. At the ends of a
    range it holds as a limit. Its symbols have no assumptions, and are named eta, epsilon, r, t and as the loss's
    parameters.

    Attributes
    ----------
    loss : Loss
    threshold : float
    minimizer, optimal_risk, gap : Expr or None
        t*, C* and H, for 0 < eta < 1.
    nu, psi : Expr or None
        In epsilon.
    regret_bound : Expr or None
        The inverse of ψ, in the surrogate regret r, up to the largest value of ψ.
    parametric : (eps, psi) or None
        Where ψ has no closed form: ε and ψ(ε) as expressions in the best score t.
    valid_for : mapping of str to Interval
        The range of each parameter or setting that was kept as a symbol. Any other has its value written in.
    blackboard : Blackboard
        The steps, with `latex` and `text` for all of them, and `remarks` on what is missing.

    Examples
    --------
    >>> import calib_core as cc
    >>> found = cc.exact("max(0, c - a)^2")
    >>> found.psi, found.valid_for["c"].start
    (c**2*epsilon**2, 0)
    """

    loss: Loss
    threshold: float
    minimizer: Expr | None = None
    optimal_risk: Expr | None = None
    gap: Expr | None = None
    nu: Expr | None = None
    psi: Expr | None = None
    regret_bound: Expr | None = None
    parametric: Parametric | None = None
    valid_for: Mapping[str, Interval] = field(default_factory=dict)
    blackboard: Blackboard = field(default=Blackboard(), repr=False)
    _work: Work | None = field(default=None, repr=False)

    def series(self, degree: int = 4) -> Expr | None:
        """ψ's Taylor polynomial at 0.

        Parameters
        ----------
        degree : int, default 4
            From 0 to 12.

        Returns
        -------
        Expr or None
            None if ψ has no such polynomial, as ε^1.5 has none of degree 2, or if none was found within a minute.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.exact("exp(-a)").series(4)
        epsilon**4/8 + epsilon**2/2
        """
        from calib_core.symbolic.evaluation import NoFormulaError

        highest = count(degree, "The degree", 0, HIGHEST_DEGREE)
        try:
            return within(SECONDS, lambda: self._work and self._work.public(self._work.series(highest)))
        except (NoFormulaError, OutOfTimeError):
            return None

    def _repr_markdown_(self) -> str:
        return self.blackboard.markdown


def exact(
    loss: LossLike,
    threshold: float = 0.5,
    *,
    symbolic_settings: bool = False,
    seconds: float = SECONDS,
    report: Callable[[str], object] | None = None,
) -> Exact:
    """Derive t*, C*, H and ψ as formulas, and check them against the engine.

    Parameters
    ----------
    loss : Loss or str
        A loss, a catalogue name or a formula. A Python callable has no formulas.
    threshold : float, default 0.5
        γ. As for `calibrate`, the loss is not reweighted for it.
    symbolic_settings : bool, default False
        Whether the bound, the threshold and the flip rates may stay symbols, as parameters do. They are named B,
        gamma, and rho for equal flips or else rho_pos and rho_neg. A parameter with such a name gets the suffix _0.
    seconds : float, default 60
        After this long, what has been found so far is returned.
    report : callable, optional
        Is told in a few words what is being derived.

    Returns
    -------
    Exact

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.exact("exp(-a)").psi
    1 - sqrt(1 - epsilon**2)
    >>> cc.exact(cc.Loss.parse("hinge").cost_weighted(0.3), 0.3).gap
    2*Abs(eta - 3/10)
    >>> cc.exact(cc.Loss.parse("hinge").bounded(0.5), symbolic_settings=True).psi
    B*epsilon
    """
    cal, limit = calibrate(loss, threshold), number(seconds, "The time limit", 0.0)
    if problem := "A Python function has no formula to start from." if cal.loss.tree is None else unresolved(cal.loss):
        return Exact(cal.loss, cal.threshold, blackboard=Blackboard(remarks=(problem,)))
    from calib_core.symbolic import deriving, narration
    from calib_core.symbolic.evaluation import NoFormulaError

    givens = Givens.of(cal, symbolic_settings)
    stages: list[Work] = []
    remarks, is_complete = [], True
    try:
        within(limit, lambda: stages.extend(deriving.stages(givens, report or (lambda doing: None), limit)))
    except NoFormulaError as error:
        remarks.append(str(error))
    except OutOfTimeError:
        is_complete = False
        remarks.append(f"The derivation was stopped after {limit:g} s. Anything shown had been found by then.")
    if not stages:
        return Exact(cal.loss, cal.threshold, blackboard=Blackboard((), tuple(remarks), is_complete))
    work = stages[-1]
    remarks, is_complete = [*narration.remarks_on(work), *remarks], is_complete and not work.was_cut_short
    blackboard = Blackboard(narration.steps_of(work), tuple(remarks), is_complete, narration.the_loss(givens))
    names = ("minimizer", "optimal_risk", "gap", "nu", "psi", "regret_bound", "parametric")
    found: dict[str, Any] = {name: work.public(work.found[name]) for name in names if name in work.found}
    ranges = {givens.public_names.get(name, name): stretch for name, stretch in work.ranges.items()}
    return Exact(cal.loss, cal.threshold, **found, valid_for=ranges, blackboard=blackboard, _work=work)
