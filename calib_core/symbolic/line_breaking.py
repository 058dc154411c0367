"""A displayed formula, broken so that it fits the line of LaTeX's article class. It needs only amsmath."""

from __future__ import annotations

import re
from collections.abc import Iterator
from string import digits
from typing import NamedTuple

# All in points, in 10 pt type. The line has 345, and the widths below are estimates.
_LINE, _INDENT = 330.0, 20.0
_TOKEN = re.compile(
    r"\\(?:begin|end)\{cases\}|\\(?:text|operatorname|math\w+)\{[^{}]*\}|\\(?:left|right)(?:\\[a-z]+|.)"
    r"|\\\\(?:\[[^]]*\])?|\\[A-Za-z]+|\\.|.",
    re.DOTALL,
)
_CASES, _BREAKS = r"\begin{cases}", ("+", "-", "=", r"\le", r"\quad")
_WIDTHS = {
    **dict.fromkeys((" ", "^", "_", "{", "}", r"\displaystyle", r"\frac", r"\end{cases}"), 0.0),
    **dict.fromkeys(("=", "<", ">", r"\le", r"\ge", r"\ne", r"\to"), 13.4),
    **dict.fromkeys(("+", "-", r"\quad", r"\sqrt", r"\infty", r"\ln", "&"), 12.0),
    **dict.fromkeys(("(", ")", ",", ".", r"\,"), 4.0),
    **dict.fromkeys((r"\max", r"\min", r"\exp", r"\sin", r"\cos", r"\sinh", r"\cosh", r"\tanh", r"\qquad"), 21.0),
    **dict.fromkeys((r"\iff", r"\arctan", r"\arcsin", r"\arccos"), 31.0),
}


class _Brackets(NamedTuple):
    """Brackets, braces or cases, with what is inside."""

    opener: str
    parts: tuple[_Part, ...]
    closer: str


_Part = str | _Brackets
_Run = tuple[_Part, ...]


def fitted(latex: str, names: dict[str, str]) -> list[str]:
    r"""One or more displays that say the same. A part that no break can shorten is given a name, kept in `names`.

    >>> fitted("x = 1", {}), len(fitted("x = " + " + ".join("a" * 40), {})[0].split(r"\\"))
    (['x = 1'], 3)
    """
    return list(_displays(_read(latex), names))


def _read(latex: str) -> _Run:
    return _parsed(iter(_TOKEN.findall(latex)))[0]


def _parsed(tokens: Iterator[str]) -> tuple[_Run, str]:
    """The parts up to the next closer, and that closer."""
    parts: list[_Part] = []
    for token in tokens:
        if token in ("}", ")", r"\end{cases}") or token.startswith(r"\right"):
            return tuple(parts), token
        is_opener = token in ("{", "(", _CASES) or token.startswith(r"\left")
        parts.append(_Brackets(token, *_parsed(tokens)) if is_opener else token)
    return tuple(parts), ""


def _written(run: _Run) -> str:
    return "".join(part if isinstance(part, str) else part.opener + _written(part.parts) + part.closer for part in run)


def _split(run: _Run, start: str) -> list[_Run]:
    """The runs between those tokens that begin with `start`."""
    cuts = [at for at, part in enumerate(run) if isinstance(part, str) and part.startswith(start)]
    return [run[low + 1 : high] for low, high in zip([-1, *cuts], [*cuts, len(run)], strict=True)]


def _width(run: _Run) -> float:
    total = 0.0
    for at, part in enumerate(run):
        if isinstance(part, str):
            total += 5.2 * len(part.partition("{")[2][:-1]) + 1 if part[1:].endswith("}") else _token_width(part)
        elif part.opener == _CASES:
            columns = zip(*(map(_width, _split(row, "&")) for row in _split(part.parts, "\\\\")), strict=True)
            total += 22 + sum(map(max, columns))
        elif run[max(at - 2, 0)] == r"\frac" and isinstance(top := run[at - 1], _Brackets):
            total += max(_width(part.parts) - _width(top.parts), 0) + 2.4
        else:
            size = 0.7 if at and run[at - 1] in ("^", "_") else 1.0
            total += size * _width(part.parts) + _token_width(part.opener) + _token_width(part.closer)
    return total


def _token_width(token: str) -> float:
    return _WIDTHS.get(token, 8.0 if token.isupper() or token.startswith((r"\left", r"\right", r"\cdot")) else 5.4)


def _displays(run: _Run, names: dict[str, str]) -> Iterator[str]:
    *left, last = [part for part in run if part not in (" ", ",")]
    has_cases = isinstance(last, _Brackets) and last.opener == _CASES and left[-1:] in (["="], [r"\le"])
    if _width(run) <= _LINE:
        yield _written(run).strip()
    elif (listed := _split(run, r"\qquad"))[1:]:
        for each in listed:
            yield from _displays(each, names)
    elif has_cases and isinstance(last, _Brackets) and _is_too_wide(("=", last, ",")):
        head = run[: run.index(last)]
        if head.count("=") > 1:  # Such as H = C⁻ − C* =, which is said once.
            yield _written(head).rstrip("= ")
            head = head[: head.index("=") + 2]
        for at, (formula, condition) in enumerate(_split(row, "&") for row in _split(last.parts, "\\\\")):
            # On its own, a case must say that the earlier ones come first.
            words = _written(condition).replace(r"\text{if ", r"\text{otherwise, if " if at else r"\text{if ")
            words = words if r"\text" in words else rf" \text{{for }}{words}"
            yield from _displays((*head, *formula, r"\quad", *_read(words)), names)
    else:
        yield from _broken(run, names)


def _is_too_wide(run: _Run) -> bool:
    return _width(run) > _LINE - _INDENT


def _broken(run: _Run, names: dict[str, str]) -> Iterator[str]:
    """In lines that start at a sign, and then the meaning of each new name."""
    # A sign that stands first, or has no space after it, belongs to its term.
    cuts = [at for at in range(1, len(run) - 1) if run[at] in _BREAKS and run[at + 1] == " "]
    if r"\quad" in run and not _is_too_wide(run[(condition := run.index(r"\quad")) :]):
        cuts = [at for at in cuts if at <= condition]
    lines: list[_Run] = []
    named: list[_Run] = []
    for term in (run[low:high] for low, high in zip([0, *cuts], [*cuts, len(run)], strict=True)):
        while _is_too_wide(term) and (shorter := _with_a_name(term, names, named)):
            term = shorter
        if lines and not _is_too_wide(lines[-1] + term):
            lines[-1] += term
        else:
            lines.append(term)
    rows = [_written(line).strip() for line in lines]
    yield r"\begin{aligned} & " + " \\\\\n  & \\qquad {} ".join(rows) + r" \end{aligned}" if rows[1:] else rows[0]
    for meaning in named:
        yield from _displays(meaning, names)


def _with_a_name(term: _Run, names: dict[str, str], named: list[_Run]) -> _Run | None:
    """The term with a name for what is in its widest group, or None if that would save nothing."""
    groups = [part for part in term if isinstance(part, _Brackets) and _width(part.parts) > _INDENT]
    if not groups:
        return None
    widest = max(groups, key=lambda group: _width((group,)))
    inner = (widest,) if widest.opener == _CASES else widest.parts
    if _split(inner, ",")[1:]:  # The arguments of max and min are named one at a time.
        inner = max(_split(inner, ","), key=_width)
    if (text := _written(inner)) not in names:
        names[text] = rf"\mathcal{{A}}_{{{len(names) + 1}}}"
        named.append((r"\text{where }", *_read(f"{names[text]} = "), *inner))
    whole, at = _written((widest,)), term.index(widest)
    # A name needs no brackets, unless they are those of a function.
    is_bare = inner == widest.parts and widest.opener in ("(", r"\left(", r"\left[") and _is_a_factor(term[:at])
    shorter = _read(
        _written(term).replace(whole, f" {names[text]}" if is_bare else whole.replace(text, names[text], 1))
    )
    return shorter if _width(shorter) < _width(term) else None


def _is_a_factor(before: _Run) -> bool:
    return [part for part in ("+", *before) if part != " "][-1] in ("+", "-", "=", r"\cdot", r"\,", *digits)
