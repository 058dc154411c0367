import pytest
from playwright.sync_api import expect

from calib_core.app.views.distribution import PRESETS, write_points


@pytest.fixture
def phone(visit):
    return visit(width=390, height=700, has_touch=True)


def test_nothing_is_wider_than_a_phone(phone):
    for path in ("/", "/probabilities", "/costs", "/bound", "/training", "/lessons", "/exercises"):
        main = phone.open(path).page.get_by_test_id("stMain")
        assert main.evaluate("(main) => main.scrollWidth <= main.clientWidth")
        assert all(plot.bounding_box()["width"] > 300 for plot in phone.page.locator(".calib-plot").all())


@pytest.mark.parametrize(
    ("path", "query"),
    [
        ("/", {"loss": "focal"}),
        ("/probabilities", {}),
        ("/costs", {}),
        ("/bound", {"points": write_points(PRESETS["A dozen"])}),
    ],
)
def test_every_figure_can_be_seen_with_the_sliders(phone, path, query):
    for plot in phone.open(path, **query).page.locator(".calib-plot").all():
        plot.evaluate("(plot) => plot.scrollIntoView({ block: 'end' })")
        sliders, figure = phone.page.locator(".calib-sliders").bounding_box(), plot.bounding_box()
        assert 50 < sliders["y"] < sliders["y"] + sliders["height"] < figure["y"] < 701 - figure["height"]


def test_no_word_in_a_table_is_broken(phone):
    lines_of_each_word = """(all) => all.flatMap((cell) => [...cell.textContent.matchAll(/\\p{L}+/gu)].map((word) => {
        const range = new Range();
        range.setStart(cell.firstChild, word.index);
        range.setEnd(cell.firstChild, word.index + word[0].length);
        return range.getClientRects().length;
    }))"""
    cells = phone.open(compare="exponential;;perceptron").page.locator(".calib-table :is(th, td)")
    assert set(cells.evaluate_all(lines_of_each_word)) == {1}


def test_no_formula_of_the_reference_is_cut_off(phone):
    phone.page.goto(f"{phone.address}/reference")
    phone.page.locator("[class*=st-key-catalogue-cards] .katex").last.wait_for()
    phone.idle()
    cut_off = """(all) => all.filter((formula) => {
        const room = formula.closest("[data-testid=stElementContainer]").getBoundingClientRect();
        return [...formula.querySelectorAll(".katex-html > *")].some((part) => {
            const { left, right } = part.getBoundingClientRect();
            return left < room.left - 1 || right > room.right + 1;
        });
    }).map((formula) => formula.querySelector("annotation").textContent)"""
    assert phone.page.locator(".katex").evaluate_all(cut_off) == []


def test_a_lessons_feedback_comes_into_view(phone):
    phone.open("/lessons", lesson="gap").page.get_by_role("radio").first.check()
    reveal = phone.page.get_by_role("button", name="Reveal")
    reveal.evaluate("(button) => button.scrollIntoView({ block: 'end' })")
    reveal.tap()
    expect(phone.page.locator(".st-key-lesson-feedback")).to_be_in_viewport(ratio=0.95)
