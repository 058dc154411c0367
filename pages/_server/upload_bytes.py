"""An upload's raw bytes: they stay off the disk, only so many wait to be read, and they are freed once read."""

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from calib_core.app.runtime.limits import log
from calib_core.app.runtime.uploads import SMALL_BYTES, bytes_being_read
from calib_core.data.limits import MAX_BYTES
from pages._server import internals

MAX_UNREAD_BYTES = 240_000_000
_EXPECTED = "upload expected"


class UploadGate:
    """Turns an upload away before its body is read, while too much is arriving or waiting."""

    def __init__(self, app: ASGIApp) -> None:
        self.app, self.arriving = app, 0
        internals.keep_uploads_in_memory(2 * MAX_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "PUT" or "/_stcore/upload_file/" not in scope["path"]:
            return await self.app(scope, receive, send)
        declared = Headers(scope=scope).get("content-length", "")
        size = int(declared) if declared.isdecimal() else MAX_BYTES
        if size > SMALL_BYTES and size + self.arriving + _waiting() > MAX_UNREAD_BYTES:
            log.warning("A visitor was refused: too many uploads are waiting to be read.")
            refusal = PlainTextResponse("Other uploads are being read. Try again in a minute.", 503)
            return await refusal(scope, receive, send)
        self.arriving += size
        try:
            return await self.app(scope, receive, send)
        finally:
            self.arriving -= size


def _waiting() -> int:
    return bytes_being_read() + internals.bytes_uploaded()


def expect_an_upload() -> None:
    st.session_state[_EXPECTED] = True


def free_stray_uploads() -> None:
    """For the end of a run. A file may finish arriving after its visitor has left the uploader."""
    if not st.session_state.pop(_EXPECTED, False):
        internals.free_uploads()
