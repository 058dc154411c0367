"""What a worker process needs of training: results that pickle, and their size."""

import pickle
import tracemalloc
from dataclasses import asdict

import numpy as np
import pytest

from calib_core import Loss
from calib_core.data.dataset import make_dataset
from calib_core.data.table import read_table
from calib_core.training.comparison import compare_methods
from calib_core.training.town import Town
from calib_core.training.trials import boosting_trial, learning_curves, linear_trial


def gifts(rows, word):
    lines = (f"{i % 7},{word}{i % (rows // 4)},{i % 3}\n" for i in range(rows))
    return "".join(["age,town,gift\n", *lines]).encode()


def test_arguments_and_results_survive_pickle():
    table, town, loss = read_table(gifts(40, "t")), Town(shape=(("s", 0.5),), family="lognormal"), Loss.parse("squared")
    data = make_dataset(table, gamma=0.5, outcome="gift")
    trials = linear_trial(town, loss, 50, 0, 0.01), boosting_trial(town, loss, 50, 0, rounds=2)
    curves = learning_curves([(town, loss)], 0, 0.01)
    for original in (table, data, compare_methods(data, [loss], splits=2), *trials, *curves, town):
        np.testing.assert_equal(asdict(pickle.loads(pickle.dumps(original))), asdict(original))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(town)).model.eta_pos, town.model.eta_pos)


@pytest.mark.parametrize("word", ["t", "long name " * 30, "東京" * 30], ids=["short", "long", "wide"])
def test_nbytes_is_near_the_memory_that_a_copy_takes(word):
    table = read_table(gifts(8000, word))
    for original in (table, make_dataset(table, gamma=0.5, outcome="gift")):
        packed = pickle.dumps(original)
        tracemalloc.start()
        try:
            copy = pickle.loads(packed)
            taken = tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()
        assert copy.nbytes == pytest.approx(taken, rel=0.1)
