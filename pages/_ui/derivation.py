"""The explorer's section with the exact formulas."""

import streamlit as st

from calib_core import InputError
from calib_core.symbolic.steps import BASIS
from calib_core.views.derivation import blackboard
from calib_core.views.explorer import Explorer
from pages._ui.controls import switch
from pages._ui.copy_button import copy_button
from pages._ui.messages import plain, refusal, showing_progress
from pages._ui.screen import Screen


def derivation(screen: Screen[Explorer]) -> None:
    view = screen.view
    if view.gamma != 0.5 or (view.effective.general and view.effective.general.settings):
        switch(screen, "symbols", "Keep the threshold, the bound and the flip rates as symbols")
    try:
        with showing_progress():
            board = blackboard(view.effective, view.gamma, view.symbols)
    except InputError as error:
        refusal(error)
        return
    for remark in board.remarks:
        plain(remark)
    if not board.steps:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(BASIS)
        with st.container(width=150):
            copy_button("Copy as LaTeX", board.latex)
    with st.container(key="blackboard", gap="xsmall"):
        for number, step in enumerate(board.steps, 1):
            st.markdown(f"**{number}. {step.title}.** {step.markdown_words}")
            for line in step.lines:
                st.latex(line.latex, width="content")
