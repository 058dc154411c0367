"""The explorer's section with the exact formulas."""

from collections.abc import Callable, Iterator

from calib_core import InputError
from calib_core._util.values import wording_of
from calib_core.app.views.derivation import blackboard
from calib_core.app.views.explorer import Explorer
from calib_core.symbolic.steps import BASIS, Blackboard
from pages._host import host, st
from pages._ui.controls import switch
from pages._ui.copy_button import copy_button
from pages._ui.messages import plain, refusal, showing_progress
from pages._ui.screen import Screen

_LAST = "last derivation"


def derivation(screen: Screen[Explorer]) -> Callable[[], None]:
    """Call the result after the sliders' frames are sent, so that they never wait for a new derivation."""
    view = screen.view
    if view.gamma != 0.5 or (view.effective.general and view.effective.general.settings):
        switch(screen, "symbols", "Keep the threshold, the bound and the flip rates as symbols")
    wanted, place = (view.effective, wording_of(view.effective), view.gamma, view.symbols), st.empty()
    if (last := st.session_state.get(_LAST)) and last[0] == wanted:
        with place.container():
            _draw(last[1])
        return lambda: None
    place.caption("Deriving…")

    def deriving() -> Iterator[None]:
        yield
        try:
            with place, showing_progress():
                board = blackboard(view.effective, view.gamma, view.symbols)
        except InputError as error:
            with place:
                refusal(error)
            return
        st.session_state[_LAST] = (wanted, board) if board.is_complete else None
        with place.container():
            _draw(board)

    return lambda: host.afterwards(deriving())


def _draw(board: Blackboard) -> None:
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
