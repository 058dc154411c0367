"""The frame around every page."""

from pathlib import Path

import streamlit as st

_STYLE = (Path(__file__).parent / "shell.css").read_text("utf-8")


def heading(title: str, hint: str) -> None:
    """A page's title, and one sentence on what to try."""
    st.html(f"<style>{_STYLE}</style>")
    st.html(f'<div class="calib-heading"><h1>{title}</h1><p>{hint}</p></div>')
