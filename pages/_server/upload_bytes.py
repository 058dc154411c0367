"""An upload's raw bytes: they stay off the disk, only so many wait to be read, and they are freed once read."""

import streamlit as st
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from calib_core.data.table import MAX_BYTES
from calib_core.runtime.uploads import SMALL_BYTES, bytes_being_read

MAX_UNREAD_BYTES = 240_000_000
_EXPECTED = "upload expected"


class UploadGate:
    """Turns an upload away before its body is read, while too much is arriving or waiting."""

    def __init__(self, app: ASGIApp) -> None:
        self.app, self.arriving = app, 0
        # Past this size Starlette would spool an upload to a temporary file.
        MultiPartParser.spool_max_size = 2 * MAX_BYTES

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "PUT" or "/_stcore/upload_file/" not in scope["path"]:
            return await self.app(scope, receive, send)
        declared = Headers(scope=scope).get("content-length", "")
        size = int(declared) if declared.isdecimal() else MAX_BYTES
        if size > SMALL_BYTES and size + self.arriving + _waiting() > MAX_UNREAD_BYTES:
            refusal = PlainTextResponse("Other uploads are being read. Try again in a minute.", 503)
            return await refusal(scope, receive, send)
        self.arriving += size
        try:
            return await self.app(scope, receive, send)
        finally:
            self.arriving -= size


def _store() -> MemoryUploadedFileManager | None:
    store = runtime.get_instance().uploaded_file_mgr if runtime.exists() else None
    return store if isinstance(store, MemoryUploadedFileManager) else None


def _waiting() -> int:
    families = store.get_stats().values() if (store := _store()) else ()
    return bytes_being_read() + sum(stat.byte_length for family in families for stat in family)


def free_uploads() -> None:
    """Drop this visitor's raw files. Once its uploader is gone, the browser can no longer ask Streamlit to."""
    if (run := get_script_run_ctx()) and (store := _store()):
        store.remove_session_files(run.session_id)


def expect_an_upload() -> None:
    st.session_state[_EXPECTED] = True


def free_stray_uploads() -> None:
    """For the end of a run. A file may finish arriving after its visitor has left the uploader."""
    if not st.session_state.pop(_EXPECTED, False):
        free_uploads()
