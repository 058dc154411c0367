"""Firefox and WebKit through WebDriver. `make test-browsers` runs these; `make test` does not."""

import shutil
from pathlib import Path

import pytest
from selenium import webdriver

from tests.browser.driver import serving


def program(*names):
    """Given no path, Selenium would try to download the program."""
    return next(filter(None, map(shutil.which, names)), None) or pytest.fail(f"{names[0]} is not on the PATH.")


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit(downloads):
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(program("WebKitWebDriver")))


@pytest.fixture(scope="session")
def address():
    with serving() as address:
        yield address


@pytest.fixture(scope="session", params=[firefox, webkit])
def browser(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("downloads")) as driver:
        driver.set_window_size(1366, 900)
        yield driver
