import struct
from base64 import b64decode
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from calib_core.cli import main
from calib_core.export.site.document import shared_files
from calib_core.export.site.output import write_site
from calib_core.export.site.python.app_files import app_files
from tests.browser.driver import SETTLED
from tests.browser.files import plainly_served
from tests.export.published import write_course

# Notes errors, and what the page offers to save. WebKit's driver has no way to answer its dialog for downloads.
_WATCH = """
    window.errors = [];
    addEventListener("error", (event) => errors.push(event.message));
    addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
    const address = URL.createObjectURL;
    URL.createObjectURL = (blob) => address(window.lastBlob = blob);
    HTMLAnchorElement.prototype.click = async function () {
        window.saved = this.href.startsWith("blob:") ? await lastBlob.text() : this.href;
    };
"""


class Person:
    def __init__(self, driver, address):
        self.driver, self.address = driver, address

    def until(self, condition):
        return WebDriverWait(self.driver, 30, 0.1).until(lambda _: condition())

    def find(self, selector):
        by = "xpath" if selector.startswith("//") else "css selector"
        return self.until(lambda: next((n for n in self.driver.find_elements(by, selector) if n.is_displayed()), None))

    def open(self, link):
        self.driver.get(link if link.startswith("file:") else self.address + link)
        self.driver.execute_script(_WATCH)
        self.find(".calib-panel[data-draws]")
        return self if link.startswith("file:") else self.settle()

    def settle(self):
        self.until(lambda: self.driver.execute_script(f"return ({SETTLED})()"))
        return self

    def press(self, text):
        target = self.find(f'//*[self::a or self::button or self::span or self::p][normalize-space()="{text}"]')
        ActionChains(self.driver, 0).click_and_hold(target).pause(0.1).release().perform()

    def write(self, selector, text):
        """Replace a box's text, without Enter."""
        box = self.find(selector)
        box.click()
        self.driver.execute_script("arguments[0].select()", box)
        box.send_keys(text)

    def hold(self, key, start, end):
        slider = self.find(f'[data-slider="{key}"] input[type=range]')
        hand = ActionChains(self.driver, 100)
        first, last = (round((share - 0.5) * (slider.rect["width"] - 16)) for share in (start, end))
        hand.move_to_element_with_offset(slider, first, 0).click_and_hold()
        hand.move_to_element_with_offset(slider, last, 0).perform()
        return float(slider.get_property("value"))

    def release(self):
        ActionChains(self.driver).release().perform()

    def reads(self, key, text):
        return self.until(lambda: text in self.find(f'[data-readout="{key}"]').text)

    def has_link(self, **wanted):
        return self.until(lambda: wanted.items() <= dict(parse_qsl(urlsplit(self.driver.current_url).query)).items())


@pytest.fixture
def person(browser, address):
    yield Person(browser, address)
    assert browser.execute_script("return window.errors") == []


def test_dragging_moves_the_figures_before_the_release(person):
    curve = person.open("/?loss=squared").find('[data-chart="risk"] path.js-line').get_attribute("d")
    eta = person.hold("eta", 0.75, 0.2)
    assert eta == pytest.approx(0.2, abs=0.02)
    person.reads("gap", f"{(2 * eta - 1) ** 2:.4g}")
    assert person.find('[data-chart="risk"] path.js-line').get_attribute("d") != curve
    assert "eta" not in person.driver.current_url
    person.release()
    person.has_link(eta=f"{eta:g}")


def test_typing_then_changing_page_and_going_back(person):
    person.open("/").write(".calib-text textarea", "exp(-2*a)")
    person.press("The bound")
    person.find('[data-slider="f.1"]')
    person.settle().write('[class*="-text-eps"] input', "0.2")
    person.press("Meet the bound at regret ε =")
    person.reads("headline", "The bound is met: the regret is 0.2")
    person.has_link(loss="exp(-2*a)", eps="0.2")
    for _ in range(3):
        person.driver.back()
    person.reads("gap", "0.134")


def test_menus_and_lists(person):
    Select(person.open("/costs").find(".calib-select select")).select_by_visible_text("Laplace")
    person.write(".calib-list input", "ram")
    person.find("[role=option]").click()
    person.press("Draw again")
    person.has_link(noise="laplace", seed="1", losses="hinge;;squared;;exponential;;logistic;;ramp")


def test_a_clicker_turns_the_slides(person):
    person.open("/?lecture=1&loss=exp(-2*a)").find(".calib-formulas .katex")
    ActionChains(person.driver).send_keys(Keys.PAGE_DOWN * 3 + Keys.PAGE_UP).perform()
    person.has_link(slide="3")
    plot = person.settle().find(".calib-plot").rect
    assert 280 < plot["height"] < person.driver.execute_script("return innerHeight") - plot["y"]


def test_saving_a_figure(person):
    def saved(kind):
        person.find('[aria-label="Download The gap H"]').click()
        person.press(kind)
        return person.until(lambda: person.driver.execute_script("const s = window.saved; window.saved = 0; return s"))

    person.open("/?loss=squared")
    assert "loss: squared; η = 0.75, γ = 0.5" in unquote(saved("SVG"))
    assert struct.unpack(">II", b64decode(saved("PNG").partition(",")[2])[16:24]) == (2040, 1620)
    assert '"H at this η",0.75,0.25' in saved("CSV")


def test_an_offline_file(person, tmp_path):
    path = tmp_path / "offline.html"
    assert main(["report", "squared", "--html", str(path)]) == 0
    eta = person.open(path.as_uri()).hold("eta", 0.75, 0.1)
    person.release()
    person.reads("gap", f"{(2 * eta - 1) ** 2:.4g}")
    assert eta == pytest.approx(0.1, abs=0.02)


def test_a_published_site_from_the_disk(person, tmp_path):
    assert main(["publish", str(tmp_path / "site"), "--course", str(write_course(tmp_path / "course"))]) == 0
    person.open((tmp_path / "site/lessons/bent.html").as_uri()).find(".calib-panel[data-live~='s.bent.eta']")
    eta = person.hold("s.bent.eta", 0.7, 0.9)
    person.release()
    person.has_link(**{"s.bent.eta": f"{eta:g}"})
    fonts = "return [...document.fonts].filter((font) => font.status === 'loaded').map((font) => font.family).join()"
    assert eta > 0.8 and "KaTeX_Math" in person.driver.execute_script(fonts)


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    write_site(site := tmp_path_factory.mktemp("site"), app_files() | dict(shared_files().values()))
    with plainly_served(site) as address:
        yield f"{address}/app"


def test_the_app_with_no_server(person, published):
    person.address = published
    person.open("/").write(".calib-text textarea", "exp(-2*a)" + Keys.ENTER)
    person.reads("gap", "0.134")
    eta = person.settle().hold("eta", 0.75, 0.2)
    person.reads("gap", f"{1 - 2 * (eta * (1 - eta)) ** 0.5:.4g}")
    person.release()
    person.has_link(eta=f"{eta:g}")
    person.find('//summary[normalize-space()="Derive the formulas"]').click()
    person.find('//button[normalize-space()="Copy as LaTeX"]')
    person.press("Costs and noise")
    person.find('[data-slider="sigma"]')
    person.driver.back()
    person.find('[data-chart="gap"]')


def test_dragging_in_the_triangle(person):
    plot = person.open("/classes").find('[data-chart="triangle"] .calib-plot')
    hand = ActionChains(person.driver, 100).move_to_element(plot).click_and_hold()
    hand.move_by_offset(0, -round(0.47 * plot.rect["height"])).release().perform()
    person.has_link(p1="1", p2="0")
