"""A parameter starts at a value that gives a loss, and its slider can pass one that does not."""

import gzip
import json
import pickle
import struct

import numpy as np
import pytest

import calib_core as cc
from calib_core.app.views.costs import Costs
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.panel import Panel
from calib_core.cli import main

ALPHA_LOSS = r"\frac{\alpha}{\alpha-1}(1-\sigma(z)^{1-1/\alpha})"
ANY_BASE = r"\log_b(1+e^{-z})"


@pytest.mark.parametrize(
    ("text", "params"),
    [
        (ALPHA_LOSS, {"alpha": 2}),
        (ANY_BASE, {"b": 2}),
        ("c*exp(-a)/(1 - q)", {"c": 1, "q": 0.5}),
        ("sigmoid(-a)/(1 - q)", {"q": 0.5}),
        ("log(k - 1)*exp(-a)", {"k": 3}),
        ("sqrt(k - 5)*exp(-a)", {"k": 10}),
        ("max(0, 1 - a)^(p/(p - 1))", {"p": 2}),
        ("exp(-a)/(b - c)", {"b": 2, "c": 1}),
        ("log(1 + exp(-a))/((1 - q)*log(b))", {"q": 0.5, "b": 2}),
        ("exp(-a)/((b - 1)(c - 1)(d - 1)(1 - q))", {"b": 2, "c": 2, "d": 2, "q": 0.5}),
        ("log(1 + exp(-a)) + (k - 2)*abs(a)", {"k": 2}),
        (r"\max(0,1-z) - \max(0,s-z)", {"s": 0.5}),
        ("3 + (1 - k)*exp(-a)", {"k": 0.5}),
        ("max(0, 1 - k - a)", {"k": 0.5}),
        ("max(0, abs(1 - a) - ε)", {"epsilon": 0.1}),
        ("log(1 + exp(eps - a))", {"eps": 0.1}),
        ("where(abs(1 - a) < eps, (1 - a)^2/(2*eps), abs(1 - a) - eps/2)", {"eps": 0.1}),
        ("-log(σ(a) + eps)", {"eps": 1e-7}),
        ("-log(1 - min(1 - p, 1 - eps))", {"eps": 1e-7}),
        ("sqrt((1 - a)^2 + eps^2)", {"eps": 1e-7}),
        ("1 - (2*y*p + eps)/(y + p + eps)", {"eps": 1e-7}),
        ("exp(-a)/(eps - 0.5)", {"eps": 1}),
    ],
)
def test_a_parameter_that_cannot_be_one_starts_elsewhere_and_says_so(text, params):
    loss = cc.Loss.parse(text)
    assert loss.params == params == pickle.loads(pickle.dumps(loss)).params
    assert all((f"{name} starts at {value}" in " ".join(loss.notes)) == (value != 1) for name, value in params.items())
    assert cc.calibrate(loss).verdict.calibrated
    assert not any("starts at" in note for note in cc.Loss.parse(text, params).notes)


def test_the_alpha_loss_is_a_function_of_z():
    z = np.array([-2.0, 0.0, 3.0])
    assert cc.Loss.parse(ALPHA_LOSS)(1, z) == pytest.approx(2 * (1 - (1 + np.exp(-z)) ** -0.5))


@pytest.mark.parametrize("text", ["m/(1 + exp(alpha))", "alpha/z^2", "alpha*exp(-z)"])
def test_rival_variables_are_otherwise_not_guessed(text):
    with pytest.raises(cc.InputError, match="Two candidate"):
        cc.Loss.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        "exp(-k*a)",
        "where(k == 1, exp(-a), exp(-a)/(k - 1))",
        "exp(-a) + (k > 1)/(k - 1)",
        "exp(-a)/log(1 + exp(900*k))",
    ],
)
def test_one_is_kept_where_it_works(text):
    loss = cc.Loss.parse(text)
    assert (loss.params, loss.notes) == ({"k": 1}, ())


@pytest.mark.parametrize(
    ("text", "params", "cause"),
    [
        (ALPHA_LOSS, {"alpha": 1}, "alpha = 1 .* divides by alpha - 1"),
        (ANY_BASE, {"b": 1}, r"b = 1 .* divides by log\(b\)"),
        ("phi(z; k=1) = log(k - 1)*exp(-z)", {}, r"k = 1 .* log\(k - 1\) has no finite value"),
        ("exp(-a)/(1 - q)", {"q": 2}, "unbounded below"),
        ("1 - k*a", {}, "unbounded below"),
        ("phi(z; k=2,5) = exp(-k*z)", {}, "decimal comma"),
        ("phi(z; k=log(2)) = exp(-k*z)", {}, "plain number"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(text, params, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.Loss.parse(text, params)


@pytest.mark.parametrize(
    ("text", "params"),
    [
        ("phi(z; k=2) = exp(-k*z)", {"k": 2}),
        ("L(y, t; k = 1/4, c) = c*exp(-k*y*t)", {"k": 0.25, "c": 1}),
        (r"\ell(z; \gamma=\frac12; c_{1}=-3) = (1-z)_+^\gamma + c_1", {"gamma": 0.5, "c_1": -3}),
        (r"\phi_{k=2}(z) = e^{-kz}", {"k": 2}),
    ],
)
def test_a_written_value_is_where_the_slider_starts(text, params):
    assert cc.Loss.parse(text).params == params
    name = next(iter(params))
    assert cc.Loss.parse(text, {name: 3}).params == params | {name: 3}
    assert cc.Loss.parse(cc.Loss.parse(text).source)(1, -1.0) == cc.Loss.parse(text)(1, -1.0)


def test_two_sides_share_a_written_value():
    assert cc.Loss.from_sides("L(t; k=2) = exp(-k*t)", "exp(k*t)").params == {"k": 2}
    with pytest.raises(cc.InputError, match="2 and 3"):
        cc.Loss.from_sides("L(t; k=2) = exp(-k*t)", "L(t; k=3) = exp(k*t)")


def test_the_command_says_so(capsys):
    assert main(["report", ANY_BASE]) == 0
    assert "b starts at 2" in capsys.readouterr().out


def test_lists_of_losses_take_such_a_formula():
    assert Explorer.from_link({"compare": ANY_BASE})[0].losses[1].params == {"b": 2}
    assert Costs().with_losses(["hinge", ALPHA_LOSS]).chosen.params == {"alpha": 2}


@pytest.mark.parametrize(
    ("before", "edited", "params", "noted"),
    [
        ({}, "c*exp(-a)/(k - 1)", {"c": 1, "k": 2}, []),
        ({"c": 3}, "c*max(0, 1 - a)^(k/(k - 1))", {"c": 3, "k": 2}, []),
        ({"c": 3, "k": 2}, "c*exp(-a)/(2 - k)", {"c": 3, "k": 1}, ["k"]),
        ({"c": 3, "k": 2}, "exp(-a)/((2 - k)(3 - c))", {"c": 1, "k": 1}, ["k", "c"]),
        ({"c": 3, "k": 4}, "phi(a; k=2) = c*exp(-k*a)", {"c": 3, "k": 2}, []),
    ],
)
def test_an_edit_keeps_the_values_that_still_work(before, edited, params, noted):
    view = Explorer(loss="c*exp(-k*a)", params=tuple(before.items()))
    assert view.with_loss(edited).chosen.params == params
    assert [note.split()[0] for note in view.values_given_up(view.with_loss(edited))] == noted


def test_an_edit_does_not_keep_a_one_that_nobody_chose():
    assert Explorer(loss="max(0, s - z)").with_loss("max(0, 1 - z) - max(0, s - z)").chosen.params == {"s": 0.5}


def test_a_moved_slider_outranks_a_written_value_until_that_is_edited():
    view = Explorer(loss="phi(z; k=2) = exp(-k*z)").moved({"p.k": 3})
    assert view.with_loss("phi(z; k=2) = 1 + exp(-k*z)").chosen.params == {"k": 3}
    assert view.with_loss("phi(z; k=4) = exp(-k*z)").chosen.params == {"k": 4}


def test_moving_one_parameter_leaves_the_others_still():
    assert Explorer(loss="exp(-a)/(b - c)").moved({"p.c": 0.5}).chosen.params == {"b": 2, "c": 0.5}


def test_the_player_is_told_which_stops_to_pass():
    panel = Panel(Explorer(loss="exp(-a)/(1 - q)"))
    assert panel.sliders[-1].gaps == (1,)
    raw = gzip.decompress(panel.frames({"p.q": (0.5, 0.9, 1.0, 1.1)}))
    assert json.loads(raw[4 : 4 + struct.unpack_from("<I", raw)[0]])["refused"] == [2, 3]
