"""No two losses in a chart share a name or a line, and a printed chart can do without its marker."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import calib_core as cc
from calib_core.app.navigation.sitemap import VIEWS
from calib_core.app.views.addresses import view_at
from calib_core.app.views.panel import Panel
from calib_core.cli import main
from calib_core.figures.key import key_entries

VARIANTS = "loss=focal&p.p=5&compare=focal&q.1.p=0.5"


@pytest.mark.parametrize(
    ("page", "chart"), [("/", "gap"), ("/", "psi"), ("/", "loss"), ("/probabilities", "reliability")]
)
def test_two_variants_of_one_loss(page, chart):
    traces = Panel(view_at(f"{page}?{VARIANTS}", VIEWS)).scene().charts[chart].traces
    first, second = (next(each for each in traces if each["name"] == f"focal (p = {p})") for p in (5, 0.5))
    assert all(first["line"][part] != second["line"][part] for part in ("color", "dash"))


def test_losses_that_nothing_else_tells_apart():
    hinge = cc.Loss.parse("hinge")
    entries = key_entries([hinge, hinge, hinge.bounded(0.5), cc.Loss.parse("focal")])
    assert [entry.name for entry in entries] == ["hinge, no. 1", "hinge, no. 2", "bounded hinge", "focal"]
    assert len({entry.style for entry in entries}) == 4


@pytest.mark.parametrize("link", ["/?tab=main", "/?tab=more", "/probabilities?tab=main", "/probabilities?tab=link"])
def test_without_its_marker_a_chart_against_eta_does_not_depend_on_the_slider(link):
    one, other = (Panel(view_at(f"{link}&eta={eta}", VIEWS)).scene().charts for eta in (0.3, 0.8))
    for name in one.keys() - {"risk"}:
        np.testing.assert_equal(one[name].unmarked().traces, other[name].unmarked().traces)


def test_the_command_leaves_the_marker_out(tmp_path):
    for flags, is_marked in (([], True), (["--no-marker"], False)):
        main(["figure", "/?loss=squared&eta=0.8", str(tmp_path / "gap.tex"), "--chart", "gap", *flags])
        assert ("only marks" in (tmp_path / "gap.tex").read_text("utf-8")) is is_marked


def test_lines_that_a_notebook_draws_on_one_axes_have_different_names():
    ax, hinge = Figure().subplots(), cc.Loss.parse("hinge")
    for loss in (hinge.bounded(0.2), hinge.bounded(0.5), hinge.with_cut(0.2), hinge.with_cut(0.4)):
        cc.calibrate(loss).plot("gap", ax)
    labels = [label for label in ax.get_legend_handles_labels()[1] if "hinge" in label]
    assert len(set(labels)) == 4 and "0.5" in labels[1]
