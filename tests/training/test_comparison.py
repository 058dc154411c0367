import numpy as np
import pytest

from calib_core import InputError, Loss
from calib_core.data.dataset import Dataset, make_dataset
from calib_core.data.table import read_table
from calib_core.training import comparison, rows
from calib_core.training.comparison import compare_methods, profit, tied
from calib_core.training.linear import fit_linear
from calib_core.training.methods import EVERYONE, IGNORING_COSTS, NO_ONE, REGRESSION

HINGE = [Loss.parse("hinge")]


def dataset(x, z, weight=None):
    columns = np.column_stack([x, z, np.ones(len(z)) if weight is None else weight])
    header = ",".join([*(f"x{k}" for k in range(columns.shape[1] - 2)), "z", "w"])
    text = "\n".join([header, *(",".join(f"{value:.6f}" for value in row) for row in columns)])
    return make_dataset(read_table(text.encode()), gamma=1, outcome="z", weight="w", features=header.split(",")[:-2])


@pytest.fixture(scope="module")
def mailing():
    """Gifts are rare and large, so the likelier label is always −1 although half the rows pay."""
    random = np.random.default_rng(0)
    x = random.normal(size=1500)
    return dataset(x, 10.0 * (random.random(1500) < np.where(x > 0, 0.3, 0.01)))


def by_name(result):
    return {method.name: method for method in result.methods}


def test_profit_is_weighted_and_a_score_of_zero_does_not_act():
    assert profit([5, 0, 9, 3], 1, [1, 2, 0, -1], [2, 3, 1, 1]) == 2 * 4 - 3


def test_costs_matter_and_like_methods_tie(mailing):
    seen = []
    result = compare_methods(mailing, [*HINGE, Loss.parse("logistic")], splits=5, boosting=True, progress=seen.append)
    methods = by_name(result)
    assert list(methods) == ["hinge", "logistic", "boosting, hinge", EVERYONE, NO_ONE, IGNORING_COSTS, REGRESSION]
    assert (result.splits, result.notes) == (5, ())
    assert methods["logistic"].tied_with_best
    assert not any(methods[name].tied_with_best for name in (EVERYONE, NO_ONE, IGNORING_COSTS))
    assert methods[IGNORING_COSTS].mean == methods[NO_ONE].mean == 0
    assert methods[REGRESSION].mean > methods[EVERYONE].mean
    assert methods["hinge"].spread == np.std(methods["hinge"].profits, ddof=1) > 0
    assert seen == sorted(seen)
    assert seen[-1] == 1
    x = mailing.matrix()
    assert result.scores["hinge"] == pytest.approx(fit_linear(x, mailing.z, 1).score(x))


def test_profit_is_scaled_to_the_weight_of_all_rows():
    z, weight = np.repeat([5.0, 0.0, 70.0], [20, 40, 8]), np.repeat([1.0, 6.0, 0.0], [20, 40, 8])
    result = compare_methods(dataset(np.arange(68.0), z, weight), HINGE, splits=3)
    assert by_name(result)[EVERYONE].profits == pytest.approx([20 * 4 - 40 * 6] * 3)


def test_held_out_rows_are_neither_prepared_on_nor_fitted(monkeypatch):
    random = np.random.default_rng(1)
    data = dataset(random.normal(size=(80, 70)), 1 + random.choice([-1.0, 1.0], 80))
    asked, matrix = [], Dataset.matrix
    monkeypatch.setattr(Dataset, "matrix", lambda self, train=None: asked.append(train) or matrix(self, train))
    result = compare_methods(data, HINGE, splits=4)
    assert [train.size for train in asked[1:]] == [60] * 4
    assert by_name(result)["hinge"].mean < 0.5 * profit(data.z, 1, result.scores["hinge"])


def test_ties_allow_for_the_overlap_of_splits():
    # The mean difference is 1 and its sd 1.054: t is 3 for independent splits and 1.44 here, against 2.26.
    best, other = np.tile([2.0, 0.0], 5), np.zeros(10)
    assert not tied(other, best, overlap=0)
    assert tied(other, best, overlap=1 / 3)
    assert tied(best, best, overlap=1 / 3)
    assert not tied(best - 0.01, best, overlap=1 / 3)


@pytest.mark.parametrize("finished", [0, 1, 2])
def test_an_interrupted_split_is_left_out(mailing, monkeypatch, finished):
    done = [0.0]
    clock = type("Clock", (), {"monotonic": staticmethod(lambda: len(done))})
    monkeypatch.setattr(rows, "time", clock)
    result = compare_methods(mailing, HINGE, splits=4, progress=done.append, deadline=8 + 5 * finished)
    assert result.splits == finished
    assert f"after {finished} of 4 splits" in result.notes[0]
    whole = compare_methods(mailing, HINGE, splits=4).methods if finished else ()
    assert [m.profits.tolist() for m in result.methods] == [m.profits[:finished].tolist() for m in whole]


def test_losses_of_one_name_stay_apart_and_keep_their_notes(mailing):
    result = compare_methods(mailing, [Loss.parse("sigmoid", {"k": k}) for k in (1, 3)], splits=2)
    assert list(result.scores) == ["sigmoid", "sigmoid (2)"]
    assert "local optimum" in result.methods[1].notes[0]


def test_refusals(mailing):
    for change, message in [
        ({"losses": []}, "at least one loss"),
        ({"losses": [*HINGE, Loss.parse("0/1")]}, "no slope"),
        ({"splits": comparison.MAX_SPLITS + 1}, "number of splits"),
        ({"dataset": dataset(np.arange(4.0), [0, 0, 0, 5])}, "at least two rows"),
    ]:
        with pytest.raises(InputError, match=message):
            compare_methods(**{"dataset": mailing, "losses": HINGE} | change)
