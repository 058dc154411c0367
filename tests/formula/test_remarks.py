"""A formula that seems written for labels 0 and 1 is read as typed, with a remark."""

import pytest

from calib_core.formula.parse import parse_formula
from calib_core.formula.remarks import remarks


@pytest.mark.parametrize(
    "text",
    [
        "(y - σ(t))^2",
        "(1/(1 + exp(-k*t)) - y)^2",
        "abs(y - exp(t)/(1 + exp(t)))",
        "(y - Φ(t))^2",
        "(y - clip(t, 0, 1))^2",
        "1[y != (t > 0)]",
    ],
)
def test_a_label_beside_a_probability(text):
    (remark,) = remarks(parse_formula(text), {"k": 2.0})
    assert "(1 + y)/2" in remark


@pytest.mark.parametrize(
    "text",
    [
        "((1 + y)/2 - σ(t))^2",
        "(y - tanh(t))^2",
        "(y - (2*σ(t) - 1))^2",
        "(y - t)^2",
        "(1 - σ(y*t))^2",
        "(1 - y)/2*exp(t) + (1 + y)/2*exp(-t)",
        "1[y != sign(t)]",
    ],
)
def test_a_formula_for_signed_labels_has_no_remark(text):
    assert remarks(parse_formula(text), {}) == ()
