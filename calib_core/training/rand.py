"""Another name for `calib_core.data.rand`, which released programs import."""

from calib_core.data.rand import *  # noqa: F403
