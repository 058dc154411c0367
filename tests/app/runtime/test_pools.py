import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from calib_core._util.values import forget_everything
from calib_core.app.runtime import limits, pools
from calib_core.app.runtime.pools import PICTURES, TRAINING
from calib_core.app.runtime.progress import reporting
from calib_core.app.views.bound import Bound
from calib_core.app.views.costs import Costs
from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import Panel
from calib_core.app.views.training import Training
from calib_core.cli import main
from tests.app.runtime import jobs

VIEWS = [
    Explorer(loss="k*max(0, 1 - a)^2", params=(("k", 2.0),), weighted=True, gamma=0.3, compare=("ramp",)),
    Explorer(loss="exp(-t)", neg="2*exp(t)", uneven=True, scaled=True),
    Costs(noise="student_t"),
    Bound(tab="rates"),
    Training(n=50),
    Training(n=50, tab="boosting"),
    Lessons(),
    Decks(slide=4),
    *(view for view in map(Exercises().turned_to, Exercises().by_id) if view.sliders()),
]


def drawn(view):
    panel, slider = Panel(view), view.sliders()[0]
    return panel.picture(), panel.frames({slider.key: slider.stops[3:5]})


@pytest.fixture(scope="module")
def drawn_in_place():
    return [drawn(view) for view in VIEWS]


@pytest.fixture(scope="module", params=["1", "0"], ids=["in workers", "in the server"])
def workers(request, drawn_in_place):
    forget_everything()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALIB_WORKERS", request.param)
        with pools.opened():
            yield int(request.param)


def test_every_page_is_drawn_alike_wherever_its_jobs_run(workers, drawn_in_place):
    assert [drawn(view) for view in VIEWS] == drawn_in_place


def test_a_picture_has_its_training_done_elsewhere_and_once(workers):
    painter, first, second = jobs.picture_of_training(0)
    assert len({os.getpid(), painter, first[0]}) == 1 + 2 * workers
    assert first != second
    assert jobs.picture_of_training(0) == (painter, first, second)


def test_a_slow_picture_keeps_its_worker_until_someone_else_wants_it(workers, tmp_path):
    compute, started = PICTURES.runs()(jobs.compute), threading.Event()
    quick = compute(0)
    assert compute(2 * limits.QUICK_CPU_SECONDS) == quick

    def slow_visitor():
        with reporting(lambda share, doing: doing and started.set()):
            return PICTURES.runs()(jobs.compute_until_it_exists)(tmp_path / "done")

    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(slow_visitor)
        started.wait()
        assert (compute(0), slow.done()) == (quick, False)
        (tmp_path / "done").touch()
    assert slow.result() == jobs.background_process()


def test_a_lecture_has_its_frames_computed_among_the_pictures(workers):
    with pools.one_run():
        usual = jobs.background_process()
        pools.put_first(True)
        assert jobs.background_process() == PICTURES.runs()(jobs.compute)(0)
        assert (jobs.background_process() != usual) == bool(workers)


def test_a_second_lecture_leaves_the_workers_for_pictures_alone(workers):
    usual = jobs.background_process()
    with pools.one_run(), pools._FRAMES_AMONG_PICTURES:
        pools.put_first(True)
        assert jobs.background_process() == usual


def test_a_runs_jobs_share_one_time_limit_and_the_host_is_told(workers, monkeypatch, caplog):
    monkeypatch.setattr(limits, "CPU_SECONDS_PER_RUN", 0.5)
    compute = PICTURES.runs()(jobs.compute)
    with pools.one_run():
        compute(0.3125)
        with pytest.raises(limits.UnfinishedError, match="the app's limit"):
            compute(0.3125)
    assert caplog.messages == ["A visitor was refused: a page took over 0.5 s to compute."]
    compute(0.3125)


def test_training_waits_its_turn_and_then_gives_up(workers, monkeypatch, caplog):
    monkeypatch.setattr(limits, "SECONDS_IN_LINE", 0)
    view = Training(n=77, tab="boosting")
    with TRAINING.line.turn((0,)):
        assert "The linear logistic model" in Panel(Training(n=77)).picture()
        with pytest.raises(limits.BusyError, match="busy training"):
            Panel(view).picture()
    assert "refused" in caplog.text
    assert "regret" in Panel(view).picture()


def test_visitors_who_ask_at_once_share_one_computation():
    calls, together = [], threading.Barrier(8)

    @pools.Pool("closed", 0, 1).runs(remember=2)
    def slow(key):
        calls.append(key)
        time.sleep(0.05)
        return key

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda _: slow(together.wait() * 0), range(8))) == [0] * 8
    assert calls == [0]


def test_a_bad_number_of_workers_is_refused_before_the_server_starts(monkeypatch, capsys):
    monkeypatch.setenv("CALIB_WORKERS", "abc")
    assert (main(["--no-browser"]), "CALIB_WORKERS" in capsys.readouterr().err) == (2, True)
