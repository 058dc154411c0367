"""Starts the real app, and works its pages as a person would."""

import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
# Frames are computed at a low priority, so on a busy machine they can take a hundred times as long.
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)
# Whether a panel has drawn the answer to the last action.
_IS_DRAWN = """const isDrawn = (panel) => panel?.dataset.state === "current" && panel.dataset.confirmed === "true"
        && Number(panel.dataset.serial) >= window.calibDispatcher.dispatcher.answered;"""
SETTLED = """() => {
    IS_DRAWN
    const panel = document.querySelector(".calib-panel[data-draws]");
    const keys = [...document.querySelectorAll("[data-slider]")].map((node) => node.dataset.slider);
    return document.querySelector("[data-test-script-state=notRunning]")
        && document.documentElement.dataset.calibUnanswered === "0"
        && isDrawn(panel) && keys.every((key) => panel.dataset.live.split(" ").includes(key));
}""".replace("IS_DRAWN", _IS_DRAWN)

# The frames' container comes last on a page, and anything stale is left from the run before.
SHOWN = """() => {
    IS_DRAWN
    const panel = document.querySelector(".calib-panel[data-draws]");
    const isStale = (node) => node.offsetHeight && !node.closest("[class*=st-key-unseen-]");
    const hasEnded = document.querySelector("[data-test-script-state=notRunning]");
    return document.documentElement.dataset.calibUnanswered === "0" && isDrawn(panel)
        && (hasEnded || (document.querySelector(".st-key-unseen-panel")
            && ![...document.querySelectorAll("[data-stale=true], [data-testid=stSkeleton]")].some(isStale)));
}""".replace("IS_DRAWN", _IS_DRAWN)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(*arguments, **options):
    with server(*arguments, **options) as (address, _):
        yield address


@contextmanager
def server(command=None, cwd=ROOT, base="", port=None):
    """The address and process of a fresh server. `command` has {port} where the port goes."""
    port = port or free_port()
    default = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true", "--server.port={port}"]
    address = f"http://127.0.0.1:{port}{base}"
    with tempfile.TemporaryFile("w+") as log:
        arguments = [str(part).format(port=port) for part in command or default]
        process = subprocess.Popen(arguments, cwd=cwd, stdout=log, stderr=log)
        try:
            for _ in range(1200):
                try:
                    urllib.request.urlopen(f"{address}/_stcore/health", timeout=2).close()
                    break
                except OSError:
                    if process.poll() is not None:
                        log.seek(0)
                        raise RuntimeError(log.read()) from None
                    time.sleep(0.05)
            yield address, process
        finally:
            process.kill()
            process.wait()


class Visitor:
    """One browser tab. It records errors, requests and the messages that it sends to the server."""

    def __init__(self, browser, address, width=1366, height=768, tab=None, **options):
        self.page = tab or browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
        self.context, self.address = self.page.context, address
        self.context.set_default_timeout(PATIENCE_MS)
        self.errors, self.requests, self.sent = [], [], []
        self._listeners = {
            "pageerror": lambda error: self.errors.append(str(error)),
            "console": self._console,
            "request": lambda request: self.requests.append(request.url),
            "websocket": lambda socket: socket.on("framesent", lambda frame: self.sent.append(frame)),
        }
        for event, listener in self._listeners.items():
            self.page.on(event, listener)

    def leave(self):
        """The tab, blank and no longer watched."""
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)
        for other in self.context.pages:
            other.goto("about:blank") if other is self.page else other.close()
        return self.page

    def _console(self, message):
        # On a deep link Streamlit first tries its endpoints under the page's path, by design.
        if message.type == "error" and "/_stcore/" not in message.location["url"]:
            self.errors.append(message.text)

    def forgive_lost_connections(self):
        """For a test that cuts the connection, or stops the server, itself."""
        signs = ("WebSocket", "Client Error", "net::ERR_", "when disconnected", "server is not responding")
        self.errors[:] = [error for error in self.errors if not any(sign in error for sign in signs)]

    @property
    def panel(self):
        return self.page.locator(".calib-panel")

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query, keep_blank_values=True))

    def open(self, path="/", **query):
        self.page.goto(f"{self.address}{path}?{urlencode(query)}")
        return self.shown()

    def wait(self, condition, arg=None):
        # Playwright would ask at every frame, and painting those takes the cores from the work that is awaited.
        self.page.wait_for_function(condition, arg=arg, polling=30)

    def shown(self):
        """Wait until the whole page is there. Frames are slow to compute, and only a slider needs them."""
        self.wait(SHOWN)
        return self

    def settle(self):
        """Wait until the server is idle, the figures are current and every slider has its frames."""
        self.wait(SETTLED)
        return self

    def idle(self):
        """Wait until the server has been idle for a moment, on any page."""
        self.page.evaluate("window.busyAt = performance.now()")
        self.wait(
            """() => {
                const answered = document.documentElement.dataset.calibUnanswered === "0";
                const running = !document.querySelector("[data-test-script-state=notRunning]");
                if (running || !answered) window.busyAt = performance.now();
                return performance.now() - window.busyAt > 300;
            }"""
        )

    def answered(self):
        """Wait until every action has its answer and its picture. Unlike `idle`, this does not wait for frames."""
        self.page.evaluate("window.busyAt = performance.now()")
        self.wait(
            """() => {
                IS_DRAWN
                const panels = [...document.querySelectorAll(".calib-panel")];
                const ended = document.querySelector("[data-test-script-state=notRunning]");
                const answered = document.documentElement.dataset.calibUnanswered === "0";
                const drawn = panels.length && panels.every(isDrawn);
                if (!answered || !(drawn || ended)) window.busyAt = performance.now();
                return performance.now() - window.busyAt > 200;
            }""".replace("IS_DRAWN", _IS_DRAWN)
        )
        return self

    def expect_query(self, key, value):
        self.wait("([key, value]) => new URLSearchParams(location.search).get(key) === value", arg=[key, value])
        return self.shown()

    def slider(self, key):
        return self.page.locator(f'[data-slider="{key}"] input[type=range]')

    def value(self, key):
        return float(self.slider(key).input_value())

    def live(self, key):
        """The slider, once all its frames have come."""
        self.wait(f"""() => document.querySelector('.calib-panel[data-live~="{key}"]')""")
        return self.slider(key)

    def point(self, key, share):
        box = self.slider(key).bounding_box()
        return box["x"] + 8 + share * (box["width"] - 16), box["y"] + box["height"] / 2

    def hold(self, key, start, end, steps=12):
        """Press the slider and move it, by shares of its length, without letting go."""
        self.live(key)
        self.page.mouse.move(*self.point(key, start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(key, end), steps=steps)

    def drag(self, key, start, end):
        self.hold(key, start, end)
        self.page.mouse.up()

    def enter(self, key, text):
        box = self.page.locator(f'[data-slider="{key}"] input[type=text]')
        box.fill(text)
        box.press("Enter")

    def type(self, label, text):
        box = self.page.get_by_role("textbox", name=label)
        box.fill(text)
        box.press("Enter")

    def pick(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        if box.evaluate("(box) => box.tagName") == "SELECT":
            box.select_option(label=option)
            return
        box.click()
        box.fill(option)
        self.page.get_by_role("listbox").get_by_role("option", name=option, exact=True).click()

    def click(self, text):
        self.page.get_by_text(text, exact=True).filter(visible=True).first.click(delay=60)

    def readout(self, key):
        return self.page.locator(f'[data-readout="{key}"]')

    def number(self, key):
        expect(self.panel).to_have_attribute("data-state", "current")
        return float(self.readout(key).inner_text().replace(",", ""))

    def drawn(self, chart):
        """The outlines of the chart's lines and markers, as they are on the screen."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        paths = self.page.locator(f'[data-chart="{chart}"] .scatterlayer path')
        return paths.evaluate_all("(all) => all.map((path) => path.getAttribute('d') + path.getAttribute('transform'))")

    def figures(self):
        """The data and axis ranges of every plot, whatever its size on the screen."""
        self.drawn("any")
        described = "(plot) => [plot.data, plot.layout.xaxis.range, plot.layout.yaxis.range]"
        return self.page.locator(".calib-plot").evaluate_all(f"(all) => JSON.stringify(all.map({described}))")

    def fits_on_screen(self, selector):
        height, width = self.page.viewport_size["height"], self.page.viewport_size["width"]
        boxes = [each.bounding_box() for each in self.page.locator(selector).all()]
        return bool(boxes) and all(b["y"] + b["height"] <= height and b["x"] + b["width"] <= width for b in boxes)
