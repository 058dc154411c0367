import gzip
import json
import struct

import numpy as np
import plotly.graph_objects as go
import pytest

import calib_core as cc
from calib_core.app.views.explorer import TABS, Explorer
from calib_core.app.views.panel import Panel

ALL_CHARTS = tuple(dict.fromkeys(sum(TABS.values(), ())))


def read_frames(data):
    raw = gzip.decompress(data)
    (length,) = struct.unpack_from("<I", raw)
    header = json.loads(raw[4 : 4 + length])
    numbers = np.frombuffer(raw[4 + length :], "<f8" if header["doubles"] else "<f4")
    pool = [item if isinstance(item, str) else numbers[item[0] : sum(item)] for item in header["pool"]]
    return [
        row and {tuple(place): pool[item] for place, item in zip(header["places"], row, strict=True)}
        for row in header["rows"]
    ]


@pytest.mark.parametrize(
    "loss",
    [*(entry.name for entry in cc.CATALOG), "1e-60*exp(-a)", "1e6 + max(0, 1000 - a)", "1", "1/a^2", "1 + sin(a^2)"],
)
def test_every_loss_gives_valid_figures(loss):
    panel = Panel(Explorer(loss=loss, gamma=0.3, eta=1), ALL_CHARTS)
    json.loads(panel.picture(), parse_constant=pytest.fail)
    for chart in panel.scene().charts.values():
        go.Figure(chart.figure())
        assert chart.x.span[0] < chart.x.span[1]
        assert chart.y.span[0] < chart.y.span[1] < np.inf


@pytest.mark.parametrize("key", ["eta", "gamma", "p.p"])
def test_a_frame_shows_what_the_exact_picture_would(key):
    panel = Panel(Explorer(loss="focal", weighted=True, gamma=0.4))
    stops = next(slider.stops for slider in panel.sliders if slider.key == key)[3::20]
    for stop, frame in zip(stops, read_frames(panel.frames({key: stops})), strict=True):
        exact = Panel(panel.view.moved({key: stop})).scene()
        assert frame["headline",] == exact.headline
        for chart in exact.charts.values():
            for readout in chart.readouts:
                assert float(frame[readout.key,]) == pytest.approx(float(readout.value), rel=5e-3, abs=1e-6)


def test_frames_stay_under_a_megabyte():
    panel = Panel(Explorer(loss="logistic", weighted=True))
    assert sum(len(panel.frames({slider.key: slider.stops})) for slider in panel.sliders) < 1e6


def test_a_parameter_value_that_gives_no_loss_has_no_frame():
    frames = read_frames(Panel(Explorer(loss="d*log(1 + exp(-a/d))")).frames({"p.d": (0.0, 0.5)}))
    assert frames[0] is None
    assert frames[1]["tone",] == "good"


def test_state_survives_the_url():
    view = Explorer(loss="min(c, exp(-a))", params=(("c", 1 / 3),), eta=0.1 + 0.2, weighted=True, tab="more")
    assert Explorer.from_link(view.to_query()) == (view, [])
    assert Explorer().to_query() == {}


@pytest.mark.parametrize("bad", ["nan", "1e999", "-1", "", "<b>", "9" * 9000])
@pytest.mark.parametrize("key", ["eta", "gamma", "weighted", "tab", "r", "p.zz"])
def test_a_damaged_value_takes_its_default_with_a_note(key, bad):
    view, notes = Explorer.from_link({"loss": "squared", key: bad})
    assert view == Explorer(loss="squared")
    assert len(notes) == 1
