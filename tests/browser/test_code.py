"""A class that is pasted into the formula box."""

import pytest
from playwright.sync_api import expect

import calib_core as cc
from tests.formula.test_code import FOCAL

SQUARED_HINGE = "def loss(scores, labels, power=2):\n    z = labels*scores\n    return F.relu(1 - z)**power\n"


def test_the_box_grows_for_code_and_its_defaults_are_sliders(user):
    box = user.open().page.get_by_role("textbox", name="or type one")
    one_line = box.bounding_box()["height"]
    box.fill(FOCAL)
    assert box.bounding_box()["height"] > 4 * one_line
    box.press("Enter")
    user.expect_query("loss", FOCAL).page.reload()
    expect(box).to_have_value(FOCAL)
    expect(user.page.get_by_role("combobox", name="Read gt as labels")).to_have_value("01")
    assert (user.shown().value("p.gamma"), one_line < box.bounding_box()["height"] < 2 * one_line) == (2, True)
    user.enter("p.alpha", "0.5")
    expected = cc.calibrate("focal").gap(0.75) / 2
    assert user.expect_query("p.alpha", "0.5").number("gap") == pytest.approx(expected, rel=1e-3)
    box.fill("z = y*t")
    box.press("Shift+Enter")
    box.press_sequentially("weigh(z)")
    user.click("Is this loss calibrated?")
    expect(user.page.locator(".calib-error")).to_contain_text("Line 2: Unknown function weigh")
    expect(box).to_have_value("z = y*t\nweigh(z)")


def test_code_keeps_its_lines_in_a_list_and_on_another_page(visit):
    user = visit(permissions=["clipboard-read", "clipboard-write"]).open("/costs")
    user.page.evaluate("(text) => navigator.clipboard.writeText(text)", SQUARED_HINGE)
    user.page.get_by_role("combobox", name="Losses").press("Control+v")
    expect(user.page.locator(".calib-field li").last).to_contain_text("loss()")
    assert user.shown().query["losses"].endswith(SQUARED_HINGE.strip())
