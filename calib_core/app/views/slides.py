"""A slide as the player takes it: its figures, and the words around them."""

from dataclasses import replace
from typing import Any

from calib_core.app.course.prose import Relink, as_html, in_the_app
from calib_core.app.views.panel import Panel, View


def slide_content(view: View, number: int, relink: Relink = in_the_app) -> tuple[Panel, dict[str, Any]]:
    """The slide's panel is the same whichever slide `view` is on, so it can be computed before it is turned to.

    >>> from calib_core.app.views.explorer import Explorer
    >>> panel, words = slide_content(Explorer(lecture=True), 2)
    >>> panel.charts, words["title"]
    (('risk',), 'hinge: the conditional risk')
    """
    slides = view.slides()
    slide = slides[number - 1]
    panel = replace(slide.panel, view=replace(slide.panel.view, slide=number, hide=False))
    texts = {"question": slide.question, "answer": slide.answer, "notes": slide.notes}
    return panel, {
        "title": slide.title,
        "slide": number,
        "count": len(slides),
        "hide": view.hide,
        "asks": slide.starts_hidden,
        "formulas": panel.view.typeset(panel.charts),
        "warnings": "",
        **{name: as_html(text, relink) if text else "" for name, text in texts.items()},
    }
