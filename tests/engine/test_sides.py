"""A side that takes over another's trial of plain floats must learn just what its own trial would have shown."""

import numpy as np
import pytest

import calib_core as cc
from calib_core.engine import sides
from calib_core.engine.sides import COARSE, FormulaSide
from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.parse import parse_formula
from tests.engine.random_losses import random_loss

TWO_SIDED = ["exp(-y*t) + exp(t)", "log(cosh(0.01*(y - 2*t) + 1))", "(y - t)^2"]


def side(text, label):
    return FormulaSide(specialise(parse_formula(text, ()), label, {}), label)


@pytest.mark.parametrize("text", [*TWO_SIDED, *(random_loss(seed).text for seed in range(40))])
def test_a_side_that_learns_from_the_other_is_as_if_it_had_not(text):
    taught, alone = side(text, -1.0), side(text, -1.0)
    taught.learn_from(side(text, 1.0))
    for way in (1.0, -1.0):
        np.testing.assert_array_equal(taught.sampled(way), alone.sampled(way))
        np.testing.assert_array_equal(taught(way * COARSE), alone(way * COARSE))
        assert taught.noise(way, COARSE.size // 2) == alone.noise(way, COARSE.size // 2)


def test_a_margin_loss_is_tried_once(monkeypatch):
    tried, try_both_ways = [], sides._tried_both_ways
    monkeypatch.setattr(sides, "_tried_both_ways", lambda tree: tried.append(tree) or try_both_ways(tree))
    cc.Loss.parse("1.0173*log(1 + exp(-a))/(1 + exp(a))^2")
    assert len(tried) == 1
