"""Redraws a second while a slider is dragged with the mouse, against Plotly's own frame slider on the same figures."""

import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.result import Result
from tests.browser.chromium import launch
from tests.browser.driver import Visitor, serving

SECONDS = 2
OUR_REDRAWS = "Number(document.querySelector('.calib-panel').dataset.draws)"
# A name, a path, a query, and the least rate: 45 for curves, 35 with moving points.
PANELS: list[tuple[str, str, dict[str, str], int]] = [
    ("explorer", "/", {"loss": "truncated hinge"}, 45),
    ("explorer, weighted", "/", {"loss": "logistic", "weighted": "1"}, 45),
    ("explorer, settings", "/", {"loss": "logistic", "flips": "unequal", "bounded": "1"}, 45),
    ("probabilities", "/probabilities", {}, 45),
    ("probabilities, link", "/probabilities", {"tab": "link"}, 45),
    ("costs, with points", "/costs", {}, 35),
    ("costs, one person", "/costs", {"tab": "person"}, 45),
    ("costs, against σ", "/costs", {"tab": "noise"}, 35),
    ("costs, guarantees", "/costs", {"tab": "guarantees", "layers": "gap;;nu;;envelope;;A;;B;;simulated"}, 45),
    ("costs, classifiers", "/costs", {"tab": "classifiers"}, 35),
    ("bound", "/bound", {"points": "0.5:0.3,0.5:0.8"}, 35),
    ("bound, proof", "/bound", {"tab": "proof", "points": "1:0.8"}, 45),
    ("bound, consistency", "/bound", {"tab": "consistency", "loss": "logistic"}, 35),
    ("bound, low noise", "/bound", {"tab": "rates", "loss": "logistic", "setting": "costs"}, 45),
    ("three classes", "/classes", {"p1": "0", "p2": "0"}, 30),
    ("abstaining", "/abstaining", {}, 45),
    ("abstaining, bound", "/abstaining", {"tab": "bound"}, 45),
    ("ranking", "/ranking", {}, 45),
    ("ranking, bounds", "/ranking", {"tab": "bounds", "loss": "logistic"}, 45),
    ("training", "/training", {}, 35),
    ("training, boosting", "/training", {"tab": "boosting", "boundary": "curved"}, 35),
    ("explorer, more figures", "/", {"tab": "more", "uneven": "1"}, 45),
    ("lesson", "/lessons", {"lesson": "gap"}, 45),
    ("exercise", "/exercises", {"exercise": "logistic-series"}, 45),
    ("lecture view", "/", {"lecture": "1", "slide": "3"}, 45),
]


def rate(page: Any, rail: dict[str, float], steps: int, counter: str) -> float:
    """Drag to and fro along a rail, a step at a time, as fast as the browser takes the mouse's events."""
    page.mouse.move(rail["x"] + rail["width"], rail["y"])
    page.mouse.down()
    before, start = page.evaluate(counter), time.perf_counter()
    for step in count(1):
        page.mouse.move(rail["x"] + rail["width"] * abs(step % (2 * steps) - steps) / steps, rail["y"])
        if (taken := time.perf_counter() - start) > SECONDS:
            break
    return float(page.evaluate(counter) - before) / taken


def run() -> Iterator[Result]:
    baseline = (Path(__file__).parent / "redraws.js").read_text("utf-8")
    with serving() as address, sync_playwright() as playwright:
        user = Visitor(launch(playwright), address)
        page = user.page
        for name, path, query, least in PANELS:
            sliders = user.open(path, **query).settle().page.locator("[data-slider]")
            for key in sliders.evaluate_all("(all) => all.map((node) => node.dataset.slider)"):
                steps = int(user.open(path, **query).settle().slider(key).get_attribute("data-steps"))
                (left, y), (right, _) = user.point(key, 0), user.point(key, 1)
                ours = rate(page, {"x": left, "y": y, "width": right - left}, steps, OUR_REDRAWS)
                # Letting go over the page would make the server compute during the baseline's turn.
                user.page.goto("about:blank")
                page.mouse.up()
                plotly = rate(
                    page, user.open(path, **query).settle().page.evaluate(baseline, key), steps, "window.drawn"
                )
                page.mouse.up()
                target = f"≥ {least} and ≥ baseline"
                yield Result(f"Redraws: {name}, {key}", ours, plotly, "/s", target, ours >= max(least, plotly))
