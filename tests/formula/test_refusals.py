"""What cannot be read with certainty is refused, with its cause and its place."""

import json
from pathlib import Path

import pytest

from calib_core._util.errors import InputError
from calib_core.formula.parse import parse_formula, parse_side

TYPED = json.loads((Path(__file__).parents[1] / "reference/typed_losses.json").read_text(encoding="utf-8"))

# Words that the message must hold, then texts, one a line.
REFUSALS = {
    "what is divided": r"""
        1/2a
        1/2(1-a)^2
        (1-a)^2/2 gamma
        1/ln 2 ln(1+e^-a)
    """,
    "where the exponent ends": r"""
        e^2a
        e^-yt
        e^-z/2
        1 - e^-z^2/2
        3*e^-a/k
        e^-y f(x)
        e^-y(t-1)
        (1-a)^2k
    """,
    "argument ends": r"""
        1 - tanh 2a
        1 - tanh a/2
        exp -y*t
    """,
    "write max(u, v)": r"""
        (1-z) \vee 0
        1 ∧ (1-z)_+
    """,
    "decimal comma": r"""
        max(0,1-0,5a)
        max(0, 1,5 - a)
        0,5(1-a)^2
        (1 - 0,5a)^2
    """,
    "ambiguous": r"""
        (a-1)_-
        |1 - 2|a| + 1|
        2\frac{1}{2} - a
        e^{a}^2
        \exp^{-1}(a)
        sigma(-a/sigma)
        \sigma^2(-z)
        Φ²(1 - z)
        1[y ≠ f(x)]
        1 - (ŷ == y)
        y_pred.ne(y_true)
        max(0, 1 - y*a)
        (y - a)^2
        max(0, a - y*t)
        1 - tanha + a
        c^1[y=1] exp(-yt)
        wt*max(0, 1 - y*t)
        max(0, 1 - t y(x))
        1_{z < 0}(z)
    """,
    "operator is missing": r"""
        (1-a)2
        1 000 - a
    """,
    "Unknown function": r"""
        huber(1 - a)
        phi(a)
        g(1 - a)
        c(a)
        k(0, 1 - a)
        np.frobnicate(a)
        a.frobnicate()
    """,
    "Did you mean sigmoid": "sigmod(-a)",
    "Unknown LaTeX command": r"\foo{a}",
    "no variable": r"""
        hnge
        my loss
        max(0, 1 - r)
        phi(a) = max(0, 1 - z)
        L(y, t) = max(0, 1 - z)
    """,
    "Two candidate variables": r"""
        alpha*max(0, 1 - z)
        min(s, max(0, 1 - yt))
        lambda u, v: max(0, 1 - u*v)
    """,
    "no score appears": r"""
        max(0, 1 - yz)
        (1 - y)^2
    """,
    "label y does not appear": r"""
        max(0, 1 - f(x))
        max(0, 1 - t*score)
    """,
    "-1 and +1": r"""
        -y log sigmoid(t) - (1-y) log(1 - sigmoid(t))
        -(y*np.log(y_pred) + (1 - y)*np.log(1 - y_pred))
        where(y == 0, exp(t), exp(-t))
    """,
    "one example": r"""
        \sum_i (1 - y_i t_i)_+
        (z - z.mean())**2
        (1 - y_i t_j)_+
        np.exp(-z)[0]
    """,
    "whole score": r"""
        \max(0, 1 - y w^\top x)
        np.maximum(0, 1 - y*(X @ w))
    """,
    "one expression": r"""
        max(0, 1 - a) = (1 - a)_+
        max(0, 1 - z), z = yt
    """,
    "condition is needed": r"""
        where(t, 1, 2)*exp(-y*t)
        \mathbb{1}[a]
        a and 1
    """,
    "Unbalanced": r"""
        (1 - a))
        [1 - a)
        |1 - a
    """,
    "arguments": r"""
        exp(a, 2)
        where(a > 0, 1)
        max(a)
        max + a
        L(+1, t) = exp(-t)
    """,
    "needs an argument": "1_{[0, 1]} + a",
    "subscript belongs": r"\|y - t\|_0",
    "differ on the slope": "leaky_relu(1 - a)",
    "whole text is Python": r"""
        softplus(-z_+, beta=2)
        ((1 - z)_+).mean()
    """,
    "cannot take": "np.clip(a, lo=0)",
    "ends too early": r"""
        1 - a +
        a^
    """,
    "out of range": r"""
        1e999*a
        1e-999*a
    """,
    "no meaning": "a § 2",
    "Attribute access": "a.real",
    "Python": "__import__('os')",
    "empty": r"""
        $$
        phi(a) =
    """,
}
OVERSIZED = {
    "megabyte": ("a+" * 500_000 + "a", "too long"),
    "ten thousand brackets": ("(" * 10_000 + "a" + ")" * 10_000, "too long"),
    "brackets": ("(" * 2000 + "a" + ")" * 2000, "nested too deeply"),
    "sum": ("a+" * 2000 + "a", "limit"),
    "signs": ("-" * 4000 + "a", "nested too deeply"),
    "tower": ("a^" * 2000 + "a", "nested too deeply"),
    "doubling": ("np.sign(" * 45 + "a" + ")" * 45, "too large"),
    "doubling in a case": ("1 if " + "np.sign(" * 45 + "a" + ")" * 45 + " > 0", "too large"),
    "wide": ("+".join(["(" + "a*" * 30 + "a)"] * 30), "too large"),
    "name": ("a*" + "k" * 100, "too long"),
}
# These are well formed; only their values rule them out.
REFUSED_ON_EVALUATION = ("unbounded", "undefined")
CAUSES = (
    *("cross-entropy", "round bracket", "brace", "huber", "m and z", "decimal comma", "empty"),
    *("__class__", "MATLAB", "R syntax", "Mathematica"),
)


def refusal(text, parse=parse_formula):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert caught.value.text == text
    assert 0 <= caught.value.position <= len(text)
    return caught.value


@pytest.mark.parametrize(
    "case",
    [case for case in TYPED["cases"] if not case.get("refuse", "undefined").startswith(REFUSED_ON_EVALUATION)],
    ids=lambda case: case["text"],
)
def test_reference_refusals_name_their_cause(case):
    (cause,) = [cause for cause in CAUSES if cause in case["refuse"]]
    assert cause in str(refusal(case["text"]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [(line.strip(), cause) for cause, lines in REFUSALS.items() for line in lines.strip().split("\n")],
)
def test_refusals_name_their_cause(text, cause):
    assert cause in str(refusal(text))


def test_two_lines_are_not_a_product():
    assert "second statement" in str(refusal("z = 2y t\n(1 - z)_+"))


@pytest.mark.parametrize("name", OVERSIZED)
def test_limits(name):
    text, cause = OVERSIZED[name]
    assert cause in str(refusal(text))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("1 + huber(a)", "huber"),
        (r"$\displaystyle \tfrac12 \left( \mathrm{huber}(a) \right)$", "huber"),
        ("½·γ²   + huber(α)", "huber"),
        ("1 + * a", "*"),
        ("e^-yt", "t"),
    ],
)
def test_the_position_is_in_the_text_as_typed(text, fault):
    assert refusal(text).position == text.index(fault)


@pytest.mark.parametrize(("text", "cause"), [("exp(-y*t)", "label"), ("z - u", "Two"), ("hnge", "no variable")])
def test_a_side_has_one_variable(text, cause):
    assert cause in str(refusal(text, parse_side))
