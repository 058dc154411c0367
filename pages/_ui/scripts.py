"""Calib's JavaScript, as Streamlit components."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st


@cache
def component(name: str, js: str, css: str | None = None) -> Callable[..., Any]:
    """The function that puts this script on a page. It is registered once, since that is slow for a long script.

    Give it `data` as bytes or in a list. Streamlit loads pandas and Arrow, 60 MB, to look at anything else.
    """
    return st.components.v2.component(name, js=js, css=css, isolate_styles=False)
