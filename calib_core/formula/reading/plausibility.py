"""Quick evidence on how a formula is meant: how much sense it makes as a loss, and which labels its terms suit.

This only chooses between readings. Whether the chosen one is a loss, and a calibrated one, is left to the engine.
"""

from collections.abc import Iterator, Mapping
from enum import IntEnum

import numpy as np

from calib_core._util.arrays import Array, weighted_sum
from calib_core.formula.conventions import Labels
from calib_core.formula.numerics.evaluate import evaluate, plain
from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.reading.review import needs_zero_one_labels
from calib_core.formula.tree import (
    LABEL,
    MARGIN,
    SCORE,
    Call,
    Node,
    Number,
    is_condition,
    variables_in,
    walk,
    with_values,
)

_DISTANCES = np.concatenate(
    [np.geomspace(1e-7, 0.09, 18), np.linspace(0.113, 6.13, 40), [9, 14, 25], 10.0 ** np.r_[2:9]]
)
SCORES = np.concatenate([-_DISTANCES[::-1], [0.0], _DISTANCES])
_ETAS = 0.5 + np.outer([-1, 1], [0.02, 0.2, 0.499])
_NEAR = np.abs(SCORES) < 7


class Sense(IntEnum):
    """How much sense two sides make as a loss for classification."""

    UNDEFINED = 0
    NO_LOSS = 1  # unbounded below, or constant
    USELESS = 2  # even a sure label does not settle the best score's sign
    INFORMATIVE = 3
    BALANCED = 4  # the best score changes sign at about ½


def sides_at_scores(tree: Node, params: Mapping[str, float]) -> Array:
    """The rows L(+1, ·) and L(−1, ·), at `SCORES`."""
    return np.array([_values(specialise(tree, label, params)) for label in (1.0, -1.0)])


def _values(side: Node) -> Array:
    with np.errstate(all="ignore"):
        values = np.asarray(plain(side, SCORES) + np.zeros(SCORES.shape))
    if (doubtful := ~np.isfinite(values)).any():
        values[doubtful] = evaluate(side, SCORES[doubtful])
    return values


def sense_of(sides: Array) -> Sense:
    """The judgement on two rows of values at `SCORES`. A NaN far out is put down to overflow."""
    if np.isnan(sides[:, _NEAR]).any():
        return Sense.UNDEFINED
    sides = np.where(np.isnan(sides), np.inf, sides)
    size = np.abs(sides[:, np.abs(SCORES) < 1]).max(where=np.isfinite(sides[:, np.abs(SCORES) < 1]), initial=0.0)
    with np.errstate(invalid="ignore"):
        ends = np.concatenate([sides[:, -3:], sides[:, 2::-1]])
        before, last = -np.diff(ends).T
        falls = (last > 1e-6 * size) & (last > 0.9 * before) & (before > 0)
        if falls.any() or (sides == -np.inf).any() or (sides == sides[:, :1]).all():
            return Sense.NO_LOSS
        risks = weighted_sum(_ETAS[..., None], sides[0], 1 - _ETAS[..., None], sides[1])
        lead = risks[..., SCORES <= 0].min(axis=-1) - risks[..., SCORES >= 0].min(axis=-1)
    is_right = lead * np.sign(_ETAS - 0.5) > 1e-12 * size
    return Sense.BALANCED if is_right.all() else Sense.INFORMATIVE if is_right[:, -1].all() else Sense.USELESS


def leaves_a_class_out(sides: Array) -> bool:
    """Whether one class has the same loss at every score."""
    return bool((sides[:, _NEAR] == sides[:, _NEAR][:, :1]).all(axis=1).any())


def are_mirror_images(sides: Array) -> bool:
    """Whether these are the sides of a margin loss, perhaps with class weights."""
    positive, mirrored = sides[0, _NEAR], sides[1, _NEAR][::-1]
    if not np.isfinite([positive, mirrored]).all() or np.ptp(positive) == 0 or np.ptp(mirrored) == 0:
        return False
    return bool(np.allclose(positive / np.abs(positive).max(), mirrored / np.abs(mirrored).max(), rtol=1e-9))


def labels_suited(written: Node, params: Mapping[str, float]) -> Labels | None:
    """The labels that a formula's terms are built for: 2y − 1 suits 0 and 1, and 1 + y suits ±1."""
    if needs_zero_one_labels(written):
        return "01"
    signs = set(_signs(with_values(written, params)))
    return "pm1" if "pm1" in signs else "01" if signs else None


def label_meets_a_probability(written: Node, params: Mapping[str, float]) -> bool:
    """Whether the label is compared with a probability such as σ(t), or weights a term that holds one.

    Inside another function, a product of the two is a margin: exp(−y·p) does not count.
    """

    def meets(node: Node, is_a_term: bool) -> bool:
        if not isinstance(node, Call):
            return False
        is_a_term = is_a_term and node.op in ("add", "sub", "mul", "div", "neg")
        if node.op in ("add", "sub") or (node.op == "mul" and is_a_term):
            for one, other in (node.args, node.args[::-1]):
                if variables_in(one) == {LABEL} and any(map(_is_probability, walk(other))):
                    return True
        return any(meets(arg, is_a_term) for arg in node.args)

    return meets(with_values(written, params), is_a_term=True)


def takes_logits(written: Node, exactly: bool = False) -> bool:
    """Whether the prediction goes into a sigmoid, in any of its spellings. Unless `exactly`, it may be scaled first."""
    squashes = ("sigmoid", "softplus") if exactly else ("sigmoid", "softplus", "tanh", "exp")
    for node in walk(written):
        if isinstance(node, Call) and node.op in squashes:
            parts = list(_factors(node.args[0]))
            if (SCORE in parts or MARGIN in parts) and not (exactly and len(parts) > 1):
                return True
    return False


def squashes_twice(written: Node) -> bool:
    """Whether what comes out of a sigmoid is taken for a logit."""
    squashed = (node.args[0] for node in walk(written) if isinstance(node, Call) and node.op in ("sigmoid", "softplus"))
    parts = (list(_factors(each)) for each in squashed)
    return any(len(each) == 1 and getattr(each[0], "op", "") == "sigmoid" for each in parts)


def _factors(node: Node) -> Iterator[Node]:
    if isinstance(node, Call) and node.op in ("mul", "neg", "div"):
        for arg in node.args[: 1 if node.op == "div" else 2]:
            yield from _factors(arg)
    else:
        yield node


def _signs(tree: Node) -> Iterator[Labels]:
    for node in walk(tree):
        if not isinstance(node, Call):
            continue
        if variables_in(node) == {LABEL}:
            with np.errstate(all="ignore"):
                at_one, at_zero, at_minus_one = plain(node, np.array([1.0, 0.0, -1.0]))
            if is_condition(node):
                if at_zero != at_minus_one:
                    yield "01" if node.op in ("eq", "ne") and Number(0.0) in node.args else "pm1"
            elif at_one != 0 and at_minus_one == 0:
                yield "pm1"
            elif at_one != 0 and at_zero == -at_one:
                yield "01"
        elif node.op in ("sub", "eq", "ne") and LABEL in node.args and any(map(_is_probability, node.args)):
            yield "01"


def _is_probability(node: Node) -> bool:
    """Whether a function of the score runs from 0 to 1. Its values decide, as σ has many spellings."""
    if variables_in(node) != {SCORE}:
        return False
    values = _values(specialise(node, 1.0, {}))
    return bool(np.allclose([values.min(), values.max()], [0, 1], rtol=0, atol=1e-3))
