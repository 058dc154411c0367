"""A page as one HTML file, with live sliders and no server: the one-page case of a published site."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from calib_core._util.errors import InputError
from calib_core.app.runtime.pools import TRAINING
from calib_core.app.runtime.progress import budget_for
from calib_core.app.views import abstaining, bound, classes, probabilities, ranking
from calib_core.app.views.costs import Costs
from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import View
from calib_core.app.views.training import Training
from calib_core.export.site import course_pages, figure_pages
from calib_core.export.site.document import Document, as_one_file
from calib_core.export.site.figure_pages import by_tab, figure_document, variant
from calib_core.export.site.figures import computed

# What the scripts, fonts and base-64 leave of 8 MB.
MAX_FRAME_BYTES = 4_400_000
# About half a minute's work.
_MOST_SCENES = 5000


_DOCUMENTS: dict[type[View], Callable[[Any], Document]] = {
    Explorer: lambda view: figure_document(figure_pages.CALIBRATION, list(figure_pages.by_compared_loss(view))),
    Costs: lambda view: figure_document(figure_pages.NOISE, figure_pages.together_and_in_detail(view)),
    probabilities.Probabilities: lambda view: figure_document(
        "Does this loss give η back?", by_tab(view, probabilities.TAB_NAMES)
    ),
    bound.Bound: lambda view: figure_document("The bound at work", by_tab(view, bound.TAB_NAMES)),
    classes.Classes: lambda view: figure_document(
        "Is it still calibrated with three classes?", by_tab(view, classes.TAB_NAMES)
    ),
    abstaining.Abstaining: lambda view: figure_document(abstaining.TITLE, by_tab(view, abstaining.TAB_NAMES)),
    ranking.ThreeItems: lambda view: figure_document(ranking.TITLE, by_tab(view, ranking.TAB_NAMES)),
    # Only the present tab, since each takes long to train.
    Training: lambda view: figure_document(view.slides()[view.options("tab").index(view.tab)].title, [variant(view)]),
    Lessons: course_pages.lesson_document,
    Exercises: course_pages.exercise_document,
    Decks: lambda view: course_pages.deck_document(replace(view, slide=0)),
}


@TRAINING.runs()
def offline_file(view: View) -> bytes:
    document = _DOCUMENTS[type(view)](view)
    budget, figures, room = budget_for("Building the file"), [], MAX_FRAME_BYTES
    count = len(document.variants)
    for at, each in enumerate(document.variants):

        def progress(share: float, done: int = at) -> None:
            if time.monotonic() > budget.deadline:
                raise InputError("These figures take too long to compute. Show fewer losses, or fewer slides.")
            budget.progress((done + share) / count)

        scenes, size = min(each.allowance.scenes, _MOST_SCENES // count), room // (count - at)
        figures.append(computed(each.panel, each.allowance._replace(scenes=scenes, size=size), progress))
        room -= len(figures[-1].frames) + len(figures[-1].picture)
    return as_one_file(document, figures).encode()
