"""Redraws a second while a slider is dragged, against Plotly's own frame slider on the same figures."""

from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.result import Result
from tests.browser.chromium import launch
from tests.browser.driver import Visitor, serving

SECONDS = 2
# A name, a path, a query, and the least rate: 30 for curves, 20 with moving points.
PANELS: list[tuple[str, str, dict[str, str], int]] = [
    ("explorer", "/", {"loss": "truncated hinge"}, 30),
    ("explorer, weighted", "/", {"loss": "logistic", "weighted": "1"}, 30),
    ("costs, with points", "/costs", {}, 20),
    ("costs, one person", "/costs", {"tab": "person"}, 30),
    ("costs, against σ", "/costs", {"tab": "noise"}, 20),
    ("costs, guarantees", "/costs", {"tab": "guarantees", "layers": "gap;;nu;;envelope;;A;;B;;simulated"}, 30),
    ("costs, classifiers", "/costs", {"tab": "classifiers"}, 20),
    ("bound", "/bound", {"points": "0.5:0.3,0.5:0.8"}, 20),
    ("bound, proof", "/bound", {"tab": "proof", "points": "1:0.8"}, 30),
    ("bound, consistency", "/bound", {"tab": "consistency", "loss": "logistic"}, 20),
    ("bound, low noise", "/bound", {"tab": "rates", "loss": "logistic", "setting": "costs"}, 30),
    ("training", "/training", {}, 20),
    ("training, boosting", "/training", {"tab": "boosting", "boundary": "curved"}, 20),
    ("explorer, more figures", "/", {"tab": "more", "uneven": "1"}, 30),
    ("lesson", "/lessons", {"lesson": "gap"}, 30),
    ("exercise", "/exercises", {"exercise": "logistic-series"}, 30),
    ("lecture view", "/", {"lecture": "1", "slide": "3"}, 30),
]


def run() -> Iterator[Result]:
    script = (Path(__file__).parent / "redraws.js").read_text("utf-8")
    with serving() as address, sync_playwright() as playwright:
        user = Visitor(launch(playwright), address)
        for name, path, query, least in PANELS:
            sliders = user.open(path, **query).page.locator("[data-slider]")
            for key in sliders.evaluate_all("(all) => all.map((node) => node.dataset.slider)"):
                ours, plotly = user.open(path, **query).page.evaluate(script, [key, SECONDS])
                target = f"≥ {least} and ≥ baseline"
                yield Result(f"Redraws: {name}, {key}", ours, plotly, "/s", target, ours >= max(least, plotly))
