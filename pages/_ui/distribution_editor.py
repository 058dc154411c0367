"""The table of masses and η. A bad cell is named, and everything typed stays in place."""

from collections.abc import Sequence

import streamlit as st

from calib_core import InputError
from calib_core.views.bound import Bound
from calib_core.views.distribution import MAX_POINTS, PRESETS, as_table, read_table
from pages._ui.messages import note
from pages._ui.url import Link

_REFUSED = "refused table"


def table_problem(link: Link[Bound]) -> str | None:
    """What is wrong with the table as typed, while the figures show the last good one."""
    at, _, message = st.session_state.get(_REFUSED, (None, None, None))
    return message if at == link.view.points else None


def distribution_editor(link: Link[Bound]) -> None:
    view, memory = link.view, st.session_state
    problem = table_problem(link)
    rows, origins = memory[_REFUSED][1] if problem else (as_table(view.points), list(range(len(view.points))))

    def typed() -> list[list[str]]:
        return [[memory[f"cell {at} {column}"] for column in range(2)] for at in range(len(rows))]

    def apply(table: list[list[str]], origins: Sequence[int | None]) -> None:
        try:
            points = read_table(table)
        except InputError as error:
            memory[_REFUSED] = (view.points, (table, origins), str(error))
            return
        memory.pop(_REFUSED, None)
        link.try_change(lambda view: view.with_points(points, origins))

    def remove(at: int) -> None:
        apply(typed()[:at] + typed()[at + 1 :], [*origins[:at], *origins[at + 1 :]])

    with st.container(horizontal=True, gap="xsmall"):
        for name, points in PRESETS.items():
            st.button(name, on_click=apply, args=(as_table(points), [None] * len(points)))
    for at, row in enumerate(rows):
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            for column, name in enumerate((f"Mass of x{at + 1}", f"η of x{at + 1}")):
                memory[f"cell {at} {column}"] = row[column]
                st.text_input(name, key=f"cell {at} {column}", on_change=lambda: apply(typed(), origins))
            st.button(f"Remove x{at + 1}", type="tertiary", disabled=len(rows) == 1, on_click=remove, args=(at,))
    if problem:
        note(problem, "error")
    st.button(
        "Add a point",
        disabled=len(rows) >= MAX_POINTS,
        on_click=lambda: apply([*typed(), ["0.1", "0.5"]], [*origins, None]),
    )
