"""The live panel as a Streamlit component."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from calib_core import InputError
from calib_core.app.runtime.limits import BusyError, UnfinishedError
from calib_core.app.runtime.pools import put_last
from calib_core.app.views.panel import Panel, View
from calib_core.figures import assets, payload
from calib_core.figures.scene import Scene
from pages._server.figure_files import FIGURE_PATH
from pages._server.katex_script import KATEX_PATH
from pages._server.plotly_script import CORE_PATH
from pages._ui.messages import refusal, showing_progress
from pages._ui.screen import Screen
from pages._ui.scripts import component

_SCRIPT = assets.player_script() + (Path(__file__).parent / "mount.js").read_text("utf-8")
_STYLE = assets.player_file("player.css")
# Frames follow the picture in components of their own, so that the picture never waits for them.
_DELIVER_FRAMES = """export default ({ data }) => {
  (window.calibMail ??= []).push(data);
  window.dispatchEvent(new Event("calib-mail"));
};"""
# Streamlit sends only a reference to a message that the browser last said it had, and the page dies if that has
# expired meanwhile. So frames change their key well before `maxCachedMessageAge` in config.toml can be reached.
_ACTIONS_PER_KEY = 10


def live_panel(
    screen: Screen[View],
    panel: Panel | None = None,
    name: str = "panel",
    lecture: dict[str, Any] | None = None,
    following: tuple[Panel, dict[str, Any]] | None = None,
) -> Callable[[], None]:
    """Draw the panel. Call the result last on the page: it sends the sliders' frames, then the `following` slide."""
    shown = panel or Panel(screen.view)
    key = f"{name}-{type(screen.view).__name__}"
    try:
        with showing_progress():
            picture = shown.picture()
    except InputError as error:
        if not lecture:
            refusal(error)
            return lambda: None
        # The lecture goes on, and its slide says what is wrong.
        picture = payload.picture(Scene({}, str(error), "doubt"), [], "", "")
    player = component("calib_player", _SCRIPT, _STYLE)
    paths = {"plotly": CORE_PATH, "katex": KATEX_PATH, "printer": FIGURE_PATH, "page": screen.visit.page}
    player(key=key, data=[paths | {"serial": screen.serial, "picture": picture, "lecture": lecture}])

    def send_frames() -> None:
        with st.container(key=f"unseen-{name}"):
            _send_frames(shown, f"{key}-{screen.serial // _ACTIONS_PER_KEY}")
            if following:
                _send_ahead(*following, screen.serial)

    return send_frames


def _send_frames(panel: Panel, key: str) -> None:
    for at, stops in enumerate(panel.frame_stops()):
        with suppress(BusyError):  # That slider then answers on release, and the next may fare better.
            component("calib_frames", js=_DELIVER_FRAMES)(key=f"{key}-{at}", data=panel.frames(stops))


def _send_ahead(panel: Panel, lecture: dict[str, Any], serial: int) -> None:
    put_last()
    with suppress(InputError, UnfinishedError):  # It is reported if that slide is turned to.
        slide = {"serial": serial, "picture": panel.picture(), "lecture": lecture}
        component("calib_frames", js=_DELIVER_FRAMES)(key=f"ahead-{serial}", data=[slide])
        _send_frames(panel, f"ahead-{serial}")
