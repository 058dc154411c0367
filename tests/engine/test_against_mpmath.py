"""Random formulas against mpmath. `make bench ARGS=accuracy` runs 2,000 of them."""

import random

import mpmath as mp
import numpy as np
import pytest

import calib_core as cc
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.parse import parse_formula
from calib_core.formula.tree import Call, walk
from tests.engine.random_losses import SHAPES, outcome, random_loss

SEEDS = range(len(SHAPES))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_formula_over_eight_decades(seed):
    assert outcome(seed)[0] == "right", (random_loss(seed).text, outcome(seed))


def test_the_random_formulas_use_every_operation():
    trees = [parse_formula(random_loss(seed).text, ()) for seed in SEEDS]
    assert {node.op for tree in trees for node in walk(tree) if isinstance(node, Call)} == set(OPERATIONS)


def test_the_judge_notices_a_wrong_curve(monkeypatch):
    monkeypatch.setattr(cc.Calibration, "gap", lambda self, eta: self.optimal_risk(eta))
    assert outcome(0)[0] == "wrong"


def random_term(rng):
    k, m, p = (round(rng.uniform(*span), 2) for span in ((0.3, 3), (-1.5, 2), (1.1, 3)))
    return rng.choice(
        [
            (f"log(1 + exp({m} - {k}*a))", lambda a: mp.log(1 + mp.exp(m - k * a))),
            (f"max(0, {m} - a)^{p}", lambda a: max(0, m - a) ** p),
            (f"{k}*abs({m} - a)", lambda a: k * abs(m - a)),
            (f"min({p}, exp(-{k}*a))", lambda a: min(p, mp.exp(-k * a))),
            (f"1 - tanh({k}*a + {m})", lambda a: 1 - mp.tanh(k * a + m)),
            (f"sqrt({p} + a^2) - a", lambda a: mp.sqrt(p + a**2) - a),
            (f"1 - exp(-{10 * k}*(a - ({m}))^2)", lambda a: 1 - mp.exp(-10 * k * (a - m) ** 2)),
            (f"2 - atan({k}*a)", lambda a: 2 - mp.atan(k * a)),
        ]
    )


def least(risk, sign):
    """A grid out to 1e14, then golden sections around its three best dips."""
    t = [sign * mp.mpf(u) for u in np.concatenate([np.linspace(0, 6, 121), np.geomspace(6.2, 1e14, 60)])]
    values = [risk(at) for at in t]
    dips = [row for row in range(len(t)) if values[row] <= min(values[max(row - 1, 0) : row + 2])]
    best = min(values)
    for row in sorted(dips, key=values.__getitem__)[:3]:
        low, high = t[max(row - 1, 0)], t[min(row + 1, len(t) - 1)]
        for _ in range(60):
            near, far = high - (high - low) / mp.phi, low + (high - low) / mp.phi
            low, high = (low, far) if risk(near) < risk(far) else (near, high)
        best = min(best, risk((low + high) / 2))
    return float(best)


@pytest.mark.parametrize("seed", range(30))
def test_ordinary_formulas_agree_to_eleven_digits(seed):
    rng = random.Random(seed)
    texts, terms = zip(*(random_term(rng) for _ in range(rng.randint(1, 3))), strict=True)
    cal, eta = cc.calibrate(" + ".join(texts)), rng.uniform(0.51, 0.99)
    with mp.workdps(40):
        left, right = (
            least(lambda t: sum(eta * term(t) + (1 - mp.mpf(eta)) * term(-t) for term in terms), sign)
            for sign in (-1, 1)
        )
    assert (cal.optimal_risk(eta), cal.wrong_sign_risk(eta)) == pytest.approx(
        (min(left, right), left), abs=1e-11, rel=0
    )
