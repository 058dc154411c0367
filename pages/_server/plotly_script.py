"""plotly.js, served from the installed plotly package so that no other host is needed."""

import gzip

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from calib_core.figures import assets

CORE_PATH = f"calib-assets/plotly-{assets.plotly_version()}.core.js"


def plotly_route() -> Route:
    def serve(request: Request) -> Response:
        packed = assets.plotly_core_gzipped()
        headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Response(gzip.decompress(packed), headers=headers, media_type="text/javascript")
        return Response(packed, headers=headers | {"Content-Encoding": "gzip"}, media_type="text/javascript")

    # Streamlit does not put its base path before a custom route, so this one accepts any.
    return Route(f"/{{base:path}}{CORE_PATH}", serve)


def preloading(app: ASGIApp) -> ASGIApp:
    """Middleware: the browser fetches and compiles plotly.js while Streamlit is still starting."""

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        async def announcing(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers.append("Link", f"<{CORE_PATH}>; rel=preload; as=script")
            await send(message)

        await app(scope, receive, announcing)

    return handle
