"""Time limits on code that never looks at the clock."""

import random
import threading
import time
from contextlib import suppress

import pytest

from calib_core._util.threads import OutOfTimeError, within


def endless():
    while True:
        pass


def test_a_limit_ends_the_work_and_one_that_was_met_raises_nothing_later():
    with pytest.raises(OutOfTimeError):
        within(0.05, endless)
    assert within(0.05, lambda: 3) == 3
    time.sleep(0.1)


def test_an_inner_limit_catches_only_its_own_end():
    caught = []

    def inner(seconds):
        with suppress(OutOfTimeError):
            within(seconds, endless)
        caught.append(seconds)

    within(60, lambda: inner(0.02))
    with pytest.raises(OutOfTimeError):
        within(0.02, lambda: inner(60))
    assert caught == [0.02]


def test_limits_that_race_all_end():
    rng, ended = random.Random(0), []

    def short_steps():
        while True:
            with suppress(OutOfTimeError):
                within(rng.uniform(0, 0.02), rng.choice([int] * 99 + [endless]))

    def race():
        for _ in range(100):
            try:
                within(rng.uniform(0, 0.02), short_steps)
            except OutOfTimeError:
                ended.append(True)

    racer = threading.Thread(target=race, daemon=True)
    racer.start()
    racer.join(120)
    assert len(ended) == 100
