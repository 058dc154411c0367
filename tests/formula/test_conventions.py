"""Losses written for labels 0 and 1, or on a probability, and their look-alikes."""

import pickle

import numpy as np
import pytest
from hypothesis import example, given
from scipy.special import expit, ndtr

import calib_core as cc
from calib_core.formula.parse import parse_formula
from tests.sample_losses import margin_formulas, reference

T = np.array([-2.5, -0.3, 0.0, 0.4, 3.0])
P = expit(T)
ALSO_SENSIBLE = "also make a sensible loss with labels 0 and 1"
READINGS = {"0/1": ("01",), "true class": (None,), "±1": ("pm1", None)}


def cross_entropy(y, p):
    return -y * np.log(p) - (1 - y) * np.log(1 - p)


def true_class(y, p):
    return y * p + (1 - y) * (1 - p)


def assert_sides(loss, positive, negative, tolerance=1e-12):
    np.testing.assert_allclose([loss(1, T), loss(-1, T)], [positive, negative], rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("case", reference("probability"), ids=lambda case: case["text"][:50])
def test_reference_case(case):
    loss = cc.Loss.parse(case["text"], case["params"])
    assert loss.convention.labels in READINGS[case["labels"]]
    assert loss.convention.is_plain == (case["labels"] == "±1")
    sides = [loss(1, case["t"]), loss(-1, case["t"])]
    np.testing.assert_allclose(sides, [case["positive"], case["negative"]], rtol=0, atol=1e-9)
    np.testing.assert_allclose(cc.calibrate(loss).gap(case["eta"]), case["gap"], rtol=0, atol=1e-9)
    link = cc.link(loss)
    assert (link.recoverable, link.proper) == (case["recoverable"], case["proper"])
    if "best_score" in case:
        np.testing.assert_allclose(link.score(case["eta"]), case["best_score"], rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-(y log a + (1-y) log(1-a))", cross_entropy),
        ("-log(p) if y == 1 else -log(1 - p)", cross_entropy),
        (r"-y_i\log\hat{y}_i - (1-y_i)\log(1-\hat{y}_i)", cross_entropy),
        ("-log(y*p + (1-y)*(1-p))", cross_entropy),
        ("-log(p^y*(1-p)^(1-y))", cross_entropy),
        ("-log(p_t)", cross_entropy),
        ("-log(p) if y else -log(1 - p)", cross_entropy),
        ("-(y*log(p_t) + (1 - y)*log(1 - p_t))", cross_entropy),
        ("(y - p_t)^2", lambda y, p: (y - p) ** 2),
        ("-where(y == 1, 0.25, 0.75)*log(p_t)", lambda y, p: true_class(y, 0.25) * cross_entropy(y, p)),
        ("-(t*log(p) + (1 - t)*log(1 - p))", cross_entropy),
        ("L(t, p) = -(t*log(p) + (1 - t)*log(1 - p))", cross_entropy),
        ("-p*log(q) - (1 - p)*log(1 - q)", cross_entropy),
        ("-c*log(σ(z)) - (1 - c)*log(1 - σ(z))", cross_entropy),
        ("F.binary_cross_entropy(p, t)", cross_entropy),
        ("nn.BCELoss()(probs, batch_y)", cross_entropy),
        ("F.binary_cross_entropy_with_logits(logits, mask)", cross_entropy),
        ("F.binary_cross_entropy_with_logits(z, yb, pos_weight=w)", cross_entropy),
        ("softplus(z) - y*z", cross_entropy),
        ("-xlogy(y, p) - xlogy(1 - y, 1 - p)", cross_entropy),
        ("-torch.mean(target*torch.log(probs) + (1 - target)*torch.log(1 - probs))", cross_entropy),
        ("F.binary_cross_entropy(torch.sigmoid(logits), target)", cross_entropy),
        ("F.binary_cross_entropy(input=p, target=y, reduction='none')", cross_entropy),
        ("nn.BCELoss()(p, y)", cross_entropy),
        ("nn.BCEWithLogitsLoss()", cross_entropy),
        ("tf.keras.losses.binary_crossentropy(y_true, y_pred)", cross_entropy),
        ("keras.losses.BinaryCrossentropy(from_logits=True)(y_true, y_pred)", cross_entropy),
        ("tf.nn.sigmoid_cross_entropy_with_logits(labels=y, logits=t)", cross_entropy),
        ("optax.sigmoid_binary_cross_entropy(logits, labels)", cross_entropy),
        ("nn.BCEWithLogitsLoss(pos_weight=torch.tensor(3.0))", lambda y, p: (1 + 2 * y) * cross_entropy(y, p)),
        ("BinaryCrossentropy(label_smoothing=0.2)", lambda y, p: cross_entropy(0.8 * y + 0.1, p)),
        (
            "torchvision.ops.sigmoid_focal_loss(logits, targets)",
            lambda y, p: true_class(y, 0.25) * (1 - true_class(y, p)) ** 2 * cross_entropy(y, p),
        ),
        ("BinaryFocalCrossentropy(gamma=3)", lambda y, p: (1 - true_class(y, p)) ** 3 * cross_entropy(y, p)),
        ("(1/(1 + exp(-t)) - y)^2", lambda y, p: (y - p) ** 2),
        ("(y - exp(t)/(1 + exp(t)))^2", lambda y, p: (y - p) ** 2),
        ("abs(y - sigmoid(t))", lambda y, p: abs(y - p)),
        ("abs(y - exp(t)/(1 + exp(t)))", lambda y, p: abs(y - p)),
        ("y*(1-p)^2/2+(1-y)*p^2/2", lambda y, p: (y - p) ** 2 / 2),
        ("p^2-2*y*p", lambda y, p: p**2 - 2 * y * p),
        ("σ(t)^2 - 2*y*σ(t)", lambda y, p: p**2 - 2 * y * p),
        ("(1+y)*(softplus(t)-y*t)", lambda y, p: (1 + y) * cross_entropy(y, p)),
        ("(1+y)*abs(y - σ(t))", lambda y, p: (1 + y) * abs(y - p)),
        ("(y - Φ(t))^2", lambda y, p: (y - ndtr(T)) ** 2),
        ("(y - clip(t, 0, 1))^2", lambda y, p: (y - np.clip(T, 0, 1)) ** 2),
        ("min(1.875, exp(-1.5*(2*y - 1)*t))", lambda y, p: np.minimum(1.875, np.exp(-1.5 * (2 * y - 1) * T))),
        ("1[y != (t > 0)]", lambda y, p: 1.0 * (y != (T > 0))),
        ("y*exp(-t) + (1 - y)*exp(t)", lambda y, p: np.exp((1 - 2 * y) * T)),
        (r"(y - t)^2, y \in \{0, 1\}", lambda y, p: (y - T) ** 2),
        ("(y - yhat)^2 where y ∈ {0,1} and yhat = σ(t)", lambda y, p: (y - p) ** 2),
    ],
)
def test_other_spellings(text, expected):
    loss = cc.Loss.parse(text)
    assert_sides(loss, expected(1, P), expected(0, P))
    assert loss.notes[0].startswith("Read with")
    assert pickle.loads(pickle.dumps(loss)) == loss


@pytest.mark.parametrize(
    "text",
    [
        "((1 + y)/2 - σ(t))^2",
        "(y - tanh(t))^2",
        "(y - (2*σ(t) - 1))^2",
        "(y - t)^2",
        "(1 + y)/2*σ(-t)^2 + 3*(1 - y)/2*σ(t)^2",
        "1 - y*(2*σ(t) - 1)",
        "(1 - σ(y*t))^2",
        "(1 - y)/2*exp(t) + (1 + y)/2*exp(-t)",
        "1[y != sign(t)]",
        "where(y > 0, 2, 1)*max(0, 1 - y*t)",
        "max(0, -y*t)",
        "abs(1 - y*t)^p",
        "c*log(1 + exp(-a)) + (1 - c)*log(1 + exp(a))",
        "-(1 - s)*log(σ(a)) - s*log(1 - σ(a))",
    ],
)
def test_a_look_alike_keeps_its_plain_reading(text):
    assert cc.Loss.parse(text).tree == parse_formula(text)


@pytest.mark.parametrize(
    "text", ["max(0, 1 - y*p)", "(1 - y*p)^2", "exp(-y*p) + 0.1*p^2", "where(y > 0, exp(-p), exp(p))"]
)
def test_p_in_a_margin_is_a_score(text):
    assert cc.Loss.parse(text) == cc.Loss.parse(text.replace("*p", "*t").replace("p)", "t)"))


@given(margin_formulas())
@example("1/(1 + exp({a}))^0.375")  # Read with ±1, it fails only within 4e-6 of η = ½.
def test_a_margin_loss_is_the_same_with_either_labels(formula):
    margin = cc.Loss.parse(formula.format(a="a"))
    for a, labels in (("(y*t)", "pm1"), ("((2*y - 1)*t)", "01")):
        loss = cc.Loss.parse(formula.format(a=a))
        if loss.convention.labels != labels:  # A text that is calibrated as it stands keeps that reading, and says so.
            assert cc.calibrate(loss).verdict.calibrated
            assert ALSO_SENSIBLE in " ".join(loss.notes)
            loss = cc.Loss.parse(formula.format(a=a), labels=labels)
        assert_sides(loss, margin(1, T), margin(-1, T))


def test_a_text_that_does_not_decide_says_so_and_can_be_switched():
    text = "(y_true - y_pred)**2"
    for undecided in (text, "abs(y - yhat)"):
        assert ALSO_SENSIBLE in " ".join(cc.Loss.parse(undecided).notes)
    assert_sides(cc.Loss.parse(text, labels="01"), (1 - P) ** 2, P**2)
    assert_sides(cc.Loss.parse(text, labels="01", prediction="score"), (1 - T) ** 2, T**2)
    assert_sides(cc.Loss.parse("(y - σ(t))^2", labels="pm1"), (1 - P) ** 2, (1 + P) ** 2)
    for decided in ("(y - p)^2", "max(0, 1 - (2*y - 1)*t)", "max(0, 1 - y*t)"):
        assert "sensible" not in " ".join(cc.Loss.parse(decided).notes)


@pytest.mark.parametrize("guard", ["eps", "EPS"])
def test_a_guard_in_a_logarithm_starts_small(guard):
    loss = cc.Loss.parse(f"-y*log(p + {guard}) - (1 - y)*log(1 - p + {guard})")
    assert_sides(loss, cross_entropy(1, P), cross_entropy(0, P), tolerance=1e-5)


@pytest.mark.parametrize("guard", ["K.epsilon()", "tf.keras.backend.epsilon()", "keras.config.epsilon()"])
def test_the_guard_of_keras_is_its_default(guard):
    text = "-y_true*K.log(y_pred + {0}) - (1 - y_true)*K.log(K.clip(1 - y_pred, {0}, 1 - {0}))"
    assert cc.Loss.parse(text.format(guard)) == cc.Loss.parse(text.format("1e-7"))


@pytest.mark.parametrize("guard", ["config.epsilon()", "backend.epsilon()"])
def test_a_guard_that_may_be_the_writers_own_is_not_taken_for_that_of_keras(guard):
    with pytest.raises(cc.InputError, match="Unknown function epsilon"):
        cc.Loss.parse(f"-y*log(p + {guard}) - (1 - y)*log(1 - p)")


def test_a_class_weight_starts_where_both_classes_count():
    assert 0 < cc.Loss.parse("-alpha*y*log(p) - (1 - alpha)*(1 - y)*log(1 - p)").params["alpha"] < 1


def test_two_sides_in_a_probability():
    assert_sides(cc.Loss.from_sides("-log(p)", "-log(1 - p)"), cross_entropy(1, P), cross_entropy(0, P))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("-y*log(logits) - (1 - y)*log(1 - logits)", {}, r"write sigmoid\(logits\)"),
        ("BinaryCrossentropy(from_logits=2)", {}, "True or False"),
        ("y*log(p) + (1 - y)*log(1 - p)", {}, "unbounded below"),
        ("where(2*y, -log(p), -log(1 - p))", {}, "A condition is needed"),
        ("hinge", {"labels": "0/1"}, "labels must be one of"),
        ("hinge", {"prediction": None}, "prediction must be one of"),
    ],
)
def test_refusals(text, options, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.Loss.parse(text, **options)


def test_a_callable_takes_labels_and_gets_a_note_without_them():
    def hinge(y, t):
        return np.maximum(0, 1 - (2 * y - 1) * t)

    told = cc.Loss.from_function(hinge, labels="01")
    assert_sides(told, hinge(1, T), hinge(0, T))
    assert told.notes == ()
    untold = cc.Loss.from_function(hinge)
    assert_sides(untold, hinge(1, T), hinge(-1, T))
    assert 'pass labels="01"' in untold.notes[0]
    assert 'prediction="probability"' in cc.Loss.from_function(lambda y, p: (y - p) ** 2).notes[0]
    assert cc.Loss.from_function(lambda y, t: np.maximum(0, 1 - y * t)).notes == ()


def test_a_callable_that_is_a_loss_only_on_a_probability():
    loss = cc.Loss.from_function(cross_entropy)
    assert_sides(loss, cross_entropy(1, P), cross_entropy(0, P))
    assert loss.notes[0].startswith("Read with labels 0 and 1")
    assert cc.link(loss).proper
