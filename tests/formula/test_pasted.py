"""Text as it comes out of a PDF, Wikipedia or Desmos is read rightly, or its author is told."""

import re

import numpy as np
import pytest
from scipy import special

import calib_core as cc
from calib_core.formula.parse import parse_formula
from calib_core.formula.reading.functions import CALLABLE
from tests.formula.plain_evaluator import assert_same_function
from tests.formula.test_parse import OTHER_SPELLINGS, TYPED

# As copied, and as it was printed.
FLATTENED = {
    "max(0,1-z)+0.1z2": "max(0,1-z)+0.1*z^2",
    "0.1z2": "0.1*z^2",
    "exp(-a) + a4/10": "exp(-a) + a^4/10",
    "exp(−z) + λz2": "exp(-z) + lambda*z^2",
    "exp(-z) + kz2": "exp(-z) + k*z^2",
    "exp(-k*z)/k2": "exp(-k*z)/k^2",
    "√(1 + z2) − z": "sqrt(1 + z^2) - z",
    "cos2z": "cos(z)^2",
    "exp(-z) + sin2 z": "exp(-z) + sin(z)^2",
    "1 - tanh2(z)": "1 - tanh(z)^2",
    "exp(-z) + coskz": "exp(-z) + cos(k*z)",
    "(2 tan−1 z − 1)2": "(2*atan(z) - 1)^2",
    "1/(1+ez)^2": "1/(1+exp(z))^2",
    "1/(1 + 𝑒𝑧)2": "1/(1+exp(z))^2",
    "1/(1 + e v)^2": "1/(1+exp(v))^2",
    "1/(1+e2z)": "1/(1+exp(2*z))",
    "1/(1+ekz)": "1/(1+exp(k*z))",
    "1/(1+eyt)": "1/(1+exp(y*t))",
    "phi(r) = 1/(1+er)": "1/(1+exp(a))",
    "log(1 + e−z)": "log(1+exp(-z))",
    "log(1+e-z)": "log(1+exp(-z))",
    "log2(1 + e − α)": "log2(1+exp(-a))",
    "log(1 + e−yf(x))": "log(1+exp(-y*t))",
    "ln(1 + 2e−2z)": "log(1+2*exp(-2*z))",
    "(1 − 1/(1 + e−z))^2": "(1-1/(1+exp(-z)))^2",
    "ce−z": "c*exp(-z)",
    "1 − e−z2/2": "1 - exp(-z^2/2)",
    "1 − e−(1−z)2": "1 - exp(-(1-z)^2)",
    "log(1 + 2−z)": "log(1+2^(-z))",
    "(1 + exp(z))−2": "(1+exp(z))^(-2)",
    "(1 − z)+": "max(0,1-z)",
    "[1 − yt]+": "max(0,1-y*t)",
    "(1 − z)2+": "max(0,1-z)^2",
    "(1 − z)+ − (−z)+": "max(0,1-z) - max(0,-z)",
    "(1 − z)+ + z^2": "max(0,1-z) + z^2",
    "min(1, (1 − z)+)": "min(1, max(0,1-z))",
    "(1 − z)2z^2": "(1-z)^2*z^2",
    "(1 − k)2z^2": "(1-k)^2*z^2",
    "(1 − z)+2": "max(0,1-z)^2",
    "max{0, 1 − z}p": "max(0,1-z)^p",
    "σ2(−z)": "sigmoid(-z)^2",
    "exp(-z) + 0.1z 2": "exp(-z) + 0.1*z^2",
    "exp(-z) + cos22z": "exp(-z) + cos(2*z)^2",
    "exp(-z) + cos10z": "exp(-z) + cos(10*z)",
    "(1 − z)2/2": "(1-z)^2/2",
    "(1 + z2)1/2 − z": "sqrt(1+z^2) - z",
    "|1 − z|p": "abs(1-z)^p",
    "(1 − σ(z))γ log(1 + e−z)": "(1-sigmoid(z))^gamma*log(1+exp(-z))",
}
READ = {
    "phi(z) = max(0,1-z) = (1-z)_+": "max(0,1-a)",
    "phi(z) = (1-z)_+ = 1-z if z<1 else 0": "max(0,1-a)",
    r"\ell(z) &= -\log\sigma(z) \\ &= \log(1+e^{-z}) = softplus(-z).": "log(1+exp(-a))",
    "L(y, t) = (y - t)^2 = (1 - yt)^2": "(1-a)^2",
    "loss(z; y) = max(0, 1 - yz)": "max(0,1-a)",
    "loss(z; y) = max(0, 1 - z)": "max(0,1-a)",
    "loss(y; f(x)) = exp(-y f(x))": "exp(-a)",
    "loss(y; z) = exp(-y*z)": "exp(-a)",
    "loss(y_pred; y_true) = (y_true - y_pred)^2": "(1-a)^2",
    r"\ell(z; y_i) = (y_i - z)^2": "(1-a)^2",
    "phi(a; y) = where(y > 0, 2, 1)*exp(-a)": "where(y > 0, 2, 1)*exp(-a)",
    "{x<1: 1-x, 0}": "max(0,1-a)",
    "x<1: 1-x, otherwise: 0": "max(0,1-a)",
    "2{x<=0:1,0}": "2*(a <= 0)",
    "{x<1: {x<0: 1, 1-x}, x>=1: 0}": "min(1, max(0,1-a))",
    "{y=1: exp(-t), 2exp(t)}": "where(y > 0, 1, 2)*exp(-a)",
    r"f\left(x\right)=\left\{x<-1:-4x,x<1:\left(1-x\right)^{2},0\right\}": "where(a<-1, -4a, max(0,1-a)^2)",
    r"max ( 0 , 1 − z ) {\displaystyle \max(0,1-z)}": "max(0,1-a)",
    r"( 1 − z ) + {\displaystyle (1-z)_{+}}": "max(0,1-a)",
    r"( 1 − z ) + 2 {\displaystyle (1-z)^{2}_{+}}": "max(0,1-a)^2",
    r"ℓ ( y ) = max ( 0 , 1 − t ⋅ y ) {\displaystyle \ell (y)=\max(0,1-t\cdot y)}": "max(0,1-a)",
    r"ϕ ( v ) = 1 ( 1 + e v ) 2 {\displaystyle \phi (v)={\frac {1}{(1+e^{v})^{2}}}}": "1/(1+exp(a))^2",
    "\nϕ\n(\nv\n)\n=\ne\n−\nv\n" + r"{\displaystyle \phi (v)=e^{-v}}.": "exp(-a)",
    r"e − z {\textstyle e^{-z}}{\textstyle e^{-z}}": "exp(-a)",
    r"1 + z 2 − z {\displaystyle {\sqrt {1+z^{2}}}-z}": "sqrt(1+a^2) - a",
    r"V ( f ( x → ) , y ) = max ( 0 , 1 − y f ( x → ) ) = [ 1 − y f ( x → ) ] + "
    r"{\displaystyle V(f({\vec {x}}),y)=\max(0,1-yf({\vec {x}}))=[1-yf({\vec {x}})]_{+}}": "max(0,1-a)",
    r"max ( 0 , 1 − z ) . {\displaystyle \max(0,1-z).}": "max(0,1-a)",
    r"ℓ ( z ) = { 1 2 ( 1 − z ) 2 if     z ≤ 1 , 0 otherwise {\displaystyle \ell (z)={\begin{cases}{\frac {1}{2}}"
    r"(1-z)^{2}&{\text{if}}~~z\leq 1,\\0&{\text{otherwise}}\end{cases}}}": "max(0,1-a)^2/2",
    # These only look like a second copy.
    r"2{\displaystyle e^{-z}}": "2*exp(-a)",
    r"e^z - {\displaystyle e^{-z}}": "exp(a) - exp(-a)",
    r"(1-z)^2 + {\displaystyle (1-z)^2}": "2*(1-a)^2",
}
REFUSED = {
    "phi(z) = max(0,1-z) = (2-z)_+": "differ",
    "L(y, t) = max(0, 1 - yt) = max(0, 1 - t)": "differ",
    "(1-z)_+ = 1-z if z<1 else 0": "equation",
    r"{\displaystyle (1-z)_{+}=\max(0,1-z)}": "equation",
    "phi(z)" + " = 1 + z^2" * 9: "too long",
    "{x<1: 1-0,5x}": "decimal comma",
    "{x<0: 1,5, 0}": "one last value",
    r"2 max ( 0 , 1 − z ) {\displaystyle \max(0,1-z)}": "pasted twice",
    r"max ( 0 , 1 − z ) {\displaystyle \max(0,1-z)} is the hinge": "pasted twice",
}


def told(text):
    try:
        return " ".join(cc.Loss.parse(text).notes)
    except cc.InputError as error:
        return str(error)


@pytest.mark.parametrize(("text", "printed"), FLATTENED.items())
def test_lost_scripts_are_put_back_in_a_suggestion(text, printed):
    (likely,) = re.findall(r"is (.*) meant\?", told(text).rpartition("PDF")[2])
    params = dict.fromkeys(("k", "c", "p", "gamma", "lambda"), 1.7)
    assert_same_function(parse_formula(likely), parse_formula(printed), params)
    assert "PDF" not in told(likely)


@pytest.mark.parametrize(
    "text",
    [
        *(text for text, _ in OTHER_SPELLINGS),
        *(case["text"] for case in TYPED if "means" in case),
        *("max(0, a1 - a) + a2", "c1*exp(-c2*a)", "1e-3z^2 + exp(-z)", "max(0, e - a)", "e*a^2", "log(e + exp(-a))"),
        *(
            "leak*exp(-a/temp)*decay*eta2*peak",
            "cost*exp(-a)",
            "(1-a)^{2}k",
            "(1-k)z^2",
            "log2(1 + exp(-a))",
            "eps + (1-a)^2",
        ),
    ],
)
def test_intact_text_is_not_suspected(text):
    assert "PDF" not in told(text)


def test_a_name_that_was_given_a_value_is_a_parameter():
    assert cc.Loss.parse("exp(-z) + ez", {"ez": 2})(1, 0.0) == 3


def test_each_side_of_a_loss_is_looked_at():
    assert "t^2" in cc.Loss.from_sides("exp(-t)", "exp(t) + 0.1t2").notes[0]
    with pytest.raises(cc.InputError, match=r"e\^\(-t\)"):
        cc.Loss.from_sides("log(1 + e−t)", "exp(t)")


@pytest.mark.parametrize(("text", "plain"), READ.items())
def test_pasted_forms_are_read(text, plain):
    assert_same_function(parse_formula(text), parse_formula(plain))


@pytest.mark.parametrize(("text", "cause"), REFUSED.items())
def test_pasted_forms_are_refused_with_the_cause(text, cause):
    with pytest.raises(cc.InputError, match=cause):
        parse_formula(text)


@pytest.mark.parametrize(
    ("text", "names"),
    [("L(theta; y) = max(0, theta - y*t)", ["theta"]), ("phi(z; target) = max(0, target - z)", ["target"])],
)
def test_a_name_after_the_semicolon_stays_a_parameter_where_it_can(text, names):
    assert list(cc.Loss.parse(text).params) == names


def test_an_answer_may_be_pasted_twice():
    text = r"1 − 1 − ε 2 {\displaystyle 1-{\sqrt {1-\varepsilon ^{2}}}}"
    assert cc.check_formula(cc.calibrate("exponential"), "psi", text).outcome == "right"


@pytest.mark.parametrize(
    ("word", "name"),
    [
        *(("sigmod", "sigmoid"), ("sigmiod", "sigmoid"), ("sofplus", "softplus"), ("soft_plus", "softplus")),
        *(("tnah", "tanh"), ("lgo", "log"), ("maxx", "max"), ("sqt", "sqrt"), ("exo", "exp"), ("rellu", "relu")),
        *(("heavyside", "heaviside"), ("logsigmod", "logsigmoid")),
    ],
)
def test_a_misspelt_function_gets_a_suggestion(word, name):
    assert f"Did you mean {name}?" in told(f"{word}(1 - a)")


def test_a_real_function_is_not_taken_for_another():
    others = "asec acot coth csch sec cot sinc lgamma log_softmax softmin gelu selu celu silu prelu rrelu mish swish"
    more = "hardsigmoid hardswish tanhshrink softshrink log1mexp logcosh erfi atan2 argmax sqr tanh2 smoothmax expm"
    words = {*others.split(), *more.split(), *(name for name in (*dir(special), *dir(np)) if name.islower())}
    suggested = {word: told(f"{word}(1 - a)") for word in words - {*CALLABLE}}
    assert [word for word, message in suggested.items() if "Did you mean" in message] == []
    assert "Did you mean" not in told("softmax")


def test_a_thousands_separator_is_offered_both_readings():
    with pytest.raises(cc.InputError, match=r"Write 1000 or 1\.000"):
        cc.Loss.parse("max(0, 1 - z)*1,000")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("sec(tanh(a))", "1/cos(tanh(a))"),
        ("csc(1 + sigmoid(a)) + cot(1 + sigmoid(a))", "(1 + cos(1 + sigmoid(a)))/sin(1 + sigmoid(a))"),
        ("coth(1 + a^2) + csch(1 + a^2)", "1/tanh((1 + a^2)/2)"),
        ("acoth(2 + a^2)", "log((3 + a^2)/(1 + a^2))/2"),
        ("asech(sigmoid(a))", "acosh(1 + exp(-a))"),
    ],
)
def test_reciprocal_functions(typed, meant):
    scores = [-2.0, 0.3, 1.5]
    assert cc.Loss.parse(typed)(1, scores) == pytest.approx(cc.Loss.parse(meant)(1, scores))


def test_logcdf_is_typeset_by_a_name_without_a_subscript():
    assert r"\operatorname{logcdf}(a)" in cc.Loss.parse("-logcdf(z)").latex
