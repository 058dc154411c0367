"""The live panel as a component."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from calib_core import InputError
from calib_core.app.runtime.limits import BusyError, UnfinishedError
from calib_core.app.runtime.pools import put_last
from calib_core.app.views.panel import Panel, View
from calib_core.figures import assets, payload
from calib_core.figures.scene import Scene
from pages._host import host, st
from pages._ui.messages import refusal, showing_progress
from pages._ui.screen import Screen

_SCRIPT = assets.player_script() + (Path(__file__).parent / "mount.js").read_text("utf-8")
_PLAYER = host.component("calib_player", _SCRIPT, assets.player_file("player.css"))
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
    content = {"page": screen.visit.page, "serial": screen.serial, "picture": picture, "lecture": lecture}
    _PLAYER(key=key, data=[host.PATHS | content])

    def sending() -> Iterator[None]:
        with st.container(key=f"unseen-{name}"):
            yield from _sending_frames(shown, f"{key}-{screen.serial // _ACTIONS_PER_KEY}")
            if following:
                yield from _sending_ahead(*following, screen.serial)

    return lambda: host.afterwards(sending())


def _sending_frames(panel: Panel, key: str) -> Iterator[None]:
    for at, stops in enumerate(panel.frame_stops()):
        with suppress(BusyError):  # That slider then answers on release, and the next may fare better.
            yield from host.mailing_frames(f"{key}-{at}", panel.frames_wanted(stops))


def _sending_ahead(panel: Panel, lecture: dict[str, Any], serial: int) -> Iterator[None]:
    put_last()
    with suppress(InputError, UnfinishedError):  # It is reported if that slide is turned to.
        host.mail(f"ahead-{serial}", [{"serial": serial, "picture": panel.picture(), "lecture": lecture}])
        yield from _sending_frames(panel, f"ahead-{serial}")
