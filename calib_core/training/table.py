"""Another name for `calib_core.data.table`, which released programs import."""

from calib_core.data.table import *  # noqa: F403
