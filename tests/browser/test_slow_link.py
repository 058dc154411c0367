"""What is typed and clicked while a reply is on its way is taken as it was meant."""

import pytest
from playwright.sync_api import expect

import calib_core as cc


@pytest.fixture
def far(visit, network):
    network.restore(round_trip=0.6)
    return visit(network.address, permissions=["clipboard-read", "clipboard-write"])


def test_a_reply_neither_closes_a_menu_nor_submits_half_a_number(far):
    far.open().page.evaluate(
        "window.sent = []; const it = calibDispatcher.dispatcher; it.listeners.add(() => sent.push(...it.queue)); 0"
    )
    far.enter("gamma", "0.3")
    far.click("More")
    box = far.page.get_by_role("textbox", name="Surrogate regret")
    box.click()
    far.page.keyboard.press("Control+a")
    far.page.keyboard.type("0.00025", delay=250)
    expect(far.page.get_by_text("Move the cut")).to_be_visible()
    expect(box).to_be_focused()
    far.page.keyboard.press("Enter")
    far.expect_query("r", "0.00025")
    assert {each["value"] for each in far.page.evaluate("sent") if each["name"] == "r"} == {"0.00025"}


@pytest.mark.parametrize("closing", ["Escape", "a click"])
def test_closing_a_menu_hands_over_what_was_typed_in_it(user, closing):
    user.open().click("More")
    user.page.get_by_role("textbox", name="Surrogate regret").fill("0.2")
    user.page.keyboard.press("Escape") if closing == "Escape" else user.page.locator("h1").click(delay=100)
    user.expect_query("r", "0.2")


def test_no_key_is_lost_while_a_reply_moves_the_box(far):
    far.open("/bound").click("Distribution")
    far.page.get_by_role("button", name="Remove x1").dblclick(delay=60)
    far.page.get_by_role("textbox", name="η of x3").click()
    far.page.keyboard.press("Control+a")
    text = "0." + "7" * 10 + "0" * 80 + "e-1"
    far.page.keyboard.type(text, delay=10)
    expect(far.page.get_by_role("textbox", name="η of x2")).to_have_value(text)
    far.page.keyboard.press("Enter")
    far.expect_query("points", "0.25:0.4,0.25:0.07777777777,0.25:0.95")


def test_a_quick_reply_does_not_turn_a_double_click_into_two_removals(user):
    user.open("/bound").click("Distribution")
    user.page.get_by_role("button", name="Remove x1").hover()
    for count in (1, 2):
        user.page.mouse.down(click_count=count)
        user.page.mouse.up(click_count=count)
        user.idle()
    assert user.query["points"] == "0.25:0.4,0.25:0.7,0.25:0.95"


def test_what_belongs_to_the_last_loss_cannot_be_used(far):
    far.open(loss="perceptron").click("Derive the formulas")
    copy, jump = (far.page.get_by_role("button", name=name) for name in ("Copy as LaTeX", "Jump to the witness"))
    expect(copy).to_be_visible()
    far.page.evaluate("navigator.clipboard.writeText('nothing')")
    far.page.get_by_role("textbox", name="or type one").fill("(1 - sigmoid(a))^p*softplus(-k*a)")
    copy.click(delay=100)
    expect(far.readout("headline")).to_contain_text("Calibrated")
    usable = "(all) => all.some((node) => getComputedStyle(node).pointerEvents !== 'none')"
    assert not jump.evaluate_all(usable) and not copy.evaluate_all(usable)
    assert far.page.evaluate("navigator.clipboard.readText()") == "nothing"
    far.pick("Pick a loss", "hinge")
    expect(far.page.locator(".st-key-blackboard")).to_contain_text("Its corners")
    far.expect_query("loss", None).click("Copy as LaTeX")
    assert far.page.evaluate("navigator.clipboard.readText()") == cc.exact("hinge").blackboard.latex
