"""One worker process, from both ends of its pipes.

The executors of the standard library can neither report on a running job nor stop one, and they import the
server's main module, and so Streamlit, into each process.
"""

import gc
import inspect
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import count
from typing import IO, Any, NamedTuple

from calib_core.runtime.work import SECONDS_EACH, BusyError, Reporter, checkpoint, reporting
from calib_core.threads import watched_by

# Jobs watch their own time limit. This one is for a job that does not reach a place where it looks.
SECONDS_UNTIL_KILLED = SECONDS_EACH + 30
SECONDS_TO_STOP = 2
JOBS_REMEMBERED = 16
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Job(NamedTuple):
    """A call of a module's function, without the decorators that sent it here."""

    module: str
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class _StoppedError(Exception):
    pass


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _messages(pipe: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


class Worker:
    """The server's end. It runs one job at a time, at a lower priority than the server's own work."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        if hasattr(os, "setpriority"):
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self.process.pid, os.getpriority(os.PRIO_PROCESS, 0) + 10)
        assert self.process.stdin and self.process.stdout
        self._pipe = self.process.stdin
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(self.process.stdout,), daemon=True).start()

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def run(self, job: Job, report: Reporter) -> Any:
        """The job's result. If `report` raises, the job is stopped."""
        with suppress(OSError):  # The listener tells of a process that has ended.
            _send(self._pipe, job)
        try:
            kind, content = self._outcome(SECONDS_UNTIL_KILLED, report)
        except BaseException:
            with suppress(OSError):
                _send(self._pipe, None)
            self._outcome(SECONDS_TO_STOP, lambda share, doing: None)
            raise
        if kind == "failed":
            raise content
        return content

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self._pipe.close()

    def _listen(self, pipe: IO[bytes]) -> None:
        try:
            with pipe:
                _deliver(_messages(pipe), self._replies.put)
        finally:
            self._replies.put(("ended", None))

    def _outcome(self, seconds: float, report: Reporter) -> tuple[str, Any]:
        """The running job's last message. A process that sends none in time is ended."""
        give_up, cause = time.monotonic() + seconds, "The computation took too long, and was stopped."
        while time.monotonic() < give_up:
            try:
                kind, content = self._replies.get(timeout=0.05)
            except queue.Empty:
                kind, content = "progress", (0.0, "")
            if kind == "ended":
                cause = "The computation ended early, perhaps for lack of memory. Try again, or with less data."
                break
            if kind != "progress":
                return kind, content
            report(*content)
        self.close()
        return "failed", BusyError(cause)


def _deliver(messages: Iterator[Any], receive: Callable[[Any], None]) -> None:
    for message in messages:
        receive(message)
        # It may hold a visitor's upload, which must not linger until the next message.
        del message


def serve() -> None:
    """The worker's end. The message None stops the running job, and a closed pipe ends the process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints stays out of the replies.
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    stop = threading.Event()

    def receive(job: Job | None) -> None:
        if job is None:
            stop.set()
        else:
            stop.clear()
            jobs.put(job)

    def listen() -> None:
        try:
            _deliver(_messages(sys.stdin.buffer), receive)
        except Exception:
            traceback.print_exc()
        os._exit(0)

    def report(share: float, doing: str) -> None:
        if stop.is_set():
            raise _StoppedError
        if doing:
            _send(replies, ("progress", (share, doing)))

    threading.Thread(target=listen, daemon=True).start()
    gc.freeze()
    with reporting(report), watched_by(checkpoint), suppress(BrokenPipeError):
        for done in count(1):
            replies.write(_attempt(jobs.get()))
            replies.flush()
            if done % JOBS_REMEMBERED == 0:
                _clear_caches()
            # Results refer to each other in cycles, and hold large arrays in too few objects to prompt a collection.
            gc.collect()
    os._exit(0)


def _clear_caches() -> None:
    """Their sizes suit a server with a hundred visitors. A worker only needs what its last few jobs left."""
    for module in [module for name, module in sys.modules.items() if name.startswith("calib_core.")]:
        for value in vars(module).values():
            if inspect.isroutine(getattr(value, "cache_clear", None)) and value.cache_info().maxsize:
                value.cache_clear()


def _attempt(job: Job) -> bytes:
    """The pickled reply, so that a result which cannot be pickled is reported like any other fault."""
    try:
        function = inspect.unwrap(getattr(import_module(job.module), job.name))
        return pickle.dumps(("done", function(*job.args, **job.kwargs)), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return pickle.dumps(("failed", error))
