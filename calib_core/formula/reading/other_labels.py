"""Cross-entropy whose label has a name that says nothing, such as t, c or batch_y."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from calib_core._util.errors import InputError
from calib_core.formula.reading.draft import Draft, Reading, Roles
from calib_core.formula.reading.review import needs_zero_one_labels
from calib_core.formula.reading.vocabulary import GREEK_NAMES, LABELS
from calib_core.formula.tree import SCORE, Call, Node, Number, walk

_MOST_NAMES = 4
# In −(1 − s)·log(p) − s·log(1 − p) these are a share of smoothing, or a true chance.
_WEIGHTS = GREEK_NAMES | {"s", "eps", "smoothing"}


def with_other_labels(draft: Draft) -> Iterator[Reading]:
    """For a text with no name of a label: the readings in which u is one, as in u·log(v) + (1 − u)·log(1 − v)."""
    text = draft.text
    try:
        found = draft.names() if text.lower().count("log") + text.count("ln") > 1 else []
    except InputError:
        return
    free = [name for name in found if name not in draft.given]
    if not LABELS.isdisjoint(found) or len(free) > _MOST_NAMES:
        return
    for label, prediction in permutations(free, 2):
        if label not in _WEIGHTS:
            with suppress(InputError):
                written = draft.read(Roles(True, prediction, label))
                if needs_zero_one_labels(written.tree) and _has_both_logarithms(written.tree):
                    yield replace(written, notes=(f"{label} is read as the label.", *written.notes))


def _has_both_logarithms(tree: Node) -> bool:
    """Whether it takes the logarithms of some function of the prediction, and of 1 less that."""
    parts = [part for node in walk(tree) if isinstance(node, Call) and node.op == "log" for part in walk(node)]
    rests = (
        part.args[1] for part in parts if isinstance(part, Call) and part.op == "sub" and part.args[0] == Number(1)
    )
    return any(SCORE in walk(rest) and parts.count(rest) > 1 for rest in rests)
