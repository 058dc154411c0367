"""Pick a loss or type one, and see what was understood."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from calib_core import CATALOG, InputError, Loss
from calib_core.views.loss_choice import LossChoice, ThresholdChoice
from pages._ui.loss_notes import loss_notes
from pages._ui.messages import note, refusal
from pages._ui.url import Link

C = TypeVar("C", bound=LossChoice)
T = TypeVar("T", bound=ThresholdChoice)
_TYPED = "your formula"
_HELP = (
    "In the margin `a`, or in the label `y` and the score `t`. Other letters become sliders. "
    "LaTeX, NumPy and PyTorch spellings work too."
)
_REFUSED = "refused formula"


def loss_picker(link: Link[C], shown: Loss | None = None) -> DeltaGenerator:
    """One row of controls, with `shown` typeset. Returns a container for the page's own controls."""
    view, memory = link.view, st.session_state
    loss = view.chosen

    def choose(*texts: str) -> None:
        try:
            link.change_loss(lambda view: view.with_loss(*texts))
            memory.pop(_REFUSED, None)
        except InputError as error:
            memory[_REFUSED] = ((view.loss, view.neg), texts, error)

    def typed() -> None:
        choose(memory["formula"], memory["negative side"] if view.neg else "")

    def pick() -> None:
        typed() if memory["catalogue"] == _TYPED else choose(memory["catalogue"], "")

    # A refused formula stays in the box, beside the last good figures, until the loss changes.
    refused_at, texts, error = memory.get(_REFUSED, (None, (), None))
    if refused_at != (view.loss, view.neg):
        texts, error = (loss.entry.formula if loss.entry else view.loss, view.neg), None
    _offer("formula", texts[0])
    memory["catalogue"] = loss.entry.name if loss.entry else _TYPED

    menu, boxes, typeset, spare = st.columns([1.9, 3, 3.3, 3.1], vertical_alignment="bottom")
    menu.selectbox("Pick a loss", [*(entry.name for entry in CATALOG), _TYPED], key="catalogue", on_change=pick)
    row = boxes.container(horizontal=True, wrap=False)
    row.text_input("L(+1, t)" if view.neg else "or type one", key="formula", on_change=typed, help=_HELP)
    if view.neg:
        _offer("negative side", texts[1])
        row.text_input("L(−1, t)", key="negative side", on_change=typed)
    typeset.container(key="understood").latex((shown or loss).latex)
    with st.container():
        if error:
            refusal(error)
        for remark in loss_notes(view):
            note(remark)
    return spare.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")


def _offer(key: str, text: str) -> None:
    """Set a text box only when its content should change, so that a rerun never wipes out typing."""
    if key not in st.session_state or st.session_state.get(f"{key} offered") != text:
        st.session_state[key] = st.session_state[f"{key} offered"] = text


def loss_list(label: str, chosen: Sequence[str], most: int, binding: dict[str, Any]) -> None:
    """Several losses, each picked from the catalogue or typed."""
    options = list(dict.fromkeys([*(entry.name for entry in CATALOG), *chosen]))
    hint = "Pick a loss, or type a formula"
    st.multiselect(
        label, options, placeholder=hint, accept_new_options=True, max_selections=max(most, len(chosen)), **binding
    )


def weight_toggle(link: Link[T], forced: bool = False) -> None:
    st.toggle(
        "Weight by cost",
        help="Multiplies L(+1, t) by 2(1 − γ) and L(−1, t) by 2γ. It changes nothing at γ = ½.",
        disabled=forced,
        **link.bind_to("weighted", link.view.weighted or forced, lambda view, on: replace(view, weighted=on)),
    )


def parameter_boxes(link: Link[C]) -> None:
    """The loss's parameters, on a page that has no room for their sliders."""
    for name, value in link.view.chosen.params.items():
        binding = link.bind_to(f"p.{name}", float(value), partial(_with_parameter, name))
        st.number_input(f"Parameter `{name}` of the loss", step=0.1, format="%g", **binding)


def _with_parameter(name: str, view: C, value: float) -> C:
    return view.moved({f"p.{name}": value})
