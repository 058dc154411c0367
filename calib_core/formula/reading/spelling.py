"""Tell a slip of the fingers from the name of another function: sigmod is sigmoid, but sinc is not sin."""

import math
import re
from collections.abc import Iterable

import numpy as np

from calib_core._util import special

_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# Functions that neither Python, NumPy nor SciPy has under these names.
_ELSEWHERE = re.compile(
    r"""(?:a|ar|arc|inv)?(?:sin|cos|tan|cot|sec|csc|cosec|tg|ctg)(?:h|c|hc|d|pi)?
    |(?:[cgprs]|rr|si|me)elu|[sm]ilu|[msw]ish|swish|[gs]lu|relu\d*
    |(?:log_?|hard_?)?(?:soft_?(?:max|min|shrink|abs|step)|swish|sigmoid|tanh|cosh|sinh)
    |log1[mp](?:exp)?|(?:exp|log|sqrt|sin|cos|sign)m|logb|ilogb|exp\d+|log\d+|lg|lb|ld|sqr|isqrt|cdf|pdf|ppf|sf""",
    re.VERBOSE,
)
# In a shorter name, one letter more or another letter usually makes another function.
_LONG_NAME = 6

_LIBRARY_NAMES = frozenset({*dir(math), *dir(np), *special.NAMES})


def misspelt(word: str, names: Iterable[str]) -> str | None:
    """The one of `names` of which `word` is a misspelling, unless `word` is a function in its own right.

    >>> [misspelt(word, ["sigmoid", "sin", "relu"]) for word in ("sigmod", "sni", "sinc", "gelu")]
    ['sigmoid', 'sin', None, None]
    """
    meant = next((name for name in sorted(names, key=len, reverse=True) if _is_slip(word, name)), None)
    return meant if meant and not is_real_function(word) else None


def is_real_function(word: str) -> bool:
    """Whether mathematics or a common library has a function called `word`, in lower case.

    >>> is_real_function("lgamma"), is_real_function("sigmod")
    (True, False)
    """
    return bool(_ELSEWHERE.fullmatch(word)) or word in _LIBRARY_NAMES


def _is_slip(word: str, name: str) -> bool:
    """Whether one slip turns `name` into `word`. An affix, as in asec, sinc or tanh2, is never one."""
    if word.replace("_", "") == name.replace("_", ""):
        return True
    start = next((at for at, pair in enumerate(zip(word, name, strict=False)) if pair[0] != pair[1]), None)
    start = min(len(word), len(name)) if start is None else start
    typed, meant = word[start:], name[start:]
    if len(name) < 3 or any(map(str.isdigit, typed[:1] + meant[:1])):
        return False
    within_long_name = len(name) >= _LONG_NAME and start > 0
    if typed == meant[1:]:
        return start > 0 and len(word) > 2
    if typed[1:] == meant:
        return (within_long_name and bool(meant)) or (start > 0 and typed[0] == word[start - 1])
    if typed[1:] == meant[1:]:
        pair = typed[:1] + meant[:1]
        return within_long_name or any(pair in row or pair[::-1] in row for row in _KEYBOARD_ROWS)
    return typed[:2] == meant[1::-1] and typed[2:] == meant[2:]
