import math

import pytest

from calib_core import CATALOG, InputError, Loss, calibrate
from calib_core.theory.checking_formulas import check_formula

ENTROPY = "-eta*log(eta) - (1 - eta)*log(1 - eta)"


def check(loss, quantity, text, threshold=0.5):
    return check_formula(calibrate(loss, threshold), quantity, text)


@pytest.mark.parametrize("entry", [entry for entry in CATALOG if entry.closed_forms], ids=lambda entry: entry.name)
def test_the_catalogues_closed_forms_are_right_and_a_small_change_is_not(entry):
    for quantity, text in entry.closed_forms.items():
        if quantity != "minimizer":
            assert check(entry.name, quantity, text).outcome == "right", quantity
            assert check(entry.name, quantity, f"({text}) + 1e-5").outcome != "right", quantity


@pytest.mark.parametrize(
    ("loss", "quantity", "text"),
    [
        ("squared", "optimal_risk", "4p(1-p)"),
        ("squared", "optimal_risk", "C*(eta) = 4 eta (1 - η)"),
        ("squared", "optimal_risk", r"$C_\varphi^{*}\left(\eta\right) := 4\eta(1-\eta)$"),
        ("squared", "wrong_sign_risk", "C⁻(η) = 1"),
        ("squared", "psi", "psi(theta) = theta^2"),
        ("squared", "psi", "ψ(ε) ≥ ε²"),
        ("squared", "nu", "eps*epsilon"),
        ("squared", "psi", "lambda eps: np.square(eps)"),
        ("exponential", "psi", r"\psi(\varepsilon) = 1-\sqrt{1-\varepsilon^2}"),
        ("logistic", "gap", r"H(\eta)=\ln 2 + \eta\ln\eta + (1-\eta)\ln(1-\eta)"),
        ("hinge", "gap", "2*eta - 1 if eta >= 0.5 else 1 - 2*eta"),
        ("hinge", "gap", "(2*eta - 1)^2/abs(2*eta - 1)"),
        (Loss.parse("k*max(0, 1 - a)", {"k": 3}), "psi", "k eps"),
        (Loss.parse("p*max(0, 1 - a)", {"p": 3}), "gap", "p*abs(2*eta - 1)"),
    ],
)
def test_spellings(loss, quantity, text):
    assert check(loss, quantity, text).outcome == "right"


def test_gamma_is_the_threshold():
    loss = Loss.parse("hinge").cost_weighted(0.3)
    assert check(loss, "gap", "2*abs(eta - gamma)", 0.3).outcome == "right"
    assert check(loss, "gap", "abs(2*eta - 1)", 0.3).outcome == "wrong"


@pytest.mark.parametrize(
    ("loss", "quantity", "text", "factor", "words", "is_bound"),
    [
        ("logistic", "gap", "1 + p*log2(p) + (1-p)*log2(1-p)", 1 / math.log(2), "base-2 logarithms stand in", False),
        ("logistic, base 2", "gap", f"log(2) - ({ENTROPY})", math.log(2), "natural logarithms stand in", True),
        ("hinge", "psi", "eps/2", 0.5, "1/2 times ψ", True),
        ("hinge", "psi", "1.00002*eps", 1.00002, "1.00002 times ψ", False),
        ("hinge", "optimal_risk", "min(eta, 1 - eta)", 0.5, "1/2 times C*", False),
        ("logistic", "optimal_risk", f"-({ENTROPY})", -1, "check its sign", False),
    ],
)
def test_a_constant_factor_is_named(loss, quantity, text, factor, words, is_bound):
    feedback = check(loss, quantity, text)
    assert (feedback.outcome, feedback.factor, feedback.is_bound) == ("factor", pytest.approx(factor), is_bound)
    assert words in feedback.message
    assert ("still a valid" in feedback.message) == is_bound


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("((1 + eps)*log(1 + eps) + (1 - eps)*log(1 - eps))/2", "right"),
        ("eps^2/2 + eps^4/12", "weaker"),
        ("eps^2/2", "weaker"),
        ("0.501*eps^2", "wrong"),
    ],
)
def test_the_outcome_does_not_depend_on_the_losss_size(scale, text, outcome):
    assert check(f"{scale}*log(1 + exp(-a))", "psi", f"{scale}*({text})").outcome == outcome


def test_a_constant_in_the_loss_does_not_loosen_the_check():
    assert check("1e6 + (1 - a)^2", "optimal_risk", "1e6 + 4p(1-p)").outcome == "right"
    assert check("1e6 + (1 - a)^2", "optimal_risk", "1e6 + 3.9p(1-p)").outcome == "wrong"


def test_a_wrong_formula_is_shown_where_it_fails_as_a_bound():
    feedback = check("logistic", "psi", "0.51*eps^2")
    yours, true = 0.51 * feedback.at**2, calibrate("logistic").psi(feedback.at)
    assert yours > true
    assert f"is {yours:.4g}, but ψ is {true:.4g}" in feedback.message


@pytest.mark.parametrize(
    ("loss", "quantity", "text", "words"),
    [
        ("truncated hinge", "psi", "min(3*eps/2, (1 + 3*eps)/4)", "What you typed is ν."),
        ("logistic", "gap", ENTROPY, "What you typed is C*."),
        ("logistic", "gap", f"1 - ({ENTROPY})", "constant term"),
        ("hinge", "psi", "sqrt(eps - 0.5)^2 + 0.5", "your formula is undefined"),
        ("hinge", "psi", "1/0", "Wrong at this point"),
        ("hinge", "psi", "0", "says nothing"),
        ("max(0, -a)", "psi", "eps", "but ψ is 0"),
    ],
)
def test_remarks(loss, quantity, text, words):
    assert words in check(loss, quantity, text).message


@pytest.mark.parametrize(
    ("text", "fault", "words"),
    [
        ("psi(eps) = 1 - sqrt(1 - eps^2", "(1 - eps^2", "character 20"),
        ("ψ(ε) = ε² + q", "q", "q is an unknown name"),
        ("2*eta - 1", "eta - 1", "Write the formula in ε"),
        ("eps + y", "y", "y is an unknown name"),
        ("psi(2*eps) = eps", "2*eps) = eps", "one variable"),
        ("psi(eps) = ", "", "empty"),
        ("eps @ 2", "@ 2", "character 5"),
    ],
)
def test_a_refusal_points_into_the_text_as_typed(text, fault, words):
    with pytest.raises(InputError) as caught:
        check("hinge", "psi", text)
    assert (caught.value.text, text[caught.value.position :]) == (text, fault)
    assert words in str(caught.value)


def test_an_unknown_quantity_is_refused():
    with pytest.raises(InputError, match="optimal_risk"):
        check("hinge", "minimizer", "eta")


@pytest.mark.parametrize(("text", "cause"), [("1 - sqrt(1 - e^2)", "Euler"), ("eps^2/2!!", "Double factorials")])
def test_habits_from_the_blackboard_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        check_formula(calibrate("exponential"), "psi", text)


@pytest.mark.parametrize(("formula", "variable"), [("max(0, eta - a)^p", "x"), ("phi(a) = max(0, eta - x*a)^p", "x1")])
def test_the_variable_has_a_name_when_parameters_take_all_its_spellings(formula, variable):
    feedback = check(formula, "gap", f"abs(2*{variable} - 1)")
    assert feedback.outcome == "right"
    assert variable in feedback.claim.latex
    with pytest.raises(InputError, match=f"typed as {variable}"):
        check(formula, "gap", "abs(2*q - 1)")


def test_the_doubt_about_a_limit_scales_with_the_loss():
    large = Loss.parse("1e9*(sqrt(1 + (pi*a)^2) - pi*a)")
    assert large.curve.doubt > 0
    assert large.normalised().curve.doubt == pytest.approx(large.curve.doubt / 1e9, rel=1e-12, abs=0)
    assert check(large.normalised(), "psi", "1 - sqrt(1 - eps^2)").outcome == "right"
    assert check(large.normalised(), "psi", "1.01 - sqrt(1 - eps^2)").outcome == "wrong"
