"""A course of one's own, in the app and as a published site."""

import shutil
import subprocess
import sys
from functools import partial
from zipfile import ZipFile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import calib_core as cc
from tests.browser.conftest import NO_FORMULA_IN_THE_SERVER
from tests.browser.driver import ROOT, serving
from tests.browser.files import plainly_served
from tests.browser.network import slow_network
from tests.export.published import write_course

BENT = "max(0, 1 - a)^2 + k*max(0, 1 - a)"
PAGES = ("index.html", "lessons/bent.html", "decks/talk.html", "explorer.html", "reference.html", "sheet.html")
PAGES += ("handouts/talk.html", "app/costs/")


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The site's folder, and its address under a sub-path of a plain file server."""
    top = tmp_path_factory.mktemp("web")
    site, source = top / "~lecturer" / "week 1", write_course(tmp_path_factory.mktemp("course"))
    command = [sys.executable, "-m", "calib_core.cli", "publish", site, "--course", source]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "100%" in done.stderr, done.stderr
    with plainly_served(top) as address:
        yield site, f"{address}/~lecturer/week%201/"


def live(user):
    expect(
        user.page.locator(".calib-panel[data-confirmed=true][data-state=current]:not([data-live=''])")
    ).to_be_visible()
    return user


def opened(user, address):
    user.page.goto(address)
    return live(user)


def gap(k, eta, gamma=0.5):
    return f"{cc.calibrate(cc.Loss.parse(BENT, {'k': k}), gamma).gap(eta):.4g}"


def test_a_published_site(visit, published):
    """One test, since each process that ran a part of it would publish the course again."""
    site, address = published
    for root in (address, f"{site.as_uri()}/"):
        _a_lesson_and_its_links(visit(), root)
    _the_explorer(visit(), address)
    _a_deck(visit(), address)
    _the_exercises(visit(), f"{site.as_uri()}/")
    _into_the_app(visit(), address)
    _no_file_has_the_notes(site)
    for theme, paths in (("light", PAGES[::2]), ("dark", PAGES[1::2])):
        _on_a_phone(visit(width=360, height=740, color_scheme=theme), address, paths)


def _a_lesson_and_its_links(user, root):
    page = user.page
    page.goto(f"{root}index.html")
    page.get_by_role("link", name="A <b>bent</b> hinge").click()
    live(user).drag("s.bent.eta", 0.7, 0.9)
    user.drag("s.bent.p.k", 0.5, 0.25)
    expect(user.readout("gap")).to_have_text(gap(1, 0.9))
    assert live(user).query == {"s.bent.eta": "0.9", "s.bent.p.k": "1"} and page.evaluate("window.hacked") is None
    # KaTeX's script and style sheet must be of one version, or a fraction keeps the size of the text.
    sizes = page.locator(".calib-text-block .mfrac .mtight").first.evaluate("(node) => getComputedStyle(node).fontSize")
    assert float(sizes.removesuffix("px")) < 14
    page.reload()
    expect(live(user).readout("gap")).to_have_text(gap(1, 0.9))
    page.get_by_role("radio", name="No.").press("Space")
    page.get_by_role("button", name="Reveal").press("Enter")
    expect(page.get_by_text("Look again.")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Look again.")).to_be_visible()
    page.get_by_role("link", name="on its full page").click()
    expect(page.locator("[data-mirror=subject]")).to_contain_text("k = 1; γ = 0.5")
    assert (live(user).value("eta"), page.locator(".calib-chart").count()) == (0.9, 4)
    page.go_back()
    page.get_by_role("button", name="Reset the sliders").click()
    expect(user.readout("gap")).to_have_text(gap(2, 0.7))
    page.get_by_role("link", name="a quiet mailing").click()
    expect(page.get_by_label("Exact value of σ")).to_have_value("0.35")
    assert all(url.startswith((root, "data:", "blob:")) for url in user.requests)


def _the_explorer(user, address):
    opened(user, f"{address}explorer.html?eta=0.83&loss=ramp")
    expect(user.page.locator("#notice")).to_contain_text("η = 0.83 was not computed ahead, so 0.85 is shown.")
    expect(user.page.locator("#notice")).to_contain_text("no figure for loss = ramp")
    user.enter("gamma", "0.3")
    expect(user.readout("gap")).to_have_text(gap(2, 0.85, 0.3))
    assert (
        live(user).page.evaluate("document.querySelector('[data-chart=psi] .calib-plot').layout.xaxis.range[1]") > 1.4
    )
    user.page.get_by_role("radio", name="weighted by cost").check()
    expect(user.readout("headline")).to_contain_text("Calibrated (proved)")
    user.page.reload()
    expect(user.page.get_by_role("radio", name="weighted by cost")).to_be_checked()
    assert live(user).value("gamma") == 0.3


def _a_deck(user, address):
    page = opened(user, f"{address}decks/talk.html").page
    expect(page.get_by_text("At 1.")).to_be_hidden()
    for key in ("ArrowRight", "n", "PageDown"):
        page.keyboard.press(key)
    expect(page.get_by_text("At 1.")).to_be_visible()
    assert "Speak slowly" not in page.content()
    page.wait_for_load_state("networkidle")
    user.context.set_offline(True)
    page.keyboard.press("PageDown")
    expect(page.locator("[data-chart=guarantees] .scatterlayer")).to_be_visible()
    page.keyboard.press("PageUp")
    expect(page.get_by_label("Exact value of η")).to_have_value("0.76")
    user.context.set_offline(False)
    page.get_by_role("button", name="Exit").click()
    page.get_by_role("link", name="Second").click()
    expect(page.locator(".calib-bar")).to_contain_text("2 / 2")


def _the_exercises(user, address):
    page = user.page
    page.goto(f"{address}index.html")
    page.get_by_role("link", name="C⁻ for bent hinge").click()
    page.get_by_text("Hint 1").press("Enter")
    expect(page.get_by_text("Try")).to_be_visible()
    assert page.get_by_role("textbox").count() == 0
    page.get_by_label("I have solved it").check()
    page.goto(f"{address}index.html")
    expect(page.get_by_role("listitem").filter(has_text="C⁻ for")).to_contain_text("✓ ← you left off here")
    page.get_by_role("link", name="C⁻ for bent hinge").click()
    expect(page.get_by_text("Try")).to_be_visible()
    page.get_by_role("button", name="Clear my progress").click()
    expect(page.get_by_role("listitem").filter(has_text="C⁻ for")).to_have_text("C⁻ for bent hinge")
    _the_sheet(page, f"{address}sheet.html")


def _into_the_app(user, address):
    page = opened(user, f"{address}lessons/bent.html?s.bent.eta=0.9").page
    assert (
        page.get_by_role("link", name="Open the app").evaluate("(link) => (link.focus(), link.href)").endswith("=0.9")
    )
    page.goto(f"{address}index.html")
    page.get_by_role("link", name="C⁻ for bent hinge").click()
    user.type("Your answer", "k + 1")
    expect(user.readout("headline")).to_contain_text("Right")
    page.get_by_role("link", name="Week <1>").click()
    expect(page.get_by_role("listitem").filter(has_text="C⁻ for")).to_contain_text("✓")


def _no_file_has_the_notes(site):
    for path in (path for path in site.rglob("*") if path.is_file()):
        archive = ZipFile(path) if path.suffix == ".zip" else None
        contents = map(archive.read, archive.namelist()) if archive else [path.read_bytes()]
        assert not any(b"Speak slowly" in each or b"Take the vote before" in each for each in contents), path


def _the_sheet(page, address):
    page.goto(address)
    expect(page.get_by_text("Because.")).to_be_hidden()
    page.get_by_label("With solutions").check()
    page.get_by_label("C⁻ for bent hinge").uncheck()
    page.reload()
    page.emulate_media(media="print")
    printed = " ".join(page.inner_text("body").split())
    assert printed == "Week <1>: exercises, with solutions second Why? Solution Because."


def _on_a_phone(user, address, paths):
    for path in paths:
        user.page.goto(address + path, wait_until="networkidle")
        assert user.page.evaluate("document.documentElement.scrollWidth") <= 360, path
        found = Axe().run(user.page, options={"runOnly": ["wcag2a", "wcag2aa"]})
        assert not found.violations_count, (path, found.generate_report())
    colour = "getComputedStyle(document.body).backgroundColor"
    before = user.page.evaluate(colour)
    user.page.get_by_role("button", name="light and dark").click()
    user.page.goto(address)
    assert user.page.evaluate(colour) != before


def test_a_course_in_the_app(visit, tmp_path):
    source = write_course(tmp_path / "course")
    command = [sys.executable, "-c", NO_FORMULA_IN_THE_SERVER, "--course", source, "--no-browser", "--port", "{port}"]
    with serving(command) as address:
        user = visit(address, permissions=["clipboard-read", "clipboard-write"]).open()
        user.pick("Pick a loss", "bent hinge")
        expect(user.readout("gap")).to_have_text(gap(2, 0.75))
        user.click("Share")
        user.click("Copy as a slide")
        with (source / "decks/talk.toml").open("a", encoding="utf-8") as deck:
            deck.write(user.page.evaluate("navigator.clipboard.readText()"))
        with slow_network(address) as proxy:
            student = visit(proxy.address).open("/decks", lecture=1)
            assert "Speak slowly" not in student.page.content()
            student.page.goto("about:blank")
        user.page.goto(f"{address}/decks")
        expect(user.page.get_by_text("Speak slowly.")).to_be_visible()
        user.click("3. Explorer")
        expect(user.settle().readout("gap")).to_have_text(gap(2, 0.75))

        shutil.copy(source / "lessons/1-bent.md", source / "lessons/2-next.md")
        (source / "lessons/3-broken.md").write_text("+++\ntitle = oops\n+++")
        user.open("/lessons")
        expect(user.page.locator(".calib-error")).to_contain_text("lessons/3-broken.md, line 2: This is not valid")
        expect(user.page.get_by_text("Step 1 of 2")).to_be_visible()
        assert user.page.evaluate("window.hacked") is None

        link = user.open("/exercises").page.get_by_role("link", name="Sheet to print")
        _the_sheet(user.page, link.evaluate("(link) => link.href"))


def test_the_next_slide_is_shown_without_the_server(visit):
    user, held = visit(is_new=True), []

    def relay(socket):
        server = socket.connect_to_server()
        socket.on_message(
            lambda message: held[0].append(partial(server.send, message)) if held else server.send(message)
        )

    user.page.route_web_socket("**/stream", relay)
    user.open("/decks", deck="lecture", lecture=1, slide=7).idle()
    while user.page.locator(".calib-to-come, .calib-concealed").count():
        user.page.keyboard.press("PageDown")
    held.append([])
    user.page.keyboard.press("PageDown")
    expect(user.page.locator("[data-chart=points] .scatterlayer")).to_be_visible()
    expect(user.page.locator("h1")).to_have_text("A mailing")
    before = user.drawn("points")
    user.drag("s.8.gamma", 0.5, 0.25)
    assert user.drawn("points") != before and user.query["slide"] == "7"
    for send in held.pop():
        send()
    assert user.expect_query("s.8.gamma", "1").query["slide"] == "8"
    assert user.fits_on_screen(".calib-chart, .calib-bar")
