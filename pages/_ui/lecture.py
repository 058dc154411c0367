"""The lecture view: one slide of a page, filling the screen."""

from pathlib import Path

import streamlit as st

from calib_core.views.panel import View
from pages._ui.live import live_panel
from pages._ui.loss_notes import reading_notes
from pages._ui.screen import Screen

_STYLE = (Path(__file__).parent / "lecture.css").read_text("utf-8")


def lecture_view(screen: Screen[View]) -> bool:
    """Draw the lecture view if the URL asks for it, and say whether it did."""
    view = screen.view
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
        "notes": " ".join([*screen.notes, *reading_notes(view)]),
    }
    # Streamlit typesets them here, and mount.js copies them onto the slide.
    with st.container(key="unseen-formulas"):
        for latex in slide.panel.view.typeset(slide.panel.charts):
            st.latex(latex)
    figures = st.container()
    if slide.question:
        text, figures = figures.columns([5, 7])
        with text.container(key="lecture-text"):
            st.markdown(slide.question)
            st.container(key="lecture-answer").markdown(slide.answer)
    with figures:
        live_panel(screen, slide.panel, name="lecture", lecture=lecture)()
    return True
