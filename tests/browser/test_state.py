"""Nothing that a visitor does is lost: on a slow network, across a restart, and through Back and Forward."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import free_port, serving


@pytest.fixture
def far(visit, network):
    """A visitor at a round trip of 300 ms, with their `network`."""
    user = visit(network.address)
    user.network = network
    yield user
    user.page.goto("about:blank")
    user.forgive_lost_connections()


def box(user, label):
    return user.page.get_by_role("textbox", name=label)


def test_a_value_typed_without_enter_counts_for_the_next_click(far):
    box(far.open("/bound"), "Regret ε").fill("0.2")
    far.click("Meet the bound at regret ε =")
    expect(far.readout("headline")).to_contain_text("The bound is met: the regret is 0.2")
    box(far, "or type one").fill("exp(-2*a)")
    far.click("Explorer")
    expect(far.readout("gap")).to_have_text("0.134")
    expect(box(far, "or type one")).to_have_value("exp(-2*a)")


def test_cells_filled_in_with_tab_do_not_revert(far):
    far.open("/bound").click("Distribution")
    box(far, "Mass of x1").focus()
    for text in ("1", "0.2", None, "2", "0.3", None, "3", "0.6"):
        if text:
            far.page.keyboard.press("Control+a")
            far.page.keyboard.type(text, delay=120)
        far.page.keyboard.press("Tab")
    far.expect_query("points", "1:0.2,2:0.3,3:0.6,0.25:0.95")


def test_a_clicker_goes_on_through_a_dropped_connection(far):
    far.open(lecture=1).network.cut(2)
    for key in ("PageDown", "PageDown", "PageDown", "PageUp"):
        far.page.keyboard.press(key, delay=60)
    expect(far.page.get_by_text("Not connected")).to_be_visible()
    far.expect_query("slide", "3")
    expect(far.page.locator(".calib-bar")).to_contain_text("what the wrong sign costs")
    expect(far.page.get_by_text("Not connected")).to_have_count(0)


def test_the_page_stays_when_the_connection_drops_in_the_middle_of_a_run(far):
    panel = far.open("/training", tab="boosting", seed=731, n=20000).panel.element_handle()
    far.page.get_by_text("Draw again").click()
    expect(far.page.get_by_role("progressbar")).to_be_attached()
    far.network.cut(600)
    expect(far.page.get_by_text("Not connected")).to_be_visible()
    far.network.cut(0)
    expect(far.page.get_by_text("Not connected")).to_have_count(0)
    far.settle()
    assert panel.evaluate("(panel) => panel.isConnected")


def test_typing_goes_on_through_a_long_break_in_the_connection(far):
    typed = "exp(-a)" + " + 0" * 15
    box(far.open(), "or type one").click()
    far.page.keyboard.press("Control+a")
    far.network.cut(600)
    far.page.keyboard.type(typed[:50], delay=80)
    expect(far.page.get_by_text("Not connected")).to_be_visible()
    far.page.keyboard.type(typed[50:] + "\n", delay=80)
    far.network.cut(0)
    far.expect_query("loss", typed)


def test_what_is_done_during_a_restart_is_applied(visit):
    port = free_port()
    with serving(port=port) as address:
        user = visit(address).open(loss="ramp")
        user.type("or type one", "exp(-2*a)")
        user.expect_query("loss", "exp(-2*a)")
    user.enter("eta", "0.9")
    user.click("Weight by cost")
    with serving(port=port):
        assert user.expect_query("weighted", "1").query == {"loss": "exp(-2*a)", "weighted": "1", "eta": "0.9"}
        assert user.number("gap") == 0.4
        user.page.goto("about:blank")
    user.forgive_lost_connections()


def test_back_and_forward_restore_each_step(user):
    user.page.goto(user.address)
    steps = [(user.shown().page.url, user.figures())]
    for action in (
        lambda: user.enter("eta", "0.9"),
        lambda: user.pick("Pick a loss", "squared"),
        lambda: user.click("The bound"),
        lambda: user.click("The proof"),
    ):
        action()
        user.idle()
        steps.append((user.shown().page.url, user.figures()))
    for way, expected in [(-1, step) for step in steps[-2::-1]] + [(1, step) for step in steps[1:]]:
        user.page.evaluate("(way) => history.go(way)", way)
        user.idle()
        assert (user.shown().page.url, user.figures()) == expected


def test_typing_that_back_interrupts_is_there_on_forward(user):
    user.open().click("The bound")
    expect(box(user, "Regret ε")).to_be_visible()
    box(user.shown(), "or type one").fill("exp(-3*a)")
    user.page.evaluate("history.back()")
    expect(user.readout("gap")).to_have_text("0.5")
    user.idle()
    user.page.evaluate("history.forward()")
    expect(box(user.expect_query("loss", "exp(-3*a)"), "Regret ε")).to_be_visible()


def test_quick_steps_can_be_gone_back_over_after_a_reload(far):
    far.open()
    for eta in ("0.1", "0.2", "0.3"):
        far.enter("eta", eta)
    far.expect_query("eta", "0.3").page.reload()
    # As on a busy machine, each picture is drawn well after its answer has come.
    far.page.evaluate("const soon = requestAnimationFrame; requestAnimationFrame = (f) => setTimeout(soon, 150, f); 0")
    for eta in ("0.2", "0.1"):
        far.shown().page.evaluate("history.back()")
        assert far.expect_query("eta", eta).value("eta") == float(eta)


def test_a_refusal_that_was_read_does_not_follow_into_the_lecture(user):
    user.open().type("or type one", "max(0,")
    expect(user.page.locator(".calib-error")).to_be_in_viewport()
    user.page.wait_for_timeout(3000)
    user.click("Present")
    user.expect_query("lecture", "1").page.wait_for_timeout(600)
    expect(user.page.locator(".calib-notices > *")).to_have_count(0)


def test_a_students_answers_outlast_next_back_and_a_reload(user):
    box(user.open("/exercises"), "Your answer").fill("2*min(eta, 1 - eta)")
    user.click("Next exercise")
    user.expect_query("exercise", "exponential-psi").page.reload()
    user.pick("Exercise", "1. C* for the hinge ✓")
    expect(box(user, "Your answer")).to_have_value("2*min(eta, 1 - eta)")


def test_compare_takes_what_was_typed_and_keeps_a_typo(user):
    user.open(loss="ramp").click("More")
    compare = user.page.get_by_role("combobox", name="Compare with")
    for text in ("hinge", "exp(-k*a)", "max(0,"):
        compare.fill(text)
        compare.press("Enter")
    expect(user.page.get_by_role("alert").filter(has_text="never closed")).to_be_in_viewport()
    user.type("k in exp(-k*a)", "3")
    assert user.expect_query("q.2.k", "3").query["compare"] == "hinge;;exp(-k*a)"
    expect(compare).to_have_value("max(0,")
    compare.fill("log")
    for _ in range(2):
        compare.press("Escape")
    user.idle()
    assert user.query["compare"] == "hinge;;exp(-k*a)"


def test_picking_the_same_loss_again_clears_a_typo(user):
    user.open().type("or type one", "max(0,")
    expect(user.page.locator(".calib-error")).to_be_visible()
    user.pick("Pick a loss", "hinge")
    expect(box(user, "or type one")).to_have_value("max(0, 1 - a)")
    expect(user.page.locator(".calib-error")).to_have_count(0)


def test_a_refusal_names_its_control_and_is_seen_after_its_menu_has_closed(user):
    user.open("/training", n=100).click("Settings")
    box(user, "Penalty λ").fill("-1")
    user.click("Train a classifier")
    expect(user.page.locator(".calib-notices").get_by_text("Penalty λ must")).to_be_in_viewport()


def test_a_figures_menu_closes(user):
    opener, item = user.open().page.get_by_label("Download The gap H"), user.page.get_by_role("button", name="SVG")
    for close in (lambda: user.page.keyboard.press("Escape"), lambda: user.click("Is this loss calibrated?")):
        opener.click(delay=50)
        expect(item).to_be_visible()
        close()
        expect(item).to_be_hidden()


def test_enter_tries_a_refused_text_again(user):
    user.open().type("or type one", "max(0,")
    expect(user.page.locator(".calib-error")).to_be_visible()
    user.idle()
    sent = len(user.sent)
    user.page.keyboard.press("Enter")
    user.idle()
    assert len(user.sent) > sent
