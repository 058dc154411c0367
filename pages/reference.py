"""For looking things up: notation, the catalogue, conventions and credits."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from calib_core.views import reference
from pages._ui.navigation import page_link
from pages._ui.shell import heading

_STYLE = (Path(__file__).parent / "_ui" / "reference.css").read_text("utf-8")


def show() -> None:
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="reference"):
        heading("Reference", "")
        st.markdown(" · ".join(f"[{title}](#{anchor})" for anchor, (title, _) in _SECTIONS.items()))
        for anchor, (title, section) in _SECTIONS.items():
            st.header(title, anchor=anchor)
            section()


def _catalogue() -> None:
    st.markdown(reference.ABOUT_THE_CATALOGUE)
    with st.container(key="catalogue-cards"):
        for card in reference.catalogue():
            with st.container(border=True, gap="xsmall"):
                st.subheader(card.name, anchor=False)
                st.markdown(f"{card.use}  \n*{card.traits}*")
                st.latex(card.latex)
                page_link(card.view, f"Explore {card.name} →")


_SECTIONS: dict[str, tuple[str, Callable[[], object]]] = {
    "notation": ("Notation", lambda: st.markdown(reference.NOTATION)),
    "catalogue": ("The catalogue", _catalogue),
    "conventions": ("Conventions and pitfalls", lambda: st.markdown(reference.CONVENTIONS)),
    "credits": ("Credits", lambda: st.markdown(reference.CREDITS)),
}
