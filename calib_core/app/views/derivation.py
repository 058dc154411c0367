"""The derivation that the explorer and the command show. SymPy is loaded only in the worker that makes it."""

import math
import time
from dataclasses import replace

from calib_core._util.errors import InputError
from calib_core._util.threads import cpu_time
from calib_core.app.runtime import limits
from calib_core.app.runtime.pools import TRAINING
from calib_core.app.runtime.progress import current_reporter, reporting
from calib_core.losses.loss import Loss
from calib_core.symbolic.result import exact
from calib_core.symbolic.steps import Blackboard

_DERIVING = "Deriving"
# A derivation that had less than this share of a core might have ended on a quiet server.
_FAIR_SHARE = 0.9


class _CrowdedOutError(Exception):
    """Carries a derivation that other work cut short. Unlike a result, it is remembered for nobody."""


def blackboard(loss: Loss, threshold: float, symbolic_settings: bool = False) -> Blackboard:
    """The worker stops itself at the limit. Should SymPy be deaf to that, the worker is ended at twice the limit."""
    tell, began = current_reporter(), math.inf

    def watch(share: float, doing: str) -> None:
        nonlocal began
        began = min(began, time.monotonic()) if doing.startswith(_DERIVING) else began
        if time.monotonic() > began + 2 * limits.SECONDS_TO_DERIVE:
            raise InputError("The derivation could not be finished in time. Try constants with fewer decimals.")
        tell(share, doing)

    try:
        with reporting(watch):
            return _blackboard(loss, threshold, symbolic_settings)
    except _CrowdedOutError as error:
        found: Blackboard = error.args[0]
        return replace(found, remarks=(*found.remarks, "The server was busy, so another try may get further."))


@TRAINING.runs(remember=32)
def _blackboard(loss: Loss, threshold: float, symbolic_settings: bool) -> Blackboard:
    tell, began, seconds = current_reporter(), time.monotonic(), limits.SECONDS_TO_DERIVE

    def report(doing: str) -> None:
        tell(min((time.monotonic() - began) / seconds, 1.0), f"{_DERIVING} {doing}")

    report("the conditional risk")
    worked = cpu_time()
    found = exact(loss, threshold, symbolic_settings=symbolic_settings, seconds=seconds, report=report).blackboard
    if not found.is_complete and cpu_time() - worked < _FAIR_SHARE * (time.monotonic() - began):
        raise _CrowdedOutError(found)
    return found
