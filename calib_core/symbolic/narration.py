"""A derivation → the steps that one would write on a blackboard."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial

import sympy as sp

from calib_core._util.threads import OutOfTimeError, within
from calib_core.formula.printing import to_latex, written_latex
from calib_core.formula.tree import Node, Parameter, substitute
from calib_core.losses.changes import BOUND, FLIP, FLIP_NEG, FLIP_POS, THRESHOLD
from calib_core.symbolic.algebra import tidy
from calib_core.symbolic.deriving import Work
from calib_core.symbolic.evaluation import EPSILON, ETA, NoFormulaError, R, T, compared, inside, nudged, value, vanishes
from calib_core.symbolic.givens import Givens
from calib_core.symbolic.hyperbolic import hyperbolic
from calib_core.symbolic.pieces import Piece
from calib_core.symbolic.printing import between, cases, filled, in_house_style, printed
from calib_core.symbolic.scores import odds_of
from calib_core.symbolic.series import piece_beside_zero, shortest_odds
from calib_core.symbolic.steps import Line, Step

_MOST_ROWS, _SECONDS_TO_TIDY = 9, 2.0
_SETTINGS = {
    BOUND: "the largest size of a score",
    THRESHOLD: "the threshold",
    FLIP: "the chance that a label is flipped",
    FLIP_POS: "the chance that a positive label is flipped",
    FLIP_NEG: "the chance that a negative label is flipped",
}
_NO_WORDS = Line("", "")
_LETTERS = {"η": r"\eta", "ε": r"\varepsilon", "γ": r"\gamma", "ν": r"\nu", "ψ": r"\psi"}
_IN_LATEX = str.maketrans(_LETTERS | {"−": "-", "′": "'", "⁻": "^-", "±": r"\pm"})


def steps_of(work: Work) -> tuple[Step, ...]:
    """Nothing at all, unless some result was confirmed."""
    if not work.found:
        return ()
    parts = (_setting(work), _risk(work), _derivative(work), _corners(work), _results(work), _without_closed_form(work))
    return tuple(step for part in (*parts, _series(work), _bound(work)) for step in part)


def remarks_on(work: Work) -> list[str]:
    """Why something that one would look for is not there."""
    extras = ("series",) if "psi" in work.found else ()
    return list(dict.fromkeys(reason for name, reason in work.missing.items() if name not in extras))


def _quickly(tidied: Callable[[], sp.Expr], as_it_is: sp.Expr) -> sp.Expr:
    """The steps are written after the time limit, so tidying them gets only a moment."""
    try:
        return within(_SECONDS_TO_TIDY, tidied)
    except (NoFormulaError, OutOfTimeError):
        return as_it_is


def _step(title: str, words: str, *lines: Line, lead: Line = _NO_WORDS) -> Step:
    """The mathematics in `words` stands between dollar signs."""
    latex = re.sub(r"\$.+?\$", lambda formula: formula[0].translate(_IN_LATEX), words)
    return Step(title, lead.text + words.replace("$", ""), lines, lead.latex + latex)


def _joined(parts: list[Line]) -> Line:
    return Line(r", \qquad ".join(part.latex for part in parts), ",   ".join(part.text for part in parts))


def _within(line: Line, stretch: Line) -> Line:
    return _joined([line, filled(r"\text{for } @", "for @", stretch)])


def the_loss(givens: Givens) -> Step:
    """The loss in its own terms, with what those are in the steps that follow."""
    loss, convention = givens.cal.loss, givens.cal.loss.convention
    names: dict[Node, Node] = {Parameter(name): Parameter(new) for name, new in givens.renamed.items()}
    words = "The label $y$ is $−1$ or $+1$, and $t$ is the score."
    if loss.written:
        latex = written_latex(substitute(loss.written, lambda leaf: names.get(leaf, leaf)), convention)
        if convention.labels == "01":
            words = "The label $y$ is $0$ or $1$ here. The steps write $−1$ for the label $0$, and $t$ for the score."
        if convention.prediction != "score":
            own = to_latex(Parameter(convention.symbol), head=False)
            whose = "it" if convention.prediction == "probability" else "that of the true class"
            words += (
                f" The model gives the label $1$ the probability $1/(1 + e^{{-t}})$; the formula calls {whose} ${own}$."
            )
    else:
        latex = to_latex(givens.tree, head=True)
    if latex.startswith((r"\varphi", "L(a")):
        words += " The margin is $a = yt$."
    return _step("The loss", words, Line(in_house_style(latex), ""))


def _setting(work: Work) -> Iterator[Step]:
    is_given = work.cal.threshold != 0.5 and THRESHOLD not in work.params
    parts = [filled(r"\gamma = @", "γ = @", work.formulas.gamma)] if is_given else []
    for name, number in work.params.items():
        if found := work.ranges.get(name):
            parts.append(between(found.start, number, found.end, (not found.left_open, not found.right_open)))
        else:
            parts.append(filled("@ = @", "@ = @", sp.Symbol(name), number))
    meanings = [(name, _SETTINGS[name]) for name in work.givens.settings]
    meanings += [(new, f"the loss's own parameter, typed as {name}") for name, new in work.givens.renamed.items()]
    said = [filled(f"$@$ is {meaning}. ", f"@ is {meaning}. ", sp.Symbol(name)) for name, meaning in meanings]
    if parts:
        words = "A range was checked near its ends and inside. The formulas may hold beyond it." if work.ranges else ""
        lead = Line(
            "".join(each.latex for each in said).replace("as rho_", r"as rho\_"), "".join(each.text for each in said)
        )
        yield _step("Where this holds", words, _joined(parts), lead=lead)


def _smooth_pieces(work: Work) -> list[Piece]:
    """Without the break at 0 where the loss has none."""
    pieces: list[Piece] = []
    for piece in work.formulas.shape.pieces:
        if pieces and pieces[-1][2:] == piece[2:]:
            pieces[-1] = pieces[-1]._replace(high=piece.high)
        else:
            pieces.append(piece)
    return pieces


def _weighted(pos: sp.Expr, neg: sp.Expr) -> Line:
    """η·pos + (1 − η)·neg, as it stands."""
    parts = [(weight, side) for weight, side in ((ETA, pos), (1 - ETA, neg)) if side != 0]
    if not parts:
        return printed(sp.S.Zero)
    shown: list[Line] = []
    for weight, side in parts:
        side = sp.factor_terms(side, sign=False, fraction=False)
        is_negative = side.as_coeff_Mul()[0] < 0
        side = -side if is_negative else side
        lead = ("\\eta", "η") if weight == ETA else ("(1 - \\eta)", "(1 - η)")
        rest = ("", "") if side == 1 else (r" \left(@\right)", "*(@)") if side.is_Add else (r" \cdot @", "*@")
        sign = ("-" if is_negative else "") if not shown else " - " if is_negative else " + "
        shown.append(filled(sign + lead[0] + rest[0], sign + lead[1] + rest[1], *([] if side == 1 else [side])))
    return Line(*map("".join, zip(*shown, strict=True)))


def _reaches_its_corner(piece: Piece, work: Work) -> bool:
    """Whether the piece's formulas hold at its right end too."""
    corner = next((each for each in work.formulas.shape.corners if each.low == piece.high), None)
    at = nudged(work.formulas.at)
    at = {**at, T: value(piece.high, at)}
    pairs = zip(piece[2:], corner[2:], strict=True) if corner else ()
    return bool(corner) and all(compared(value(own, at), value(its, at)) == 0 for own, its in pairs)


def _risk(work: Work) -> Iterator[Step]:
    pieces = _smooth_pieces(work)
    rows = [
        (_weighted(*piece[2:]), between(piece.low, T, piece.high, (False, _reaches_its_corner(piece, work))))
        for piece in pieces
    ]
    if len(rows) > _MOST_ROWS:
        formula = Line(r"\eta \, L(+1, t) + (1 - \eta) \, L(-1, t)", "η*L(+1, t) + (1 - η)*L(-1, t)")
    else:
        formula = cases(rows) if rows[1:] else rows[0][0]
    words = "The expected loss of the score $t$, where the label is $+1$ with chance $η$."
    yield _step("The conditional risk", words, filled(r"C(\eta, t) = @", "C(η, t) = @", formula))


def _derivative(work: Work) -> Iterator[Step]:
    at, pieces = work.formulas.at, _smooth_pieces(work)
    if "optimal_risk" in work.found:
        moving = [each for each in work.formulas.best if each.score is not None and each.score.has(ETA)]
        middles = [{**at, ETA: inside(*each.span(at), 1)[0]} for each in moving]
        scores = [value(each.score, point) for each, point in zip(moving, middles, strict=True)]
    else:
        beside = piece_beside_zero(work.formulas.shape, work.side)
        scores = inside(value(beside.low, at), value(beside.high, at), 5)[:: work.side][:1]
    lines = []
    for piece in pieces:
        own = [t for t in scores if value(piece.low, at) < t < value(piece.high, at)]
        if own and piece.pos.has(T) and piece.neg.has(T):
            latex = r"\frac{\partial C}{\partial t} = 0 \iff \frac{\eta}{1 - \eta} = "
            name = (r"\omega(t) = ", "ω(t) = ") if "parametric" in work.found else ("", "")
            odds = _quickly(partial(shortest_odds, piece, {**at, T: own[-1]}), odds_of(piece))
            line = filled(f"{latex}{name[0]}@", f"∂C/∂t = 0  ⇔  η/(1 - η) = {name[1]}@", odds)
            lines.append(_within(line, between(piece.low, T, piece.high)) if pieces[1:] else line)
    if lines:
        yield _step("Its derivative", "It is 0 where the odds equal $−L′(−1, t)/L′(+1, t)$.", *lines[:_MOST_ROWS])


def _corners(work: Work) -> Iterator[Step]:
    if "optimal_risk" not in work.found:
        return
    formulas = work.formulas
    used = {each[2:] for each in (*formulas.best, *(formulas.wrong if "gap" in work.found else ()))}
    fixed = [each for each in formulas.options if each.piece.low == each.piece.high and each.stretch[2:] in used]
    if all(each.side == 0 for each in fixed):
        return
    lines = []
    for each in sorted(fixed, key=lambda option: value(option.piece.low, formulas.at))[:_MOST_ROWS]:
        place, risk = each.piece.low, each.stretch.formula
        risk = _quickly(partial(hyperbolic, risk, formulas.at), risk)
        if each.piece in formulas.shape.corners or place.is_infinite:
            lines.append(filled(r"C(\eta, @) = @", "C(η, @) = @", place, risk))
        else:
            lines.append(
                filled(r"C(\eta, t) \to @ \quad \text{beside } t = @", "C(η, t) → @ beside t = @", risk, place)
            )
    words = "Where no derivative is 0, the least risk is at a corner or in a limit. Each gives a line in $η$."
    yield _step("Its corners", words, *dict.fromkeys(lines))


def _results(work: Work) -> Iterator[Step]:
    found = work.found
    if "minimizer" in found:
        yield _step("The best score", "For $0 < η < 1$.", filled(r"t^*(\eta) = @", "t*(η) = @", found["minimizer"]))
    if "optimal_risk" in found:
        yield _step("The least risk", "", filled(r"C^*(\eta) = @", "C*(η) = @", found["optimal_risk"]))
    if "gap" in found:
        wrong = filled(r"C^-(\eta) = @", "C⁻(η) = @", found["wrong_sign_risk"])
        gap = filled(r"H(\eta) = C^-(\eta) - C^*(\eta) = @", "H(η) = C⁻(η) - C*(η) = @", found["gap"])
        yield _step("The gap", "$C⁻$ is the least risk among the scores of the wrong sign.", wrong, gap)
    if "nu" in found:
        gamma = "1/2" if work.cal.threshold == 0.5 else "γ"
        words = f"$ν$ is the smaller $H$ at $η = {gamma} ± ε/2$, and $ψ$ is its convex hull."
        reach = between(sp.S.Zero, EPSILON, work.formulas.nus[-1].high, (False, False))
        lines = [filled(r"\nu(\varepsilon) = @", "ν(ε) = @", found["nu"])]
        if found.get("psi") == found["nu"]:
            lines = [filled(r"\psi(\varepsilon) = \nu(\varepsilon) = @", "ψ(ε) = ν(ε) = @", found["psi"])]
        elif "psi" in found:
            lines.append(filled(r"\psi(\varepsilon) = @", "ψ(ε) = @", found["psi"]))
        yield _step(
            "The bound",
            words,
            *lines,
            lead=filled("For $@$: ", "For @: ", Line(reach.latex, reach.text.replace("*", "·"))),
        )


def _without_closed_form(work: Work) -> Iterator[Step]:
    if "parametric" not in work.found:
        return
    piece, gamma = piece_beside_zero(work.formulas.shape, work.side), work.formulas.gamma
    eta = Line(r"\eta = \frac{\omega(t)}{1 + \omega(t)}", "η = ω(t)/(1 + ω(t))")
    eps = filled(r"\varepsilon = @", "ε = @", 2 * work.side * (ETA - gamma))
    zero = next(each for each in work.formulas.shape.corners if each.low == 0)
    at = work.formulas.at
    at_zero = (
        printed(_quickly(partial(tidy, zero.pos, at), zero.pos))
        if vanishes(zero.pos - zero.neg, at)
        else _weighted(*zero[2:])
    )
    yield _step(
        "The bound, in parametric form",
        f"Each best score {_best_scores(work)} gives one point of $ψ$. The best wrong score is 0.",
        _joined([eta, eps]),
        filled(r"\psi = @ - \left[@\right]", "ψ = @ - (@)", at_zero, _weighted(piece.pos, piece.neg)),
    )


def _best_scores(work: Work) -> str:
    last = float(work.cal.minimizer(float(work.side > 0)))
    return f"$t$ from 0 to about ${last:.5g}$" if math.isfinite(last) else f"$t {'>' if work.side > 0 else '<'} 0$"


def _series(work: Work) -> Iterator[Step]:
    if "series" in work.found:
        rest = EPSILON ** (work.series_degree + 1)
        line = filled(r"\psi(\varepsilon) = @ + O(@)", "ψ(ε) = @ + O(@)", work.found["series"], rest)
        yield _step("Its series at 0", "", line)


def _bound(work: Work) -> Iterator[Step]:
    if not ({"psi", "parametric"} & {*work.found}) or work.found.get("psi") == 0:
        return
    line = Line(r"\psi(\text{regret}) \le r", "ψ(regret) ≤ r")
    words = "For every classifier whose surrogate regret is $r$."
    if "regret_bound" in work.found:
        bound = work.found["regret_bound"]
        line = filled(r"\text{regret} \le @", "regret ≤ @", bound)
        highest = work.formulas.highest_psi()
        top = _quickly(lambda: hyperbolic(tidy(highest, work.formulas.at), work.formulas.at), highest)
        line = line if bound.is_polynomial(R) else _within(line, between(-sp.oo, R, top, (False, True)))
    yield _step("The regret bound", words, line)
