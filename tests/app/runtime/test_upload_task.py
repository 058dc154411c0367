import threading
import time

import pytest

from calib_core import InputError
from calib_core.app.runtime import progress
from calib_core.app.runtime.upload_task import UploadTask


def test_an_interrupted_wait_leaves_the_work_going():
    go_on = threading.Event()

    def job():
        progress.current_reporter()(0.5, "Reading")
        return go_on.wait(30)

    def click(share, doing):
        if doing:
            raise KeyError(share, doing)

    task = UploadTask(job)
    with progress.reporting(click), pytest.raises(KeyError, match=r"0\.5, 'Reading'"):
        task.outcome()
    go_on.set()
    assert task.outcome() is True


def test_cancelling_stops_the_work():
    def endless():
        while True:
            progress.checkpoint()
            time.sleep(0.01)

    task = UploadTask(endless)
    task.cancel()
    assert isinstance(task.outcome(), InputError)


def test_a_fault_is_not_mistaken_for_a_refusal():
    with pytest.raises(ZeroDivisionError):
        UploadTask(lambda: 1 / 0).outcome()
