import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.chromium import launch
from tests.browser.driver import Visitor, serving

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
def returning(browser, address):
    """A profile that has the app's scripts already, which saves a third of a page's loading."""
    return Visitor(browser, address).context


@pytest.fixture
def visit(browser, address, returning):
    """Makes visitors. None may meet an error, or a request to another host."""
    visitors = []

    def make(at=address, **options):
        is_usual = at == address and not options and not visitors
        visitors.append(Visitor(browser, at, context=returning if is_usual else None, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        exceptions = visitor.page.get_by_test_id("stException").count()
        if visitor.context is returning:
            for page in returning.pages:
                page.close()
            returning.set_offline(False)
        else:
            visitor.context.close()
        assert (visitor.errors, exceptions) == ([], 0)
        assert [
            url for url in visitor.requests if not url.startswith(("http://127.0.0.1:", "blob:", "data:", "file:"))
        ] == []


@pytest.fixture
def user(visit):
    return visit()
