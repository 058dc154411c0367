"""The bar of pages, and the page that the visitor is on."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from calib_core.navigation.sitemap import PAGES
from calib_core.runtime.pools import one_run
from pages._ui.desk import attend, part
from pages._ui.overrun import within_the_time_limit
from pages._ui.screen import Place, Screen


@one_run()
def run_pages(shows: Mapping[str, Callable[[Any], None]]) -> None:
    """Show the bar and the present page. `shows` maps each path to the function that draws that page's screen."""
    standing = attend(list(PAGES))
    place, page = Place(standing.serial, standing.visit), PAGES[standing.visit.page]
    titles = [[each.path, each.title] for each in PAGES.values()]
    with st.container(key="pages"):
        bar = {"kind": "nav", "page": None, "key": "nav", "name": "go", "serial": standing.serial}
        part("nav", bar | {"label": page.title, "options": titles, "value": page.path})
    # Each page has a place of its own, so that nothing of the last one lingers while this one is computed.
    seen = st.session_state.setdefault("pages seen", {})
    seen[page.path] = True
    places = {path: st.container(key="page") if path == page.path else st.empty() for path in seen}
    with places[page.path], within_the_time_limit(place):
        shows[page.path](Screen.of(standing) if page.view else place)
