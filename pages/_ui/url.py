"""The URL is the one copy of a page's state. Widgets show it, and their callbacks write it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

import streamlit as st

from calib_core import InputError
from calib_core.views.panel import View
from pages._ui.messages import note

V = TypeVar("V", bound=View)
_PROBLEM = "problem"


class Link(Generic[V]):
    """A page's state, read from the URL."""

    def __init__(self, kind: type[V]) -> None:
        self.kind = kind
        self.view, self.notes = kind.from_link(st.query_params.to_dict())

    def show_notes(self) -> None:
        """What was wrong with the link, or with the last change."""
        for text in self.notes[:4]:
            note(text)
        if problem := st.session_state.pop(_PROBLEM, None):
            note(f"That change was not applied. {problem}", "error", problem.pointer or problem.text)

    def change(self, edit: Callable[[V], V]) -> None:
        """For callbacks. Raises InputError, and leaves the URL alone, if the result cannot be drawn."""
        view = edit(self.kind.from_link(st.query_params.to_dict())[0])
        view.check_fields()
        view.check()
        if view.to_query() != st.query_params.to_dict():
            st.query_params.from_dict(view.to_query())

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
