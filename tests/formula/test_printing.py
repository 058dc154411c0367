"""Printed trees look as one would write them, and read back as the same function."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calib_core._util.errors import InputError
from calib_core.formula.parse import parse_formula
from calib_core.formula.printing import to_latex, to_text
from calib_core.formula.tree import Number, Parameter, Variable, call
from tests.formula.exact_trees import ARITY
from tests.formula.plain_evaluator import assert_same_function

NAMES = (
    *("c", "m", "z", "s", "a", "t", "f", "x", "h", "I", "E", "alpha", "sigma", "lambda", "Phi"),
    *("ka", "yt", "c_1", "w_pos", "margin", "my_long_name"),
)
PARAMS = {name: 0.37 + 0.11 * index for index, name in enumerate(NAMES)}
NUMBERS = (0.0, 1.0, 2.0, -1.0, 0.5, -0.25, 25.0, 1e-12, 2.5e20, math.e, math.pi)
# LaTeX spells these two out, which changes their rounding.
EXACT_OPS = sorted(set(ARITY) - {"expm1", "log1p"})


def trees(variable):
    leaves = st.sampled_from([variable] * 12 + [*map(Number, NUMBERS), *map(Parameter, NAMES)])
    ops = st.sampled_from(EXACT_OPS + ["mul", "div", "pow", "neg", "sub", "where"] * 5)

    def calls(args):
        return st.builds(lambda op, *three: call(op, *three[: ARITY[op]]), ops, args, args, args)

    shallow = leaves | calls(leaves)
    return calls(shallow | calls(shallow)).map(lambda tree: call("add", tree, variable))


@settings(max_examples=120)
@given(trees(Variable("a")) | trees(Variable("t")) | trees(call("sub", Variable("y"), Variable("t"))))
def test_printed_trees_read_back(tree):
    for printed in (to_text(tree), to_latex(tree), to_text(tree, head=True), to_latex(tree, head=True)):
        assert_same_function(parse_formula(printed), tree, PARAMS)


@pytest.mark.parametrize(
    ("typed", "text", "latex"),
    [
        ("((1-z))_+^2", "max(0, 1 - a)^2", r"\max(0, 1 - a)^{2}"),
        ("max(0,1-a,1-2a)", "max(0, 1 - a, 1 - 2*a)", r"\max(0, 1 - a, 1 - 2 a)"),
        ("1/(1+e^(γa))", "1/(1 + exp(gamma*a))", r"\frac{1}{1 + e^{\gamma a}}"),
        ("log1p(expm1(a))", "log1p(expm1(a))", r"\ln\left(1 + \left(e^{a} - 1\right)\right)"),
        ("where(a<=0,1,0)", "1[a <= 0]", r"\mathbf{1}\left[a \le 0\right]"),
        (
            "0 if a>1 else 1-a",
            "where(a > 1, 0, 1 - a)",
            r"\begin{cases} 0 & \text{if } a > 1 \\ 1 - a & \text{otherwise} \end{cases}",
        ),
        ("phi(z) = a - z", "phi(z) = a - z", r"\varphi(z) = a - z"),
        ("L(y,t) = t^2", "L(y, t) = t^2", "L(y, t) = t^{2}"),
    ],
)
def test_appearance(typed, text, latex):
    tree = parse_formula(typed)
    assert (to_text(tree), to_latex(tree)) == (text, latex)


def test_the_left_hand_side_can_be_asked_for_or_left_out():
    assert to_text(Variable("a"), head=True) == "phi(a) = a"
    assert to_text(Variable("t"), head=False) == "t"


def test_a_name_cannot_carry_markup():
    with pytest.raises(InputError):
        to_latex(Parameter(r"x}\href{u}{v"))
