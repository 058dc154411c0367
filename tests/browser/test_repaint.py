"""What a drag draws by the player's short cuts is what Plotly would draw."""

import io

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

COUNT_FULL_REDRAWS = """() => {
    const { react } = Plotly;
    window.full = 0;
    Plotly.react = (plot, ...rest) => ((window.full += plot.closest("[data-chart=gap]") ? 1 : 0), react(plot, ...rest));
}"""
EVERY_PLOT = "[...document.querySelectorAll('.calib-plot')]"


# For each trace, each shape's style, its box on the screen and, for a line, its length. A merged cloud is taken apart.
SHAPES = """(traces) => traces.map((trace) => [...trace.querySelectorAll("path")].flatMap((path) => {
    const [isDot, outline] = [path.matches(".point"), path.getAttribute("d")];
    const style = path.getAttribute("style").split("; ").sort().join();
    return (isDot && !path.hasAttribute("transform") ? outline.split(/(?=M)/) : [outline]).map((part) => {
        const shape = path.parentNode.appendChild(path.cloneNode());
        shape.setAttribute("d", part);
        const { x, y, width, height } = shape.getBoundingClientRect();
        const length = isDot ? 0 : shape.getTotalLength();
        shape.remove();
        return [style, x, y, width, height, length];
    });
}))"""
MERGED = ".scatterlayer .point:not([transform])"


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
    traces = user.page.locator(".scatterlayer .trace")
    dragged = traces.evaluate_all(SHAPES)
    are_merged = traces.evaluate_all(f"(all) => all.map((trace) => Boolean(trace.querySelector('{MERGED}')))")
    user.page.evaluate(f"Promise.all({EVERY_PLOT}.map((plot) => Plotly.redraw(plot)))")
    for moved, is_merged, redrawn in zip(dragged, are_merged, traces.evaluate_all(SHAPES), strict=True):
        assert [shape[0] for shape in moved] == [shape[0] for shape in redrawn]
        if moved:
            apart = cdist([shape[1:] for shape in moved], [shape[1:] for shape in redrawn], "chebyshev")
            # Only the dots of a merged cloud may come in another order.
            paired = apart[linear_sum_assignment(apart)] if is_merged else apart.diagonal()
            # Plotly rounds to a hundredth of a pixel, and scaling a small dot magnifies that.
            assert paired.max() <= 0.1


@pytest.mark.parametrize(
    ("path", "query"),
    [
        ("/", {"loss": "exp(-4*a)", "weighted": 1, "tab": "more"}),
        ("/probabilities", {}),
        ("/probabilities", {"tab": "link"}),
        ("/costs", {}),
        ("/costs", {"tab": "noise"}),
        ("/costs", {"tab": "guarantees"}),
        ("/bound", {"points": "0.5:0.3,0.5:0.8"}),
        ("/bound", {"tab": "rates", "loss": "logistic"}),
        ("/training", {"n": 300}),
    ],
)
def test_moved_shapes_are_where_plotly_would_draw_them(user, path, query):
    sliders = user.open(path, **query).page.locator("[data-slider]")
    for at, key in enumerate(sliders.evaluate_all("(all) => all.map((node) => node.dataset.slider)")[:2]):
        (user.open(path, **query) if at else user).hold(key, 0.2, 0.7)
        assert_that_the_shapes_lie_as_in_a_full_redraw(user)
        user.page.mouse.up()


def test_overlapping_dots_of_a_moving_cloud_darken_each_other(user):
    user.open("/training", n=300).hold("sigma", 0.2, 0.7)
    expect(user.panel).to_have_attribute("data-state", "current")
    user.drawn("any")
    plot = user.page.locator(".calib-plot", has=user.page.locator(MERGED)).first.element_handle()
    moving = imread(io.BytesIO(plot.screenshot()))
    plot.evaluate("(plot) => Plotly.redraw(plot)")
    difference = np.abs(moving - imread(io.BytesIO(plot.screenshot()))).max(axis=-1)
    # Only a few edges differ, by their smoothing. On one path, hundreds of pixels would be paler.
    assert (difference > 0.1).sum() < 50


def test_a_cloud_is_ordinary_dots_again_on_release_before_the_server_replies(user):
    user.open("/training", n=300).hold("sigma", 0.2, 0.7)
    expect(user.page.locator(MERGED).first).to_be_attached()
    user.drawn("any")
    user.page.evaluate("() => { WebSocket.prototype.send = () => {}; }")
    user.page.mouse.up()
    expect(user.page.locator(f"{MERGED}, .calib-moving")).to_have_count(0)
    assert_that_the_shapes_lie_as_in_a_full_redraw(user)


def test_an_axis_can_be_stretched_only_while_no_slider_moves(user):
    plot = user.open("/costs").settle().page.locator(".calib-plot").first

    def is_stretched_by_a_drag():
        before, end = plot.evaluate("(plot) => plot.layout.xaxis.range"), plot.locator(".edrag").bounding_box()
        user.page.mouse.move(end["x"] + 5, end["y"] + 5)
        user.page.mouse.down()
        user.page.mouse.move(end["x"] - 90, end["y"] + 5, steps=3)
        user.page.mouse.up()
        user.drawn("any")
        return plot.evaluate("(plot) => plot.layout.xaxis.range") != before

    # With its clock stopped, the sweep lasts until it is paused.
    user.page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
    sweep = user.page.get_by_role("button", name="Sweep σ")
    sweep.click()
    expect(user.page.locator(".calib-moving")).to_be_attached()
    assert not is_stretched_by_a_drag()
    user.page.evaluate("delete performance.now")
    sweep.click()
    user.settle()
    assert is_stretched_by_a_drag()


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
