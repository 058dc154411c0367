"""The reference as a document."""

from collections.abc import Collection
from html import escape
from itertools import groupby
from urllib.parse import urlencode

from calib_core.app.course.prose import as_html
from calib_core.app.views import reference
from calib_core.export.site.document import Document


def reference_document(explored: Collection[str]) -> Document:
    """`explored` names the losses that the site's explorer has."""
    groups = (
        f'<h3>{escape(group)}</h3><div class="cards">{"".join(_card(card, explored) for card in cards)}</div>'
        for group, cards in groupby(reference.catalogue(), key=lambda card: card.group)
    )
    texts = {
        "notation": as_html(reference.NOTATION),
        "catalogue": as_html(reference.ABOUT_THE_CATALOGUE) + "".join(groups),
        "conventions": as_html(reference.CONVENTIONS),
        "credits": as_html(reference.CREDITS),
    }
    index = " · ".join(f'<a href="#{anchor}">{title}</a>' for anchor, title in reference.SECTIONS.items())
    sections = (f'<h2 id="{anchor}">{title}</h2>{texts[anchor]}' for anchor, title in reference.SECTIONS.items())
    return Document("Reference", "reference", f'<h1>Reference</h1><div class="words">{index}{"".join(sections)}</div>')


def _card(card: reference.Card, explored: Collection[str]) -> str:
    link = f'<p><a href="explorer.html?{urlencode({"loss": card.name})}">Explore {escape(card.name)} →</a></p>'
    return f"<article>{as_html(card.markdown)}{link if card.name in explored else ''}</article>"
