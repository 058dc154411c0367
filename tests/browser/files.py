"""Saving a file from a page, opening one without a network, and serving a folder."""

import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def copyfile(self, source, target):
        self.server.sent.append(len(content := source.read()))
        with suppress(ConnectionError):  # The visitor has left.
            target.write(content)


@contextmanager
def plainly_served(folder, sent=None):
    """The address of a plain file server. `sent` collects the size of each file that it sends."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        server.sent = [] if sent is None else sent
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def download(user, action):
    with user.page.expect_download() as started:
        action()
    return started.value.path()


def open_offline(visit, path):
    assert path.stat().st_size < 8e6
    user = visit(offline=True)
    user.page.goto(path.as_uri())
    user.page.locator(".calib-panel[data-draws]").wait_for()
    return user
