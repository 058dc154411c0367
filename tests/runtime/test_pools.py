import inspect
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import calib_core as cc
from calib_core.cli import main
from calib_core.course.exercise_book import EXERCISES
from calib_core.runtime import pools, work, worker
from calib_core.views import panel, training
from calib_core.views.bound import Bound
from calib_core.views.costs import Costs
from calib_core.views.exercises import Exercises
from calib_core.views.explorer import Explorer
from calib_core.views.lessons import Lessons
from calib_core.views.training import Training
from tests.runtime import jobs


class LeftThePage(BaseException):
    """Streamlit stops a script with an exception of this kind."""


def leave_once_it_runs(share, doing):
    if doing:
        raise LeftThePage(share, doing)


@pytest.fixture
def run():
    pool = pools.Pool(patient=False)
    pool.open(1)
    yield lambda job, *args: pool.runs(job)(*args)
    pool.close()


def test_a_job_runs_in_another_process_only_while_the_pool_is_open(run):
    assert run(jobs.process_id) == run(jobs.process_id) != os.getpid()
    assert pools.Pool(patient=False).runs(jobs.process_id)() == os.getpid()


def test_a_worker_keeps_the_losses_of_its_last_jobs_only(run):
    kept = [run(jobs.losses_kept, f"exp({k} - a)") for k in range(worker.JOBS_REMEMBERED + 2)]
    assert kept == [*range(1, worker.JOBS_REMEMBERED + 1), 1, 2]


def test_a_refusal_arrives_whole(run):
    with pytest.raises(cc.InputError) as here:
        jobs.parse("max(0, 1 - a")
    with pytest.raises(cc.InputError) as there:
        run(jobs.parse, "max(0, 1 - a")
    assert (str(there.value), there.value.pointer) == (str(here.value), here.value.pointer)


def test_a_result_that_cannot_be_sent_is_a_fault_and_not_a_crash(run):
    first = run(jobs.process_id)
    with pytest.raises(TypeError, match="pickle"):
        run(jobs.unsendable)
    assert run(jobs.process_id) == first


def test_a_bad_number_of_workers_is_refused_before_the_server_starts(monkeypatch, capsys):
    monkeypatch.setenv("CALIB_WORKERS", "abc")
    assert (main(["--no-browser"]), "CALIB_WORKERS" in capsys.readouterr().err) == (2, True)


def test_leaving_stops_the_job_and_keeps_the_worker(run, monkeypatch):
    monkeypatch.setattr(worker, "SECONDS_TO_STOP", 60)
    first = run(jobs.process_id)
    with work.reporting(leave_once_it_runs), pytest.raises(LeftThePage, match=r"0\.5, 'Counting'"):
        run(jobs.endless)
    assert run(jobs.process_id) == first


def test_a_job_that_will_not_stop_loses_its_process(run, monkeypatch):
    monkeypatch.setattr(worker, "SECONDS_TO_STOP", 0.1)
    first = run(jobs.process_id)
    with work.reporting(leave_once_it_runs), pytest.raises(LeftThePage):
        run(jobs.deaf)
    assert run(jobs.process_id) != first


@pytest.mark.parametrize(("job", "seconds", "cause"), [(jobs.deaf, 0.1, "too long"), (jobs.crash, 60, "ended early")])
def test_an_overlong_job_or_a_crash_is_explained_and_the_pool_goes_on(run, monkeypatch, job, seconds, cause):
    with monkeypatch.context() as patch:
        patch.setattr(worker, "SECONDS_UNTIL_KILLED", seconds)
        with pytest.raises(work.BusyError, match=cause):
            run(job)
    assert run(jobs.parse, "hinge") is cc.Loss.parse("hinge")


def test_a_worker_ends_with_a_server_that_was_killed():
    server = "import os; from calib_core.runtime.worker import Worker; kept = Worker(); os._exit(0)"
    # The worker shares the error stream, which therefore closes only when both have ended.
    assert subprocess.run([sys.executable, "-c", server], stderr=subprocess.PIPE, timeout=120).stderr == b""


def test_every_page_gets_the_same_frames_from_a_worker(run):
    views = [
        Explorer(loss="k*max(0, 1 - a)^2", params=(("k", 2.0),), weighted=True, gamma=0.3, compare=("ramp",)),
        Costs(noise="student_t"),
        Bound(tab="rates"),
        Training(n=50),
        Lessons(),
        *(view for view in map(Exercises().turned_to, EXERCISES) if view.sliders()),
    ]
    for view in views:
        slider = view.sliders()[0]
        job = view, view.charts(), view.ranges(), ((slider.key, slider.stops[3:5]),), "base", ()
        assert run(panel._frames, *job) == panel._frames(*job), view


def test_a_worker_trains_the_same_model(run):
    job = Training().town, cc.Loss.from_sides("exp(-k*t)", "exp(t)", {"k": 2}), 100, 0
    train = inspect.unwrap(training._boosted)
    np.testing.assert_allclose(run(train, *job).scores, train(*job).scores, rtol=1e-9)


@pytest.mark.parametrize("loss", [cc.Loss.parse("focal"), cc.Loss.parse("min(c, exp(-a))", {"c": 3})])
def test_a_typed_loss_is_pickled_as_its_text(loss):
    assert len(pickle.dumps(loss)) < 200
    assert pickle.loads(pickle.dumps(loss)).params == loss.params


@pytest.mark.parametrize(
    "loss",
    [
        cc.Loss.parse("logistic").cost_weighted(0.25),
        cc.Loss.parse("4*max(0, 1 - a)").normalised(),
        cc.Loss.parse("hinge").uneven_margin(0.25, 2),
        cc.Loss.from_sides("exp(-t)", "2*exp(t)"),
    ],
)
def test_the_source_of_a_derived_loss_makes_it_again(loss):
    y, t = np.array([[1], [-1]]), np.linspace(-2, 2, 9)
    np.testing.assert_allclose(cc.Loss.parse(loss.source)(y, t), loss(y, t), rtol=1e-12)
