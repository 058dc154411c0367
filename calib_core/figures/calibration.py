"""The charts of one loss's calibration."""

import re
from dataclasses import dataclass

import numpy as np

from calib_core._util.arrays import Array, weighted_sum
from calib_core._util.values import remembered
from calib_core.engine.infimum import Infima, LossCurve
from calib_core.figures import theme
from calib_core.figures.chart import (
    Axis,
    Chart,
    Readout,
    Span,
    Trace,
    answers,
    bands,
    between,
    dots,
    label,
    line,
    markers,
    pinned,
    round_up,
    shown,
)
from calib_core.figures.handles import along_x, draggable
from calib_core.figures.key import KeyEntry, key_entries
from calib_core.figures.score_axis import ScoreAxis, sides_along
from calib_core.losses.loss import Loss
from calib_core.theory.calibration import Calibration, calibrate
from calib_core.theory.verdict import Verdict

CLASSICS = ("hinge", "squared", "exponential", "logistic")
ETA_AXIS = Axis("η = P(Y = +1 | x)", (0.0, 1.0))
# Even steps, and smaller ones toward 0 and 1, where H may rise like a square root.
ETA_GRID = np.union1d(np.linspace(0, 1, 101), [0.001, 0.003, 0.006, 0.994, 0.997, 0.999])


@dataclass(frozen=True)
class Ranges:
    """The axes' extents. They are chosen once, and stay still while a slider moves."""

    score: float
    margin: float
    risk: Span
    gap: float
    eps: float
    in_p: bool = False

    @classmethod
    def fitting(cls, losses: list[Loss], threshold: float, headroom: float = 1.0) -> "Ranges":
        cal = calibrate(losses[0])
        curve = cal.curve
        score = score_reach(losses[0])
        lowest = min(curve.lowest)
        floor = lowest if abs(lowest) > 10 * curve.scale else min(lowest, 0.0)
        top = floor + round_up(cal.wrong_sign_risk(ETA_GRID).max() - floor + 1.3 * curve.scale)
        gap = max(gap_curve(calibrate(loss))[1].max() or loss.curve.scale for loss in losses)
        margin = max([score, *(round_up(5 * loss.curve.score_scale) for loss in losses[1:])])
        return cls(score, margin, (floor, top), 1.04 * headroom * gap, round_up(2 * max(threshold, 1 - threshold)))


@remembered(64)
def score_reach(loss: Loss) -> float:
    """How far an axis of scores must go to show this loss's best ones."""
    best, unit = np.abs(calibrate(loss).minimizer(np.linspace(0.05, 0.95, 19))), loss.curve.score_scale
    return round_up(max(5 * unit, 1.3 * best[best < 1e3 * unit].max(initial=0)))


@remembered(256)
def _optimum(curve: LossCurve, weights: tuple[float, float]) -> tuple[Infima, Array]:
    """The infima, and the best score among the negative, all and the positive ones."""
    return curve.infima(*weights), curve.minimizer(*weights, half=[-1, 0, 1])


def _eta_grid(cal: Calibration) -> Array:
    beside = cal.threshold + np.array([-1e-9, 0, 1e-9])
    return np.union1d(np.append(ETA_GRID, cal.curve.ties[:8]), np.clip(beside, 0, 1))


@remembered(256)
def gap_curve(cal: Calibration) -> tuple[Array, Array]:
    eta = _eta_grid(cal)
    return eta, cal.gap(eta)


@remembered(256)
def psi_curve(cal: Calibration) -> tuple[Array, Array, Array]:
    """ε, ν and ψ."""
    corners = np.minimum(cal.main_corners[:, None] + [0, 1e-9], cal.max_eps)
    eps = np.union1d(ETA_GRID * cal.max_eps, corners)
    return eps, *cal.nu_and_psi(eps)


def risk_chart(
    cal: Calibration, eta: float, ranges: Ranges, score: float | None = None, shows_gap: bool = True
) -> Chart:
    """C(η, ·), its two parts, and the gap between the best and the best wrong score. A `score` is marked on it."""
    sign, weights = np.sign(eta - cal.threshold), (eta, 1 - eta)
    return weighted_risk_chart(
        cal, weights, sign, ranges.score, ranges.risk, in_p=ranges.in_p, score=score, shows_gap=shows_gap
    )


def weighted_risk_chart(
    cal: Calibration,
    weights: tuple[float, float],
    correct_sign: float,
    reach: float,
    span: Span,
    names: tuple[str, str, str] = ("C(η, t)", "η·L(+1, t)", "(1 − η)·L(−1, t)"),
    title: str = "Conditional risk",
    in_p: bool = False,
    score: float | None = None,
    shows_gap: bool = True,
) -> Chart:
    """w₊·L(+1, t) + w₋·L(−1, t) against t, or against σ(t)."""
    axis = ScoreAxis(reach, in_p)
    drawn, pos, neg = sides_along(cal.loss, axis)
    infima, scores = _optimum(cal.curve, weights)
    best, wrong = float(infima.best), float(infima.wrong(correct_sign))
    t, (at, wrong_at) = axis.place(drawn), axis.place([scores[1], scores[1 - int(correct_sign)]])
    wrong_half = [tuple(sorted(axis.place([0, -correct_sign * axis.end]).tolist()))] if correct_sign else []
    margin = 0.03 * (span[1] - span[0])
    wrong_place = [wrong_at], [wrong]
    shade = bands(wrong_half, (span[0] - margin, span[1] + margin), theme.WRONG, "wrong sign", 0.1)
    gap_marks = pinned(
        line([wrong_at, at], [wrong, wrong], theme.WRONG.thin("dot")),
        line([at, at], [best, wrong], theme.Style(theme.GAP.colour, width=5), "gap H"),
        dots(wrong_at, wrong, theme.WRONG, "C⁻", symbol="diamond", size=11),
        # A frame cannot change a label's side, so each side has a trace.
        label(*(wrong_place if correct_sign > 0 else ([], [])), "C⁻", theme.WRONG, "top right"),
        label(*(([], []) if correct_sign > 0 else wrong_place), "C⁻", theme.WRONG, "top left"),
    )
    traces = [
        line(t, weighted_sum(weights[0], pos, weights[1], neg), theme.RISK, names[0]),
        line(t, weighted_sum(weights[0], pos, 0.0, 0.0), theme.POSITIVE, names[1]),
        line(t, weighted_sum(0.0, 0.0, weights[1], neg), theme.NEGATIVE, names[2]),
        *([shade, *answers(*gap_marks)] if shows_gap else []),
        *answers(*pinned(dots(at, best, theme.BEST, "C*"), label(at, best, "C*", theme.BEST, "bottom center"))),
    ]
    readouts = [
        Readout("optimal_risk", "C*", shown(best)),
        *([Readout("wrong_sign_risk", "C⁻", shown(wrong))] if shows_gap else []),
        Readout("minimizer", "p*" if in_p else "t*", axis.shown(scores[1])),
    ]
    if score is not None:
        risk, place = (
            float(weighted_sum(weights[0], cal.loss(1, score), weights[1], cal.loss(-1, score))),
            axis.place(score),
        )
        edge = {"color": "white", "width": 2}
        dot, name = pinned(
            dots(place, risk, theme.RISK, "at t", size=14, line=edge),
            label(place, risk, "t", theme.RISK, "bottom left"),
        )
        # A handle moves its slider along a line, and σ is none.
        traces += markers(dot if in_p else draggable(dot, along_x("t")), name)
        excess = risk - best if risk - best > 64 * cal.curve.rounding + 1e-12 * cal.curve.scale else 0.0
        readouts += [Readout("risk_at_t", "C(η, t)", shown(risk)), Readout("excess", "excess over C*", shown(excess))]
    about = " The gap H is how much worse the best wrong-sign score is than the best." * shows_gap
    x = axis.titled("score t", "probability p = σ(t)")
    return Chart(
        title, f"The expected loss of each score.{about}", x, Axis("expected loss", span), traces, tuple(readouts)
    )


def _threshold_line(cal: Calibration, span: Span) -> list[Trace]:
    return [
        line([cal.threshold] * 2, span, theme.GUIDE),
        label(cal.threshold, span[1], "γ", theme.GUIDE, "bottom right"),
    ]


def _entries(cal: Calibration, others: list[Calibration], alone: KeyEntry) -> list[KeyEntry]:
    """Alone, a curve has its quantity's colour and name. In a comparison it has its loss's."""
    return key_entries([each.loss for each in (cal, *others)]) if others else [alone]


def failing_bands(verdict: Verdict, height: Span, name: str = "H = 0: not calibrated", opacity: float = 0.18) -> Trace:
    """The ranges of η where H is 0. One that is too narrow to see is widened to a hairline."""
    return bands([(low - 0.002, high + 0.002) for low, high in verdict.failing], height, theme.WRONG, name, opacity)


def gap_chart(cal: Calibration, eta: float, ranges: Ranges, others: list[Calibration]) -> Chart:
    """H against η."""
    span, gap = (0.0, ranges.gap), cal.gap(eta)
    entries = _entries(cal, others, KeyEntry(theme.GAP, "H(η) = C⁻ − C*"))
    stroke = line([eta, eta], [0, gap], theme.Style(theme.GAP.colour, width=5))
    return Chart(
        "The gap H",
        "What the wrong sign costs at least, for each η. The loss is calibrated if H is positive except at γ.",
        ETA_AXIS,
        Axis("H(η)", span),
        [
            *answers(
                *(line(*gap_curve(each), *entry) for each, entry in zip((cal, *others), entries, strict=True)),
                failing_bands(cal.verdict, span),
            ),
            *_threshold_line(cal, span),
            *answers(*markers(stroke, draggable(dots(eta, gap, theme.GAP, "H at this η"), along_x("eta")))),
        ],
        (Readout("gap", "H(η)", shown(gap)),),
    )


def psi_chart(cal: Calibration, eta: float, ranges: Ranges, others: list[Calibration]) -> Chart:
    """ν, its hull ψ, and the region between them."""
    eps, nu, psi = psi_curve(cal)
    here, entries = cal.eps(eta), _entries(cal, others, KeyEntry(theme.PSI, "ψ = ν**"))
    nu_here, psi_here = cal.nu_and_psi(here)
    removed = slice(None if (nu - psi).max() > 1e-4 * ranges.gap else 0)
    return Chart(
        "The bound ψ",
        "ν is the least gap at a distance ε from the threshold, and ψ its convex hull: ψ(regret) ≤ surrogate regret.",
        Axis("regret ε = 2|η − γ|", (0.0, ranges.eps)),
        Axis("surrogate regret", (0.0, ranges.gap)),
        answers(
            *(line(*psi_curve(each)[::2], *entry) for each, entry in zip((cal, *others), entries, strict=True)),
            # In a comparison, a ν that equals ψ would only paint over the first loss's colour.
            line(eps[removed], nu[removed], theme.NU, "ν of the first") if others else line(eps, nu, theme.NU, "ν"),
            between(eps[removed], psi[removed], nu[removed], theme.NU, "removed by the hull", 0.22),
            *markers(dots([here, here], [nu_here, psi_here], theme.GAP, "ν and ψ at this ε", size=9)),
        ),
        (
            Readout("eps", "ε", shown(here)),
            Readout("nu", "ν", shown(nu_here)),
            Readout("psi", "ψ", shown(psi_here)),
        ),
    )


def hull_traces(eps: Array, nu: Array, psi: Array, top: float) -> list[Trace]:
    """ψ, ν, and the region between them if it can be seen on an axis that ends at `top`."""
    removed = slice(None if (nu - psi).max() > 1e-4 * top else 0)
    return [
        line(eps, psi, theme.PSI, "ψ = ν**"),
        line(eps, nu, theme.NU, "ν"),
        between(eps[removed], psi[removed], nu[removed], theme.NU, "removed by the hull", 0.22),
    ]


def loss_chart(loss: Loss, ranges: Ranges, others: list[Loss], origin: Loss, is_changed: bool) -> Chart:
    """The loss among others, over the 0/1 step.

    It was made from `origin`, which is drawn too if it is a classic and `is_changed`. A slider cannot alter these two.
    """
    axis, (floor, top) = ScoreAxis(ranges.margin, ranges.in_p), ranges.risk
    left_out = origin.entry.name if origin.entry and not is_changed else None
    background = others or [Loss.parse(name) for name in CLASSICS if name != left_out]
    (own, name), *entries = key_entries([loss, *others])
    entries = entries or [KeyEntry(style.thin(), classic) for style, classic in key_entries(background)]
    margins, pos, _ = sides_along(loss, axis)
    a, curves = axis.place(margins), [sides_along(other, axis) for other in background]
    # Both traces always exist, since weighting can turn a margin loss into another kind mid-drag.
    second = slice(0 if loss.is_margin else None)
    # A course's name for a loss is words, where a typed one's is a formula.
    is_named = origin.entry or (origin.short_name != origin.name and re.fullmatch(r"[\w '’.-]+", origin.short_name))
    return Chart(
        "The loss",
        "The loss against the margin a = y·t, with other losses and the 0/1 step.",
        axis.titled("margin a = y·t", "probability of the true class, σ(y·t)"),
        Axis("loss", (floor, max(top, 2.5) if top - floor > 0.3 and floor < 1 else top)),
        [
            line(a, pos, theme.Style(own.colour, width=4), name if is_named or others else "your loss"),
            line(a[second], loss(-1, -margins)[second], theme.Style(own.colour, "dash", 3), "for y = −1"),
            line(axis.place([-axis.end, 0, 0, axis.end]), [1, 1, 0, 0], theme.STEP, "0/1"),
            *(line(axis.place(t), values, *entry) for (t, values, _), entry in zip(curves, entries, strict=True)),
        ],
    )


@remembered(256)
def _risk_curves(cal: Calibration) -> tuple[Array, Array, Array, Array]:
    eta = _eta_grid(cal)
    return eta, cal.optimal_risk(eta), cal.wrong_sign_risk(eta), cal.minimizer(eta)


def infima_chart(cal: Calibration, eta: float, ranges: Ranges) -> Chart:
    """C* and C⁻ against η."""
    grid, best, wrong, _ = _risk_curves(cal)
    floor, top = ranges.risk
    span = (floor, floor + 0.6 * (top - floor))
    here = cal.optimal_risk(eta), cal.wrong_sign_risk(eta)
    marks = markers(
        line([eta, eta], here, theme.Style(theme.GAP.colour, width=5)),
        dots(eta, here[1], theme.WRONG, symbol="diamond", size=11),
        dots(eta, here[0], theme.BEST),
    )
    return Chart(
        "Best and best wrong-sign risk",
        "C* and C⁻ against η. The distance between them is the gap H.",
        ETA_AXIS,
        Axis("expected loss", span),
        [
            *answers(
                line(grid, best, theme.BEST, "C*(η)"),
                line(grid, wrong, theme.Style(theme.WRONG.colour, "dash"), "C⁻(η)"),
                between(grid, best, wrong, theme.GAP, "gap H", 0.12),
            ),
            *_threshold_line(cal, span),
            *answers(*marks),
        ],
        (Readout("infima_gap", "H(η) = C⁻ − C*", shown(cal.gap(eta))),),
    )


def minimizer_chart(cal: Calibration, eta: float, ranges: Ranges) -> Chart:
    """t* against η, with its jumps left open and ±∞ drawn at the edge."""
    reach, axis = ranges.score, ScoreAxis(ranges.score, ranges.in_p)
    grid, _, _, score = _risk_curves(cal)
    steps = np.abs(np.diff(np.clip(score, -reach, reach)))
    beside = np.minimum(np.append(steps[1:], 0), np.append(0, steps[:-1]))
    jumps = np.flatnonzero((steps > 0.1 * reach) & (steps > 10 * beside) & (np.abs(grid[1:] - 0.5) < 0.47)) + 1
    grid, score = np.insert(grid, jumps, np.nan), np.insert(score, jumps, np.nan)
    score, here = axis.place(score), cal.minimizer(eta)
    endless, upright = np.isinf(score), axis.titled("t*(η)", "p* = σ(t*)")
    return Chart(
        "The best score t*",
        "The score that minimises the conditional risk. For a calibrated loss it changes sign at γ.",
        ETA_AXIS,
        upright,
        [
            *answers(
                line(grid, np.where(endless, np.nan, score), theme.BEST, upright.title),
                *pinned(dots(grid[endless], score[endless], theme.BEST, "t* = ±∞", True, 4)),
            ),
            *_threshold_line(cal, upright.span),
            *answers(*markers(*pinned(dots(eta, axis.place(here), theme.BEST)))),
        ],
        (Readout("best_score", upright.title, axis.shown(here)),),
    )
