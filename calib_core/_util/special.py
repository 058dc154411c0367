"""The one door to SciPy and orjson, for all code that also runs in a browser."""

from pathlib import Path
from typing import TYPE_CHECKING

from calib_core._util.threads import IN_A_BROWSER

__all__ = [
    "erf",
    "erfc",
    "erfcx",
    "erfinv",
    "expit",
    "gamma",
    "isotonic_regression",
    "log_ndtr",
    "logit",
    "ndtr",
    "ndtri",
    "poch",
    "stdtr",
    "stdtrit",
    "to_json",
]
# A published app has this file beside this one.
NAMES_FILE = "scipy_names.txt"

if TYPE_CHECKING or not IN_A_BROWSER:
    import numpy as np
    import orjson
    import scipy.special
    from scipy.optimize import isotonic_regression
    from scipy.special import erf, erfc, erfcx, erfinv, expit, gamma, log_ndtr, logit, ndtr, ndtri, poch, stdtr, stdtrit

    # A formula that calls one of these names means a function, even if Calib does not have it.
    NAMES = frozenset(dir(scipy.special))

    def to_json(content: object) -> str:
        """It writes NaN as null, and is many times faster than the standard library on floats."""
        return orjson.dumps(content, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY).decode()
else:
    from calib_core._util.stand_ins import *  # noqa: F403

    NAMES = frozenset(Path(__file__).with_name(NAMES_FILE).read_text().split())
