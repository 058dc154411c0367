"""Cut normalised text into tokens. Every word is a NAME until `words` has looked at its context."""

import re

from calib_core.formula.reading.limits import MAX_NAME_LENGTH
from calib_core.formula.reading.normalise import BOUNDARY, ROW_BREAK, Source
from calib_core.formula.reading.tokens import Token
from calib_core.formula.reading.vocabulary import GREEK_NAMES

# (type, usual spelling): the other spellings.
_SYNONYMS = {
    ("PLUS", "+"): "",
    ("MINUS", "-"): "",
    ("TIMES", "*"): r"\cdot \times \ast",
    ("SLASH", "/"): r"\div",
    ("POWER", "^"): "**",
    ("UNDERSCORE", "_"): "",
    ("COMPARE", "<"): r"\lt",
    ("COMPARE", ">"): r"\gt",
    ("COMPARE", "<="): r"≤ ⩽ ≦ \le \leq \leqslant \leqq",
    ("COMPARE", ">="): r"≥ ⩾ ≧ \ge \geq \geqslant \geqq",
    ("COMPARE", "!="): r"≠ <> \ne \neq \not=",
    ("COMPARE", "=="): "",
    ("COMPARE", "="): "",
    ("DEFINE", ":="): r"≔ ≜ ≡ \coloneqq \triangleq \equiv \doteq",
    ("ARROW", "->"): r"↦ → \mapsto \to",
    ("IN", "∈"): r"\in",
    ("AND", "&"): "",
    ("AND", "and"): r"&& ∧ \land \wedge",
    ("OR", "or"): r"∨ \lor \vee",
    ("NOT", "not"): r"¬ \neg \lnot",
    ("INVERT", "~"): "",
    ("INVERT", "!"): "",
    ("IF", "if"): "If for when",
    ("ELSE", "else"): "Else",
    ("OTHERWISE", "otherwise"): "Otherwise elsewhere",
    ("COMMA", ","): "",
    ("SEMICOLON", ";"): "",
    ("COLON", ":"): r"\colon",
    ("STOP", "."): "",
    ("OPEN", "("): "",
    ("CLOSE", ")"): "",
    ("OPEN", "["): r"⟦ \lbrack \llbracket",
    ("CLOSE", "]"): r"⟧ \rbrack \rrbracket",
    ("OPEN", "{"): "",
    ("CLOSE", "}"): "",
    ("OPEN", r"\{"): r"\lbrace",
    ("CLOSE", r"\}"): r"\rbrace",
    ("BAR", "|"): r"‖ \| \vert \Vert \mid",
    ("LEFT_FENCE", r"\lvert"): r"\lVert",
    ("RIGHT_FENCE", r"\rvert"): r"\rVert",
    ("LEFT_FENCE", "⌊"): r"\lfloor",
    ("RIGHT_FENCE", "⌋"): r"\rfloor",
    ("LEFT_FENCE", "⌈"): r"\lceil",
    ("RIGHT_FENCE", "⌉"): r"\rceil",
    ("BEGIN", r"\begin{cases}"): r"\begincases",
    ("END", r"\end{cases}"): r"\endcases",
    ("ROW", "\\\\"): ROW_BREAK,
    ("FRACTION", r"\frac"): r"\dfrac \tfrac \cfrac \nicefrac",
    ("FRACTION", r"\binom"): r"\dbinom \tbinom",
    ("OVER", r"\over"): "",
    ("NAME", "inf"): r"\infty",
    ("NAME", "ell"): r"\ell",
    **{("NAME", name): rf"\{name} \var{name}" for name in GREEK_NAMES},
}
_SPELLINGS = {word: token for token, others in _SYNONYMS.items() for word in (token[1], *others.split())}

# Text that is Python goes to `formula.code`. Among notation, as in np.exp(-z)_+, a module's name is only dropped.
_MODULES = "np|numpy|jnp|jax|torch|F|nn|tf|K|math|Math|scipy|sp|special|stats|norm"
_TOKEN = re.compile(
    rf"""(?P<space>[\s{BOUNDARY}]+)
    |(?P<NUMBER>(?:\d+(?:_\d{{3}})*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)
    |(?P<library>(?:{_MODULES})(?:\.[A-Za-z]\w*)+)
    |(?P<NAME>[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)*)
    |(?P<symbol>\\not=|\\[A-Za-z]+|\\.|\*\*|[<>=!:]=|<>|&&|->|.)""",
    re.VERBOSE | re.ASCII,
)


def scan(source: Source) -> list[Token]:
    tokens = []
    gap = ""
    for match in _TOKEN.finditer(source.text):
        kind, text = str(match.lastgroup), match[0]
        if kind == "space":
            gap = "\n" if "\n" in text else text.replace(BOUNDARY, "")[:1]
            continue
        token = Token(kind, text, source.origins[match.start()], gap)
        gap = ""
        if kind != "NUMBER" and len(text) > MAX_NAME_LENGTH:
            raise token.refusal(f"This name is too long: the limit is {MAX_NAME_LENGTH} characters.")
        if text in _SPELLINGS:
            token.type, token.text = _SPELLINGS[text]
        elif kind == "library":
            token.type, token.text, token.library = "NAME", text.rpartition(".")[2], True
            if token.text in ("cdf", "sf", "logcdf", "logsf", "ppf", "isf") and text.split(".")[-2] == "norm":
                token.text = f"norm_{token.text}"
        elif kind == "symbol":
            _read_command(token)
        tokens.append(token)
    return tokens


def _read_command(token: Token) -> None:
    if re.fullmatch(r"\\[A-Za-z]+", token.text):
        # Whether it exists is asked later, since a left-hand side may use any macro.
        token.type, token.text = "COMMAND", token.text[1:]
        return
    shown = token.text if token.text.isprintable() else ascii(token.text)
    raise token.refusal(f"The symbol {shown} (character {token.position + 1}) has no meaning in a formula.")
