"""For looking things up: notation, the catalogue, conventions and credits."""

from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from calib_core.app.views import reference
from pages._host import st
from pages._ui.controls import view_link
from pages._ui.screen import Place
from pages._ui.shell import heading

_STYLE = (Path(__file__).parent / "_ui" / "reference.css").read_text("utf-8")


def show(place: Place) -> None:
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="reference"):
        heading("Reference", "")
        st.markdown(" · ".join(f"[{title}](#{anchor})" for anchor, title in reference.SECTIONS.items()))
        for anchor, title in reference.SECTIONS.items():
            st.header(title, anchor=anchor)
            _SECTIONS[anchor](place)


def _catalogue(place: Place) -> None:
    st.markdown(reference.ABOUT_THE_CATALOGUE)
    for at, (group, cards) in enumerate(groupby(reference.catalogue(), key=lambda card: card.group)):
        st.subheader(group, anchor=False)
        with st.container(key=f"catalogue-cards-{at}"):
            for card in cards:
                _card(place, card)


def _card(place: Place, card: reference.Card) -> None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(card.markdown)
        view_link(place, card.view, f"Explore {card.name} →")


_SECTIONS: dict[str, Callable[[Place], object]] = {
    "notation": lambda _: st.markdown(reference.NOTATION),
    "catalogue": _catalogue,
    "conventions": lambda _: st.markdown(reference.CONVENTIONS),
    "credits": lambda _: st.markdown(reference.CREDITS),
}
