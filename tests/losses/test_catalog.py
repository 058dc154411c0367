import numpy as np
import pytest

import calib_core as cc
from calib_core.losses.catalog import find
from calib_core.theory.closed_forms import closed_forms

GRID = np.linspace(0.01, 0.99, 50)


def settings():
    for entry in cc.CATALOG:
        yield pytest.param(entry.name, {}, id=entry.name)
        for name, slider in entry.parameters.items():
            for value in (slider.low, slider.high):
                yield pytest.param(entry.name, {name: value}, id=f"{entry.name}, {name}={value}")


@pytest.mark.parametrize(("name", "params"), list(settings()))
def test_engine_matches_the_closed_forms(name, params):
    cal = cc.calibrate(cc.Loss.parse(name, params))
    for form in closed_forms(cal.loss):
        tolerance = 1e-6 if form.quantity == "minimizer" else 1e-10
        np.testing.assert_allclose(getattr(cal, form.quantity)(GRID), form(GRID), rtol=tolerance, atol=tolerance)
    assert cal.verdict.basis == "proved"
    assert cal.verdict.calibrated is (name != "perceptron" and cal.loss.params.get("d", 0.5) == 0.5)
    assert cc.calibrate(cc.Loss.from_function(cal.loss)).verdict.calibrated is cal.verdict.calibrated


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("HINGE", "hinge"),
        (" Hinge loss ", "hinge"),
        ("svm", "hinge"),
        ("log loss", "logistic"),
        ("LogLoss", "logistic"),
        ("AdaBoost", "exponential"),
        ("0-1 loss", "zero-one"),
        ("squared_hinge", "squared hinge"),
        ("logistic (base 2)", "logistic, base 2"),
        ("arc x4", "ARC-X4"),
    ],
)
def test_names_and_aliases(typed, name):
    assert cc.Loss.parse(typed).name == name


def test_no_alias_is_claimed_twice():
    for entry in cc.CATALOG:
        assert all(find(alias) is entry for alias in (entry.name, *entry.aliases))


@pytest.mark.parametrize(("typed", "name"), [("hnge", "hinge"), ("logisitc", "logistic"), ("adabost", "exponential")])
def test_near_miss_gets_a_suggestion(typed, name):
    with pytest.raises(cc.InputError, match=f"Did you mean {name}"):
        cc.Loss.parse(typed)


def test_closed_forms_are_typeset_as_one_equation():
    assert closed_forms(cc.Loss.parse("hinge"))[-1].latex == r"\psi(\varepsilon) = \varepsilon"
