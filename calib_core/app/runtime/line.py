"""The waiting line in front of a few workers."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar

W = TypeVar("W")
_SECONDS_BETWEEN_LOOKS = 0.25


@dataclass(eq=False)
class _Ticket(Generic[W]):
    rank: tuple[float, ...]
    preferred: W | None
    given: W | None = None
    called: threading.Event = field(default_factory=threading.Event)


class WaitingLine(Generic[W]):
    """Lends each worker to one thread at a time, to the lowest rank first.

    Among ranks with the same first number, those who can use this very worker go first.

    >>> with WaitingLine(["first", "second"]).turn((0,), preferred="second") as worker:
    ...     worker
    'second'
    """

    def __init__(self, workers: Sequence[W]) -> None:
        self.workers = tuple(workers)
        self._idle = list(workers)
        self._waiting: list[_Ticket[W]] = []
        self._guard = threading.Lock()

    @property
    def is_waited_for(self) -> bool:
        return bool(self._waiting)

    @contextmanager
    def turn(
        self,
        rank: tuple[float, ...],
        preferred: W | None = None,
        waiting: Callable[[], object] = lambda: None,
    ) -> Iterator[W]:
        """A worker: the `preferred` one, unless another would stand idle. `waiting` may raise to leave the line.

        The first worker is lent first, so others may never start.
        """
        ticket = _Ticket(rank, preferred if preferred in self.workers else None)
        with self._guard:
            if idle := [worker for worker in self.workers if worker in self._idle]:
                ticket.given = preferred if preferred in idle else idle[0]
                self._idle.remove(ticket.given)
                ticket.called.set()
            else:
                self._waiting.append(ticket)
        try:
            while not ticket.called.wait(_SECONDS_BETWEEN_LOOKS):
                waiting()
            assert ticket.given is not None
            yield ticket.given
        finally:
            with self._guard:
                if ticket.given is None:
                    self._waiting.remove(ticket)
                else:
                    self._pass_on(ticket.given)

    def _pass_on(self, worker: W) -> None:
        if not self._waiting:
            self._idle.append(worker)
            return
        first = min(self._waiting, key=lambda it: (it.rank[0], it.preferred not in (None, worker), it.rank))
        self._waiting.remove(first)
        first.given = worker
        first.called.set()
