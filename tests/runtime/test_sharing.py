"""Who is lent which worker."""

import threading
from contextlib import ExitStack

import pytest

from calib_core.runtime import pools
from calib_core.runtime.limits import BusyError
from calib_core.runtime.line import Line
from calib_core.runtime.pools import BACKGROUND, TRAINING, Pool
from tests.runtime import jobs


@pytest.mark.parametrize(("size", "in_all"), [(1, 2), (2, 3), (4, 7)])
def test_each_kind_of_slow_work_has_a_worker_when_the_other_has_taken_all_it_can(monkeypatch, size, in_all):
    monkeypatch.setattr(Pool, "close", lambda pool: None)
    for pool in (pools.PICTURES, BACKGROUND, TRAINING):  # Restored afterwards, since another module's may be open.
        monkeypatch.setattr(pool, "line", None)
        monkeypatch.setattr(pool, "workers", [])
    monkeypatch.setenv("CALIB_WORKERS", str(size))
    with pools.opened():
        assert len({*BACKGROUND.workers, *TRAINING.workers}) == in_all
        for greedy, other in ((BACKGROUND, TRAINING), (TRAINING, BACKGROUND)):
            with ExitStack() as held:
                taken = {held.enter_context(greedy._turn((0,), waiting=pytest.fail)) for _ in range(size)}
                assert held.enter_context(other._turn((1,), waiting=pytest.fail)) not in taken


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
    monkeypatch.setattr(pools.PICTURES, "line", Line(workers))
    pools.PICTURES.warm_up(jobs.process_id)
    assert first.is_starting.wait(60) and not second.is_starting.is_set()
    with pools.PICTURES._turn((0,), second, waiting=first.may_finish.set) as lent:
        assert lent is first and second.is_starting.wait(60)
        with pools.PICTURES._turn((0,), waiting=second.may_finish.set) as next_lent:
            assert next_lent is second and second.may_finish.is_set()
