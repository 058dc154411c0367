"""Calib's navigation. Start it with `calib` or `streamlit run app.py`."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from pages import bound, costs, exercises, explorer, lessons, reference, training
from pages._ui.navigation import run_pages
from pages._ui.plotly_script import plotly_route, preloading
from pages._ui.shell import page_style
from pages._ui.startup import warmed_up
from pages._ui.upload_bytes import UploadGate, free_stray_uploads

PAGES: dict[str, tuple[str, Callable[[Any], None]]] = {
    "": ("Explorer", explorer.show),
    "costs": ("Costs and noise", costs.show),
    "bound": ("The bound", bound.show),
    "training": ("Training", training.show),
    "lessons": ("Lessons", lessons.show),
    "exercises": ("Exercises", exercises.show),
    "reference": ("Reference", reference.show),
}


def main() -> None:
    st.set_page_config(page_title="Calib", page_icon="📐", layout="wide")
    page_style()
    run_pages(PAGES)
    free_stray_uploads()


# With a callable entry point, a deep link cannot bypass this file.
app = st.App(
    main, routes=[plotly_route()], middleware=[Middleware(UploadGate), Middleware(preloading)], lifespan=warmed_up
)
