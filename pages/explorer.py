"""The explorer: pick or type a loss, and watch its calibration."""

import streamlit as st

from calib_core.closed_forms import closed_forms
from calib_core.views.explorer import Explorer
from pages._ui.live import live_panel
from pages._ui.loss_picker import loss_picker
from pages._ui.messages import plain
from pages._ui.shell import heading, tabs
from pages._ui.url import Link

_TABS = {"main": "From loss to bound", "more": "C*, C⁻ and t* against η"}


def show() -> None:
    link = Link(Explorer)
    view = link.view
    heading("Is this loss calibrated?", "Drag η and watch the gap H: what a score of the wrong sign must cost.")
    spare = loss_picker(link, view.effective)
    spare.toggle(
        "Weight by cost",
        help="Multiplies L(+1, t) by 2(1 − γ) and L(−1, t) by 2γ. It changes nothing at γ = ½.",
        **link.bind("weighted"),
    )
    with st.container():
        link.show_notes()
    send_frames = live_panel(link)
    tabs(link, _TABS)
    with st.expander("Why this verdict?"):
        plain(view.calibration.verdict.reason)
        st.number_input(
            "Surrogate regret used in the verdict",
            0.0,
            1e300,
            step=0.01,
            format="%g",
            width=280,
            **link.bind("r"),
        )
    if entry := view.chosen.entry:
        with st.expander("About this loss"):
            plain(entry.use)
            if forms := closed_forms(view.chosen):
                st.caption("Closed forms at γ = ½, for 0 < η < 1 and η ≠ ½. The figures are computed without them.")
            for form in forms:
                st.latex(form.latex, width="content")
    send_frames()
