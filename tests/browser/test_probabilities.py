"""The probabilities page, the reading of a formula, and the explorer's changes of setting."""

import numpy as np
from playwright.sync_api import expect
from scipy.optimize import minimize_scalar

from tests.browser.files import download, open_offline


def focal_report(eta, exponent):
    def risk(p):
        return -eta * (1 - p) ** exponent * np.log(p) - (1 - eta) * p**exponent * np.log(1 - p)

    return minimize_scalar(risk, bounds=(0.01, 0.99), options={"xatol": 1e-10}).x


def exponent_key(user):
    return user.page.locator("[data-slider]").nth(1).get_attribute("data-slider")


def test_the_focal_exponent_bends_the_curve_under_the_hand(user):
    key = exponent_key(user.open("/probabilities"))
    assert abs(user.number("reported") - focal_report(0.85, 2)) < 5e-4
    before, sent = user.drawn("reliability"), len(user.sent)
    user.hold(key, 0.4, 0.8)
    assert user.drawn("reliability") != before
    assert abs(float(user.readout("reported").inner_text()) - focal_report(0.85, user.value(key))) < 5e-4
    assert len(user.sent) == sent
    user.page.mouse.up()
    user.enter(key, "0")
    expect(user.readout("reported")).to_have_text("0.85")


def test_a_correction_is_offered_only_where_eta_comes_back(user):
    page = user.open("/probabilities", tab="correction").page
    expect(page.get_by_test_id("stCode")).to_be_visible()
    user.pick("Pick a loss", "hinge")
    expect(page.get_by_text("No correction is offered")).to_be_visible()
    expect(page.get_by_test_id("stCode")).to_have_count(0)


def test_the_page_as_an_offline_file(visit, tmp_path):
    online = visit().open("/probabilities")
    online.click("Share")
    saved = download(online, lambda: online.click("Offline HTML file")).rename(tmp_path / "probabilities.html")
    user = open_offline(visit, saved)
    user.drag("eta", 0.85, 0.3)
    expect(user.readout("reported")).to_have_text(f"{focal_report(user.value('eta'), 2):.3g}")
    assert user.requests == [saved.as_uri()]


def test_the_reading_can_be_switched_and_is_in_the_link(user):
    user.open(eta=0.75).type("or type one", "max(0, 1-(2*y-1)*t)")
    labels = user.page.get_by_role("combobox", name="Read with labels")
    expect(labels).to_have_value("01")
    assert user.shown().number("gap") == 0.5
    labels.select_option("pm1")
    user.expect_query("labels", "pm1")
    expect(user.readout("headline")).to_contain_text("Not calibrated")
    user.page.reload()
    expect(labels).to_have_value("pm1")


def test_a_loss_that_is_unbounded_below_is_offered_the_bound(user):
    user.open(eta=0.75).type("or type one", "1 - a")
    user.click("Allow only scores up to B")
    expect(user.slider("bound")).to_be_visible()
    user.shown().enter("bound", "2")
    assert user.expect_query("bound", "2").number("gap") == 2 * abs(2 * 0.75 - 1)


def test_moving_the_cut_calibrates_a_loss_that_gives_eta_back(user):
    user.open(loss="logistic", gamma=0.3)
    expect(user.readout("headline")).to_contain_text("Not calibrated")
    user.click("Move the cut")
    expect(user.readout("headline")).to_contain_text("Calibrated")
    user.pick("Pick a loss", "hinge")
    expect(user.page.get_by_text("No cut helps")).to_be_visible()
