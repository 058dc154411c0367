"""The cost page: simulate Z | X, and see noise weaken the bound."""

from calib_core.app.views import examples, residuals
from calib_core.app.views.costs import MAX_PEOPLE, Costs
from calib_core.app.views.mailing_choice import SAMPLE
from calib_core.app.views.wording.costs import zhang_sentence
from pages._host import st
from pages._ui.controls import any_of, select, switch, tabs, text_box
from pages._ui.examples import example_hint, example_menu
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.loss_picker import parameter_boxes
from pages._ui.mailing_controls import (
    compared_losses,
    draw_again,
    focus_menu,
    noise_menu,
    shape_boxes,
    show_reading_notes,
)
from pages._ui.messages import make_room, plain
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import drop_down, heading, opened

_TABS = {
    "main": "People and bound",
    "person": "One person: why",
    "noise": "Regret against σ",
    "guarantees": "Guarantees",
    "classifiers": "Classifiers",
}
_SPREADS = {"constant": "the same for everyone", "rising": "2xσ, rising with x", "boundary": "σ·|h − γ|^(−p)"}
_LAYERS = {
    "gap": "H",
    "nu": "ψ before the hull",
    "envelope": "envelope",
    "A": "(A)",
    "B": "(B)",
    "simulated": "simulated",
}


def show(screen: Screen[Costs]) -> None:
    if lecture_view(screen):
        return
    # A 0/1 outcome has no σ to drag.
    invitation = "Drag γ" if screen.view.family.is_binary else "Drag σ"
    heading(
        "Who should get a letter?",
        f"Person x would give Z, and a letter costs γ. {invitation}, and see whose bound the noise weakens.",
    )
    _choices(screen)
    if screen.view.noise == SAMPLE:
        _sample_box(screen)
    parameter_boxes(screen)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(screen, _TABS)
        _tab_options(screen)
    with st.container():
        screen.show_notes()
        example_hint(screen, examples.COSTS)
        show_reading_notes(screen)
    send_frames = live_panel(screen)
    _explanation(screen.view)
    share_menu(screen)
    send_frames()


def _choices(screen: Screen[Costs]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        compared_losses(screen)
        noise_menu(screen, with_sample=True)
        with drop_down("Settings"):
            _settings(screen)
        draw_again(screen)
        example_menu(screen, examples.COSTS)


def _sample_box(screen: Screen[Costs]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        hint = "Paste a row or a column of residuals"
        text_box(screen, "residuals", hint, short="The sample", placeholder=hint, hidden_label=True)
        st.caption(residuals.summary(screen.view.residuals), width="content")
    make_room()


def _settings(screen: Screen[Costs]) -> None:
    view = screen.view
    text_box(screen, "r", "Surrogate regret at which to read the bound", short="The surrogate regret")
    shape_boxes(screen)
    if not view.family.is_binary:
        select(screen, "spread", "Standard deviation at x", _SPREADS)
        if view.spread == "boundary":
            text_box(screen, "power", "Power p, from 0 to 1", short="Power p")
    text_box(screen, "n", f"Sample size, up to {MAX_PEOPLE}", short="Sample size")
    text_box(screen, "seed", "Seed")


def _tab_options(screen: Screen[Costs]) -> None:
    view = screen.view
    if view.tab in ("person", "guarantees", "classifiers"):
        focus_menu(screen)
    if view.tab in ("main", "guarantees"):
        switch(screen, "log", "Log-log axes")
    if view.tab == "main":
        st.caption(r"ψ\*\* here plays the part of the explorer’s ψ.", width="content")
    if view.tab == "guarantees":
        with drop_down("Layers"):
            st.caption("Lay over the bound")
            any_of(screen, "layers", "Lay over the bound", _LAYERS)


def _explanation(view: Costs) -> None:
    with st.expander("Why does the hinge ignore the noise?"):
        st.markdown(
            "Skipping a person forgoes η₁ = E(Z − γ)₊, and mailing them wastes η₋₁ = E(γ − Z)₊. "
            "Noise raises both by the same amount. With m = η₁ + η₋₁, the wrong sign costs at least"
        )
        st.latex(r"H_\varphi(x) = m\,H\!\left(\frac{\eta_1}{m}\right)")
        st.markdown(
            "For the hinge, H(η) = |2η − 1|, so m cancels and |h − γ| is left. The ramp and the sigmoid have the same "
            "V. The squared, exponential and logistic losses have H(η) ≈ k(2η − 1)² near ½, which leaves "
            "k(h − γ)²/m: the more noise, the less they notice a wrong decision."
        )
    if not (basis_section := opened("What do the numbers rest on?")):
        return
    with basis_section:
        st.markdown(
            "Points, and the estimates with intervals, are **simulated**. Curves and regrets are **computed** from "
            f"exact expectations, for a population of {view.mailing.x.size} values of x. Slopes are measured between "
            "ε = 0.005 and 0.02. Guarantees (A) and (B) are **proved** from Zhang's condition, |η − ½|ˢ ≤ cˢH(η):"
        )
        st.latex(
            r"H_\varphi \ge \frac{\varepsilon^s}{(2c)^s(\varepsilon + 2\Delta)^{s-1}},\qquad"
            r"\text{(A) } \Delta = \frac{\sigma^2}{\varepsilon},\qquad"
            r"\text{(B) } \Delta = \sigma\sqrt{2\pi}\,\Phi(-\varepsilon/\sigma)"
        )
        plain(zhang_sentence(view.chosen))
