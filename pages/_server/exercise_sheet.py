"""The route to the exercises as a sheet to print."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from calib_core import InputError
from calib_core.app.course.front import read_front
from calib_core.app.runtime.limits import UnfinishedError
from calib_core.app.views.exercises import Exercises
from calib_core.export.site.document import as_one_file
from calib_core.export.site.sheet import sheet_document

SHEET_PATH = "calib-sheet"


def sheet_route() -> Route:
    def serve(_: Request) -> Response:
        try:
            sheet = sheet_document(read_front().items[0].title, Exercises())
        except (InputError, UnfinishedError) as error:
            return PlainTextResponse(str(error), 503)
        return HTMLResponse(as_one_file(sheet, []), headers={"Cache-Control": "no-store"})

    # Streamlit does not put its base path before a custom route, so this one accepts any.
    return Route(f"/{{base:path}}{SHEET_PATH}", serve)
