"""The exercises as a sheet to print. Its reader picks which, and whether with solutions."""

from base64 import b64encode
from html import escape

from calib_core.app.course.prose import as_html
from calib_core.app.runtime.pools import TRAINING
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.panel import Panel
from calib_core.export.drawing import Drawing
from calib_core.export.paper import figure_file
from calib_core.export.site.course_pages import no_links
from calib_core.export.site.document import Document


@TRAINING.runs(remember=2)
def sheet_document(course_title: str, view: Exercises) -> Document:
    """
    >>> sheet_document("Week 1", Exercises()).title
    'Week 1: exercises'
    """
    boxes, problems = [], []
    for key, exercise in view.by_id.items():
        title = escape(exercise.title)
        boxes.append(f'<label><input type="checkbox" name="only" value="{escape(key)}" checked> {title}</label>')
        # Any other exercise's figure is its answer.
        figure = printed_charts(Panel(view.turned_to(key))) if exercise.is_proof else ""
        task = f'<div class="task"><h2>{title}</h2>{as_html(exercise.question, no_links)}{figure}</div>'
        solution = as_html(f"**Solution**\n\n{exercise.solution}", no_links) if exercise.solution else ""
        problems.append(f'<section class="problem words">{task}<div class="solution">{solution}</div></section>')
    title = f"{course_title}: exercises"
    has_none = "" if any(exercise.solution for exercise in view.by_id.values()) else " hidden"
    body = f"""<form class="selection" aria-label="What to print"><div>{"".join(boxes)}</div>
<div class="row"><label{has_none}><input type="checkbox" name="solutions"> With solutions</label>
<button type="button" name="print" class="button primary">Print</button></div></form>
<h1>{escape(title)}<span class="with-solutions">, with solutions</span></h1>
{"".join(problems)}"""
    return Document(title, "sheet", body)


def printed_charts(panel: Panel) -> str:
    """A panel's charts as images, in HTML."""
    images = ((it.title, figure_file(Drawing.of(it.figure()), "svg")) for it in panel.scene().charts.values())
    return "".join(
        f'<img class="chart" alt="{escape(title)}" src="data:image/svg+xml;base64,{b64encode(image).decode()}">'
        for title, image in images
    )
