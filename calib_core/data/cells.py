"""What a single cell can be: missing, a number in some notation, or text. And how messages quote cells."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from calib_core._util.arrays import Index, Mask

# Joins the cells of a column, which are held as UTF-8: a str takes four bytes a character if one is an emoji.
END = b"\0"
DASHES = {"-", "--", "–", "—", "−"}
ABSENT = {"", "na", "n/a", "n.a", "n.a.", "#n/a", "#na", "<na>", "nan", "null", "\\n", "?", "."}
# The further spellings can be real categories, so they mean "missing" only among numbers.
MISSING = ABSENT | DASHES | {"none", "nil", "missing", "unknown", "(blank)", "(null)", "..", "..."}

_CURRENCY = r"(?:US|[ACR]|NZ|HK)?\$|[€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"
_AFFIX = rf"(?:[-+−–()%\s]|{_CURRENCY}){{0,12}}"
_AMOUNT = re.compile(rf"'?({_AFFIX})([.,]?\d(?:[\d.,'’\s]{{0,400}}\d)?\.?(?:[eE][-+]?\d+)?)({_AFFIX})", re.ASCII)
ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_SIGNS = {"#": 1.0, "+#": 1.0, "-#": -1.0, "#-": -1.0, "(#)": -1.0}
# Typographic spaces, and the full-width forms of East Asian keyboards.
PLAIN = dict.fromkeys((0xA0, 0x2009, 0x202F, 0x3000), 0x20) | {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_GRAMMARS = {
    mark: re.compile(rf"(?:\d*|{grouped})(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")
    for mark, grouped in {
        ".": r"[1-9]\d?\d?([,'’ ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}",
        ",": r"[1-9]\d?\d?([.'’ ])\d{3}(?:\1\d{3})*",
    }.items()
}
# No list of such words is complete. They only add to what gaps and arithmetic show.
_TOTALS = "(grand |sub-? ?)?total[es]?|sum|(zwischen|gesamt)?summe|(ins)?gesamt(ergebnis)?|totaal|total général"
_STATISTICS = "average|avg|mean|median[ae]?|médiane|moyenne|mittel(wert)?|durchschnitt|m(in|ax)(imum)?|count|anzahl"
TOTAL = re.compile(rf"({_TOTALS})\s*(\(.*\))?\s*:?", re.IGNORECASE)
SUMMARY_WORD = re.compile(rf"\b({_TOTALS}|{_STATISTICS}|ergebnis|std|stdev|sd|variance)\b", re.IGNORECASE)


def shown(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= 50 else text[:49] + '…'}”"


def listed(texts: Sequence[str], most: int = 8) -> str:
    return ", ".join(map(shown, texts[:most])) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def folded(text: str) -> str:
    """The form in which names and categories are compared."""
    plain = " ".join(unicodedata.normalize("NFC", text).translate(PLAIN).replace("\u200b", "").split())
    return plain.casefold().removesuffix(".")


@dataclass(frozen=True, eq=False)
class Text:
    """Each row's index into the sorted `levels`, or −1 where it is missing."""

    codes: Index
    levels: tuple[str, ...]

    def __getitem__(self, rows: Mask | Index | slice) -> "Text":
        return Text(self.codes[rows], self.levels)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + text_bytes(self.levels)


def text_bytes(texts: Iterable[str]) -> int:
    """The memory of some strings, and of a pointer to each."""
    return sum(sys.getsizeof(text) + 8 for text in texts)


class Form(NamedTuple):
    """Where the digits of a cell lie, and the decimal marks with which they make a number."""

    digits: slice
    sign: float
    unit: str
    marks: str


def form_of(cell: str) -> Form | None:
    if not (match := _AMOUNT.fullmatch(cell)):
        return None
    around = f"{match[1]}#{match[3]}".replace("−", "-").replace("–", "-")
    units = re.findall(f"{_CURRENCY}|%", around)
    sign = _SIGNS.get(re.sub(rf"{_CURRENCY}|[%\s]", "", around))
    marks = "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(match[2]))
    if sign is None or not marks or len(units) > 1:
        return None
    return Form(slice(*match.span(2)), sign, "".join(units), marks)


def is_number(cell: str) -> bool:
    return form_of(cell.translate(PLAIN)) is not None


def is_word(cell: str) -> bool:
    return cell.casefold() not in MISSING and not is_number(cell)
