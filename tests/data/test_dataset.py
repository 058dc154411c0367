import csv
import io

import numpy as np
import pytest

from calib_core._util.errors import InputError
from calib_core.data import features
from calib_core.data.dataset import make_dataset
from calib_core.data.outcomes import working_gamma
from calib_core.data.scores import scores_csv
from calib_core.data.table import read_table
from calib_core.training.comparison import compare_methods


def table(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return read_table("".join(",".join(map(str, row)) + "\n" for row in rows).encode())


def standard(values, train=slice(None)):
    values = np.array(values, dtype=float)
    return (values - values[train].mean(axis=0)) / values[train].std(axis=0)


GIFTS = table(Age=[20, "", 50, 30, 90], Gift=[0, 5, "NA", 9, 0], w=[1, 2, "", 4, 8], town=list("abcba"))


def test_rows_without_an_outcome_are_dropped_and_counted():
    data = make_dataset(GIFTS, gamma=1, outcome=" gift ", weight="W")
    assert (data.z.tolist(), data.weight.tolist(), data.rows.tolist()) == ([0, 5, 9, 0], [1, 2, 4, 8], [1, 2, 4, 5])
    assert data.features == ("Age", "town")
    assert data.notes[0] == "Dropped 1 row without an outcome, the first on line 4."
    assert "1 missing value" in data.notes[1]
    assert "2 categories" in data.notes[2]
    np.testing.assert_allclose(data.matrix(), standard([[20, 0], [30, 1], [30, 1], [90, 0]]))


def test_the_outcome_and_weight_are_never_features():
    data = make_dataset(GIFTS, gamma=1, outcome="Gift", weight="w", features=["w", "age", "AGE", "gift"])
    assert data.features == ("Age",)


def test_held_out_rows_shape_nothing():
    read = table(x=[1, 2, 9, "", 1000, 500], kind=list("abcadd"), late=[3, 3, 3, 3, 4, 5], z=[0, 2] * 3)
    train = np.arange(4)
    matrix = make_dataset(read, gamma=1, outcome="z").matrix(train)
    expected = [[1, 1, 0, 0], [2, 0, 1, 0], [9, 0, 0, 1], [2, 1, 0, 0], [1000, 0, 0, 0], [500, 0, 0, 0]]
    np.testing.assert_allclose(matrix[:, :4], standard(expected, train))
    assert matrix[:, 4:].tolist() == [[0]] * 6


def test_indicators_are_bounded(monkeypatch):
    kinds = [f"k{i % 30}" for i in range(90)] + ["rest"] * 10
    data = make_dataset(table(kind=kinds, x=np.arange(100) / 2, z=[0, 2] * 50), gamma=1, outcome="z")
    assert data.matrix().shape == (100, features.MAX_CATEGORIES + 1)
    monkeypatch.setattr(features, "MAX_MATRIX_CELLS", 500)
    assert data.matrix().shape == (100, 5)
    np.testing.assert_allclose(data.matrix()[:, 3], standard(np.equal(kinds, "rest")))


def test_useless_columns_are_left_out_with_a_note():
    read = table(id=list("abcd"), same=[7, 7, "", 7], blank=[""] * 4, tick=["x", "", "x", ""], z=[0, 2, 0, 2])
    data = make_dataset(read, gamma=1, outcome="z")
    assert data.features == ("tick",)
    for note, cause in zip(data.notes[:3], ["constant", "empty", "identifier"], strict=True):
        assert cause in note


@pytest.mark.parametrize(
    ("yes", "no", "positive"),
    [(1, 0, None), ("+1", -1, None), ("Yes", "no", None), ("TRUE", "FALSE", None), ("a", "b", " A"), (1, 2, "1.0")],
)
def test_a_label_and_a_cost_make_the_outcome(yes, no, positive):
    read = table(x=[1, 2, 3, 4, 5], y=[yes, no, "", no, yes], c=[5, 2, 1, "", 0.5])
    data = make_dataset(read, gamma=10, label="y", cost="c", positive=positive)
    assert (data.z.tolist(), data.weight.tolist(), data.features) == ([15, 8, 10.5], [1, 1, 1], ("x",))
    assert any("Dropped 2 rows" in note for note in data.notes)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"outcome": "gfit"}, "Did you mean “gift”"),
        ({}, "Choose either"),
        ({"outcome": "gift", "label": "kind", "cost": "one"}, "Choose either"),
        ({"outcome": "gift", "positive": "a"}, "goes with a label"),
        ({"outcome": "kind"}, "must hold numbers, but line 2 has “a”"),
        ({"outcome": "gift", "gamma": 9}, "one class.*above γ = 9"),
        ({"outcome": "gift", "gamma": 0}, "one class.*below γ = 0"),
        ({"outcome": "gift", "gamma": float("nan")}, "γ must be a number"),
        ({"outcome": "gift", "weight": "lopsided"}, "one class.*positive weight"),
        ({"outcome": "gift", "weight": "signed"}, "-2 on line 3"),
        ({"outcome": "gift", "weight": "gappy"}, "no value on line 4"),
        ({"outcome": "gift", "weight": "zero"}, "Every weight"),
        ({"outcome": "gift", "weight": "gift"}, "both the outcome and the weight"),
        ({"outcome": "gift", "features": ["one"]}, "no usable feature: “one” is constant"),
        ({"outcome": "gift", "features": []}, "no usable feature"),
        ({"label": "kind", "cost": "one"}, "“a”, “b”. Name the positive class"),
        ({"label": "kind", "cost": "one", "positive": "c"}, "no class “c”"),
        ({"label": "one", "cost": "gift"}, "only one class, “1”"),
        ({"label": "kind", "cost": "signed", "positive": "a"}, "cost must be zero or more"),
        ({"label": "kind", "cost": "gift", "positive": "a"}, "no positive row has a cost"),
    ],
)
def test_bad_choices_are_explained(choice, message):
    read = table(
        gift=[0, 9, 0], kind="aba", one=[1] * 3, zero=[0] * 3, signed=[1, -2, 1], gappy=[1, 2, ""], lopsided=[1, 0, 1]
    )
    with pytest.raises(InputError, match=message):
        make_dataset(read, **({"gamma": 1} | choice))


TYPO = table(x=[1, 2, 3, 4], y=[1, 0, 1, 0], gift=[5, 0, 9, 1], age=[34, "about 3", 51, 28])


def test_text_among_numbers_does_not_matter_in_an_unused_column():
    data = make_dataset(TYPO, gamma=2, outcome="gift", features=["x"])
    assert (data.features, data.z.tolist()) == (("x",), [5, 0, 9, 1])


@pytest.mark.parametrize(
    "choice",
    [
        {"outcome": "age", "features": ["x"]},
        {"outcome": "gift", "weight": "age", "features": ["x"]},
        {"label": "y", "cost": "age", "features": ["x"]},
        {"label": "age", "positive": "34", "cost": "gift", "features": ["x"]},
        {"outcome": "gift", "features": ["x", "age"]},
    ],
)
def test_text_among_numbers_is_refused_in_any_role(choice):
    with pytest.raises(InputError, match=r"“age” holds numbers, but “about 3” on line 3 is not one\. Correct it"):
        make_dataset(TYPO, gamma=2, **choice)


def test_scores_download_keeps_text_as_text_and_numbers_as_numbers():
    data = make_dataset(GIFTS, gamma=1, outcome="Gift")
    scores = np.array([-0.1, 0, 1 / 3, 2])
    saved = scores_csv(data, {" =1-α;2": scores})
    header, *rows = csv.reader(io.StringIO(saved.decode("utf-8-sig")))
    assert header == ["row", "outcome", "'=1-α,2 score", "'=1-α,2 decision"]
    assert np.array(rows, dtype=float).T.tolist() == [[1, 2, 4, 5], [0, 5, 9, 0], scores.tolist(), [0, 0, 1, 1]]
    with pytest.raises(InputError, match="each of the 4 rows"):
        scores_csv(data, {"hinge": scores[:2]})


def test_four_costs_give_the_saving_against_acting_on_no_one():
    read = table(x=[1, 5, 3, 8], y=[1, 0, 1, 0], fp=[3, 4, "", 2], fn=[10, 9, 7, ""], tp=[1, 1, -2, 1], tn=[0, 1, 0, 0])
    data = make_dataset(read, gamma=0, label="y", costs=["FP", "FN", "TP", "TN"])
    assert (data.z.tolist(), data.features) == ([10 - 1, 1 - 4, 7 + 2, 0 - 2], ("x",))
    swapped = make_dataset(read, gamma=0, label="y", costs=["tn", "tp", "fn", "fp"])
    assert swapped.z.tolist() == [-value for value in data.z]
    assert any("the right decision costs more" in note for note in swapped.notes)
    with pytest.raises(InputError, match="Give four columns"):
        make_dataset(read, gamma=0, label="y", costs=["fp", "fn"])


def test_rows_of_weight_zero_change_nothing():
    rng = np.random.default_rng(0)
    columns = {"x": rng.normal(size=60).round(3), "kind": rng.choice(list("abc"), 60), "w": rng.integers(1, 4, 60)}
    columns["z"] = (columns["x"] + rng.normal(size=60)).round(3)
    extra = {"x": [1e6, ""], "kind": ["d", "e"], "w": [0, 0], "z": [500, -70]}
    results = []
    for read in (table(**columns), table(**{name: [*extra[name], *cells] for name, cells in columns.items()})):
        found = compare_methods(
            make_dataset(read, gamma=0, outcome="z", weight="w"), ["hinge"], splits=2, boosting=True
        )
        results.append([*(each.profits for each in found.methods), *(each[-60:] for each in found.all_scores.values())])
    np.testing.assert_allclose(*map(np.concatenate, results), atol=1e-6)


@pytest.mark.parametrize(
    ("numbers", "is_suspect"),
    [
        (range(1, 9), True),
        (range(1008, 1000, -1), True),
        ([1, 2, 4, 5, 6, 9, 10, 11], True),
        ([3, 1, 2, 8, 5, 4, 7, 6], False),
    ],
)
def test_a_row_number_is_left_out(numbers, is_suspect):
    data = make_dataset(table(n=numbers, x=[0, 1] * 4, z=[0, 0, 0, 1, 4, 6, 7, 30]), gamma=2, outcome="z")
    assert ("n" not in data.features) == is_suspect


def test_the_starting_gamma_has_outcomes_on_both_sides():
    rng = np.random.default_rng(0)
    for _ in range(200):
        z = rng.choice([0, 1e6, -3]) + rng.lognormal(size=rng.integers(2, 30)) * 10.0 ** rng.integers(-6, 6)
        assert z.min() < working_gamma(z) < z.max()
    assert working_gamma(np.array([3.0, 3.0, np.nan])) is None


def test_identifiers_in_the_download_stay_text():
    read = table(row=["=A1", "007", "@x"], age=[30, 41, 30], z=[0, "", 5])
    data = make_dataset(read, gamma=1, outcome="z", features=["row"])
    header, *rows = csv.reader(io.StringIO(scores_csv(data, {"hinge": np.array([-1, 1])}, read).decode()))
    assert header[:4] == ["row", "line", "row (in the file)", "outcome"]
    assert [row[2:4] for row in rows] == [["'=A1", "0.0"], ["007", ""], ["'@x", "5.0"]]


def _beside_a_gift():
    rng = np.random.default_rng(0)
    gift = np.where(rng.random(200) < 0.4, rng.gamma(2, 12, 200), 0).round(2)
    honest = {"age": rng.integers(18, 90, 200), "last": (gift + rng.gamma(2, 6, 200)).round(), "gift": gift}
    honest["amount_paid"] = rng.choice(10**5, 200, replace=False)
    return honest, {
        "row": np.arange(200),
        "shuffled": rng.permutation(200) + 5000,
        "donor_id": rng.choice(10**6, 200, replace=False),
        "donor": rng.choice(10**6, 200, replace=False) + 10**6,
        "ticked": np.where(gift > 0, "x", ""),
        "mistyped": np.append(gift[:-1], 900),
        "net": gift - 0.68,
        "rounded": (1.1 * gift).round(),
        "log": np.log1p(gift).round(3),
        "gave": np.where(gift > 0, "yes", "no"),
        "paid off": 1 * (gift > 5),
    }


@pytest.mark.parametrize("name", _beside_a_gift()[1])
def test_an_identifier_or_a_twin_of_the_outcome_is_a_feature_only_if_it_is_chosen(name):
    honest, others = _beside_a_gift()
    read = table(**honest, **{name: others[name]})
    data = make_dataset(read, gamma=5, outcome="gift")
    assert data.features == ("age", "last", "amount_paid")
    assert f"“{name}”" in data.notes[0] and "choose it as a feature" in data.notes[0]
    assert make_dataset(read, gamma=5, outcome="gift", features=[name]).features == (name,)
