"""From the bound to a classifier: training on simulated and real data."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from calib_core import InputError
from calib_core.training.town import BOUNDARIES
from calib_core.views import examples
from calib_core.views.panel import Panel
from calib_core.views.real_data import Outcome
from calib_core.views.training import MAX_PEOPLE, Training
from pages._ui.examples import example_hint, example_menu
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.mailing_controls import compared_losses, draw_again, focus_menu, noise_menu, parameter_notes, shape_boxes
from pages._ui.messages import note, plain, refusal, showing_progress
from pages._ui.share import share_menu
from pages._ui.shell import heading, tabs
from pages._ui.upload import kept_outcome, uploaded_outcome, uploaded_table
from pages._ui.url import Link

_TABS = {"linear": "Linear model", "boosting": "Boosting", "curves": "Learning curves", "real": "Real data"}
_HINTS = {
    "linear": "Change the noise: does the learner that ignores costs stray from the best boundary?",
    "boosting": "Play the rounds, and watch the boundary take shape.",
    "curves": "See how fast each loss's regret falls with more data, and what more noise does.",
    "real": "Here the best rule is unknown, so there is no regret to measure: only profit on held-out rows.",
}
_SOURCES = ("RAND medical spending", "Your own file")


def show() -> None:
    link = Link(Training)
    if st.session_state.get("data source") == _SOURCES[1] and (outcome := kept_outcome()):
        link.view = replace(link.view, uploaded=outcome.methods)
    if lecture_view(link):
        return
    heading("Train a classifier", _HINTS[link.view.tab])
    share_menu(link)
    _choices(link)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(link, _TABS)
        if link.view.tab != "curves":
            focus_menu(link)
        if link.view.tab == "real":
            st.caption("is the loss for boosting and for ignoring costs", width="content")
    with st.container():
        link.show_notes()
        example_hint(link, examples.TRAINING)
        parameter_notes(link)
    (_real_data if link.view.tab == "real" else _simulated)(link)()


def _choices(link: Link[Training]) -> None:
    simulated = link.view.tab != "real"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        compared_losses(link)
        if simulated:
            noise_menu(link)
            st.selectbox("Best boundary", BOUNDARIES, width=130, **link.bind("boundary"))
        with st.popover("Settings"):
            st.number_input("Penalty λ on the linear weights", step=0.01, format="%g", **link.bind("lam"))
            shape_boxes(link)
            if simulated:
                st.number_input("Cost of a letter γ", step=0.1, format="%g", **link.bind("gamma"))
                st.number_input("Noise σ", step=0.5, format="%g", **link.bind("sigma"))
                st.number_input(f"People to train on, up to {MAX_PEOPLE:,}", step=500, **link.bind("n"))
            else:
                st.number_input("Splits into training and held-out rows", step=1, **link.bind("splits"))
                st.toggle("Boosting too", **link.bind("boost"))
        draw_again(link)
        example_menu(link, examples.TRAINING)


def _simulated(link: Link[Training]) -> Callable[[], None]:
    send_frames = live_panel(link)
    with st.expander("What do the numbers rest on?"):
        st.markdown(
            "The training sample is **simulated**, and up to 300 of its people are shown. Both regrets are then "
            "**computed** on a 60 × 60 grid of people whose mean gift is known. The bound compares with the "
            "best of all functions, so a linear model's bound can level off even when the best boundary is straight: "
            "the best *score* need not be linear."
        )
    return send_frames


def _real_data(link: Link[Training]) -> Callable[[], None]:
    source = st.radio(
        "Data", _SOURCES, horizontal=True, label_visibility="collapsed", key="data source", persist_state="session"
    )
    with st.container():
        outcome = _own_file(link) if source == _SOURCES[1] else _rand(link)
    if outcome is None:
        return lambda: None
    own = outcome.methods if source == _SOURCES[1] else ()
    send_frames = live_panel(link, Panel(replace(link.view, uploaded=own)))
    st.download_button("Download the scores", outcome.scores_file, "calib-scores.csv", "text/csv", on_click="ignore")
    for remark in outcome.notes:
        note(remark, "hint")
    return send_frames


def _own_file(link: Link[Training]) -> Outcome | None:
    table = uploaded_table()
    return uploaded_outcome(table, link.view.settings) if table else None


def _rand(link: Link[Training]) -> Outcome | None:
    from calib_core.training import rand

    columns = [name for name in rand.rand_table().columns if name != rand.OUTCOME]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Cost of acting γ, against a year's spending", step=50.0, format="%g", width=300, **link.bind("act_cost")
        )
        known = tuple(name for name in link.view.features if name in columns)
        binding = link.bind_to("features", known, lambda view, new: replace(view, features=new))
        st.multiselect("Features", columns, placeholder="All", **binding)
        with st.popover("About the data"):
            plain(rand.CREDIT)
    try:
        with showing_progress():
            return link.view.rand_outcome
    except InputError as error:
        refusal(error)
        return None
