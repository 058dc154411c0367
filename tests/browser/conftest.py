import sys

import pytest
from filelock import FileLock
from playwright.sync_api import sync_playwright

from calib_core.export.site.document import shared_files
from calib_core.export.site.output import write_site
from calib_core.export.site.python.app_files import app_files
from tests.browser.chromium import launch
from tests.browser.driver import Visitor, serving
from tests.browser.files import plainly_served
from tests.browser.network import slow_network

# A page that evaluated a loss in the server's own process would hold everyone up. Here it shows an exception.
NO_FORMULA_IN_THE_SERVER = """
from calib_core import cli
from calib_core.engine import infimum, sides
infimum.LossCurve.scan = sides.FormulaSide.__call__ = None
cli.main()
"""


@pytest.fixture(scope="session")
def address():
    with serving([sys.executable, "-c", NO_FORMULA_IN_THE_SERVER, "--no-browser", "--port", "{port}"]) as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright, is_light=True)


@pytest.fixture(scope="session")
def network(address):
    """The same server behind a slow link."""
    with slow_network(address) as network:
        yield network


@pytest.fixture(scope="session")
def published_app(tmp_path_factory, worker_id):
    """The address of the built-in course's app, under a sub-path of a plain file server. One process builds it."""
    top = tmp_path_factory.getbasetemp()
    top = (top if worker_id == "master" else top.parent) / "published"
    with FileLock(f"{top}.lock"):
        if not top.exists():
            write_site(top / "~a b", app_files() | dict(shared_files().values()))
    with plainly_served(top) as address:
        yield f"{address}/~a%20b/app"


@pytest.fixture(scope="session")
def spare_tabs():
    """A tab that has run the app's scripts before loads a page in half the time."""
    return []


@pytest.fixture
def visit(browser, address, network, spare_tabs):
    """Makes visitors. None may meet an error, or a request to another host."""
    visitors, lent = [], []
    network.restore()

    def make(at=address, width=1366, height=768, permissions=(), is_new=False, **options):
        if is_new or options or at not in (address, network.address):
            visitors.append(Visitor(browser, at, width, height, permissions=list(permissions), **options))
            return visitors[-1]
        tab = spare_tabs.pop() if spare_tabs else browser.new_context().new_page()
        _wipe(tab, at)
        tab.set_viewport_size({"width": width, "height": height})
        tab.context.grant_permissions(permissions) if permissions else tab.context.clear_permissions()
        lent.append(Visitor(browser, at, tab=tab))
        return lent[-1]

    yield make
    exceptions = sum(visitor.page.get_by_test_id("stException").count() for visitor in visitors + lent)
    for visitor in visitors:
        visitor.context.close()
    for visitor in lent:
        spare_tabs.append(visitor.leave())
    assert ([error for visitor in visitors + lent for error in visitor.errors], exceptions) == ([], 0)
    local = ("http://127.0.0.1:", "blob:", "data:", "file:")
    assert [url for visitor in visitors + lent for url in visitor.requests if not url.startswith(local)] == []


def _wipe(tab, address):
    tab.mouse.up()
    tab.context.set_offline(False)
    tab.emulate_media(media="null")
    tab.goto(f"{address}/_stcore/health")
    tab.evaluate("sessionStorage.clear(); localStorage.clear()")
    tab.goto("about:blank")
    tools = tab.context.new_cdp_session(tab)
    tools.send("Page.resetNavigationHistory")
    tools.detach()


@pytest.fixture
def user(visit):
    return visit()
