"""How long work may take, and the errors that say it was not done."""

import logging

from calib_core._util.errors import InputError

# Processor time for all the pictures and checks of one run of a page.
CPU_SECONDS_PER_RUN = 20.0
# A job that has used this much processor time gives up its worker to anyone who waits for it.
QUICK_CPU_SECONDS = 0.5
# A lecture view's job may take this many times as long.
LECTURE_PATIENCE = 6
# Training watches the first of these itself. The second is for a job that does not reach a place where it looks.
SECONDS_TO_TRAIN, SECONDS_UNTIL_KILLED = 60, 90
SECONDS_TO_DERIVE = 10
SECONDS_IN_LINE = 60
SECONDS_TO_STOP = 2

# For the host. No line may quote a formula, a link or a file.
log = logging.getLogger("calib")
NEEDS_A_SERVER = "Training, PDF figures and offline files need Calib to be installed, so this site leaves them out."
SHUTTING_DOWN = "The server is shutting down."


class BusyError(InputError):
    """Nothing is wrong with the input, so no cache may remember this."""


class UnfinishedError(Exception):
    """A page could not be computed. No InputError, so that nothing takes it for one bad value and works around it."""


def too_slow() -> UnfinishedError:
    return UnfinishedError(
        f"This takes more than {CPU_SECONDS_PER_RUN:g} s to compute, which is the app's limit. Try a "
        "shorter formula or fewer losses. The Python package and the calib command have no such limit."
    )
