import os
import random
import re
import shutil
import sys
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from calib_core.figures import assets
from pages._server.plotly_script import CORE_PATH
from tests.browser.driver import ROOT, free_port, serving

MARKUP = '<img src=x onerror="document.title=1">**b** [a](x) $x$'
SLOW_FORMULA = "exp(-a)+1234"
# No real formula is too slow on every machine, so in this app the figures of that one never finish.
STALLING_APP = """
from calib_core import cli
from calib_core._util import threads
from calib_core.app.views import panel
from calib_core.app.runtime import limits
scene, limits.CPU_SECONDS_PER_RUN = panel.Panel.scene, 2
def stalling(self):
    while "1234" in self.view.entry("loss"):
        threads.pause_point()
    return scene(self)
panel.Panel.scene = stalling
cli.main()
"""


def test_markup_in_a_link_stays_text(user):
    for path, query in [
        ("/", {"loss": MARKUP, f"p.{MARKUP}": 1, "claim": MARKUP}),
        ("/costs", {"losses": MARKUP, "noise": MARKUP}),
        ("/bound", {"points": f"{MARKUP}:1"}),
        ("/lessons", {"lesson": MARKUP}),
        ("/", {"lecture": 1, "loss": "1[a<b]*1[a>-9] + exp(-a)", "slide": MARKUP}),
    ]:
        user.open(path, **query)
        assert user.page.locator("img[src=x], a[href=x]").count() == 0
        assert user.page.title() == "Calib"
    expect(user.page.locator(".calib-formulas .katex-html")).to_contain_text("a<b")


def test_a_reload_after_a_restart_brings_back_the_view(visit):
    port = free_port()
    with serving(port=port) as address:
        user = visit(address).open(loss="ramp", weighted=1)
        user.drag("gamma", 0.5, 0.23)
        picture = user.expect_query("gamma", "0.24").figures()
    with serving(port=port):
        user.page.reload()
        assert user.settle().figures() == picture
        user.page.goto("about:blank")
    user.forgive_lost_connections()


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
def test_behind_nginx_under_a_sub_path(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "calib")
    (location,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"), re.DOTALL)
    inner, outer = free_port(), free_port()
    folders = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    site = f"server {{ listen 127.0.0.1:{outer}; {location.replace('8501', str(inner))} }}"
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} {site} }}"
    )
    app = [sys.executable, "-m", "calib_core.cli", "--no-browser", "--port", "{port}"]
    proxy = ["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with serving(app, base="/calib", port=inner), serving(proxy, base="/calib", port=outer) as address:
        user = visit(address).open("/costs")
        user.drag("sigma", 0.33, 0.5)
        user.expect_query("sigma", "1.5").click("Explorer")
        expect(user.readout("gap")).to_have_text("0.5")
        assert all(url.startswith(f"{address}/") for url in user.requests if url.startswith("http"))
        user.page.goto("about:blank")


CONTROLS = (
    "button:enabled, input:is([type=range], [type=text], [type=number]):enabled, "
    "textarea, label:has(input:enabled), summary"
)
OPENS_A_SYSTEM_DIALOG = re.compile("Upload", re.IGNORECASE)
TYPED = ["0", "1", "0.3", "-2", "7", "1e9", "abc", "exp(-k*a)", "ramp", "max(0,", "1[a<0]", "eps^2"]


def work_a_control(user, rng):
    """Returns what was done, for the failure message."""
    open_menu = user.page.get_by_test_id("stPopoverBody").filter(visible=True)
    if open_menu.count() and rng.random() < 0.3:
        user.page.keyboard.press("Escape")
        return "Escape"
    within = open_menu.last if open_menu.count() else user.page.get_by_test_id("stMain")
    controls = within.locator(CONTROLS).filter(visible=True)
    controls.first.wait_for()  # A menu opens before its content comes.
    described = controls.evaluate_all("(all) => all.map((c) => [c.type, c.role, c.ariaLabel ?? c.innerText])")
    at = rng.choice([at for at, (_, _, name) in enumerate(described) if not OPENS_A_SYSTEM_DIALOG.search(name)])
    control, (kind, role, name) = controls.nth(at), described[at]
    if role == "combobox":
        control.click()
        for key in ["ArrowDown"] * rng.randint(1, 6) + ["Enter", "Escape"]:
            user.page.keyboard.press(key)
    elif kind == "range":
        control.click(position={"x": rng.random() * control.bounding_box()["width"], "y": 10})
    elif kind in ("text", "textarea", "number"):
        name += " ← " + (text := rng.choice(TYPED[:6] if kind == "number" else TYPED))
        control.fill(text)
        control.press("Enter")
    else:
        control.dispatch_event("click")
    return name


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/probabilities",
        "/costs",
        "/bound",
        "/classes",
        "/abstaining",
        "/ranking",
        "/training",
        "/training?tab=real&splits=2",
        "/lessons",
        "/exercises",
        "/decks?lecture=1",
        "/?lecture=1",
    ],
)
def test_a_random_walk_over_the_controls(visit, path):
    user, done = visit(permissions=["clipboard-write"]), []
    rng = random.Random(path + os.environ.get("CALIB_WALK_SEED", ""))
    user.page.goto(user.address + path)
    user.idle()
    for _ in range(16):
        user.page.locator("h1").first.wait_for()
        done.append(work_a_control(user, rng))
        user.answered()
        assert user.page.get_by_test_id("stException").count() == 0, (done, user.page.url)
        # Not plot by plot, since a picture that is still on its way may have fewer.
        empty = user.page.locator(".calib-plot:not(:has(.scatterlayer path))").filter(visible=True)
        expect(empty, f"{done} {user.page.url}").to_have_count(0)


def test_a_formula_that_takes_too_long_is_refused_and_kept(visit, monkeypatch):
    monkeypatch.setenv("CALIB_WORKERS", "0")
    with serving([sys.executable, "-c", STALLING_APP, "--no-browser", "--port", "{port}"]) as address:
        user = visit(address).open(loss="squared")
        user.type("or type one", SLOW_FORMULA)
        expect(user.readout("headline")).to_have_css("opacity", "0.45")
        expect(user.page.locator(".calib-error")).to_contain_text("takes more than 2 s")
        expect(user.page.get_by_role("textbox", name="or type one")).to_have_value(SLOW_FORMULA)
        user.page.goto(f"{address}/costs?{urlencode({'loss': f'1+{SLOW_FORMULA}'})}")
        expect(user.page.locator(".calib-error")).to_contain_text("takes more than 2 s")
        assert user.fits_on_screen(".calib-error")
        user.click("Start again from the defaults")
        assert user.settle().query == {}
        user.page.goto("about:blank")


def test_a_long_formula_leaves_room_for_the_numbers(user):
    loss = "+".join(f"exp({k}-a)" for k in range(-40, 1))
    assert user.open("/costs", loss=loss).fits_on_screen(".calib-readouts b")
    assert user.open("/training", loss=loss).fits_on_screen(".calib-chart")


def test_a_page_loads_only_the_core_of_plotly(user):
    assert user.page.request.get(f"{user.address}/{CORE_PATH}").body() == assets.plotly_core(assets.plotly_script())
    user.open("/costs")
    assert [url for url in user.requests if "plotly" in url.lower()] == [f"{user.address}/{CORE_PATH}"]


def test_the_reference_has_only_links_and_they_lead_to_figures(user):
    user.page.goto(f"{user.address}/reference")
    user.click("Explore Savage →")
    assert user.expect_query("loss", "Savage").number("gap") == 0.0625
