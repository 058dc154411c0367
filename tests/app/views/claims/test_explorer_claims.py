import numpy as np
import pytest

import calib_core as cc
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.panel import Panel
from calib_core.app.views.wording.calibration import reasoning, witness_place
from tests.app.views.claims import oracle
from tests.app.views.claims.oracle import read

ETA = np.linspace(0, 1, 201)
# The most regret at surrogate regret r, from the closed forms of ψ.
BOUNDS = {
    "hinge": lambda r: r,
    "squared": np.sqrt,
    "Savage": lambda r: 2 * np.sqrt(r),
    "exponential": lambda r: np.sqrt(2 * r - r * r),
    "1 - a + abs(a)^1.5": lambda r: np.cbrt(27 * r / 4),
}


def headline(**state):
    return Panel(Explorer(**state), ()).scene().headline


@pytest.mark.parametrize("loss", BOUNDS)
def test_at_most_holds_of_the_digits_shown(loss):
    for r in (10 ** np.random.default_rng(0).uniform(-5, -1, 12)).round(9).tolist():
        quoted, bound = read("surrogate regret of # means a regret of at most #", headline(loss=loss, r=r))
        assert quoted == r
        assert BOUNDS[loss](r) * (1 - 1e-12) <= bound <= BOUNDS[loss](r) * 1.005


@pytest.mark.parametrize("gamma", [0.5, 0.31234])
@pytest.mark.parametrize("loss", oracle.SIDES)
def test_the_verdict_agrees_with_a_plain_search(loss, gamma):
    text, gaps = headline(loss=loss, gamma=gamma), oracle.gap(loss, ETA, 1 - ETA, ETA - gamma)
    assert text.startswith("Calibrated") == (gaps[np.abs(ETA - gamma) > 0.004] > 1e-9).all()
    if ends := read("H = 0 for η from # to #", text):
        eta = np.linspace(*ends, 9)
        assert oracle.gap(loss, eta, 1 - eta, eta - gamma) == pytest.approx(0, abs=1e-12)
        assert (gaps[(ends[0] - 0.004 > ETA) | (ends[1] + 0.004 < ETA)] > 0).all()
    else:
        assert text.startswith("Calibrated")


@pytest.mark.parametrize("k", [1.00001, 1.003, 1.7, 2, 5])
def test_a_kinks_band_is_quoted_from_inside(k):
    view, reach = Explorer(loss="max(0, 1 - a, 1 - k*a)", params=(("k", k),)), (k - 1) / (k + 1)
    low, high = read("from # to #", Panel(view, ()).scene().headline)
    assert 0.5 - reach / 2 - 1e-15 <= low < 0.5 < high <= 0.5 + reach / 2 + 1e-15
    steps = " ".join(reasoning(view.calibration))
    assert 0.99 * reach <= read("0 up to a regret of #", steps)[0] <= reach
    assert read("slope # on the left and # on the right", steps) == [-k, -1]
    witness = read("η = #", witness_place(view.calibration, view.calibration.verdict.witness.eta))[0]
    assert 0 < abs(witness - 0.5) < reach / 2


@pytest.mark.parametrize(("loss", "jumps"), [("1[a < 0]", True), ("exp(-a) + abs(a)^0.01", False), ("1/a^2", False)])
def test_only_a_jump_is_called_one(loss, jumps):
    assert ("φ jumps at 0." in reasoning(cc.calibrate(loss))) == jumps


@pytest.mark.parametrize("gamma", [1e-6, 0.123456, 0.5000001, 0.999999])
def test_the_range_between_gamma_and_a_half_is_quoted_from_inside(gamma):
    low, high = read("from # to #", headline(loss="logistic", gamma=gamma))
    assert min(gamma, 0.5) <= low < high <= max(gamma, 0.5)


def test_an_order_that_is_not_established_is_not_called_missing(monkeypatch):
    monkeypatch.setattr(cc.Calibration, "order", property(lambda _: None))
    rows = Panel(Explorer(loss="logistic", compare=("perceptron",)), ()).scene().table.rows
    assert [row[3] for row in rows] == ["not established", "–"]


def test_a_caption_does_not_claim_a_scaling_that_failed():
    assert Explorer(loss="logistic", scaled=True).subject.endswith("φ(0) = 1")
    assert "where that is possible" in Explorer(loss="perceptron", scaled=True).subject
