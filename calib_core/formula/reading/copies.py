"""Copying a formula from Wikipedia gives it twice: as flat text, and then as {\\displaystyle ...}. Keep the second."""

import re
from collections import Counter

from calib_core._util.errors import InputError
from calib_core.formula.reading.functions import FUNCTIONS
from calib_core.formula.reading.normalise import normalise
from calib_core.formula.reading.vocabulary import GREEK_NAMES

_STYLED = re.compile(r"\{\s*\\(?:display|text|script)style(?![A-Za-z])")
_ENDS_IN_OPERATOR = re.compile(r"[-−+*/^_=:<>·⋅×(\[{]\s*$")
_ONLY_PUNCTUATION = re.compile(r"[\s.,;]*")
# A shorter formula could be repeated in the text before it by chance.
_SHORTEST_ECHO = 4
_SHARE_ECHOED = 0.8


def without_flat_copy(text: str) -> str:
    """The text with spaces for each copy of its LaTeX formula, which keeps positions."""
    if not (styled := _STYLED.search(text)) or not (end := _end_of_group(text, styled.start())):
        return text
    before, formula, rest = text[: styled.start()], text[styled.start() : end], text[end:]
    # Some browsers add the picture's description, which is the LaTeX again.
    if rest.lstrip().startswith(formula):
        rest = rest.replace(formula, " " * len(formula), 1)
    if not before.strip() or re.search(r"\\|\$", before):
        return before + formula + rest
    flat, wanted = _symbols(before), _symbols(formula)
    open_ended = bool(_ENDS_IN_OPERATOR.search(before)) or before.count("(") > before.count(")")
    # A raised and a lowered part may change places in the flat text.
    if flat == wanted or (sorted(flat) == sorted(wanted) and not open_ended):
        if _ONLY_PUNCTUATION.fullmatch(rest):
            return " " * len(before) + formula + " " * len(rest)
        raise _pasted_twice(styled.start())
    echoed = (Counter(flat) & Counter(wanted)).total()
    if not open_ended and echoed >= max(_SHORTEST_ECHO, _SHARE_ECHOED * len(wanted)):
        raise _pasted_twice(styled.start())
    return before + formula + rest


def _pasted_twice(position: int) -> InputError:
    return InputError(
        "The formula seems to be pasted twice, as text and then as {\\displaystyle ...}. Keep only that second part.",
        position=position,
    )


def _end_of_group(text: str, start: int) -> int | None:
    depth = 0
    for brace in re.finditer(r"\\.|[{}]", text[start:], re.DOTALL):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if depth == 0:
            return start + brace.end()
    return None


def _symbols(text: str) -> str:
    """The letters, digits and signs that a reader sees, without what only lays them out."""

    def shown(command: re.Match[str]) -> str:
        name = command[1].removeprefix("var")
        return name if name != "sqrt" and (name in FUNCTIONS or name in GREEK_NAMES) else ""

    spelled = re.sub(r"\\([A-Za-z]+)", shown, normalise(text).text)
    return re.sub(r"indicator", "1", re.sub(r"hat|[^A-Za-z\d+-]", "", spelled))
