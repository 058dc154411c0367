"""Recognise text that is not a formula, or is one in a language that is not read, and say so."""

import re

from calib_core._util.errors import InputError
from calib_core.formula.reading.normalise import Source

_WHERE = "where(condition, value, otherwise)"
_SIGNS = [
    (re.compile(pattern), message)
    for pattern, message in (
        (r"(?<=\.)_\w{1,30}", "Attribute access ({}) is not part of a formula."),
        (r"\b__\w{1,30}", "{} is a Python internal, not part of a formula."),
        (
            r"(?<![\d.])\.[*/^]|@\(",
            "This is MATLAB syntax ({}). Give only the expression, and write *, / and ^ for .*, ./ and .^",
        ),
        (
            r"\b(?:function|pmax|pmin|ifelse)(?= ?\()",
            "This is R syntax ({}). Give only the expression, with max, min and where, such as max(0, 1 - z).",
        ),
        (
            r"\b(?:Piecewise|If|Which|Boole|UnitStep)(?= ?\[)",
            f"This is Mathematica syntax ({{}}). Write {_WHERE}.",
        ),
        (r"\b[Pp]iecewise\b", f"{{}} is not read. Write {_WHERE}."),
        (r"\?(?=[^?]*:)", f"The form 'condition {{}} value : otherwise' is not read. Write {_WHERE}."),
        (
            r"\\(?:sum|prod|int|Sigma(?=\W?_))(?![A-Za-z])|[∑∏∫]",
            "Leave out the sum or integral ({}): give the loss of one example.",
        ),
        (
            r"\\(?:top|intercal|langle)(?![A-Za-z])|[⊤⟨@]|\^\{?T\}?(?=[ \u200b]*x)|\bdot(?=\()",
            "Vector products ({}) are not read. Write t for the whole score, such as max(0, 1 - y*t).",
        ),
        (r"//|%", "The operator {} is not read. Write floor(u/v) for a whole quotient; leave comments out."),
    )
]


def refuse_foreign(source: Source) -> None:
    for pattern, message in _SIGNS:
        if match := pattern.search(source.text):
            raise InputError(message.format(match[0]), position=source.origins[match.start()])
