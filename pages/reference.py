"""For looking things up: notation, the catalogue, conventions and credits."""

from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

from calib_core.app.views import aims, reference
from pages._host import Block, st
from pages._ui.controls import view_link
from pages._ui.screen import Place
from pages._ui.shell import heading

_STYLE = (Path(__file__).parent / "_ui" / "reference.css").read_text("utf-8")


def show(place: Place) -> None:
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="reference"):
        heading("Reference", "")
        st.markdown(" · ".join(f"[{title}](#{anchor})" for anchor, title in reference.SECTIONS.items()))
        made = {}
        for anchor, title in reference.SECTIONS.items():
            st.header(title, anchor=anchor)
            made[anchor] = _SECTIONS[anchor](place)
    # Last, since the first visitor has to wait for it.
    made["aims"].markdown(aims.aims_table())


def _room_for_the_aims(_: Place) -> Block:
    st.markdown(aims.ABOUT)
    room = st.container(key="aims").empty()
    room.caption("Computing the table…")
    return room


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


_SECTIONS: dict[str, Callable[[Place], Any]] = {
    "notation": lambda _: st.markdown(reference.NOTATION),
    "catalogue": _catalogue,
    "aims": _room_for_the_aims,
    "conventions": lambda _: st.markdown(reference.CONVENTIONS),
    "credits": lambda _: st.markdown(reference.CREDITS),
}
