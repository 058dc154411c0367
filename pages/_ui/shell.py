"""The frame around every page."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages._ui.url import Link, V

_STYLE = (Path(__file__).parent / "shell.css").read_text("utf-8")


def page_style() -> None:
    st.html(f"<style>{_STYLE}</style>")


def heading(title: str, hint: str) -> None:
    """A page's title, and one sentence on what to try."""
    st.html(f'<div class="calib-heading"><h1>{title}</h1><p>{hint}</p></div>')


def tabs(link: Link[V], names: dict[str, str]) -> None:
    """A switch among the page's sets of figures. Only the chosen set is computed."""
    options = list(names)
    st.segmented_control(
        "Figures",
        options,
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
        **link.bind("tab"),
    )


def opened(title: str, at_first: bool = False) -> DeltaGenerator | None:
    """A folded section, if it is open. Its content then costs nothing until someone wants it."""
    section = st.expander(title, expanded=at_first, key=f"fold {title}", on_change="rerun")
    return section if section.open else None
