"""plotly.js, served from the installed plotly package so that no other host is needed."""


from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from calib_core.figures import assets

_PLOTLY_PATH = f"calib-assets/plotly-{assets.plotly_version()}.js"
_TAG = f'<script async id="calib-plotly" src="./{_PLOTLY_PATH}" onerror="this.dataset.failed=1"></script>'.encode()


def plotly_route() -> Route:
    def serve(request: Request) -> Response:
        headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Response(assets.plotly_script(), headers=headers, media_type="text/javascript")
        headers["Content-Encoding"] = "gzip"
        return Response(assets.plotly_gzipped(), headers=headers, media_type="text/javascript")

    # Streamlit does not put its base path before a custom route, so this one accepts any.
    return Route(f"/{{base:path}}{_PLOTLY_PATH}", serve)


class PlotlyTag:
    """Names plotly.js in the HTML, so that the browser compiles it while Streamlit is still starting."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            scope["type"] != "http"
            or scope["method"] != "GET"
            or "text/html" not in Headers(scope=scope).get("accept", "")
        ):
            await self.app(scope, receive, send)
            return
        # The small page must come back whole and uncompressed to be edited.
        headers = [pair for pair in scope["headers"] if not pair[0].startswith((b"accept-encoding", b"if-", b"range"))]
        is_page = False

        async def with_tag(message: Message) -> None:
            nonlocal is_page
            if message["type"] == "http.response.start":
                answer = MutableHeaders(scope=message)
                # A download is HTML too, but says that it is an attachment.
                is_page = "text/html" in answer.get("content-type", "") and "content-disposition" not in answer
                if is_page:
                    del answer["content-length"]
            elif is_page:
                message["body"] = message.get("body", b"").replace(b"</head>", _TAG + b"</head>", 1)
            await send(message)

        await self.app({**scope, "headers": headers}, receive, with_tag)
