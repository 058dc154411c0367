"""Ways to take a view away: its link, the lecture view, a slide, an offline file, and Python."""

from uuid import uuid4

import streamlit as st

from calib_core import InputError
from calib_core.app.navigation.sitemap import page_of, slide_of, snippet_of
from calib_core.app.views.decks import SLIDE_PAGES, Decks
from calib_core.app.views.panel import View
from calib_core.export.offline import offline_file
from pages._ui.controls import button
from pages._ui.copy_button import copy_button
from pages._ui.messages import refusal, showing_progress
from pages._ui.screen import Screen
from pages._ui.scripts import component

_SAVE = """export default ({ data: [data] }) => {
  if (window.calibSaved !== data) setTimeout(() => document.querySelector(".st-key-save-file button")?.click(), 100);
  window.calibSaved = data;
};"""
_WANTED, _BUILT = "offline file wanted", "offline file built"


def share_menu(screen: Screen[View]) -> None:
    view = screen.view
    with st.container(key="share", width="content", horizontal=True, gap="xsmall"):
        if not isinstance(view, Decks):  # That page has a larger one.
            button(screen, "start lecture", "Present")
        menu = st.popover("Share", key="share menu", on_change="rerun")
    if not menu.open:
        _forget_the_file()
        return
    with menu:
        copy_button("Copy link")
        if type(view) in SLIDE_PAGES.values():
            copy_button("Copy as a slide", slide_of(view), is_main=False)
        with st.container():
            _offline(view)
        st.caption("The arrow beside a figure's title saves it as PDF, pgfplots, SVG, PNG or CSV.")
        if snippet := snippet_of(view):
            with st.expander("This view in Python"):
                st.code(snippet)


def _forget_the_file() -> None:
    for key in (_WANTED, _BUILT):
        st.session_state.pop(key, None)


def _offline(view: View) -> None:
    """The file is built in the run itself: a deferred download could show neither progress nor a failure."""
    memory = st.session_state
    if _BUILT in memory and memory[_BUILT][0] != view:
        _forget_the_file()
    place = st.empty()
    if _BUILT not in memory and place.button("Offline HTML file", width="stretch"):
        memory[_WANTED] = uuid4().hex
    if _WANTED not in memory:
        return
    try:
        with showing_progress():
            memory[_BUILT] = memory.get(_BUILT) or (view, offline_file(view))
    except InputError as error:
        _forget_the_file()
        refusal(error)
        return
    name = f"calib-{page_of(view).name}.html"
    place.download_button(
        "Save the offline file", memory[_BUILT][1], name, "text/html", "save-file", on_click="ignore", width="stretch"
    )
    with st.container(key="unseen-save"):
        component("calib_save", js=_SAVE)(data=[memory[_WANTED]])
