"""Text copied from a PDF loses its superscripts and subscripts. Find where, and put them back."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum

from calib_core.formula.reading.functions import BRACKETS_OPTIONAL, FUNCTIONS, INVERSES
from calib_core.formula.reading.vocabulary import CONSTANTS, GREEK, GREEK_NAMES, VARIABLE_NAMES


class Evidence(IntEnum):
    FAINT = 0  # worth saying only if the text fails as it stands
    LIKELY = 1  # the text has a sensible reading too
    CLEAR = 2  # nobody writes the other reading this way


@dataclass(frozen=True)
class Repair:
    """Put `replacement` in place of text[start:end]."""

    start: int
    end: int
    replacement: str
    evidence: Evidence


_USUAL_VARIABLES = "azuvxmtsα"
_LETTER = "[A-Za-zα-ωŷ]"
_WORD_START = r"(?<![A-Za-z\\_])(?<![A-Za-z]\.)"
_WORD_END = r"(?![A-Za-z\d_])"
_NUMBER = r"\d++(?:\.\d++)?+"
_GROUP = r"\((?:[^()]++|\([^()]*+\))*+\)"
_MODEL = r"[fh] ?\(x[in]?\)"
_FACTOR = rf"(?:{_NUMBER}|{_MODEL}|y ?(?={_MODEL})|y{_GROUP}|{_GROUP}|\|[^|]+\||(?!log|ln|exp|max|min){_LETTER})"
_EXPONENT = rf"(?:\d-)?{_FACTOR}{{1,6}}(?:/(?:{_NUMBER}|(?!e){_LETTER}{_WORD_END}))?"
_FUNCTION = "|".join(
    sorted(BRACKETS_OPTIONAL | {"σ", "Φ", "sigmoid", "relu", "max", "softplus"}, key=len, reverse=True)
)
_WORDS = {*FUNCTIONS, *GREEK_NAMES, *VARIABLE_NAMES, *CONSTANTS, "eps", "else", "elsewhere", "if", "for"}


def lost_scripts(text: str, variables: Collection[str] = (), given: Collection[str] = ()) -> list[Repair]:
    """The places where `text` seems to have lost a raised or lowered part, from left to right.

    `variables` are the names that it was read in, if it could be read. `given` names are never refused.

    >>> repaired("1/(1+ez)2", lost_scripts("1/(1+ez)2"))
    '1/(1+e^z)^2'
    """
    flat = _Flat(text, variables, given)
    found = [
        *flat.exponentials(),
        *flat.functions(),
        *flat.names(),
        *flat.brackets(),
        *flat.negative_powers(),
        *flat.spaced_squares(),
    ]
    repairs: list[Repair] = []
    for repair in sorted(found, key=lambda repair: (repair.start, -repair.end)):
        if not repairs or repair.start >= repairs[-1].end:
            repairs.append(repair)
    return repairs


def repaired(text: str, repairs: Collection[Repair]) -> str:
    for repair in sorted(repairs, key=lambda repair: -repair.start):
        text = text[: repair.start] + repair.replacement + text[repair.end :]
    return " ".join(text.split())


def _plain(character: str) -> str:
    """One character for one, so that positions hold. A script that survived stays what it is."""
    if character in "−–":
        return "-"
    if character.isspace():
        return " "
    return (
        unicodedata.normalize("NFKC", character)[0] if "<font>" in unicodedata.decomposition(character) else character
    )


class _Flat:
    """A text, with one search for each thing that can carry a script."""

    def __init__(self, typed: str, variables: Collection[str], given: Collection[str]) -> None:
        self.typed, self.given = typed, given
        self.text = re.sub(r"(?<!\S)#.*", lambda comment: " " * len(comment[0]), typed)
        self.text = "".join(map(_plain, self.text))
        letters = {name: letter for letter, name in GREEK.items()} | {"f(x)": "f", "yhat": "ŷ"}
        used = "".join(letter for name in variables if len(letter := letters.get(name, name)) == 1)
        declared = re.match(rf"[^()=]*\((?:y, ?)?({_LETTER})[;)][^=]*=", self.text)
        self.variables = used.replace("y", "") or _USUAL_VARIABLES + "fŷ" + (declared[1] if declared else "")
        self.variable = f"[{self.variables}]"

    def _varies(self, part: str) -> bool:
        letters = re.sub(r"\\?[A-Za-z]{2,}", lambda word: "" if word[0].lstrip("\\") in _WORDS else word[0], part)
        return re.search(self.variable, letters) is not None

    def _raised(self, exponent: str) -> str:
        exponent = re.sub(rf"({self.variable}|[)|])([2-9])", r"\1^\2", exponent)
        return f"^{exponent}" if len(exponent) == 1 or re.fullmatch(_GROUP, exponent) else f"^({exponent})"

    def exponentials(self) -> Iterator[Repair]:
        """ez, e−z, e2z, 2e−2z, ce−yt and e − z."""
        pattern = rf"{_WORD_START}(?P<factor>[A-Za-z]??)e(?P<gap> ?)(?P<sign>(?:- ?)?)(?P<power>{_EXPONENT}){_WORD_END}"
        for match in re.finditer(pattern, self.text):
            factor, gap, sign, power = match.group("factor", "gap", "sign", "power")
            word = re.split(r"[^A-Za-z\d]", match[0])[0]
            if word != "e" and word.rstrip("0123456789") in _WORDS - {"e"}:
                continue
            # Ordinary words hold an e too: leak, temp, decay.
            ends_in_variable = re.fullmatch(rf"[A-Za-z]{{0,2}}{self.variable}", power) and power not in _WORDS
            if (
                len(power) > 1
                and power.isalpha()
                and power.isascii()
                and not (ends_in_variable and (sign or not factor))
            ):
                continue
            if not self._varies(power):
                continue
            start = match.end("factor")
            in_number = self.text[:start][-1:] in set("0123456789.") and not gap and power[0].isdigit()
            if in_number and (self.typed[start + 1] not in "−–" or re.search(r"\b1$", self.text[:start])):  # 1e-3z
                continue
            simple = re.fullmatch(rf"(?:{_NUMBER})?y?(?:{self.variable}\d?|{_MODEL})", power)
            if sign == "- " and self.typed[match.start("sign")] == "-":
                evidence = Evidence.FAINT
            elif factor or gap or sign or not simple or word in self.given:
                evidence = Evidence.LIKELY
            else:
                evidence = Evidence.CLEAR
            times = "*" if factor or in_number else ""
            space = " " if self.text[match.end() :][:1].isalpha() else ""
            yield Repair(start, match.end(), f"{times}e{self._raised(sign.strip() + power)}{space}", evidence)

    def functions(self) -> Iterator[Repair]:
        """cos2z, cos2(z), tan−1 z and coskz."""
        argument = rf"{_GROUP}|(?:{_NUMBER})?{_LETTER}?{self.variable}[2-9]?{_WORD_END}"
        pattern = rf"{_WORD_START}(?P<name>{_FUNCTION})(?P<power>[2-9]|(?<=log)10|-1|) ?(?P<argument>{argument})"
        for match in re.finditer(pattern, self.text):
            name, power, value = match.group("name", "power", "argument")
            word = re.split(r"[^A-Za-z\d]", match[0])[0]
            call = name + (value if value.startswith("(") else f"({value})")
            if power == "-1":
                if name in INVERSES:
                    yield Repair(*match.span(), INVERSES[name] + call[len(name) :], Evidence.FAINT)
            elif word in self.given or word in _WORDS or word in ("cost", "costs"):
                continue
            elif not name.isascii():  # σ2 could also be a variance, and σz is a product.
                if power and value.startswith("("):
                    yield Repair(*match.span(), f"{call}^{power}", Evidence.FAINT)
            elif not power:
                yield Repair(*match.span(), call, Evidence.LIKELY)
            elif name + power in FUNCTIONS:
                yield Repair(*match.span(), name + power + call[len(name) :], Evidence.CLEAR)
            elif word != "ln" + power:  # ln2 (1 - z) starts with a number.
                yield Repair(*match.span(), f"{call}^{power}", Evidence.CLEAR)

    def names(self) -> Iterator[Repair]:
        """0.1z2, z3, zp and kz2, and k2 beside k. With a sibling, as in a1 and a2, the digit is a subscript."""
        for match in re.finditer(rf"{_WORD_START}({_LETTER}?)({_LETTER})([2-9](?:\.\d+)?|[pq]){_WORD_END}", self.text):
            factor, base, power = match.groups()
            if match[0] in _WORDS or factor + base == "ln" or re.search(rf"{_WORD_START}{base}[01]\b", self.text):
                continue
            if base in self.variables and (power[0].isdigit() or not factor):
                evidence = Evidence.LIKELY
            elif power[0].isdigit() and not factor and re.search(rf"{_WORD_START}{base}{_WORD_END}", self.text):
                evidence = Evidence.LIKELY if base != "e" else Evidence.FAINT
            elif power[0].isdigit() and not base.isascii():
                evidence = Evidence.FAINT
            else:
                continue
            space = " " if self.text[match.end() :][:1].isalpha() else ""
            yield Repair(*match.span(), f"{factor}{'*' if factor else ''}{base}^{power}{space}", evidence)

    def spaced_squares(self) -> Iterator[Repair]:
        """0.1z 2, which is refused as it stands."""
        for match in re.finditer(rf"(?<={self.variable})(?<![A-Za-z]{{2}}) ([2-9])(?![\w.^])", self.text):
            yield Repair(*match.span(), f"^{match[1]}", Evidence.FAINT)

    def brackets(self) -> Iterator[Repair]:
        """(1 − z)2, |1 − z|p, (1 + z)1/2, (1 − z)+ and (1 − z)2+."""
        part = r" ?\+(?= ?(?:$|[-+*/^·⋅×,;=)\]}]|\.(?!\d)))"
        number = rf"[13]/2{_WORD_END}|{_NUMBER}(?![\d.]|e-?\d| ?[\[{{_^!]| ?\*\*|(?<=\b1)\()| [2-9](?![\d.]| ?[_^])"
        script = re.compile(rf"(?P<power>{number}|{_LETTER}(?![A-Za-z\d_^(\[{{]))?(?P<part>{part})?")
        for start, end in self._groups():
            match = script.match(self.text, end)
            assert match is not None
            power, is_call = (match["power"] or "").strip(), self.text[:start][-1:].isalpha()
            varies = self._varies(self.text[start:end])
            if re.search("[<>=≤≥]", self.text[start:end]) or not (varies or power[:1].isdigit()):
                continue
            if power.isalpha() and power in f"{self.variables}eyπ":
                continue
            if match["part"] and not is_call:
                # In (1 - z)+-z the plus may only be careless.
                likely = self.text[match.end() :].startswith(" ")
                lowered = "_+" + (self._raised(power) if power else "")
                yield Repair(end, match.end(), lowered, Evidence.LIKELY if likely else Evidence.FAINT)
            elif not is_call and not power and (square := re.match(r"\+([2-9])(?![\w.])", self.text[end:])):
                yield Repair(end, end + square.end(), f"_+^{square[1]}", Evidence.FAINT)
            elif power:
                space = " " if self.text[match.end("power") :][:1].isalpha() else ""
                evidence = Evidence.CLEAR if varies and not power.isalpha() else Evidence.LIKELY
                yield Repair(end, match.end("power"), self._raised(power) + space, evidence)

    def negative_powers(self) -> Iterator[Repair]:
        """(1 + u)−1 and 1 + 2−z. Typesetting spaces a minus sign unless it is raised, so a tight one stands out."""
        if not re.search(r"\S [-+] \S", self.text):
            return
        patterns = rf"(?<=\))-(?:1/2|{_NUMBER}|{_LETTER})", rf"(?:(?<=\+ 2)|(?<=\+ 10)|(?<=^2))-y?{self.variable}"
        for match in re.finditer(rf"(?:{'|'.join(patterns)})(?![\w.^(])", self.text):
            if self.typed[match.start()] != "-":
                yield Repair(*match.span(), self._raised(match[0]), Evidence.LIKELY)

    def _groups(self) -> Iterator[tuple[int, int]]:
        opened = []
        for bracket in re.finditer(r"[()\[\]{}]", self.text):
            if bracket[0] in "([{":
                opened.append(bracket.start())
            elif opened:
                start = opened.pop()
                # Other braces are LaTeX's, and do not show.
                if bracket[0] != "}" or self.text[:start].endswith(("max", "min", "exp")):
                    yield start, bracket.end()
        # Bars that nest cannot be paired this simply.
        if self.text.count("|") == 2:
            yield self.text.index("|"), self.text.rindex("|") + 1
