"""A lesson, a deck and an exercise as documents. `around` is what only a page inside a site has."""

from dataclasses import replace
from html import escape

from calib_core.app.course.prose import Relink, as_html
from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.lessons import Lesson, Lessons
from calib_core.app.views.panel import Panel
from calib_core.app.views.slides import slide_content
from calib_core.export.site.document import Document, Variant
from calib_core.export.site.grids import Allowance

# With the scripts and fonts, a lesson then stays under 1.5 MB.
ONE_STEP = Allowance(900, 200, 800_000)
PANEL = '<p id="notice" class="notice" role="status"></p><div id="panel"></div>'


def no_links(_: str) -> None:
    """For a file that is taken away from the app: a link to one of its pages would be dead."""


def lesson_document(view: Lessons, relink: Relink = no_links, under_figure: str = "", steps: str = "") -> Document:
    """`under_figure` and `steps` are HTML with links to other pages.

    >>> lesson_document(Lessons(lesson="gap")).variants[0].panel.charts
    ('risk', 'gap')
    """
    lesson = view.current
    reset = '<button id="reset" class="button" hidden>Reset the sliders</button>'
    body = f"""<h1>{escape(lesson.title)}</h1>
<div class="parts">
<div class="words">{as_html(lesson.text, relink)}</div>
<div class="figure">{PANEL}<div class="row">{under_figure}{reset}</div><p id="steps"></p></div>
{_question(lesson, relink)}
{steps}
</div>"""
    return Document(lesson.title, "lesson", body, (Variant(Panel(view), ONE_STEP),))


def _question(lesson: Lesson, relink: Relink) -> str:
    labels, feedback = [], ['<div data-feedback="" hidden>Pick an answer first.</div>']
    answer = f"**The answer:** {lesson.answer.text} {lesson.answer.feedback}"
    for at, choice in enumerate(lesson.choices):
        text = as_html(choice.text, relink, inline=True)
        labels.append(f'<label><input type="radio" name="choice" value="{at}"><span>{text}</span></label>')
        said = f"**Right.** {choice.feedback}" if choice.right else f"**Not quite.** {choice.feedback}\n\n{answer}"
        kind = "right" if choice.right else "wrong"
        feedback.append(f'<div data-feedback="{at}" class="{kind}" hidden>{as_html(said, relink)}</div>')
    return f"""<form class="question words" data-work="{escape(lesson.work_key)}">
<div id="asked">{as_html(f"**Predict.** {lesson.question}", relink)}</div>
<div role="radiogroup" aria-labelledby="asked">{"".join(labels)}</div>
<button class="button">Reveal</button>
<div role="status">{"".join(feedback)}</div>
</form>"""


def deck_document(view: Decks, relink: Relink = no_links, handout: str = "") -> Document:
    """It opens in the lecture view, whose Exit leads to the list of slides. `handout` is a link, as HTML."""
    deck, view, items, variants = view.chosen, replace(view, lecture=True, hide=False), [], []
    for number, slide in enumerate(view.slides(), 1):
        words = as_html(f"**Ask.** {slide.question}\n\n{slide.notes}" if slide.question else slide.notes, relink)
        items.append(f'<li><a href="?slide={number}">{escape(slide.title)}</a>{words}</li>')
        panel, lecture = slide_content(view, number, relink)
        variants.append(Variant(panel, ONE_STEP, lecture=lecture))
    body = f"""<div class="overview words">
<h1>{escape(deck.title)}</h1>{as_html(deck.about, relink)}
<p>PageDown and PageUp turn the slides, and the arrows move a slider.</p>
<p><a class="button primary" href="?slide=1">Present</a> {handout}</p>
<ol>{"".join(items)}</ol>
</div>{PANEL}"""
    return Document(deck.title, "deck", body, tuple(variants))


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
