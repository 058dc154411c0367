"""The lecture view, and what can be taken away."""

import csv
import struct
import sys
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import calib_core as cc
from calib_core.cli import main
from tests.browser.driver import serving
from tests.browser.files import download, open_offline


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("/", 5),
        ("/probabilities", 5),
        ("/costs", 6),
        ("/bound", 4),
        ("/abstaining", 3),
        ("/ranking", 3),
        ("/exercises", 16),
    ],
)
def test_every_slide_fits_a_projector(visit, path, count):
    user = visit(width=1280, height=720).open(path, lecture=1)
    for slide in range(1, count + 1):
        expect(user.page.locator(".calib-bar")).to_contain_text(f"{slide} / {count}")
        assert user.settle().fits_on_screen(".calib-chart, .calib-slider, .calib-readouts")
        assert user.page.get_by_test_id("stMain").evaluate("(main) => main.scrollHeight <= main.clientHeight")
        assert 1 <= user.page.locator(".calib-chart").count() <= 2
        assert user.page.locator(".calib-plot").first.bounding_box()["height"] > 280
        user.page.keyboard.press("PageDown")
    expect(user.page.get_by_test_id("stHeader")).to_be_hidden()
    expect(user.page.get_by_role("navigation")).to_have_count(0)


def test_compared_losses_leave_the_figures_their_room_and_typed_ones_are_typeset(visit):
    losses = {"loss": r"\frac{1}{1+e^{z}}", "compare": r"\max\{0,1-z\}^2;;focal;;where(a<0,1-a,exp(-a))"}
    user = visit(width=1280, height=720).open(lecture=1, **losses)
    for slide in range(1, 7):
        expect(user.page.locator(".calib-bar")).to_contain_text(f"{slide} / 6")
        expect(user.page.locator(".calib-formulas .katex")).to_have_count(1 if slide in (2, 5) else 3)
        assert user.answered().fits_on_screen(".calib-chart, .calib-formulas .katex, .calib-table tr")
        assert user.page.locator(".calib-plot").first.bounding_box()["height"] > 280
        user.page.keyboard.press("PageDown")


def test_a_refused_value_is_explained_on_the_slide(user):
    user.open(lecture=1, loss="exp(-a)/(2 - k)").enter("p.k", "2")
    expect(user.page.locator(".calib-slider small").filter(has_text="k = 2 was not applied")).to_be_in_viewport()


def test_a_sweep_covers_the_whole_range(user):
    user.open().settle().page.get_by_role("button", name="Sweep η").click()
    user.page.wait_for_function("(range) => range.value < 0.5", arg=user.slider("eta").element_handle())
    user.expect_query("eta", "1")


def test_a_lecture_from_the_keyboard(user):
    user.open(loss="squared").click("Present")
    user.expect_query("lecture", "1").page.keyboard.press("PageDown")
    user.expect_query("slide", "2").click("Hide answers")
    user.expect_query("hide", "1").page.keyboard.press("ArrowRight")
    user.expect_query("eta", "0.76")
    expect(user.readout("optimal_risk")).to_be_hidden()
    user.page.keyboard.press("PageDown")
    expect(user.readout("optimal_risk")).to_be_visible()
    user.page.keyboard.press("PageDown")
    user.expect_query("slide", "3").page.keyboard.press("p")
    user.expect_query("eta", "1").click("Exit")
    expect(user.page.get_by_role("heading", name="Is this loss calibrated?")).to_be_visible()


def test_embedded_in_a_course_page(visit):
    user = visit(is_new=True)
    user.page.set_content(f'<iframe src="{user.address}/?embed=true&loss=squared" width="1200" height="720"></iframe>')
    frame = user.page.frame_locator("iframe")
    frame.get_by_label("Exact value of η").fill("0.9")
    frame.get_by_label("Exact value of η").press("Enter")
    expect(frame.locator('[data-readout="gap"]')).to_have_text("0.64")
    expect(frame.locator(".calib-panel")).to_have_attribute("data-confirmed", "true")
    assert "embed=true" in user.page.frames[1].url


def test_copy_link(visit):
    user = visit(permissions=["clipboard-read", "clipboard-write"]).open("/costs")
    user.drag("sigma", 0.33, 0.5)
    user.expect_query("sigma", "1.5").click("Share")
    user.click("Copy link")
    expect(user.page.get_by_text("Copied")).to_be_visible()
    assert user.page.evaluate("navigator.clipboard.readText()") == f"{user.address}/costs?sigma=1.5"


def test_moving_between_pages_keeps_the_loss_but_not_gamma(user):
    user.open(loss="focal", gamma=0.3, **{"p.p": 3}).click("Costs and noise")
    expect(user.page.get_by_role("heading", name="Who should get a letter?")).to_be_visible()
    assert user.expect_query("p.p", "3").query == {"loss": "focal", "p.p": "3"}
    user.click("Explorer")
    user.expect_query("gamma", "0.3")


def test_a_figure_as_svg_png_and_csv(user):
    user.open(loss="-log(sigmoid(a))", compare="1[a <= 0]")

    def save(kind):
        user.page.get_by_label("Download The gap H").click()
        return download(user, user.page.get_by_role("button", name=kind).click)

    words = set(ElementTree.parse(save("SVG")).getroot().itertext())
    assert {"The gap H", "loss: -log(sigmoid(a)); η = 0.75, γ = 0.5", "1[a <= 0]"} <= words
    assert struct.unpack(">II", save("PNG").read_bytes()[16:24]) == (2040, 1620)
    rows = list(csv.reader(save("CSV").read_text("utf-8-sig").splitlines()))
    eta, gap = zip(*((float(x), float(y)) for name, x, y in rows[1:] if name == "'-log(sigmoid(a))"), strict=True)
    assert gap == pytest.approx(cc.calibrate("logistic").gap(eta), abs=1e-12)


def test_a_saved_figure_has_room_for_all_of_a_long_caption(user):
    user.open(loss="+".join(f"exp(-k*a/{n})" for n in range(1, 12)), weighted=1, eta=0.123)
    user.page.get_by_label("Download The gap H").click()
    user.page.set_content(download(user, user.page.get_by_role("button", name="SVG").click).read_text("utf-8"))
    figure, caption, plot = (user.page.locator(part).first for part in ("svg", ".gtitle-subtitle", ".gridlayer"))
    assert caption.text_content().replace(" ", "").endswith("k=1,weightedbycost;η=0.123,γ=0.5")
    figure, caption, plot = (part.bounding_box() for part in (figure, caption, plot))
    assert caption["x"] + caption["width"] < figure["x"] + figure["width"]
    assert caption["y"] + caption["height"] < plot["y"]


def test_a_csv_holds_values_that_are_off_the_chart(user):
    user.open(loss="logistic").enter("eta", "1")
    user.expect_query("eta", "1").page.get_by_label("Download Conditional risk").click()
    saved = download(user, user.page.get_by_role("button", name="CSV").click)
    assert ["C*", "inf", "0"] in csv.reader(saved.read_text("utf-8-sig").splitlines())


def test_the_explorer_as_an_offline_file(visit, tmp_path):
    path = tmp_path / "explorer.html"
    assert main(["report", "logistic", "--weighted", "--html", str(path), "--compare", "exp(-a) + 0*(a<1)"]) == 0
    user = open_offline(visit, path)
    user.drag("gamma", 0.5, 0.28)
    user.drag("eta", 0.75, 0.6)
    for name, label in (("logistic", "logistic"), ("exponential", "exp(-a) + 0*(a<1)")):
        user.page.get_by_role("radio", name=label).check()
        gap = cc.calibrate(cc.Loss.parse(name).cost_weighted(0.3), 0.3).gap(0.6)
        expect(user.readout("gap")).to_have_text(f"{gap:.4g}")
    assert (user.value("gamma"), user.value("eta"), user.requests) == (0.3, 0.6, [path.as_uri()])


def test_an_offline_files_box_shows_the_value_in_use_and_the_saved_one_can_be_reached(visit, tmp_path):
    path = tmp_path / "third.html"
    assert main(["report", "where(y > 0, 2, 1)*exp(-y*t)", "--threshold", "1/3", "--html", str(path)]) == 0
    user = open_offline(visit, path)
    box = user.page.get_by_label("Exact value of γ")
    expect(user.readout("headline")).to_contain_text("Calibrated (proved)")
    user.enter("gamma", "0.52")
    expect(box).to_have_value("0.5")
    user.enter("gamma", "0.98")
    expect(user.page.get_by_text("γ = 0.98 was not applied")).to_be_visible()
    expect(box).to_have_value("0.5")
    expect(user.readout("headline")).to_contain_text("Not calibrated")
    for value in ("0.45", "0.4", "0.35", "0.3333333333", "0.3"):
        user.slider("gamma").press("ArrowLeft")
        expect(box).to_have_value(value)
    user.drag("gamma", 0.1, 0.31)
    expect(user.readout("headline")).to_contain_text("Calibrated (proved)")


def test_an_offline_file_that_cannot_be_built_says_why(visit, monkeypatch):
    monkeypatch.setenv("CALIB_WORKERS", "0")
    no_room = "from calib_core.export import offline as o; o.MAX_FRAME_BYTES = 1;"
    no_room += "import calib_core.cli as c; c.main()"
    with serving([sys.executable, "-c", no_room, "--no-browser", "--port", "{port}"]) as address:
        user = visit(address).open()
        user.click("Share")
        user.click("Offline HTML file")
        expect(user.page.get_by_text("These figures do not fit")).to_be_in_viewport()
        user.page.goto("about:blank")


def test_the_cost_page_as_an_offline_file(visit, tmp_path):
    online = visit().open("/costs", losses="squared", loss="squared")
    online.click("Share")
    saved = download(online, lambda: online.click("Offline HTML file")).rename(tmp_path / "costs.html")
    user = open_offline(visit, saved)
    user.drag("gamma", 0.5, 0.3)
    user.drag("sigma", 0.33, 0.8)
    most = cc.cost_bound("squared", cc.Mailing("gaussian", 2.4, 1.2).model).regret_bound(0.1)
    expect(user.readout("bound 0")).to_have_text(f"{most:.3g}")


def test_hidden_answers_include_the_curves_and_the_lessons_own(user):
    user.open(loss="perceptron", lecture=1, slide=3, hide=1)
    expect(user.page.get_by_text("H = 0: not calibrated")).to_have_count(0)
    user.page.keyboard.press("r")
    expect(user.page.get_by_text("H = 0: not calibrated")).to_be_visible()
    user.open("/lessons", lesson="hull", lecture=1, hide=1)
    expect(user.page.locator(".calib-bar")).to_contain_text("4 / 13")
    expect(user.page.locator(".calib-answer")).to_be_hidden()
    user.page.keyboard.press("PageDown")
    expect(user.page.locator(".calib-answer")).to_be_visible()
