"""Finds every mistake in the present course: it reads each file, draws each figure and marks each model answer."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from calib_core._util.errors import InputError
from calib_core.app.course import exercise_files, folder, prose
from calib_core.app.course.folder import Contents, Mistake, Passage
from calib_core.app.course.front import read_front
from calib_core.app.course.mathematics import stray_commands
from calib_core.app.views.course_losses import usable_losses
from calib_core.app.views.decks import read_decks
from calib_core.app.views.excerpts import Excerpt
from calib_core.app.views.exercises import read_exercises
from calib_core.app.views.lessons import read_lessons
from calib_core.app.views.panel import Panel
from calib_core.export.site.links import linked_view

_PLACES = "course.toml, exercises.toml, lessons/3-gap.md and decks/week-1.toml"


class Findings(NamedTuple):
    """`counts` says, by their name, how many lessons, exercises, decks, slides and losses could be read."""

    counts: dict[str, int]
    mistakes: list[Mistake]
    # What may not be meant, but is allowed.
    remarks: list[Mistake]


def check_course() -> Findings:
    """
    >>> check_course().mistakes
    []
    """
    front, lessons, exercises, decks = read_front(), read_lessons(), read_exercises(), read_decks()
    losses = usable_losses(front.items[0].losses)
    slides = [slide for deck in decks.items for slide in deck.slides]
    parts: list[Contents[Any]] = [front, losses, lessons, exercises, decks]
    mistakes = [*_misplaced(), *(mistake for part in parts for mistake in part.mistakes)]
    mistakes += [found for part in parts for passage in part.passages for found in _dead_references(passage)]
    mistakes += [found for step in (*lessons.items, *slides) for found in _undrawable(step)]
    for exercise in (each for each in exercises.items if each.answer.strip() and not each.is_proof):
        try:
            feedback = exercise.mark(exercise.answer)
            cause = "" if feedback.outcome == "right" else f"is not marked right. {feedback.message}"
        except InputError as error:
            cause = f"cannot be read. {error}"
        if cause:
            place = exercise_files.FILE, exercise.answer_line
            mistakes.append(Mistake(*place, f"The model answer of {exercise.id} {cause}"))
    known = {"", *(lesson.id for lesson in lessons.items)}
    found = {"lesson": lessons.items, "exercise": exercises.items, "deck": decks.items, "slide": slides}
    counts = {name: len(items) for name, items in found.items()} | {"named loss": len(losses.items)}
    remarks = [
        Mistake(
            exercise_files.FILE,
            each.unnamed_loss_line,
            f"{each.id} names no loss, so it is about the {each.loss} loss.",
        )
        for each in exercises.items
        if each.unnamed_loss_line
    ]
    remarks += [
        Mistake(exercise_files.FILE, 0, f"{each.id} belongs to the lesson {each.lesson}, which is not there.")
        for each in exercises.items
        if each.lesson not in known
    ]
    remarks += [found for part in parts for passage in part.passages for found in _doubtful_text(passage)]
    return Findings(counts, sorted(set(mistakes)), remarks)


def _misplaced() -> Iterator[Mistake]:
    """Files that would otherwise be passed over in silence."""
    for name in folder.names_in("."):
        stem, is_read = name.lower().partition(".")[0], name in ("course.toml", exercise_files.FILE)
        is_numbered = stem.partition("-")[0].isdecimal() and name.lower().endswith(".md")
        has_its_name = stem in ("course", "exercises", "exercise") and name.lower().endswith((".toml", ".txt", ".rtf"))
        if (is_numbered or has_its_name) and not is_read:
            yield Mistake(name, 0, f"It is not read. A course's files are named like {_PLACES}.")


def _dead_references(passage: Passage) -> Iterator[Mistake]:
    for address, is_image in (each for each in prose.references(passage.text) if not each.is_external):
        try:
            if is_image:
                prose.image_data(address)
            elif view := linked_view(address):
                Panel(view).scene()
        except InputError as error:
            about = f"About the {'image' if is_image else 'link'} {address[:80]}: {error}"
            yield Mistake(passage.file, passage.line_of(address), about)


def _doubtful_text(passage: Passage) -> Iterator[Mistake]:
    for command in stray_commands(passage.text):
        yield Mistake(
            passage.file, passage.line_of(command), f"{command} is outside any formula, so it is shown as it stands."
        )
    for address, is_image in prose.references(passage.text):
        if is_image and "/_" in f"/{address}" and "://" not in address:
            yield Mistake(
                passage.file, passage.line_of(address), f"Git may leave out {address}, since a _ marks a draft."
            )


def _undrawable(step: Excerpt) -> Iterator[Mistake]:
    try:
        Panel(step.start, step.charts, step.sliders).scene()
    except InputError as error:
        yield Mistake(*step.place, f"Its figure cannot be drawn. {error}")
