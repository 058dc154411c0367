"""A lesson, a deck, the reference and an exercise as documents."""

import sys
from dataclasses import replace
from html import escape
from importlib import import_module

from calib_core._util.places import APP
from calib_core.app.course.prose import Relink, as_html
from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import Panel, View
from calib_core.app.views.slides import slide_content
from calib_core.export.site.document import Document, Variant
from calib_core.export.site.grids import Allowance

# With the scripts and fonts, a lesson then stays under 1.5 MB.
ONE_STEP = Allowance(900, 200, 800_000)
PANEL = '<p id="notice" class="notice" role="status"></p><div id="panel"></div>'


def no_links(_: str) -> None:
    """For a file that is taken away from the app: a link to one of its pages would be dead."""


def _written(path: str, view: View | None, relink: Relink, panel: str = "") -> str:
    """The app's own page, so that its words are written once. Like `calib`, this finds `pages` by its place."""
    if str(APP) not in sys.path:
        sys.path.insert(0, str(APP))
    return str(import_module("pages._paper").written(path, view, relink, panel))


def lesson_document(view: Lessons, relink: Relink = no_links) -> Document:
    """
    >>> lesson_document(Lessons(lesson="gap")).variants[0].panel.charts
    ('risk', 'gap')
    """
    figure = f'{PANEL}<button id="reset" class="button" hidden>Reset the sliders</button><p id="steps"></p>'
    body = _written("lessons", replace(view, lecture=False, work={}), relink, figure)
    return Document(view.current.title, "lesson", body, (Variant(Panel(view), ONE_STEP),))


def deck_document(view: Decks, relink: Relink = no_links) -> Document:
    """It opens in the lecture view, whose Exit leads to the list of slides."""
    shown = replace(view, lecture=True, hide=False)
    slides = (slide_content(shown, number, relink) for number, _ in enumerate(view.steps, 1))
    variants = tuple(Variant(panel, ONE_STEP, lecture=lecture) for panel, lecture in slides)
    overview = _written("decks", replace(view, lecture=False), relink)
    return Document(view.chosen.title, "deck", f'<div class="overview">{overview}</div>{PANEL}', variants)


def reference_document(relink: Relink) -> Document:
    return Document("Reference", "reference", _written("reference", None, relink))


def exercise_document(view: Exercises, relink: Relink = no_links, marking: str = "", steps: str = "") -> Document:
    """`marking` says where an answer can be marked, and `steps` has links to other pages. Both are HTML."""
    exercise = view.current
    helps = [(f"Hint {at}", hint, at <= view.hints) for at, hint in enumerate(exercise.hints, 1)]
    folds = (
        f'<details class="help"{" open" if is_open else ""}><summary>{name}</summary>{as_html(text, relink)}</details>'
        for name, text, is_open in (*helps, ("Solution", exercise.solution, view.solution))
        if text
    )
    if view.answer.strip():
        marking += f"<p>The answer that was typed: <code>{escape(view.answer)}</code></p>"
    # Any other exercise's figure is its answer.
    is_open = exercise.quantity in ("proof", "series") or bool(view.answer.strip())
    figure = PANEL if is_open else f'<details class="truth"><summary>The true curve</summary>{PANEL}</details>'
    variants = (Variant(Panel(replace(view, solution=True)), ONE_STEP),) if is_open or exercise.solution else ()
    solved = escape(exercise.work_key("solved"))
    tick = f'<label hidden><input type="checkbox" data-work="{solved}"> I have solved it</label>'
    body = f"""<h1>{escape(exercise.title)}</h1>
<div class="parts">
<div class="words">{as_html(exercise.question, relink)}{"" if exercise.is_proof else marking}</div>
<div class="figure">{figure if variants else ""}</div>
<div class="words helps" data-work="{escape(exercise.work_key("exercise"))}">{"".join(folds)}{tick}</div>
{steps}
</div>"""
    return Document(exercise.title, "exercise", body, variants)
