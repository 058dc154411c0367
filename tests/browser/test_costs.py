import pytest
from playwright.sync_api import expect

import calib_core as cc
from calib_core.costs.mailing import Mailing
from tests.browser.driver import serving


def test_opens_as_a_fresh_servers_first_request(visit):
    with serving() as address:
        user = visit(address).open("/costs", sigma=2)
        assert user.page.locator(".calib-chart").count() == 2
        assert user.fits_on_screen(".calib-chart, .calib-slider")
        assert user.value("sigma") == 2
        user.page.goto("about:blank")


def test_drag_gamma_then_sigma(user):
    user.open("/costs").drag("gamma", 0.5, 0.3)
    user.expect_query("gamma", "1.2")
    points, sent = user.drawn("points"), len(user.sent)
    user.hold("sigma", 0.33, 0.8)
    model = Mailing("gaussian", user.value("sigma"), 1.2).model
    for at, name in enumerate(("hinge", "squared", "exponential", "logistic")):
        assert user.number(f"bound {at}") == pytest.approx(cc.cost_bound(name, model).regret_bound(0.1), abs=1e-3)
    assert user.drawn("points") != points
    assert len(user.sent) == sent
    user.page.mouse.up()
    user.expect_query("sigma", "2.4")


def test_one_person_follows_x(user):
    user.open("/costs", tab="person", noise="laplace").hold("x", 0.7, 0.2)
    person = cc.CostModel([1.1], cc.noise("laplace"), 2)
    assert user.number("eta_pos") == pytest.approx(person.eta_pos[0], rel=1e-3)
    assert user.number("gap 0") == 0.9


def test_choosing_noise_losses_and_new_draws(user):
    user.open("/costs").pick("Noise", "0/1 outcome")
    points = user.expect_query("noise", "zero_one").drawn("points")
    user.click("Draw again")
    assert user.expect_query("seed", "1").drawn("points") != points
    box = user.page.get_by_role("combobox", name="Losses")
    box.fill("exp(-2a)")
    box.press("Enter")
    expect(user.readout("bound 4")).to_have_text(user.readout("bound 2").inner_text())


def test_an_example_and_a_refused_setting(user):
    user.open("/costs").click("Examples")
    user.click("Unbounded variance is steeper")
    assert user.expect_query("spread", "boundary").number("slope 3") == pytest.approx(3, abs=0.02)
    user.open("/costs", noise="student_t").click("Settings")
    box = user.page.get_by_label("Degrees of freedom")
    box.fill("2")
    box.press("Enter")
    expect(user.page.get_by_role("alert").filter(has_text="df must exceed 2")).to_be_in_viewport()
