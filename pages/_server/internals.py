"""What the server uses of Streamlit's and Starlette's Python beyond their documented interfaces.

Another version may rename any of it. The app then runs without that one comfort, and the host is told once.
"""

import gc
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from calib_core.app.runtime.limits import log

T = TypeVar("T")
F = TypeVar("F")


def _optional(fallback: F, loss: str) -> Callable[[Callable[..., T]], Callable[..., T | F]]:
    def decorate(function: Callable[..., T]) -> Callable[..., T | F]:
        works = True

        @wraps(function)
        def guarded(*args: object) -> T | F:
            nonlocal works
            if works:
                try:
                    return function(*args)
                except (ImportError, AttributeError, TypeError) as error:
                    works = False
                    log.warning("With this version of Streamlit, %s (%s).", loss, error)
            return fallback

        return guarded

    return decorate


@_optional(None, "a large upload may pass through a temporary file")
def keep_uploads_in_memory(most_bytes: int) -> None:
    from starlette.formparsers import MultiPartParser

    MultiPartParser.spool_max_size = max(MultiPartParser.spool_max_size, most_bytes)


@_optional(0, "uploads that wait to be read are not counted")
def bytes_uploaded() -> int:
    """The size of all visitors' raw files that Streamlit holds."""
    from streamlit import runtime

    families: Any = runtime.get_instance().uploaded_file_mgr.get_stats().values() if runtime.exists() else ()
    return sum(stat.byte_length for family in families for stat in family)


@_optional(None, "an upload's raw bytes stay in memory until its session ends")
def free_uploads() -> None:
    """Drop this visitor's raw files. Once its uploader is gone, the browser can no longer ask Streamlit to."""
    from streamlit import runtime
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    if runtime.exists() and (run := get_script_run_ctx()):
        runtime.get_instance().uploaded_file_mgr.remove_session_files(run.session_id)


@_optional(None, "a visitor's session, with any upload, stays in memory until another visitor leaves")
def drop_expired_sessions() -> None:
    """Call it on the server's event loop. Streamlit looks for expired sessions only when it stores another."""
    from streamlit import runtime

    manager: Any = runtime.get_instance()._session_mgr if runtime.exists() else None
    if manager and manager._session_storage._cache.expire():
        gc.collect()  # A closed session is a reference cycle.


@_optional(None, "a page may go blank for a moment when a lost connection returns")
def drop_runs_that_were_cut_off() -> None:
    """Streamlit stops a run when its connection is lost, and later reports it as complete. The browser would then
    remove all that the run had yet to draw. It asks for a new run anyway, so what waits to be sent is dropped.
    """
    from streamlit.runtime.app_session import AppSession
    from streamlit.runtime.websocket_session_manager import WebsocketSessionManager

    managers: Any = WebsocketSessionManager
    connect, find, flush = managers.connect_session, managers.get_session_info, AppSession.flush_browser_queue

    def connect_afresh(manager: Any, *args: Any, **options: Any) -> str:
        session_id: str = connect(manager, *args, **options)
        if session := getattr(find(manager, session_id), "session", None):
            flush(session)
        return session_id

    managers.connect_session = connect_afresh
