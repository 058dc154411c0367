"""A typed formula over the true curve, and the power series of the logistic ψ."""

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.values import remembered
from calib_core.figures import theme
from calib_core.figures.chart import Axis, Chart, Readout, Span, Trace, answers, dots, label, line, shown
from calib_core.theory.checking_formulas import Feedback, Target

_TRUE = theme.Style(theme.MUTED, width=5)
_YOURS = theme.Style("#1479c4", "dash", 3)
_PARTIAL = theme.Style(theme.GAP.colour, width=2.5)


@remembered(64)
def _true_curve(target: Target) -> tuple[Array, Array]:
    x = np.union1d(target.points, target.span)
    return x, target(x)


def _span(truth: Array, yours: Array, scale: float) -> Span:
    """The formula may stretch the axis only so far that the true curve keeps its shape."""
    truth, yours = truth[np.isfinite(truth)], yours[np.isfinite(yours)]
    low, high = (float(truth.min()), float(truth.max())) if truth.size else (0.0, scale)
    low = low if low > 10 * scale else min(low, 0.0)
    size = high - low if high - low > 1e-9 * scale else scale
    bottom = max(float(yours.min(initial=low)), low - size)
    return bottom, min(float(yours.max(initial=low + size)), high + 1.2 * size) + 0.04 * size


def _difference(feedback: Feedback | None) -> list[Trace]:
    if feedback is None or feedback.at is None:
        return []
    x, y = [feedback.at] * 2, [feedback.claim(feedback.at), feedback.claim.target(feedback.at)]
    style = theme.WRONG if feedback.outcome == "wrong" else theme.NEGATIVE
    return [line(x, y, style.thin("solid")), dots(x, y, style, "where they differ", keyed=True)]


def answer_chart(target: Target, feedback: Feedback | None, shows_truth: bool = True) -> Chart:
    """The true curve is named by its symbol only, so that the chart gives no formula away."""
    symbol, variable = target.quantity.symbol, target.quantity.argument.symbol
    x, truth = _true_curve(target)
    yours = feedback.claim(x) if feedback else np.empty(0)
    typed = [line(x, yours, _YOURS, "your formula")] if feedback else []
    axes = Axis(variable, target.span), Axis(f"{symbol}({variable})", _span(truth, yours, target.scale))
    if not shows_truth:
        promise = label(np.mean(axes[0].span), np.mean(axes[1].span), "The true curve comes with your answer.", _TRUE)
        return Chart(f"{symbol} against {variable}", "Empty until there is an answer.", *axes, [promise])
    return Chart(
        f"{symbol} against {variable}",
        f"The true {symbol}, computed numerically" + (", with your formula drawn over it." if feedback else "."),
        *axes,
        [*answers(line(x, truth, _TRUE, f"true {symbol}")), *typed, *_difference(feedback)],
    )


def series_chart(psi: Target, coefficients: Target, feedback: Feedback | None, terms: int) -> Chart:
    """Σ cₖ·ε^(2k) up to k = `terms`, with the true coefficients and with the typed ones."""
    eps, truth = (values[::4] for values in _true_curve(psi))
    end = psi.span[1]
    eps, truth = np.append(eps, end), np.append(truth, psi(end))
    k = np.arange(1.0, terms + 1)
    powers = eps[:, None] ** (2 * k)
    partial = powers @ coefficients(k)
    with np.errstate(all="ignore"):
        typed = [line(eps, powers @ feedback.claim(k), _YOURS, "your partial sum")] if feedback else []
    return Chart(
        "Partial sums of the series",
        "The true ψ and the sum of the first n terms of its power series.",
        Axis("ε", psi.span),
        Axis("ψ(ε)", (0.0, 1.15 * float(truth[-1]))),
        [line(eps, truth, _TRUE, "true ψ"), line(eps, partial, _PARTIAL, "true partial sum"), *typed],
        (Readout("remainder", f"ψ({shown(end)}) − true partial sum", shown(truth[-1] - partial[-1])),),
    )


def hull_chart(nu: Target, psi: Target) -> Chart:
    eps, above = _true_curve(nu)
    return Chart(
        "ν and its hull ψ",
        "ψ is the largest convex function under ν.",
        Axis("ε", nu.span),
        Axis("surrogate regret", _span(above, above, nu.scale)),
        [line(eps, above, theme.NU, "ν"), line(*_true_curve(psi), theme.PSI, "ψ = ν**")],
    )
