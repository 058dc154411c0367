import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize

from calib_core import InputError, Loss
from calib_core.data.dataset import make_dataset
from calib_core.data.rand import rand_table
from calib_core.training import solver
from calib_core.training.linear import fit_linear

REFERENCE = json.loads((Path(__file__).parents[1] / "reference/training.json").read_text("utf-8"))
RAND_CASES = [case for case in REFERENCE["cases"] if case["file"].startswith("rand")]


def sample(n=300, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 2))
    return x, x @ [1.0, -0.5] + random.normal(size=n)


def objective(w, x, z, gamma, loss, lam=0.01):
    return lam / 2 * w @ w + np.mean(np.abs(z - gamma) * loss(np.where(z > gamma, 1, -1), x @ w[:-1] + w[-1]))


def coefficients(fit):
    return np.append(fit.coef, fit.intercept)


@pytest.fixture(scope="module")
def rand():
    data = make_dataset(rand_table(), gamma=200, outcome="meddol")
    return data.matrix(), data.z


@pytest.mark.parametrize("case", RAND_CASES, ids=lambda case: case["loss"])
def test_reference_optima(rand, case):
    x, z = rand
    fit = fit_linear(x, z, case["gamma"], case["loss"], case["lambda"])
    assert (fit.converged, fit.local, fit.note) == (True, False, None)
    assert fit.objective == pytest.approx(case["objective"], rel=1e-6)
    assert (z - case["gamma"])[fit.score(x) > 0].sum() == pytest.approx(case["profit"], rel=5e-3)


@pytest.mark.parametrize(
    ("loss", "lines"),
    [
        ("max(0, 1 - a)", [(0, 0), (1, -1)]),
        ("max(1 - 2a, 1 - a, 0)", [(0, 0), (1, -1), (1, -2)]),
        ("|1 - a|", [(-1, 1), (1, -1)]),
        (Loss.from_margin(lambda a: max(0.0, 0.7 - a)), [(0, 0), (0.7, -1)]),
    ],
)
def test_kinked_losses_match_a_quadratic_programme(loss, lines):
    x, z = sample(40)
    signed = np.sign(z - 0.2)[:, None] * np.column_stack([x, np.ones(40)])
    cost = np.abs(z - 0.2) / 40
    rows = np.vstack([np.hstack([-slope * signed, np.eye(40)]) for _, slope in lines])
    least = np.repeat([height for height, _ in lines], 40)
    exact = minimize(
        lambda v: (0.005 * v[:3] @ v[:3] + cost @ v[3:], np.append(0.01 * v[:3], cost)),
        np.append(np.zeros(3), np.ones(40)),
        jac=True,
        constraints={"type": "ineq", "fun": lambda v: rows @ v - least, "jac": lambda v: rows},
        method="SLSQP",
        options={"ftol": 1e-13, "maxiter": 500},
    )
    fit = fit_linear(x, z, 0.2, loss)
    assert fit.converged
    assert fit.objective == pytest.approx(exact.fun, rel=1e-6)


@pytest.mark.parametrize(
    "loss",
    [
        Loss.parse("modified Huber"),
        Loss.parse("max(0, 1 - a) + exp(-a)"),
        Loss.parse("logistic").uneven_margin(0.3, 2),
        Loss.from_sides("max(0, 1 - t)", "exp(t)"),
        Loss.from_function(lambda y, t: np.abs(y - t) ** 1.5),
    ],
    ids=lambda loss: loss.name,
)
def test_a_search_without_slopes_finds_nothing_lower(loss):
    x, z = sample()
    fit = fit_linear(x, z, 0.2, loss)
    assert fit.converged
    assert fit.objective == pytest.approx(objective(coefficients(fit), x, z, 0.2, loss), rel=1e-12)
    search = minimize(objective, coefficients(fit), (x, z, 0.2, loss), "Nelder-Mead", tol=1e-7)
    assert search.fun >= fit.objective * (1 - 1e-6)


@pytest.mark.parametrize("k", [1e-4, 1e4])
def test_the_scale_of_the_score_does_not_matter(k):
    x, z = sample()
    fit = fit_linear(x, z, 0.2, Loss.parse("max(0, 1 - k*a)", {"k": k}), lam=0.01 * k * k)
    assert fit.converged
    assert fit.objective == pytest.approx(fit_linear(x, z, 0.2).objective, rel=1e-6)


def test_a_weight_counts_as_repeated_rows():
    x, z = sample()
    z[:20] = 0.2
    times = np.arange(z.size) % 4
    repeated = fit_linear(np.repeat(x, times, axis=0), np.repeat(z, times), 0.2)
    assert fit_linear(x, z, 0.2, weight=times).objective == pytest.approx(repeated.objective, rel=1e-6)


def test_outliers_do_not_overflow_the_exponential():
    x, z = sample()
    x[:2], z[:2] = [[5000, 0], [0, -900]], [3, -1]
    fit = fit_linear(x, z, 0.2, "exponential")
    assert fit.converged
    assert fit.objective < np.abs(z - 0.2).mean()


def test_one_class_puts_every_row_on_the_kink():
    x, z = sample()
    fit = fit_linear(x, z, 50.0)
    assert fit.converged
    assert fit.objective == pytest.approx(0.01 / 2, rel=1e-6)


def test_a_fit_cut_short_says_so(monkeypatch):
    x, z = sample()
    late = fit_linear(x, z, 0.2, deadline=time.monotonic())
    assert not late.converged
    assert "ran out of time" in late.note
    best = fit_linear(x, z, 0.2).objective
    verdicts = set()
    for stages in range(1, 16):
        monkeypatch.setattr(solver, "_STAGES", stages)
        fit = fit_linear(x, z, 0.2)
        verdicts.add(fit.converged)
        assert fit.objective <= best * (1 + 1e-6) if fit.converged else "not converged" in fit.note
    assert verdicts == {False, True}


@pytest.mark.parametrize("loss", ["sigmoid", "ramp", "min(0.5, max(0, 1 - a))"])
def test_a_loss_that_is_not_convex_gives_a_local_optimum(loss):
    x, z = sample()
    fit = fit_linear(x, z, 0.2, loss)
    assert fit.local
    assert fit.converged
    assert "local optimum" in fit.note
    assert fit.objective < 0.5 * objective(np.zeros(3), x, z, 0.2, Loss.parse(loss))


def test_threads_do_not_disturb_each_other():
    def fitted(seed):
        return fit_linear(*sample(seed=seed), 0.2).objective

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fitted, range(8))) == pytest.approx([fitted(seed) for seed in range(8)], rel=1e-12)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"loss": "0/1"}, "no slope"),
        ({"loss": Loss.from_margin(lambda a: 1.0 * (a < 0) + 1.0 * (a < 1))}, "no slope"),
        ({"lam": 0}, "penalty"),
        ({"x": [[1.0], [np.nan]]}, "missing"),
        ({"x": [1.0, 2.0]}, "table"),
        ({"z": [1.0]}, "one outcome for each"),
        ({"weight": [0, 0]}, "positive"),
        ({"weight": [1, -1]}, "at least 0"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(InputError, match=message):
        fit_linear(**{"x": [[1.0], [2.0]], "z": [0.0, 1.0], "gamma": 0.5} | change)
