"""A visitor's own table. It stays in their session's memory, and never reaches a link, a cache or the disk."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from calib_core import InputError
from calib_core.runtime.upload_task import UploadTask
from calib_core.runtime.uploads import dataset_of, table_of
from calib_core.views.real_data import Outcome, Settings, compare
from pages._server.internals import free_uploads
from pages._server.upload_bytes import expect_an_upload
from pages._ui.messages import note, plain, refusal, showing_progress

if TYPE_CHECKING:
    from calib_core.data.table import Table

# The session's keys. Those that start with "uploaded " go when the file is removed.
_TABLE, _OUTCOME, _REFUSED = "uploaded table", "uploaded outcome", "uploaded refusal"
_READING, _COMPARING, _TRIES = "uploaded reading", "uploaded comparing", "upload number"
_BUSY_HELP = "If a large file fails to arrive, other visitors' files are being read. Try again in a minute."
_TARGETS = ("an outcome Z", "a label and a cost")


def kept_outcome() -> Outcome | None:
    outcome: Outcome | None = st.session_state.get(_OUTCOME, (None, None))[1]
    return outcome


def _stop_comparing() -> None:
    if _COMPARING in st.session_state:
        st.session_state[_COMPARING][1].cancel()


def _forget() -> None:
    _stop_comparing()
    for key in [key for key in st.session_state if str(key).startswith("uploaded ")]:
        del st.session_state[key]


def _finish(task_key: str, result_key: str) -> InputError | None:
    """Wait for the task kept under `task_key`, and keep its result beside what described the task."""
    memory = st.session_state
    about, task = memory[task_key]
    with showing_progress():
        outcome = task.outcome()
    if not isinstance(outcome, InputError):
        memory[result_key] = about, outcome
    del memory[task_key]
    return outcome if isinstance(outcome, InputError) else None


def _uploader() -> None:
    from calib_core.data.table import MAX_BYTES, MAX_COLUMNS, MAX_ROWS

    memory = st.session_state
    if _READING in memory:
        name = memory[_READING][0]
        if error := _finish(_READING, _TABLE):
            memory[_REFUSED] = f"{name} was not read. {error}"
        st.rerun()
    expect_an_upload()
    file = st.file_uploader(
        f"A CSV or TSV file of up to {MAX_ROWS:,} rows and {MAX_COLUMNS} columns",
        key=f"upload {memory.get(_TRIES, 0)}",
        help=_BUSY_HELP,
        max_upload_size=-(-MAX_BYTES // 10**6),
    )
    if file:
        memory[_READING] = file.name, UploadTask(partial(table_of, file.getvalue()))
        # A new key gives an empty uploader, which holds no bytes.
        memory[_TRIES] = memory.get(_TRIES, 0) + 1
        free_uploads()
        st.rerun()
    if _REFUSED in memory:
        note(memory[_REFUSED], "error")


def uploaded_table() -> Table | None:
    """The uploader, or the table read from it. The table outlasts the uploader, which another tab would clear."""
    memory = st.session_state
    if _TABLE not in memory:
        _uploader()
        return None
    table: Table = memory[_TABLE][1]
    with st.container(horizontal=True, vertical_alignment="center"):
        plain(f"{memory[_TABLE][0]}: {table.row_count:,} rows. A link to this page does not include it.")
        st.button("Remove the file", on_click=_forget)
    if table.notes:
        note(" ".join(table.notes), "hint")
    return table


def _kept(name: str) -> dict[str, Any]:
    """Keeps a widget's value while another tab is shown, until the file is removed."""
    return {"key": f"uploaded {st.session_state[_TABLE][0]} {name}", "persist_state": "session"}


def _roles(table: Table) -> dict[str, Any]:
    """Which column is what. A role that is still open is None."""
    roles: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if st.selectbox("Each row has", _TARGETS, **_kept("target")) == _TARGETS[0]:
            roles["outcome"] = st.selectbox("Outcome", table.columns, None, **_kept("outcome"))
            roles["gamma"] = st.number_input("Cost of acting γ", value=0.0, step=1.0, format="%g", **_kept("gamma"))
        else:
            roles["label"] = st.selectbox("Label", table.columns, None, **_kept("label"))
            roles["cost"] = st.selectbox("Cost of a mistake", table.columns, None, **_kept("cost"))
            roles["positive"] = (
                st.text_input("Label to act on", placeholder="1, yes or true", **_kept("positive")) or None
            )
            roles["gamma"] = 0.0
        roles["weight"] = st.selectbox("Row weights", table.columns, None, placeholder="None", **_kept("weight"))
    free = [
        name
        for name in table.columns
        if name not in [roles.get(role) for role in ("outcome", "label", "cost", "weight")]
    ]
    roles["features"] = st.multiselect("Features", free, placeholder="All other columns", **_kept("features")) or None
    return roles


def uploaded_outcome(table: Table, settings: Settings) -> Outcome | None:
    """The controls for an uploaded table, and the comparison once it has been asked for."""
    memory, roles = st.session_state, _roles(table)
    ready = all(roles[role] for role in ("outcome", "label", "cost") if role in roles)
    if st.button("Compare", type="primary", disabled=not ready):
        _stop_comparing()
        memory[_COMPARING] = (roles, settings), UploadTask(lambda: compare(dataset_of(table, roles), settings))
    if _COMPARING in memory and (error := _finish(_COMPARING, _OUTCOME)):
        refusal(error)
    if _OUTCOME in memory and memory[_OUTCOME][0] != (roles, settings):
        note("The results below are for your earlier choices. Press Compare to update them.")
    return kept_outcome()
