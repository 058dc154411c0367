"""The decks: a list of slides with the speaker's notes, and the way into the lecture view."""

from dataclasses import replace

from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import read_exercises
from calib_core.app.views.lessons import read_lessons
from pages._host import host, st
from pages._ui.controls import button, select
from pages._ui.course import course_text, left_out, nothing_here
from pages._ui.lecture import lecture_view
from pages._ui.lecturer import is_the_lecturer
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import heading

_STYLE = """<style>
.st-key-deck { max-width: 1000px; margin-inline: auto; gap: 0.6rem; }
[class*="st-key-slide-"] { padding-top: 0.5rem; border-top: 1px solid rgba(128, 128, 140, 0.35); }
body [class*="st-key-slide-"] .calib-button > button.calib-quiet {
  padding: 0; min-height: 0; color: var(--st-link-color); font-size: 1rem; text-align: left; white-space: normal;
}
</style>"""


def show(screen: Screen[Decks]) -> None:
    view = screen.view
    if not view.steps:
        nothing_here("Decks", "deck", view.course)
        return
    view = replace(view, shows_notes=view.shows_notes or is_the_lecturer())
    if lecture_view(replace(screen, view=view)):
        return
    deck = view.chosen
    st.html(_STYLE)
    with st.container(key="deck"):
        heading(deck.title, "PageDown and PageUp turn the slides, and the arrows move a slider.")
        with st.container():
            # A slide may be missing because its lesson or exercise is.
            sources = (read_lessons(), read_exercises()) if view.course.mistakes else ()
            left_out(*sources, view.course)
            screen.show_notes()
            course_text(deck.about)
        with st.container(horizontal=True, vertical_alignment="center"):
            button(screen, "present", "Present", "0", look="primary")
            if len(view.course.items) > 1:
                titles = {each.id: each.title for each in view.course.items}
                select(screen, "deck", "Deck", titles, deck.id, "content", look="beside")
            st.markdown(f"[Handout to print](./{host.HANDOUT.format(deck.id)})", width="content")
        for number, slide in enumerate(view.slides(), 1):
            name, words = st.container(key=f"slide-{number}").columns([1, 2])
            with name:
                button(screen, "present", f"{number}. {slide.title}", str(number), look="quiet")
            with words:
                question = f"**Ask.** {slide.question}" if slide.question else ""
                course_text("\n\n".join([question, slide.notes]))
    share_menu(screen)
