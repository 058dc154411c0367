"""How large a formula may be."""

from calib_core._util.errors import InputError
from calib_core.formula.tree import Call, Node

MAX_CHARACTERS = 5000
MAX_BRACKET_DEPTH = 100
MAX_EQUAL_FORMS = 8
MAX_NAME_LENGTH = 40
MAX_NODES = 1000
MAX_PARAMETERS = 8
MAX_TREE_DEPTH = 100


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The formula is too long: {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.",
            position=MAX_CHARACTERS,
        )


def check_size(root: Node) -> None:
    """Count shared subtrees at each use, and stop at the limit: the full count can be exponential."""
    pending = [(root, 1)]
    for _ in range(MAX_NODES):
        node, depth = pending.pop()
        if depth > MAX_TREE_DEPTH:
            raise InputError(
                f"The formula is nested too deeply: the limit is {MAX_TREE_DEPTH} operations in a chain.",
                position=0,
            )
        if isinstance(node, Call):
            pending.extend((arg, depth + 1) for arg in node.args)
        if not pending:
            return
    raise InputError(f"The formula is too large: the limit is {MAX_NODES:,} numbers, names and operations.", position=0)
