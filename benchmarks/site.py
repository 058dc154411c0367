"""The built-in course as a published site: its build, its size, and how soon a lesson shows its figure."""

import gzip
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from benchmarks.result import Result
from calib_core.app.views.lessons import Lessons
from tests.browser.chromium import launch
from tests.browser.driver import Visitor, serving
from tests.browser.files import plainly_served

_REPEATS = 3


def _command_seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "calib_core.cli", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def _first_figure(browser: Any, address: str) -> tuple[float, list[str]]:
    """In a browser with an empty cache: the seconds until a curve is drawn, and all that is loaded in the end."""
    user = Visitor(browser, address)
    start = time.perf_counter()
    user.page.goto(address, wait_until="commit")
    user.page.wait_for_function("() => document.querySelector('path.js-line')")
    taken = time.perf_counter() - start
    user.page.locator(".calib-panel[data-live]:not([data-live=''])").wait_for()
    user.page.wait_for_load_state("networkidle")
    user.context.close()
    return taken, [url for url in user.requests if url.startswith("http")]


def run() -> Iterator[Result]:
    ids = [lesson.id for lesson in Lessons().steps]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site = Path(folder)
        built = _command_seconds("publish", folder)
        checked = _command_seconds("course", "check", "calib_core/app/course/built_in")
        yield Result("Publishing, against checking alone", built, checked, "s", "180 s", built < 180)
        size = sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) / 1e6
        yield Result("The site's size, against its limit", size, 60, "MB", "60 MB", size < 60)
        browser = launch(playwright)
        with plainly_served(site) as published, serving() as app:
            for lesson in ids:  # So that the app has its pictures ready, as it has for all but the first student.
                _first_figure(browser, f"{app}/lessons?lesson={lesson}")
            ours, theirs, loads = [], [], []
            for lesson in ids * _REPEATS:
                taken, requests = _first_figure(browser, f"{published}/lessons/{lesson}.html")
                files = (site / urlsplit(url).path.lstrip("/") for url in set(requests))
                loads.append(sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) / 1e6)
                ours.append(taken)
                theirs.append(_first_figure(browser, f"{app}/lessons?lesson={lesson}")[0])
    yield Result("The largest lesson, compressed, against its limit", max(loads), 1.5, "MB", "1.5 MB", max(loads) < 1.5)
    first, in_app = median(ours), median(theirs)
    yield Result("A lesson's first figure, against the app's", first, in_app, "s", "≤ 0.5×", first <= in_app / 2)
