"""Messages that may quote what a user typed. They bypass Markdown, so that it stays text."""

from html import escape
from typing import Literal

import streamlit as st

from calib_core import InputError


def note(text: str, kind: Literal["note", "hint", "error"] = "note", code: str | None = None) -> None:
    role = "alert" if kind == "error" else "status"
    pointer = f"<pre>{escape(code)}</pre>" if code else ""
    st.html(f'<div class="calib-message calib-{kind}" role="{role}">{escape(text)}{pointer}</div>')


def refusal(error: InputError) -> None:
    note(str(error), "error", error.pointer)


def plain(text: str) -> None:
    st.html(f'<p class="calib-plain">{escape(text)}</p>')


def steps(texts: list[str]) -> None:
    st.html(f"<ol>{''.join(f'<li>{escape(text)}</li>' for text in texts)}</ol>")
