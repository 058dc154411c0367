import pytest
from playwright.sync_api import sync_playwright

from tests.browser.chromium import launch
from tests.browser.driver import Visitor, serving


@pytest.fixture(scope="session")
def address():
    with serving() as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, address):
    """Makes visitors. None may meet an error, or a request to another host."""
    visitors = []

    def make(at=address, **options):
        visitors.append(Visitor(browser, at, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        exceptions = visitor.page.get_by_test_id("stException").count()
        visitor.context.close()
        assert (visitor.errors, exceptions) == ([], 0)
        assert [
            url for url in visitor.requests if not url.startswith(("http://127.0.0.1:", "blob:", "data:", "file:"))
        ] == []


@pytest.fixture
def user(visit):
    return visit()
