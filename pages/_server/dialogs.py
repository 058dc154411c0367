"""Switches off Streamlit's "Connection error" dialog, which takes the keyboard from a visitor who is typing."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Of the same length, so that the response's headers stay true.
_SHOWN, _BLOCKED = b'"blockErrorDialogs":false', b'"blockErrorDialogs": true'


def without_dialogs(app: ASGIApp) -> ASGIApp:
    """Middleware: changes the one setting in the configuration that Streamlit gives the browser."""

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        async def changing(message: Message) -> None:
            if message["type"] == "http.response.body":
                message["body"] = message["body"].replace(_SHOWN, _BLOCKED)
            await send(message)

        if scope["type"] == "http" and scope["path"].endswith("/_stcore/host-config"):
            uncompressed = [header for header in scope["headers"] if header[0] != b"accept-encoding"]
            await app({**scope, "headers": uncompressed}, receive, changing)
        else:
            await app(scope, receive, send)

    return handle
