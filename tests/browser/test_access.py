"""Themes, the keyboard, and what axe-core finds in our own markup."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

OURS = ".calib-panel, .calib-heading, .calib-message, .calib-control"
PAGES = [
    ("/", {"compare": "squared", "eta": "oops"}),
    ("/probabilities", {}),
    ("/costs", {}),
    ("/bound", {"lecture": 1}),
    ("/lessons", {}),
]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(visit, scheme):
    user = visit(color_scheme=scheme)
    for path, query in PAGES:
        found = Axe().run(user.open(path, **query).page, context=OURS).response
        assert found["passes"]
        serious = [each for each in found["violations"] if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
        assert all(len(plot.get_attribute("aria-label")) > 40 for plot in user.page.locator(".calib-plot").all())


def test_curves_follow_the_theme(visit):
    line = visit(color_scheme="dark").open().page.locator('[data-chart="risk"] path.js-line').first
    assert min(map(int, line.evaluate("(path) => path.style.stroke.match(/\\d+/g)"))) > 200


def test_the_keyboard_reaches_the_sliders_and_the_downloads(user):
    user.open().page.get_by_role("textbox", name="or type one").focus()
    reached = []
    for _ in range(22):
        user.page.keyboard.press("Tab")
        reached.append(user.page.evaluate("document.activeElement.ariaLabel"))
        if reached[-1] == "η, chance that the label is +1":
            user.page.keyboard.press("End")
    expect(user.readout("gap")).to_have_text("1")
    assert {"Exact value of γ", "Sweep γ", "Download Conditional risk"} <= set(reached)
