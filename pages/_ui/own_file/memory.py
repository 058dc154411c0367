"""What a visitor's session holds of their file, and the work on it that is under way."""

import streamlit as st

from calib_core import InputError
from calib_core.app.views.real_data import Outcome
from pages._ui.messages import showing_progress

# The session's keys. Those that start with "uploaded " go when the file is removed.
UPLOAD, OUTCOME, REFUSED = "uploaded file", "uploaded outcome", "uploaded refusal"
READING, COMPARING, PRESSED = "uploaded reading", "uploaded comparing", "uploaded and compared"


def kept_outcome() -> Outcome | None:
    outcome: Outcome | None = st.session_state.get(OUTCOME, (None, None))[1]
    return outcome


def stop_comparing() -> None:
    if COMPARING in st.session_state:
        st.session_state.pop(COMPARING)[1].cancel()


def forget() -> None:
    stop_comparing()
    for key in [key for key in st.session_state if str(key).startswith("uploaded ")]:
        del st.session_state[key]


def finish(task_key: str, result_key: str) -> InputError | None:
    """Wait for the task kept under `task_key`, and keep its result beside what described the task."""
    memory = st.session_state
    about, task = memory[task_key]
    with showing_progress():
        outcome = task.outcome()
    if not isinstance(outcome, InputError):
        memory[result_key] = about, outcome
    del memory[task_key]
    return outcome if isinstance(outcome, InputError) else None
