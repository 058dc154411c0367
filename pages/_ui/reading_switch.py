"""One line that says how a formula's label and prediction were read, and lets the reader change it."""

from calib_core.app.views.loss_choice import LossChoice
from calib_core.formula.conventions import LABEL_WORDS
from pages._host import st
from pages._ui.controls import select
from pages._ui.messages import make_room
from pages._ui.screen import Screen


def reading_switch(screen: Screen[LossChoice]) -> None:
    """Nothing is shown for a named loss, or for a formula in the margin, which leave no choice."""
    view = screen.view
    if not view.has_reading_switch:
        return
    convention = view.chosen.convention
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="reading"):
        if convention.labels:
            lead = "Read with labels" if convention.label_name == "y" else f"Read {convention.label_name} as labels"
            select(screen, "labels", lead, LABEL_WORDS, convention.labels, "content", "beside")
        lead = "and" if convention.labels else "Read with"
        select(screen, "prediction", f"{lead} {convention.name} as", view.roles, convention.kind, "content", "beside")
    make_room()
