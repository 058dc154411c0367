"""What the sweeps compare the pages with: losses as plain NumPy, minimised on a grid. Nothing here uses the engine."""

import html
import json
import re
from fractions import Fraction

import numpy as np
from scipy import special

from calib_core.app.views.panel import Panel

NUMBER = r"(\+∞|-?[\d,]*\d(?:\.\d+)?(?:e[-+]?\d+)?)"
# The grid holds every kink of the losses below, and reaches far enough for their limits.
SCORES = np.union1d(np.arange(-8000, 8001) / 1000, [-60, 60])


def _hinge(a):
    return np.maximum(0, 1 - a)


MARGIN_LOSSES = {
    "hinge": _hinge,
    "squared": lambda a: (1 - a) ** 2,
    "exponential": lambda a: np.exp(-a),
    "logistic": lambda a: np.logaddexp(0, -a),
    "sigmoid": lambda a: 1 - np.tanh(a),
    "ramp": lambda a: np.minimum(1, _hinge(a)),
    "truncated hinge": lambda a: np.minimum(1.5, _hinge(a)),
    "Savage": lambda a: special.expit(-a) ** 2,
    "3*max(0, 1 - a)^2": lambda a: 3 * _hinge(a) ** 2,
    "perceptron": lambda a: np.maximum(0, -a),
    "max(0, 1 - a, 1 - 2a)": lambda a: np.maximum(_hinge(a), 1 - 2 * a),
}
SIDES = {name: (phi, lambda t, phi=phi: phi(-t)) for name, phi in MARGIN_LOSSES.items()} | {
    "where(y > 0, max(0, 1 - t), exp(t))": (_hinge, np.exp),
    "where(y > 0, 1.657*exp(-t), exp(t))": (lambda t: 1.657 * np.exp(-t), np.exp),
}


def risk(loss, w_pos, w_neg, t):
    pos, neg = SIDES[loss]
    with np.errstate(over="ignore", invalid="ignore"):
        return np.where(w_pos > 0, w_pos * pos(t), 0.0) + np.where(w_neg > 0, w_neg * neg(t), 0.0)


def least(loss, w_pos, w_neg, scores=SCORES):
    pos, neg = SIDES[loss]
    return (np.multiply.outer(w_pos, pos(scores)) + np.multiply.outer(w_neg, neg(scores))).min(axis=-1)


def gap(loss, w_pos, w_neg, stake):
    left, right = (least(loss, w_pos, w_neg, SCORES[half]) for half in (SCORES <= 0, SCORES >= 0))
    return np.where(stake == 0, 0.0, np.where(stake > 0, left, right) - np.minimum(left, right))


def most_regret(stakes, gaps, r):
    """The largest mean stake of a mixture of two points, or of one and a free one, whose mean gap is at most r."""
    stakes, gaps = np.append(np.abs(stakes), 0.0), np.append(gaps, 0.0)
    cheap, dear = gaps <= r, gaps > r
    share = (r - gaps[cheap, None]) / (gaps[dear] - gaps[cheap, None])
    mixed = stakes[cheap, None] + share * (stakes[dear] - stakes[cheap, None])
    return max(stakes[cheap].max(), mixed.max(initial=0.0))


def read(pattern, text):
    """The numbers that stand at each # of `pattern` in `text`, or None if it does not occur."""
    found = re.search(re.escape(pattern).replace(r"\#", NUMBER), text)
    return found and [float(each.replace(",", "").replace("+∞", "inf")) for each in found.groups()]


def exact(text):
    return float(Fraction(text))


def readouts(scene):
    return {each.key: each.value for chart in scene.charts.values() for each in chart.readouts}


def exported(view, chart, series):
    """A series' x and y as the player's CSV gives them, from the picture that it is sent."""
    (spec,) = json.loads(Panel(view, (chart,)).picture())["charts"]
    (trace,) = (trace for trace in spec["data"] if html.unescape(trace["name"]) == series)
    values = {axis: np.array(trace[axis], dtype=float) for axis in "xy"}
    for axis, index, value in json.loads(trace["text"] or "[]"):
        values[axis][index] = float(value)
    return values["x"], values["y"]
