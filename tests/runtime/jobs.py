"""Jobs for a worker process to import."""

import os
import time

from calib_core import Loss, loss
from calib_core.runtime.work import heavy


def process_id():
    print("A library may print.")
    return os.getpid()


def parse(text):
    return Loss.parse(text)


def endless():
    with heavy("Counting") as budget:
        while True:
            budget.progress(0.5)
            time.sleep(0.01)


def deaf():
    with heavy("Sleeping") as budget:
        budget.progress(0.0)
        time.sleep(600)


def crash():
    os._exit(1)


def losses_kept(text):
    Loss.parse(text)
    return loss._parse.cache_info().currsize


def unsendable():
    return (at for at in range(2))
