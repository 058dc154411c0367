"""The bar of pages, and the page that the visitor is on."""

from collections.abc import Callable, Mapping
from typing import Any

from calib_core.app.navigation.sitemap import PAGES
from calib_core.app.runtime.limits import NEEDS_A_SERVER, too_slow
from pages._host import host, st
from pages._ui.dispatcher import attend, part
from pages._ui.messages import note
from pages._ui.overrun import within_the_time_limit
from pages._ui.screen import Place, Screen
from pages._ui.shell import room


def run_pages(shows: Mapping[str, Callable[[Any], None]]) -> None:
    """Show the bar and the present page. `shows` maps each path to the function that draws that page's screen."""
    standing = attend(list(PAGES))
    place, page = Place(standing.serial, standing.visit), PAGES[standing.visit.page]
    titles = [[each.path, each.title, each.group] for each in PAGES.values() if each.path in shows]
    with st.container(key="pages"):
        bar = {"kind": "nav", "page": None, "key": "nav", "name": "go", "serial": standing.serial}
        part("nav", bar | {"label": page.title, "options": titles, "value": page.path})
    with room("page", page.path), within_the_time_limit(place):
        if page.path not in shows:
            note(NEEDS_A_SERVER)
            return
        if host.has_overrun() and not standing.visit.refusals:
            raise too_slow()
        screen = Screen.of(standing) if page.view else None
        with room("page-or-slide", bool(screen and screen.view.lecture)):
            shows[page.path](screen or place)
