"""A link by its formula, where it is one of those that papers write down."""

import math
from collections.abc import Callable

import numpy as np

from calib_core._util.arrays import Array
from calib_core._util.special import expit, logit, ndtri

# Each is a straight line between a function of η and a function of t: those two, and how it is written.
_FAMILIES: tuple[tuple[Callable[[Array], Array], Callable[[Array], Array], str, str], ...] = (
    (logit, np.asarray, "σ({})", "t"),
    (np.asarray, np.asarray, "{}", "t"),
    (ndtri, np.asarray, "Φ({})", "t"),
    (np.asarray, expit, "{}", "σ(t)"),
)
_LARGEST_DIVISOR = 20


def named_link(eta: Array, scores: Array, tolerance: float) -> str | None:
    """The equation that gives these η from their best scores, to within `tolerance`, or None if no family does.

    >>> eta = np.linspace(0.1, 0.9, 9)
    >>> named_link(eta, logit(eta) / 2, 1e-9), named_link(eta, 2 * eta - 1, 1e-9), named_link(eta, eta**3, 1e-9)
    ('η = σ(2t)', 'η = (t + 1)/2', None)
    """
    for of_eta, of_score, template, variable in _FAMILIES if np.isfinite(scores).all() else ():
        y, x = of_eta(eta), of_score(scores)
        if x[-1] == x[0]:
            continue
        slope = float((y[-1] - y[0]) / (x[-1] - x[0]))
        offset = float(y[0] - slope * x[0])
        if np.abs(slope * x + offset - y).max() <= tolerance:
            line, is_exact = _line(slope, offset if abs(offset) > tolerance else 0.0, variable, tolerance)
            return f"η {'=' if is_exact else '≈'} {template.format(line)}"
    return None


def _line(slope: float, offset: float, variable: str, tolerance: float) -> tuple[str, bool]:
    """slope·variable + offset, over a small whole divisor if that makes both whole; and whether nothing was rounded."""
    for divisor in range(1, _LARGEST_DIVISOR + 1):
        times, plus = slope * divisor, offset * divisor
        if is_exact := all(
            math.isclose(round(each), each, rel_tol=tolerance) and abs(each) < 1e4 for each in (times, plus)
        ) and (divisor == 1 or abs(round(times)) != divisor):
            break
    else:
        times, plus, divisor = slope, offset, 1
        is_exact = all(math.isclose(float(f"{each:.4g}"), each, rel_tol=1e-7) for each in (times, plus))
    size = f"{abs(times):.4g}"
    text = ("−" if times < 0 else "") + ("" if size == "1" else f"{size}·" if "e" in size else size) + variable
    text += f" {'+' if plus > 0 else '−'} {abs(plus):.4g}" if plus else ""
    return text if divisor == 1 else f"({text})/{divisor}" if plus else f"{text}/{divisor}", is_exact
