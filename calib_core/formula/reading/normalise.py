"""Remove what is only typography from Unicode and LaTeX, remembering where each character came from."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby

from calib_core.formula.reading.vocabulary import GREEK

# Ends a word without counting as a space, which would change how e^2a is judged.
BOUNDARY = "\u200b"
ROW_BREAK = "⏎"

_INDICATOR = f"{BOUNDARY}indicator{BOUNDARY}"
_CHARACTERS = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("·⋅×∗∙•", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("𝟙𝟏𝕀", _INDICATOR),
    **dict.fromkeys("\u2060\u2061\u2062\ufeff", BOUNDARY),
    **{letter: f"\\{name}{BOUNDARY}" for letter, name in GREEK.items()},
    **{"ŷ": r"\hat{y}", "ℓ": rf"\ell{BOUNDARY}", "√": rf"\sqrt{BOUNDARY}", "∞": rf"\infty{BOUNDARY}"},
    **{"∣": "|", "ˆ": "^", "ᐩ": "^{+}", "ɑ": rf"\alpha{BOUNDARY}"},
}

_SIZE = r"(?:left|right|middle|[bB]igg?[lrm]?)"
_BAR = r" ?(?:\||\\\||\\[lr]?[vV]ert)"
_FONT = r"(?:math(?:rm|bf|it|sf|tt|cal|bb|bbm|ds|scr|op)|operatorname\*?|boldsymbol|bm|vec)"
_WHOLE = r"(?![A-Za-z])"

# (pattern, before, after): a match becomes `before`, then its group if it has one, then `after`.
_Rule = tuple[re.Pattern[str], str, str]


def rules(*rows: tuple[str, str, str]) -> list[_Rule]:
    return [(re.compile(pattern), before, after) for pattern, before, after in rows]


_SPACE_RULES = rules(
    (r"(?<![^\s])#.*", "", ""),
    (r"[^\S\n]{2,}|[^\S\n ]", " ", ""),
    (r" ?\n\s*", "\n", ""),
)
_LATEX_RULES = rules(
    (r"\\\\(?:\[ ?[\d.]+ ?[a-z]{2} ?\])?|\\cr\b", ROW_BREAK, ""),
    (r"\\(?:label|tag|hspace|phantom)\*? ?\{[^{}]*\}", " ", ""),
    (r"\\(?:begin|end) ?\{(?:equation|align|displaymath|math|gather)\*?\}", " ", ""),
    (r"\\left ?\\(?:\{|lbrace)\s*\\begin ?\{(?:array\} ?\{[lcr ]*|aligned|matrix)\}", r"\begin{cases}", ""),
    (r"\\end ?\{(?:array|aligned|matrix)\}\s*\\right ?\.", r"\end{cases}", ""),
    (r"\\(begin|end) ?\{d?cases\*?\}", "\\", "cases" + BOUNDARY),
    (rf"\\(?:left|[bB]igg?l){_BAR}", rf"\lvert{BOUNDARY}", ""),
    (rf"\\(?:right|[bB]igg?r){_BAR}", rf"\rvert{BOUNDARY}", ""),
    (rf"\\{_SIZE}{_WHOLE}|\\!", BOUNDARY, ""),
    (rf"\\(?:q?quad|(?:display|text|script)style|(?:no)?limits|nonumber|notag|rm|bf|it){_WHOLE}", " ", ""),
    (r"\\[\s,;:>()\[\]]|[$~\n]|&(?= ?:?=)", " ", ""),
    (r"  +", " ", ""),
    (r"\\_", "_", ""),
    (r"\\(?:mathbbm?|mathds|mathbf|boldsymbol|bm|textbf) ?(?:\{ ?[1I] ?\}|[1I])", _INDICATOR, ""),
    (r"\\(?:text(?:rm|it|bf|sf|tt|normal)?|mbox) ?\{([^{}]*)\}", BOUNDARY, BOUNDARY),
    (rf"\\{_FONT} ?\{{ ?(\\?\w+) ?\}}", BOUNDARY, BOUNDARY),
    (rf"\\{_FONT}{_WHOLE}", BOUNDARY, ""),
    # TeX takes one digit for each argument: \frac12 is a half.
    (r"\\[dtc]?frac ?(\d)(?!\.\d)", r"\frac{", "}"),
    (r"(?<=\\frac\{\d\}) ?(\d)(?!\.\d)", "{", "}"),
)
_PLAIN_RULES = rules(
    ("([yfp])\u0302", r"\hat ", ""),
    (rf"\\(?:wide)?hat ?\{{[ {BOUNDARY}]*([yfp](?:_\w)?)[ {BOUNDARY}]*\}}", r"\hat ", ""),
    (r"\\(?:wide)?hat ?([yfp])", BOUNDARY, "hat" + BOUNDARY),
    (r"`+|\\\n", " ", ""),
    (r"\bself\.|(?<=\blambda)_(?![\w{\\+-])", "", ""),
    (r"\bo(?:\.w\b\.?|/w\b)", "otherwise", ""),
    (r"\b[lL]og_(\d+|[a-z])\b", "log_{", "}"),
    (r"\bln(\d+)\b", "ln ", ""),
    # As in TeX, y_if(x_i) is y_i times f(x_i).
    (r"(_[\dijn])(?=(?:y[tfs]?|[tfsazuvmx])(?![A-Za-z\d]))", "", BOUNDARY),
)


@dataclass
class Source:
    text: str
    origins: list[int]  # for each character, its position in the text as typed

    def rewrite(self, rules: list[_Rule]) -> None:
        for pattern, before, after in rules:
            # Backwards, so that the earlier matches stay where they were found.
            for match in reversed(list(pattern.finditer(self.text))):
                start, end = match.span()
                kept = slice(*match.span(1)) if pattern.groups else slice(0, 0)
                here = [self.origins[start]]
                self.origins[start:end] = here * len(before) + self.origins[kept] + here * len(after)
                self.text = self.text[:start] + before + self.text[kept] + after + self.text[end:]


def normalise(text: str) -> Source:
    source = Source(text, list(range(len(text)))) if text.isascii() else _spell_out_unicode(text)
    source.rewrite(_SPACE_RULES)
    if re.search(r"\\[^\r\n]|\$", text):
        source.rewrite(_LATEX_RULES)
    source.rewrite(_PLAIN_RULES)
    return source


def _spell_out_unicode(text: str) -> Source:
    pieces: list[tuple[str, int]] = []
    for script, run in groupby(enumerate(text), key=lambda item: _script(item[1])):
        spelled = [(_spell_out(character), position) for position, character in run]
        pieces += [(script + "{", spelled[0][1]), *spelled, ("}", spelled[-1][1])] if script else spelled
    return Source("".join(piece for piece, _ in pieces), [place for piece, place in pieces for _ in piece])


def _script(character: str) -> str:
    """The TeX mark for a raised or a lowered character, and "" for any other."""
    kind = unicodedata.decomposition(character).partition(" ")[0]
    return {"<super>": "^", "<sub>": "_"}.get(kind, "")


def _spell_out(character: str) -> str:
    if character in _CHARACTERS:
        return _CHARACTERS[character]
    plain = unicodedata.normalize("NFKC", character)
    numerator, slash, denominator = plain.partition("⁄")
    if slash:
        return rf"\frac{{{numerator}}}{{{denominator}}}"
    return "".join(_CHARACTERS.get(part, part) for part in plain)
