"""Pick a loss or type one, and see what was understood."""

from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from calib_core import CATALOG, InputError, Loss
from calib_core.views.loss_choice import LossChoice
from pages._ui.messages import note, refusal
from pages._ui.url import Link

C = TypeVar("C", bound=LossChoice)
_TYPED = "your formula"
_REFUSED = "refused formula"


def loss_picker(link: Link[C], shown: Loss | None = None) -> DeltaGenerator:
    """One row of controls, with `shown` typeset. Returns the row's spare column."""
    view, memory = link.view, st.session_state
    loss = view.chosen

    def choose(text: str) -> None:
        try:
            link.change(lambda view: view.with_loss(text))
            memory.pop(_REFUSED, None)
        except InputError as error:
            memory[_REFUSED] = (view.loss, text, error)

    def pick() -> None:
        choose(memory["formula"] if memory["catalogue"] == _TYPED else memory["catalogue"])

    # A refused formula stays in the box, beside the last good figures, until the loss changes.
    refused_at, text, error = memory.get(_REFUSED, (None, "", None))
    if refused_at != view.loss:
        text, error = loss.entry.formula if loss.entry else view.loss, None
    _offer("formula", text)
    memory["catalogue"] = loss.entry.name if loss.entry else _TYPED

    menu, box, typeset, spare = st.columns([2.1, 3.1, 3.6, 2.2], vertical_alignment="bottom")
    names = [*(entry.name for entry in CATALOG), _TYPED]
    menu.selectbox("Pick a loss", names, key="catalogue", on_change=pick)
    box.text_input(
        "or type one",
        key="formula",
        on_change=lambda: choose(memory["formula"]),
        help="In the margin `a`, or in the label `y` and the score `t`. Other letters become sliders. "
        "LaTeX, NumPy and PyTorch spellings work too.",
    )
    typeset.container(key="understood").latex((shown or loss).latex)
    if error:
        refusal(error)
    for remark in loss.notes:
        note(remark)
    return spare


def _offer(key: str, text: str) -> None:
    """Set a text box only when its content should change, so that a rerun never wipes out typing."""
    if key not in st.session_state or st.session_state.get(f"{key} offered") != text:
        st.session_state[key] = st.session_state[f"{key} offered"] = text
