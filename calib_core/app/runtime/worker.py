"""One worker process, from both ends of its pipe.

No pool library reports on a running job, or stops one and keeps its process. `multiprocessing` would import the
server's main module into each worker, and with it Streamlit. So a worker is a plain subprocess with a socket.
"""

import gc
import math
import os
import pickle
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from typing import Any

from calib_core._util.values import forget_everything
from calib_core.app.runtime import limits
from calib_core.app.runtime.jobs import Done, Job, Progress, carry_out
from calib_core.app.runtime.limits import BusyError, log

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_SECONDS_BETWEEN_LOOKS = 0.05
_STOP = None
_PROGRAM = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import _serve; _serve(*map(int, sys.argv[1:3]))"
# Held while a socket can be inherited, so that it goes to no other worker.
_starting = threading.Lock()


class InServer:
    """Stands in for a worker where child processes are forbidden."""

    def run(self, job: Job, tell: Callable[[Progress], object]) -> Done:
        return carry_out(job, tell)

    def close(self) -> None:
        pass


class Worker:
    """The server's end. The process starts with the first job, and again after it has ended.

    niceness: how far its priority is below the server's, where the system has priorities.
    jobs_remembered: after this many jobs it empties its caches.
    is_patient: whether a job may take any time.
    """

    def __init__(self, niceness: int, jobs_remembered: int, is_patient: bool = False) -> None:
        self._niceness, self._jobs_remembered, self._is_patient = niceness, jobs_remembered, is_patient
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed, self._changing = False, threading.RLock()

    def run(self, job: Job, tell: Callable[[Progress], object]) -> Done:
        """The job's result. `tell` is called often, and if it raises, the job is stopped."""
        with self._changing:
            if self._is_closed:
                raise BusyError(limits.SHUTTING_DOWN)
            if not self._process or self._process.poll() is not None:
                self._start()
        self._send(job)
        try:
            outcome = self._outcome(math.inf if self._is_patient else limits.SECONDS_UNTIL_KILLED, tell)
        except BaseException:
            self._send(_STOP)
            self._outcome(limits.SECONDS_TO_STOP, lambda progress: None)
            raise
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        """For good: a running job fails, as does any later one."""
        self._is_closed = True
        self._end()

    def _end(self) -> None:
        with self._changing:
            if process := self._process:
                self._process = None
                process.terminate()
                process.wait()
                self._pipe.close()

    def _start(self) -> None:
        if self._process:
            log.warning("A worker ended while idle, with the exit code %s. Starting another.", self._process.returncode)
            self._end()
        ours, theirs = socket.socketpair()
        with _starting, ours, theirs:
            theirs.set_inheritable(True)
            command = [sys.executable, "-c", _PROGRAM, *map(str, (theirs.fileno(), self._jobs_remembered, *sys.path))]
            # In a group of its own it gets no Ctrl-C, which is the server's to handle. Windows has no `pass_fds`.
            if sys.platform == "win32":
                options: Any = {"close_fds": False, "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
            else:
                options: Any = {"pass_fds": [theirs.fileno()], "process_group": 0}
            process = subprocess.Popen(command, env=os.environ | _ONE_THREAD, **options)
            self._process, self._pipe = process, Connection(ours.detach())
        if hasattr(os, "setpriority"):
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + self._niceness)

    def _send(self, message: Job | None) -> None:
        with suppress(OSError):  # Waiting for the outcome tells of a process that has ended.
            self._pipe.send(message)

    def _outcome(self, seconds: float, tell: Callable[[Progress], object]) -> Done | Exception:
        """The running job's last message. A process that sends none in time is ended."""
        give_up, spent = time.monotonic() + seconds, 0.0
        while time.monotonic() < give_up:
            try:
                message = self._pipe.recv() if self._pipe.poll(_SECONDS_BETWEEN_LOOKS) else Progress(0.0, "", spent)
            except (EOFError, OSError):
                if self._is_closed:
                    return BusyError(limits.SHUTTING_DOWN)
                log.warning("A worker ended during a job, perhaps for lack of memory.")
                self._end()
                return BusyError("The computation ended early, perhaps for lack of memory. Try again.")
            if isinstance(message, Done | Exception):
                return message
            spent = message.cpu_seconds
            tell(message)
        log.warning("A worker was ended, since its job did not finish or stop within %g s.", seconds)
        self._end()
        return BusyError("The computation took too long, and was stopped.")


class _StoppedError(BaseException):
    """Not an Exception, so that no job takes it for a fault of its own."""


def _serve(handle: int, jobs_remembered: int) -> None:
    """The worker's end. It has one thread: on Windows, a second that waits on a pipe can hang the loading of SciPy."""
    pipe = Connection(handle)
    with suppress(EOFError, OSError):  # The server has ended.
        for done in count(1):
            was_private = _answer(pipe)
            if done == 1:  # The modules loaded by now stay for good, so later collections need not walk through them.
                gc.collect()
                gc.freeze()
            if was_private or done % jobs_remembered == 0:
                forget_everything()
                # Results refer to each other in cycles, and hold large arrays in too few objects to prompt this.
                gc.collect()


def _answer(pipe: Connection) -> bool:
    """Carry out the next job, and say whether it was private. No reference to it is left afterwards."""
    # An order to stop may have crossed the last job's outcome.
    while (job := pipe.recv()) is _STOP:
        pass
    told = 0

    def tell(progress: Progress) -> None:
        nonlocal told
        if pipe.poll():
            pipe.recv()
            raise _StoppedError
        if (spent := int(progress.cpu_seconds / limits.QUICK_CPU_SECONDS)) > told or progress.doing:
            told = spent
            pipe.send(progress)

    try:
        # Pickled in here, so that a result which cannot be is reported like any other fault.
        reply = pickle.dumps(carry_out(job, tell), pickle.HIGHEST_PROTOCOL)
    except _StoppedError:
        reply = pickle.dumps(Done(None, 0.0))
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        reply = pickle.dumps(error)
    pipe.send_bytes(reply)
    return bool(job.is_private)
