import re

import pytest

from calib_core.app.navigation.sitemap import snippet_of
from calib_core.app.views.bound import Bound
from calib_core.app.views.costs import Costs
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.panel import Panel
from calib_core.app.views.probabilities import Probabilities
from calib_core.app.views.training import Training

VIEWS = [
    Explorer(),
    Explorer(
        loss=r"\min(c, e^{-a})",
        params=(("c", 30.0),),
        gamma=0.3,
        eta=0.6,
        weighted=True,
        scaled=True,
        compare=("perceptron",),
    ),
    Explorer(loss="2*max(0, 1 - t)", neg="exp(t)", uneven=True, rho=1.5, gamma=0.4),
    Explorer(loss="logistic", gamma=0.3, cut=True, flips="unequal", bounded=True, bound=2.0),
    Explorer(loss="1 - a", bounded=True, flips="equal", weighted=True, gamma=0.4),
    Explorer(loss="(y - t)^2", labels="01", axis="t"),
    Explorer(loss="F.binary_cross_entropy(p, y)"),
    Probabilities(),
    Probabilities(loss="abs(y - p)^q", params=(("q", 3.0),), tab="link", eta=0.3),
    Costs(loss="(y_true - y_pred)**2", labels="01"),
    Bound(loss="-log(p_t)"),
    Training(loss="log(1 + exp(t)) - y*t", n=300),
    Costs(noise="student_t", df=5.0, spread="rising", loss="focal", params=(("p", 1.0),), sigma=2.0),
    Bound(loss="logistic", gamma=0.4, weighted=True),
    Bound(loss="squared", tab="consistency", step=20),
    Bound(loss="squared", tab="rates", setting="costs", beta=2.0),
    Training(loss="hinge", n=300),
    Training(tab="boosting", boundary="curved", n=300, round=7),
]


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: view.loss)
def test_the_snippet_prints_what_the_page_reads_out(view, capsys):
    snippet = snippet_of(view)
    assert not re.search(r"calib_core\.(views|figures|engine)|\._", snippet)
    exec(snippet, {})  # noqa: S102
    printed = [float(number) for number in re.findall(r"-?\d+\.\d+(?:e-?\d+)?", capsys.readouterr().out)]
    readouts = [each for chart in Panel(view).scene().charts.values() for each in chart.readouts if each.key != "eps"]
    assert readouts
    for readout in readouts:
        assert pytest.approx(float(readout.value), rel=5e-3) in printed, readout
