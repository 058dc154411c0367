"""The licences of what a site or an offline file carries. Their wording is taken from installed packages."""

from functools import cache
from importlib.metadata import distribution

_FONTS = (
    "The KaTeX fonts\nCopyright (c) 2009-2010 Design Science, Inc.\nCopyright (c) 2014-2018 Khan Academy,\n"
    "with Reserved Font Names KaTeX_AMS, KaTeX_Caligraphic, KaTeX_Fraktur, KaTeX_Main, KaTeX_Math, KaTeX_SansSerif,\n"
    "KaTeX_Script, KaTeX_Size1 to KaTeX_Size4 and KaTeX_Typewriter\n"
    "Source Sans, in a site's app\nCopyright (c) Adobe, with Reserved Font Name Source"
)
# For each part: its notice; a package with a file that has the same licence; and the words with which that starts.
_PARTS = (
    (
        "plotly.js\nCopyright (c) Plotly, Inc. Its script ends with the notices of the libraries in it.",
        "plotly",
        "LICENSE.txt",
        "Permission is hereby",
    ),
    ("D3, within plotly.js\nCopyright (c) Michael Bostock", "contourpy", "LICENSE", "Redistribution and use"),
    ("KaTeX\nCopyright (c) Khan Academy and other contributors", "plotly", "LICENSE.txt", "Permission is hereby"),
    (_FONTS, "matplotlib", "LICENSE_STIX", "SIL OPEN FONT LICENSE Version 1.1"),
)


@cache
def licences() -> str:
    """
    >>> "SIL OPEN FONT LICENSE" in licences()
    True
    """
    parts = []
    for notice, package, name, start in _PARTS:
        text = next(file for file in distribution(package).files or () if file.name == name).read_text("utf-8")
        parts.append(f"{notice}\n\n{text[text.index(start) :].strip()}\n")
    return f"\n{'=' * 79}\n\n".join(parts)
