"""Choosing which column is what, and comparing the methods on the result."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from calib_core import InputError
from calib_core.app.runtime.upload_task import UploadTask
from calib_core.app.runtime.uploads import dataset_of
from calib_core.app.views import preview
from calib_core.app.views.real_data import Outcome, compare
from calib_core.app.views.state import write_number
from calib_core.app.views.training import Training
from pages._ui.controls import text_box
from pages._ui.messages import bullets, note, plain, refusal
from pages._ui.own_file.memory import COMPARING, OUTCOME, PRESSED, UPLOAD, finish, kept_outcome, stop_comparing
from pages._ui.screen import Screen

if TYPE_CHECKING:
    from calib_core.data.table import Table

_TARGETS = ("an outcome Z", "a label and a cost", "a label and four costs")
_FOUR_COSTS = ("False positive", "False negative", "True positive", "True negative")
_PLAN = "uploaded plan"
_GAMMA_HELP = "Enter what acting really costs. Until you do, or if you empty the box, it is near the mean outcome."


def _key(name: str) -> str:
    return f"uploaded {st.session_state[UPLOAD][0]} {name}"


def _kept(name: str) -> dict[str, Any]:
    """Keeps a widget's value while another tab is shown, until the file is removed."""
    return {"key": _key(name), "persist_state": "session"}


def _column(table: Table, label: str, placeholder: str = "Choose a column") -> str | None:
    return st.selectbox(label, table.columns, None, placeholder=placeholder, **_kept(label))


def _gamma(screen: Screen[Training], table: Table, outcome: str | None) -> float | None:
    """It follows the outcome until the visitor enters a value of their own. None while that is refused."""
    gamma = screen.view.own_cost
    if gamma is None:
        gamma = preview.starting_gamma(table, outcome, st.session_state.get(_key("zero"), False))
    text_box(screen, "own_cost", "Cost of acting γ", help=_GAMMA_HELP, value=write_number(gamma))
    return None if screen.visit.refusal("own_cost") else gamma


def _roles(screen: Screen[Training], table: Table) -> dict[str, Any] | None:
    """The arguments of `make_dataset`, or None while a column is still to be chosen."""
    roles: dict[str, Any] = {"gamma": 0.0}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = st.selectbox("Each row has", _TARGETS, **_kept("target"))
        if target == _TARGETS[0]:
            roles["outcome"] = _column(table, "Outcome")
            roles["gamma"] = _gamma(screen, table, roles["outcome"])
        else:
            roles["label"] = _column(table, "Label")
            roles["positive"] = st.text_input("Label to act on", placeholder="1, yes or true", **_kept("act")) or None
        if target == _TARGETS[1]:
            roles["cost"] = _column(table, "Cost of a mistake")
        roles["weight"] = _column(table, "Row weights", placeholder="None")
    if target == _TARGETS[2]:
        with st.container(horizontal=True):
            roles["costs"] = [_column(table, f"{kind} cost") for kind in _FOUR_COSTS]
    needed = [*(roles[role] for role in ("outcome", "label", "cost") if role in roles), *roles.get("costs", ())]
    with st.container():
        empty = preview.empty_outcomes(table, roles.get("outcome", ""))
        if empty and st.checkbox(f"Keep the {empty} as 0", **_kept("zero")):
            roles["missing_outcome"] = 0.0
    free = [name for name in table.columns if name not in (*needed, roles["weight"])]
    roles["features"] = st.multiselect("Features", free, placeholder="All other columns", **_kept("features")) or None
    return roles if all(needed) and roles["gamma"] is not None else None


def _plan(table: Table, roles: dict[str, Any] | None) -> preview.Plan:
    memory = st.session_state
    if roles is None or table.doubtful:
        return preview.Plan()
    if memory.get(_PLAN, [None])[0] != (table, roles):
        memory[_PLAN] = (table, roles), preview.plan(table, roles)
    found: preview.Plan = memory[_PLAN][1]
    return found


def uploaded_outcome(screen: Screen[Training], table: Table) -> Outcome | None:
    """The controls for an uploaded table, and the comparison once it has been asked for."""
    memory, roles, settings = st.session_state, _roles(screen, table), screen.view.settings
    plan = _plan(table, roles)
    with st.container(horizontal=True, vertical_alignment="center"):
        # It is not disabled for a refusal, so that a corrected value can be followed by a click at once.
        waits = (roles is None and not screen.visit.refusal("own_cost")) or bool(table.doubtful)
        pressed = st.button("Compare", type="primary", disabled=waits, on_click=memory.update, args=({PRESSED: True},))
        plain(plan.summary)
    if pressed and roles and plan.summary:
        stop_comparing()
        work = UploadTask(lambda: replace(compare(dataset_of(table, roles), settings), table=table))
        memory[COMPARING] = (roles, settings), work
    if COMPARING in memory and (error := finish(COMPARING, OUTCOME)):
        refusal(error)
    if plan.refusal:
        refusal(InputError(plan.refusal))
    if OUTCOME not in memory or memory[OUTCOME][0] != (roles, settings):
        bullets(plan.notes)
        if OUTCOME in memory:
            note("The results below are for your earlier choices. Press Compare to update them.")
    return kept_outcome()
