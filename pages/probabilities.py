"""The probabilities page: does a loss give η back?"""

from calib_core.app.views.examples import PROBABILITIES
from calib_core.app.views.probabilities import TAB_NAMES, Probabilities, is_recoverable, reasons
from calib_core.export.snippets import correction
from pages._host import st
from pages._ui.controls import tabs
from pages._ui.examples import example_hint, example_menu
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.loss_picker import loss_list, loss_picker, parameter_boxes
from pages._ui.messages import plain, steps
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import drop_down, heading, opened


def show(screen: Screen[Probabilities]) -> None:
    if lecture_view(screen):
        return
    view = screen.view
    heading("Does this loss give η back?", "Drag η, and see whether the model's best output follows it.")
    with loss_picker(screen), drop_down("Compare"):
        loss_list(screen, "Compare with up to three others", view.listed_losses)
        parameter_boxes(screen)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(screen, TAB_NAMES)
        example_menu(screen, PROBABILITIES)
    with st.container():
        screen.show_notes()
        example_hint(screen, PROBABILITIES)
    send_frames = live_panel(screen)
    if view.tab == "correction":
        with st.container():
            _correction(view)
    if why := opened("Why these answers?"):
        with why:
            steps(reasons(view.chosen))
            plain(
                "A loss that is calibrated for classification answers only the first question. "
                "Calibrated probabilities, as in a reliability diagram, are the third."
            )
    share_menu(screen)
    send_frames()


def _correction(view: Probabilities) -> None:
    if not is_recoverable(view.chosen):
        plain("No correction is offered, since this loss was not found to give η back.")
        return
    st.code(correction(view))
    st.caption("This holds for a model that minimises the loss exactly. Check it on held-out data.")
