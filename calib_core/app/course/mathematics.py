"""The formulas in a course's Markdown, found as Pandoc finds them and written in the one way that all pages read."""

import re

_PARTS = re.compile(
    r"""(?P<code>^[ \t>]*(?P<fence>```|~~~).*?(?:^[ \t>]*(?P=fence)|\Z) | (?P<ticks>`+)(?:(?!\n\n).)+?(?P=ticks)
        | (?<=\n\n)(?:[ ]{4}|\t)(?![ \t]*(?:[$\\*+-]|\d+\.))[^\n$]*\$?[^\n$]*$ | \]\([^\s)]*\) | https?://\S+)
    | \$\$(?P<dollars>(?:[^$\\]|\\.|\$(?!\$))+?)\$\$
    | \$(?P<inline>(?:(?!\n\n)[^$\\]|\\.)+)\$(?!\d)
    | \\\((?P<round>(?:(?!\n\n|\\\().)+?)\\\)
    | \\\[(?P<square>(?:(?!\n\n|(?<!\\)\\\[).)+?)\\\]
    | (?P<environment>\\begin\{(?P<name>(?:equation|align\w*|gather\w*|multline|flalign|
        eqnarray|displaymath|split|cases|array|\w?matrix)\*?)\}.+?\\end\{(?P=name)\})
    | (?P<command>\\(?:begin\{\w+\*?\}|[A-Za-z]{3,}(?=\{))) | \\. | (?P<price>\$)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_TABLE_RULE = re.compile(r"^[ \t>]*(?=.*\|)(?=.*-)[-|: \t]+$", re.MULTILINE)
# KaTeX lacks these environments, and has no use for labels.
_NEAREST = {"eqnarray": "align", "flalign": "align", "multline": "gather", "displaymath": "equation*"}
_LACKING = re.compile(rf"(?<=\{{)({'|'.join(_NEAREST)})(?=\*?\}})|\\label\{{[^}}]*\}}")
# Between escaped brackets these are no formula: \[3\], \[see above\].
_ASIDE = re.compile(r"(\d+([,–-] ?\d+)*|[^\W\d_]{2} ?[^\W\d_][\w ,.']*|[A-Z][A-Za-z]*\d\d+[a-z]?|…|\.\.\.)")


def with_plain_dollars(markdown: str) -> str:
    r"""Every formula between dollar signs, and every other dollar sign escaped.

    >>> print(with_plain_dollars(r"At $5 or $10, \(x_1\) is $y$."))
    At \$5 or \$10, $x_1$ is $y$.
    """
    pieces, done = [], 0
    while found := _PARTS.search(markdown, done):
        is_price = found["price"] or (found["inline"] and not _is_a_formula(found["inline"]))
        pieces += [markdown[done : found.start()], r"\$" if is_price else _rewritten(found)]
        done = found.start() + 1 if is_price else found.end()
    return "".join([*pieces, markdown[done:]])


def stray_commands(markdown: str) -> list[str]:
    r"""LaTeX that stands outside any formula, and so is shown as it is.

    >>> stray_commands(r"By \eqref{a}, $\frac{1}{2}$.")
    ['\\eqref']
    """
    found = (part["command"] for part in _PARTS.finditer(with_plain_dollars(markdown)))
    return list(dict.fromkeys(filter(None, found)))


def _is_a_formula(text: str) -> bool:
    """Pandoc wants no space inside the dollar signs. They are excused around symbols alone, and beside a command."""
    if re.match(r"[\d.,]+(.*\s|\|)$", text, re.DOTALL):
        return False
    is_symbols = text[0].isspace() and text[-1].isspace() and not re.search(r"\s[^\W\d_]{2,}\s", text)
    return text == text.strip() or is_symbols or bool(re.search(r"\\[A-Za-z]", text))


def _rewritten(found: re.Match[str]) -> str:
    kind = next((each for each in ("dollars", "inline", "round", "square", "environment") if found[each]), None)
    if kind is None or (kind in ("round", "square") and _ASIDE.fullmatch(found[kind]) and found[kind][0] != " "):
        return found[0] if kind != "round" or not found[kind].isdecimal() else f"${found[kind]}$"
    formula = _LACKING.sub(lambda part: _NEAREST.get(part[0], ""), found[kind]).strip()
    before, after = found.string[: found.start()], found.string[found.end() :]
    if _TABLE_RULE.search(before.rpartition("\n\n")[2] + after.partition("\n\n")[0]):  # A bar would end its cell.
        formula = re.sub(r"\\?\|", r"\\vert ", formula).strip()
    if kind in ("inline", "round"):
        return f"${formula}$"
    margin, rest = before.rpartition("\n")[2], after.partition("\n")[0]
    stands_alone = re.fullmatch(r"[ \t>]*", margin) and not rest.strip()
    # Streamlit sets a formula on one line as part of the text, where environments and tags are not allowed.
    is_long = "\n" in found[0] or re.search(r"\\(begin|tag)\b", formula)
    if stands_alone and (is_long or kind != "dollars"):
        return f"\n{margin}".join(["$$", formula.strip(margin + "\n"), "$$"])
    if kind == "environment":
        return f"\n$$\n{formula}\n$$\n"
    return f"$${' '.join(formula.splitlines())}$$"
