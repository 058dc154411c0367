"""The app with no server: Python runs in the browser."""

import re

from playwright.sync_api import expect

from tests.browser.files import download


def test_a_visit(visit, published_app):
    """One test, since each start of Python takes seconds."""
    user, held = visit(published_app, permissions=["clipboard-read", "clipboard-write"]), []
    page = user.page
    user.context.route("**/*.main.zip", lambda route: held.append(route))
    page.goto(f"{published_app}/")
    expect(user.readout("gap")).to_have_text("0.5")
    expect(page.get_by_text("Starting Python")).to_be_visible()
    page.get_by_role("textbox", name="or type one").fill("def f(y, t, k=2):\n    return np.exp(-k*y*t)")
    user.click("Weight by cost")
    expect(user.readout("headline")).to_have_css("opacity", "0.45")
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(user.readout("gap")).to_have_text("0.134")
    assert user.expect_query("weighted", "1").value("p.k") == 2 and not any("sympy" in url for url in user.requests)

    user.hold("eta", 0.75, 0.9)
    expect(user.readout("gap")).to_have_text("0.4")
    page.mouse.up()
    user.expect_query("eta", "0.9").click("Derive the formulas")
    expect(page.get_by_text("Copy as LaTeX")).to_be_visible()
    page.get_by_label("Download The gap H").click()
    expect(page.get_by_role("button", name="PDF")).to_have_count(0)
    assert "H(η)" in download(user, page.get_by_role("button", name="CSV").click).read_text("utf-8")

    user.click("Costs and noise")
    user.pick("Noise", "Student t")
    user.expect_query("noise", "student_t").click("Share")
    expect(page.get_by_text("this site leaves them out")).to_be_visible()
    user.click("Copy link")
    assert page.evaluate("navigator.clipboard.readText()").startswith(f"{published_app}/costs/?")
    page.go_back()
    page.go_back()
    expect(user.readout("gap")).to_have_text("0.4")
    page.go_forward()
    expect(page.locator("h1")).to_have_text("Who should get a letter?")
    expect(page.get_by_role("link", name="Training")).to_have_count(0)

    for text in ("Course", "Decks", "3. The gap"):
        user.click(text)
    user.expect_query("slide", "3").page.keyboard.press("l")
    page.keyboard.type("hinge\n")
    page.keyboard.press("r")
    expect(user.readout("gap")).to_have_text("0.8")
    page.keyboard.press("PageDown")
    expect(page.locator("h1")).to_have_text("The convex hull")


def test_a_job_that_overruns_is_ended_and_loses_nothing(visit, published_app):
    def changed(route, old, new):
        text = route.fetch().text()
        assert old in text
        route.fulfill(content_type="text/javascript", body=text.replace(old, new))

    user, stalling = (
        visit(published_app),
        'while (JSON.stringify(request.message ?? "").includes("7.77") && !request.overran);',
    )
    user.context.route("**/*.app.js", lambda route: changed(route, "MOST_SILENT_MS = 30000", "MOST_SILENT_MS = 6000"))
    user.context.route("**/*.worker.js", lambda route: changed(route, "const steps =", f"{stalling} const steps ="))
    user.open(loss="squared", eta=0.9).type("or type one", "exp(-7.77*a)")
    expect(user.page.locator(".calib-error")).to_contain_text("takes more than")
    expect(user.page.get_by_role("textbox", name="or type one")).to_have_value("exp(-7.77*a)")
    user.enter("eta", "0.8")
    expect(user.readout("gap")).to_have_text("0.36")


def test_an_exercise_shows_before_python_has_come(visit, published_app):
    user = visit(published_app)
    user.context.route("**/*.worker.js", lambda route: route.fulfill(content_type="text/javascript", body=""))
    user.page.goto(f"{published_app}/exercises/?exercise=majority")
    expect(user.page.get_by_role("textbox", name="Your answer: H(p)")).to_be_visible()


def test_a_browser_without_webassembly_is_led_to_the_other_pages(visit, published_app):
    user = visit(published_app)
    user.context.add_init_script("delete window.WebAssembly")
    user.page.goto(f"{published_app}/costs/")
    link = user.page.get_by_role("alert").get_by_role("link")
    expect(link).to_be_visible()
    assert re.fullmatch(r".*/~a%20b/index\.html", link.evaluate("(link) => link.href"))
    expect(user.page.get_by_role("textbox")).to_have_count(0)
