import numpy as np
import pytest
from playwright.sync_api import expect

import calib_core as cc


def test_moving_a_score_moves_the_point_and_the_risks(user):
    user.open("/bound", loss="exponential", points="1:0.2,3:0.9")
    expect(user.page.get_by_text("The masses sum to 4")).to_be_visible()
    assert user.fits_on_screen(".calib-chart, .calib-slider")
    before = user.drawn("plane")
    user.hold("f.2", 0.55, 0.3)
    f, eta, mass = np.array([-1.2, user.value("f.2")]), np.array([0.2, 0.9]), np.array([0.25, 0.75])
    assert user.number("surrogate_risk") == pytest.approx((eta * np.exp(-f) + (1 - eta) * np.exp(f)) @ mass, rel=1e-3)
    assert (user.number("risk"), user.number("best_risk")) == (0.725, 0.125)
    assert user.drawn("plane") != before


def test_the_proofs_values_are_live(user):
    user.open("/bound", loss="truncated hinge", tab="proof", points="0.5:0.6,0.5:0.9").hold("f.2", 0.55, 0.3)
    chain = cc.calibrate("truncated hinge").problem([0.6, 0.9]).chain([-1.2, user.value("f.2")])
    expect(user.page.locator("[data-mirror]")).to_have_text([f"{value:.4g}" for value in chain])


def test_one_click_meets_the_bound(user):
    user.open("/bound", loss="truncated hinge").click("Meet the bound at regret ε =")
    expect(user.readout("headline")).to_contain_text("The bound is met: the regret is 0.5")
    expect(user.page.get_by_text("Mixing two reaches ψ")).to_be_visible()
    user.page.reload()
    expect(user.readout("headline")).to_contain_text("The bound is met")


def test_a_bad_cell_is_named_and_the_table_is_kept(user):
    user.open("/bound").click("Distribution")
    user.type("η of x2", "1.4")
    expect(user.page.get_by_text("η of x2 is 1.4, but must lie in [0, 1].", exact=True)).to_be_visible()
    user.type("Mass of x3", "")
    user.settle().type("η of x2", "1/5")
    expect(user.page.get_by_text("The mass of x3 is empty.", exact=True)).to_be_visible()
    user.type("Mass of x3", "0.5")
    user.expect_query("points", "0.25:0.1,0.25:0.2,0.5:0.7,0.25:0.95").click("Remove x1")
    assert user.expect_query("f.1", "0.3").page.locator("[data-slider]").count() == 3


def test_playing_the_sequence(user):
    user.open("/bound", loss="perceptron", tab="consistency", step=44).settle()
    stuck = user.number("regret")
    user.page.get_by_role("button", name="Sweep step").click()
    user.expect_query("step", "50")
    assert user.number("regret") == stuck > 0.4
    assert user.number("surrogate") < 0.002


@pytest.mark.parametrize("setting", ["plain", "costs"])
def test_beta_steepens_the_rate(user, setting):
    user.open("/bound", loss="squared", tab="rates", setting=setting).hold("beta", 0.2, 0.467)
    assert user.value("beta") == 2
    for key, slope in (
        ("predicted", 0.75),
        ("slope frontier", 0.75),
        ("slope low-noise bound", 0.75),
        ("slope plain bound", 0.5),
    ):
        assert user.number(key) == pytest.approx(slope, abs=0.01)


def test_scores_stay_with_their_points_while_a_cell_is_bad(user):
    user.open("/bound").click("Distribution")
    user.type("η of x4", "abc")
    expect(user.page.get_by_text("η of x4 is not a number: abc.", exact=True)).to_be_visible()
    user.click("Remove x1")
    expect(user.page.get_by_text("η of x3 is not a number: abc.", exact=True)).to_be_visible()
    user.type("η of x3", "0.95")
    user.expect_query("f.1", "0.3")
    assert (user.query["f.2"], user.query["f.3"]) == ("-0.6", "1.2")
