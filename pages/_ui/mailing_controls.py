"""Controls that the cost page and the training page share."""

from typing import TypeVar

import streamlit as st

from calib_core.costs.noise import FAMILIES
from calib_core.views.mailing_choice import MAX_LOSSES, MailingChoice
from pages._ui.loss_notes import reading_notes
from pages._ui.loss_picker import loss_list, parameter_boxes
from pages._ui.messages import note
from pages._ui.url import Link

M = TypeVar("M", bound=MailingChoice)


def compared_losses(link: Link[M]) -> None:
    names = [loss.name for loss in link.view.compared]
    loss_list(
        "Losses: pick, or type a formula", names, MAX_LOSSES, link.bind_to("losses", names, link.kind.with_losses)
    )


def focus_menu(link: Link[M]) -> None:
    names, binding = (
        [loss.name for loss in link.view.compared],
        link.bind_to("focus", link.view.chosen.name, link.kind.with_focus),
    )
    st.selectbox("Loss in detail", names, label_visibility="collapsed", width=170, **binding)


def noise_menu(link: Link[M]) -> None:
    binding = link.bind_to("noise", link.view.noise, link.kind.with_noise)
    st.selectbox("Noise", list(FAMILIES), format_func=lambda name: FAMILIES[name].label, width=170, **binding)


def shape_boxes(link: Link[M]) -> None:
    """The parameters of the loss in detail, and of the noise."""
    parameter_boxes(link)
    shape = FAMILIES[link.view.noise].defaults
    if "df" in shape:
        st.number_input("Degrees of freedom, above 2", step=0.5, format="%g", **link.bind("df"))
    if "s" in shape:
        st.number_input("Skew s: standard deviation of the logarithm", step=0.1, format="%g", **link.bind("s"))


def draw_again(link: Link[M]) -> None:
    st.button("Draw again", on_click=lambda: link.set(seed=(link.view.seed + 1) % 10**9))


def parameter_notes(link: Link[M]) -> None:
    for loss in link.view.compared:
        if loss.params and not loss.entry:
            values = ", ".join(f"{name} = {value:g}" for name, value in loss.params.items())
            note(f"In {loss.name}, {values}. Settings holds the parameters of the loss in detail.", "hint")
    for remark in reading_notes(link.view):
        note(remark)
