from importlib import import_module

import pytest

from calib_core.app.navigation.sitemap import PAGES, VIEWS
from calib_core.app.views.costs import Costs
from calib_core.app.views.decks import SLIDE_PAGES
from calib_core.app.views.lessons import view_at
from calib_core.costs.noise_families import FAMILIES
from calib_core.export import offline


@pytest.mark.parametrize("page", PAGES.values(), ids=lambda page: page.name)
def test_every_page_has_a_module_that_draws_it(page):
    assert callable(import_module(f"pages.{page.name}").show)


@pytest.mark.parametrize("path", ["", "costs", "bound"])
def test_a_lessons_link_opens_the_page_at_its_path(path):
    assert type(view_at(f"/{path}")) is PAGES[path].view


def test_every_parameter_of_a_noise_has_a_url_key():
    assert all(Costs.has_key(name) for family in FAMILIES.values() for name in family.parameters)


def test_every_page_with_figures_can_be_a_slide_and_an_offline_file():
    assert {path: kind for path, kind in VIEWS.items() if path != "decks"} == SLIDE_PAGES
    assert set(VIEWS.values()) == set(offline._DOCUMENTS)
