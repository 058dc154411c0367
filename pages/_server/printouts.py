"""The routes to what can be printed: the exercises as a sheet, and a deck as a handout."""

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from calib_core import InputError
from calib_core.app.course.front import read_front
from calib_core.app.runtime.limits import UnfinishedError
from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import Exercises
from calib_core.export.site.document import Document, as_one_file
from calib_core.export.site.handout import handout_document
from calib_core.export.site.sheet import sheet_document

SHEET_PATH, HANDOUT_PATH = "calib-sheet", "calib-handout"


def printout_routes() -> list[Route]:
    return [
        _route(SHEET_PATH, lambda _: sheet_document(read_front().items[0].title, Exercises())),
        _route(HANDOUT_PATH, lambda request: handout_document(Decks(deck=request.query_params.get("deck", "")))),
    ]


def _route(path: str, document: Callable[[Request], Document]) -> Route:
    def serve(request: Request) -> Response:
        try:
            return HTMLResponse(as_one_file(document(request), []), headers={"Cache-Control": "no-store"})
        except (InputError, UnfinishedError) as error:
            return PlainTextResponse(str(error), 503)

    # Streamlit does not put its base path before a custom route, so this one accepts any.
    return Route(f"/{{base:path}}{path}", serve)
