"""The charts of what a loss's scores say about η. Each takes the chosen loss's link first, then those compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from calib_core._util.arrays import Array, weighted_sum
from calib_core._util.special import expit, logit
from calib_core._util.values import remembered
from calib_core.figures import theme
from calib_core.figures.calibration import ETA_AXIS
from calib_core.figures.chart import (
    Axis,
    Chart,
    Readout,
    Span,
    Trace,
    answers,
    dots,
    finite_max,
    label,
    line,
    markers,
    pinned,
    round_up,
    segments,
    shown,
)
from calib_core.figures.key import KeyEntry, key_entries
from calib_core.figures.score_axis import ScoreAxis, sides_along
from calib_core.theory.links.findings import ETAS
from calib_core.theory.links.link import Link

_IN_P = ScoreAxis(1.0, in_p=True)
_LABELS = {"logistic": "logistic (cross-entropy)"}
_WEIGHT_ETAS = np.union1d(np.arange(1, 100) / 100, [0.002, 0.005, 0.995, 0.998])
_TRUTH = theme.Style(theme.BEST.colour, "dash", 1.8)


@dataclass(frozen=True)
class LinkRanges:
    """The axes' extents, and the scores in the table of corrections. They stay still while a slider moves."""

    risk: Span
    score: float
    weight: float
    tabled: tuple[float, ...]

    @classmethod
    def fitting(cls, links: Sequence[Link], with_weights: bool, with_table: bool) -> "LinkRanges":
        curves = [each.loss.curve for each in links]
        lowest = min(min(curve.lowest) for curve in curves)
        floor = lowest if abs(lowest) > 10 * curves[0].scale else min(lowest, 0.0)
        top = max(finite_max(each.loss([1, -1], 0.0) - floor) + 0.7 * each.loss.curve.scale for each in links)
        best = max(finite_max(np.abs(each.score([0.05, 0.95]))) for each in links)
        weight = max(finite_max(_weights(each)[9:-9]) for each in links) if with_weights else 0.0
        unit = max(curve.score_scale for curve in curves)
        has_table = with_table and links[0].recovery.nearly_holds
        tabled = tuple(_outputs_to_correct(links[0]).tolist()) if has_table else ()
        return cls((floor, floor + round_up(top)), round_up(max(1.3 * best, 3 * unit)), round_up(1.1 * weight), tabled)


def _entries(links: Sequence[Link]) -> list[KeyEntry]:
    (own, name), *others = key_entries([each.loss for each in links])
    return [KeyEntry(theme.Style(own.colour, width=3.5), name), *others]


def _output_axis(links: Sequence[Link], title: str, score: str) -> Axis:
    """The letter p is left out where it would be taken for a parameter, such as the focal loss's exponent."""
    letter = "" if "p" in links[0].loss.params else "p = "
    return Axis(f"{title} {letter}σ({score})", (0.0, 1.0))


def _lines(links: Sequence[Link], curve: Callable[[Link], tuple[Array, Array]]) -> list[Trace]:
    pairs = zip(links, _entries(links), strict=True)
    return [line(*curve(each), style, _LABELS.get(name, name)) for each, (style, name) in pairs]


def _dots(links: Sequence[Link], point: Callable[[Link], tuple[float, float]], name: str) -> list[Trace]:
    """The chosen loss's dot is drawn last, so that it is never hidden."""
    pairs = list(zip(links, _entries(links), strict=True))[::-1]
    return pinned(*(dots(*point(each), style, f"{name}, {loss}", size=12) for each, (style, loss) in pairs))


@remembered(256)
def _score_at(link: Link, eta: float) -> float:
    return float(link.score(eta))


@remembered(128)
def _link_curve(link: Link) -> tuple[Array, Array]:
    """η and t*, with a point on each side of a jump so that it is drawn upright."""
    etas = np.union1d(ETAS, np.clip(link.spikes[:, None] + [-1e-6, 1e-6], 0, 1))
    return etas, np.asarray(link.score(etas))


def risk_chart(links: Sequence[Link], eta: float, ranges: LinkRanges) -> Chart:
    """C(η, ·) against p, with each minimum beside the true η."""

    def curve(each: Link) -> tuple[Array, Array]:
        t, pos, neg = sides_along(each.loss, _IN_P)
        return expit(t), weighted_sum(eta, pos, 1 - eta, neg)

    def lowest(each: Link) -> tuple[float, float]:
        t = _score_at(each, eta)
        return expit(t), float(weighted_sum(eta, each.loss(1, t), 1 - eta, each.loss(-1, t)))

    return Chart(
        "Which output is best?",
        "The expected loss of each output, with a dot at the best. A proper loss has its dot at the true η.",
        _output_axis(links, "the model's output probability", "t"),
        Axis("expected loss", ranges.risk),
        [
            *_lines(links, curve),
            line([eta, eta], ranges.risk, _TRUTH),
            label(eta, ranges.risk[1], "true η", _TRUTH, "bottom left" if eta > 0.5 else "bottom right"),
            *answers(*_dots(links, lowest, "best output")),
        ],
        (Readout("reported", "best output", _IN_P.shown(_score_at(links[0], eta))),),
    )


def _diagonal() -> Trace:
    return line([0, 1], [0, 1], theme.GUIDE, "output = η")


def reliability_chart(links: Sequence[Link], eta: float) -> Chart:
    """σ(t*) against η, over the diagonal."""
    reported = float(expit(_score_at(links[0], eta)))
    error = line([eta, eta], [eta, reported], theme.Style(theme.WRONG.colour, width=4))
    return Chart(
        "Reliability curve",
        "What a perfectly trained model reports at each η. Its probabilities are calibrated on the diagonal.",
        ETA_AXIS,
        _output_axis(links, "best output", "t*"),
        [
            _diagonal(),
            *answers(
                *_lines(links, lambda each: (_link_curve(each)[0], expit(_link_curve(each)[1]))),
                *markers(error, *_dots(links, lambda each: (eta, expit(_score_at(each, eta))), "reported at this η")),
            ),
        ],
        (Readout("error", "output − η", shown(round(reported - eta, 9), 3)),),
    )


def link_chart(links: Sequence[Link], eta: float, ranges: LinkRanges) -> Chart:
    """t* against η. An infinite score is drawn along the edge."""
    axis = ScoreAxis(ranges.score)
    return Chart(
        "The link",
        "The best score for each η. Where it is level, η cannot be read back from the score.",
        ETA_AXIS,
        axis.titled("best score t*(η)", ""),
        answers(
            *_lines(links, lambda each: _at_edge_if_infinite(*_link_curve(each), axis.reach)),
            *markers(*_dots(links, lambda each: (eta, _score_at(each, eta)), "t* at this η")),
        ),
        (Readout("best_score", "t*(η)", axis.shown(_score_at(links[0], eta))),),
    )


def _at_edge_if_infinite(etas: Array, scores: Array, reach: float) -> tuple[Array, Array]:
    return etas, np.where(np.isinf(scores), np.sign(scores) * reach, scores)


@remembered(128)
def _inverse(link: Link, axis: ScoreAxis) -> tuple[Array, Array]:
    t = sides_along(link.loss, axis)[0]
    return axis.place(t), np.asarray(link.probability(t))


def _read_back(link: Link, eta: float) -> tuple[float, float]:
    """The best score, and the η that it gives back, if any."""
    score = _score_at(link, eta)
    return score, float(link.probability(score))


def inverse_chart(links: Sequence[Link], eta: float, ranges: LinkRanges) -> Chart:
    """η against the score, where a score is best for exactly one."""
    axis = ScoreAxis(ranges.score)
    return Chart(
        "Its inverse",
        "The η for which each score is best. There is no curve where a score is best for no η, or for many.",
        axis.titled("score t", ""),
        Axis("η(t)", (0.0, 1.0)),
        answers(
            *_lines(links, lambda each: _inverse(each, axis)),
            *markers(*_dots(links[:1], lambda each: _read_back(each, eta), "η read back")),
        ),
    )


def correction_chart(link: Link, eta: float) -> Chart:
    """The same inverse, against the model's output."""
    score, back = _read_back(link, eta)
    return Chart(
        "From the output to η",
        "The η at which a perfectly trained model gives each output. On the diagonal no correction is needed.",
        _output_axis([link], "the model's output probability", "t"),
        Axis("η", (0.0, 1.0)),
        [
            _diagonal(),
            *answers(
                *_lines([link], lambda each: _inverse(each, _IN_P)),
                *markers(*_dots([link], lambda _: (expit(score), back), "this η")),
            ),
        ],
    )


def _outputs_to_correct(link: Link) -> Array:
    """About nine scores: those of round outputs p, or evenly spaced round scores if few such outputs ever occur."""
    scores = logit([0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95])
    low, high = np.sort(link.score([0.001, 0.999]))
    if np.count_nonzero((low <= scores) & (scores <= high)) >= 7 or not low < high < np.inf or np.isinf(low):
        return np.asarray(scores)
    step = round_up((high - low) / 9)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


@remembered(128)
def _weights(link: Link) -> Array:
    return np.asarray(link.weight(_WEIGHT_ETAS))


def weight_chart(links: Sequence[Link], eta: float, ranges: LinkRanges) -> Chart:
    """w = −C*″ against η. A spike is a stroke with an arrowhead."""
    top, spikes = ranges.weight, []
    for each, (style, _) in zip(links, _entries(links), strict=True):
        at = each.spikes
        spikes += [
            segments(at, 0 * at, top + 0 * at, style),
            dots(at, top + 0 * at, style, symbol="triangle-up", size=13),
        ]
    on_grid = _weights(links[0])[eta == _WEIGHT_ETAS]
    here = float(on_grid[0] if on_grid.size else links[0].weight(eta))
    least = links[0].strong_properness
    return Chart(
        "The weight function",
        "w = −C*″: how much the loss cares about each threshold. An arrow is a spike, with its weight at one point.",
        Axis("threshold η", (0.0, 1.0)),
        Axis("w(η)", (0.0, top)),
        answers(
            *_lines(links, lambda each: (_WEIGHT_ETAS, np.where(np.isinf(_weights(each)), np.nan, _weights(each)))),
            *spikes,
            *markers(*_dots(links[:1], lambda _: (eta, here), "w at this η")),
        ),
        (
            Readout("weight", "w(η)", "a spike" if np.isinf(here) else shown(here)),
            Readout("strong_properness", "strong properness λ = inf w", "undecided" if least is None else shown(least)),
        ),
    )
