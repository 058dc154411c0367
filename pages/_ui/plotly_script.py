"""plotly.js, served from the installed plotly package so that no other host is needed."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from calib_core.figures import assets

PLOTLY_PATH = f"calib-assets/plotly-{assets.plotly_version()}.js"


def plotly_route() -> Route:
    def serve(request: Request) -> Response:
        headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Response(assets.plotly_script(), headers=headers, media_type="text/javascript")
        headers["Content-Encoding"] = "gzip"
        return Response(assets.plotly_gzipped(), headers=headers, media_type="text/javascript")

    # Streamlit does not put its base path before a custom route, so this one accepts any.
    return Route(f"/{{base:path}}{PLOTLY_PATH}", serve)
