import threading
import time
from concurrent.futures import ThreadPoolExecutor

from calib_core.app.runtime.line import WaitingLine


def served(line, tickets, leaving=()):
    """In which order, and by whom, tickets of (rank, preferred) are served if all wait while "a" is taken."""
    order, in_line, released = [], threading.Semaphore(0), set()

    def visit(seat):
        def waiting():
            if seat not in released:
                released.add(seat)
                in_line.release()
            if seat in leaving:
                raise KeyError

        with line.turn((tickets[seat][0],), tickets[seat][1], waiting) as worker:
            order.append((seat, worker))

    with ThreadPoolExecutor(len(tickets)) as threads, line.turn((0,), "a"):
        for seat in range(len(tickets)):
            threads.submit(visit, seat)
        for _ in tickets:
            in_line.acquire()
        assert order == [] and line.is_waited_for
    assert not line.is_waited_for
    return order


def test_turns_go_by_rank_and_one_who_leaves_holds_nobody_up():
    tickets = [(3, None), (0, None), (2, None), (1, None)]
    assert served(WaitingLine(["a"]), tickets, leaving=[1]) == [(3, "a"), (2, "a"), (0, "a")]


def test_a_ticket_waits_for_its_own_worker_unless_another_would_stand_idle():
    line = WaitingLine(["a", "b"])
    with line.turn((0,), "b"):
        assert served(line, [(0, "b"), (0, None)]) == [(1, "a"), (0, "a")]


def test_no_worker_is_lent_twice_at_once():
    line, lent, seen = WaitingLine(["a", "b"]), [], set()

    def visit(seat):
        with line.turn((seat,)) as worker:
            lent.append(worker)
            time.sleep(0.01)
            seen.add(tuple(sorted(lent)))
            lent.remove(worker)

    with ThreadPoolExecutor(12) as threads:
        list(threads.map(visit, range(24)))
    assert ("a", "b") in seen and seen <= {("a",), ("b",), ("a", "b")}


def test_the_first_number_of_a_rank_counts_before_a_choice_of_worker():
    line = WaitingLine(["a", "b"])
    with line.turn((0,), "b"):
        assert served(line, [(1, "a"), (0, "b")]) == [(1, "a"), (0, "a")]
