import os
import subprocess
import sys
from pathlib import Path

import pytest

import calib_core as cc
from calib_core.app.runtime import limits
from calib_core.app.runtime.jobs import Job, NamedCall
from calib_core.app.runtime.worker import Worker
from tests.app.runtime import jobs

JOBS_REMEMBERED = 4


class LeftThePage(BaseException):
    """Streamlit stops a script with an exception of this kind."""


def leave_once_it_runs(progress):
    if progress.doing:
        raise LeftThePage(progress.share, progress.doing)


@pytest.fixture
def run():
    worker = Worker(0, JOBS_REMEMBERED)

    def run(function, *args, tell=lambda progress: None, is_private=False):
        job = Job(NamedCall(function.__module__, function.__name__, args), "test", is_private=is_private)
        return worker.run(job, tell).result

    yield run
    worker.close()


def test_a_worker_keeps_the_losses_of_its_last_jobs_only(run):
    assert [run(jobs.losses_kept, f"exp({k} - a)") for k in range(JOBS_REMEMBERED + 2)] == [1, 2, 3, 4, 1, 2]


def test_nothing_is_kept_of_a_private_job(run):
    assert [run(jobs.losses_kept, f"exp({k} - a)", is_private=k == 1) for k in range(3)] == [1, 2, 1]


def test_the_server_starts_without_the_libraries_that_only_workers_use():
    code = "import sys, app; sys.exit(len({'sklearn', 'sympy', 'matplotlib'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3], check=False).returncode == 0


def test_jobs_come_neither_on_stdin_nor_through_a_second_thread(run):
    assert run(jobs.what_stdin_is) == (os.fstat(0).st_ino, 1)


def test_faults_arrive_whole_and_leave_the_process_alone(run):
    first = run(jobs.process_id)
    with pytest.raises(cc.InputError) as here:
        jobs.parse("max(0, 1 - a")
    with pytest.raises(cc.InputError) as there:
        run(jobs.parse, "max(0, 1 - a")
    assert (str(there.value), there.value.pointer) == (str(here.value), here.value.pointer)
    with pytest.raises(TypeError, match="pickle"):
        run(jobs.unsendable)
    assert run(jobs.process_id) == first != os.getpid()


def test_leaving_stops_the_job_and_keeps_the_worker(run, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS_TO_STOP", 60)
    first = run(jobs.process_id)
    with pytest.raises(LeftThePage, match=r"0\.5, 'Counting'"):
        run(jobs.endless, tell=leave_once_it_runs)
    assert run(jobs.process_id) == first


def test_a_job_that_will_not_stop_loses_its_process(run, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS_TO_STOP", 0.1)
    first = run(jobs.process_id)
    with pytest.raises(LeftThePage):
        run(jobs.deaf, tell=leave_once_it_runs)
    assert run(jobs.process_id) != first


@pytest.mark.parametrize(("job", "seconds", "cause"), [(jobs.deaf, 0.1, "too long"), (jobs.crash, 60, "ended early")])
def test_an_overlong_job_or_a_crash_is_explained_to_visitor_and_host(run, monkeypatch, caplog, job, seconds, cause):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SECONDS_UNTIL_KILLED", seconds)
        with pytest.raises(limits.BusyError, match=cause):
            run(job)
    assert ["A worker" in message for message in caplog.messages] == [True]
    assert run(jobs.parse, "hinge") == cc.Loss.parse("hinge")


def test_closing_ends_a_job_without_a_warning_and_starts_no_other(caplog):
    worker = Worker(0, 1)
    for function in (jobs.deaf, jobs.process_id):
        job = Job(NamedCall(function.__module__, function.__name__, ()), "test")
        with pytest.raises(limits.BusyError, match="shutting down"):
            worker.run(job, lambda progress: progress.doing and worker.close())
    assert caplog.messages == []


def test_ctrl_c_does_not_reach_a_worker_even_as_it_starts():
    server = """if True:
        import os, signal
        from calib_core.app.runtime.jobs import Job, NamedCall
        from calib_core.app.runtime.worker import Worker
        signal.signal(signal.SIGINT, lambda *_: None)
        job = Job(NamedCall("tests.app.runtime.jobs", "parse", ("hinge",)), "test")
        Worker(0, 1).run(job, lambda progress: os.killpg(0, signal.SIGINT))
    """
    root = Path(__file__).parents[3]
    ended = subprocess.run([sys.executable, "-c", server], cwd=root, process_group=0, capture_output=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_worker_ends_with_a_server_that_was_killed():
    server = "import os; from calib_core.app.runtime.worker import Worker; Worker(0, 1)._start(); os._exit(0)"
    # The worker shares the error stream, which therefore closes only when both have ended.
    assert subprocess.run([sys.executable, "-c", server], stderr=subprocess.PIPE, timeout=120).stderr == b""
