"""Where a link to the app leads in a published site."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode, urlsplit

from calib_core._util.errors import InputError
from calib_core.app.course.prose import Relink, in_the_app
from calib_core.app.views import addresses, reference
from calib_core.app.views.decks import SLIDE_PAGES, Decks, slide_at
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import Panel, View

_WHOLE_PAGES = {"": "explorer.html", "costs": "costs.html", "training": "index.html#python"}


def linked_view(link: str) -> View | None:
    """The state that a link in a course's text opens, or None for the reference. Raises InputError if it is dead.

    >>> linked_view("/costs?sigma=2").sigma, linked_view("/reference#notation")
    (2.0, None)
    """
    if (relative := in_the_app(link)) is None:
        raise InputError("A link must lead to a page of the app, as /?loss=ramp does, or start with https://.")
    if urlsplit(relative).path.strip("./") == "reference":
        if (section := urlsplit(relative).fragment) and section not in reference.SECTIONS:
            raise InputError(f"The reference has the sections {', '.join(reference.SECTIONS)}.")
        return None
    view = addresses.view_at(relative.removeprefix("."), {**SLIDE_PAGES, "decks": Decks})
    if isinstance(view, Lessons | Decks | Exercises):
        _ = view.current
    if view.slide > (count := len(view.slides())):
        raise InputError(f"There is no slide {view.slide}, but only {count}.")
    return view


def page_path(view: Lessons | Decks | Exercises) -> str:
    """
    >>> page_path(Lessons(lesson="gap"))
    'lessons/gap.html'
    """
    if isinstance(view, Lessons):
        return f"lessons/{view.current.id}.html"
    if isinstance(view, Decks):
        return f"decks/{view.chosen.id}.html"
    # An exercise's id can be any text, and some disks do not tell capitals from small letters.
    is_plain = re.fullmatch(r"[a-z0-9_-]{1,80}", view.exercise)
    return f"exercises/{view.exercise if is_plain else _digest(view.exercise)}.html"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


@dataclass
class Links:
    """`figures` collects the panels that links lead to. Each gets a page, which opens in exactly that state.

    `app` is the address of the running app, if there is one.
    """

    app: str = ""
    figures: dict[str, Panel] = field(default_factory=dict)
    # For each of those pages, the same state in the site's own app.
    addresses: dict[str, str] = field(default_factory=dict)

    def to_figure(self, panel: Panel, page: str, query: str) -> str:
        state = type(panel.view).__name__, panel.view.to_query(), panel.charts, [each.key for each in panel.sliders]
        self.figures[path := f"figures/{_digest(repr(state))}.html"] = panel
        self.addresses[path] = f"app/{page}/?{query}".replace("app//", "app/")
        return path

    def path(self, link: str) -> str:
        """From the site's folder, unless it leads to the app."""
        if handout := re.fullmatch(r"\./calib-handout\?deck=([\w-]+)", link):
            return f"handouts/{handout[1]}.html"
        view, address = linked_view(link), urlsplit(in_the_app(link) or "")
        page = address.path.strip("./")
        if view is None:
            return f"reference.html#{address.fragment}".removesuffix("#")
        if isinstance(view, Lessons | Decks | Exercises):
            return _own_page(view)
        if page == "training" and self.app:
            return f"{self.app.rstrip('/')}/training?{address.query}".removesuffix("?")
        if page in _WHOLE_PAGES and (not address.query or page == "training"):
            return _WHOLE_PAGES[page]
        slide = slide_at(f"/{page}?{address.query}")
        panel = Panel(replace(slide.start, lecture=False), slide.charts, slide.sliders)
        return self.to_figure(panel, page, address.query)

    def seen_from(self, root: str) -> Relink:
        return lambda link: path if "://" in (path := self.path(link)) else root + path


def _own_page(view: Lessons | Decks | Exercises) -> str:
    query = view.to_query()
    if isinstance(view, Decks):
        kept = {key: value for key, value in query.items() if key not in ("deck", "lecture")}
        return f"{page_path(view)}?{urlencode(kept if view.lecture else {'lecture': 0})}".removesuffix("?")
    shown = view.slides()[view.slide_number - 1].panel.view if view.lecture else view
    assert isinstance(shown, Lessons | Exercises)
    kept = {key: query[key] for key in (*(each.key for each in shown.sliders()), "hints", "solution") if key in query}
    return f"{page_path(shown)}?{urlencode(kept)}".removesuffix("?")
