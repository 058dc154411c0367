"""The explorer: pick or type a loss, and watch its calibration."""

from calib_core import Loss
from calib_core.app.views.examples import GALLERY
from calib_core.app.views.explorer import Explorer, failure, typeset_closed_forms, verdict_steps
from calib_core.app.views.wording.quoting import equals
from pages._host import st
from pages._ui.controls import button, select, switch, tabs, text_box
from pages._ui.derivation import derivation
from pages._ui.examples import example_hint, example_menu
from pages._ui.formula_check import formula_check
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.loss_picker import loss_list, loss_picker, parameter_boxes, weight_switch
from pages._ui.messages import plain, steps
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import drop_down, heading, opened

_TABS = {"main": "From loss to bound", "more": "C*, C⁻ and t* against η"}
_FLIPS = {"none": "none", "equal": "equally in both classes", "unequal": "at a rate for each class"}


def show(screen: Screen[Explorer]) -> None:
    if lecture_view(screen):
        return
    view = screen.view
    heading("Is this loss calibrated?", "Drag η and watch the gap H: what a score of the wrong sign must cost.")
    with loss_picker(screen, view.weighted_losses[0], share=0.34 if view.offers_cut else 0.27):
        weight_switch(screen, forced=view.uneven)
        if view.offers_cut:
            switch(screen, "cut", "Move the cut", help="Train as before, but predict +1 only above the score t*(γ).")
        with drop_down("More"):
            _options(screen)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(screen, _TABS)
        example_menu(screen, GALLERY, "Surprises")
        _remedies(screen)
    with st.container():
        screen.show_notes()
        example_hint(screen, GALLERY)
    send_frames = live_panel(screen)
    if why := opened("Why this verdict?"):
        with why:
            steps(verdict_steps(view.effective, view.gamma))
    derive = None
    if board := opened("Derive the formulas"):
        with board:
            derive = derivation(screen)
    if check := opened("Is my formula for C*, H or ψ right?", at_first=bool(view.claim)):
        with check:
            formula_check(screen)
    if view.chosen.entry and (about := opened("About this loss")):
        with about:
            _about(view.chosen, view.chosen.entry.about)
    share_menu(screen)
    send_frames()
    if derive:
        derive()


def _options(screen: Screen[Explorer]) -> None:
    view = screen.view
    loss_list(screen, "Compare with up to three others", view.listed_losses)
    parameter_boxes(screen)
    select(screen, "flips", "Flipped labels", _FLIPS, width="content", look="beside")
    switch(screen, "bounded", "Bound the scores by B", help="Regret is then against the best score of size at most B.")
    if not view.cut:
        switch(screen, "p axis", "Show scores as probabilities p = σ(t)", view.in_p)
    switch(
        screen, "scaled", "Scale each loss to φ(0) = 1", help="A loss's size changes its ψ, but not its best scores."
    )
    if not view.wrong_sign:
        switch(screen, "wrong_sign", "Show the wrong sign and the gap on the conditional risk")
    switch(screen, "two sides", "Give the two sides separately", bool(view.neg))
    switch(screen, "uneven", "Uneven margin", help="Weights by cost, and stretches one side: 2γ·L(−1, ρt)/ρ.")
    text_box(screen, "r", "Surrogate regret at which to read the bound", short="The surrogate regret")


def _remedies(screen: Screen[Explorer]) -> None:
    """For a loss that is not calibrated: where it fails, and the threshold at which it does not."""
    if not (found := failure(screen.view.effective, screen.view.gamma)):
        return
    if found.place:
        button(screen, "go to witness", f"Jump to the witness, {found.place}")
    gamma = found.calibrated_at
    if gamma is None:
        st.markdown("No γ was found at which it is calibrated.", width="content")
        return
    there = f"calibrated at γ {equals(gamma, screen.view.gamma)}"
    if screen.view.cut:  # The cut follows γ, so that threshold says nothing here.
        return
    if screen.view.weighted or screen.view.uneven:
        # Moving γ would change the weights too, so no button can lead there.
        st.markdown(f"With these weights kept, it is {there}.", width="content")
    else:
        button(screen, "go to calibrated threshold", f"It is {there}")


def _about(loss: Loss, use: str) -> None:
    plain(use)
    if forms := typeset_closed_forms(loss):
        st.caption(
            "Closed forms of the loss before any scaling, weighting or change of setting, at γ = ½, "
            "for 0 < η < 1 and η ≠ ½. The figures are computed without them."
        )
    for form in forms:
        st.latex(form, width="content")
