"""A visitor's own table. It stays in their session's memory, and never reaches a link, a cache or the disk."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import streamlit as st

from calib_core import InputError
from calib_core.views.real_data import Outcome, Settings, compare
from pages._ui.messages import note, refusal, showing_progress

if TYPE_CHECKING:
    from calib_core.training.table import Table

_TABLE, _OUTCOME = "uploaded table", "uploaded outcome"
_TARGETS = ("an outcome Z", "a label and a cost")


def uploaded_table() -> Table | None:
    """The uploader, and the table in it."""
    from calib_core.training.table import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, read_table

    memory = st.session_state
    label = f"A CSV or TSV file of up to {MAX_ROWS:,} rows and {MAX_COLUMNS} columns"
    file = st.file_uploader(label, max_upload_size=-(-MAX_BYTES // 10**6), key="upload")
    if file is None or memory.get(_TABLE, (None,))[0] != file.file_id:
        memory.pop(_TABLE, None)
        memory.pop(_OUTCOME, None)
    if file is None:
        return None
    try:
        if _TABLE not in memory:
            memory[_TABLE] = file.file_id, read_table(file.getvalue())
    except InputError as error:
        refusal(error)
        return None
    table: Table = memory[_TABLE][1]
    if table.notes:
        note(" ".join(table.notes), "hint")
    return table


def _roles(table: Table) -> dict[str, Any]:
    """Which column is what. A role that is still open is None."""
    roles: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if st.selectbox("Each row has", _TARGETS) == _TARGETS[0]:
            roles["outcome"] = st.selectbox("Outcome", table.columns, None)
            roles["gamma"] = st.number_input("Cost of acting γ", value=0.0, step=1.0, format="%g")
        else:
            roles["label"] = st.selectbox("Label", table.columns, None)
            roles["cost"] = st.selectbox("Cost of a mistake", table.columns, None)
            roles["positive"] = st.text_input("Label to act on", placeholder="1, yes or true") or None
            roles["gamma"] = 0.0
        roles["weight"] = st.selectbox("Row weights", table.columns, None, placeholder="None")
    free = [
        name
        for name in table.columns
        if name not in [roles.get(role) for role in ("outcome", "label", "cost", "weight")]
    ]
    roles["features"] = st.multiselect("Features", free, placeholder="All other columns") or None
    return roles


def uploaded_outcome(table: Table, settings: Settings) -> Outcome | None:
    """The controls for an uploaded table, and the comparison once it has been asked for."""
    from calib_core.training.dataset import make_dataset

    memory, roles = st.session_state, _roles(table)
    ready = all(roles[role] for role in ("outcome", "label", "cost") if role in roles)
    if st.button("Compare", type="primary", disabled=not ready):
        memory.pop(_OUTCOME, None)
        try:
            with showing_progress():
                memory[_OUTCOME] = (roles, settings), compare(make_dataset(table, **roles), settings)
        except InputError as error:
            refusal(error)
    if _OUTCOME not in memory:
        return None
    outcome: Outcome = memory[_OUTCOME][1]
    if memory[_OUTCOME][0] != (roles, settings):
        note("The results below are for your earlier choices. Press Compare to update them.")
    return outcome
