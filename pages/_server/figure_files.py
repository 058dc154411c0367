"""The route that turns a figure, as the visitor's browser has it, into a PDF or a pgfplots file."""

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from calib_core import InputError
from calib_core.app.runtime.limits import BusyError
from calib_core.export.drawing import Drawing
from calib_core.export.paper import MEDIA_TYPES, figure_file

FIGURE_PATH = "calib-figure"
MAX_BYTES = 4_000_000


def figure_route() -> Route:
    async def serve(request: Request) -> Response:
        if (ending := request.path_params["ending"]) not in MEDIA_TYPES:
            return Response(status_code=404)
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BYTES:
                return PlainTextResponse("This figure has too many points to be saved.", 413)
        try:
            file = await run_in_threadpool(lambda: figure_file(Drawing.of(orjson.loads(body)), ending))
        except (InputError, orjson.JSONDecodeError) as error:
            return PlainTextResponse(str(error), 503 if isinstance(error, BusyError) else 400)
        return Response(file, media_type=MEDIA_TYPES[ending], headers={"Content-Disposition": "attachment"})

    # Streamlit does not put its base path before a custom route, so this one accepts any.
    return Route(f"/{{base:path}}{FIGURE_PATH}.{{ending}}", serve, methods=["POST"])
