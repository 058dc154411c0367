"""A function from training code is called as it expects, and is judged no further than it can be."""

import numpy as np
import pytest
from scipy.special import expit

import calib_core as cc

T = np.array([-2.5, -0.3, 0.0, 0.4, 3.0])


@pytest.mark.parametrize(
    "brier",
    [
        lambda logits, targets: (expit(logits) - targets) ** 2,
        lambda logits, targets: np.sum((expit(logits) - targets) ** 2) / len(targets),
        lambda y_true, y_prob: (y_prob - y_true) ** 2,
        lambda p, y: (p - y) ** 2 / np.size(y),
    ],
)
def test_plain_names_say_which_argument_is_which(brier):
    loss = cc.Loss.from_function(brier)
    np.testing.assert_allclose(loss([[1], [-1]], T), [expit(-T) ** 2, expit(T) ** 2], rtol=1e-12)
    assert cc.calibrate(loss).verdict.calibrated


@pytest.mark.parametrize(
    "function",
    [
        lambda y, p: 1 - (2 * np.sum(p * y) + 1) / (np.sum(p) + np.sum(y) + 1),
        lambda y, t: (1 + np.mean(y)) * np.exp(-y * t),
        lambda y, t: np.sqrt(np.mean((y - t) ** 2)),
    ],
)
def test_a_function_that_couples_its_examples_is_refused(function):
    with pytest.raises(cc.InputError, match="couples"):
        cc.Loss.from_function(function)


def test_a_margin_function_that_couples_its_examples_is_refused():
    with pytest.raises(cc.InputError, match="couples"):
        cc.Loss.from_margin(lambda a: np.exp(-a) / np.exp(-a).sum())


@pytest.mark.parametrize(
    ("phi", "recoverable", "proper"),
    [
        (lambda a: np.logaddexp(0, -a), None, None),
        (lambda a: np.exp(-a), None, False),
        (lambda a: (1 - a).clip(0), False, False),
    ],
)
def test_single_precision_decides_only_what_is_plain(phi, recoverable, proper):
    loss = cc.Loss.from_function(lambda y, t: phi((y * t).astype(np.float32)))
    link = cc.link(loss)
    assert (cc.calibrate(loss).verdict.calibrated, link.recoverable, link.proper) == (True, recoverable, proper)
    assert "single precision" in loss.notes[0] and np.isnan(link.weight(0.3))
    assert not cc.Loss.from_margin(phi).notes


def test_a_step_is_not_taken_for_single_precision():
    assert not cc.Loss.from_margin(lambda a: 1.0 * (a <= 0)).notes
