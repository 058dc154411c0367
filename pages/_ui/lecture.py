"""The lecture view: one slide of a page, filling the screen."""

from pathlib import Path
from typing import Any

from calib_core.app.runtime.pools import put_first
from calib_core.app.views.excerpts import Borrowing
from calib_core.app.views.panel import Panel, View
from calib_core.app.views.slides import slide_content
from pages._host import st
from pages._ui.live import live_panel
from pages._ui.loss_notes import reading_notes
from pages._ui.screen import Screen

_STYLE = (Path(__file__).parent / "lecture.css").read_text("utf-8")


def lecture_view(screen: Screen[View]) -> bool:
    """Draw the lecture view if the URL asks for it, and say whether it did."""
    view = screen.view
    put_first(view.lecture)
    if not view.lecture:
        return False
    st.html(f"<style>{_STYLE}</style>")
    number = view.slide_number
    panel, words = _content(screen, number)
    following = _content(screen, number + 1) if number < words["count"] else None
    live_panel(screen, panel, "lecture", words, following)()
    return True


def _content(screen: Screen[View], number: int) -> tuple[Panel, dict[str, Any]]:
    panel, words = slide_content(screen.view, number)
    view = panel.view
    warnings = " ".join(
        [*screen.notes, *reading_notes(view.inner if isinstance(view, Borrowing) and view.tried else view)]
    )
    return panel, words | {"warnings": warnings, "can_try": view.can_try_a_loss, "tried": view.tried}
