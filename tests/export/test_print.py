"""Figures for a paper: on Matplotlib's axes, as files, and from the command."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

import calib_core as cc
from calib_core.app.navigation.sitemap import VIEWS
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.panel import Panel
from calib_core.cli import main
from calib_core.export import pgfplots
from calib_core.export.drawing import Drawing
from calib_core.export.labels import in_latex, in_mathtext
from calib_core.export.paper import figure_file

BOUND = cc.cost_bound("squared", cc.CostModel([0, 1.5, 2.2, 5], cc.noise("gaussian"), gamma=2))
CHARTS = [
    (cc.Loss.parse("ramp"), "loss"),
    *((cc.calibrate("truncated hinge"), name) for name in ("psi", "gap", "risk", "infima", "minimizer", "loss")),
    *((BOUND, name) for name in ("psi", "gap", "guarantees")),
    *((cc.link("focal"), name) for name in ("reliability", "link", "inverse", "weight", "risk", "correction")),
    *((cc.multiclass("hinge", "max"), name) for name in ("psi", "triangle")),
]


@pytest.fixture
def ax():
    return Figure().subplots()


def main_line(ax):
    return next(line for line in ax.lines if line.get_label() == "mine")


@pytest.mark.parametrize(("result", "name"), CHARTS)
def test_every_chart_draws_on_the_given_axes_in_the_given_style(ax, result, name):
    assert result.plot(name, ax, c="red", label="mine") is ax
    assert main_line(ax).get_color() == "red"
    ax.legend()
    ax.figure.draw_without_rendering()


@pytest.mark.parametrize(
    ("result", "name", "curve"),
    [
        (cc.calibrate("exponential"), "psi", lambda eps: 1 - np.sqrt(1 - eps**2)),
        (cc.calibrate("squared"), "gap", lambda eta: (2 * eta - 1) ** 2),
        (cc.link("logistic"), "reliability", lambda eta: eta),
        (BOUND, "psi", BOUND.psi),
        (cc.multiclass("hinge", "max"), "psi", lambda eps: np.maximum(0, 2 * eps - 1)),
    ],
)
def test_the_main_line_is_the_quantity(ax, result, name, curve):
    x, y = main_line(result.plot(name, ax, label="mine")).get_data()
    np.testing.assert_allclose(y, curve(x), atol=1e-7)


def test_charts_combine_like_any_plotted_lines(ax):
    ax.set_xlabel("kept")
    for name in ("exp(-a)", "4*max(0, 1 - a)", "logistic"):
        cc.calibrate(name).plot("psi", ax)
    assert [line.get_color() for line in ax.lines] == [line.get_color() for line in Figure().subplots().plot([[0] * 3])]
    assert (ax.get_xlabel(), len(ax.collections)) == ("kept", 0)
    assert ax.get_ylim()[1] > 4


def test_a_mark_is_drawn_only_when_asked_for(ax):
    (dots,) = cc.calibrate("squared").plot("gap", ax, eta=0.9).collections
    np.testing.assert_allclose(dots.get_offsets(), [[0.9, 0.64]])
    with pytest.raises(cc.InputError, match="Choose from: psi, gap"):
        cc.calibrate("squared").plot("phi", ax)


def test_the_rules_for_three_classes_are_told_apart_on_one_pair_of_axes(ax):
    for rule in ("max", "one_vs_all"):
        cc.multiclass("hinge", rule).plot(ax=ax)
    assert {"hinge, max", "hinge, one vs all"} <= set(ax.get_legend_handles_labels()[1])
    with pytest.raises(cc.InputError, match="neither eta nor r"):
        cc.multiclass("hinge").plot(ax=ax, eta=0.3)


def every_chart():
    views = [kind() for kind in VIEWS.values()]
    views = [view.with_key("tab", tab) for view in views for tab in view.options("tab") or [""]]
    return [view for view in views if type(view).__name__ != "Training" or view.tab == "linear"]


@pytest.mark.parametrize("view", every_chart(), ids=lambda view: f"{type(view).__name__} {view.entry('tab')}")
def test_every_chart_of_the_app_can_be_printed_with_the_screens_data(view):
    for chart in Panel(view).scene().charts.values():
        figure = chart.figure()
        drawing = Drawing.of(figure)
        pdf, tex = figure_file(drawing, "pdf"), figure_file(drawing, "tex").decode()
        assert b"/Subtype /Image" not in pdf and b"/Type3" not in pdf
        assert float(re.search(rb"MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(3.3 * 72)
        assert tex.isascii() and "U+" not in tex
        rows, (low, high) = set(tex.splitlines()), chart.y.span
        for trace in (each for each in figure["data"] if "text" not in each["mode"]):
            points = [(x, y) for x, y in zip(trace["x"], trace["y"], strict=True) if low <= y <= high and abs(x) < 9]
            assert {f"{x:.12g} {y:.12g}" for x, y in points} <= rows


@pytest.mark.parametrize(
    ("label", "latex"),
    [
        ("η = P(Y = +1 | x)", r"$\eta = P(Y = +1 \mid x)$"),
        ("H(η) = C⁻ − C*", r"$H(\eta ) = C^{-} - C^{*}$"),
        ("ψ** of hinge", r"$\psi ^{**}$ of hinge"),
        ("cost of a letter γ", r"cost of a letter $\gamma$"),
        ("max(0, 1 - a)^2", r"max(0, 1 {-} a)\textasciicircum{}2"),
        (r"\input{x} $1$ 5%", r"\textbackslash{}input\{x\} \$1\$ 5\%"),
        ("损 é", "{[}U+635F{]} é"),
    ],
)
def test_labels(label, latex):
    assert in_latex(label) == latex


@given(st.text("ab1 \\$%&#_^~{}[]()*+-'|/,:⁻₁′ηε−é", max_size=14))
def test_no_label_breaks_either_typesetter(label):
    latex = in_latex(label)
    commands = set(re.findall(r"\\([A-Za-z]+)", latex))
    assert all(name.startswith("text") or name in ("eta", "varepsilon", "prime", "mid") for name in commands)
    bare = re.sub(r"\\[$%&#_{}]", "", latex)
    assert bare.count("{") == bare.count("}") and bare.count("$") % 2 == 0 and not set(bare) & set("%&#~")
    if label.strip():
        MathTextParser("path").parse(in_mathtext(label))


def test_a_caption_cannot_leave_its_comment():
    figure = Panel(Explorer()).scene().charts["psi"].figure() | {"caption": "a\n\\input{x}\r\\b", "title": "t\n\\c"}
    assert pgfplots.as_file(Drawing.of(figure)).decode().splitlines()[:2] == [r"% t \c", r"% a \input{x} \b"]


@pytest.mark.parametrize("figure", [None, {}, {"data": [{"x": [1]}], "layout": {}}, {"data": 3, "layout": 4}])
def test_other_data_is_refused(figure):
    with pytest.raises(cc.InputError, match="not the data of a figure"):
        Drawing.of(figure)


@pytest.mark.parametrize(
    ("ending", "start"), [("pdf", b"%PDF"), ("PNG", b"\x89PNG"), ("svg", b"<?xml"), ("tex", b"% The best score t*")]
)
def test_the_command(tmp_path, ending, start):
    path = tmp_path / f"figure.{ending}"
    assert main(["figure", "http://localhost:8501/?loss=ramp", str(path), "--chart", "minimizer"]) == 0
    assert path.read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("link", "name", "more", "cause"),
    [
        ("/", "a.jpg", [], "must end in .pdf"),
        ("/nowhere", "a.pdf", [], "must lead to"),
        ("/?loss=max(", "a.pdf", [], "bracket"),
        ("/?eta=7", "a.pdf", [], "eta"),
        ("/costs", "a.pdf", ["--chart", "psi"], "It has: points, bound"),
        ("/", "no/a.pdf", [], "Cannot write"),
    ],
)
def test_the_command_refuses(tmp_path, capsys, link, name, more, cause):
    assert main(["figure", link, str(tmp_path / name), *more]) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_nearly_flat_curve_is_drawn_from_an_offset(tmp_path):
    main(["figure", "/?loss=1000%2B0.0001*max(0,1-a)", str(tmp_path / "risk.tex"), "--chart", "risk"])
    tex = (tmp_path / "risk.tex").read_text("utf-8")
    low, high = map(float, re.search(r"ymin=(\S+), ymax=([^,]+)", tex).groups())
    assert low <= 0 < high < 1e-3 and "1000" in re.search("ylabel=.*", tex)[0]
