"""From the app to a paper: the derivation, a pasted sample, and the files in a figure's menu."""

import pytest
from playwright.sync_api import expect

import calib_core as cc
from tests.browser.files import download


def test_the_derivation_follows_the_loss_and_is_copied_as_latex(visit):
    user = visit(permissions=["clipboard-read", "clipboard-write"]).open(loss="exp(-a)")
    board = user.page.locator(".st-key-blackboard")
    user.click("Derive the formulas")
    expect(board).to_contain_text("Its derivative")
    user.pick("Pick a loss", "truncated hinge")
    expect(board).to_contain_text("Its corners")
    user.settle().click("Copy as LaTeX")
    expect(user.page.get_by_role("button", name="Copied")).to_be_visible()
    assert user.page.evaluate("navigator.clipboard.readText()") == cc.exact("truncated hinge").blackboard.latex
    assert user.page.locator(".katex-error").count() == 0


@pytest.mark.parametrize(("button", "sign"), [("PDF", b"%PDF"), ("pgfplots", b"\n0.6 0.36\n")])
def test_a_figures_menu_saves_what_is_on_the_screen(user, button, sign):
    user.open(loss="squared").enter("eta", "0.8")
    user.expect_query("eta", "0.8").page.get_by_label("Download The bound ψ").click(delay=100)
    assert sign in download(user, user.page.get_by_role("button", name=button).click).read_bytes()


def test_variants_are_named_by_their_values_and_the_marker_can_be_left_out(user):
    user.open(loss="focal", compare="focal", **{"q.1.p": "0.5"})
    key = user.page.locator("[data-chart=gap] .calib-key")
    expect(key).to_contain_text("focal (p = 2)")
    user.enter("p.p", "5")
    user.expect_query("p.p", "5")
    expect(key).to_contain_text("focal (p = 5)")
    user.page.get_by_label("Download The gap H").click(delay=100)
    user.page.get_by_role("checkbox", name="With the slider’s marker").click(delay=100)
    rows = download(user, user.page.get_by_role("button", name="CSV").click).read_text("utf-8").splitlines()
    assert {row.split(",")[0] for row in rows[1:]} == {'"focal (p = 5)"', '"focal (p = 0.5)"'}


def test_the_bound_stays_a_symbol_until_numbers_are_asked_for(user):
    user.open(loss="hinge", bounded="1", bound="0.5").click("Derive the formulas")
    board = user.page.locator(".st-key-blackboard")
    expect(board).to_contain_text("B is the largest size of a score")
    user.page.get_by_text("as symbols").click(delay=100)
    expect(board).to_contain_text("The conditional risk")
    expect(board).not_to_contain_text("largest size")


def test_the_route_refuses_what_is_no_figure(user):
    for body, status in ((b"{", 400), (b"[]", 400), (b" " * 4_000_001, 413)):
        assert user.context.request.post(f"{user.address}/calib-figure.pdf", data=body).status == status


def test_a_pasted_column_of_residuals(visit):
    user = visit(permissions=["clipboard-read", "clipboard-write"]).open("/costs", noise="two_point")
    expected = user.number("bound 1")
    user.pick("Noise", "your own sample")
    box = user.page.get_by_role("textbox", name="Paste a row")
    user.type("Paste a row", "3 3 3")
    expect(user.page.get_by_text("The sample is constant")).to_be_visible()
    expect(box).to_have_value("3 3 3")
    user.page.evaluate("navigator.clipboard.writeText('10,5\\r\\n14,5\\r\\n')")
    for keys in ("Control+a", "Control+v"):
        box.press(keys)
    user.page.get_by_role("heading", name="Who should").click(delay=100)
    assert user.expect_query("residuals", "10.5 14.5").number("bound 1") == expected
