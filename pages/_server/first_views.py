"""A class opens one link. The first visitor's page is drawn, and its messages are sent again to the others."""

import threading
from collections.abc import Callable, Hashable
from copy import deepcopy
from typing import Any, NamedTuple

import streamlit as st

from calib_core.course import changes
from calib_core.runtime.pools import one_run
from pages._server import internals

LINKS_KEPT = 16


class _FirstView(NamedTuple):
    messages: list[Any]
    session_state: dict[str, Any]
    course: changes.Seen


_kept: dict[Hashable, _FirstView] = {}
_guard = threading.Lock()


def draw_or_repeat(draw: Callable[[], None]) -> None:
    """One run of a page. A visitor's first must depend on nothing but the link and the course."""
    # With fast reruns, a visitor's next action could get into the session's state while that is being kept for others.
    first_run = None if st.get_option("runner.fastReruns") else internals.first_run()
    if not first_run:
        with one_run():
            return draw()
    link = st.context.url, tuple(st.query_params.to_dict().items())
    if (known := _kept.get(link)) and changes.is_unchanged(known.course):
        _keep(link, known)
        first_run.session_state.update(deepcopy(known.session_state))
        return first_run.send(known.messages)
    with one_run() as run, changes.watching() as course, first_run.recording() as messages:
        draw()
    # The next visitor may find the server less busy.
    if not run.was_cut_short and internals.suit_any_session(messages):
        _keep(link, _FirstView(messages, deepcopy(first_run.session_state), course))
    return None


def _keep(link: Hashable, view: _FirstView) -> None:
    with _guard:
        _kept.pop(link, None)
        _kept[link] = view
        if len(_kept) > LINKS_KEPT:
            del _kept[next(iter(_kept))]
