"""The lecture view: one slide of a page, filling the screen."""

from pathlib import Path

import streamlit as st

from pages._ui.live import live_panel
from pages._ui.loss_notes import reading_notes
from pages._ui.url import Link, V

_STYLE = (Path(__file__).parent / "lecture.css").read_text("utf-8")


def lecture_view(link: Link[V]) -> bool:
    """Draw the lecture view if the URL asks for it, and say whether it did."""
    view = link.view
    if not view.lecture:
        return False
    st.html(f"<style>{_STYLE}</style>")
    slides, number = view.slides(), view.slide_number
    slide = slides[number - 1]
    lecture = {
        "title": slide.title,
        "slide": number,
        "count": len(slides),
        "hide": view.hide,
        "notes": " ".join([*link.notes, *reading_notes(view)]),
    }
    figures = st.container()
    if slide.question:
        text, figures = figures.columns([5, 7])
        with text.container(key="lecture-text"):
            st.markdown(slide.question)
            st.container(key="lecture-answer").markdown(slide.answer)
    with figures:
        live_panel(link, slide.panel, name="lecture", lecture=lecture)()
    return True
