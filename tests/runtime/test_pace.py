import threading

import pytest

import calib_core as cc
from calib_core.runtime import pace
from calib_core.threads import cached_property, pause_point
from calib_core.views import training
from calib_core.views.explorer import Explorer
from calib_core.views.panel import Panel
from calib_core.views.training import Training


class Clock:
    """Stands in for `time`, so that no test depends on the machine's speed."""

    now = worked = slept = 0.0

    def monotonic(self):
        return self.now

    def thread_time(self):
        return self.worked

    def sleep(self, seconds):
        self.now, self.slept = self.now + seconds + 1e-9, self.slept + seconds

    def work(self, seconds):
        for _ in range(round(seconds / 0.004)):
            self.now, self.worked = self.now + 0.004, self.worked + 0.004
            pause_point()


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pace, "time", Clock())
    for name in ("last_quick", "last_step", "slice_ends"):
        monkeypatch.setattr(pace._Pace, name, -1.0)
    return pace.time


def test_a_slow_run_goes_at_full_speed_while_it_is_alone(clock):
    with pace.paced():
        clock.work(5)
    assert clock.slept < 0.1


def test_a_slow_run_makes_way_for_quick_ones_but_still_advances(clock):
    with pace.paced():
        clock.work(pace.QUICK_CPU_SECONDS)
        assert clock.slept == 0
        pace._Pace.last_quick = 1e9
        clock.work(1)
    assert 9 < clock.slept < 20


def test_a_run_waits_to_start_while_another_computes_but_not_for_ever(clock):
    pace._Pace.last_step = 1e9
    with pace.paced():
        assert clock.slept == 0  # A run that finds everything in the caches never waits.
        clock.work(0.1)
    assert clock.slept == pytest.approx(0.2)


def test_only_a_slow_run_is_cancelled(clock):
    with pace.paced(cancel=lambda: 1 / 0):
        clock.work(pace.QUICK_CPU_SECONDS)
        with pytest.raises(ZeroDivisionError):
            clock.work(0.1)


def test_the_time_limit_leaves_nothing_in_the_caches(monkeypatch):
    monkeypatch.setattr(pace, "CPU_SECONDS_PER_RUN", 0)
    link = {"loss": "max(0, 1.2345 - a)"}
    with pace.paced(), pytest.raises(pace.TooSlowError, match="more than 0 s"):
        Explorer.from_link(link)
    assert Panel(Explorer.from_link(link)[0]).scene().tone == "good"
    assert cc.calibrate(link["loss"]).gap(0.75) == pytest.approx(1.2345 / 2)


def test_training_without_workers_is_not_held_to_the_limit_for_pictures(monkeypatch):
    job = Training().town, cc.Loss.parse("logistic"), 41, 0
    monkeypatch.setattr(pace, "CPU_SECONDS_PER_RUN", 0)
    with pace.paced():
        assert len(training._boosted(*job).scores) == training.ROUNDS + 1


def test_one_slow_property_does_not_block_other_instances():
    both_inside = threading.Barrier(2, timeout=30)

    class Slow:
        @cached_property
        def value(self):
            return both_inside.wait()

    first, second = Slow(), Slow()
    other = threading.Thread(target=lambda: second.value)
    other.start()
    place = first.value
    other.join()
    assert (first.value, second.value) == (place, 1 - place)
