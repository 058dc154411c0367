"""Settings as symbols, whole series, and LaTeX that fits its line."""

import re

import pytest
import sympy as sp
from pytest import approx

import calib_core as cc
from calib_core.symbolic import line_breaking

ETA, EPS, B, GAMMA, RHO, P = sp.symbols("eta epsilon B gamma rho p")


def test_a_series_keeps_the_terms_that_vanish_at_the_present_value():
    fourth = cc.exact(cc.Loss.parse("max(0,1-a)^p", {"p": 2})).series(4).expand().coeff(EPS, 4)
    assert sp.simplify(fourth - P * (P - 2) * (3 * P - 1) / (24 * (P - 1) ** 3)) == 0


def test_a_parameter_named_like_the_threshold_is_kept_apart_from_it():
    loss = cc.Loss.parse(r"\max(0,\gamma-z)^2", {"gamma": 2}).cost_weighted(0.3)
    found = cc.exact(loss, 0.3, symbolic_settings=True)
    assert float(found.minimizer.subs({ETA: 0.75, GAMMA: 0.3, "gamma_0": 2})) == approx(1.5)
    assert "γ₀ is the loss's own parameter" in found.blackboard.text


@pytest.mark.parametrize(("symbolic", "bound"), [(True, B), (False, sp.Rational(17, 10))])
def test_the_bounded_exponential(symbolic, bound):
    psi = cc.exact(cc.Loss.parse("exponential").bounded(1.7), symbolic_settings=symbolic).psi
    assert psi.args[-1].expr == 1 - sp.cosh(bound) + EPS * sp.sinh(bound)


def test_a_flip_rate_stays_a_symbol_only_on_request():
    loss = cc.Loss.parse("squared").with_label_noise(0.2, 0.2)
    assert sp.expand(cc.exact(loss, symbolic_settings=True).psi - (1 - 2 * RHO) ** 2 * EPS**2) == 0
    assert cc.exact(loss).psi == 9 * EPS**2 / 25


@pytest.fixture(scope="module")
def weighted_board():
    return cc.exact("nn.BCEWithLogitsLoss(pos_weight=torch.tensor(3.0))").blackboard


def test_the_latex_says_which_labels_it_uses(weighted_board):
    assert "The label $y$ is $0$ or $1$ here" in weighted_board.latex
    assert "The label $y$ is $-1$ or $+1$" in cc.exact("hinge").blackboard.latex


def test_long_displays_are_broken_and_lose_nothing(weighted_board):
    lines = [line.latex for step in weighted_board.steps for line in step.lines]
    assert max(line_breaking._width(line_breaking._read(line)) for line in lines) > 400
    for line in lines:
        displays = line_breaking.fitted(line, {})
        rows = [row for each in displays for row in re.split(r"\\\\\n|\\(?:begin|end)\{aligned\}", each)]
        assert all(line_breaking._width(line_breaking._read(row)) < 365 for row in rows if row.strip())
        for part in (r"\ln", r"\frac", r"\sqrt"):
            assert "".join(displays).count(part) == line.count(part)


def test_a_case_on_its_own_line_says_that_the_earlier_ones_come_first(weighted_board):
    assert r"0 \quad \text{otherwise, if } \eta \le \frac{1}{2}" in re.sub(r" +", " ", weighted_board.latex)


def test_no_fraction_stands_within_a_fraction():
    psi = cc.exact(cc.Loss.parse("(p-y)^2").bounded(1), symbolic_settings=True).psi.args[-1].expr
    assert all(each.is_Integer for part in sp.fraction(psi) for each in part.atoms(sp.Rational))
