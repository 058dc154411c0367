import pytest
from playwright.sync_api import expect

import calib_core as cc
from tests.browser.driver import serving


def assert_readouts_match(user, cal, eta):
    for name in ("optimal_risk", "wrong_sign_risk", "gap"):
        assert user.number(name) == pytest.approx(getattr(cal, name)(eta), rel=1e-3, abs=1e-6)
    for name in ("nu", "psi"):
        assert user.number(name) == pytest.approx(getattr(cal, name)(cal.eps(eta)), rel=1e-3, abs=1e-6)


def test_opens_on_the_hinge_with_everything_on_screen(user):
    user.open()
    expect(user.readout("headline")).to_have_text(
        "Calibrated (proved): a surrogate regret of 0.01 means a regret of at most 0.01."
    )
    assert user.page.locator(".calib-chart").count() == 4
    assert user.fits_on_screen(".calib-chart, .calib-slider")
    assert user.page.get_by_role("slider", name="η").count() == user.page.get_by_role("slider", name="γ").count() == 1


def test_curves_move_while_the_slider_is_held_without_the_server(user):
    user.open(loss="logistic").settle()
    before, traffic = user.drawn("risk"), (len(user.sent), len(user.requests))
    user.hold("eta", 0.75, 0.2)
    assert_readouts_match(user, cc.calibrate("logistic"), user.value("eta"))
    assert user.drawn("risk") != before
    user.page.wait_for_timeout(500)
    assert (len(user.sent), len(user.requests)) == traffic
    user.page.mouse.up()
    user.expect_query("eta", "0.2")


@pytest.mark.parametrize("weighted", [0, 1])
def test_drag_gamma_then_at_once_eta(user, weighted):
    user.open(loss="logistic", weighted=weighted)
    user.drag("gamma", 0.5, 0.23)
    user.hold("eta", 0.75, 0.4)
    gamma, loss = user.value("gamma"), cc.Loss.parse("logistic")
    cal = cc.calibrate(loss.cost_weighted(gamma) if weighted else loss, gamma)
    assert_readouts_match(user, cal, 0.4)
    assert user.value("eta") == 0.4
    user.page.mouse.up()
    user.expect_query("eta", "0.4")
    assert float(user.query["gamma"]) == gamma < 0.3
    assert_readouts_match(user, cal, 0.4)


def test_weighting_by_cost_restores_calibration(user):
    user.open(loss="logistic")
    user.hold("gamma", 0.5, 0.25)
    expect(user.readout("headline")).to_contain_text("Not calibrated")
    user.page.mouse.up()
    user.settle().click("Weight by cost")
    expect(user.readout("headline")).to_contain_text("Calibrated (proved)")


def test_arrow_keys_move_the_figures_and_report_once(user):
    user.open()
    sent = len(user.sent)
    user.settle().slider("eta").evaluate(
        """(range) => { range.focus(); for (let i = 0; i < 4; i++) {
            range.stepUp(); range.dispatchEvent(new Event("input")); } }"""
    )
    user.expect_query("eta", "0.79")
    assert len(user.sent) == sent + 1
    user.page.keyboard.press("ArrowLeft")
    expect(user.readout("gap")).to_have_text("0.56")


def test_touch(visit):
    user = visit(has_touch=True).open().settle()
    screen = user.context.new_cdp_session(user.page)
    for kind, share in (("touchStart", 0.75), ("touchMove", 0.6), ("touchMove", 0.4), ("touchMove", 0.1)):
        x, y = user.point("eta", share)
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    expect(user.readout("gap")).to_have_text("0.8")
    user.page.wait_for_timeout(500)
    assert "eta" not in user.query
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    user.expect_query("eta", "0.1")


def test_a_typed_value_is_computed_exactly_and_a_bad_one_is_explained(user):
    user.open(loss="squared").enter("eta", "0.123")
    user.expect_query("eta", "0.123")
    assert_readouts_match(user, cc.calibrate("squared"), 0.123)
    user.enter("eta", "7")
    expect(user.page.get_by_role("alert").filter(has_text="from 0 to 1")).to_be_visible()


def test_a_typed_formula_gets_sliders_and_survives_a_reload(user):
    user.open().type("or type one", "min(c, max(0, 1 - a))")
    user.expect_query("loss", "min(c, max(0, 1 - a))").enter("p.c", "1.5")
    user.expect_query("p.c", "1.5")
    picture = user.figures()
    user.page.reload()
    assert user.settle().figures() == picture
    assert (user.number("nu"), user.number("psi")) == (0.625, 0.5)
    expect(user.page.locator(".st-key-understood annotation")).to_contain_text(r"\min")


def test_picking_a_loss_and_going_back(user):
    user.open().pick("Pick a loss", "exponential")
    user.expect_query("loss", "exponential")
    expect(user.page.get_by_role("textbox", name="or type one")).to_have_value("exp(-a)")
    expect(user.readout("gap")).to_have_text("0.134")
    user.page.go_back()
    expect(user.readout("gap")).to_have_text("0.5")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("max(0, 1 - a", "never closed"), ("1 - a", "unbounded below"), ("<img src=x onerror=alert(1)>", "")],
)
def test_a_bad_formula_keeps_the_text_and_the_figures(user, text, cause):
    picture = user.open(loss="squared").figures()
    user.type("or type one", text)
    expect(user.page.locator(".calib-error")).to_contain_text(cause)
    assert user.settle().figures() == picture
    user.drag("eta", 0.75, 0.3)
    user.expect_query("eta", "0.3")
    expect(user.page.get_by_role("textbox", name="or type one")).to_have_value(text)
    assert user.page.locator("img[src=x]").count() == 0


def test_more_figures_are_one_click_away(user):
    user.open(loss="logistic").click("C*, C⁻ and t* against η")
    expect(user.readout("best_score")).to_have_text("1.1")


def test_a_link_as_a_fresh_servers_first_request(visit):
    with serving() as address:
        user = visit(address).open(loss="focal", eta=0.9, gamma=0.4, **{"p.p": 3})
        assert_readouts_match(user, cc.calibrate(cc.Loss.parse("focal", {"p": 3}), 0.4), 0.9)
        assert user.page.get_by_test_id("stException").count() == 0
        user.page.goto("about:blank")


def test_a_damaged_link_opens_with_a_note(user):
    user.open(loss="max(0,", eta="nan", gamma=0.3)
    expect(user.page.locator(".calib-note")).to_have_count(2)
    assert (user.value("eta"), user.value("gamma")) == (0.75, 0.3)
