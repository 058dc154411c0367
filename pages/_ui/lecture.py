"""The lecture view: one slide of a page, filling the screen."""

from pages._ui.live import live_panel
from pages._ui.url import Link, V


def lecture_view(link: Link[V]) -> bool:
    """Draw the lecture view if the URL asks for it, and say whether it did."""
    view = link.view
    if not view.lecture:
        return False
    slides = view.slides()
    number = min(view.slide, len(slides))
    title, panel = slides[number - 1]
    # Notes on a damaged link have no room of their own here.
    title = " ".join([*link.notes[:1], title])
    lecture = {"title": title, "slide": number, "count": len(slides), "hide": view.hide}
    live_panel(link, panel, name="lecture", lecture=lecture)()
    return True
