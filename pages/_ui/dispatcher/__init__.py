"""The server's end of the dispatcher, which takes the visitor's actions from the browser and answers them."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode, urlsplit

import streamlit as st

from calib_core.app.course.front import read_front
from calib_core.app.navigation.visit import Action, Visit
from calib_core.app.runtime.pools import put_first
from calib_core.figures import assets
from pages._ui.scripts import component

Width = int | Literal["stretch", "content"]
# The browser sends any further ones again.
MAX_ACTIONS_PER_RUN = 64
_STANDING = "standing"


def _file(name: str) -> str:
    return (Path(__file__).parent / name).read_text("utf-8")


STYLE, _PART = _file("controls.css"), _file("part.js")
_SCRIPTS = ("dispatcher.js", "steps.js", "notices.js", "controls.js", "list.js", "focus.js", "start.js")
_SCRIPT = "\n".join([*map(assets.player_file, ("dom.js", "progress.js")), *map(_file, _SCRIPTS)])


class Standing(NamedTuple):
    """The visit after the first `serial` actions, and the addresses that the browser may not have been told yet."""

    serial: int
    visit: Visit
    addresses: tuple[tuple[int, str], ...] = ()


def part(key: str, data: dict[str, Any], width: Width = "stretch") -> None:
    """Put a control, or a message for the dispatcher, on the page. `data["kind"]` says which."""
    component("calib_part", js=_PART)(key=key, data=[data], width=width)


def attend(paths: list[str]) -> Standing:
    """Apply what the visitor has done since the last run, and tell the browser. `paths` are those of the pages."""
    with st.container(key="unseen-dispatcher"):
        dispatcher = component("calib_dispatcher", js=_SCRIPT)
        message = dispatcher(key="dispatcher", on_message_change=lambda: None).get("message")
        put_first(st.query_params.get("lecture") == "1")
        standing: Standing = st.session_state.get(_STANDING) or _arrival(paths)
        actions: list[Action] = []
        # A message that does not have the shape that the dispatcher gives it is ignored.
        with suppress(KeyError, TypeError, ValueError):
            standing, actions = _unanswered(standing, message, paths)
        put_first("lecture=1" in re.split("[?&]", standing.visit.address))
        # Nothing in here lets Streamlit stop the run, so an action is applied whole or not at all.
        for action in actions[:MAX_ACTIONS_PER_RUN]:
            serial, visit = standing.serial + 1, standing.visit.after(action)
            standing = Standing(serial, visit, (*standing.addresses, (serial, visit.address)))
        st.session_state[_STANDING] = standing
        receipt = {"serial": standing.serial, "visit": standing.visit.packed(), "addresses": standing.addresses}
        more, course = len(actions) > MAX_ACTIONS_PER_RUN, read_front().items[0].id
        part("receipt", {"kind": "receipt", "more": more, "course": course, **receipt})
    return standing


def _arrival(paths: list[str]) -> Standing:
    """The start of a visit, at the link that the browser opened. A path that is no page's leads to the first."""
    base = str(st.get_option("server.baseUrlPath")).strip("/")
    whole = urlsplit(st.context.url or "").path.strip("/")
    path = "" if whole == base else whole.rpartition("/")[2]
    opening = Action(path if path in paths else paths[0], "open", urlencode(st.query_params.to_dict()))
    return Standing(0, Visit().after(opening))


def _unanswered(known: Standing, message: Any, paths: list[str]) -> tuple[Standing, list[Action]]:
    """Where to go on from, and the actions still to apply. After a restart, only the browser knows."""
    told = int(message["serial"])
    if known.serial <= told:
        known = Standing(told, Visit.unpacked(message["visit"]))
    actions = [_action(each, paths) for each in message["actions"][known.serial - told :]]
    return known._replace(addresses=tuple(each for each in known.addresses if each[0] > told)), actions


def _action(sent: dict[str, Any], paths: list[str]) -> Action:
    name, value, label = (str(sent.get(field) or "") for field in ("name", "value", "label"))
    return Action(sent["page"] if sent["page"] in paths else paths[0], name, value, label, bool(sent.get("typed")))
