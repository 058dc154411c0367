"""Frames and training share a worker, and neither can shut the other out."""

from contextlib import ExitStack

import pytest

from calib_core.runtime import pools
from calib_core.runtime.pools import BACKGROUND, TRAINING, Pool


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
