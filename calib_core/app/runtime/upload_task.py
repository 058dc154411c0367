"""Work that goes on while its visitor uses the rest of the app."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from calib_core._util.errors import InputError
from calib_core.app.runtime.progress import current_reporter, reporting

T = TypeVar("T")


class UploadTask(Generic[T]):
    """Runs `work` in a thread of its own, since any click ends the page's run."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._outcome: Future[T | InputError] = Future()
        self._progress, self._cancelled = (0.0, ""), False
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def outcome(self) -> T | InputError:
        """Wait for the result or the refusal, and pass the progress on. An interrupted wait leaves the work going."""
        while not wait([self._outcome], timeout=0.1).done:
            current_reporter()(*self._progress)
        return self._outcome.result()

    def cancel(self) -> None:
        self._cancelled = True

    def _report(self, share: float, doing: str) -> None:
        if self._cancelled:
            raise InputError("The work was cancelled.")
        if doing:
            self._progress = share, doing

    def _run(self, work: Callable[[], T]) -> None:
        try:
            with reporting(self._report):
                self._outcome.set_result(work())
        except InputError as error:
            # A fresh one, since the traceback would keep the work's input alive.
            self._outcome.set_result(InputError(str(error)))
        except Exception as error:
            self._outcome.set_exception(error)
