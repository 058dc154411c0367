"""Another name for `calib_core.data.dataset`, which released programs import."""

from calib_core.data.dataset import *  # noqa: F403
