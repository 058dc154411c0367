"""A slide as the player takes it: its figures, and the words around them."""

import re
from dataclasses import replace
from typing import Any

from calib_core.app.course.prose import Relink, as_html, in_the_app
from calib_core.app.views.panel import Panel, View
from calib_core.figures.key import with_values

# As in Pandoc's slides.
_PAUSE = re.compile(r"^ *\. \. \. *$", re.MULTILINE)


def slide_content(view: View, number: int, relink: Relink = in_the_app) -> tuple[Panel, dict[str, Any]]:
    """The slide's panel is the same whichever slide `view` is on, so it can be computed before it is turned to.

    >>> from calib_core.app.views.explorer import Explorer
    >>> panel, words = slide_content(Explorer(lecture=True), 2)
    >>> panel.charts, words["title"]
    (('risk',), 'hinge: the conditional risk')
    """
    slides = (view if number == view.slide_number else view.untried()).slides()
    slide = slides[number - 1]
    panel = replace(slide.panel, view=replace(slide.panel.view, slide=number, hide=False))
    texts = {"question": slide.question, "answer": slide.answer, "notes": slide.notes}
    return panel, {
        "title": slide.title,
        "slide": number,
        "count": len(slides),
        "hide": view.hide,
        "asks": slide.starts_hidden,
        "shows_figure": slide.shows_figure,
        "formulas": [*_named_losses(panel, slide.title), *panel.view.typeset(panel.charts)],
        "warnings": "",
        "steps": [as_html(part, relink) for part in _PAUSE.split(slide.text) if part.strip()],
        **{name: as_html(text, relink) if text else "" for name, text in texts.items()},
    }


def _named_losses(panel: Panel, title: str) -> list[str]:
    """The catalogue's losses in the figure, unless the title names them. One that is alone gets its formula."""
    losses, moving = panel.view.drawn_losses(panel.charts), {each.key.rpartition(".")[2] for each in panel.sliders}
    named = [loss for loss in losses if loss.entry and not title.startswith(f"{loss.short_name}:")]
    names = ", ".join(with_values(loss, [name for name in loss.params if name not in moving]) for loss in named)
    if len(losses) == 1:
        return [rf"\text{{{names} loss:}}\quad {loss.latex}".replace("-loss loss", "-loss") for loss in named]
    return [rf"\text{{losses: {names}}}"] if named else []
