"""What Calib reads in a text is what the libraries compute from it. Only here is a text run, and it is our own."""

import os

import numpy as np
import pytest
from scipy.special import expit

os.environ["KERAS_BACKEND"] = "torch"

import jax
import jax.numpy as jnp
import keras
import optax
import torch
from torch import nn

import calib_core as cc
from tests.formula.test_code import FOCAL

F = nn.functional
T = np.array([-7.0, -2.5, -0.3, 0.0, 0.4, 1.0, 3.0])
# x is a score and p a probability. y is 0 or 1, and s is −1 or +1.
TORCH = """
F.binary_cross_entropy(p, y, torch.tensor([2.]))
F.binary_cross_entropy_with_logits(x, y, None, None, None, 'sum', torch.tensor(3.))
F.binary_cross_entropy_with_logits(input=x, target=0.8*y + 0.1, weight=1 + y, reduce=False)
nn.BCELoss(reduction='none')(p, y)*(1 + y)
nn.BCEWithLogitsLoss(torch.tensor(2.), pos_weight=torch.tensor([3.]))(x, y)
F.soft_margin_loss(x, s) + nn.SoftMarginLoss()(2*x, s)
F.mse_loss(p, y) + nn.L1Loss()(p, y)
F.smooth_l1_loss(x, s, beta=0.5) + nn.SmoothL1Loss()(x, s)
F.huber_loss(x, s, delta=2.) + nn.HuberLoss('mean', 0.5)(x, s)
F.softplus(-s*x, 2, 3) + nn.Softplus(beta=3)(-s*x)
F.leaky_relu(1 - s*x).abs() + nn.LeakyReLU(0.3)(1 - s*x)**2
F.elu(-s*x, 2.) + nn.ELU()(-s*x) + F.relu6(1 - s*x) + F.softsign(-s*x)
F.hardtanh(-s*x) + nn.Hardtanh(-2, 0.5)(-s*x) - nn.LogSigmoid()(s*x)
torch.max(1 - s*x, torch.zeros_like(x)) + torch.min(x*x, torch.ones_like(x))
torch.sign(-s*x) + torch.heaviside(-s*x, torch.tensor(0.3))
(1 - s*x).clamp(0, 2) + (s*x).clamp_max(0).neg() + torch.clip(-s*x, min=-1)
(3*s*x).long().abs() + (s*x < 0).float() + (s*x).clamp(max=0).bool().double()
(1 - s*x).where(s*x < 1, 0) + (x*x).masked_fill(s*x > 0, 0.5)
torch.logaddexp(torch.zeros_like(x), -s*x) + torch.erfc(s*x) + torch.special.ndtr(-s*x)
torch.lerp(-torch.log1p(-p), -p.log(), y) - torch.xlogy(y, p) - torch.special.xlog1py(1 - y, -p)
(torch.logit(p, 0.1) - y)**2
torch.tensor([0.2, 0.8]).gather(0, y.long())*(p - y).square()
(s*x).abs() // 0.7 + (s*x) % 2
"""
KERAS = """
keras.losses.binary_crossentropy(y, p, label_smoothing=0.2)
keras.losses.BinaryCrossentropy(True, 0.1)(y, x)
keras.losses.binary_focal_crossentropy(y, p)
keras.losses.BinaryFocalCrossentropy(True, 0.4, 3., from_logits=True, label_smoothing=0.1)(y, x)
keras.losses.hinge(y, x) + keras.losses.SquaredHinge()(y, x)
keras.losses.Hinge()(s, x, sample_weight=2 + s)
keras.losses.mean_squared_error(y, p) + keras.losses.MeanAbsoluteError()(y, p)
keras.losses.huber(s, x, 0.5) + keras.losses.Huber()(s, x)
keras.ops.leaky_relu(1 - s*x)**2 + keras.ops.clip(-s*x, keras.config.epsilon(), 2)
"""
JAX = """
optax.sigmoid_binary_cross_entropy(x, y)
optax.sigmoid_focal_loss(x, y)
optax.losses.sigmoid_focal_loss(logits=x, labels=y, alpha=0.3, gamma=1.5)
optax.hinge_loss(x, s) + optax.losses.perceptron_loss(x, s)
optax.l2_loss(x, s) + optax.squared_error(x, s) + optax.huber_loss(x, s, delta=0.5)
jax.nn.softplus(-s*x) - jax.nn.log_sigmoid(s*x) + jax.nn.leaky_relu(1 - s*x)**2
"""
CASES = [(line, kind) for kind in (TORCH, KERAS, JAX) for line in kind.strip().split("\n")]


@pytest.fixture(autouse=True)
def double_precision():
    torch.set_default_dtype(torch.float64)
    keras.config.set_floatx("float64")
    with jax.enable_x64():
        yield


@pytest.mark.parametrize(("line", "kind"), CASES, ids=[line[:50] for line, _ in CASES])
def test_a_call_means_what_its_library_does(line, kind):
    names = {node for node in compile(line, "", "eval").co_names if node in ("x", "p", "y", "s")}
    prediction, label = "p" if "p" in names else "x", "s" if "s" in names else "y"
    function = eval(f"lambda {prediction}, {label}: {line}")  # noqa: S307
    text = (
        f"def loss(logits, labels):\n    x, p, y, s = logits, sigmoid(logits), labels, 2*labels - 1\n    return {line}"
    )
    loss, array = cc.Loss.parse(text, labels="01"), jnp.array if kind is JAX else torch.tensor
    for y in (1.0, 0.0):
        inputs, target = expit(T) if prediction == "p" else T, y if label == "y" else 2 * y - 1
        expected = [float(function(array([each]), array([target])).sum()) for each in inputs.tolist()]
        np.testing.assert_allclose(loss(2 * y - 1, T), expected, rtol=1e-5 if kind is KERAS else 1e-9, atol=1e-12)


def test_a_module_is_the_same_as_its_source():
    defined = {"nn": nn, "F": F}
    exec(FOCAL, defined)  # noqa: S102
    called, read = (
        cc.Loss.from_function(defined["Focal"](alpha=0.5, reduction="sum")),
        cc.Loss.parse(FOCAL, {"alpha": 0.5}),
    )
    assert "single precision" in called.notes[-1]  # It casts its labels to float32.
    np.testing.assert_allclose(called([[1], [-1]], T), read([[1], [-1]], T), rtol=1e-6, atol=1e-8)
    assert cc.calibrate(called).verdict.calibrated


@pytest.mark.parametrize(
    "function",
    [
        nn.BCEWithLogitsLoss(reduction="none"),
        nn.BCEWithLogitsLoss(),
        nn.SoftMarginLoss(),
        lambda y, t: F.softplus(-y * t, threshold=40),
        lambda y, t: jnp.logaddexp(0, -y * t),
        optax.sigmoid_binary_cross_entropy,
        lambda x, t: F.binary_cross_entropy_with_logits(x.squeeze(1), t, reduction="none"),
        lambda logits, y: F.binary_cross_entropy_with_logits(logits.squeeze(), y, reduction="none"),
    ],
)
def test_a_librarys_logistic_loss_as_a_callable(function):
    with jax.enable_x64(False):
        loss = cc.Loss.from_function(function)
        np.testing.assert_allclose(loss(1, T), np.logaddexp(0, -T), rtol=1e-9)
        assert cc.calibrate(loss).verdict.calibrated and cc.link(loss).proper


@pytest.mark.parametrize(
    "function",
    [
        lambda logits, y: F.binary_cross_entropy_with_logits(logits.float(), y.float(), reduction="none"),
        lambda logits, y: F.binary_cross_entropy_with_logits(logits, y.float(), reduction="none"),
        lambda logits, y: -y * logits.sigmoid().log() - (1 - y) * (1 - logits.sigmoid()).log(),
    ],
)
def test_an_overflow_is_not_taken_for_the_losss_own_value(function):
    assert cc.calibrate(cc.Loss.from_function(function)).verdict.calibrated


def test_a_callable_that_cannot_be_judged_is_refused_with_its_cause():
    with pytest.raises(cc.InputError, match="couples"):
        cc.Loss.from_function(lambda y, t: F.softplus(-y * t).topk(3).values.mean())
    with pytest.raises(cc.InputError, match=r"neither numbers nor arrays.*IndexError"):
        cc.Loss.from_function(lambda logits, y: logits.size(3))
