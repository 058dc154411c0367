"""Who is lent which worker."""

import threading

import pytest

from calib_core.app.runtime import pools
from calib_core.app.runtime.limits import BusyError
from calib_core.app.runtime.line import WaitingLine
from tests.app.runtime import jobs


class SlowStarter:
    def __init__(self, fails):
        self.fails, self.is_starting, self.may_finish = fails, threading.Event(), threading.Event()

    def run(self, job, tell):
        self.is_starting.set()
        self.may_finish.wait()
        if self.fails:
            raise BusyError("It ended early.")


@pytest.mark.parametrize("fails", [False, True])
def test_workers_start_in_turn_and_none_is_lent_before(monkeypatch, fails):
    first, second = workers = [SlowStarter(fails), SlowStarter(fails)]
    monkeypatch.setattr(pools.PICTURES, "workers", workers)
    monkeypatch.setattr(pools.PICTURES, "line", WaitingLine(workers))
    pools.PICTURES.warm_up(jobs.process_id)
    assert first.is_starting.wait(60) and not second.is_starting.is_set()
    with pools.PICTURES._turn((0,), second, waiting=first.may_finish.set) as lent:
        assert lent is first and second.is_starting.wait(60)
        with pools.PICTURES._turn((0,), waiting=second.may_finish.set) as next_lent:
            assert next_lent is second and second.may_finish.is_set()
