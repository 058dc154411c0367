"""A page as HTML: one of a site, which shares its scripts with the others, or a file that holds them all."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

from calib_core.app.views.panel import Panel
from calib_core.export.site.figures import SiteFigure
from calib_core.export.site.grids import Allowance
from calib_core.export.site.licences import licences
from calib_core.export.site.python.packing import named
from calib_core.figures import assets, katex

_POLICY = (
    "default-src 'none'; img-src data: blob: https:; style-src 'unsafe-inline'{0}; font-src data:{0}; script-src {1}"
)
# On a disk, some browsers count no other file as 'self'.
_OWN_FILES = " 'self' file:"


class PageOption(NamedTuple):
    """One answer in a row of choices: the row's URL key and name, then the answer's value and name."""

    key: str
    row: str
    value: str
    label: str


class Variant(NamedTuple):
    """One of the panels that a page can show. `formula` is LaTeX; `lecture` has a slide's words."""

    panel: Panel
    allowance: Allowance
    options: tuple[PageOption, ...] = ()
    formula: str = ""
    lecture: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Document:
    """`body` is HTML. If there are `variants`, it has an element with the id "panel". `kind` is for the style sheet."""

    title: str
    kind: str
    body: str
    variants: tuple[Variant, ...] = ()


def _own_file(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


def _script() -> str:
    return "\n".join([assets.player_script(), *map(_own_file, ("theme.js", "figure.js", "site.js"))])


def _style() -> str:
    return assets.player_file("player.css") + _own_file("layout.css") + _own_file("site.css")


@cache
def shared_files() -> dict[str, tuple[str, bytes]]:
    """By its role, each file that a site's pages share: its path and its content."""
    return {
        "plotly": named("assets", "plotly.js", assets.plotly_core(assets.plotly_script())),
        "katex": named("assets", "katex.js", katex.script().encode()),
        "script": named("assets", "calib.js", _script().encode()),
        "style": named("assets", "calib.css", (katex.style() + _style()).encode()),
        "typography": named("assets", "katex.css", katex.style().encode()),
        **{name: (f"assets/{name}", font) for name, font in katex.fonts().items()},
    }


def _json(value: object) -> str:
    # With every < escaped, no typed text can end the script element.
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def figure_file(figure: SiteFigure) -> tuple[str, bytes]:
    """A script, since a page that is opened from a disk may load nothing else."""
    content = _json({"picture": figure.picture, "frames": b64encode(figure.frames).decode()})
    return named("figures", "js", f"document.currentScript.figure = {content};\n".encode())


def in_a_site(document: Document, figures: Sequence[SiteFigure], root: str, header: str, footer: str) -> str:
    """`root` leads from the page to the site's folder. The first picture is in the page, so it waits for no frames."""
    paths = {role: root + path for role, (path, _) in shared_files().items()}
    sources = [{"src": root + figure_file(figure)[0]} for figure in figures]
    head = f'<link rel="stylesheet" href="{paths["style"]}">\n'
    head += "".join(f'<script defer src="{paths[role]}"></script>\n' for role in ("katex", "script"))
    if figures:
        sources[0]["picture"] = figures[0].picture
        head += f'<link rel="preload" as="script" href="{paths["plotly"]}">\n'
    data = _data(document, figures, sources, {"plotly": paths["plotly"]})
    return _page(document, _POLICY.format(_OWN_FILES, _OWN_FILES), head, header, footer + data)


def as_one_file(document: Document, figures: Sequence[SiteFigure]) -> str:
    """
    >>> "<h1>Notes</h1>" in as_one_file(Document("Notes", "text", "<h1>Notes</h1>"), [])
    True
    """
    fonts = katex.fonts()
    typography = re.sub(
        r"url\((fonts/.+?)\)",
        lambda font: f"url(data:font/woff2;base64,{b64encode(fonts[font[1]]).decode()})",
        katex.style(),
    )
    sources = [{"picture": each.picture, "frames": b64encode(each.frames).decode()} for each in figures]
    plotly = {"packedPlotly": b64encode(assets.plotly_core_gzipped()).decode()} if figures else {}
    scripts = f"<script>{katex.script()}</script>\n<script>\n{_script()}</script>"
    ending = (
        _data(document, figures, sources, plotly) + scripts + f"\n<template id=licences>{escape(licences())}</template>"
    )
    return _page(document, _POLICY.format("", "'unsafe-inline'"), f"<style>{typography}{_style()}</style>", "", ending)


def _data(
    document: Document, figures: Sequence[SiteFigure], sources: Sequence[dict[str, str]], rest: dict[str, str]
) -> str:
    variants = [
        {"options": it.options, "formula": it.formula, "lecture": it.lecture, **source}
        | {"steps": figure.steps, "fixed": figure.fixed and f"Held fixed here: {figure.fixed}."}
        for it, figure, source in zip(document.variants, figures, sources, strict=True)
    ]
    return f'<script type="application/json" id="figures">{_json({"variants": variants, **rest})}</script>\n'


def _page(document: Document, policy: str, head: str, header: str, ending: str) -> str:
    parts = {"title": escape(document.title), "kind": document.kind, "body": document.body}
    return Template(_own_file("page.html")).substitute(parts, policy=policy, head=head, header=header, ending=ending)
