"""Dragging in a figure: the triangle, and the marks on the other pages."""

import pytest
from playwright.sync_api import expect

import calib_core as cc
from tests.browser.files import download, open_offline

PLACE = """(plot, [x, y]) => {
    const [box, { xaxis, yaxis }] = [plot.getBoundingClientRect(), plot._fullLayout];
    return [box.left + xaxis._offset + xaxis.c2p(x), box.top + yaxis._offset + yaxis.c2p(y)];
}"""


def place(user, chart, x, y):
    plot = user.page.locator(f'[data-chart="{chart}"] .calib-plot')
    plot.scroll_into_view_if_needed()
    return plot.evaluate(PLACE, [x, y])


def at(p1, p2):
    return 1 - p2 - p1 / 2, p1 * 3**0.5 / 2


def hold(user, chart, start, end):
    user.page.mouse.move(*place(user, chart, *start))
    user.page.mouse.down()
    user.page.mouse.move(*place(user, chart, *end), steps=10)


def drag(user, chart, start, end):
    hold(user, chart, start, end)
    user.page.mouse.up()


def test_the_point_in_the_triangle_by_mouse_and_keys(user):
    user.open("/classes", rule="constrained").settle()
    sent = len(user.sent)
    hold(user, "triangle", at(0.45, 0.35), at(0.1, 0.8))
    expect(user.readout("gap")).to_have_text(f"{cc.multiclass('hinge', 'constrained').gap([0.1, 0.8, 0.1]):.4g}")
    assert (user.readout("predicts").inner_text(), len(user.sent)) == ("2", sent)
    user.page.mouse.up()
    assert user.expect_query("p2", "0.8").query["p1"] == "0.1"
    drag(user, "triangle", at(0.1, 0.8), at(0.6, 0.5))
    assert user.expect_query("p1", "0.55").query["p2"] == "0.45"
    user.page.go_back()
    expect(user.expect_query("p1", "0.1").readout("p1")).to_have_text("0.1")
    for key in ("ArrowRight",) * 4:
        user.page.keyboard.press(key)
    assert user.expect_query("p2", "0.7").query["p1"] == "0.1"
    user.drag("p1", 0.1, 0.9)
    expect(user.expect_query("p1", "0.3").readout("p3")).to_have_text("0")


def test_the_point_by_touch_in_a_lesson(visit):
    user = visit(width=390, height=800, has_touch=True, is_mobile=True).open("/lessons", lesson="classes")
    path = [place(user.settle(), "triangle", *at(p1, 0.3)) for p1 in (0.6, 0.55, 0.5, 0.4)]
    touch = user.context.new_cdp_session(user.page)
    for kind, (x, y) in zip(("touchStart", "touchMove", "touchMove", "touchMove"), path, strict=True):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(user.expect_query("s.classes.p1", "0.4").readout("gap")).to_have_text("0")


def test_the_triangle_in_an_offline_file(visit, tmp_path):
    online = visit().open("/classes")
    online.click("Share")
    saved = download(online, lambda: online.click("Offline HTML file")).rename(tmp_path / "classes.html")
    user = open_offline(visit, saved)
    expect(user.panel).to_have_attribute("data-live", "p1 p2")
    drag(user, "triangle", at(0.45, 0.35), at(0.9, 0.05))
    expect(user.readout("gap")).to_have_text("0.8")
    expect(user.page).to_have_url(f"{saved.as_uri()}?p1=0.9&p2=0.05")
    user.page.reload()
    expect(user.readout("gap")).to_have_text("0.8")


def test_the_marks_on_the_other_pages_and_zoom_beside_them(user):
    def span(chart):
        return user.page.locator(f'[data-chart="{chart}"] .calib-plot').evaluate("(plot) => plot.layout.xaxis.range")

    whole = user.open().settle() and span("gap")
    drag(user, "gap", (0.75, 0.5), (0.2, 0.5))
    assert user.expect_query("eta", "0.2").number("gap") == 0.6 and span("gap") == whole
    drag(user, "gap", (0.5, 0.9), (0.9, 0.2))
    user.page.wait_for_function("document.querySelector('[data-chart=gap] .calib-plot').layout.xaxis.range[0] > 0.4")
    drag(user.open("/costs").settle(), "points", (0.2, 2), (0.2, 3))
    assert abs(user.settle().value("gamma") - 3) <= 0.05 and "x" not in user.query
    drag(user.open("/bound").settle(), "scores", (0.7, -0.6), (0.7, 1.5))
    assert abs(user.settle().value("f.3") - 1.5) <= 0.075 and list(user.query) == ["f.3"]


@pytest.mark.parametrize("lose", ["calibStore.frames.delete(name)", "it.rows.fill(null)"], ids=["late", "cut short"])
def test_a_parameter_moves_the_figures_coarsely_where_its_frames_are_missing(user, lose):
    user.open("/probabilities").settle()
    user.page.evaluate(f"for (const [name, it] of calibStore.frames) if (it.rows.length > 9) {lose}")
    before = user.drawn("reliability")
    user.hold("p.p", 0.4, 0.87)
    assert user.drawn("reliability") != before
    expect(user.panel).to_have_attribute("data-state", "waiting")
    user.page.mouse.up()
    expect(user.panel).to_have_attribute("data-state", "current")
