"""The URL is the one copy of a page's state. Widgets show it, and their callbacks write it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

import streamlit as st

from calib_core import InputError
from calib_core.views import lost_plus
from calib_core.views.loss_choice import LossChoice
from calib_core.views.pace import TooSlowError, paced
from calib_core.views.panel import View
from pages._ui.messages import note
from pages._ui.navigation import ARRIVING

V = TypeVar("V", bound=View)
_PROBLEM, _CARRIED, _DOUBTED, _GIVEN_UP = "problem", "carried loss", "doubted formulas", "values given up"


class Link(Generic[V]):
    """A page's state, read from the URL."""

    def __init__(self, kind: type[V]) -> None:
        self.kind = kind
        _arrive(kind)
        query = st.query_params.to_dict()
        self.view, self.notes = kind.from_link(query)
        _doubted().update(self.view.doubted_formulas(query))
        _remember(self.view, chose_loss=any(map(_names_the_loss, st.query_params)))

    def show_notes(self) -> None:
        """What was wrong with the link, or with the last change."""
        for text in [*self.notes[:4], *st.session_state.pop(_GIVEN_UP, ())]:
            note(text)
        if problem := st.session_state.pop(_PROBLEM, None):
            note(f"That change was not applied. {problem}", "error", problem.pointer or problem.text)

    def change(self, edit: Callable[[V], V]) -> None:
        """For callbacks. Raises InputError, and leaves the URL alone, if the result cannot be drawn."""
        try:
            with paced():  # Callbacks run before the page, and so outside its time limit.
                before = self.kind.from_link(st.query_params.to_dict())[0]
                view = edit(before)
                view.check_fields()
                view.check()
        except TooSlowError as error:
            raise InputError(str(error)) from None
        _remember(view, chose_loss=_loss_query(view) != _loss_query(before))
        _doubted().difference_update({*view.formulas()} - {*before.formulas()})
        if _address(view) != st.query_params.to_dict():
            st.query_params.from_dict(_address(view))

    def change_loss(self, edit: Callable[[V], V]) -> None:
        """Like `change`, for an edit of the formula: a parameter that loses its value gets a note."""

        def noting(before: V) -> V:
            view = edit(before)
            if isinstance(before, LossChoice) and isinstance(view, LossChoice):
                st.session_state[_GIVEN_UP] = before.values_given_up(view)
            return view

        self.change(noting)

    def try_change(self, edit: Callable[[V], V]) -> None:
        try:
            self.change(edit)
        except InputError as error:
            st.session_state[_PROBLEM] = error

    def set(self, **values: Any) -> None:
        self.try_change(lambda view: replace(view, **values))

    def bind(self, field: str) -> dict[str, Any]:
        """Keyword arguments that tie a widget to a field of the state."""
        value = getattr(self.view, field)
        return self.bind_to(field, value, lambda view, new: replace(view, **{field: new}))

    def bind_to(self, name: str, value: Any, edit: Callable[[V, Any], V]) -> dict[str, Any]:
        """Keyword arguments for a widget that shows `value`, and changes the state through `edit`."""
        key = f"{self.kind.__name__}.{name}"
        st.session_state[key] = list(value) if isinstance(value, tuple) else value

        def write() -> None:
            new = st.session_state[key]
            if new is not None:
                self.try_change(lambda view: edit(view, tuple(new) if isinstance(new, list) else new))

        return {"key": key, "on_change": write}


def start_again() -> None:
    """Forget this page's state, and the loss that would be carried to the others."""
    st.query_params.clear()
    st.session_state.pop(_CARRIED, None)


def _doubted() -> set[str]:
    """The formulas of this visit that came from a link in which they may have lost a plus."""
    doubted: set[str] = st.session_state.setdefault(_DOUBTED, set())
    return doubted


def _address(view: View) -> dict[str, str]:
    """The view's query. Moving a slider is no sign that a doubted formula is right, so its note stays."""
    return lost_plus.vouching(view.to_query(), [text for text in view.formulas() if text not in _doubted()])


def _names_the_loss(key: str) -> bool:
    return key in ("loss", "neg") or key.startswith("p.")


def _loss_query(view: View) -> dict[str, str]:
    if not isinstance(view, LossChoice):
        return {}
    return {"loss": view.loss} | {key: value for key, value in view.to_query().items() if _names_the_loss(key)}


def _remember(view: View, chose_loss: bool) -> None:
    st.session_state[f"last {view.path()}"] = view.to_query()
    if chose_loss and isinstance(view, LossChoice):
        st.session_state[_CARRIED] = _loss_query(view)


def _arrive(kind: type[View]) -> None:
    """The navigation bar clears the URL. A page then reopens as it was left, with the last chosen loss."""
    memory = st.session_state
    if not memory.get(ARRIVING) or st.query_params:
        return
    query = memory.get(f"last {kind.path()}", {})
    if issubclass(kind, LossChoice) and _CARRIED in memory:
        query = {key: value for key, value in query.items() if not _names_the_loss(key)} | memory[_CARRIED]
    if query := _address(kind.from_link(query)[0]):
        st.query_params.from_dict(query)
