"""Results in a notebook, the live panel's Python side, and the example notebook."""

import html
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure

import calib_core as cc

EXAMPLE = Path(__file__).parents[2] / "examples" / "new_loss.ipynb"


def shown(result):
    return html.unescape(result._repr_markdown_())


def test_each_result_shows_its_formula_its_verdict_and_a_table():
    loss = cc.Loss.parse("(1 - a)^2")
    bound = cc.cost_bound(loss, cc.CostModel([1, 5], cc.noise("two_point", 4), gamma=2))
    expected = [
        (loss, "Calibrated (proved)", "| L(+1, t) | 9 | 4 | 1 | 0 | 1 |"),
        (cc.calibrate(loss), "Calibrated (proved)", "| ψ(ε) | 0.0025 | 0.01 | 0.0625 | 0.25 | 0.5625 | 1 |"),
        (cc.link(loss), "proper with the link η = (t + 1)/2", "| best score t* | -0.8 | -0.5 | 0 | 0.5 | 0.8 |"),
        (bound, "is calibrated (proved)", "| 2.25 |"),
        (cc.multiclass(loss, "one_vs_all"), "Calibrated for three classes", "| ψ(ε) | 0.005 | 0.02 | 0.125 | 0.5 |"),
    ]
    for result, verdict, row in expected:
        assert all(part in shown(result) for part in (f"$${loss.latex}$$", verdict, row))
    assert "Not calibrated" in shown(cc.calibrate(loss, 0.3))


def test_a_name_stays_text():
    name = "<img src=x> *a* [b](c) $d$"
    markdown = cc.Loss.from_margin(lambda a: np.exp(-a), name)._repr_markdown_()
    assert not any(part in markdown for part in ("<img", "*a*", "[b]", "$"))


@pytest.mark.parametrize(
    ("what", "link"),
    [
        ("ramp", "/?loss=ramp"),
        (cc.Loss.parse("focal", {"p": 1}), "/?loss=focal&p.p=1"),
        (cc.calibrate("squared", 0.3), "/?loss=squared&gamma=0.3"),
        (cc.link("ramp"), "/probabilities?loss=ramp"),
        (cc.multiclass("ramp", "pairwise"), "/classes?loss=ramp&rule=pairwise"),
        ("https://example.org/calib/costs?sigma=2&lecture=1", "/costs?sigma=2"),
        ("localhost:8501/bound", "/bound"),
        ("costs?sigma=2", "/costs?sigma=2"),
        ("/lessons?lesson=gap", "/lessons?lesson=gap"),
        ("/exercises", "/exercises"),
        ("/training?n=100", "/training?n=100"),
    ],
)
def test_explore_opens_any_page(what, link):
    assert cc.explore(what).link == link


@pytest.mark.parametrize(
    "loss", [cc.Loss.from_margin(lambda a: (1 - a) ** 2), cc.Loss.parse("focal").cost_weighted(1 / 3).bounded(2)]
)
def test_a_loss_that_no_text_gives_is_explored_as_it_is(loss):
    panel = cc.explore(loss, gamma=0.4)
    assert panel.loss(1, 0.3) == loss(1, 0.3)
    assert f'"gap":"{cc.calibrate(loss, 0.4).gap(0.75):.4g}"' in panel._shown["picture"]
    panel.update(loss="hinge")
    assert panel.loss.name == "hinge"


def test_bad_input_changes_nothing():
    panel, seen = cc.explore("focal"), []
    panel.observe(lambda change: seen.append(change["new"]["eta"]), "values")
    for settings in ({"eta": 0.2, "gamma": 7}, {"eat": 0.2}, {"loss": "max("}, {"p": -1}, {"eta": None}):
        with pytest.raises(cc.InputError):
            panel.update(**settings)
    panel.update(eta=0.1)
    assert (seen, panel.link) == ([0.1], "/?loss=focal&eta=0.1")


def test_the_example_notebook_runs(tmp_path):
    notebook = nbformat.read(EXAMPLE, as_version=4)
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    markdown = " ".join(output.data.get("text/markdown", "") for output in outputs)
    assert all(words in markdown for words in ("Calibrated", "The regret bound", "Cost bound"))
    assert (tmp_path / "bound.pdf").read_bytes().startswith(b"%PDF")


def test_limits_that_the_user_has_set_stay():
    ax = Figure().subplots()
    ax.set_xlim(0.1, 0.4)
    cc.calibrate("logistic").plot("psi", ax)
    cc.calibrate("hinge").plot("psi", ax)
    assert ax.get_xlim() == (0.1, 0.4) and ax.get_ylim()[1] >= 1
    ax.set_ylim(0, 0.2)
    cc.calibrate("squared").plot("psi", ax)
    assert ax.get_ylim() == (0, 0.2)
