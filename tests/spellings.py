"""Losses whose answers are known, each spelt at random in one of many equal ways, then scaled and shifted."""

import random
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
import sympy as sp
from numpy.polynomial import Polynomial
from scipy.special import logit

import calib_core as cc
from calib_core.three_classes.rules import RULES

ETA = np.array([0.0001, 0.07, 0.31, 0.62, 0.8, 0.9999])
# A formula is nested tuples over numbers and these two: the margin, and σ of it.
MARGIN, CHANCE = "{margin}", "{chance}"
SPELLINGS = {
    "+": ["({0} + {1})", "({1} + {0})", "({0} - (-{1}))"],
    "-": ["({0} - {1})", "(-{1} + {0})", "(-({1} - {0}))"],
    "*": ["({0}*{1})", "({1}*{0})", "(-(-{0})*{1})"],
    "/": ["({0}/{1})", "({0}*{1}^(-1))", "(1/{1}*{0})"],
    "^": ["({0}^{1})", "({0}**{1})", "pow({0}, {1})"],
    "half": ["({0}/2)", "(0.5*{0})"],
    "square": ["({0}^2)", "((-{0})**2)", "({0}*{0})", "(abs({0})^2)"],
    "abs": ["abs({0})", "abs(-{0})", "max({0}, -{0})"],
    "sqrt": ["sqrt({0})", "({0}^0.5)"],
    "relu": ["max(0, {0})", "max({0}, 0)", "relu({0})", "(-min(0, -{0}))", "(({0} + abs({0}))/2)"],
    "min": ["min({0}, {1})", "min({1}, {0})", "(-max(-{0}, -{1}))"],
    "exp": ["exp({0})", "(e^{0})", "(1/exp(-{0}))"],
    "log": ["log({0})", "ln({0})", "(-log(1/{0}))"],
    "softplus": ["softplus({0})", "log(1 + exp({0}))", "log1p(exp({0}))", "(-log(sigmoid(-{0})))"],
    "tanh": ["tanh({0})", "(-tanh(-{0}))", "(2*sigmoid(2*{0}) - 1)"],
    "acos": ["acos({0})", "(pi/2 - asin({0}))"],
}
# The margin and σ of it, where the label is 1 and where it is not, and how the two are joined.
IN_ONE_FORMULA = [
    ("a", "sigmoid(a)"),
    ("(y*t)", "(1/(1 + exp(-y*t)))"),
    ("((2*y - 1)*t)", "(y*sigmoid(t) + (1 - y)*(1 - sigmoid(t)))"),
    ("((2*y - 1)*log(p/(1 - p)))", "(1 - abs(p - y))"),
    ("log(p/(1 - p))", "p"),
]
SIDES = [(("t", "sigmoid(t)"), ("(-t)", "(1 - sigmoid(t))")), (("logit(p)", "p"), ("log((1 - p)/p)", "(1 - p)"))]
JOINS = ["y*{0} + (1 - y)*{1}", "(1 - y)*{1} + {0}*y", "where(y == 1, {0}, {1})"]


class Known(NamedTuple):
    """`score` is t* on ETA where the loss gives η back. A margin loss has no `negative`, its side for the label 0."""

    formula: tuple
    calibrated: bool = True
    recoverable: bool = True
    score: np.ndarray | None = None
    negative: tuple | None = None
    least_weight: float | None = None


def polynomial(coefficients, x=CHANCE):
    """Exact fractions keep the loss exactly proper."""
    terms = [("*", f"({each})", ("^", x, power)) for power, each in enumerate(coefficients) if power and each]
    total = f"({coefficients[0]})"
    for term in terms:
        total = ("+", total, term)
    return total


def from_a_weight(rng):
    """L(1, p) = ∫ₚ¹ (1 − c)·w and L(0, p) = ∫₀ᵖ c·w, for a positive polynomial w."""
    weight = [Fraction(rng.randint(1, 3)), *(Fraction(rng.randint(0, 6)) for _ in range(rng.randint(0, 3)))]
    c, sides = sp.Symbol("c"), []
    for x in (c, 1 - c):  # Each side in the chance of its own label.
        area = sp.integrate(sp.expand((1 - c) * sum(each * x**power for power, each in enumerate(weight))), c)
        sides.append(polynomial(sp.Poly(area.subs(c, 1) - area, c).all_coeffs()[::-1]))
    least = Polynomial(np.array(weight, dtype=float))(0.0)
    return Known(sides[0], score=logit(ETA), negative=sides[1], least_weight=least)


def known_loss(rng):
    k, m, n = rng.choice([0.5, 1, 2, 3]), rng.choice([0.5, 1, 2]), rng.choice([1.5, 2, 3, 4, 6])
    rest, short, falling = ("-", 1, CHANCE), ("-", m, MARGIN), ("*", f"(-{k})", MARGIN)
    powers, odds = ("+", ("^", CHANCE, n), ("^", rest, n)), logit(ETA)
    cross_entropy = ("-", 0, ("log", CHANCE))
    families = [
        lambda: from_a_weight(rng),
        lambda: from_a_weight(rng),
        lambda: Known(("-", 1, ("/", ("^", CHANCE, n - 1), ("^", powers, f"({n - 1}/{n})"))), score=odds),
        lambda: Known(("-", ("+", 1, ("*", n - 1, powers)), ("*", n, ("^", CHANCE, n - 1))), score=odds),
        lambda: Known(("-", ("acos", ("sqrt", CHANCE)), ("sqrt", ("*", CHANCE, rest))), score=odds),
        lambda: Known(("half", ("square", rest)), score=odds, least_weight=1),
        lambda: Known(("^", rest, n), score=odds / (n - 1)),
        lambda: Known(("abs", rest), recoverable=False),
        lambda: Known(cross_entropy, score=odds, least_weight=4),
        lambda: Known(("*", 3, cross_entropy), False, score=odds + np.log(3), negative=cross_entropy),
        lambda: Known(("*", ("^", rest, k), cross_entropy)),
        lambda: Known(("softplus", falling), score=odds / k, least_weight=4),
        lambda: Known(("exp", falling), score=odds / (2 * k), least_weight=4),
        lambda: Known(("square", short), score=m * (2 * ETA - 1), least_weight=8 * m**2),
        lambda: Known(("^", ("relu", short), n), score=m * np.tanh(odds / (2 * n - 2))),
        lambda: Known(("relu", short), recoverable=False),
        lambda: Known(("abs", short), recoverable=False),
        lambda: Known(("min", 2 * m, ("relu", short)), recoverable=False),
        lambda: Known(("+", 1, ("tanh", falling)), recoverable=False),
        lambda: Known(("^", ("relu", falling), rng.choice([1, 2])), False, False),
    ]
    return rng.choice(families)()


def spelt(formula, leaves, pick):
    if not isinstance(formula, tuple):
        return str(formula).format(margin=leaves[0], chance=leaves[1])
    return pick(SPELLINGS[formula[0]]).format(*(spelt(part, leaves, pick) for part in formula[1:]))


def text_of(known, pick):
    if known.negative is None and pick([True, True, False]):
        return spelt(known.formula, pick(IN_ONE_FORMULA), pick)
    sides = zip((known.formula, known.negative or known.formula), pick(SIDES), strict=True)
    return pick(JOINS).format(*(spelt(side, leaves, pick) for side, leaves in sides))


class Case(NamedTuple):
    known: Known
    plain: str
    text: str
    scale: float
    rule: str


def case(seed):
    rng = random.Random(seed)
    known, scale, shift = known_loss(rng), rng.choice([1, 1, 0.01, 3, 250]), rng.choice([0, 0, 1, -2, 40])
    text = text_of(known, rng.choice)
    text = text if scale == 1 else f"{scale}*({text})"
    text = f"{text} + {shift}" if shift else text
    return Case(known, text_of(known, lambda options: options[0]), text, scale, rng.choice(list(RULES)))


@cache
def three_classes(text, rule):
    return cc.multiclass(text, rule).verdict.calibrated


@cache
def ranks(text):
    return cc.ranking(text).verdict.consistent


@cache
def exact_psi(text):
    """ψ at three points, by SymPy's own evaluation, or None."""
    psi = cc.exact(text, seconds=20).psi
    return None if psi is None else np.array([float(psi.subs("epsilon", eps)) for eps in (0.1, 0.5, 0.9)])


def comparisons(each, with_formulas):
    """What is compared, Calib's answer for this spelling, and the right one. None stands for undecided."""
    known, link = each.known, cc.link(each.text)
    yield "calibrated", cc.calibrate(each.text).verdict.calibrated, known.calibrated
    yield "recoverable", link.recoverable, known.recoverable
    yield "proper", link.proper, known.score is not None and np.allclose(known.score, logit(ETA))
    if known.score is not None:
        yield "t*", link.score(ETA), known.score
    if known.least_weight is not None:
        yield "strong properness", link.strong_properness, each.scale * known.least_weight
    if known.negative is None and (plain := three_classes(each.plain, each.rule)) is not None:
        yield f"three classes, {each.rule}", three_classes(each.text, each.rule), plain
    # In these families, a loss can abstain exactly if it gives η back.
    found = cc.abstain(each.text, cost=0.2)
    yield "abstains", found.verdict.calibrated, known.recoverable
    if known.score is not None:
        yield "the upper cut", found.cuts[1], known.score[ETA == 0.8]
    if known.negative is None and (plain := ranks(each.plain)) is not None:
        yield "ranks", ranks(each.text), plain
    if with_formulas and (plain := exact_psi(each.plain)) is not None:
        yield "exact ψ", exact_psi(each.text), each.scale * plain


def outcome(seed):
    """ "right", "undecided", "refused" or "wrong", and what was seen. Formulas are slow, so one seed in 5 has them."""
    try:
        found = list(comparisons(case(seed), seed % 5 == 0))
    except cc.InputError as error:
        return "refused", str(error)
    for name, answer, right in found:
        if answer is not None and not np.allclose(answer, right, rtol=1e-4 if "strong" in name else 1e-6, atol=1e-9):
            return "wrong", f"{name}: {answer}, not {right}"
    undecided = [name for name, answer, _ in found if answer is None]
    return ("undecided", ", ".join(undecided)) if undecided else ("right", "")
