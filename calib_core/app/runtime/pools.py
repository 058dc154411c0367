"""The one mechanism for slow work: a marked function runs in a pool of worker processes.

One rule orders it: work that somebody is waiting on goes first. So pictures have the cores before frames and training,
and all that a lecture view needs, for which a whole room waits, comes before other pictures.

The server itself evaluates no formula, so it is always free to answer. Until it opens the pools, a marked function
runs where it is called.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from calib_core._util.arrays import count
from calib_core._util.values import remembered, wording_of
from calib_core.app.runtime import limits
from calib_core.app.runtime.jobs import Job, NamedCall, NeedsError, Progress, running
from calib_core.app.runtime.limits import BusyError, UnfinishedError, log
from calib_core.app.runtime.line import WaitingLine
from calib_core.app.runtime.progress import checkpoint, current_reporter
from calib_core.app.runtime.worker import InServer, Worker

F = TypeVar("F", bound=Callable[..., Any])
WORKERS_EACH = 2
# Places in a line, by who waits.
_LECTURE, _VISITOR, _NOBODY = range(3)
# Frames do not make way, so only one lecture's at a time may have a worker that is meant for pictures.
_FRAMES_AMONG_PICTURES = threading.Lock()


@dataclass
class Run:
    """The jobs of one run of a page share their place in line, their worker and their time limit."""

    began: float = field(default_factory=time.monotonic)
    worker: Worker | InServer | None = None
    cpu_seconds: float = 0.0
    is_slow: bool = False
    rank: int = _VISITOR


_run: ContextVar[Run | None] = ContextVar("run", default=None)


@contextmanager
def one_run() -> Iterator[Run]:
    """The jobs inside are those of one run of a page."""
    token = _run.set(run := Run())
    try:
        yield run
    finally:
        _run.reset(token)


def put_first(is_lecture: bool) -> None:
    """Say whether the rest of this run is for a lecture view."""
    (_run.get() or Run()).rank = _LECTURE if is_lecture else _VISITOR


def put_last() -> None:
    """Say that nobody waits for the rest of this run."""
    (_run.get() or Run()).rank = _NOBODY


class Pool:
    """Workers with a line in front of them. See `Worker` for the arguments."""

    def __init__(self, name: str, niceness: int, jobs_remembered: int, is_patient: bool = False) -> None:
        self.name, self._settings = name, (niceness, jobs_remembered, is_patient)
        self.line: WaitingLine[Worker | InServer] | None = None
        self.workers: list[Worker | InServer] = []

    def open(self, size: int) -> None:
        """With a `size` of 0, the jobs run one at a time in the server."""
        self.workers = [Worker(*self._settings) for _ in range(size)] or [InServer()]
        self.line = WaitingLine(self.workers)

    def close(self) -> None:
        self.line = None
        for worker in self.workers:
            worker.close()

    def runs(self, remember: int = 0) -> Callable[[F], F]:
        """Marks a function or method to run here. Its arguments go by position, and must pickle, as must its result.

        The server keeps the last `remember` results, and visitors who ask for one at once wait for one computation.

        >>> PICTURES.runs(remember=8)(abs)(-2)
        2
        """

        def decorate(function: F) -> F:
            def call(args: tuple[Any, ...]) -> NamedCall:
                return NamedCall(function.__module__, function.__qualname__, args)

            def sent(*args: Any) -> Any:
                return self._result(call(args)) if self.line else function(*args)

            outside = _shared(sent, remember) if remember else sent

            @wraps(function)
            def marked(*args: Any) -> Any:
                job = running.get()
                return self._within(job, call(args), function) if job else outside(*args)

            return cast(F, marked)

        return decorate

    def _within(self, job: Job, call: NamedCall, function: Callable[..., Any]) -> Any:
        """The result of a call that a running job makes."""
        return function(*call.args)

    def _result(self, call: NamedCall) -> Any:
        job, run = Job(call, self.name), _run.get() or Run()
        while True:
            try:
                return self._attempt(job, run)
            except NeedsError as error:
                needed: NamedCall = error.args[0]
            job = replace(job, known={**job.known, needed: needed.function(*needed.args)})

    def _attempt(self, job: Job, run: Run) -> Any:
        pool, rank = self, _LECTURE if run.rank == _LECTURE else _NOBODY
        with ExitStack() as held:
            if rank == _LECTURE and _FRAMES_AMONG_PICTURES.acquire(blocking=False):
                held.callback(_FRAMES_AMONG_PICTURES.release)
                pool = PICTURES
            return held.enter_context(pool._turn((rank, run.began), run.worker)).run(job, _to_the_visitor()).result

    def _turn(self, rank: tuple[float, ...], preferred: Any = None, waiting: Callable[[], object] = checkpoint) -> Any:
        if (line := self.line) is None:
            raise BusyError(limits.SHUTTING_DOWN)
        return line.turn(rank, preferred, waiting)


class _MakeWayError(Exception):
    pass


class _PicturePool(Pool):
    """What a visitor waits for. A slow job that holds others up starts again in the background, ahead of the frames."""

    def warm_up(self, function: Callable[[], object]) -> None:
        """Start the workers of a pool just opened, one after another, with a module's function. Returns at once.

        None is lent before it has started, since a visitor would wait longer for that than for one that is busy.
        """
        job = Job(NamedCall(function.__module__, function.__qualname__, ()), self.name)
        turns = {worker: ExitStack() for worker in self.workers}
        for worker, turn in turns.items():
            turn.enter_context(self._turn((0,), worker))

        def start_each() -> None:
            for worker, turn in turns.items():
                # A fault that stops this job stops a visitor's too, and is reported there.
                with turn, suppress(Exception):
                    worker.run(job, lambda progress: None)

        threading.Thread(target=start_each, daemon=True).start()

    def _attempt(self, job: Job, run: Run) -> Any:
        pass_on = _to_the_visitor()
        patience = limits.QUICK_CPU_SECONDS * (limits.LECTURE_PATIENCE if run.rank == _LECTURE else 1)

        def tell(progress: Progress) -> None:
            if progress.cpu_seconds > patience and not run.is_slow and self.line and self.line.is_waited_for:
                raise _MakeWayError
            pass_on(progress)

        job = replace(job, cpu_seconds=limits.CPU_SECONDS_PER_RUN - run.cpu_seconds)
        try:
            with (BACKGROUND if run.is_slow else self)._turn((run.rank, run.began), run.worker) as worker:
                run.worker = worker
                done = worker.run(job, tell)
        except _MakeWayError:
            run.is_slow = True
            return self._attempt(job, run)
        except BusyError as error:
            raise UnfinishedError(str(error)) from None
        except UnfinishedError:
            log.warning("A visitor was refused: a page took over %g s to compute.", limits.CPU_SECONDS_PER_RUN)
            raise
        run.cpu_seconds += done.cpu_seconds
        return done.result


class _TrainingPool(Pool):
    """Jobs of up to a minute. They show their progress, and no other pool's worker waits for them."""

    def _within(self, job: Job, call: NamedCall, function: Callable[..., Any]) -> Any:
        if job.pool == self.name:
            return function(*call.args)
        if call not in job.known:
            raise NeedsError(call)
        return job.known[call]

    def _attempt(self, job: Job, run: Run) -> Any:
        asked = time.monotonic()

        def waiting() -> None:
            if time.monotonic() > asked + limits.SECONDS_IN_LINE:
                log.warning("A visitor was refused: no worker for training came free in %g s.", limits.SECONDS_IN_LINE)
                raise BusyError("The server is busy training for other visitors. Try again in a minute.")
            current_reporter()(0.0, "Waiting for other visitors' work to finish")

        with self._turn((0, asked), waiting=waiting) as worker:
            return worker.run(replace(job, is_private=True), _to_the_visitor()).result


def _to_the_visitor() -> Callable[[Progress], object]:
    report = current_reporter()
    return lambda progress: report(progress.share, progress.doing)


@dataclass
class _Computation:
    """It lasts while a thread works on it or waits for it. `results` has at most one."""

    lock: Any = field(default_factory=threading.RLock)
    results: list[Any] = field(default_factory=list)


def _shared(function: Callable[..., Any], most: int) -> Callable[..., Any]:
    guard = threading.Lock()
    under_way: WeakValueDictionary[object, _Computation] = WeakValueDictionary()

    def once(*args: Any) -> Any:
        with guard:
            shared = under_way.setdefault((args, wording_of(args)), _Computation())
        while not shared.lock.acquire(timeout=0.5):
            checkpoint()
        try:
            if not shared.results:
                shared.results.append(function(*args))
            return shared.results[0]
        finally:
            shared.lock.release()

    # The cache is outside the locks, or a class that opens one link would queue for every known result.
    return remembered(most)(once)


PICTURES = _PicturePool("pictures", niceness=0, jobs_remembered=64)
# The sliders' frames. A slider works on release until they come, so nobody needs to be told of that wait.
BACKGROUND = Pool("background", niceness=15, jobs_remembered=6)
TRAINING = _TrainingPool("training", niceness=15, jobs_remembered=6)
# Opened only by `calib publish`, where nobody else is waiting.
PUBLISHING = Pool("publishing", niceness=0, jobs_remembered=4, is_patient=True)


def configured_size() -> int:
    return count(os.environ.get("CALIB_WORKERS") or WORKERS_EACH, "CALIB_WORKERS", 0, 64)


@contextmanager
def opened() -> Iterator[None]:
    pools = PICTURES, BACKGROUND, TRAINING
    for pool in pools:
        pool.open(configured_size())
    try:
        yield
    finally:
        for pool in pools:
            pool.close()
