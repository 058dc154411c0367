"""Pasted formulas, hand-written links and typed numbers, in the real app."""

from playwright.sync_api import expect

from calib_core.figures import assets
from tests.typed_numbers import READ, REFUSED

ALPHA_LOSS = r"\frac{\alpha}{\alpha-1}(1-\sigma(z)^{1-1/\alpha})"


def message(user, text):
    return user.page.locator(".calib-message, .calib-slider small").filter(has_text=text)


def test_a_slider_box_reads_numbers_as_python_does(user):
    # A slider with no server behind it, which would redraw the figures for every row of the table.
    user.page.add_script_tag(content=assets.player_script())
    user.page.evaluate(
        """() => {
            window.view = new SliderView("c", () => {}, () => {}, () => false);
            view.load({ symbol: "c", meaning: "", low: 0, high: 4, step: 0.1, limits: [-1e6, 1e6], gaps: [] });
            document.body.append(view.node);
        }"""
    )
    for text, value in {**READ, **dict.fromkeys(REFUSED, 7)}.items():
        user.page.evaluate("view.show(0), view.show(7)")
        user.enter("c", text)
        assert (text, user.page.evaluate("view.value")) == (text, value)
        assert REFUSED.get(text, "") in user.page.locator("[role=alert]").inner_text()


def test_a_typed_number_reaches_the_link_or_is_explained(user):
    user.open().enter("eta", "25%")
    user.expect_query("eta", "0.25").enter("eta", "1,000")
    expect(user.page.get_by_role("alert").filter(has_text="could be 1000 or 1.000")).to_be_visible()


def test_a_slider_passes_over_a_value_that_gives_no_loss(user):
    user.open().type("or type one", ALPHA_LOSS)
    expect(message(user, "alpha starts at 2")).to_be_visible()
    user.expect_query("loss", ALPHA_LOSS).drag("p.alpha", 0.5, 0.25)
    user.expect_query("p.alpha", "1.1").live("p.alpha").press("ArrowLeft")
    user.expect_query("p.alpha", "0.9").live("p.alpha").press("ArrowRight")
    user.expect_query("p.alpha", "1.1").live("p.alpha").press("Home")
    user.expect_query("p.alpha", "0.1")
    expect(message(user, "not applied")).to_have_count(0)
    user.enter("p.alpha", "1")
    expect(message(user, "divides by alpha - 1")).to_be_visible()


def test_a_slider_stops_where_the_loss_ends(user):
    user.open(loss="exp(-a)/(1 - q)").drag("p.q", 0.125, 0.8)
    user.expect_query("p.q", "0.9").live("p.q").press("ArrowRight")
    assert user.value("p.q") == 0.9
    user.page.get_by_role("button", name="Sweep q").click()
    expect(user.page.get_by_role("button", name="Sweep q").locator("path")).to_have_attribute("d", "M4 2l10 6-10 6z")
    assert user.value("p.q") == 0.9
    expect(message(user, "not applied")).to_have_count(0)


def test_an_edit_that_spoils_a_value_says_so(user):
    user.open(loss="exp(-k*a)", **{"p.k": 2}).type("or type one", "exp(-a)/(2 - k)")
    expect(message(user, "k is now 1")).to_be_visible()


def test_every_drawn_loss_shows_its_notes(user):
    user.open(compare=r"\log_b(1+e^{-z})")
    expect(message(user, "b starts at 2")).to_be_visible()
    user.open("/costs", losses="max(0,1-z)+0.1z2")
    expect(message(user, "0.1z^2")).to_be_visible()
    user.open(loss="max(0,1-z)+0.1z2", lecture=1)
    expect(user.page.locator(".calib-lecture-notes")).to_contain_text("0.1z^2")


def test_a_lost_plus_is_noted_until_the_formula_is_typed(user):
    user.page.goto(f"{user.address}/?loss=max(0,1-a)+a^2")
    user.shown().enter("eta", "0.6")
    user.expect_query("eta", "0.6")
    expect(message(user, "max(0,1-a)+a^2")).to_be_visible()
    user.type("or type one", "2 exp(-a)")
    user.expect_query("loss", "2 exp(-a)")
    expect(message(user, "lost a plus")).to_have_count(0)
    user.page.reload()
    user.shown()
    expect(message(user, "lost a plus")).to_have_count(0)
