"""A deck as a handout to print: each slide's words and figures, and never the speaker's notes."""

from dataclasses import replace
from html import escape

from calib_core.app.course.prose import as_html
from calib_core.app.runtime.pools import TRAINING
from calib_core.app.views.decks import Decks
from calib_core.app.views.slides import slide_content
from calib_core.export.site.course_pages import no_links
from calib_core.export.site.document import Document
from calib_core.export.site.sheet import printed_charts
from calib_core.figures.chart import in_full


@TRAINING.runs(remember=4)
def handout_document(view: Decks) -> Document:
    """
    >>> handout_document(Decks(deck="time-to-spare")).title
    'With time to spare: handout'
    """
    deck, sections = view.chosen, []
    for number in range(1, len(deck.slides) + 1):
        panel, words = slide_content(replace(view, lecture=True), number, no_links)
        formulas = "".join(f'<div class="math">{escape(latex)}</div>' for latex in words["formulas"])
        values = ", ".join(f"{each.symbol} = {in_full(each.value)}" for each in panel.sliders)
        figure = f"<figure>{formulas}{printed_charts(panel)}<figcaption>{escape(values)}</figcaption></figure>"
        answer = f'<div class="solution">{words["answer"]}</div>' if words["answer"] else ""
        parts = "".join([*words["steps"], words["question"], answer, figure if panel.charts else ""])
        sections.append(f'<section class="problem words"><h2>{escape(words["title"])}</h2>{parts}</section>')
    body = f"""<p class="selection"><button type="button" id="print" class="button primary">Print</button></p>
<h1>{escape(deck.title)}</h1>{as_html(deck.about, no_links)}{"".join(sections)}"""
    return Document(f"{deck.title}: handout", "sheet solved handout", body)
