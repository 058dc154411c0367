import numpy as np
import pytest
from scipy import integrate, stats

import calib_core as cc
from calib_core.costs.noise import MAX_SAMPLE
from calib_core.costs.noise_families import FAMILIES

H = np.array([0.05, 0.3, 0.5, 0.62, 0.95])


@pytest.mark.parametrize(
    ("family", "shape", "law"),
    [
        ("gaussian", {}, stats.norm()),
        ("uniform", {}, stats.uniform()),
        ("laplace", {}, stats.laplace()),
        ("student_t", {"df": 2.5}, stats.t(2.5)),
        ("student_t", {"df": 4000}, stats.t(4000)),
        ("lognormal", {"s": 0.1}, stats.lognorm(0.1)),
        ("lognormal", {"s": 1.7}, stats.lognorm(1.7)),
    ],
)
def test_partial_expectations_match_quadrature(family, shape, law):
    model = cc.CostModel([-3, 0.2, 0.5, 0.9, 4], cc.noise(family, 1.3, **shape), 0.5)
    scale = 1.3 / law.std()
    for h, eta_pos, eta_neg in zip(model.h, model.eta_pos, model.eta_neg, strict=True):
        cut, (low, high) = law.mean() + (0.5 - h) / scale, law.support()
        above = integrate.quad(law.sf, max(cut, low), high, epsabs=1e-12)[0] * (cut < high) + max(low - cut, 0)
        assert eta_pos == pytest.approx(scale * above, abs=1e-9)
        assert eta_pos - eta_neg == pytest.approx(h - 0.5, abs=1e-14)


@pytest.mark.parametrize("gamma", [-0.2, 0.5, 1.4])
@pytest.mark.parametrize("family", FAMILIES)
def test_samples_match_the_exact_values(family, gamma):
    shape = {"student_t": {"df": 9}, "lognormal": {"s": 0.5}}.get(family, {})
    model = cc.CostModel(H, cc.noise(family, 0.7, **shape), gamma)
    point, z = model.sample(200_000, seed=3)
    for at in range(H.size):
        mine = z[point == at]
        below = model.law.cdf(np.full(H.size, 0.41))[at]
        for draws, exact in (
            (mine, H[at]),
            ((mine - H[at]) ** 2, H[at] * (1 - H[at]) if family == "zero_one" else 0.49),
            (np.maximum(mine - gamma, 0), model.eta_pos[at]),
            (np.maximum(gamma - mine, 0), model.eta_neg[at]),
            (mine <= 0.41, below),
        ):
            # Draws that never vary have no standard error; they can only have missed an event rarer than 3/n.
            error = 4.5 * draws.std() / np.sqrt(draws.size) if draws.min() < draws.max() else 3 / draws.size
            assert abs(draws.mean() - exact) <= error + 1e-12


def test_another_sigma_stretches_the_same_draws():
    quiet, loud = (cc.CostModel(H, cc.noise("laplace", sigma), 0.5).sample(50, seed=1) for sigma in (1, 3))
    np.testing.assert_allclose(loud.z - H[loud.point], 3 * (quiet.z - H[quiet.point]))
    assert not np.array_equal(cc.noise("gaussian").sample(5, seed=1), cc.noise("gaussian").sample(5, seed=2))


def test_most_people_give_nothing():
    z = cc.CostModel([0.8], cc.noise("donation", 4.0), 0.68).sample(10_000).z
    assert z.min() == 0
    assert np.mean(z == 0) > 0.9


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "zero_one"])
def test_no_noise(family):
    model = cc.CostModel([0, 0.5, 2], cc.noise(family, 0), 0.5)
    np.testing.assert_allclose([model.eta_pos, model.eta_neg], [[0, 0, 1.5], [0.5, 0, 0]], atol=1e-15)
    np.testing.assert_allclose(cc.cost_bound("logistic", model).gap, np.log(2) * np.array([0.5, 0, 1.5]))
    point, z = model.sample(20)
    np.testing.assert_allclose(z, model.h[point])


def test_labels_and_costs_convert_both_ways():
    labels, costs = cc.to_label_and_cost([0, 0.5, 3], 0.5)
    assert (labels.tolist(), costs.tolist()) == ([-1, -1, 1], [0.5, 0, 2.5])
    assert cc.to_outcome(labels, costs, 0.5).tolist() == [0, 0.5, 3]


GAUSSIAN = cc.noise("gaussian")


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: cc.noise("gaussian", -1), "σ.*at least 0"),
        (lambda: cc.noise("gaussian", np.nan), "NaN"),
        (lambda: cc.noise("student_t", 1, df=2), "df must exceed 2"),
        (lambda: cc.noise("cauchy"), "no noise family"),
        (lambda: cc.noise("gaussian", df=3), "no parameter df"),
        (lambda: cc.CostModel([], GAUSSIAN, 0), "empty"),
        (lambda: cc.CostModel([np.nan], GAUSSIAN, 0), "NaN"),
        (lambda: cc.CostModel([1], GAUSSIAN, np.inf), "γ"),
        (lambda: cc.CostModel([1, 2], GAUSSIAN, 0, mass=[1, -1]), "mass"),
        (lambda: cc.CostModel([1, 2], cc.noise("uniform", [1, 2, 3]), 0), "one for each"),
        (lambda: cc.CostModel([2], cc.noise("zero_one"), 0.5), "between 0 and 1"),
        (lambda: cc.CostModel([1], GAUSSIAN, 0).sample(MAX_SAMPLE + 1), "2,000,000"),
        (lambda: cc.to_outcome([0], [1]), "label"),
    ],
)
def test_bad_input_names_its_cause(action, cause):
    with pytest.raises(cc.InputError, match=cause):
        action()
