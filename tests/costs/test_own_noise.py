"""Noise from a SciPy distribution or a sample, in Python and pasted on the cost page."""

import pickle

import numpy as np
import pytest
from scipy import stats

import calib_core as cc
from calib_core.app.navigation.sitemap import snippet_of
from calib_core.app.views.costs import TABS, Costs
from calib_core.app.views.panel import Panel
from calib_core.app.views.residuals import pasted

H = np.array([-30, -3, 0.2, 0.5, 0.9, 4, 11])


def model(source, **shape):
    return cc.CostModel(H, cc.noise(source, 1.3, **shape), 0.5)


@pytest.mark.parametrize(
    ("law", "family", "shape"),
    [
        (stats.norm(7, 3), "gaussian", {}),
        (stats.norm, "gaussian", {}),
        (stats.Normal(mu=1, sigma=2), "gaussian", {}),
        (stats.uniform(2, 5), "uniform", {}),
        (stats.laplace(), "laplace", {}),
        (stats.t(2.1), "student_t", {"df": 2.1}),
        (stats.lognorm(1.5), "lognormal", {"s": 1.5}),
        (stats.bernoulli(0.5), "two_point", {}),
        (stats.rv_discrete(values=([0.25, 4.0], [0.5, 0.5])), "two_point", {}),
        ([10, 14, 14, 10], "two_point", {}),
    ],
)
def test_a_law_that_is_also_a_family_gives_its_closed_form(law, family, shape):
    own, known = model(law), model(family, **shape)
    np.testing.assert_allclose(own.lesser_cost, known.lesser_cost, rtol=1e-8, atol=1e-14)
    np.testing.assert_allclose(own.sample(50).z, known.sample(50).z, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("law", [stats.gumbel_r(), stats.pareto(3.5), stats.beta(0.5, 2), stats.poisson(2.5)])
def test_other_laws_match_scipys_own_expectation(law):
    mean, step = law.mean(), law.std() / 1.3
    cuts = mean + (0.5 - H[1:-1]) * step
    with np.errstate(over="ignore"):
        expected = [law.expect(lambda z, cut=cut: np.maximum(z - cut, 0)) / step for cut in cuts]
    np.testing.assert_allclose(model(law).eta_pos[1:-1], expected, rtol=0, atol=1e-6)


def test_a_sample_is_centred_scaled_and_averaged_exactly():
    sample = 1e6 + np.random.default_rng(0).exponential(5, 400).round(1)
    z = H[:, None] + 1.3 * (sample - sample.mean()) / sample.std()
    own = model(sample)
    np.testing.assert_allclose(own.eta_pos, np.maximum(z - 0.5, 0).mean(axis=1), atol=1e-9)
    np.testing.assert_allclose(own.eta_neg, np.maximum(0.5 - z, 0).mean(axis=1), atol=1e-9)
    assert pickle.loads(pickle.dumps(own)) == own == model(sample[::-1, None]) != model(sample[1:])
    with pytest.raises(cc.InputError, match="sub-Gaussian"):
        cc.guarantee(cc.cost_bound("squared", own), "B")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (stats.cauchy(), "infinite or undefined variance"),
        (stats.t(2), "infinite or undefined variance"),
        (stats.t, "with its parameters"),
        (stats.norm(0, -1), "not valid"),
        (stats.norm([0, 1]), "one distribution"),
        (stats.multivariate_normal([0, 0]), "one variable"),
        (stats.bernoulli(1), "constant"),
        ([3, 3, 3], "constant"),
        (["1", "two"], "not text"),
        ("1, 2, 3", "no noise family"),
        ([1, np.nan], "residual"),
        ([[1, 2], [3, 4]], "flat list"),
        ([[1, 2], [3]], "flat list"),
        ([], "flat list"),
        (2.0, "flat list"),
    ],
)
def test_refusals(source, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.noise(source)


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -2 0.25",
        "1.5,-2,0.25",
        "1.5, -2, 0.25,",
        "1,5\r\n-2\r\n0,25\r\n",
        "1,5; −2; 0,25",
        "1.5\t-2\t2.5e-1",
        "array([ 1.5 , -2.  ,  0.25])",
        "c(1.5, -2, .25)",
    ],
)
def test_pasted_forms(text):
    assert pasted(text) == (1.5, -2, 0.25)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("residual 1 2", "entry 1 is “residual”"),
        ("1 nan 2", "entry 2"),
        ("1,234 5 6", "ambiguous"),
        ("1.5,2.5 3.5,4.5", "ambiguous"),
        ("4 4 4", "constant"),
        ("7", "has 1"),
        ("1 2 " * 501, "1,002"),
    ],
)
def test_pasted_refusals(text, cause):
    with pytest.raises(cc.InputError, match=cause):
        pasted(text)


def test_the_cost_page_with_a_sample(capsys):
    view = Costs().acted("noise", "sample").acted("residuals", "10 14")
    assert Costs.from_link(view.to_query()) == (view, [])
    for tab in set(TABS) - {"guarantees"}:
        own, known = (Panel(each.acted("tab", tab)).scene() for each in (view, Costs(noise="two_point")))
        assert [chart.readouts for chart in own.charts.values()] == [chart.readouts for chart in known.charts.values()]
    assert "your own noise is not among" in Panel(view.acted("tab", "guarantees")).scene().headline
    exec(snippet_of(view), {})  # noqa: S102
    assert "most regret" in capsys.readouterr().out


@pytest.mark.parametrize("text", ["0\t1.5 1\t-2.5 2\t0.3", "1    1.5 2   -2.5 3    0.3", "7\t1\n9\t2"])
def test_a_pasted_table_is_not_taken_for_one_sample(text):
    with pytest.raises(cc.InputError, match="several columns"):
        pasted(text)


def test_a_row_from_a_spreadsheet_and_small_whole_numbers_are_samples():
    assert pasted("1\t-2\t0.5") == (1, -2, 0.5) and pasted("0 1 1 -2 2 0") == (0, 1, 1, -2, 2, 0)


def test_masked_residuals_do_not_count():
    assert cc.noise(np.ma.array([1, 2, 5, -999], mask=[0, 0, 0, 1])) == cc.noise([1, 2, 5])


def test_a_variance_that_scipy_gives_as_negative_is_infinite():
    with pytest.raises(cc.InputError, match="infinite"):
        cc.noise(stats.invweibull(1.5))
