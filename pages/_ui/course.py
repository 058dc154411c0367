"""A course's own words on a page, and what had to be left out of it."""

from typing import Any

from calib_core.app.course.folder import Contents
from calib_core.app.course.front import named_losses, read_front
from calib_core.app.course.prose import for_the_app
from calib_core.app.views.course_losses import usable_losses
from calib_core.app.views.panel import View
from pages._host import st
from pages._ui.controls import button
from pages._ui.messages import note
from pages._ui.screen import Screen
from pages._ui.shell import heading

_MOST_NAMED = 5


def course_text(markdown: str) -> None:
    st.markdown(for_the_app(markdown))


def left_out(*parts: Contents[Any]) -> None:
    """Those in course.toml come first, since they can be the cause of others."""
    mistakes = [*read_front().mistakes, *usable_losses(named_losses()).mistakes]
    mistakes += [mistake for part in parts for mistake in part.mistakes]
    for mistake in mistakes[:_MOST_NAMED]:
        note(f"Left out, for a mistake in {mistake}", "error")
    if len(mistakes) > _MOST_NAMED:
        note(f"The command calib course check lists all {len(mistakes)} mistakes.", "error")


def forget_button(screen: Screen[View]) -> None:
    if screen.view.work:
        button(screen, "forget", "Clear my progress", look="quiet")


def nothing_here(title: str, what: str, part: Contents[Any]) -> None:
    heading(title, f"No {what} can be shown." if part.mistakes else f"This course has no {what}s.")
    left_out(part)
