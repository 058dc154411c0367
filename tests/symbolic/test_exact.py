"""Exact formulas, against reference values, the catalogue, hand calculations and the engine."""

import itertools
import time
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import calib_core as cc
from calib_core.app.runtime import limits
from calib_core.app.views.derivation import blackboard
from calib_core.symbolic import deriving, formulas
from calib_core.symbolic.printing import printed
from calib_core.theory.closed_forms import closed_forms
from tests.sample_losses import margin_formulas, reference

ETA, EPS, T, R = sp.symbols("eta epsilon t r")
HALF = sp.S.Half


def at(formula, x, values, params=None):
    """By SymPy's own evaluation, which the product does not use."""
    formula = formula.subs({name: sp.nsimplify(value) for name, value in (params or {}).items()})
    return np.array([float(formula.subs(x, sp.Rational(str(value))).evalf(30)) for value in values])


@pytest.mark.parametrize("case", reference("exact"), ids=lambda case: case["text"])
def test_reference_case(case):
    found = cc.exact(cc.Loss.parse(case["text"], case["params"]))
    assert (found.psi is not None) == case["closed_form"] == (found.parametric is None)
    if case["closed_form"]:
        np.testing.assert_allclose(at(found.psi, EPS, case["eps"], case["params"]), case["psi"], rtol=0, atol=1e-10)
    else:
        scores = [sp.nsolve(found.parametric.eps - eps, T, 0.3) for eps in case["eps"]]
        np.testing.assert_allclose(at(found.parametric.psi, T, scores), case["psi"], rtol=0, atol=1e-10)
    for power, expected in case.get("series", {}).items():
        difference = sp.expand(found.series(4)).coeff(EPS, int(power)) - sp.sympify(expected)
        assert abs(difference.evalf(40)) < 1e-30


@pytest.mark.parametrize("entry", [each for each in cc.CATALOG if each.closed_forms], ids=lambda entry: entry.name)
def test_the_catalogues_closed_forms(entry):
    loss, x = cc.Loss.parse(entry.name), [0.07, 0.31, 0.62, 0.93]
    found = cc.exact(loss)
    for form in closed_forms(loss):
        variable = EPS if form.quantity in ("nu", "psi") else ETA
        np.testing.assert_allclose(at(getattr(found, form.quantity), variable, x, loss.params), form(x), atol=1e-12)
    assert set(found.valid_for) == set(loss.params)


@pytest.mark.parametrize(
    ("loss", "quantity", "text"),
    [
        ("exp(-a)", "psi", "1 - sqrt(1 - ε^2)"),
        ("exp(-a)", "optimal_risk", "2*sqrt(η*(1 - η))"),
        ("exp(-a)", "minimizer", "log(η/(1 - η))/2"),
        ("exp(-a)", "regret_bound", "sqrt(r*(2 - r))"),
        ("logistic", "optimal_risk", "-η*log(η) - (1 - η)*log(1 - η)"),
        ("logistic", "psi", "((1 + ε)*log(1 + ε) + (1 - ε)*log(1 - ε))/2"),
        ("hinge", "optimal_risk", "2*min(η, 1 - η)"),
        ("hinge", "gap", "abs(2*η - 1)"),
        ("(y - p)^2", "gap", "(2*η - 1)^2/4"),
        ("smooth hinge", "psi", "ε^2/(1 + ε)"),
        ("Matsushita", "minimizer", "(2*η - 1)/(2*sqrt(η*(1 - η)))"),
    ],
)
def test_a_formula_looks_as_a_paper_would_print_it(loss, quantity, text):
    assert printed(getattr(cc.exact(loss), quantity)).text == text


@pytest.mark.parametrize("gamma", [Fraction(3, 10), Fraction(1, 3), Fraction(6, 7)])
def test_cost_weighted_forms(gamma):
    g = sp.Rational(*gamma.as_integer_ratio())
    hinge, exponential = (
        cc.exact(cc.Loss.parse(name).cost_weighted(float(gamma)), float(gamma)) for name in ("hinge", "exponential")
    )
    assert (hinge.gap, hinge.psi) == (2 * sp.Abs(ETA - g), EPS)
    expected = 2 * (sp.sqrt((1 - g) * ETA) - sp.sqrt(g * (1 - ETA))) ** 2
    assert all(abs((exponential.gap - expected).subs(ETA, sp.Rational(n, 11)).evalf(40)) < 1e-30 for n in (1, 5, 9))


@pytest.mark.parametrize(
    ("text", "params", "ranges", "psi"),
    [
        ("truncated hinge", {}, {"c": sp.Interval(1, 2)}, EPS),
        ("truncated hinge", {"c": 0.5}, {"c": sp.Interval.Lopen(0, 1)}, sp.Symbol("c") * EPS),
        ("max(0, c - k*a)", {"c": 2, "k": 3}, dict.fromkeys("ck", sp.Interval.open(0, sp.oo)), sp.Symbol("c") * EPS),
    ],
)
def test_parameters_stay_symbols_within_a_stated_range(text, params, ranges, psi):
    found = cc.exact(cc.Loss.parse(text, params))
    assert (found.valid_for, found.psi) == (ranges, psi)
    assert found.blackboard.steps[0].title == "Where this holds"


def test_a_parameter_with_an_awkward_value_is_derived_as_a_symbol():
    found = cc.exact(cc.Loss.parse("max(0, 1 - a)^p", {"p": 2.34567}))
    assert found.valid_for == {"p": sp.Interval.open(1, sp.oo)}
    assert at(found.psi, EPS, [0.3], {"p": 2}) == pytest.approx(0.09)


def test_a_parameter_at_a_turning_point_keeps_its_value_and_says_so():
    found = cc.exact("max(0, 1 - a)^p")
    assert (found.psi, found.valid_for, found.blackboard.steps[0].lines[0].text) == (EPS, {}, "p = 1")


@settings(max_examples=15)
@given(st.lists(st.integers(0, 12), min_size=5, max_size=5), st.sampled_from([Fraction(1, 2), Fraction(2, 7)]))
def test_any_piecewise_linear_loss_is_exact_in_rationals(heights, gamma):
    knots, heights = [-2, -1, 0, 1, 2], [Fraction(height, 4) for height in heights]
    slopes = [after - before for before, after in itertools.pairwise(heights)]
    ramps = (f" + ({slope})*min(1, max(0, a - ({knot})))" for knot, slope in zip(knots, slopes, strict=False))
    if len(set(heights)) == 1:
        return
    found = cc.exact(f"{heights[0]}{''.join(ramps)}", float(gamma))
    assert not any(formula.atoms(sp.Float) for formula in (found.minimizer, found.optimal_risk, found.gap, found.psi))
    for eta in (Fraction(1, 13), Fraction(5, 11), Fraction(8, 9)):
        risks = {t: eta * heights[2 + t] + (1 - eta) * heights[2 - t] for t in knots}
        wrong = min(risk for t, risk in risks.items() if t * (eta - gamma) <= 0)
        assert found.optimal_risk.subs(ETA, eta) == min(risks.values())
        assert found.gap.subs(ETA, eta) == wrong - min(risks.values())
        assert risks[int(found.minimizer.subs(ETA, eta))] == min(risks.values())


def test_a_stretch_too_short_for_any_grid_is_found():
    found = cc.exact("max(1 - 1.000001*a, 1 - a, 0)")
    assert found.psi.subs(EPS, sp.Rational(1, 2000001)) == 0 < found.psi.subs(EPS, sp.Rational(1, 2000000))


@settings(max_examples=12)
@given(margin_formulas(), st.sampled_from([0.5, 0.3]))
def test_whatever_is_given_agrees_with_the_engine(formula, gamma):
    loss = cc.Loss.parse(formula.format(a="a")).cost_weighted(gamma)
    found, cal, x = cc.exact(loss, gamma, seconds=3), cc.calibrate(loss, gamma), [0.083, 0.41, 0.777]
    assert found.blackboard.steps or found.blackboard.remarks
    for name, variable in (("optimal_risk", ETA), ("gap", ETA), ("psi", EPS)):
        if (expr := getattr(found, name)) is not None:
            np.testing.assert_allclose(at(expr, variable, x), getattr(cal, name)(x), atol=1e-6 * loss.curve.scale)


def test_a_formula_that_the_engine_contradicts_is_not_given(monkeypatch):
    slightly_off = sp.Piecewise((EPS**2, sp.Rational(99, 100) > EPS), (EPS**2 + sp.Rational(1, 10**5), True))
    monkeypatch.setattr(formulas.Formulas, "psi", lambda _: slightly_off)
    found = cc.exact("squared")
    assert (found.psi, found.nu) == (None, EPS**2)
    assert "No closed form was found for ψ." in found.blackboard.remarks


def test_series():
    assert cc.exact("logistic").series(6) == EPS**2 / 2 + EPS**4 / 12 + EPS**6 / 30
    assert cc.exact("hinge").series(4) == EPS
    quartic = cc.exact("(1 - a)^2 + (1 - a)^4")  # φ′(0)²/(2φ″(0)) = 36/28
    assert (quartic.psi, quartic.series(3), quartic.series(1)) == (None, 9 * EPS**2 / 7, 0)
    assert cc.exact("1 - a + abs(a)^3/3").series(2) is None  # ψ = (2/3)·ε^1.5
    with pytest.raises(cc.InputError, match="degree"):
        quartic.series(99)


@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        (cc.Loss.from_margin(lambda a: np.exp(-a)), "Python function"),
        ("max(0, 1 - a)^1.23456789", "two decimals"),
        ("max(1 - a, exp(-2*a)/2)", "corner whose place has no closed form"),
        ("min(5, max(0, 1 - floor(100*a)/100))", "more than 60 corners"),
    ],
)
def test_no_formula_comes_with_its_reason(loss, cause):
    found = cc.exact(loss)
    assert (found.psi, found.series(2), found.blackboard.steps) == (None, None, ())
    assert cause in found.blackboard.text


def test_a_constant_with_many_decimals_does_not_become_a_huge_power():
    found = cc.exact(cc.Loss.parse("exp(-1.264*a) + 0.5*(1 - exp(-1.3*(a + 1.77)^2))").cost_weighted(0.3), 0.3)
    assert found.blackboard.is_complete and found.parametric


def endless(*_):
    while True:
        time.sleep(0.01)


def test_what_was_found_in_time_is_kept(monkeypatch):
    cc.exact("squared")
    monkeypatch.setattr(formulas.Formulas, "nu", endless)
    monkeypatch.setattr(deriving.Work, "parametric", endless)
    found = cc.exact("squared", seconds=3)
    assert (found.gap, found.psi, found.blackboard.is_complete) == ((2 * ETA - 1) ** 2, None, False)
    assert "ν was stopped after 1.5 s" in found.blackboard.text and "stopped after 3 s" in found.blackboard.text
    assert "H(η)" in found.blackboard.text


def test_a_derivation_that_had_no_processor_is_not_remembered(monkeypatch):
    loss = cc.Loss.parse("(1.25 - a)^2")
    with monkeypatch.context() as busy:
        busy.setattr(limits, "SECONDS_TO_DERIVE", 0.4)
        busy.setattr(formulas.Formulas, "optimal_risk", endless)
        assert "The server was busy" in blackboard(loss, 0.5).text
    assert blackboard(loss, 0.5).is_complete


def test_the_steps_of_a_smooth_loss_and_of_one_with_corners():
    smooth, cornered = (cc.exact(name).blackboard for name in ("exponential", "hinge"))
    assert [step.title for step in smooth.steps][:3] == ["The conditional risk", "Its derivative", "The best score"]
    assert [line.text for line in cornered.steps[1].lines] == ["C(η, -1) = 2*η", "C(η, 0) = 1", "C(η, 1) = 2 - 2*η"]
    assert r"\[ \psi(\varepsilon) = \nu(\varepsilon) = 1 - \sqrt{1 - \varepsilon^{2}} \]" in smooth.latex
    assert smooth.latex.isascii() and "checked numerically" in smooth.text


@pytest.mark.parametrize("gamma", [0.3, 0.33, 0.7])
def test_a_gap_that_jumps_at_the_threshold(gamma):
    found, cal = cc.exact("max(0, 1-a, 1-2*a)", threshold=gamma), cc.calibrate("max(0, 1-a, 1-2*a)", gamma)
    eta = [0.1, round(gamma - 1e-3, 3), round(gamma + 1e-3, 3), 0.9]
    np.testing.assert_allclose(at(found.gap, ETA, eta), cal.gap(eta), atol=1e-12)
    assert found.psi is not None


def test_a_psi_with_several_cases_has_its_inverse():
    assert cc.exact("max(0, 1-2*a, 0.5-0.5*a)").regret_bound == sp.Min(3 * R / 2, 2 * R / 3 + sp.Rational(1, 3))
    bent = "max(0, 1-a) + max(0, 1-a)^2"
    r = [0.01, 0.3, 1.5]
    np.testing.assert_allclose(at(cc.exact(bent).regret_bound, R, r), cc.calibrate(bent).regret_bound(r), atol=1e-6)
    assert "inverse of ψ" in " ".join(cc.exact("logistic").blackboard.remarks)


def test_no_power_of_zero_is_left():
    found = cc.exact(cc.Loss.parse("max(0, 1-a)^p", {"p": 0.5}))
    assert (found.psi, found.regret_bound) == (EPS, R) and "0^" not in found.blackboard.text


def test_a_range_leaves_out_the_value_at_which_a_formula_divides_by_zero():
    found = cc.exact(cc.Loss.parse("max(0, 1-a) + k*max(0, 3-a)", {"k": 0.5}))
    assert 0.5 in found.valid_for["k"] and -HALF not in found.valid_for["k"]


def test_long_integers_are_printed_whole():
    assert printed(-sp.Rational(5830596262480205997, 7) * EPS) == (
        r"-\frac{5830596262480205997 \, \varepsilon}{7}",
        "-5830596262480205997*ε/7",
    )


def test_the_latex_states_the_loss_and_the_ranges():
    latex = cc.exact("exp(-a) + 0.5*softplus(a)").blackboard.latex
    assert latex.isascii() and r"\paragraph{The loss.}" in latex and "surrogate regret is $r$" in latex
    assert r"For $0 < \varepsilon < \frac{7}{5}$: $\nu$ is" in cc.exact("hinge", threshold=0.3).blackboard.latex
    assert "t from 0 to about 0.69315" in cc.exact("exp(-a) + 0.5*a").blackboard.text
