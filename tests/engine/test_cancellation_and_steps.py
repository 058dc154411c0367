"""Losses whose terms cancel, or that jump: as formulas, and as the callables that people would write."""

import numpy as np
import pytest
from scipy import special

import calib_core as cc
from calib_core.formula.numerics.evaluate import plain
from calib_core.formula.parse import parse_formula
from tests.sample_losses import reference

ETA = np.linspace(0.025, 0.975, 20)


def as_typed_in_numpy(formula):
    tree = parse_formula(formula, ())
    return cc.Loss.from_margin(lambda a: plain(tree, a))


both_ways = pytest.mark.parametrize("make", [cc.Loss.parse, as_typed_in_numpy])


@both_ways
@pytest.mark.parametrize("case", reference("hard_losses"), ids=lambda case: case["formula"])
def test_reference(make, case):
    cal = cc.calibrate(make(case["formula"]))
    np.testing.assert_allclose(cal.optimal_risk(case["eta"]), case["optimal_risk"], rtol=0, atol=case["tolerance"])
    np.testing.assert_allclose(cal.gap(case["eta"]), case["gap"], rtol=0, atol=case["tolerance"])
    assert case["calibrated"] is None or cal.verdict.calibrated is case["calibrated"]
    assert not case.get("convex") or cc.convexity(cal.loss) != "no"
    # Double precision does not reach the ε at which a slow order shows, so a callable may have none.
    if "order" in case and (make is not as_typed_in_numpy or cal.order is not None):
        assert cal.order == pytest.approx(case["order"], abs=0.05)


@pytest.mark.parametrize("k", [1e-2, 1e-4, 1e-7])
@pytest.mark.parametrize(
    "formula",
    [
        "2*log(cosh(k*(1 - a)))/k^2",
        "2*(exp(k*(1 - a)) - k*(1 - a) - 1)/k^2",
        "(1 - exp(-k^2*(1 - a)^2))/k^2",
        "2*(sqrt(1 + k^2*(1 - a)^2) - 1)/k^2",
    ],
)
def test_cancelling_families_tend_to_the_squared_loss(formula, k):
    cal = cc.calibrate(cc.Loss.parse(formula, {"k": k}))
    np.testing.assert_allclose(cal.gap(ETA), (2 * ETA - 1) ** 2, rtol=0, atol=k)
    assert (cal.verdict.calibrated, cal.order) == (True, 2)


@pytest.mark.parametrize("offset", [0.5, 3, 200])
@pytest.mark.parametrize("k", [1, 1.7, 0.003])
def test_digits_lost_far_out_are_not_taken_for_a_change(k, offset):
    cal = cc.calibrate(f"sqrt(1 + ({k}*a)^2) - {k}*a + {offset}")
    np.testing.assert_allclose(cal.gap(ETA), 1 - 2 * np.sqrt(ETA * (1 - ETA)), rtol=0, atol=1e-9)


@both_ways
@pytest.mark.parametrize("width", [1, 0.1, 0.3, 250, "(1/7)"])
def test_both_labels_get_the_lower_step_on_an_edge(make, width):
    n = np.arange(3.0)[:, None]
    likelier = np.maximum(ETA, 1 - ETA)
    expected = (likelier * np.maximum(0, 1.5 - n) + (1 - likelier) * (1.5 + n)).min(axis=0)
    cal = cc.calibrate(make(f"max(0, 1.5 - floor(a/{width}))"))
    np.testing.assert_allclose(cal.optimal_risk(ETA), expected, rtol=0, atol=1e-12)
    np.testing.assert_allclose(cal.conditional_risk(ETA, cal.minimizer(ETA)), expected, rtol=0, atol=1e-12)
    assert cal.verdict.calibrated is True


def test_steps_that_are_capped_leave_no_doubt():
    assert cc.calibrate("min(5, ceil(2*max(0, -870*a))) + (1 - a)^2").verdict.basis == "numerical"


def test_a_cusp_between_two_floats_is_reached():
    assert cc.calibrate("abs(a^2 - 2)^0.1").optimal_risk(0.7) == 0


def test_a_cusp_at_the_open_end_of_a_step_is_reached():
    cal = cc.calibrate("abs(1 - a)^0.25 + 3*(a <= 1)")
    assert cal.optimal_risk(0.9) == pytest.approx(0.1 * (2**0.25 + 3), abs=1e-12)
    assert cal.conditional_risk(0.9, cal.minimizer(0.9)) == pytest.approx(cal.optimal_risk(0.9), abs=1e-12)


def test_a_slope_that_no_value_shows_does_not_vouch_for_a_flat_gap():
    assert cc.calibrate("max(1 - exp(-1e4*(1 - a)^2), -40*a)").verdict.basis == "undecided"


@both_ways
def test_a_single_round_score_is_found(make):
    cal = cc.calibrate(make("where(a == 0.5, 0, 1)"))
    assert (cal.optimal_risk(0.8), cal.minimizer(0.8)) == pytest.approx((0.2, 0.5))


@both_ways
@pytest.mark.parametrize("formula", ["exp(-a) + 0.001*log(abs(a^2 - 2))", "(1 - a)^2 + 0.01*log(abs(a - 0.731))"])
def test_a_faint_pole_is_refused(make, formula):
    with pytest.raises(cc.InputError, match="unbounded below"):
        make(formula)


@pytest.mark.parametrize(
    "formula", ["min(max(0, 0.5 + floor(1.1*(1 - a))), 0.0002*softplus(-a))", "acosh(1 + 0.001*(0.5 - a)^2)"]
)
def test_a_jump_or_a_kink_is_no_pole(formula):
    assert min(cc.Loss.parse(formula).curve.lowest) == 0


@pytest.mark.parametrize("k", [0.34, 1, 4.4])
@pytest.mark.parametrize(
    "function",
    [
        lambda a: np.log(np.cosh(0.1 * (1 - a))),
        lambda a: -np.log((1 + np.tanh(a)) / 2),
        lambda a: -np.log(0.5 + 0.5 * special.erf(a / np.sqrt(2))),
    ],
)
def test_rounding_is_no_evidence_against_a_callable(function, k):
    loss = cc.Loss.from_margin(lambda a: function(k * a))
    assert (cc.calibrate(loss).verdict.calibrated, cc.convexity(loss)) == (True, "numerical")


@pytest.mark.parametrize("formula", ["-log((1+tanh(a))/2)", "-log((1 + erf(a/sqrt(2)))/2)", "-log(0.5 + 0.5*erf(a))"])
def test_convex_however_it_is_typed(formula):
    assert cc.convexity(formula) == "proved"


@both_ways
def test_a_gap_below_rounding_is_not_called_zero(make):
    assert cc.calibrate(make("2000*(a == 0) + 0.004*(1 - 0.01*a)^2")).verdict.calibrated is not False


def test_a_limit_of_zero_is_zero():
    assert cc.calibrate("DWD").optimal_risk(1) == 0


def test_values_far_out_stay_in_range():
    assert cc.Loss.parse("acos(tanh(a))")(1, [-1e4, 1e4]) == pytest.approx([np.pi, 0])


@pytest.mark.parametrize(
    "pole",
    [
        "0.01*log(a^2 - 0.6*a + 0.09)",
        "0.001*log(a^4 - 4*a^2 + 4)",
        "0.001*log(9*a^2 - 6*a + 1)",
        "0.01*log(a^2 - 2*sqrt(2)*a + 2)",
        "0.001*log(1 - sin(min(max(a, 0), 3)))",
        "0.001*log(a^4 + 2.8*a^3 + 2.94*a^2 + 1.372*a + 0.2401)",
        "-1e-20/(a^2 - 0.6*a + 0.09)",
    ],
)
def test_a_pole_at_a_zero_that_is_only_touched_is_refused(pole):
    with pytest.raises(cc.InputError, match="unbounded below"):
        cc.Loss.parse(f"exp(-a) + {pole}")


def test_a_dip_that_stays_clear_of_zero_is_no_pole():
    loss = cc.Loss.parse("1 + 0.01*log(a^2 - 0.6*a + 0.09 + 1e-12)")
    assert min(loss.curve.lowest) == pytest.approx(1 + 0.01 * np.log(1e-12), abs=1e-6)


@pytest.mark.parametrize(
    ("formula", "score"),
    [
        ("exp(-a) - 0.5*exp(-1e5*(a^2 - 2.74*a + 1.8769))", 1.37),
        ("exp(-a) - 0.5*exp(-1e9*(a^2 - 2.74*a + 1.8769))", 1.37),
        ("softplus(-a) - 0.3*sin(a)^1000000*(abs(a - 1.5) < 1)", np.pi / 2),
    ],
)
def test_a_narrow_well_at_such_a_zero_is_found(formula, score):
    cal = cc.calibrate(formula)
    assert cal.optimal_risk(0.85) == pytest.approx(cal.conditional_risk(0.85, score), abs=1e-6)
    assert cc.convexity(formula) == "no"


@both_ways
@pytest.mark.parametrize("formula", ["exp(-a) + 0.1*(a - floor(a))", "min(2, max(0, 1 - a) + 0.3*(ceil(a) - a))"])
def test_a_sawtooth_is_no_pole(make, formula):
    assert min(make(formula).curve.lowest) >= 0


@both_ways
@pytest.mark.parametrize("formula", ["sqrt(a*a + 4) - a", "cosh(a) - sinh(a)", "sqrt(abs(a^2 - 0.2*a + 0.01))"])
def test_rounding_makes_no_bulge(make, formula):
    assert cc.convexity(make(formula)) != "no"


@both_ways
@pytest.mark.parametrize("formula", ["sigmoid(-a - 15)", "erfc(a + 4)", "min(1e7, exp(-a))", "max(0, 3 - floor(40*a))"])
def test_a_bulge_counts_however_high_up(make, formula):
    assert cc.convexity(make(formula)) == "no"


@pytest.mark.parametrize(
    ("formula", "proved"), [("exp(-a) + 1e-16*abs(a)", False), ("where(a < 0, 1 - a*log(2), 2^(-a))", True)]
)
def test_only_a_smooth_joint_is_proved_calibrated(formula, proved):
    assert (cc.calibrate(formula).verdict.basis == "proved") is proved


def test_a_kink_under_a_root_keeps_its_digits():
    cal = cc.calibrate("sqrt(a^2 - 2*a + 1)")
    np.testing.assert_allclose(cal.gap(ETA), np.abs(2 * ETA - 1), rtol=0, atol=1e-12)
    assert cal.order == 1


def test_a_missing_case_is_named():
    with pytest.raises(cc.InputError, match="no condition covers"):
        cc.Loss.parse("{x<1: 1-x}")


def test_a_callables_pole_is_refused_wherever_it_lies():
    for at in np.random.default_rng(0).uniform(0.05, 9, 40):
        with pytest.raises(cc.InputError, match="unbounded below"):
            cc.Loss.from_margin(lambda a, at=at: np.exp(-a) + 0.001 * np.log(np.abs(a * a - at) + 1e-300))
