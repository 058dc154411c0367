"""`calib`: start the app."""

import argparse
import socket
from pathlib import Path

from calib_core._util.errors import InputError
from calib_core._util.places import APP
from calib_core.app.course import folder
from calib_core.app.runtime import pools

_EVERY_ADDRESS = ("0.0.0.0", "::")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: 8501, or the next free port")
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: this machine only)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--course", metavar="DIR", type=Path, help="a folder with your own lessons and decks")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    _check_address(options.host, options.port)
    pools.configured_size()  # Refuses a bad setting before the server starts.
    from streamlit.web.cli import main

    flags = ["--server.address", options.host]
    if options.host in _EVERY_ADDRESS:
        # Given a name to print, Streamlit does not ask an outside service for this machine's address.
        flags += ["--browser.serverAddress", "localhost"]
    if options.port is not None:
        flags += ["--server.port", str(options.port)]
    if options.no_browser:
        flags += ["--server.headless", "true"]
    with folder.using(None):  # Refuses a bad CALIB_COURSE.
        main(["run", str(APP / "app.py"), *flags], "streamlit")


def _check_address(host: str, port: int | None) -> None:
    if port is not None and not 0 < port < 65536:
        raise InputError(f"The port must be between 1 and 65535, not {port}.")
    try:
        socket.create_server((host, port or 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise InputError(f"Cannot listen on {host}{f', port {port}' if port else ''}: {error.strerror}.") from None
