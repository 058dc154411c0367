"""Tokens, and ways to move about a list of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from calib_core._util.errors import InputError
from calib_core.formula.tree import Node

OPENERS = frozenset({"OPEN", "LEFT_FENCE", "BEGIN"})
CLOSERS = frozenset({"CLOSE", "RIGHT_FENCE", "END"})
OPERAND_STARTS = OPENERS | {"NUMBER", "NAME", "FUNCTION", "BARE_FUNCTION", "FRACTION", "ROOT"}
OPERAND_ENDS = CLOSERS | {"NUMBER", "NAME", "PART", "FACTORIAL"}


@dataclass(slots=True)
class Token:
    type: str  # a terminal of the grammar, or a kind that a stage replaces or refuses
    text: str
    position: int  # in the text as typed
    gap: str = ""  # what separates it from the token before: "", " " or "\n"
    library: bool = False  # written with a module, as in np.sign
    coefficient: bool = False  # a number between a bracket and a name, as the second 2 of (2k - 1)2k
    meaning: Node | None = None  # of a name, once the naming rules have run

    def refusal(self, message: str) -> InputError:
        return InputError(message, position=self.position)


NOTHING = Token("NOTHING", "", 0)


def at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else NOTHING


def after(tokens: Sequence[Token], index: int) -> int:
    """The index that follows the token at `index`, or the whole bracketed group that it opens."""
    depth = 0
    for end in range(index, len(tokens)):
        depth += (tokens[end].type in OPENERS) - (tokens[end].type in CLOSERS)
        if depth <= 0:
            return end + 1
    return len(tokens)


def after_scripts(tokens: Sequence[Token], index: int) -> int:
    """The index that follows a subscript, a superscript or one of each, starting at `index`."""
    for _ in range(2):
        if at(tokens, index).type in ("UNDERSCORE", "POWER"):
            index = after(tokens, index + 1 + (at(tokens, index + 1).type == "MINUS"))
    return index


def inside(tokens: Sequence[Token], index: int) -> Sequence[Token]:
    """What the bracket at `index` encloses."""
    return tokens[index + 1 : after(tokens, index) - 1]


def outermost(tokens: Sequence[Token]) -> Iterator[int]:
    """The indices of the tokens that no bracket encloses; a group counts as its opening bracket."""
    index = 0
    while index < len(tokens):
        yield index
        index = after(tokens, index)


def split_at(tokens: Sequence[Token], separator: str) -> list[Sequence[Token]]:
    cuts = [index for index in outermost(tokens) if tokens[index].type == separator]
    return [tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
