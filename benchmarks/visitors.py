"""Visitors without a browser: each speaks Streamlit's protocol over a real websocket."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from pages._ui.plotly_script import CORE_PATH

VISITORS = 100
PATIENCE = 600


class Guest:
    def __init__(self, socket: Any) -> None:
        self.socket, self.errors, self.formula_box = socket, 0, ""

    def require_no_errors(self) -> None:
        if self.errors:
            raise RuntimeError("A page showed an error, so the measurement would not be of real work.")

    async def show(self, page: str = "", query: str = "", formula: str | None = None, frames: bool = True) -> float:
        """Seconds until a page has all arrived or, without `frames`, until its picture has."""
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = page, query
        if formula is not None:
            request.rerun_script.widget_states.widgets.add(id=self.formula_box, string_value=formula)
        start, begun = time.perf_counter(), False
        await self.socket.send(request.SerializeToString())
        async with asyncio.timeout(PATIENCE):
            while True:
                message = ForwardMsg.FromString(await self.socket.recv())
                kind, element = message.WhichOneof("type"), message.delta.new_element
                # What comes before a new run's announcement belongs to the run that it replaces.
                begun |= kind == "new_session"
                self.errors += element.HasField("exception") or 'calib-error" role' in element.html.body
                self.formula_box = (
                    element.text_input.id if element.text_input.label == "or type one" else self.formula_box
                )
                finished = kind == "script_finished" and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
                pictured = element.bidi_component.component_name == "calib_player" and not frames
                if begun and (finished or pictured):
                    return time.perf_counter() - start


@asynccontextmanager
async def guest(address: str) -> AsyncIterator[Guest]:
    url = f"{address.replace('http', 'ws')}/_stcore/stream"
    async with connect(url, max_size=None, open_timeout=PATIENCE, ping_interval=None, proxy=None) as socket:
        yield Guest(socket)


async def fetch_plotly(address: str) -> bool:
    host, port = address.removeprefix("http://").split(":")
    reader, writer = await asyncio.open_connection(host, int(port))
    path = f"/{CORE_PATH}"
    writer.write(f"GET {path} HTTP/1.1\r\nHost: {host}\r\nAccept-Encoding: gzip\r\nConnection: close\r\n\r\n".encode())
    response = await reader.read()
    writer.close()
    return response.startswith(b"HTTP/1.1 200") and len(response) > 2e5
