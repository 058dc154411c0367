"""Charts of trained models."""

from typing import NamedTuple

import numpy as np
from contourpy import LineType, contour_generator

from calib_core._util.arrays import Array
from calib_core.costs.bound import CostBound
from calib_core.figures import theme
from calib_core.figures.chart import (
    Axis,
    Chart,
    Readout,
    Trace,
    answers,
    between,
    dots,
    finite_max,
    line,
    markers,
    pinned,
    round_up,
    segments,
    shown,
)
from calib_core.figures.key import key_entries
from calib_core.figures.mailing import cost_dots
from calib_core.losses.loss import Loss
from calib_core.theory.regret import Regrets
from calib_core.training.town import AXIS, CELLS, Town
from calib_core.training.trials import SIZES, LearningCurve

MODELS = {
    "linear": (theme.Style(theme.BEST.colour, width=3.5), "circle"),
    "ignoring costs": (theme.Style(theme.WRONG.colour, "dash", 3), "diamond"),
    "boosting": (theme.Style(theme.GAP.colour, width=3.5), "square"),
}


class Profits(NamedTuple):
    """One method's held-out profit on each split."""

    name: str
    profits: tuple[float, ...]
    mean: float
    spread: float
    tied_with_best: bool


def _boundary(scores: Array, style: theme.Style, name: str) -> Trace:
    contours = contour_generator(AXIS, AXIS, scores.reshape(CELLS, CELLS), line_type=LineType.Separate).lines(0.0)
    gap = np.full((1, 2), np.nan)
    x, y = np.vstack([gap, *(np.vstack([np.asarray(piece), gap]) for piece in contours)]).T
    return line(x, y, style, name)


def boundary_chart(town: Town, draws: tuple[Array, Array], models: dict[str, Array]) -> Chart:
    x, z = draws
    return Chart(
        "Where each rule draws the line",
        "People by their two features, sized by cost, with the best boundary and the learned ones.",
        Axis("feature 1", (-1.0, 1.0)),
        Axis("feature 2", (-1.0, 1.0)),
        [
            *cost_dots(x[:, 0], x[:, 1], z, town.gamma, 0.5 * float(town.model.h.max())),
            _boundary(town.model.stake, theme.RISK, "best"),
            *(_boundary(scores, MODELS[name][0], name) for name, scores in models.items()),
        ],
    )


def models_chart(
    bound: CostBound, models: dict[str, Regrets], reach: float, top: float, trail: Regrets | None = None
) -> Chart:
    """Trained models as points over ψ_φ**. `trail` is boosting's path through its rounds."""
    eps = np.linspace(0, min(1.02 * reach, bound.max_eps), 61)
    psi = bound.psi(eps)
    return Chart(
        "Each model over the bound",
        "A trained model's regret against its surrogate regret. None can lie under ψ**.",
        Axis("regret", (0.0, reach)),
        Axis("surrogate regret", (0.0, top)),
        [
            between(eps, 0 * eps, psi, theme.WRONG, "impossible", 0.1),
            line(eps, psi, theme.PSI, f"ψ** of {bound.loss.short_name}"),
            *([line(*trail, MODELS["boosting"][0].thin())] if trail else []),
            *(
                dots(*regrets, MODELS[name][0], name, True, 13, symbol=MODELS[name][1])
                for name, regrets in models.items()
            ),
        ],
        tuple(
            Readout(f"regret {name}", name if at else f"regret: {name}", shown(regrets.regret, 3))
            for at, (name, regrets) in enumerate(models.items())
        ),
    )


def rounds_chart(boosted: Regrets, linear: Regrets, at: int) -> Chart:
    rounds, style = np.arange(boosted.surrogate.size), MODELS["boosting"][0]
    return Chart(
        "Round by round",
        "Boosting's surrogate regret after each round, against the linear model's.",
        Axis("round", (0.0, float(max(rounds[-1], 1)))),
        Axis("surrogate regret", (0.0, round_up(finite_max(np.append(boosted.surrogate, linear.surrogate))))),
        [
            line(rounds[[0, -1]], [linear.surrogate] * 2, MODELS["linear"][0], "linear"),
            line(rounds, boosted.surrogate, style, "boosting"),
            *markers(dots(at, boosted.surrogate[at], style, symbol="square")),
        ],
        (
            Readout("surrogate linear", "linear", shown(linear.surrogate, 3)),
            Readout("surrogate boosting", "boosting", shown(boosted.surrogate[at], 3)),
        ),
    )


def learning_chart(title: str, curves: list[tuple[Loss, LearningCurve]], span: tuple[float, float]) -> Chart:
    """Each loss's mean regret with its range over the seeds, and its mean bound as a thin line."""
    traces, entries = [], key_entries([loss for loss, _ in curves])
    for at, ((_, curve), (style, name)) in enumerate(zip(curves, entries, strict=True)):
        regret, bound = np.ma.masked_invalid(curve.regret), np.ma.masked_invalid(curve.bound)
        low, mean, high = (part(axis=0).filled(np.nan) for part in (regret.min, regret.mean, regret.max))
        # A small shift keeps the losses' ranges apart.
        beside = np.array(SIZES) * 1.04 ** (at - len(curves) / 2)
        traces += [
            # A regret of 0 has no place on a log axis.
            *pinned(line(SIZES, mean, style, name), segments(beside, low, high, theme.Style(style.colour, width=1))),
            line(SIZES, bound.mean(axis=0).filled(np.nan), style.thin(), f"bound: {name}", keyed=False),
        ]
    return Chart(
        title,
        "Regret against the sample size. Thick lines are mean regrets, and thin lines above them their bounds.",
        Axis("people in the training sample; strokes span the seeds", (0.85 * SIZES[0], 1.15 * SIZES[-1]), log=True),
        Axis("regret (thick), and its bound (thin)", span, log=True),
        answers(*traces),
    )


def profit_chart(methods: tuple[Profits, ...]) -> Chart:
    rows = methods[::-1]
    every = np.concatenate([each.profits for each in rows])
    low, high = float(every.min()), float(every.max())
    pad = 0.05 * (high - low) or 1.0

    def means(tied: bool, style: theme.Style, name: str, symbol: str) -> Trace:
        chosen = [at for at, each in enumerate(rows) if each.tied_with_best is tied]
        return dots([rows[at].mean for at in chosen], chosen, style, name, True, 13, symbol=symbol)

    return Chart(
        "Held-out profit: a grey dot for each split",
        "Each method's profit on rows that it was not trained on, for each split and on average.",
        Axis("profit, scaled to the whole data set", (low - pad, high + pad)),
        Axis("", (-0.5, len(rows) - 0.5), names=tuple(each.name[:36] for each in rows)),
        answers(
            *(
                dots(each.profits, [at] * len(each.profits), theme.STEP, each.name, size=6, opacity=0.6)
                for at, each in enumerate(rows)
            ),
            means(True, theme.BEST, "mean: best, or tied with it", "diamond"),
            means(False, theme.WRONG, "mean: worse", "square"),
        ),
    )
