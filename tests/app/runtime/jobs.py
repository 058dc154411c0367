"""Jobs for a worker process to import."""

import os
import threading
import time

from calib_core import Loss
from calib_core._util.threads import pause_point
from calib_core.app.runtime.pools import BACKGROUND, PICTURES, TRAINING
from calib_core.app.runtime.progress import budget_for
from calib_core.losses import loss


def process_id():
    print("A library may print.")
    return os.getpid()


def parse(text):
    return Loss.parse(text)


def endless():
    budget = budget_for("Counting")
    while True:
        budget.progress(0.5)
        time.sleep(0.01)


def deaf():
    budget_for("Sleeping").progress(0.0)
    time.sleep(600)


def crash():
    os._exit(1)


def losses_kept(text):
    Loss.parse(text)
    return loss._parse.cache_info().currsize


def unsendable():
    return (at for at in range(2))


def what_stdin_is():
    return os.fstat(0).st_ino, threading.active_count()


def compute(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pause_point()
    return os.getpid()


def compute_until_it_exists(path):
    budget_for("Started").progress(0.0)
    while not path.exists():
        pause_point()
    return os.getpid()


@BACKGROUND.runs()
def background_process():
    return os.getpid()


@TRAINING.runs(remember=2)
def trained(seed):
    return os.getpid(), time.monotonic()


@PICTURES.runs()
def picture_of_training(seed):
    return os.getpid(), trained(seed), trained(seed + 1)
