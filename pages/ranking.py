"""The page for ranking: does the least pairwise risk put three items in the right order?"""

from calib_core.app.views.ranking import TAB_NAMES, TITLE, ThreeItems, verdict_of
from pages._host import st
from pages._ui.controls import button, tabs, text_box
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.loss_picker import loss_picker, own_parameter_boxes
from pages._ui.messages import plain
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import drop_down, heading, opened

_WITNESS = "move eta1 eta2 eta3 mass1 mass2 mass3"


def show(screen: Screen[ThreeItems]) -> None:
    if lecture_view(screen):
        return
    view = screen.view
    heading(TITLE, "Each pair of a positive and a negative pays φ of their difference. Drag the chances.")
    with loss_picker(screen):
        own_parameter_boxes(screen)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(screen, TAB_NAMES)
        with drop_down("Masses"):
            for item in "123":
                text_box(screen, f"mass{item}", f"Relative mass of item {item}")
        if view.masses_in_words:
            st.caption(view.masses_in_words, width="content")
    with st.container():
        screen.show_notes()
    send_frames = live_panel(screen)
    if view.tab == "bounds":
        st.caption("π is the share of positives, and λ the strong properness. The conditions are checked numerically.")
    elif why := opened("Why this verdict?"):
        with why:
            _why(screen)
    share_menu(screen)
    send_frames()


def _why(screen: Screen[ThreeItems]) -> None:
    verdict = verdict_of(screen.view.chosen)
    plain(verdict.reason)
    plain(
        "The AUC is the chance that a random positive scores above a random negative, with a tie counted half. "
        "The gap H is how much more the cheapest order that loses AUC costs than the best scores do."
    )
    if witness := verdict.witness:
        values = *(*witness.eta, 0.5)[:3], *(*witness.mass, 0.0)[:3]
        button(screen, _WITNESS, "Jump to the witness", " ".join(map(repr, values)))
