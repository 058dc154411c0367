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
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever modules are loaded, so the examples would depend on the tests' order.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture
def course(tmp_path):
    """A copy of the built-in course that is in use, and that a test may edit."""
    with folder.using(shutil.copytree(folder.BUILT_IN, tmp_path / "course")):
        yield tmp_path / "course"
