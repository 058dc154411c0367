"""The decks page: one deck's list of slides, or one of them in the lecture view."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from calib_core._util.errors import InputError
from calib_core.app.course import deck_files
from calib_core.app.course.folder import Contents, sealable
from calib_core.app.course.front import named_losses, read_front
from calib_core.app.views import addresses, lessons, state
from calib_core.app.views.excerpts import Borrowing
from calib_core.app.views.exercises import Exercises, read_exercises
from calib_core.app.views.lessons import Lessons, read_lessons
from calib_core.app.views.panel import Panel, Slide, View
from calib_core.app.views.training import Training
from calib_core.figures.scene import Scene, Slider

Deck = deck_files.Deck[View]
DeckSlide = deck_files.DeckSlide[View]
# Every page with figures of its own.
SLIDE_PAGES: dict[str, type[View]] = {
    **lessons.BORROWED,
    "training": Training,
    "lessons": Lessons,
    "exercises": Exercises,
}


@dataclass(frozen=True)
class NoFigure(View):
    """What a slide of text alone draws."""

    def check(self) -> None:
        pass

    def charts(self) -> tuple[str, ...]:
        return ()

    def sliders(self) -> list[Slider]:
        return []

    def ranges(self) -> None:
        return None

    def scene(self, names: Sequence[str], ranges: None, draft: bool) -> Scene:
        return Scene({})


def slide_at(link: str) -> DeckSlide:
    """What a link shows, as a slide: the one that it names in its page's lecture view, or else the page's figures.

    >>> slide_at("/?lecture=1&slide=3").charts, slide_at("/costs").charts
    (('risk', 'gap'), ('points', 'bound'))
    """
    view = addresses.view_at(link, SLIDE_PAGES) if link else NoFigure()
    slides = view.slides()
    if not slides or view.slide > len(slides):
        raise InputError(f"That page has {len(slides)} slides, so there is no slide {view.slide or 1}.")
    if isinstance(view, Training) and view.data == "own":
        raise InputError("An uploaded file is no part of a link, so it cannot be on a slide.")
    shown = slides[view.slide_number - 1]
    if not (view.lecture or shown.question):
        shown = Slide("", Panel(view))
    start, keys = replace(shown.panel.view, lecture=True, slide=0, hide=False), shown.panel.plain().sliders
    parts = shown.panel.charts, tuple(slider.key for slider in keys)
    return DeckSlide(
        "", shown.title, start, *parts, True, shown.question, shown.answer, "", view.hide, "", shown.shows_figure
    )


@sealable
def read_decks() -> Contents[Deck]:
    return deck_files.read_decks(slide_at, (named_losses(), read_lessons(), read_exercises()))


@dataclass(frozen=True)
class Decks(Borrowing):
    deck: str = state.text()
    # Not in the URL. As a field it takes part in equality, so no cached picture outlives an edit to a file.
    course: Contents[Deck] = field(default_factory=read_decks, repr=False)
    # The app switches it on for the lecturer's own machine.
    shows_notes: bool = field(default_factory=lambda: read_front().items[0].has_public_notes, repr=False)

    @property
    def chosen(self) -> Deck:
        for deck in self.course.items:
            if self.deck in (deck.id, ""):
                return deck
        raise InputError(f"There is no deck called {self.deck[:40]}." if self.deck else "The course has no deck.")

    @property
    def steps(self) -> tuple[DeckSlide, ...]:
        return self.chosen.slides if self.deck or self.course.items else ()

    @property
    def slide_number(self) -> int:
        return min(self.slide, len(self.steps)) or 1

    @property
    def current(self) -> DeckSlide:
        return self.chosen.slides[self.slide_number - 1]

    def acted(self, name: str, value: str) -> Self:
        match name:
            case "deck":
                return replace(self.with_key(name, value), slide=0, moves=())
            case "present":
                return replace(self.with_key("slide", value), lecture=True)
        return super().acted(name, value)

    def slides(self) -> list[Slide]:
        return [
            Slide(
                each.title,
                Panel(replace(self, slide=at)),
                each.question,
                each.answer,
                each.notes if self.shows_notes else "",
                each.starts_hidden,
                each.text,
                each.shows_figure,
            )
            for at, each in enumerate(self.steps, 1)
        ]
