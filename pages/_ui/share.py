"""Ways to take a view away: its link, the lecture view, an offline file, and Python."""

from pathlib import Path

import streamlit as st

from calib_core.views.costs import Costs
from calib_core.views.explorer import Explorer
from calib_core.views.offline import offline_file
from pages._ui.url import Link, V

_COPY = (Path(__file__).parent / "copy_link.js").read_text("utf-8")


def share_menu(link: Link[V]) -> None:
    view = link.view
    with st.container(key="share", width="content"):
        menu = st.popover("Share", key="share menu", on_change="rerun")
    if not menu.open:
        return
    with menu:
        st.components.v2.component("calib_copy_link", js=_COPY, isolate_styles=False)()
        st.button("Lecture view", width="stretch", on_click=_start_lecture, args=(link,))
        if isinstance(view, Explorer | Costs):
            name = f"calib-{view.path() or 'explorer'}.html"
            st.download_button(
                "Offline HTML file", lambda: offline_file(view), name, "text/html", on_click="ignore", width="stretch"
            )
        st.caption("The arrow beside a figure's title saves it as SVG, PNG or CSV.")
        if snippet := view.snippet():
            with st.expander("This view in Python"):
                st.code(snippet)


def _start_lecture(link: Link[V]) -> None:
    link.set(lecture=True, slide=0)
    st.session_state["share menu"] = False
