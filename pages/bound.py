"""The bound at work: watch Theorem 1 hold, see where it is tight, and when it improves."""

from html import escape

from calib_core.app.views.bound import TAB_NAMES, Bound
from pages._host import st
from pages._ui.controls import button, one_of, tabs, text_box
from pages._ui.distribution_editor import distribution_editor
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.loss_picker import loss_picker, weight_switch
from pages._ui.messages import note
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import drop_down, heading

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


def show(screen: Screen[Bound]) -> None:
    if lecture_view(screen):
        return
    view = screen.view
    heading("ψ(regret) ≤ surrogate regret", _HINTS[view.tab])
    with loss_picker(screen, view.drawn_loss):
        if view.tab in ("break", "proof"):
            with drop_down("Distribution"):
                distribution_editor(screen)
        with drop_down("More"):
            if view.tab == "rates":
                st.caption("Low noise is shown at γ = ½.")
            else:
                text_box(screen, "gamma", "Threshold γ")
                weight_switch(screen)
            for name in view.chosen.params:
                text_box(screen, f"p.{name}", f"Parameter {name} of the loss")
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(screen, TAB_NAMES)
        _tab_options(screen)
    with st.container():
        screen.show_notes()
        _remarks(screen)
    figures, *beside = st.columns([3, 2] if view.tab == "proof" else 1, gap="large")
    with figures:
        send_frames = live_panel(screen)
    if beside:
        with beside[0]:
            _proof(view)
    with st.expander("What the bound does not say"):
        st.markdown(
            "Both regrets are measured against the best of **all** functions. Inside a small class, such as linear "
            "scores, the surrogate regret may never get near 0, and the surrogate's minimiser can be a poor classifier "
            "even for a calibrated loss. Every number here is computed numerically for the distribution shown, "
            "not estimated from a sample."
        )
    share_menu(screen)
    send_frames()


def _remarks(screen: Screen[Bound]) -> None:
    view = screen.view
    if view.tab not in ("break", "proof"):
        return
    if remarks := " ".join(filter(None, (view.threshold_note, view.mass_note, view.witness_note))):
        note(remarks, "hint")


def _proof(view: Bound) -> None:
    values = view.proof_values()
    with st.container(key="proof", gap="xxsmall"):
        for at, (formula, reason) in enumerate(_CHAIN):
            with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
                st.markdown(f"${formula}$", width="content")
                st.html(f'<b data-mirror="link {at}">{escape(values[at])}</b>', width="content")
            st.html(f'<p class="calib-reason">{reason}</p>')


def _tab_options(screen: Screen[Bound]) -> None:
    if screen.view.tab in ("break", "proof"):
        button(screen, "meet the bound", "Meet the bound at regret ε =")
        text_box(screen, "eps", "Regret ε", width="content", hidden_label=True)
    if screen.view.tab == "rates":
        one_of(screen, "setting", "Setting", {"plain": "Equal costs, γ = ½", "costs": "Costs that vary by example"})
