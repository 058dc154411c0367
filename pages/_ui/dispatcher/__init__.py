"""Python's end of the dispatcher, which takes the visitor's actions from the browser and answers them."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from calib_core.app.course.front import read_front
from calib_core.app.navigation.visit import Action, Visit
from calib_core.app.runtime.limits import too_slow
from calib_core.app.runtime.pools import put_first
from calib_core.figures import assets
from pages._host import host, st

Width = int | Literal["stretch", "content"]
# The browser sends any further ones again.
MAX_ACTIONS_PER_RUN = 64
_STANDING = "standing"


def _file(name: str) -> str:
    return (Path(__file__).parent / name).read_text("utf-8")


STYLE, _PART = _file("controls.css"), host.component("calib_part", _file("part.js"))
_SCRIPTS = ("dispatcher.js", "steps.js", "notices.js", "controls.js", "list.js", "focus.js", "start.js")
_SCRIPT = "\n".join([*map(assets.player_file, ("dom.js", "progress.js")), *map(_file, _SCRIPTS)])
_DISPATCHER = host.component("calib_dispatcher", _SCRIPT)


class Standing(NamedTuple):
    """The visit after the first `serial` actions, and the addresses that the browser may not have been told yet."""

    serial: int
    visit: Visit
    addresses: tuple[tuple[int, str], ...] = ()


def part(key: str, data: dict[str, Any], width: Width = "stretch") -> None:
    """Put a control, or a message for the dispatcher, on the page. `data["kind"]` says which."""
    _PART(key=key, data=[data], width=width)


def attend(paths: list[str]) -> Standing:
    """Apply what the visitor has done since the last run, and tell the browser. `paths` are those of the pages."""
    with st.container(key="unseen-dispatcher"):
        message = _DISPATCHER(key="dispatcher", on_message_change=lambda: None).get("message")
        path, query = host.arrival()
        put_first("lecture=1" in query.split("&"))
        standing: Standing = st.session_state.get(_STANDING) or _arrival(path if path in paths else paths[0], query)
        actions: list[Action] = []
        # A message that does not have the shape that the dispatcher gives it is ignored.
        with suppress(KeyError, TypeError, ValueError):
            standing, actions = _unanswered(standing, message, paths)
        put_first("lecture=1" in re.split("[?&]", standing.visit.address))
        # Nothing in here lets Streamlit stop the run, so an action is applied whole or not at all.
        for action in actions[:MAX_ACTIONS_PER_RUN]:
            serial, visit = standing.serial + 1, _after(standing.visit, action)
            standing = Standing(serial, visit, (*standing.addresses, (serial, visit.address)))
        st.session_state[_STANDING] = standing
        receipt = {"serial": standing.serial, "visit": standing.visit.packed(), "addresses": standing.addresses}
        more, course = len(actions) > MAX_ACTIONS_PER_RUN, read_front().items[0].id
        part("receipt", {"kind": "receipt", "more": more, "course": course, **receipt})
    return standing


def _arrival(path: str, query: str) -> Standing:
    """The start of a visit, at the link that the browser opened."""
    if host.has_overrun():
        return Standing(0, Visit(path, {path: query}))
    return Standing(0, Visit().after(Action(path, "open", query)))


def _after(visit: Visit, action: Action) -> Visit:
    return visit.refusing(action, too_slow()) if host.has_overrun() else visit.after(action)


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
