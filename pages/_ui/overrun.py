"""What a visitor sees when a page takes too long to compute."""

from collections.abc import Iterator
from contextlib import contextmanager

from calib_core.app.runtime.limits import UnfinishedError
from calib_core.app.runtime.progress import reporting
from pages._host import st
from pages._ui.controls import button
from pages._ui.messages import note, stop_if_replaced
from pages._ui.screen import Place


@contextmanager
def within_the_time_limit(place: Place) -> Iterator[None]:
    """The controls that were drawn by then stay, with what was typed in them."""
    try:
        with reporting(stop_if_replaced):
            yield
    except UnfinishedError as error:
        with st.container(key="overrun"):  # The style sheet moves it to the top of the page.
            note(str(error), "error")
            button(place, "start again", "Start again from the defaults")
