import csv
import io
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

import calib_core as cc
from calib_core.training.town import Town
from calib_core.training.trials import boosting_trial
from tests.browser.driver import serving

WITHOUT_TEMPORARY_FILES = "import tempfile; from calib_core.cli import main; tempfile.TemporaryFile = None; main()"
ENDLESS_CURVES = """
import time
from calib_core import cli
from calib_core.training import trials
def endless(cases, seed, lam, progress, deadline):
    while True:
        progress(0.5)
        time.sleep(0.1)
trials.learning_curves = endless
cli.main()
"""


def test_boosting_rounds_are_a_live_slider(user):
    user.open("/training", tab="boosting", boundary="curved", noise="gaussian", sigma=1, n=500)
    assert user.fits_on_screen(".calib-chart, .calib-slider")
    before, sent = user.drawn("boundary"), len(user.sent)
    user.hold("round", 0.33, 0.1)
    trial = boosting_trial(Town("curved"), cc.Loss.parse("logistic"), 500, 0, 60)
    assert user.number("surrogate boosting") == pytest.approx(trial.regrets.surrogate[6], rel=5e-3)
    assert (user.drawn("boundary") != before, len(user.sent)) == (True, sent)


def test_a_loss_without_a_slope_is_explained(user):
    user.page.goto(f"{user.address}/training?loss=zero-one")
    expect(user.page.locator(".calib-error")).to_contain_text("slope")


def test_the_built_in_data(user):
    user.open("/training", tab="real", losses="squared", loss="squared", splits=3)
    expect(user.readout("headline")).to_contain_text("Highest held-out profit")
    expect(user.page.locator(".calib-table")).to_contain_text("no one")


def test_an_upload_stays_text_and_stays_private(visit):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    rows = [f"{a:.3f};{'ab'[at % 2]};{3 * a + rng.normal():.2f} €".replace(".", ",") for at, a in enumerate(x)]
    content = "\r\n".join(["Mailing 2024", "", "<img src=x>;=cmd|kind; Gift ", *rows, "0,5;a;"]).encode("utf-16")
    user, query = visit(), "/training?tab=real&losses=squared&loss=squared&splits=3"
    user.page.goto(user.address + query)
    user.click("Your own file")
    user.page.locator("input[type=file]").set_input_files({"name": "m.csv", "mimeType": "text/csv", "buffer": content})
    user.pick("Outcome", "Gift")
    user.page.get_by_role("button", name="Compare").click()
    expect(user.readout("headline")).to_contain_text("Highest held-out profit")
    expect(user.page.locator(".calib-bullets li").filter(has_text="Dropped 1 row")).to_have_count(1)
    with user.page.expect_download() as started:
        user.settle().click("Download the scores")
    assert len(list(csv.reader(started.value.path().read_text("utf-8-sig").splitlines()))) == 302
    assert user.page.locator("img[src=x]").count() == 0
    headline = user.readout("headline").inner_text()
    user.click("Linear model")
    expect(user.readout("headline")).to_contain_text("The linear squared model")
    user.settle().click("Real data")
    expect(user.readout("headline")).to_have_text(headline)
    expect(user.page.get_by_text("for your earlier choices")).to_have_count(0)
    user.settle().click("Present")
    expect(user.page.locator(".calib-bar")).to_contain_text("Profit on your file")
    user.click("Exit")
    user.expect_query("lecture", None)
    other = visit()
    other.page.goto(user.page.url)
    expect(other.page.get_by_text("Your file is gone")).to_be_visible()
    expect(other.page.get_by_test_id("stFileUploader")).to_be_visible()
    assert other.page.get_by_text("m.csv").count() == other.page.get_by_role("combobox", name="Outcome").count() == 0


def test_nothing_of_another_view_stays_while_this_one_is_trained(visit, monkeypatch):
    monkeypatch.setenv("CALIB_WORKERS", "0")
    with serving([sys.executable, "-c", ENDLESS_CURVES, "--no-browser", "--port", "{port}"]) as address:
        user = visit(address).open("/training", tab="real", losses="squared", loss="squared", splits=2)
        user.click("Learning curves")
        expect(user.page.get_by_test_id("stProgress")).to_be_visible()
        expect(user.page.get_by_text("RAND medical spending")).to_have_count(0)
        expect(user.readout("headline")).to_have_count(0)
        user.click("Present")
        expect(user.page.get_by_text("Learning curves")).to_have_count(0)
        expect(user.page.get_by_text("Copy link")).to_have_count(0)
        expect(user.page.get_by_test_id("stProgress")).to_have_count(1)
        user.page.goto("about:blank")


def test_visitors_who_wait_for_the_same_training_both_get_it(visit):
    users = visit(), visit()
    for user in users:
        user.page.goto(f"{user.address}/training?tab=real&boost=1&splits=4&seed=3", wait_until="commit")
    first, second = (user.settle().readout("headline").inner_text() for user in users)
    assert first == second != ""


def test_an_upload_touches_no_disk_and_its_bytes_are_freed(visit):
    # Past the megabyte at which Starlette would spool it to a file.
    good = b"x,z\n" + b"".join(b"%d,%d\n" % (row, row % 7) for row in range(200_000))
    with serving([sys.executable, "-c", WITHOUT_TEMPORARY_FILES, "--no-browser", "--port", "{port}"]) as address:
        user = visit(address)
        user.page.goto(f"{address}/training?tab=real&losses=squared&loss=squared&splits=2")
        user.click("Your own file")
        for content, outcome in [(b"\x00" * 2_000_000, "a.csv was not read"), (good, "a.csv: 200,000 rows")]:
            file = {"name": "a.csv", "mimeType": "text/csv", "buffer": content}
            user.page.locator("input[type=file]").set_input_files(file)
            expect(user.page.get_by_text(outcome)).to_be_visible()
            metrics = user.page.request.get(f"{address}/_stcore/metrics").text()
            assert "cache_memory_bytes" in metrics
            assert "UploadedFileManager" not in metrics
        user.page.goto("about:blank")


def test_work_on_an_upload_survives_a_click_elsewhere(user):
    rng, content = np.random.default_rng(0), io.BytesIO()
    np.savetxt(
        content, rng.normal(size=(60_000, 20)), "%.17g", ",", header=",".join("abcdefghijklmnopqrst"), comments=""
    )
    user.page.goto(f"{user.address}/training?tab=real&losses=hinge&loss=hinge&splits=10")
    user.click("Your own file")
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": content.getvalue()}
    user.page.locator("input[type=file]").set_input_files(file)
    expect(user.page.get_by_text("Reading the file")).to_be_visible()
    user.click("Linear model")
    assert "UploadedFileManager" not in user.settle().page.request.get(f"{user.address}/_stcore/metrics").text()
    user.click("Real data")
    expect(user.page.get_by_text("a.csv: 60,000 rows")).to_be_visible()
    user.pick("Outcome", "t")
    user.page.get_by_role("button", name="Compare").click()
    expect(user.page.get_by_test_id("stProgress")).to_be_visible()
    user.click("Share")
    expect(user.readout("headline")).to_contain_text("Highest held-out profit", timeout=90_000)
