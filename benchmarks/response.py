"""How soon figures appear, against plain Streamlit pages: after a change of a control, and on a cold start."""

import sys
import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.result import Result
from tests.browser.chromium import launch
from tests.browser.driver import Visitor, serving

PLAIN_APP = [sys.executable, "-m", "streamlit", "run", "benchmarks/plain_app.py"]
PLAIN_APP += ["--server.headless=true", "--server.port={port}"]
REPEATS = 15
SHAPES = ("log(1 + exp({k:g} - a))", "min({k:g}, exp(-a))", "max(0, {k:g} - a)^3")
# The clock runs in the page, from the last key, click or choice to the last change of any curve.
_WATCH = """() => {
    const paths = document.getElementsByClassName("js-line");
    const curves = () => [...paths].map((path) => path.getAttribute("d")).join();
    let [seen, start, changed] = [curves()];
    const restart = () => (start = performance.now());
    for (const type of ["keydown", "pointerdown", "input"]) addEventListener(type, restart, true);
    window.delay = new Promise((done) => {
        const look = () => {
            if (curves() !== seen) [seen, changed] = [curves(), performance.now()];
            if (performance.now() - changed > 500) done(changed - start);
            else requestAnimationFrame(look);
        };
        look();
    });
}"""


def delay(user: Any, action: Callable[[], None]) -> float:
    user.page.evaluate(_WATCH)
    action()
    return float(user.page.evaluate("window.delay"))


def plain_rerun(browser: Any) -> float:
    with serving(PLAIN_APP) as address:
        user = Visitor(browser, address)
        user.page.goto(f"{address}/?charts=3")
        user.page.locator(".scatterlayer path.js-line").nth(8).wait_for(state="attached")
        rail = user.page.get_by_test_id("stSlider").bounding_box()
        delays = []
        for step in range(REPEATS):
            user.page.wait_for_timeout(500)
            x, y = rail["x"] + rail["width"] * (0.1 + step / 20), rail["y"] + rail["height"] - 20
            delays.append(delay(user, lambda: user.page.mouse.click(x, y)))  # noqa: B023
    return median(delays)


def _first_figure(browser: Any, command: list[str] | None, query: str) -> float:
    with serving(command) as address:
        user = Visitor(browser, address)
        start = time.perf_counter()
        user.page.goto(address + query, wait_until="commit")
        user.page.wait_for_function("document.querySelector('path.js-line')")
        taken = time.perf_counter() - start
        user.context.close()
    return taken


def run() -> Iterator[Result]:
    with sync_playwright() as playwright:
        browser = launch(playwright)
        baseline = plain_rerun(browser)
        with serving() as address:
            user = Visitor(browser, address)

            def typical(path: str, change: Callable[[str, str], None], label: str, values: list[str]) -> float:
                user.open(path).settle()
                return median(delay(user.settle(), lambda: change(label, value)) for value in values)  # noqa: B023

            formulas = [SHAPES[at % 3].format(k=1.5 + at / 10) for at in range(REPEATS)]
            typed = typical("/", user.type, "or type one", formulas)
            yield Result("New formula to its figures", typed, baseline, "ms", "≤ 2×", typed <= 2 * baseline)
            for what, label, values in (
                ("noise family", "Noise", ["Laplace", "Student t", "log-normal", "donation", "uniform"]),
                ("loss", "Losses", ["ramp", "Savage"]),
            ):
                taken = typical("/costs", user.pick, label, values)
                yield Result(f"Cost page: another {what}", taken, baseline, "ms", "< 1 s", taken < 1000)
        pairs = [(_first_figure(browser, None, ""), _first_figure(browser, PLAIN_APP, "?charts=1")) for _ in range(5)]
    ours, plain = (median(times) for times in zip(*pairs, strict=True))
    yield Result("First figure on a cold server", ours, plain, "s", "≤ 1.25×", ours <= 1.25 * plain)
