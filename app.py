"""Calib's navigation. Start it with `calib` or `streamlit run app.py`."""

import streamlit as st

from pages import bound, costs, explorer
from pages._ui.live import plotly_route


def main() -> None:
    st.set_page_config(page_title="Calib", page_icon="📐", layout="wide")
    pages = [
        st.Page(explorer.show, title="Explorer", default=True),
        st.Page(costs.show, title="Costs and noise", url_path="costs"),
        st.Page(bound.show, title="The bound", url_path="bound"),
    ]
    st.navigation(pages, position="top").run()


# With a callable entry point, a deep link cannot bypass this file.
app = st.App(main, routes=[plotly_route()])
