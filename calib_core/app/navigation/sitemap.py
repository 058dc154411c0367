"""Every page, with its path and exports. The app, a visit and the Share menu all read this table.

Which pages a course's files may link to belongs to those formats: see `lessons.BORROWED` and `decks.SLIDE_PAGES`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from calib_core.app.course.deck_files import as_slide
from calib_core.app.views.abstaining import Abstaining
from calib_core.app.views.bound import Bound
from calib_core.app.views.classes import Classes
from calib_core.app.views.costs import Costs
from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import View
from calib_core.app.views.probabilities import Probabilities
from calib_core.app.views.ranking import ThreeItems
from calib_core.app.views.training import Training
from calib_core.export import snippets


@dataclass(frozen=True)
class Page:
    """A page at `path`, drawn by `show` in the module `pages.<name>`.

    group: the heading that it stands under in the bar, or "" if it has a place of its own.
    view: its state, if it has any.
    snippet: from that state, Python that computes what the page shows, or None where no program could.

    >>> PAGES["costs"].title
    'Costs and noise'
    """

    path: str
    title: str
    group: str
    view: type[View] | None = None
    snippet: Callable[[Any], str | None] | None = None
    needs_a_server: bool = False

    @property
    def name(self) -> str:
        return self.path or "explorer"


def page_of(view: View) -> Page:
    """The page that has this kind of state.

    >>> page_of(Bound()).path
    'bound'
    """
    return next(page for page in PAGES.values() if page.view is type(view))


def address_of(view: View) -> str:
    """The end of the address that holds a state.

    >>> address_of(Costs(sigma=2))
    '/costs?sigma=2'
    """
    return f"/{page_of(view).path}?{urlencode(view.to_query())}".removesuffix("?")


def slide_of(view: View) -> str:
    """The text that puts a state in a deck.

    >>> slide_of(Exercises()).split("\\n")[3]
    'link = "/exercises?exercise=hinge-risk"'
    """
    view = view.turned_to(view.exercise) if isinstance(view, Exercises) else view  # Without what was typed.
    title = view.current.title if isinstance(view, Lessons | Exercises) else page_of(view).title
    return as_slide(title, f"/{page_of(view).path}?{lasting_query(view)}".removesuffix("?"))


def lasting_query(view: View) -> str:
    """It names even the first lesson or exercise, since a link that names none leads to where a student left off."""
    key = "lesson" if isinstance(view, Lessons) else "exercise"
    return urlencode(({key: view.current.id} if isinstance(view, Lessons | Exercises) else {}) | view.to_query())


def snippet_of(view: View) -> str | None:
    """Python that computes what a state's page shows, if that page has any."""
    write = page_of(view).snippet
    return write(view) if write else None


# In the order of the navigation bar.
PAGES = {
    page.path: page
    for page in (
        Page("", "Explorer", "", Explorer, snippets.explorer),
        Page("costs", "Costs and noise", "", Costs, snippets.costs),
        Page("bound", "The bound", "", Bound, snippets.bound),
        Page("lessons", "Lessons", "Course", Lessons, lambda view: snippet_of(view.inner)),
        Page("exercises", "Exercises", "Course", Exercises),
        Page("decks", "Decks", "Course", Decks),
        Page("probabilities", "Probabilities", "Other targets", Probabilities, snippets.probabilities),
        Page("classes", "Three classes", "Other targets", Classes, snippets.classes),
        Page("abstaining", "Abstaining", "Other targets", Abstaining, snippets.abstaining),
        Page("ranking", "Ranking", "Other targets", ThreeItems, snippets.ranking),
        Page("training", "Training", "Tools", Training, snippets.training, needs_a_server=True),
        Page("reference", "Reference", "Tools"),
    )
}
VIEWS = {path: page.view for path, page in PAGES.items() if page.view}
