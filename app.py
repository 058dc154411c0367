"""Calib's navigation. Start it with `calib` or `streamlit run app.py`."""

from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware

from calib_core.app.navigation.sitemap import PAGES
from calib_core.app.runtime.pools import one_run
from pages._server.dialogs import without_dialogs
from pages._server.figure_files import figure_route
from pages._server.katex_script import katex_route
from pages._server.plotly_script import plotly_route, preloading
from pages._server.printouts import printout_routes
from pages._server.startup import warmed_up
from pages._server.upload_bytes import UploadGate, free_stray_uploads
from pages._ui.navigation import run_pages
from pages._ui.shell import page_style

_SHOWS = {path: import_module(f"pages.{page.name}").show for path, page in PAGES.items()}


def main() -> None:
    st.set_page_config(page_title="Calib", page_icon="📐", layout="wide")
    page_style()
    with one_run():
        run_pages(_SHOWS)
    free_stray_uploads()


# With a callable entry point, a deep link cannot bypass this file.
app = st.App(
    main,
    routes=[plotly_route(), katex_route(), figure_route(), *printout_routes()],
    middleware=[Middleware(UploadGate), Middleware(preloading), Middleware(without_dialogs)],
    lifespan=warmed_up,
)
