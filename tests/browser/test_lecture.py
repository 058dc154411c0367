"""A lecture from the keyboard, and the explorer's first screen."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor


def press(user, *keys):
    for key in keys:
        user.page.keyboard.press(key)


def test_text_comes_step_by_step_and_a_figure_follows(visit):
    user = visit(width=1280, height=720).open("/decks", deck="calibration", lecture=1, slide=4)
    question = user.page.get_by_text("must the regret be small too")
    expect(question).to_be_hidden()
    while user.page.locator(".calib-to-come").count():
        press(user, "PageDown")
    expect(question).to_be_in_viewport()
    assert user.query["slide"] == "4" and not user.page.locator(".calib-chart").count()
    press(user, "PageDown")
    expect(user.expect_query("slide", "5").page.locator(".calib-formulas")).to_contain_text("squared")
    press(user, "ArrowRight")
    expect(user.readout("risk_at_t")).not_to_have_text("1.75")
    press(user, "PageUp")
    expect(question).to_be_visible()


def test_a_loss_from_the_room_is_tried_and_put_away(user):
    user.open("/decks", deck="calibration", lecture=1, slide=10)
    press(user, "l")
    user.page.keyboard.type("max(0, 2 - a")
    press(user, "Enter")
    expect(user.page.locator(".calib-trial")).to_contain_text("never closed")
    press(user, "End", ")", "Enter")
    expect(user.readout("gap")).to_have_text("1")
    expect(user.page.locator(".calib-trial")).to_be_hidden()
    press(user, "o")
    expect(user.readout("gap")).to_have_text("0.5")


@pytest.mark.parametrize(("slide", "chart"), [(4, "psi"), (11, "triangle")])
def test_a_hidden_answer_leaves_the_figure_that_the_question_is_about(user, slide, chart):
    hidden = user.open("/lessons", lecture=1, slide=slide, hide=1).drawn(chart)
    expect(user.page.locator(".calib-answer")).to_be_hidden()
    press(user, "r")
    expect(user.page.locator(".calib-answer")).to_be_visible()
    assert hidden and user.drawn(chart) == hidden


def test_an_enlarged_figure_stays_live_and_its_score_can_be_dragged(user):
    charts = user.open().page.locator(".calib-chart")
    assert [each.get_attribute("data-chart") for each in charts.all()] == ["loss", "risk", "gap", "psi"]
    plot = user.page.locator("[data-chart=risk] .calib-plot")
    user.page.locator("[data-chart=risk] .calib-sizer").click()
    user.live("t")
    assert plot.bounding_box()["width"] > 1200
    dot = plot.locator(".scatterlayer .point").last.bounding_box()
    user.page.mouse.move(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    user.page.mouse.down()
    where = "(it) => it._fullLayout.xaxis.l2p(1) + it._fullLayout.xaxis._offset + it.getBoundingClientRect().x"
    user.page.mouse.move(plot.evaluate(where), dot["y"], steps=8)
    expect(user.readout("excess")).to_have_text("0")
    user.page.mouse.up()
    user.expect_query("t", "1")
    press(user, "Escape")
    expect(user.page.locator("[data-chart=psi]")).to_be_visible()


@pytest.mark.parametrize("path", ["/", "/costs", "/bound"])
def test_on_a_phone_no_label_is_cut_and_every_track_is_long(visit, path):
    sliders = visit(width=360, height=740).open(path).page.locator(".calib-slider")
    sizes = """(all) => all.map((it) => [it.querySelector(".calib-slider-name"), it.querySelector("[type=range]")])
        .map(([name, track]) => [name.scrollWidth - name.clientWidth, track.offsetWidth])"""
    measured = sliders.evaluate_all(sizes)
    assert measured and all(cut <= 0 and track >= 180 for cut, track in measured)


def test_a_hint_in_one_tab_leaves_the_answer_given_in_another(visit):
    one = visit(is_new=True).open("/exercises")
    one.type("Your answer", "eta")
    other = Visitor(None, one.answered().address, tab=one.context.new_page()).open("/exercises")
    other.idle()
    other.type("Your answer", "1 - eta")
    other.answered()
    one.click("Show hint 1 of 3")
    one.answered()
    assert other.open("/exercises").expect_query("hints", "1").query["answer"] == "1 - eta"


def test_progress_outlasts_the_browser(visit):
    first = visit(is_new=True).open("/exercises", exercise="counting-mistakes")
    first.page.get_by_role("textbox").first.fill("min(eta, 1 - eta)")
    first.click("Show hint 1 of 1")
    expect(first.page.get_by_text("✓ 1 solved")).to_be_visible()
    again = visit(storage_state=first.answered().context.storage_state()).open("/exercises")
    expect(again.page.get_by_role("textbox").first).to_have_value("min(eta, 1 - eta)")
    assert again.page.evaluate("JSON.parse(localStorage['calib-progress / calib']).format") == 1
    again.click("Clear my progress")
    expect(again.page.get_by_role("textbox").first).to_have_value("")
    again.answered().open("/exercises").idle()
    expect(again.page.get_by_text("solved")).to_have_count(0)
