"""The host with a server. `in_a_browser` has the same names."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

import streamlit

from calib_core.app.views.panel import FramesWanted
from pages._host.tree import Page
from pages._server.figure_files import FIGURE_PATH
from pages._server.katex_script import KATEX_PATH
from pages._server.plotly_script import CORE_PATH
from pages._server.printouts import HANDOUT_PATH, SHEET_PATH

__all__ = ["Block", "st"]
# Relative to the app's first page.
PATHS = {"plotly": CORE_PATH, "katex": KATEX_PATH, "printer": FIGURE_PATH}
SHEET, HANDOUT = SHEET_PATH, HANDOUT_PATH + "?deck={}"
_MAIL = """export default ({ data }) => {
  (window.calibMail ??= []).push(data);
  window.dispatchEvent(new Event("calib-mail"));
};"""
# The tree that is being written in place of Streamlit's page, for a published site or an offline file.
paper: ContextVar[Page | None] = ContextVar("paper", default=None)


class _StreamlitOrPaper:
    def __getattr__(self, name: str) -> Any:
        return getattr(paper.get() or streamlit, name)


if TYPE_CHECKING:
    st = streamlit
    Block = streamlit.delta_generator.DeltaGenerator
else:
    st, Block = _StreamlitOrPaper(), object


def has_a_connection() -> bool:
    return not paper.get()


def component(name: str, js: str, css: str | None = None) -> Callable[..., Any]:
    """The function that puts this script on a page. Call this once, on import.

    Give it `data` as bytes or in a list. Streamlit loads pandas and Arrow, 60 MB, to look at anything else.
    """
    registered = cache(lambda: st.components.v2.component(name, js=js, css=css, isolate_styles=False))
    return lambda **spec: page.add("component", name=name, **spec) if (page := paper.get()) else registered()(**spec)


_mail = component("calib_frames", _MAIL)


def arrival() -> tuple[str, str]:
    """The last part of the path that the browser opened, and its query."""
    base = str(st.get_option("server.baseUrlPath")).strip("/")
    whole = urlsplit(st.context.url or "").path.strip("/")
    return "" if whole == base else whole.rpartition("/")[2], urlencode(st.query_params.to_dict())


def has_overrun() -> bool:
    """Whether the last try at this very run had to be ended from outside."""
    return False


def afterwards(steps: Iterable[object]) -> None:
    """Go through work that the page does not wait for. A newer run may end it between any two steps."""
    for _ in () if paper.get() else steps:
        pass


def mail(key: str, data: object) -> None:
    """For the players. It travels apart from their pictures, which so never wait for it."""
    _mail(key=key, data=data)


def mailing_frames(key: str, wanted: FramesWanted) -> Iterator[None]:
    mail(key, wanted.computed())
    yield
