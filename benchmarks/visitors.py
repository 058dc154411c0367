"""Visitors without a browser: each speaks Streamlit's protocol over a real websocket."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from pages._server.plotly_script import CORE_PATH

VISITORS = 100
PATIENCE = 600
_SHAPES = ("log(1 + exp({k} - a))", "min({k}, max(0, 1 - a))", "max(0, {k} - a)^2", "1 - tanh({k}*a)")


def formula_number(round_number: int, at: int, seat: int) -> str:
    """A formula that no other three numbers give. `at` chooses among four shapes."""
    return _SHAPES[at % 4].format(k=f"1.{round_number}{at:02}{seat:03}1")


class Guest:
    def __init__(self, socket: Any, address: str) -> None:
        self.socket, self.address, self.errors = socket, address, 0
        self.dispatcher, self.receipt = "", dict[str, Any]()
        # For the last page: when its picture arrived, and then each set of frames, in seconds from the request.
        self.arrivals: list[float] = []
        self.folds: dict[str, str] = {}

    def require_no_errors(self) -> None:
        if self.errors:
            raise RuntimeError("A page showed an error, so the measurement would not be of real work.")

    async def show(self, page: str = "", query: str = "", formula: str | None = None, frames: bool = True) -> float:
        """Seconds until a page has all arrived or, without `frames`, until its picture has."""
        return await self._answer(self._request(page, query, formula), frames)

    async def unfold(self, title: str) -> float:
        """Open a folded section of the explorer."""
        request = BackMsg()
        request.rerun_script.context_info.url = f"{self.address}/"
        request.rerun_script.widget_states.widgets.add(id=self.folds[title], bool_value=True)
        return await self._answer(request, frames=True)

    async def _answer(self, request: BackMsg, frames: bool) -> float:
        start, begun, self.arrivals = time.perf_counter(), False, []
        await self.socket.send(request.SerializeToString())
        async with asyncio.timeout(PATIENCE):
            while True:
                message = ForwardMsg.FromString(await self.socket.recv())
                kind, element = message.WhichOneof("type"), message.delta.new_element
                # What comes before a new run's announcement belongs to the run that it replaces.
                begun |= kind == "new_session"
                self.errors += element.HasField("exception") or 'calib-error" role' in element.html.body
                self.folds[message.delta.add_block.expandable.label] = message.delta.add_block.expandable.id
                self._note(element.bidi_component)
                if begun and "ahead" in element.bidi_component.id:  # A lecture's next slide: this one is whole.
                    return time.perf_counter() - start
                if begun and element.bidi_component.component_name in ("calib_player", "calib_frames"):
                    self.arrivals.append(time.perf_counter() - start)
                finished = kind == "script_finished" and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
                pictured = element.bidi_component.component_name == "calib_player" and not frames
                if begun and (finished or pictured):
                    return time.perf_counter() - start

    def _request(self, page: str, query: str, formula: str | None) -> BackMsg:
        """The first request opens a link. Each later one is an action, as the dispatcher would send it."""
        request = BackMsg()
        request.rerun_script.context_info.url = f"{self.address}/{page}"
        if not self.receipt:
            request.rerun_script.query_string = query
            return request
        name, value = ("formula", formula) if formula else ("open" if query else "go", query)
        action = {"page": page, "name": name, "value": value, "typed": bool(formula)}
        message = {"serial": self.receipt["serial"], "visit": self.receipt["visit"], "actions": [action]}
        request.rerun_script.widget_states.widgets.add(id=self.dispatcher, json_value=json.dumps({"message": message}))
        return request

    def _note(self, component: Any) -> None:
        if component.component_name == "calib_dispatcher":
            self.dispatcher = component.id
        elif component.id.endswith("-receipt"):
            self.receipt = json.loads(component.json)[0]
            self.errors += len(self.receipt["visit"]["refusals"])


@asynccontextmanager
async def guest(address: str) -> AsyncIterator[Guest]:
    url = f"{address.replace('http', 'ws')}/_stcore/stream"
    async with connect(url, max_size=None, open_timeout=PATIENCE, ping_interval=None, proxy=None) as socket:
        yield Guest(socket, address)


async def fetch_plotly(address: str) -> bool:
    host, port = address.removeprefix("http://").split(":")
    reader, writer = await asyncio.open_connection(host, int(port))
    path = f"/{CORE_PATH}"
    writer.write(f"GET {path} HTTP/1.1\r\nHost: {host}\r\nAccept-Encoding: gzip\r\nConnection: close\r\n\r\n".encode())
    response = await reader.read()
    writer.close()
    return response.startswith(b"HTTP/1.1 200") and len(response) > 2e5
