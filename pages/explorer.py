"""The explorer: pick or type a loss, and watch its calibration."""

import streamlit as st

from calib_core import Loss, calibrated_threshold
from calib_core.closed_forms import closed_forms
from calib_core.views.doubt import undecided
from calib_core.views.examples import GALLERY
from calib_core.views.explorer import MAX_COMPARED, Explorer
from calib_core.views.quoting import equals
from calib_core.views.wording import reasoning, witness_place
from pages._ui.examples import example_hint, example_menu
from pages._ui.formula_check import formula_check
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.loss_picker import loss_list, loss_picker, weight_toggle
from pages._ui.messages import plain, steps
from pages._ui.share import share_menu
from pages._ui.shell import heading, opened, tabs
from pages._ui.url import Link

_TABS = {"main": "From loss to bound", "more": "C*, C⁻ and t* against η"}


def show() -> None:
    link = Link(Explorer)
    if lecture_view(link):
        return
    view = link.view
    heading("Is this loss calibrated?", "Drag η and watch the gap H: what a score of the wrong sign must cost.")
    with loss_picker(link, view.effective):
        weight_toggle(link, forced=view.uneven)
        with st.popover("More"):
            _options(link)
    with st.container():
        link.show_notes()
        example_hint(link, GALLERY)
    send_frames = live_panel(link)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(link, _TABS)
        example_menu(link, GALLERY, "Surprises")
        _remedies(link)
    if why := opened("Why this verdict?"):
        with why:
            steps(reasoning(view.calibration))
    if check := opened("Is my formula for C*, H or ψ right?", at_first=bool(view.claim)):
        with check:
            formula_check(link)
    if view.chosen.entry and (about := opened("About this loss")):
        with about:
            _about(view.chosen, view.chosen.entry.use)
    share_menu(link)
    send_frames()


def _options(link: Link[Explorer]) -> None:
    view = link.view
    loss_list("Compare with up to three others", view.compare, MAX_COMPARED - 1, link.bind("compare"))
    st.toggle(
        "Scale each loss to φ(0) = 1",
        help="A loss's size changes its ψ, but not its best scores.",
        **link.bind("scaled"),
    )
    st.toggle("Give the two sides separately", **link.bind_to("sides", bool(view.neg), Explorer.with_two_sides))
    st.toggle("Uneven margin", help="Weights by cost, and stretches one side: 2γ·L(−1, ρt)/ρ.", **link.bind("uneven"))
    st.number_input("Surrogate regret at which to read the bound", 0.0, step=0.01, format="%g", **link.bind("r"))


def _remedies(link: Link[Explorer]) -> None:
    """For a loss that is not calibrated: where it fails, and the threshold at which it does not."""
    cal = link.view.calibration
    if cal.verdict.calibrated is not False or undecided([cal.loss]):
        return
    if witness := cal.verdict.witness:
        place = witness_place(cal, witness.eta)
        st.button(f"Jump to the witness, {place}", on_click=lambda: link.set(eta=witness.eta))
    gamma = calibrated_threshold(cal.loss)
    if gamma is None:
        st.markdown("No γ was found at which it is calibrated.", width="content")
        return
    there = f"calibrated at γ {equals(gamma, cal.threshold)}"
    if link.view.weighted or link.view.uneven:
        # Moving γ would change the weights too, so no button can lead there.
        st.markdown(f"With these weights kept, it is {there}.", width="content")
    else:
        st.button(f"It is {there}", on_click=lambda: link.set(gamma=gamma))


def _about(loss: Loss, use: str) -> None:
    plain(use)
    if forms := closed_forms(loss):
        st.caption(
            "Closed forms of the loss before any scaling or weighting, at γ = ½, for 0 < η < 1 and η ≠ ½. "
            "The figures are computed without them."
        )
    for form in forms:
        st.latex(form.latex, width="content")
