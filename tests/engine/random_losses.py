"""Seeded random losses, each written once as text and once for mpmath, and a judge that shares nothing with Calib.

A loss joins one to three terms w·shape(k·(m − a)), and may add a constant. The weight w, the steepness k and each
shape's own parameter p are drawn from eight decades. The texts are written as people would type them, with whatever
cancels or overflows; the mpmath forms are rearranged so that they lose nothing.
"""

import random
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import mpmath
import numpy as np

import calib_core as cc

mp = mpmath.MPContext()
mp.dps = 70
# Nearer than this, two numbers are the same real number, rounded differently.
SAME = mp.mpf("1e-55")
# Of the loss's scale, as in the reference files.
TOLERANCE = 1e-6


def snapped(x, to=None):
    to = mp.nint(x) if to is None else to
    return mp.mpf(to) if abs(x - to) <= SAME * max(1, abs(to)) else x


def softplus(x):
    return max(x, 0) + mp.log1p(mp.exp(-abs(x)))


def sigmoid(x):
    return 1 / (1 + mp.exp(-x))


def erfc(x):
    """mpmath's own overflows a float on the way, far out."""
    return mp.erfc(x) if abs(x) < 1e20 else 2 if x < 0 else mp.exp(-x * x) / (x * mp.sqrt(mp.pi))


def erfcx(x):
    return mp.exp(x * x) * mp.erfc(x) if x < 1e20 else 1 / (x * mp.sqrt(mp.pi))


def clip(x, low, high):
    return min(max(x, low), high)


class Shape(NamedTuple):
    """A function of x that is nowhere negative. `text` may use {x} and {p}."""

    text: str
    true: Callable
    convex: bool = False


SHAPES = [
    Shape("max(0, {x})", lambda x, p: max(0, x), True),
    Shape("({x} + abs({x}))/2", lambda x, p: max(0, x), True),
    Shape("max(0, {x})^2", lambda x, p: max(0, x) ** 2, True),
    Shape("abs({x})^1.5", lambda x, p: abs(x) ** 1.5, True),
    Shape("abs({x})^0.25", lambda x, p: abs(x) ** 0.25),
    Shape("min({p}, max(0, {x}))", lambda x, p: clip(x, 0, p)),
    Shape("exp({x})", lambda x, p: mp.exp(x), True),
    Shape("log(1 + exp({x}))", lambda x, p: softplus(x), True),
    Shape("log2(2 + 2*2^{x}) - 1", lambda x, p: softplus(x * mp.ln2) / mp.ln2, True),
    Shape("softplus({p}*{x})/{p}", lambda x, p: softplus(p * x) / p, True),
    Shape("log10(1 + {p}*{x}^2)", lambda x, p: mp.log1p(p * x * x) / mp.ln10),
    Shape("log1p(max(0, {x}))", lambda x, p: mp.log1p(max(0, x))),
    Shape("log(cosh({p}*{x}))/{p}", lambda x, p: mp.log1p(2 * mp.sinh(p * x / 2) ** 2) / p, True),
    Shape("(exp({p}*{x}) - {p}*{x} - 1)/{p}^2", lambda x, p: (mp.expm1(p * x) - p * x) / p**2, True),
    Shape("expm1({x}) - {x}", lambda x, p: mp.expm1(x) - x, True),
    Shape("(1 - exp(-{x}^2/{p}^2))/(1 - exp(-1/{p}^2))", lambda x, p: mp.expm1(-((x / p) ** 2)) / mp.expm1(-1 / p**2)),
    Shape("{p}^2*(sqrt(1 + ({x}/{p})^2) - 1)", lambda x, p: x * x / (mp.hypot(1, x / p) + 1), True),
    Shape(
        "sqrt({x}^2 + {p}) + {x}",
        lambda x, p: mp.sqrt(x * x + p) + x if x > 0 else p / (mp.sqrt(x * x + p) - x),
        True,
    ),
    Shape("(1 - sigmoid(-{x})^{p})/{p}", lambda x, p: -mp.expm1(-p * softplus(x)) / p),
    Shape("1/(1 + exp(-{x}))^2", lambda x, p: sigmoid(x) ** 2),
    Shape("1 + tanh({x})", lambda x, p: 2 * sigmoid(2 * x)),
    Shape("-log((1 - tanh({x}))/2)", lambda x, p: softplus(2 * x), True),
    Shape("-log(0.5 - 0.5*erf({x}))", lambda x, p: -mp.log(erfc(x) / 2) if x > 0 else -mp.log1p(-erfc(-x) / 2), True),
    Shape("-log((1 - {x}/(1 + abs({x})))/2)", lambda x, p: mp.log(2 + 2 * x) if x > 0 else mp.log1p(1 / (1 - 2 * x))),
    Shape(
        "-logcdf(-{x})",
        lambda x, p: -mp.log(erfc(x / mp.sqrt(2)) / 2) if x > 0 else -mp.log1p(-erfc(-x / mp.sqrt(2)) / 2),
        True,
    ),
    Shape("erfc(-{x})", lambda x, p: erfc(-x)),
    Shape("1 - erfcx(max(0, {x}))", lambda x, p: 1 - erfcx(max(0, x))),
    Shape("pi/2 + atan({x})", lambda x, p: mp.atan2(1, -x)),
    Shape("asinh({x}^2)", lambda x, p: mp.asinh(x * x)),
    Shape("acosh(1 + {p}*{x}^2)", lambda x, p: 2 * mp.asinh(abs(x) * mp.sqrt(p / 2))),
    Shape("sinh(max(0, {x}))", lambda x, p: mp.sinh(max(0, x)), True),
    Shape("asin(sigmoid({x}))", lambda x, p: mp.asin(sigmoid(x))),
    Shape("acos(-tanh({x}))", lambda x, p: 2 * mp.atan(mp.exp(x))),
    Shape("2 + atanh(0.9*tanh({x}))", lambda x, p: 2 + mp.atanh(mp.mpf("0.9") * mp.tanh(x))),
    Shape("2 + erfinv(0.9*tanh({x}))", lambda x, p: 2 + mp.erfinv(mp.mpf("0.9") * mp.tanh(x))),
    Shape("ndtri(0.5 + 0.4*sigmoid({x}))", lambda x, p: mp.sqrt(2) * mp.erfinv(mp.mpf("0.8") * sigmoid(x))),
    Shape("logit(0.5 + 0.4*sigmoid({x}))", lambda x, p: 2 * mp.atanh(mp.mpf("0.8") * sigmoid(x))),
    Shape("factorial(min(4, max(0, {x})))", lambda x, p: mp.factorial(clip(x, 0, 4))),
    Shape("1 - cos(min(3, max(0, {x})))", lambda x, p: 2 * mp.sin(clip(x, 0, 3) / 2) ** 2),
    Shape("{x}^2 + 1 + sin(3*{x})", lambda x, p: x * x + 1 + mp.sin(3 * x)),
    Shape("max(0, 0.5 + floor({x}))", lambda x, p: max(0, 0.5 + mp.floor(snapped(x)))),
    Shape("min(5, ceil(2*max(0, {x})))", lambda x, p: min(5, mp.ceil(snapped(2 * max(0, x))))),
    Shape("1 + sign({x})", lambda x, p: 2 * (snapped(x) > 0)),
    Shape("({x} >= 0) + ({x} > 1)", lambda x, p: (snapped(x) >= 0) + (snapped(x) > 1)),
    Shape("where({x} < 1, max(0, {x})^2, 2*{x} - 1)", lambda x, p: max(0, x) ** 2 if x < 1 else 2 * x - 1, True),
    Shape("where({x} > -1 and {x} <= 1, 0, 1)", lambda x, p: not -1 < snapped(x) <= 1),
    Shape("where({x} == 0 or not ({x} < 1), 1, 0)", lambda x, p: snapped(x) == 0 or snapped(x) >= 1),
    Shape("({x} != 0)*(1 + max(0, {x}))", lambda x, p: (snapped(x) != 0) * (1 + max(0, x))),
]
# Added to a loss, each of these makes it none.
FAULTS = ["log(abs({x}^2 - 2))", "1/({x} - 0.3)", "sqrt({p} - {x})", "(-{x}^2)/abs({x}^2 - 3)", "asin({x})"]
FAULTS += ["log({x}^2 - 0.6*{x} + 0.09)", "(-1)/({x}^4 - 4*{x}^2 + 4)"]
_OWN_SCALE = [0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 3.5, 4, 5, 7, 10, 20, 40]


class Term(NamedTuple):
    shape: Shape
    w: str
    k: str
    m: str
    p: str

    @property
    def text(self):
        return f"{self.w}*({self.shape.text.format(x=f'({self.k}*({self.m} - a))', p=self.p)})"

    @property
    def true(self):
        w, k, m, p = map(mp.mpf, self[1:])
        return lambda a: w * self.shape.true(snapped(k * (m - a), 0), p)

    def scores(self):
        """Where this term does something: at and beside round values of x, in each unit that p may set."""
        k, m, p = map(mp.mpf, self[2:])
        units = [1, p, 1 / p, mp.sqrt(p), 1 / mp.sqrt(p)] if "{p}" in self.shape.text else [1]
        spread = [sign * unit * x for unit in units for x in _OWN_SCALE[:: len(units) // 2 + 1] for sign in (-1, 1)]
        edges = [*(np.arange(-3, 7) / 2), p]
        beside = [edge + shift * mp.mpf("1e-40") for edge in edges for shift in (-1, 0, 1)]
        if "floor" in self.shape.text:  # Steps without end: those near a = 0 and a = 1 matter most.
            whole = [mp.nint(k * (m - a)) + step for a in (-m, -1, 0, 1) for step in range(-3, 4)]
            beside += [edge + shift * mp.mpf("1e-40") for edge in whole for shift in (-1, 0, 1)]
        return [abs(m - x / k) for x in spread + beside]


class RandomLoss(NamedTuple):
    text: str
    true: Callable | None  # None if it must be refused.
    scores: list
    convex: bool


def random_loss(seed):
    rng = random.Random(seed)

    def size(ordinary):
        decades = 0.7 if rng.random() < ordinary else 4
        return f"{float(f'{10 ** rng.uniform(-decades, decades):.2g}'):g}"

    def term(shape):
        k = size(0.5)
        # Past x = 300 at a = 0 the exponential shapes leave the range of floats, which Calib refuses or doubts.
        m = rng.choice(["1", "1", "0", "0.5", f"{rng.uniform(-1, 3):.2f}", size(0)])
        p = size(0.2)
        reach = abs(float(k) * float(m)) * (max(1, float(p)) if "exp({p}" in shape.text else 1)
        return Term(shape, size(0.5), k, m, p) if reach < 20 or rng.random() < 0.3 * (reach < 200) else term(shape)

    # Each shape leads in turn, so that a run of as many seeds as there are shapes uses every operation.
    terms = [term(SHAPES[seed % len(SHAPES)]), *(term(rng.choice(SHAPES)) for _ in range(rng.choice([0, 1, 1, 2])))]
    join = rng.choice(["sum", "sum", "sum", "max", "min"]) if terms[1:] else "sum"
    texts, parts = [each.text for each in terms], [each.true for each in terms]
    text = " + ".join(texts) if join == "sum" else f"{join}({', '.join(texts)})"
    if rng.random() < 0.03:
        return RandomLoss(f"{text} + {term(Shape(rng.choice(FAULTS), None)).text}", None, [], False)
    combine = {"sum": sum, "max": max, "min": min}[join]
    scores = [score for each in terms for score in each.scores()]
    convex = join != "min" and all(each.shape.convex for each in terms)
    if rng.random() < 0.2:
        offset = size(0.8)
        return RandomLoss(f"{text} + {offset}", lambda a: combine(f(a) for f in parts) + mp.mpf(offset), scores, convex)
    return RandomLoss(text, lambda a: combine(part(a) for part in parts), scores, convex)


class Oracle:
    """φ at ±u on a grid, then golden sections around the best dips of the risk."""

    def __init__(self, loss, hints):
        far = [*np.geomspace(1e-9, 1e9, 109), *10.0 ** np.arange(-30, -9, 3), 1e12, 1e16, 1e25]
        self.true = loss.true
        points = sorted({mp.mpf(0), *loss.scores, *map(mp.mpf, [*far, *hints])})
        self.u = [points[0], *(u for before, u in pairwise(points) if u - before > SAME * max(1, u))]
        self.values = [(self.true(u), self.true(-u)) for u in self.u]

    def least(self, eta):
        """The least risk on t ≥ 0. With 1 − η it is that on t ≤ 0."""

        def risk(u):
            return eta * self.true(u) + (1 - eta) * self.true(-u)

        risks = [eta * pos + (1 - eta) * neg for pos, neg in self.values]
        dips = [row for row in range(len(risks)) if risks[row] <= min(risks[max(row - 1, 0) : row + 2])]
        best = min(risks)
        for row in sorted(dips, key=risks.__getitem__)[:2]:
            low, high = self.u[max(row - 1, 0)], self.u[min(row + 1, len(risks) - 1)]
            near, far = high - (high - low) / mp.phi, low + (high - low) / mp.phi
            at_near, at_far = risk(near), risk(far)
            for _ in range(36 if high - low > 1e-30 and 0 < row < len(risks) - 1 else 0):
                if at_near < at_far:
                    high, far, at_far = far, near, at_near
                    at_near = risk(near := high - (high - low) / mp.phi)
                else:
                    low, near, at_near = near, far, at_far
                    at_far = risk(far := low + (high - low) / mp.phi)
            best = min(best, at_near, at_far)
        return best

    def gap(self, eta):
        """C* and H at an η above ½."""
        right, left = self.least(mp.mpf(eta)), self.least(1 - mp.mpf(eta))
        return min(left, right), left - min(left, right)

    @property
    def scale(self):
        """How far the loss can drop from 0, or else its size there or nearby."""
        drop = self.values[0][0] - min(map(min, self.values))
        return drop if drop > 1e-15 * self.values[0][0] else self.values[0][0] or max(self.true(1), self.true(-1), 1)

    @property
    def bulges(self):
        points = [(-u, neg) for u, (_, neg) in zip(self.u[:0:-1], self.values[:0:-1], strict=True)]
        points += [(u, pos) for u, (pos, _) in zip(self.u, self.values, strict=True)]
        return any(
            y1 - (y0 * (x2 - x1) + y2 * (x1 - x0)) / (x2 - x0) > 1e-20 * (abs(y1) + self.scale)
            for (x0, y0), (x1, y1), (x2, y2) in zip(points, points[1:], points[2:], strict=False)
        )


def outcome(seed):
    """ "right", "undecided", "refused" (needlessly) or "wrong", and what was seen."""
    loss = random_loss(seed)
    try:
        cal = cc.calibrate(loss.text)
    except cc.InputError as error:
        return ("right" if loss.true is None else "refused"), str(error)
    verdict = cal.verdict
    if verdict.calibrated is None:
        return "undecided", verdict.reason
    if loss.true is None:
        return "wrong", "It was accepted."
    rng = random.Random(seed)
    etas = [round(rng.uniform(0.51, 0.6), 3), round(rng.uniform(0.6, 0.99), 3)]
    witness = [max(verdict.witness.eta, 1 - verdict.witness.eta)] if verdict.witness else []
    # Calib's scores only add to the oracle's grid: it values them by itself.
    scores = np.abs([cal.minimizer(etas + witness), cal.wrong_sign_minimizer(etas + witness)]).ravel()
    oracle = Oracle(loss, scores[scores < 1e25])
    for eta in etas:
        best, gap = oracle.gap(eta)
        allowed = TOLERANCE * oracle.scale + 1e-14 * best
        if abs(cal.optimal_risk(eta) - best) > allowed or abs(cal.gap(eta) - gap) > allowed:
            return "wrong", f"At η = {eta}: C* {cal.optimal_risk(eta)} and H {cal.gap(eta)}, not {best} and {gap}."
        if verdict.calibrated and gap == 0 and not _falls_from_zero(loss, eta):
            return "wrong", f"Called calibrated, but H({eta}) = 0."
    for eta in witness:
        best, gap = oracle.gap(eta)
        if gap > SAME * 1e10 * best + SAME:
            return "wrong", f"Called not calibrated, but H({eta}) = {gap}."
    convex = cc.convexity(cal.loss)
    if (convex == "no" and loss.convex) or (convex == "proved" and oracle.bulges):
        return "wrong", f"Convex: {convex}."
    return "right", ""


def _falls_from_zero(loss, eta):
    """A slope too faint for the working precision still makes H positive."""
    with mp.workdps(2000):
        step = mp.mpf("1e-1000")
        pos, neg, at_zero = loss.true(step), loss.true(-step), loss.true(mp.mpf(0))
        return eta * pos + (1 - mp.mpf(eta)) * neg < at_zero
