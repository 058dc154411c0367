import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from calib_core.runtime import work
from calib_core.views.panel import Panel
from calib_core.views.training import Training


def test_heavy_work_waits_its_turn_and_then_gives_up(monkeypatch):
    monkeypatch.setattr(work, "SECONDS_IN_LINE", 0)
    view = Training(n=77, tab="boosting")
    with work.heavy("another visitor's"):
        assert "The linear logistic model" in Panel(Training(n=77)).picture()
        with pytest.raises(work.BusyError):
            Panel(view).picture()
    assert "regret" in Panel(view).picture()


def test_turns_come_in_order_and_one_who_leaves_holds_nobody_up():
    line, served, in_line = work.Line(1, patient=True), [], threading.Semaphore(0)

    def visit(seat):
        told = []

        def waiting(share, doing):
            if not told:
                told.append(in_line.release())
            if seat == 1:
                raise KeyError

        with work.reporting(waiting), line.turn():
            served.append(seat)

    with ThreadPoolExecutor(4) as pool, line.turn():
        visits = [(pool.submit(visit, seat), in_line.acquire())[0] for seat in range(4)]
        assert served == []
    assert (served, type(visits[1].exception())) == ([0, 2, 3], KeyError)


def test_no_more_turns_run_at_once_than_the_line_allows():
    line, inside, most = work.Line(2), [], []

    def visit(seat):
        with line.turn():
            inside.append(seat)
            time.sleep(0.01)
            most.append(len(inside))
            inside.remove(seat)

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(visit, range(24)))
    assert max(most) == 2


def test_visitors_who_ask_at_once_share_one_computation():
    calls, together = [], threading.Barrier(8)

    @work.shared(2)
    def slow(key):
        calls.append(key)
        time.sleep(0.05)
        return key

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: slow(together.wait() * 0), range(8))) == [0] * 8
    assert calls == [0]
