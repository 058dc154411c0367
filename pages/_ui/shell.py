"""The frame around every page."""

from collections.abc import Hashable
from html import escape
from pathlib import Path

from pages._host import Block, st
from pages._ui import dispatcher

_STYLE = (Path(__file__).parent / "shell.css").read_text("utf-8")


def page_style() -> None:
    st.html(f"<style>{_STYLE}{dispatcher.STYLE}</style>")


def heading(title: str, hint: str) -> None:
    """A page's title, and one sentence on what to try."""
    st.html(f'<div class="calib-heading"><h1>{escape(title)}</h1><p>{escape(hint)}</p></div>')


def room(key: str, content: Hashable) -> Block:
    """A container for one of several contents. Each has its own, so the last does not linger while this is computed."""
    seen = st.session_state.setdefault(f"contents of {key}", {})
    seen[content] = True
    return {each: st.container(key=key) if each == content else st.empty() for each in seen}[content]


def drop_down(label: str) -> Block:
    """A menu of controls. Its key keeps it open when a reply moves it on the page."""
    return st.popover(label, key=f"menu {label}")


def opened(title: str, at_first: bool = False) -> Block | None:
    """A folded section, if it is open. Its content then costs nothing until someone wants it."""
    section = st.expander(title, expanded=at_first, key=f"fold {title}", on_change="rerun")
    return section if section.open else None
