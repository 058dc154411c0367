"""A page's one-click examples."""

from collections.abc import Sequence

import streamlit as st

from calib_core.views.examples import Example
from pages._ui.messages import note
from pages._ui.url import Link, V


def example_menu(link: Link[V], examples: Sequence[Example[V]], label: str = "Examples") -> None:
    def load(example: Example[V]) -> None:
        link.try_change(lambda _: example.view)
        st.session_state["examples"] = False

    with st.popover(label, key="examples", on_change="rerun"):
        for example in examples:
            st.button(example.title, type="tertiary", on_click=load, args=(example,))


def example_hint(link: Link[V], examples: Sequence[Example[V]]) -> None:
    """What to look at, for as long as the page shows an example."""
    for example in examples:
        if example.matches(link.view):
            note(example.text, "hint")
