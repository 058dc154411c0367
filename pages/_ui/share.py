"""Ways to take a view away: its link, the lecture view, a slide, an offline file, and Python."""

from calib_core.app.navigation.sitemap import slide_of, snippet_of
from calib_core.app.runtime.limits import NEEDS_A_SERVER
from calib_core.app.views.decks import SLIDE_PAGES, Decks
from calib_core.app.views.panel import View
from pages._host import IN_A_BROWSER, st
from pages._ui.controls import button
from pages._ui.copy_button import copy_button
from pages._ui.screen import Screen

if not IN_A_BROWSER:
    from pages._ui.offline_button import forget_the_file, offline_button


def share_menu(screen: Screen[View]) -> None:
    view = screen.view
    with st.container(key="share", width="content", horizontal=True, gap="xsmall"):
        if not isinstance(view, Decks):  # That page has a larger one.
            button(screen, "start lecture", "Present")
        menu = st.popover("Share", key="share menu", on_change="rerun")
    if not menu.open:
        if not IN_A_BROWSER:
            forget_the_file()
        return
    with menu:
        copy_button("Copy link")
        if type(view) in SLIDE_PAGES.values():
            copy_button("Copy as a slide", slide_of(view), is_main=False)
        if IN_A_BROWSER:
            st.caption(f"The arrow beside a figure's title saves it as SVG, PNG or CSV. {NEEDS_A_SERVER}")
        else:
            with st.container():
                offline_button(view)
            st.caption("The arrow beside a figure's title saves it as PDF, pgfplots, SVG, PNG or CSV.")
        if snippet := snippet_of(view):
            with st.expander("This view in Python"):
                st.code(snippet)
