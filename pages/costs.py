"""The cost page: simulate Z | X, and see noise weaken the bound."""

import streamlit as st

from calib_core.views import examples
from calib_core.views.cost_wording import zhang_sentence
from calib_core.views.costs import MAX_PEOPLE, Costs
from pages._ui.examples import example_hint, example_menu
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.mailing_controls import compared_losses, draw_again, focus_menu, noise_menu, parameter_notes, shape_boxes
from pages._ui.messages import plain
from pages._ui.share import share_menu
from pages._ui.shell import heading, opened, tabs
from pages._ui.url import Link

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


def show() -> None:
    link = Link(Costs)
    if lecture_view(link):
        return
    # A 0/1 outcome has no σ to drag.
    invitation = "Drag γ" if link.view.noise == "zero_one" else "Drag σ"
    heading(
        "Who should get a letter?",
        f"Person x would give Z, and a letter costs γ. {invitation}, and see whose bound the noise weakens.",
    )
    _choices(link)
    with st.container():
        link.show_notes()
        example_hint(link, examples.COSTS)
        parameter_notes(link)
    send_frames = live_panel(link)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(link, _TABS)
        _tab_options(link)
    _explanation(link.view)
    share_menu(link)
    send_frames()


def _choices(link: Link[Costs]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        compared_losses(link)
        noise_menu(link)
        with st.popover("Settings"):
            _settings(link)
        draw_again(link)
        example_menu(link, examples.COSTS)


def _settings(link: Link[Costs]) -> None:
    view = link.view
    st.number_input("Surrogate regret at which to read the bound", 0.0, step=0.01, format="%g", **link.bind("r"))
    shape_boxes(link)
    if view.noise != "zero_one":
        st.selectbox("Standard deviation at x", list(_SPREADS), format_func=_SPREADS.__getitem__, **link.bind("spread"))
        if view.spread == "boundary":
            st.number_input("Power p, from 0 to 1", step=0.25, format="%g", **link.bind("power"))
    st.number_input(f"Sample size, up to {MAX_PEOPLE:,}", step=100, **link.bind("n"))
    st.number_input("Seed", step=1, **link.bind("seed"))


def _tab_options(link: Link[Costs]) -> None:
    view = link.view
    if view.tab in ("person", "guarantees", "classifiers"):
        focus_menu(link)
    if view.tab in ("main", "guarantees"):
        st.toggle("Log-log axes", **link.bind("log"))
    if view.tab == "guarantees":
        with st.popover("Layers"):
            st.pills(
                "Lay over the bound",
                list(_LAYERS),
                selection_mode="multi",
                format_func=_LAYERS.__getitem__,
                **link.bind("layers"),
            )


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
