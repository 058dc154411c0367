"""Answers the page's requests, as `app.py` does on a server."""

import time
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from calib_core._util.errors import InputError
from calib_core._util.threads import watched_by
from calib_core.app.navigation.sitemap import PAGES
from calib_core.app.runtime import limits
from pages._host import in_a_browser as host
from pages._host.tree import st
from pages._ui.messages import note
from pages._ui.navigation import run_pages
from pages._ui.shell import page_style

SHOWS = {path: import_module(f"pages.{page.name}").show for path, page in PAGES.items() if not page.needs_a_server}
_FAULT = '<p class="calib-message calib-error" role="alert" data-testid="stException">Something went wrong here.</p>'


def steps_of(request: dict[str, Any], post: Callable[[str, Any], object]) -> Iterator[None]:
    """Post the page, and then do what can wait, in short steps. The caller drops the rest for a newer request."""
    host.run = run = host.Run(request, post)
    st.begin(request["folds"])
    root, posted = st.stack[0], None

    def post_the_page() -> None:
        nonlocal posted
        if (tree := root.packed()) != posted:
            post("tree", posted := tree)

    _guarded(lambda: (page_style(), run_pages(SHOWS)))  # type: ignore[func-returns-value]
    post_the_page()
    st.on_progress = post_the_page
    for steps in map(iter, () if request.get("hurried") else run.later):
        while _guarded(lambda: next(steps, False) is None):  # noqa: B023
            yield
        post_the_page()


def _guarded(work: Callable[[], object]) -> object:
    """Its result, or None after a fault. It is stopped at the time limit wherever it evaluates a formula."""
    began = time.monotonic()

    def watch() -> None:
        nonlocal began
        if time.monotonic() > began + limits.CPU_SECONDS_PER_RUN:
            began = time.monotonic()  # The rest of the page is still to be drawn.
            raise limits.too_slow()

    try:
        with watched_by(watch):
            return work()
    except (limits.UnfinishedError, InputError) as error:
        note(str(error), "error")
    except Exception:
        traceback.print_exc()
        st.html(_FAULT)
    return None
