"""The bar of pages, and the page that the visitor is on."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from calib_core.views.visit import VIEWS
from pages._ui.desk import attend, part
from pages._ui.overrun import within_the_time_limit
from pages._ui.screen import Place, Screen


def run_pages(pages: Mapping[str, tuple[str, Callable[[Any], None]]]) -> None:
    """Show the bar and the present page. `pages` maps each path to a title, and a function that takes its screen."""
    standing = attend(list(pages))
    place, page = Place(standing.serial, standing.visit), standing.visit.page
    titles = [[path, title] for path, (title, _) in pages.items()]
    with st.container(key="pages"):
        bar = {"kind": "nav", "page": None, "key": "nav", "name": "go", "serial": standing.serial}
        part("nav", bar | {"label": pages[page][0], "options": titles, "value": page})
    # Each page has a place of its own, so that nothing of the last one lingers while this one is computed.
    places = {path: st.container(key="page") if path == page else st.empty() for path in pages}
    with places[page], within_the_time_limit(place):
        pages[page][1](Screen.of(standing) if page in VIEWS else place)
