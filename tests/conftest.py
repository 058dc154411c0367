import re
import shutil

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from calib_core.app.course import folder

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=24,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=120)
# Hypothesis also draws constants from whichever modules are loaded, so the examples would depend on the tests' order.
providers._get_local_constants = lambda: providers._local_constants

# Slow tests that repeat another's check on more pages or more losses. With them, a run is over a quarter of an hour.
THOROUGH = (
    r"ends_where_a_patient_one_does\[/(?!costs)",
    r"test_a_random_walk_over_the_controls\[/(?!\])",
    r"test_every_slide_fits_a_projector\[/(probabilities|costs|bound|abstaining|ranking|exercises)",
    r"test_the_(explorer|page|cost_page)_as_an_offline_file",
    r"test_moved_shapes_are_where_plotly_would_draw_them\[/(?!-|costs-query3)",
    r"test_a_slider_stops_where_the_loss_ends",
    r"test_a_reload_after_a_restart_brings_back_the_view",
    r"leaves_the_figure_that_the_question_is_about\[11",
    r"test_drag_gamma_then_at_once_eta\[1",
    r"test_axe_finds_nothing_serious\[dark",
    r"test_a_known_loss_in_a_random_spelling\[\d\d",
)


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="also run the slow repetitions, and more random cases")


def pytest_configure(config):
    settings.load_profile("thorough" if config.option.thorough else "seeded")


def pytest_collection_modifyitems(config, items):
    slow = {item for item in items if not config.option.thorough and re.search("|".join(THOROUGH), item.nodeid)}
    config.hook.pytest_deselected(items=list(slow))
    items[:] = [item for item in items if item not in slow]


@pytest.fixture
def course(tmp_path):
    """A copy of the built-in course that is in use, and that a test may edit."""
    with folder.using(shutil.copytree(folder.BUILT_IN, tmp_path / "course")):
        yield tmp_path / "course"
