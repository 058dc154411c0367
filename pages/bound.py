"""The bound at work: watch Theorem 1 hold, see where it is tight, and when it improves."""

from html import escape

import streamlit as st

from calib_core.views.bound import Bound
from calib_core.views.panel import Panel
from pages._ui.distribution_editor import distribution_editor, table_problem
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.loss_picker import loss_picker, parameter_boxes, weight_toggle
from pages._ui.messages import note
from pages._ui.share import share_menu
from pages._ui.shell import heading, tabs
from pages._ui.url import Link

_TABS = {"break": "Try to break it", "proof": "The proof", "consistency": "Consistency", "rates": "Low noise"}
_HINTS = {
    "break": "Move the scores, and try to push your classifier into the forbidden region.",
    "proof": "Move the scores, and see which step of the proof gives away how much.",
    "consistency": "Press ▶ beside the step. Then move γ away from ½, and play it again.",
    "rates": "Drag β: with fewer close calls, does the regret fall faster than ψ alone promises?",
}
_CHAIN = (
    (r"\psi(\mathbb E[eW])", "ψ of the regret, where e = 2|η − γ| and W is 1 for a wrong prediction"),
    (r"\le \mathbb E[\psi(e)\,W]", "Jensen: ψ is convex, and ψ(0) = 0"),
    (r"\le \mathbb E[\nu(e)\,W]", "ψ is the hull, under ν"),
    (r"\le \mathbb E[H(\eta)\,W]", "ν takes the smaller side of H"),
    (r"\le \mathbb E[C(\eta, f) - C^*(\eta)]", "A wrong score costs at least H. This is the surrogate regret."),
)


def show() -> None:
    link = Link(Bound)
    if lecture_view(link):
        return
    view = link.view
    heading("ψ(regret) ≤ surrogate regret", _HINTS[view.tab])
    with loss_picker(link, view.drawn_loss):
        if view.tab in ("break", "proof"):
            with st.popover("Distribution"):
                distribution_editor(link)
        with st.popover("More"):
            if view.tab == "rates":
                st.caption("Low noise is shown at γ = ½.")
            else:
                st.number_input("Threshold γ", step=0.05, format="%g", **link.bind("gamma"))
                weight_toggle(link)
            parameter_boxes(link)
    with st.container():
        link.show_notes()
        _remarks(link)
    figures, *beside = st.columns([3, 2] if view.tab == "proof" else 1, gap="large")
    with figures:
        send_frames = live_panel(link)
    if beside:
        with beside[0]:
            _proof(view)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(link, _TABS)
        _tab_options(link)
    with st.expander("What the bound does not say"):
        st.markdown(
            "Both regrets are measured against the best of **all** functions. Inside a small class, such as linear "
            "scores, the surrogate regret may never get near 0, and the surrogate's minimiser can be a poor classifier "
            "even for a calibrated loss. Every number here is computed numerically for the distribution shown, "
            "not estimated from a sample."
        )
    share_menu(link)
    send_frames()


def _remarks(link: Link[Bound]) -> None:
    view = link.view
    if view.tab not in ("break", "proof"):
        return
    if problem := table_problem(link):
        note(f"{problem} The figures show the last good table.", "error")
    if remarks := " ".join(filter(None, (view.threshold_note, view.mass_note, view.witness_note))):
        note(remarks, "hint")


def _proof(view: Bound) -> None:
    values = Panel(view).scene().mirrored
    with st.container(key="proof", gap="xxsmall"):
        for at, (formula, reason) in enumerate(_CHAIN):
            with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
                st.markdown(f"${formula}$", width="content")
                st.html(f'<b data-mirror="link {at}">{escape(values[f"link {at}"])}</b>', width="content")
            st.html(f'<p class="calib-reason">{reason}</p>')


def _tab_options(link: Link[Bound]) -> None:
    if link.view.tab in ("break", "proof"):
        st.button("Meet the bound at regret ε =", on_click=link.try_change, args=(Bound.meeting_the_bound,))
        st.number_input("Regret ε", step=0.1, format="%g", width=130, label_visibility="collapsed", **link.bind("eps"))
    if link.view.tab == "rates":
        names = {"plain": "Equal costs, γ = ½", "costs": "Costs that vary by example"}
        st.radio(
            "Setting",
            list(names),
            format_func=names.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
            **link.bind("setting"),
        )
