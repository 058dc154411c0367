"""SciPy's special functions, loaded at the first call. The server seldom calls one, which spares it 20 MB."""

from collections.abc import Callable
from typing import Any

import scipy


def _deferred(name: str) -> Callable[..., Any]:
    return lambda *args: getattr(scipy.special, name)(*args)


expit, logit, gamma, poch = map(_deferred, ("expit", "logit", "gamma", "poch"))
erf, erfc, erfcx, erfinv = map(_deferred, ("erf", "erfc", "erfcx", "erfinv"))
ndtr, ndtri, log_ndtr, stdtr, stdtrit = map(_deferred, ("ndtr", "ndtri", "log_ndtr", "stdtr", "stdtrit"))
