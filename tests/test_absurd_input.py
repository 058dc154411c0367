import subprocess
import sys

import pytest

import calib_core as cc
from calib_core._util.values import forget_everything
from calib_core.app.views.bound import Bound
from calib_core.app.views.costs import Costs
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import Panel
from calib_core.app.views.training import Training
from calib_core.training.comparison import profit

UNDER_A_CAP = """
import os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import calib_core as cc
from calib_core.data.table import MAX_BYTES, read_table
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
texts = ["9^9^9^9", "9^9^9^9 + a", *("(" * n + "a" + ")" * n for n in (10_000, 2000)), "a+" * 500_000 + "a"]
for action, given in [*((cc.Loss.parse, text) for text in texts), (read_table, b"1,2\\n" * (MAX_BYTES // 4 + 1))]:
    try:
        action(given)
    except cc.InputError as error:
        print(str(error)[:300])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_absurd_input_is_refused_under_a_memory_cap():
    messages = subprocess.check_output([sys.executable, "-c", UNDER_A_CAP], text=True, encoding="utf-8").splitlines()
    causes = ["infinite", "infinite", "5,000", "nest", "5,000", "MB"]
    assert [cause in message for cause, message in zip(causes, messages, strict=True)] == [True] * 6, messages


@pytest.mark.parametrize("bad", ["NaN", "1e999", "-1e999", "1e-999x"])
@pytest.mark.parametrize("kind", [Explorer, Costs, Bound, Training, Lessons, Exercises])
def test_no_url_key_takes_a_value_that_is_not_a_number(kind, bad):
    for name, codec in kind._codecs().items():
        if name in ("claim", "answer", "features", "tried"):  # Free text, which the page answers in place.
            continue
        view, notes = kind.from_link({f"{codec.prefix}1" if codec.prefix else name: bad})
        assert (view, bool(notes)) == (kind(), True), name


@pytest.mark.parametrize("formula", ["1 + sin(1/(a^2 + 1e-9))", "exp(-a) + sin(a^3)^2"])
def test_a_loss_that_oscillates_ever_faster_gets_a_warning_on_every_page(formula):
    assert cc.calibrate(formula).verdict.basis == "undecided"
    for kind in (Explorer, Costs, Bound):
        assert Panel(kind(loss=formula)).scene().tone == "doubt"


@pytest.mark.parametrize("text", ["1e-320*max(0, 1 - a)", "1e308*(1 - a)^2"])
@pytest.mark.parametrize("kind", [Explorer, Costs, Bound])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_loss_at_the_edge_of_floats_is_refused(kind, text):
    view, notes = kind.from_link({"loss": text})
    assert view == kind()
    assert "cannot be drawn" in notes[0]


def test_settings_stay_equal_when_other_visitors_fill_the_cache():
    before = Training().settings
    forget_everything()
    assert Training().settings == before


@pytest.mark.parametrize(
    "call",
    [
        lambda: cc.Mailing("gaussian", 1, 2, spread="risng"),
        lambda: cc.Mailing("gaussian", 1, 2).quantile([0], 2),
        lambda: cc.low_noise("hinge", -1),
        lambda: profit([1], float("nan"), [1]),
    ],
)
def test_a_population_or_a_profit_refuses_what_it_cannot_mean(call):
    with pytest.raises(cc.InputError):
        call()


def test_changing_a_sample_leaves_later_ones_alone():
    mailing = cc.Mailing("gaussian", 1, 2)
    mailing.draw(5, 0)[0].fill(7)
    assert mailing.draw(5, 0)[0].max() < 1
