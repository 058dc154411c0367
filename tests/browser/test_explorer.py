import numpy as np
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
    user.open(loss="logistic")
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
    user.slider("eta").evaluate(
        """(range) => { range.focus(); for (let i = 0; i < 4; i++) {
            range.stepUp(); range.dispatchEvent(new Event("input")); } }"""
    )
    user.expect_query("eta", "0.79")
    assert len(user.sent) == sent + 1
    user.page.keyboard.press("ArrowLeft")
    expect(user.readout("gap")).to_have_text("0.56")


def test_touch(visit):
    user = visit(has_touch=True).open()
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


COUNT_FULL_REDRAWS = """() => {
    const { react } = Plotly;
    window.full = 0;
    Plotly.react = (plot, ...rest) => ((window.full += plot.closest("[data-chart=gap]") ? 1 : 0), react(plot, ...rest));
}"""
EVERY_PLOT = "[...document.querySelectorAll('.calib-plot')]"


# Each shape's style, its box on the screen and, for a line, its length.
SHAPES = """(all) => all.map((path) => {
    const { x, y, width, height } = path.getBoundingClientRect();
    const length = path.matches(".point") ? 0 : path.getTotalLength();
    return [path.getAttribute("style").split("; ").sort().join(), x, y, width, height, length];
})"""


def assert_that_it_looks_like_a_full_redraw(user):
    user.number("gap")
    charts = ("risk", "gap", "psi", "loss")
    dragged = [user.drawn(chart) for chart in charts]
    user.page.evaluate(f"Promise.all({EVERY_PLOT}.map((plot) => Plotly.redraw(plot)))")
    assert [user.drawn(chart) for chart in charts] == dragged


def assert_that_the_shapes_lie_as_in_a_full_redraw(user):
    """For figures with scaled dots, whose attributes differ from those of new ones."""
    expect(user.panel).to_have_attribute("data-state", "current")
    user.drawn("any")
    dragged = user.page.locator(".scatterlayer path").evaluate_all(SHAPES)
    user.page.evaluate(f"Promise.all({EVERY_PLOT}.map((plot) => Plotly.redraw(plot)))")
    redrawn = user.page.locator(".scatterlayer path").evaluate_all(SHAPES)
    assert [shape[0] for shape in dragged] == [shape[0] for shape in redrawn]
    # Plotly rounds to a hundredth of a pixel, and scaling a small dot magnifies that.
    np.testing.assert_allclose([shape[1:] for shape in dragged], [shape[1:] for shape in redrawn], atol=0.1)


@pytest.mark.parametrize(
    ("path", "query"),
    [
        ("/", {"loss": "exp(-4*a)", "weighted": 1, "tab": "more"}),
        ("/probabilities", {}),
        ("/probabilities", {"tab": "link"}),
        ("/costs", {}),
        ("/costs", {"tab": "guarantees"}),
        ("/bound", {"points": "0.5:0.3,0.5:0.8"}),
        ("/bound", {"tab": "rates", "loss": "logistic"}),
        ("/training", {"n": 300}),
    ],
)
def test_moved_shapes_are_where_plotly_would_draw_them(user, path, query):
    sliders = user.open(path, **query).page.locator("[data-slider]")
    for key in sliders.evaluate_all("(all) => all.map((node) => node.dataset.slider)")[:2]:
        user.open(path, **query).hold(key, 0.2, 0.7)
        assert_that_the_shapes_lie_as_in_a_full_redraw(user)
        user.page.mouse.up()


@pytest.mark.parametrize(("key", "start", "end"), [("eta", 0.75, 0.2), ("gamma", 0.5, 0.6), ("p.c", 0.5, 0.1)])
def test_a_dragged_frame_is_repainted_and_looks_like_a_full_redraw(user, key, start, end):
    user.open(loss="truncated hinge").page.evaluate(COUNT_FULL_REDRAWS)
    before = user.drawn("gap")
    user.hold(key, start, end)
    assert_that_it_looks_like_a_full_redraw(user)
    assert user.drawn("gap") != before
    assert user.page.evaluate("window.full") == 0


def test_labels_follow_a_drag_without_plotly_drawing_them(user):
    user.open(loss="logistic")
    labels = user.page.locator(".textpoint")
    described = "(all) => all.map((label) => label.outerHTML)"
    before = labels.evaluate_all(described)
    user.page.evaluate(f"""() => {{
        const [[cartesian], calls] = [{EVERY_PLOT}[0]._fullLayout._basePlotModules, (window.calls = [])];
        const {{ plot }} = cartesian;
        cartesian.plot = (figure, traces, ...rest) => {{
            calls.push(...(traces ?? []).map((at) => figure.data[at].mode));
            return plot(figure, traces, ...rest);
        }};
    }}""")
    user.hold("eta", 0.75, 0.6)
    user.drawn("any")
    dragged = labels.evaluate_all(described)
    assert dragged != before and "markers+text" not in user.page.evaluate("window.calls")
    user.page.evaluate(f"Promise.all({EVERY_PLOT}.map((plot) => Plotly.redraw(plot)))")
    assert labels.evaluate_all(described) == dragged


def test_a_label_changes_sides_during_a_drag(user):
    label = user.open(loss="logistic", eta=0.7).page.locator('[data-chart="risk"] .textpoint', has_text="C⁻")
    user.hold("eta", 0.7, 0.2)
    user.drawn("any")
    dragged = label.bounding_box()
    user.page.mouse.up()
    user.expect_query("eta", "0.2")
    assert dragged == user.open(loss="logistic", eta=0.2).page.locator(".textpoint", has_text="C⁻").bounding_box()


def test_without_plotlys_internals_a_drag_redraws_in_full(user):
    user.open().page.evaluate(COUNT_FULL_REDRAWS)
    without_calc = "(trace) => (trace._module = { ...trace._module, calc: undefined })"
    user.page.evaluate(f"{EVERY_PLOT}.flatMap((plot) => plot._fullData).forEach({without_calc})")
    user.hold("eta", 0.75, 0.2)
    assert_that_it_looks_like_a_full_redraw(user)
    assert user.page.evaluate("window.full") > 0
