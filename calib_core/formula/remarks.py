"""What to tell the author of a formula that can be read, but probably says something else than was meant."""

from collections.abc import Mapping

import numpy as np

from calib_core.formula.evaluate import evaluate
from calib_core.formula.specialise import specialise
from calib_core.formula.tree import LABEL, SCORE, Call, Node, walk

_SCORES = np.outer([-1, 1], np.logspace(-3, 6, 37)).ravel()
_ZERO_ONE_LABELS = (
    "The label y is −1 or +1 here, but the formula compares it with a value between 0 and 1. "
    "For labels 0 and 1, write (1 + y)/2 in place of y."
)


def remarks(tree: Node, params: Mapping[str, float]) -> tuple[str, ...]:
    """Notes on a loss's formula. Most formulas have none."""
    for node in walk(tree):
        if isinstance(node, Call) and node.op in ("sub", "eq", "ne") and LABEL in node.args:
            other = node.args[1 - node.args.index(LABEL)]
            if _is_probability(other, params):
                return (_ZERO_ONE_LABELS,)
    return ()


def _is_probability(node: Node, params: Mapping[str, float]) -> bool:
    """Whether a function of the score runs from 0 to 1. Its values decide, as σ has many spellings."""
    parts = list(walk(node))
    if SCORE not in parts or LABEL in parts:
        return False
    values = evaluate(specialise(node, 1.0, params), _SCORES)
    return bool(np.allclose([values.min(), values.max()], [0, 1], rtol=0, atol=1e-3))
