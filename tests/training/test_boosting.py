import time

import numpy as np
import pytest

from calib_core import InputError, Loss
from calib_core.training.boosting import fit_boosting
from calib_core.training.linear import fit_linear


def disc(n, seed=0, noise=1.0):
    """Features, their expected outcome, and a noisy outcome. The boundary at γ = 0 is a circle."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 2))
    h = 1.4 - (x**2).sum(axis=1)
    return x, h, h + noise * random.normal(size=n)


@pytest.mark.parametrize(
    "loss", ["hinge", "exponential", "squared", "sigmoid", "ramp", Loss.from_sides("max(0, 1 - t)", "exp(t)")]
)
def test_the_objective_never_rises_and_is_that_of_the_staged_scores(loss):
    loss = Loss.parse(loss) if isinstance(loss, str) else loss
    x, _, z = disc(400)
    weight = np.arange(400) % 3
    fit = fit_boosting(x, z, 0.1, loss, rounds=25, weight=weight)
    staged = fit.staged_scores(x)
    assert staged.shape == (26, 400)
    assert not staged[0].any()
    assert (staged[-1] == fit.score(x)).all()
    losses = np.abs(z - 0.1) * loss(np.where(z > 0.1, 1, -1), staged)
    assert fit.objectives == pytest.approx(np.average(losses, axis=1, weights=weight))
    assert (np.diff(fit.objectives) <= 0).all()
    assert fit.objectives[-1] < 0.7 * fit.objectives[0]


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
def test_it_learns_a_curved_boundary_from_noisy_costs(loss):
    x, _, z = disc(2000, noise=3.0)
    fresh, h, _ = disc(5000, seed=1)

    def regret(fit):
        return np.mean(np.abs(h) * ((fit.score(fresh) > 0) != (h > 0)))

    assert regret(fit_boosting(x, z, 0.0, loss)) < 0.15 * regret(fit_linear(x, z, 0.0, loss))


@pytest.mark.parametrize("k", [1e-6, 1e6])
def test_units_do_not_matter(k):
    x, _, z = disc(400)
    plain = fit_boosting(x, z, 0.0, "exponential", rounds=15)
    scaled = fit_boosting(k * (x + 1e7), k * z, 0.0, Loss.parse("k*exp(-k*a)", {"k": k}), rounds=15)
    assert scaled.objectives / k**2 == pytest.approx(plain.objectives, rel=0.02)


def test_the_seed_fixes_the_fit():
    x, _, z = disc(200)
    first, again, other = (fit_boosting(x, z, 0.0, "hinge", 5, seed=seed).score(x) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_progress_and_deadline():
    x, _, z = disc(200)
    seen = []
    assert fit_boosting(x, z, 0.0, "hinge", 4, progress=seen.append).note is None
    assert seen == [0.25, 0.5, 0.75, 1]
    late = fit_boosting(x, z, 0.0, "hinge", 4, deadline=time.monotonic())
    assert "after 0 of 4 rounds" in late.note
    assert (late.staged_scores(x).shape, late.objectives.shape, late.rounds_done) == ((5, 200), (5,), 0)


def test_losses_that_give_nothing_to_follow():
    x, _, z = disc(200)
    assert "No tree could lower" in fit_boosting(x, z, 0.0, "perceptron", 3).note
    with pytest.raises(InputError, match="no slope"):
        fit_boosting(x, z, 0.0, "0/1")
