"""Reads the decks: one TOML file each, whose slides are links to any page with figures."""

import json
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Generic

from calib_core.app.course import folder
from calib_core.app.course.folder import Contents
from calib_core.app.course.lesson_files import Excerpt, F, link_in, shown_of
from calib_core.app.course.tables import TomlTable

MAX_SLIDES = 99
_NAME = re.compile(r"decks/(?:(\d+)-)?([a-z0-9-]+)\.(?i:toml)")
_NAMING = "Its name must look like week-1.toml: lower-case letters, digits and hyphens, and .toml."
_MEANT_AS_A_DECK = re.compile(r".*\.(toml|txt|rtf)", re.IGNORECASE)


@dataclass(frozen=True)
class DeckSlide(Excerpt[F]):
    """Its `id` is its number. The texts are Markdown. With `starts_hidden`, its answers wait to be revealed."""

    question: str = ""
    answer: str = ""
    notes: str = ""
    starts_hidden: bool = False
    text: str = ""
    shows_figure: bool = False


@dataclass(frozen=True)
class Deck(Generic[F]):
    id: str
    title: str
    about: str
    slides: tuple[DeckSlide[F], ...]


def read_decks(slide_at: Callable[[str], DeckSlide[F]], sources: Hashable) -> Contents[Deck[F]]:
    """The course's decks, in order.

    slide_at: the slide that a link shows by itself, and for "" one with no figure. It raises InputError for a bad link.
    sources: all else that a link's meaning depends on, so that an edit to it has the decks read again.
    """
    files = (name for name in folder.names_in("decks") if _MEANT_AS_A_DECK.fullmatch(name))
    return folder.read_each(files, _NAME, _NAMING, lambda file, content: _parse(file, content, slide_at, sources))


def as_slide(title: str, link: str) -> str:
    """The text to paste at the end of a deck's file.

    >>> print(as_slide("The ramp", "/?loss=ramp").strip())
    [[slides]]
    title = "The ramp"
    link = "/?loss=ramp"
    text = ''
    question = ''
    notes = ''
    """
    title, link = (json.dumps(" ".join(text.split()), ensure_ascii=False) for text in (title, link))
    return f"\n[[slides]]\ntitle = {title}\nlink = {link}\ntext = ''\nquestion = ''\nnotes = ''\n"


@lru_cache(maxsize=32)
def _parse(file: str, content: str, slide_at: Callable[[str], DeckSlide[Any]], _: Hashable) -> Contents[Deck[Any]]:
    top = TomlTable.parse(file, content)
    if top.mistakes:
        return top.giving()
    top.allow("title", "about", "slides")
    deck_id = _NAME.sub(r"\2", file)
    title, about, tables = top.value("title", str, deck_id), top.markdown("about", ""), top.tables("slides")
    if len(tables) > MAX_SLIDES or not (tables or top.mistakes):
        top.fault("slides", f"A deck needs 1 to {MAX_SLIDES} tables headed [[slides]].")
        return top.giving()
    read = filter(None, [_slide(file, table, slide_at) for table in tables])
    slides = tuple(replace(slide, id=str(number)) for number, slide in enumerate(read, 1))
    return top.giving(Deck(deck_id, title, about, slides)) if slides else top.giving()


def _slide(file: str, table: TomlTable, slide_at: Callable[[str], DeckSlide[F]]) -> DeckSlide[F] | None:
    table.allow("title", "text", "link", "question", "answer", "notes", "charts", "sliders", "headline", "show_figure")
    title = table.value("title", str)
    text, question, answer, notes = (table.markdown(key, "").strip() for key in ("text", "question", "answer", "notes"))
    is_text_alone = "link" not in table.values and bool(text or question)
    if not (link := "" if is_text_alone else link_in(table)) and not is_text_alone:
        return None
    with table.blaming("link"):
        own = slide_at(link)
        charts, sliders = shown_of(table, own.start, own.charts, own.sliders)
        headline, shows_figure = table.value("headline", bool, True), table.value("show_figure", bool, own.shows_figure)
    if table.mistakes:
        return None
    # A lesson or an exercise brings its own question.
    question, answer = question or own.question, answer or ("" if question else own.answer)
    hidden, place = own.starts_hidden or bool(question), (file, table.line("link"))
    words = question, answer, notes, hidden, text, shows_figure
    return DeckSlide("", title, own.start, charts, sliders, headline, *words, place=place)
