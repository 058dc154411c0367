"""The page for abstaining: does the best score decline to answer just where that is best?"""

from calib_core.app.views.abstaining import TAB_NAMES, TITLE, Abstaining, verdict_of
from calib_core.app.views.examples import ABSTAINING
from pages._host import st
from pages._ui.controls import button, tabs
from pages._ui.examples import example_hint, example_menu
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.loss_picker import loss_picker
from pages._ui.messages import plain
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import heading, opened


def show(screen: Screen[Abstaining]) -> None:
    if lecture_view(screen):
        return
    view = screen.view
    heading(TITLE, "A mistake costs 1, and abstaining d. Drag δ or d, and compare the two strips.")
    with loss_picker(screen):
        button(screen, "fit band", "Set the band that works", look="primary", disabled=not view.fit.works)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(screen, TAB_NAMES)
        example_menu(screen, ABSTAINING)
    with st.container():
        screen.show_notes()
        example_hint(screen, ABSTAINING)
    send_frames = live_panel(screen)
    if why := opened("Why this verdict?"):
        with why:
            _why(screen)
    share_menu(screen)
    send_frames()


def _why(screen: Screen[Abstaining]) -> None:
    view = screen.view
    verdict = verdict_of(view.chosen, view.cost, view.cuts)
    plain(
        "Predicting −1 costs η, abstaining d, and predicting +1 costs 1 − η. So it is best to abstain between d and "
        "1 − d, and the band must hold the best scores of just those η. A score on a cut counts for both actions."
    )
    plain(verdict.reason)
    plain("At η = d and at 1 − d two actions are right, so H is that of the third.")
    if verdict.witness:
        button(screen, "eta", "Jump to the witness", repr(verdict.witness.eta))
