"""Messages that may quote what a user typed. They bypass Markdown, so that it stays text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Literal

from calib_core import InputError
from calib_core.app.runtime.progress import reporting
from pages._host import st

# A message takes its room from the figures, so that they stay on screen.
_MAKE_ROOM = "<style>:root { --calib-around: 510px; }</style>"


def note(text: str, kind: Literal["note", "hint", "error"] = "note", code: str | None = None) -> None:
    role = "alert" if kind == "error" else "status"
    pointer = f"<pre>{escape(code)}</pre>" if code else ""
    st.html(f'<div class="calib-message calib-{kind}" role="{role}">{escape(text)}{pointer}</div>{_MAKE_ROOM}')


def make_room() -> None:
    """For a message that a control draws."""
    st.html(_MAKE_ROOM)


def refusal(error: InputError) -> None:
    note(str(error), "error", error.pointer)


def plain(text: str) -> None:
    st.html(f'<p class="calib-plain">{escape(text)}</p>')


def steps(texts: list[str]) -> None:
    st.html(f"<ol>{''.join(f'<li>{escape(text)}</li>' for text in texts)}</ol>")


def bullets(texts: Sequence[str]) -> None:
    if texts:
        st.html(f'<ul class="calib-bullets">{"".join(f"<li>{escape(text)}</li>" for text in texts)}</ul>')


def stop_if_replaced(*_: object) -> None:
    """Reading the session lets Streamlit stop a run that a newer one has replaced."""
    st.session_state.get("anything")


@contextmanager
def showing_progress() -> Iterator[None]:
    """A bar for any training that starts inside. It appears only if some does."""
    place = st.empty()

    def report(share: float, doing: str) -> None:
        if doing:
            place.progress(min(share, 1.0), doing)
        else:
            stop_if_replaced()

    try:
        with reporting(report):
            yield
    except InputError:
        place.empty()
        raise
    place.empty()
