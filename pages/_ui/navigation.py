"""The navigation bar, and links from one page to another."""

from collections.abc import Callable

import streamlit as st

from calib_core.views.panel import View

ARRIVING = "arriving"
_PAGES, _CURRENT = "pages", "current page"


def run_pages(pages: dict[str, tuple[str, Callable[[], None]]]) -> None:
    """Show the bar, and the page that the URL names. `pages` maps each path to a title and a function."""
    memory = st.session_state
    memory[_PAGES] = {
        path: st.Page(show, title=title, url_path=path or None, default=not path)
        for path, (title, show) in pages.items()
    }
    page = st.navigation(list(memory[_PAGES].values()), position="top")
    memory[ARRIVING] = memory.get(_CURRENT, page.url_path) != page.url_path
    memory[_CURRENT] = page.url_path
    page.run()


def go_to(path: str, label: str, query: dict[str, str] | None = None) -> None:
    st.page_link(st.session_state[_PAGES][path.strip("/")], label=label, query_params=query)


def page_link(view: View, label: str) -> None:
    """A link to exactly this state. It is never empty, since an empty one reopens a page as it was left."""
    go_to(view.path(), label, view.to_query() or {"lecture": "0"})
