"""The table of masses and η. A bad cell is named, and everything typed stays in place."""

from calib_core.app.views.bound import Bound
from calib_core.app.views.distribution import MAX_POINTS, PRESETS
from pages._host import st
from pages._ui.controls import button, text_box
from pages._ui.screen import Screen


def distribution_editor(screen: Screen[Bound]) -> None:
    count = len(screen.view.points)
    with st.container(horizontal=True, gap="xsmall"):
        for name in PRESETS:
            button(screen, "preset", name, name)
    with st.container(gap="xsmall"):
        for at, row in enumerate(screen.view.row_ids, 1):
            with st.container(horizontal=True, wrap=False, key=f"point-{at}"):
                text_box(screen, f"cell {row} mass", f"Mass of x{at}", short="")
                text_box(screen, f"cell {row} eta", f"η of x{at}", short="")
                button(screen, "remove point", f"Remove x{at}", row, look="quiet", disabled=count == 1)
    button(screen, "add point", "Add a point", disabled=count >= MAX_POINTS)
