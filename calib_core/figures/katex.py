"""KaTeX, from the installed Streamlit package: a slide or a published page then typesets just as the app does."""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from calib_core._util.errors import InputError

_NOTICE = "/*! KaTeX, https://katex.org. MIT License. Copyright (c) Khan Academy and other contributors. */\n"
_IMPORTS = re.compile(r'(?:import\{[^}]*\}from"[^"]+";)*')
_RULE = re.compile(r"[^{}]+\{[^{}]*\}")
_FONT = re.compile(r"url\(\.\./media/(KaTeX_[\w.-]+)\)")


def _folder() -> Path:
    return Path(str(distribution("streamlit").locate_file("streamlit/static/static")))


def _missing() -> InputError:
    return InputError("This version of Streamlit has no KaTeX that Calib can use. Install the one that Calib requires.")


def version() -> str:
    """It changes whenever the files do."""
    return distribution("streamlit").version


@cache
def script() -> str:
    """A plain script that defines `window.calibKatex`. A module could not be loaded from a disk.

    Streamlit has several versions. The one that suits its style sheet stands at the start of a larger module.
    """
    wanted = re.search(r'katex-version:after\{content:"(.+?)"', style())
    definition = rf"([\w$]+)=\{{version:`{wanted and re.escape(wanted[1])}`.{{0,999}}?__domTree:\{{[^}}]*\}}\}}"
    for path in _folder().glob("js/*katex*.js"):
        if found := re.search(definition, module := _IMPORTS.sub("", path.read_text("utf-8"), 1)):
            body = f"{module[: found.end()]};\nwindow.calibKatex = {found[1]};"
            return f'{_NOTICE}(() => {{"use strict";\n{body}\n}})();'
    raise _missing()


@cache
def style() -> str:
    """Its rules, which name each font as url(fonts/NAME)."""
    sheets = "".join(path.read_text("utf-8") for path in sorted(_folder().glob("css/index.*.css")))
    if not (rules := [rule for rule in _RULE.findall(sheets) if "katex" in rule.lower()]):
        raise _missing()
    return _NOTICE + _FONT.sub(r"url(fonts/\1)", "".join(rules))


def text_font() -> bytes:
    """The font of the app's text, as WOFF2."""
    return next(_folder().glob("media/SourceSansVF-Upright*")).read_bytes()


def fonts() -> dict[str, bytes]:
    """By the name that `style` uses, each font's file."""
    return {f"fonts/{path.name}": path.read_bytes() for path in sorted(_folder().glob("media/KaTeX_*"))}
