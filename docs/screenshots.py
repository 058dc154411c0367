"""Takes the pictures in docs/images from the real app. `make screenshots` runs it."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.chromium import launch
from tests.browser.driver import Visitor, serving

IMAGES = Path(__file__).parent / "images"
FOCAL = {"loss": "-(1 - p_t)^2*log(p_t)", "compare": "logistic"}
VIEWS = {
    "explorer": ("/", {"loss": "truncated hinge"}),
    "lecture": ("/", {"loss": "truncated hinge", "lecture": 1, "slide": 4}),
    "lesson": ("/lessons", {"lesson": "risk"}),
    "exercise": ("/exercises", {"exercise": "exponential-psi", "answer": "eps^2/2"}),
    "abstaining": ("/abstaining", {"band": 0.5}),
    "ranking": ("/ranking", {}),
    "comparison": ("/", FOCAL),
}

with serving() as address, sync_playwright() as playwright:
    user = Visitor(launch(playwright), address)
    for name, (path, query) in VIEWS.items():
        user.open(path, **query).settle().page.screenshot(path=IMAGES / f"{name}.png")
    user.click("Derive the formulas")
    section = user.page.get_by_test_id("stExpander").filter(has_text="Derive the formulas")
    section.get_by_text("Copy as LaTeX").wait_for()
    user.idle()
    section.evaluate("(section) => section.scrollIntoView()")
    user.page.screenshot(path=IMAGES / "derivation.png")
