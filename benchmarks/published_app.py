"""The app with no server, against Pyodide with NumPy alone and against the Streamlit app."""

import gzip
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from benchmarks.redraws import OUR_REDRAWS, rate
from benchmarks.response import REPEATS, SHAPES, delay
from benchmarks.result import Result
from calib_core.export.site.document import shared_files
from calib_core.export.site.output import write_site
from calib_core.export.site.python import runtime
from calib_core.export.site.python.app_files import app_files
from tests.browser.chromium import launch, system_browser
from tests.browser.driver import Visitor, serving
from tests.browser.files import plainly_served

_STARTS, _FORMULAS = 3, 200
_BARE_PAGE = b'<script>new Worker("worker.js", {type: "module"}).onmessage = () => (window.done = true)</script>'
_BARE_WORKER = b"""import { loadPyodide } from "./package/pyodide.mjs";
const wheel = fetch("numpy.whl").then((reply) => reply.arrayBuffer());
const python = await loadPyodide();
python.unpackArchive(await wheel, "wheel");
python.runPython("import numpy");
postMessage(0);"""
# WebAssembly's memory never shrinks, so its size is its peak.
_NOTING_MEMORY = """{
    const instantiate = WebAssembly.instantiateStreaming;
    WebAssembly.instantiateStreaming = async (...given) => {
        const made = await instantiate(...given);
        const all = [made.instance.exports, ...Object.values(given[1] ?? {})].flatMap(Object.values);
        self.memory ??= all.find((each) => each instanceof WebAssembly.Memory);
        return made;
    };
}"""


def _seconds_until(browser: Any, address: str, condition: str, formula: str = "") -> tuple[float, list[str]]:
    """In a browser with an empty cache. Also all that it has asked for by then."""
    user, start = Visitor(browser, address), time.perf_counter()
    user.page.goto(address, wait_until="commit")
    if formula:
        user.type("or type one", formula)
    user.wait(condition)
    taken, requests = time.perf_counter() - start, [url for url in user.requests if url.startswith("http")]
    user.context.close()
    return taken, requests


def _starts(browser: Any, site: Path, top: str, served: str) -> Iterator[Result]:
    answered = "() => document.querySelector('[data-readout=gap]')?.textContent === '0.134'"
    drawn = "() => document.querySelector('path.js-line')"
    _seconds_until(browser, served, drawn)
    ours, bare, first, in_app = [], [], [], []
    for _ in range(_STARTS):
        taken, requests = _seconds_until(browser, f"{top}/app/", answered, "exp(-2*a)")
        ours.append(taken)
        bare.append(_seconds_until(browser, f"{top}/bare/", "() => window.done")[0])
        first.append(_seconds_until(browser, f"{top}/app/", drawn)[0])
        in_app.append(_seconds_until(browser, served, drawn)[0])
    paths = (site / urlsplit(url).path.lstrip("/") for url in set(requests))
    size = sum(len(gzip.compress((it / "index.html" if it.is_dir() else it).read_bytes(), 6)) for it in paths) / 1e6
    yield Result("Downloaded before a typed loss is answered, compressed", size, 12, "MB", "12 MB", size < 12)
    for what, own, other, most in (
        ("From a cold start to that answer", ours, bare, 1.4),
        ("The first figure", first, in_app, 0.5),
    ):
        yield Result(what, median(own), median(other), "s", f"≤ {most}×", median(own) <= most * median(other))


def _second_visit(playwright: Any, site: Path) -> Result:
    """With a profile on disk, since a private window keeps no large file."""
    sent: list[int] = []
    with plainly_served(site, sent) as top, tempfile.TemporaryDirectory() as profile:
        context = playwright.chromium.launch_persistent_context(profile, executable_path=system_browser())
        user, totals = Visitor(None, f"{top}/app", tab=context.new_page()), []
        for _ in range(2):
            user.open(loss="exp(-2*a)").page.goto("about:blank")
            totals.append(sum(sent) / 1e6)
            sent.clear()
        context.close()
    return Result("Sent on a second visit, against the first", totals[1], totals[0], "MB", "nothing", not totals[1])


def _responses(browser: Any, app: str, served: str) -> Iterator[Result]:
    times = []
    for address in (app, served):
        user = Visitor(browser, address).open()
        formulas = (SHAPES[at % 3].format(k=1.5 + at / 10) for at in range(REPEATS))
        times.append(median(delay(user.settle(), lambda: user.type("or type one", it)) for it in formulas))  # noqa: B023
        user.context.close()
    ours, theirs = times
    yield Result("From Enter on a new formula to its figures", ours, theirs, "ms", "≤ 1.5×", ours <= 1.5 * theirs)
    user = Visitor(browser, app)
    for path, key, steps, least in (("/", "eta", 100, 45), ("/costs/", "sigma", 60, 35)):
        user.open(path).settle()
        (left, y), (right, _) = user.point(key, 0), user.point(key, 1)
        redraws = rate(user.page, {"x": left, "y": y, "width": right - left}, steps, OUR_REDRAWS)
        user.page.mouse.up()
        yield Result(f"Redraws on {path}, against the target", redraws, least, "/s", f"≥ {least}", redraws >= least)
    user.context.close()


def _memory(browser: Any, app: str) -> Iterator[Result]:
    user, sizes = Visitor(browser, app), []
    user.context.route(
        "**/*.worker.js", lambda route: route.fulfill(response=(it := route.fetch()), body=_NOTING_MEMORY + it.text())
    )
    user.open()
    for at in range(1, _FORMULAS + 1):
        user.type("or type one", formula := SHAPES[at % 3].format(k=1.5 + at / 100))
        user.expect_query("loss", formula)
        if at % 20 == 0:
            sizes.append(user.settle().page.workers[0].evaluate("memory.buffer.byteLength") / 1e6)
    last, halfway = sizes[-1], sizes[len(sizes) // 2]
    is_met = last < 400 and last <= 1.05 * halfway
    yield Result("Python's memory after 200 formulas, against 120", last, halfway, "MB", "400 MB, level", is_met)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        bare = {"bare/index.html": _BARE_PAGE, "bare/worker.js": _BARE_WORKER}
        wheel = next(path for name, path in runtime.fetched().items() if name.startswith("numpy"))
        write_site(
            site := Path(folder),
            app_files() | dict(shared_files().values()) | bare | {"bare/numpy.whl": wheel.read_bytes()},
        )
        runtime.unpack(site / "bare")
        browser = launch(playwright)
        with plainly_served(site) as top, serving() as served:
            yield from _starts(browser, site, top, served)
            yield _second_visit(playwright, site)
            yield from _responses(browser, f"{top}/app", served)
            yield from _memory(browser, f"{top}/app")
