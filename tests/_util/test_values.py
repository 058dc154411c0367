import copy
import inspect
import pickle
import pkgutil
import re
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest
from scipy import stats

import calib_core as cc
from calib_core._util.values import forget_everything
from calib_core.app.views.state import FieldError
from calib_core.costs.noise_families import FAMILIES, Family

ETA = np.linspace(0, 1, 21)


def model(family="gaussian", sigma=0.3, h=(0.1, 0.4, 0.9), gamma=0.5, mass=(1, 2, 4), **shape):
    return cc.CostModel(h, cc.noise(family, sigma, **shape), gamma, mass)


# No two of these are equal.
MAKERS = {
    "named": lambda: cc.Loss.parse("hinge"),
    "typed": lambda: cc.Loss.parse("min(c, exp(-a))", {"c": 2}),
    "another parameter": lambda: cc.Loss.parse("min(c, exp(-a))", {"c": 3}),
    "two sides": lambda: cc.Loss.from_sides("max(0, 1 - t)", "exp(t)"),
    "weighted": lambda: cc.Loss.parse("hinge").cost_weighted(0.3),
    "weighted a little otherwise": lambda: cc.Loss.parse("hinge").cost_weighted(0.3 + 1e-12),
    "uneven": lambda: cc.Loss.parse("logistic").uneven_margin(0.3, 2),
    "uneven a little otherwise": lambda: cc.Loss.parse("logistic").uneven_margin(0.3, 2 + 1e-12),
    "scaled, then weighted": lambda: cc.Loss.parse("logistic").normalised().cost_weighted(0.2),
    "calibration": lambda: cc.calibrate("hinge"),
    "calibration elsewhere": lambda: cc.calibrate("hinge", 0.3),
    "draft": lambda: cc.calibrate("hinge", draft=True),
    **{f"{name} model": lambda name=name: model(name) for name in FAMILIES},
    "σ for each x": lambda: model(sigma=[0.3, 0.3, 0.4]),
    "other means": lambda: model(h=(0.1, 0.4, 0.8)),
    "other masses": lambda: model(mass=None),
    "other cost": lambda: model(gamma=0.6),
    "other shape": lambda: model("student_t", df=5),
    "SciPy's noise": lambda: model(stats.gamma(3)),
    "SciPy's noise of another shape": lambda: model(stats.gamma(3 + 1e-9)),
    "a histogram": lambda: model(stats.rv_histogram(([1, 3, 2], [0, 1, 2, 3]))),
    "another histogram": lambda: model(stats.rv_histogram(([2, 3, 1], [0, 1, 2, 3]))),
    "other power": lambda: model(power=0.5),
    "bound": lambda: cc.cost_bound("logistic", model()),
    "bound of another loss": lambda: cc.cost_bound("squared", model()),
    "bound on another model": lambda: cc.cost_bound("logistic", model(sigma=1)),
}


def results(value):
    if isinstance(value, cc.Loss):
        return value.name, value.text, value.notes, value(-1, ETA).tolist(), results(cc.calibrate(value))
    if isinstance(value, cc.Calibration):
        return value.verdict, value.gap(ETA).tolist()
    return (value.eta_pos if isinstance(value, cc.CostModel) else value.gap).tolist()


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
@pytest.mark.parametrize("again", [None, lambda value: pickle.loads(pickle.dumps(value)), copy.deepcopy])
def test_a_value_is_itself_again_with_no_help_from_a_cache(make, again):
    first = make()
    expected = results(first)
    forget_everything()
    second = again(first) if again else make()
    assert second is not first
    assert (second, hash(second), results(second)) == (first, hash(first), expected)


def test_different_values_differ():
    values = [make() for make in MAKERS.values()]
    assert all(values.count(value) == 1 for value in values)


def test_values_cross_to_another_process():
    values = [make() for make in MAKERS.values()]
    assert len(set(values)) == len(values)  # Their hashes are now cached, and strings hash otherwise over there.
    program = (
        "import pickle, sys; from tests._util.test_values import MAKERS; known = set(pickle.load(sys.stdin.buffer));"
    )
    program += "sys.exit(not all(make() in known for make in MAKERS.values()))"
    assert subprocess.run([sys.executable, "-c", program], input=pickle.dumps(values), check=False).returncode == 0


def test_spelling_makes_no_difference_but_is_never_lost():
    texts = ["sigmoid", "1 - tanh(k*a)", r"1-\tanh(k z)"]
    losses = [cc.Loss.parse(text) for text in texts]
    assert len(set(losses)) == 1
    assert [cc.calibrate(loss).loss.name for loss in losses] == texts
    assert [cc.calibrate(loss).verdict.basis for loss in losses] == ["proved", "numerical", "numerical"]


def test_a_callable_is_scanned_as_it_is_now():
    size = [1.0]

    def hinge(a):
        return size[0] * np.maximum(0, 1 - a)

    before = cc.calibrate(cc.Loss.from_margin(hinge)).psi(0.5)
    size[0] = 2.0
    assert cc.calibrate(cc.Loss.from_margin(hinge)).psi(0.5) == pytest.approx(2 * before)


def squared_error(y, t):
    return (y - t) ** 2


@pytest.mark.parametrize("loss", [cc.Loss.from_function(squared_error), cc.Loss.from_margin(np.cosh)])
def test_a_callable_can_be_pickled_if_its_function_can(loss):
    uneven = loss.uneven_margin(0.3, 2)
    assert results(pickle.loads(pickle.dumps(uneven))) == results(uneven)


def test_no_plain_cache_takes_a_value_that_has_a_name():
    modules = [each.name for each in pkgutil.walk_packages(cc.__path__, "calib_core.") if "__main__" not in each.name]
    plain = [
        each for name in modules for each in vars(import_module(name)).values() if hasattr(each, "cache_parameters")
    ]
    arguments = {each.__name__: str(list(inspect.signature(each).parameters.values())) for each in plain}
    assert arguments
    assert [name for name, text in arguments.items() if re.search(r"Loss|Calibration|CostBound", text)] == []


def test_a_refusal_of_any_kind_is_pickled_whole():
    for error in cc.InputError("Bad.", "a + + b", 4), FieldError("eta", "it is too large."):
        again = pickle.loads(pickle.dumps(error))
        assert (type(again), str(again), vars(again)) == (type(error), str(error), vars(error))


def test_a_noise_family_must_say_what_its_law_is():
    with pytest.raises(TypeError, match="either a shape or a law"):
        Family("new")


@pytest.mark.parametrize(
    "loss",
    [
        cc.Loss.parse("logistic").cost_weighted(0.25),
        cc.Loss.parse("4*max(0, 1 - a)").normalised(),
        cc.Loss.parse("hinge").uneven_margin(0.25, 2),
        cc.Loss.from_sides("exp(-t)", "2*exp(t)"),
    ],
)
def test_the_source_of_a_derived_loss_makes_it_again(loss):
    y, t = np.array([[1], [-1]]), np.linspace(-2, 2, 9)
    np.testing.assert_allclose(cc.Loss.parse(loss.source)(y, t), loss(y, t), rtol=1e-12)


def test_the_arrays_of_a_value_cannot_be_changed():
    means = np.array([1.0, 3.0])
    model = cc.CostModel(means, cc.noise("gaussian", [1, 2]), gamma=2)
    for array in (model.h, model.mass, model.noise.sigma):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 5
    assert means.flags.writeable
