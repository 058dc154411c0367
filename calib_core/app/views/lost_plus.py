"""In a link + stands for a space, so a hand-written ?loss=max(0,1-a)+a^2 arrives as a product.

The server cannot see which was written. So the app's own links carry a checksum of each formula whose spaces
are meant, and any other formula that multiplies across a bare space gets a note.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from calib_core._util.errors import InputError
from calib_core.formula.code.source import program_in
from calib_core.formula.reading.draft import Draft
from calib_core.formula.reading.tokens import OPERAND_ENDS, OPERAND_STARTS, Token, after, after_scripts
from calib_core.losses import catalog

KEY = "spaces"
_LATEX_SPACE = re.compile(r"\\(?:[\s,;:!]|q?quad)|~")
# What is left of the positive part in (1-a)_+, (1-a)^{+} and (1-a)^+.
_EMPTY_SCRIPT = re.compile(r"(?<=[)\]|]_) |(?<=[)\]|]_ ) (?=[\w(\\])|(?<=[)\]|][_^]\{) (?=\})|(?<=[)\]|]\^) $")
_LONGEST_SHOWN = 80


def vouching(query: Mapping[str, str], formulas: Iterable[str]) -> dict[str, str]:
    """`query` with a key that says that the spaces in just these `formulas` are meant, if any needs it.

    >>> vouching({"loss": "2 exp(-a)"}, ["2 exp(-a)"]).keys()
    dict_keys(['loss', 'spaces'])
    """
    rest = {key: value for key, value in query.items() if key != KEY}
    checksums = ".".join(map(_checksum, doubted(formulas, "")))
    return rest | {KEY: checksums} if checksums else rest


def doubted(formulas: Iterable[str], checksums: str) -> list[str]:
    """The `formulas` that may have lost a plus, and for which the link's `checksums` do not vouch.

    >>> doubted(["max(0, 1 - a)", "max(0,1-a) a^2", "squared hinge"], "")
    ['max(0,1-a) a^2']
    """
    vouched = checksums.split(".")
    return [text for text in dict.fromkeys(formulas) if _bare_spaces(text) and _checksum(text) not in vouched]


def note(formula: str) -> str:
    """What to tell the visitor of a doubted formula."""
    likely = formula
    for place in reversed(_bare_spaces(formula)):
        likely = f"{likely[:place].rstrip(' ')}+{likely[place:].lstrip(' ')}"
    return (
        f"The link's formula {_shortened(formula)} may have lost a plus: in a link + becomes a space, and a space "
        f"between two values is read as a product. If {_shortened(likely)} is meant, write each + in the link as %2B."
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


def _checksum(formula: str) -> str:
    # A list in a link drops what trails each of its formulas.
    return f"{zlib.crc32(formula.rstrip('; ').encode(errors='replace')) & 0xFFFFFF:06x}"


@lru_cache(maxsize=256)
def _bare_spaces(text: str) -> tuple[int, ...]:
    """The position of each space that stands between two values, or where a positive part has its plus."""
    if " " not in text or catalog.find(text) or catalog.suggest(text) or _is_python(text):
        return ()
    places = {match.start() for match in _EMPTY_SCRIPT.finditer(text)}
    try:
        tokens = Draft(text, one_side=True).tokens()
    except InputError:
        tokens = []
    arguments = {*_argument_starts(tokens)}
    for index, (left, right) in enumerate(pairwise(tokens), 1):
        between = text[left.position : right.position]
        side_by_side = left.type in OPERAND_ENDS and right.type in OPERAND_STARTS and index not in arguments
        if side_by_side and right.gap and " " in between and not _LATEX_SPACE.search(between):
            places.add(left.position + between.rindex(" "))
    return tuple(sorted(places))


def _is_python(text: str) -> bool:
    """There, a space between two values is a syntax error, and no product."""
    try:
        return bool((program := program_in(text)) and not program.is_one_formula)
    except InputError:
        return True


def _argument_starts(tokens: Sequence[Token]) -> Iterator[int]:
    """Where an argument follows a value, as in \\frac{1} {2} and log_2 (u)."""
    for index, token in enumerate(tokens):
        if token.type in ("FRACTION", "ROOT"):
            yield after(tokens, index + 1)
        elif token.type in ("FUNCTION", "BARE_FUNCTION"):
            yield after_scripts(tokens, index + 1)
