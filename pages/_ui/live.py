"""The live panel as a Streamlit component."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from calib_core import InputError
from calib_core.figures import assets
from calib_core.views.panel import Panel
from calib_core.views.work import BusyError, reporting
from pages._ui.messages import refusal, showing_progress, stop_if_replaced
from pages._ui.plotly_script import CORE_PATH
from pages._ui.url import Link, V

_MOUNT = (Path(__file__).parent / "mount.js").read_text("utf-8")
# Frames follow the picture in components of their own, so that the picture never waits for them.
_COURIER = """export default ({ data }) => {
  (window.calibMail ??= []).push(data);
  window.dispatchEvent(new Event("calib-mail"));
};"""


def live_panel(
    link: Link[V], panel: Panel | None = None, name: str = "panel", lecture: dict[str, Any] | None = None
) -> Callable[[], None]:
    """Draw the panel. Call the result last on the page: it sends the sliders' frames."""
    shown = panel or Panel(link.view)
    key = f"{name}-{link.kind.__name__}"

    def receive() -> None:
        changes = st.session_state[key]["report"]["changes"]
        link.try_change(lambda view: view.moved(changes))

    try:
        with showing_progress():
            picture = shown.picture()
    except InputError as error:
        refusal(error)
        if lecture:  # Its own buttons belong to the panel that could not be drawn.
            st.button("Leave the lecture view", on_click=lambda: link.set(lecture=False, slide=0))
        return lambda: None
    report: dict[str, Any] = st.session_state.get(key, {}).get("report") or {}
    player = st.components.v2.component(
        "calib_player",
        css=assets.player_file("player.css"),
        js=assets.player_script() + _MOUNT,
        isolate_styles=False,
    )
    envelope = {"plotly": CORE_PATH, "serial": report.get("serial", 0), "player": report.get("player")}
    player(
        key=key,
        data=envelope | {"picture": picture, "lecture": lecture},
        on_report_change=receive,
    )

    def send_frames() -> None:
        courier = st.components.v2.component("calib_frames", js=_COURIER, isolate_styles=False)
        with st.container(key=f"unseen-{name}"), reporting(stop_if_replaced), suppress(BusyError):
            for slider in shown.sliders:
                courier(key=f"{key}-{slider.key}", data=shown.frames({slider.key: slider.stops}))

    return send_frames
