"""From the bound to a classifier: training on simulated and real data."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from calib_core import InputError
from calib_core.app.views import examples
from calib_core.app.views.panel import Panel
from calib_core.app.views.real_data import Outcome
from calib_core.app.views.training import MAX_PEOPLE, Training
from calib_core.training.town import BOUNDARIES
from pages._ui.controls import name_list, one_of, select, switch, tabs, text_box
from pages._ui.examples import example_hint, example_menu
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.loss_picker import loss_boxes, loss_problem, parameter_boxes
from pages._ui.mailing_controls import (
    compared_losses,
    draw_again,
    focus_menu,
    noise_menu,
    shape_boxes,
    show_reading_notes,
)
from pages._ui.messages import bullets, note, plain, refusal, showing_progress
from pages._ui.own_file.memory import kept_outcome
from pages._ui.own_file.roles import uploaded_outcome
from pages._ui.own_file.upload import expect_no_file, uploaded_table
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import drop_down, heading, room

_TABS = {"linear": "Linear model", "boosting": "Boosting", "curves": "Learning curves", "real": "Real data"}
_HINTS = {
    "linear": "Change the noise: does the learner that ignores costs stray from the best boundary?",
    "boosting": "Play the rounds, and watch the boundary take shape.",
    "curves": "See how fast each loss's regret falls with more data, and what more noise does.",
    "real": "Here the best rule is unknown, so there is no regret to measure: only profit on held-out rows.",
}
_SOURCES = {"rand": "RAND medical spending", "own": "Your own file"}


def show(screen: Screen[Training]) -> None:
    if screen.view.data != "own":
        expect_no_file()
    elif outcome := kept_outcome():
        screen = replace(screen, view=replace(screen.view, uploaded=outcome.methods))
    if lecture_view(screen):
        return
    heading("Train a classifier", _HINTS[screen.view.tab])
    share_menu(screen)
    _choices(screen)
    with st.container():
        loss_problem(screen)
    parameter_boxes(screen)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(screen, _TABS)
        if screen.view.tab == "real":
            focus_menu(screen, "Loss for boosting and for ignoring costs")
        else:
            st.caption(
                "Each person would give Z, and a letter costs γ. Learn from a sample whom to mail.", width="content"
            )
    with st.container():
        screen.show_notes()
        example_hint(screen, examples.TRAINING)
        show_reading_notes(screen)
    is_real = screen.view.tab == "real"
    with room("results", is_real):
        (_real_data if is_real else _simulated)(screen)()


def _choices(screen: Screen[Training]) -> None:
    simulated = screen.view.tab != "real"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if screen.view.compares:
            compared_losses(screen)
        else:
            loss_boxes(screen)
        if simulated:
            noise_menu(screen)
            select(screen, "boundary", "Best boundary", {name: name for name in BOUNDARIES}, width=130)
        with drop_down("Settings"):
            text_box(screen, "lam", "Penalty λ on the linear weights", short="Penalty λ")
            shape_boxes(screen)
            if simulated:
                text_box(screen, "gamma", "Cost of a letter γ")
                text_box(screen, "sigma", "Noise σ")
                text_box(screen, "n", f"People to train on, up to {MAX_PEOPLE}", short="The number of people")
            else:
                text_box(screen, "splits", "Splits into training and held-out rows", short="The number of splits")
                switch(screen, "boost", "Boosting too")
        draw_again(screen)
        example_menu(screen, examples.TRAINING)


def _simulated(screen: Screen[Training]) -> Callable[[], None]:
    send_frames = live_panel(screen)
    with st.expander("What do the numbers rest on?"):
        st.markdown(
            "The training sample is **simulated**, and up to 300 of its people are shown. Both regrets are then "
            "**computed** on a 60 × 60 grid of people whose mean gift is known. The bound compares with the "
            "best of all functions, so a linear model's bound can level off even when the best boundary is straight: "
            "the best *score* need not be linear."
        )
    return send_frames


def _real_data(screen: Screen[Training]) -> Callable[[], None]:
    one_of(screen, "data", "Data", _SOURCES)
    is_own = screen.view.data == "own"
    with st.container():
        outcome = _own_file(screen) if is_own else _rand(screen)
    if outcome is None:
        return lambda: None
    own = outcome.methods if is_own else ()
    send_frames = live_panel(screen, Panel(replace(screen.view, uploaded=own)))
    st.download_button("Download the scores", outcome.scores_file, "calib-scores.csv", "text/csv", on_click="ignore")
    for warning in outcome.warnings:
        note(warning)
    bullets(outcome.notes)
    return send_frames


def _own_file(screen: Screen[Training]) -> Outcome | None:
    table = uploaded_table()
    return uploaded_outcome(screen, table) if table else None


def _rand(screen: Screen[Training]) -> Outcome | None:
    from calib_core.data import rand

    columns = rand.feature_names()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text_box(screen, "act_cost", "Cost of acting γ, against a year's spending", short="Cost of acting γ", width=300)
        known = {name: name for name in screen.view.features}
        name_list(screen, "features", "Features", known, columns, "Add one" if known else "All")
        with drop_down("About the data"):
            plain(rand.CREDIT)
    try:
        with showing_progress():
            return screen.view.rand_outcome
    except InputError as error:
        refusal(error)
        return None
