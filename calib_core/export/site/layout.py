"""Which pages a course's site has, and how they lead to each other."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from html import escape
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from calib_core._util.errors import InputError
from calib_core.app.course.front import Front, read_front
from calib_core.app.course.prose import as_html
from calib_core.app.views.costs import Costs
from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.loss_choice import LossChoice
from calib_core.app.views.mailing_choice import MAX_LOSSES
from calib_core.app.views.panel import Panel
from calib_core.export.site import figure_pages
from calib_core.export.site.course_pages import (
    ONE_STEP,
    deck_document,
    exercise_document,
    lesson_document,
    reference_document,
)
from calib_core.export.site.document import Document, PageOption, Variant
from calib_core.export.site.figure_pages import figure_document, loss_option, variant
from calib_core.export.site.grids import Allowance
from calib_core.export.site.handout import handout_document
from calib_core.export.site.links import Links, linked_view, page_path
from calib_core.export.site.sheet import sheet_document
from calib_core.losses import catalog

# A site has many of these, and each is fetched when it is picked.
_ONE_OF_MANY = Allowance(2100, 340, 3_400_000)
_SELDOM_PICKED = Allowance(1200, 120, 2_000_000)
_LOSSES_IN_FULL = 4
_WEIGHTING = {False: "as it is", True: "weighted by cost"}
_UP = "../"


class Entry(NamedTuple):
    """A page in a list. It gets a tick while the reader's progress has the value `solved` under `work_key`."""

    path: str
    title: str
    work_key: str = ""
    solved: str = ""


@dataclass
class Layout:
    """The present course as a site.

    >>> Layout().losses[0]
    'hinge'
    """

    front: Front = field(default_factory=lambda: read_front().items[0])
    lessons: Lessons = field(default_factory=Lessons)
    decks: Decks = field(default_factory=Decks)
    exercises: Exercises = field(default_factory=Exercises)
    links: Links = field(default_factory=lambda: Links(read_front().items[0].app))
    has_an_app: bool = False

    @property
    def losses(self) -> list[str]:
        """Those that the course names, then those that it shows: catalogue losses in their order, and typed ones."""
        steps = [*self.lessons.steps, *(slide for deck in self.decks.course.items for slide in deck.slides)]
        texts = [it.start.loss for it in steps if isinstance(it.start, LossChoice) and it.start.is_text_alone]
        texts += [each.loss for each in self.exercises.course.items if each.quantity != "eta_pos"]
        own = [each.formula for each in self.front.losses]
        found: dict[object, str] = {}
        for text in [*own, *sorted(texts, key=lambda text: (text != Explorer.loss, catalog.rank(text)))] or [
            Explorer.loss
        ]:
            with suppress(InputError):  # It may be a loss only with the values or the bound that its link gives.
                loss = Explorer(loss=text).chosen
                found.setdefault(text if text in own else loss, text if text in own else loss.name)
        return list(found.values())

    def documents(self) -> dict[str, Document]:
        """By path."""
        found = {"index.html": self._front_page(), **dict(self._exercises())}
        found |= {
            page_path(view): lesson_document(view, partial(self._from_a_lesson, view)) for view in self._each_lesson()
        }
        for view in self._each_deck():
            found[f"handouts/{view.deck}.html"] = handout_document(view)
            found[page_path(view)] = deck_document(view, self.links.seen_from(_UP))
        if self.exercises.course.items:
            found["sheet.html"] = sheet_document(self.front.title, self.exercises)
        losses = self.losses
        found["explorer.html"] = figure_document(figure_pages.CALIBRATION, list(_explorer_variants(losses)))
        found["costs.html"] = figure_document(figure_pages.NOISE, list(_cost_variants(losses)))
        found["reference.html"] = reference_document(partial(self._from_the_reference, losses))
        # Last, when all links to them have been met.
        return found | {path: _linked_figure(panel) for path, panel in self.links.figures.items()}

    def _from_a_lesson(self, view: Lessons, link: str) -> str | None:
        """Its own figure's full page gets only the lesson's sliders, and so has the same stops."""
        lesson, (page, _, query) = view.current, link.partition("?")
        if linked_view(link) == lesson.start:
            return _UP + self.links.to_figure(Panel(lesson.start, None, lesson.sliders), page.strip("./"), query)
        return self.links.seen_from(_UP)(link)

    def _from_the_reference(self, losses: Sequence[str], link: str) -> str | None:
        """A figure for each loss of the catalogue would be too much to compute ahead."""
        loss = dict(parse_qsl(query := link.partition("?")[2])).get("loss", Explorer.loss)
        return f"explorer.html?{query}" if loss in losses else f"app/?{query}" if self.has_an_app else None

    def in_the_app(self, path: str) -> str:
        """The address, from the site's folder, at which its app shows the same."""
        folder, _, name = path.removesuffix(".html").rpartition("/")
        if folder == "exercises":
            name = next(view.exercise for view in self._each_exercise() if page_path(view) == path)
        if folder in ("lessons", "decks", "exercises"):
            return f"app/{folder}/?{urlencode({folder.removesuffix('s'): name})}"
        return self.links.addresses.get(path) or (f"app/{name}/" if name in ("costs", "reference") else "app/")

    def header(self, path: str) -> str:
        root = root_from(path)
        lists = {"Lessons": self.lessons.steps, "Decks": self.decks.steps, "Exercises": self.exercises.course.items}
        entries = {name: f"index.html#{name.lower()}" for name, items in lists.items() if items}
        entries |= {"Explorer": "explorer.html", "Costs and noise": "costs.html", "Reference": "reference.html"}
        here = " aria-current=page"
        links = (
            f'<a href="{root}{target}"{here if path == target or path.startswith(name.lower()) else ""}>{name}</a>'
            for name, target in entries.items()
        )
        theme = '<button id="theme" class="button" aria-label="Switch between light and dark">◐</button>'
        home = f'<a href="{root}index.html">{escape(self.front.title)}</a>'
        # The script shows it where the app can run.
        app = f'<a id="app" class="button primary" href="{root}{escape(self.in_the_app(path))}" hidden>Open the app</a>'
        app *= self.has_an_app
        course = f'data-course="{escape(self.front.id)}" data-root="{root or "./"}"'
        return f'<header {course}>{home}<nav aria-label="Pages">{"".join(links)}</nav>{app}{theme}</header>'

    def footer(self) -> str:
        needs = "Typing a new loss, marking a typed answer and training need Python"
        if self.has_an_app:
            needs = "To type a loss or an answer, open this site's app on the web. Training needs a server"
        how = f'use <a href="{escape(self.front.app)}">the author’s server</a>' if self.front.app else "ask the author"
        forget = '<button id="forget" class="button" hidden>Clear my progress</button>'
        return f'<footer class="row"><p id="python">{needs}: {how}.</p>{forget}</footer>'

    def _each_lesson(self) -> list[Lessons]:
        return [self.lessons.at(lesson) for lesson in self.lessons.steps]

    def _each_exercise(self) -> list[Exercises]:
        return [self.exercises.turned_to(key) for key in self.exercises.by_id]

    def _each_deck(self) -> list[Decks]:
        return [replace(self.decks, deck=deck.id) for deck in self.decks.course.items]

    def _front_page(self) -> Document:
        sheet = '<p><a href="sheet.html">All exercises as a sheet to print</a></p>'
        parts = [
            _listing("Lessons", _entries(self._each_lesson())),
            _listing("Decks", [Entry(page_path(view), view.chosen.title) for view in self._each_deck()]),
            _listing("Exercises", _entries(self._each_exercise()), sheet),
        ]
        about = as_html(self.front.about, self.links.seen_from(""))
        body = f'<h1>{escape(self.front.title)}</h1><div class="words">{about}</div>{"".join(parts)}'
        return Document(self.front.title, "front", body)

    def _exercises(self) -> Iterator[tuple[str, Document]]:
        views = self._each_exercise()
        for at, view in enumerate(views):
            address = escape(f"{self.front.app.rstrip('/')}/exercises?{urlencode({'exercise': view.exercise})}")
            marked = f' You can <a href="{address}">have it marked in the app</a>.' if self.front.app else ""
            compare = " Then compare your answer with the true curve." if view.current.solution else ""
            marking = f'<p class="small">Work on paper.{compare}{marked}</p>'
            steps = _steps(_entries(views), at)
            yield page_path(view), exercise_document(view, self.links.seen_from(_UP), marking, steps)


def root_from(path: str) -> str:
    """The way from a page up to the site's folder."""
    return _UP * path.count("/")


def _entries(views: Sequence[Lessons | Exercises]) -> list[Entry]:
    def tick(view: Lessons | Exercises) -> tuple[str, str]:
        if isinstance(view, Exercises):
            return view.current.work_key("solved"), "1"
        return view.current.work_key, f"{view.current.choices.index(view.current.answer)} revealed"

    return [Entry(page_path(view), view.current.title, *tick(view)) for view in views]


def _listing(name: str, entries: Sequence[Entry], after: str = "") -> str:
    items = "".join(
        f'<li data-work="{escape(key)}" data-solved="{solved}"><a href="{path}">{escape(title)}</a></li>'
        for path, title, key, solved in entries
    )
    return f'<h2 id="{name.lower()}">{name}</h2><ol class="contents">{items}</ol>{after}' if entries else ""


def _steps(entries: Sequence[Entry], at: int) -> str:
    back = f'<a class="button" href="{_UP}{entries[at - 1][0]}">← Previous</a>' if at else ""
    onward = (
        f'<a class="button primary" href="{_UP}{path}">Next: {escape(title)} →</a>'
        for path, title, *_ in entries[at + 1 : at + 2]
    )
    return f'<nav class="row" aria-label="Steps">{back}{"".join(onward)}</nav>'


def _linked_figure(panel: Panel) -> Document:
    view = panel.view
    assert isinstance(view, LossChoice)
    # A lesson's own figure has these stops too, so its link can carry every value.
    allowance = ONE_STEP._replace(size=_ONE_OF_MANY.size)
    shown = Variant(panel, allowance, formula="" if isinstance(view, Costs) else view.chosen.latex or "")
    return figure_document(figure_pages.NOISE if isinstance(view, Costs) else view.slide_title("all figures"), [shown])


def _shared(losses: Sequence[str], allowance: Allowance) -> Allowance:
    """Many losses get longer steps, so that the site stays small."""
    return allowance.times(min(max(_LOSSES_IN_FULL / len(losses), 0.3), 1))


def _explorer_variants(losses: Sequence[str]) -> Iterator[Variant]:
    for text in losses:
        for weighted, label in _WEIGHTING.items():
            view = Explorer(loss=text, weighted=weighted)
            form = PageOption("weighted", "Form", str(int(weighted)), label)
            yield variant(
                view, loss_option(view), form, allowance=_shared(losses, _SELDOM_PICKED if weighted else _ONE_OF_MANY)
            )


def _cost_variants(losses: Sequence[str]) -> Iterator[Variant]:
    """One figure holds only so many losses."""
    count = math.ceil(len(losses) / MAX_LOSSES)
    size = math.ceil(len(losses) / count)
    for group in (losses[start : start + size] for start in range(0, len(losses), size)):
        yield from figure_pages.together_and_in_detail(
            Costs(loss=group[0], losses=tuple(group)), _shared(losses, _ONE_OF_MANY)
        )
